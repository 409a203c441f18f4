/* weave.h - sorts the tasks of one step of a plan into strands, which the CCU runs side by side.
 *
 * A strand is a line of tasks, each of which has to await the one before anyway. So the strands
 * keep all of the step's freedom, and deadlock no more than the plan does.
 */
#ifndef TUTTI_CCU_WEAVE_H
#define TUTTI_CCU_WEAVE_H

#include "plan/plan.h"

/* A task's place. Its members are tasks, or TUTTI_NO_TASK. */
typedef struct tutti_stitch {
    int head;      /* of its strand; none if it is a companion */
    int next;      /* in its strand */
    int companion; /* a send of the same data, which goes with this one, and so on down the chain */
} tutti_stitch;

/* A task that awaits one of another strand. */
typedef struct tutti_crossing {
    int from, to;
} tutti_crossing;

/* Set the plan, and zero the rest. */
typedef struct tutti_weave {
    const tutti_plan *plan;
    int first, end; /* the step's tasks */
    uint32_t strands;
    TUTTI_ARRAY(tutti_stitch) stitches; /* by task */
    TUTTI_ARRAY(tutti_crossing) crossings;
} tutti_weave;

/* Goes on to the step that begins at `end`. False if memory ran out. */
bool tutti_weave_next_step(tutti_weave *weave);

void tutti_weave_free(tutti_weave *weave);

#endif
