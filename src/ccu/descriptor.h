/* descriptor.h - the amounts of one die's resources, as a user asks for them or is told of them.
 *
 * Any thread may call these functions. They work on the device that it has set.
 */
#ifndef TUTTI_CCU_DESCRIPTOR_H
#define TUTTI_CCU_DESCRIPTOR_H

#include "ccu/kernel.h"

typedef struct tutti_ccu_descriptor {
    int die;
    tutti_ccu_amounts amounts;
} tutti_ccu_descriptor;

tutti_status tutti_ccu_descriptor_create(int die, uint64_t *handle);
tutti_status tutti_ccu_descriptor_destroy(uint64_t handle);

tutti_status tutti_ccu_descriptor_read(uint64_t handle, tutti_ccu_descriptor *copy);
tutti_status tutti_ccu_descriptor_write(uint64_t handle, tutti_ccu_amounts amounts);
tutti_status tutti_ccu_descriptor_write_one(uint64_t handle, HcommCcuResType type, uint32_t amount);

#endif
