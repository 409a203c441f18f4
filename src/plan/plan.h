/* plan.h - a schedule made ready to run: steps of tasks, which hold no address and no count.
 *
 * A call runs its plan once for each tile of its blocks. The tasks of a step advance together,
 * each as soon as those that it comes `after` have ended. A plan never changes once it is made.
 */
#ifndef TUTTI_PLAN_PLAN_H
#define TUTTI_PLAN_PLAN_H

#include "plan/schedule.h"

enum { TUTTI_NO_TASK = -1, TUTTI_APART = -1 };

typedef struct tutti_operand {
    uint8_t space;    /* a tutti_space */
    bool wide;        /* holds partial results; what arrives from a peer says so itself */
    bool overwritten; /* an input that a later task of an in-place call replaces */
    int index;        /* a block of the input or output, a slot of scratch, or a peer */
    int after;        /* the task before on this peer's FIFO, or this step's maker of the data */
} tutti_operand;

/* sink = fold(sources). With one source it is a send, a receive or a copy. */
typedef struct tutti_task {
    int step;
    /* Whose size the data has, where blocks differ. In a pairwise operator, output block j counts
     * as block size + j. */
    int block;
    tutti_span span;
    tutti_operand sink;
    uint32_t first_source, source_count;
    /* The next send or copy of the very data that this task delivers. An engine may do both in one
     * go, and so on down the chain. */
    int rider;
    int more; /* how many later tasks of this step send to the same peer */
} tutti_task;

typedef struct tutti_plan {
    TUTTI_ARRAY(tutti_task) tasks; /* in the order of their steps */
    TUTTI_ARRAY(tutti_operand) sources;
    TUTTI_ARRAY(int) peers;
    int steps;         /* as the plugin counted them, idle ones too */
    int scratch_slots; /* each has room for a tile of wide elements */
    uint32_t most_sources;
} tutti_plan;

/* `alias` is TUTTI_APART, or the block of the larger buffer at which the smaller one lies: 0 if
 * they are the same. Fails as tutti_script_write does, and then leaves nothing to free. */
tutti_status tutti_plan_make(const tutti_algorithm *algorithm, const tutti_shape *shape, int alias,
                             tutti_plan *plan);

tutti_status tutti_plan_lower(const tutti_script *script, int alias, tutti_plan *plan);

void tutti_plan_free(tutti_plan *plan);

static inline const tutti_operand *tutti_sources_of(const tutti_plan *plan, const tutti_task *task)
{
    return &plan->sources.at[task->first_source];
}

/* In long tiles, cuts keep off the middle of cache lines. Both are in elements. */
enum { TUTTI_LONG_TILE = 1024, TUTTI_CUT_GRAIN = 16 };

/* The element at which a cut falls in a tile. */
static inline uint64_t tutti_element_at(uint32_t cut, uint64_t elements)
{
    if (cut == TUTTI_WHOLE)
        return elements;
    const uint64_t element = elements * cut >> 31;
    return elements < TUTTI_LONG_TILE ? element : element & -(uint64_t)TUTTI_CUT_GRAIN;
}

#endif
