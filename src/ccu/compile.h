/* compile.h - from one rank's plan to a CCU program.
 *
 * Like the plan, the program holds no address, count or type: those are its arguments. It loops
 * over the tiles of a call. Each step of the plan is a loop group, with a loop for each strand.
 * CCU_SCHED moves data from memory to memory, and CCU_MS receives and folds in buffers, a piece at
 * a time. Both cut blocks and fold them exactly as the interpreter does, and so give its bits.
 */
#ifndef TUTTI_CCU_COMPILE_H
#define TUTTI_CCU_COMPILE_H

#include "base/settings.h"
#include "ccu/program.h"
#include "plan/plan.h"

typedef enum tutti_ccu_call_argument {
    TUTTI_CCU_INPUT_ADDRESS,
    TUTTI_CCU_OUTPUT_ADDRESS,
    TUTTI_CCU_SCRATCH_ADDRESS,
    TUTTI_CCU_SLOT_BYTES,
    TUTTI_CCU_COUNT,
    TUTTI_CCU_TILE,
    TUTTI_CCU_SHIFT,    /* from elements to bytes */
    TUTTI_CCU_WIDENING, /* and from those to the bytes of partial results */
    TUTTI_CCU_TYPE,
    TUTTI_CCU_REDUCTION,
    TUTTI_CCU_BLOCKS_ADDRESS,
    TUTTI_CCU_CALL_ARGUMENTS
} tutti_ccu_call_argument;

typedef struct tutti_ccu_source {
    const tutti_plan *plan;
    tutti_operator op;
    int ranks;
    tutti_mode engine; /* CCU_MS or CCU_SCHED */
    bool has_blocks;   /* a table of their counts and offsets, as in a tutti_job */
} tutti_ccu_source;

/* Fails only for lack of memory, and then leaves nothing to free. */
tutti_status tutti_ccu_compile(const tutti_ccu_source *source, tutti_ccu_program *program);

#endif
