/* operator.h - what each collective operator takes and gives. */
#ifndef TUTTI_PLAN_OPERATOR_H
#define TUTTI_PLAN_OPERATOR_H

#include <tutti/algorithm.h>

enum { TUTTI_OPERATORS = TUTTI_BARRIER + 1 };

typedef struct tutti_traits {
    const char *name;
    bool input_per_rank, output_per_rank; /* the buffer has a block for each rank, not one */
    bool input_on_root, output_on_root;   /* other ranks have no such buffer */
    bool reduces;
    bool uneven;   /* each block has its own count and displacement */
    bool pairwise; /* and only its sender and its receiver know the count */
} tutti_traits;

extern const tutti_traits tutti_operators[TUTTI_OPERATORS];

static inline bool tutti_is_rooted(const tutti_traits *traits)
{
    return traits->input_on_root || traits->output_on_root;
}

/* False for TUTTI_INPUT or TUTTI_OUTPUT on a rank that has none. */
bool tutti_has_buffer(const tutti_traits *traits, const tutti_shape *shape, tutti_space space);

/* The number of blocks in the input, the output or a layer of scratch. */
int tutti_block_count(const tutti_traits *traits, int size, tutti_space space);

#endif
