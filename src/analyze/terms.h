/* terms.h - expression trees over the ranks' inputs.
 *
 * A term is a number, and equal trees have equal numbers, with (a op b) the same as (b op a). A
 * leaf is one block of one rank's input. It names no part, as data never moves to another.
 */
#ifndef TUTTI_ANALYZE_TERMS_H
#define TUTTI_ANALYZE_TERMS_H

#include "base/array.h"

#include <stdint.h>

typedef uint32_t tutti_term;
enum { TUTTI_NO_TERM };

typedef struct tutti_node {
    tutti_term left, right; /* both are smaller than the node's own term */
    int rank, step;         /* where it was first made */
} tutti_node;

typedef struct tutti_terms {
    int blocks; /* in each rank's input */
    tutti_term first_node;
    TUTTI_ARRAY(tutti_node) nodes;
    tutti_term *table; /* finds a node by its children */
    size_t table_size;
} tutti_terms;

tutti_terms tutti_terms_make(int ranks, int blocks);
void tutti_terms_free(tutti_terms *terms);

/* left op right, made by that rank in that step. TUTTI_NO_TERM if memory ran out, now or in making
 * either of the two. */
tutti_term tutti_terms_join(tutti_terms *terms, tutti_term left, tutti_term right, int rank,
                            int step);

/* Appends "((x0 + x2) + x1)" to a string, as far as it fits. The numbers are ranks. */
void tutti_term_print(const tutti_terms *terms, tutti_term term, char *text, size_t bytes);

static inline tutti_term tutti_leaf(const tutti_terms *terms, int rank, int block)
{
    return (tutti_term)(1 + rank * terms->blocks + block);
}

static inline int tutti_leaf_rank(const tutti_terms *terms, tutti_term leaf)
{
    return (int)(leaf - 1) / terms->blocks;
}

static inline int tutti_leaf_block(const tutti_terms *terms, tutti_term leaf)
{
    return (int)(leaf - 1) % terms->blocks;
}

/* NULL for a leaf. */
static inline const tutti_node *tutti_node_of(const tutti_terms *terms, tutti_term term)
{
    return term < terms->first_node ? NULL : &terms->nodes.at[term - terms->first_node];
}

#endif
