/* compile_state.h - what the files of the compiler share. */
#ifndef TUTTI_CCU_COMPILE_STATE_H
#define TUTTI_CCU_COMPILE_STATE_H

#include "ccu/builder.h"
#include "ccu/compile.h"
#include "ccu/weave.h"

/* How many of each kind are taken. What a step takes, the next takes again. */
typedef struct tutti_ccu_registers {
    uint32_t variables, addresses, buffers;
} tutti_ccu_registers;

/* A block's share of the present pass. */
typedef struct tutti_ccu_tile {
    tutti_ccu_value elements, bytes;
} tutti_ccu_tile;

typedef struct tutti_ccu_compiler {
    tutti_ccu_builder builder;
    tutti_ccu_source source;
    const tutti_traits *traits;
    tutti_weave weave;
    tutti_ccu_registers taken;
    tutti_ccu_place *places; /* room for a task's sources, or for all peers */

    tutti_ccu_value arguments[TUTTI_CCU_CALL_ARGUMENTS];
    tutti_ccu_value block_bytes;
    tutti_ccu_value start;         /* the pass's first element in every block */
    tutti_ccu_value input, output; /* where that lies in block 0 */
    tutti_ccu_tile tile;           /* of the longest block */

    uint32_t first_buffer, buffer_count; /* of the strand that is being written */
} tutti_ccu_compiler;

/* The bytes that a task works on in this pass, as for elements that are not wide. */
typedef struct tutti_ccu_extent {
    tutti_ccu_value offset, bytes;
    tutti_ccu_value is_needed; /* it is 0 if the task has nothing to do */
} tutti_ccu_extent;

/* compile_address.c. Each writes the instructions that work its result out. */

tutti_ccu_value tutti_ccu_take_variable(tutti_ccu_compiler *c);

/* The result is an operand itself, if the operation would change nothing. */
tutti_ccu_value tutti_ccu_evaluate(tutti_ccu_compiler *c, tutti_ccu_value left,
                                   tutti_ccu_operation operation, tutti_ccu_value right);

tutti_ccu_tile tutti_ccu_tile_of(tutti_ccu_compiler *c, tutti_ccu_value count);
tutti_ccu_extent tutti_ccu_extent_of(tutti_ccu_compiler *c, const tutti_task *task);
tutti_ccu_value tutti_ccu_widened(tutti_ccu_compiler *c, tutti_ccu_value bytes, bool wide);

/* The place has an address register of its own, unless it is a peer. */
tutti_ccu_place tutti_ccu_place_of(tutti_ccu_compiler *c, const tutti_operand *operand,
                                   tutti_ccu_value offset);

/* compile_task.c */

void tutti_ccu_write_task(tutti_ccu_compiler *c, int number);

#endif
