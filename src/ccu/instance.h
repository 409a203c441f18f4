/* instance.h - a device's CCU resources, the instances that share them out, and what those hold.
 *
 * Registers are only memory here. They are counted all the same, so that a program meets a shortage
 * as it would on a device. Any thread may call these functions. Failures have the codes of the
 * public calls.
 */
#ifndef TUTTI_CCU_INSTANCE_H
#define TUTTI_CCU_INSTANCE_H

#include "ccu/kernel.h"

/* An instance, a kernel or a reservation, as a user names it. */
typedef struct tutti_ccu_name {
    int device;
    uint64_t handle;
} tutti_ccu_name;

tutti_ccu_amounts tutti_ccu_remaining(int device, int die);

/* With NULL it takes all that remains. */
tutti_status tutti_ccu_instance_create(int device, const tutti_ccu_amounts wanted[TUTTI_CCU_DIES],
                                       uint64_t *handle);

/* For a communicator: as large as a whole device, of which it takes nothing. */
tutti_status tutti_ccu_instance_create_apart(int device, uint64_t *handle);

/* False, with no message, if there is none. */
bool tutti_ccu_instance_destroy(tutti_ccu_name name);
tutti_status tutti_ccu_fail_instance(tutti_status status, tutti_ccu_name name);

tutti_status tutti_ccu_instance_holding(tutti_ccu_name name, int die, tutti_ccu_amounts *held);

/* Notes that it has an owner. It can have one only. */
tutti_status tutti_ccu_instance_adopt(tutti_ccu_name name);

tutti_status tutti_ccu_reserve(tutti_ccu_name name, int die, HcommCcuResType type, uint32_t count,
                               uint64_t *handle);

/* Checks that it is of that type and has that index, and makes the caller a user. */
tutti_status tutti_ccu_find_reservation(tutti_ccu_name name, HcommCcuResType type, uint32_t index,
                                        tutti_ccu_cells **cells);

/* ---- Rounds of registration ---- */

tutti_status tutti_ccu_round_start(tutti_ccu_name name);
tutti_status tutti_ccu_round_check(tutti_ccu_name name); /* that it takes kernels */
tutti_status tutti_ccu_round_end(tutti_ccu_name name);

/* The instance becomes a user. `die` is for a kernel that can run on either. */
tutti_status tutti_ccu_round_add(tutti_ccu_name name, tutti_ccu_kernel *kernel, int die,
                                 uint64_t *handle);

/* Drops the round's kernels, and has it take no more. */
void tutti_ccu_round_abort(tutti_ccu_name name);

/* Makes the caller a user. NULL, with no message, if there is none. */
tutti_ccu_kernel *tutti_ccu_find_kernel(tutti_ccu_name name);

#endif
