#include "ccu/descriptor.h"

#include "ccu/handles.h"
#include "stream/device.h"

#include <inttypes.h>
#include <stdlib.h>

static tutti_ccu_handles descriptors;

/* Holds the lock after a success. */
static tutti_status lock_descriptor(uint64_t handle, tutti_ccu_descriptor **found)
{
    tutti_ccu_lock();
    *found = tutti_ccu_handle_find(&descriptors, tutti_device_in_use(), handle);
    if (*found)
        return TUTTI_OK;
    return tutti_ccu_unlock(
        tutti_fail(HCCL_E_NOT_FOUND,
                   "device %d has no CCU descriptor %" PRIu64
                   "; pass a live one, with the device set on which it was created",
                   tutti_device_in_use(), handle));
}

tutti_status tutti_ccu_descriptor_create(int die, uint64_t *handle)
{
    tutti_ccu_descriptor *made = malloc(sizeof *made);
    if (!made)
        return tutti_fail_memory("a CCU descriptor");

    *made = (tutti_ccu_descriptor){.die = die};
    tutti_ccu_lock();
    const tutti_status status =
        tutti_ccu_handle_add(&descriptors, tutti_device_in_use(), made, handle);
    if (status != TUTTI_OK)
        free(made);
    return tutti_ccu_unlock(status);
}

tutti_status tutti_ccu_descriptor_destroy(uint64_t handle)
{
    tutti_ccu_descriptor *found;
    const tutti_status status = lock_descriptor(handle, &found);
    if (status != TUTTI_OK)
        return status;

    free(tutti_ccu_handle_remove(&descriptors, tutti_device_in_use(), handle));
    return tutti_ccu_unlock(TUTTI_OK);
}

tutti_status tutti_ccu_descriptor_read(uint64_t handle, tutti_ccu_descriptor *copy)
{
    tutti_ccu_descriptor *found;
    const tutti_status status = lock_descriptor(handle, &found);
    if (status != TUTTI_OK)
        return status;

    *copy = *found;
    return tutti_ccu_unlock(TUTTI_OK);
}

tutti_status tutti_ccu_descriptor_write(uint64_t handle, tutti_ccu_amounts amounts)
{
    tutti_ccu_descriptor *found;
    const tutti_status status = lock_descriptor(handle, &found);
    if (status != TUTTI_OK)
        return status;

    found->amounts = amounts;
    return tutti_ccu_unlock(TUTTI_OK);
}

tutti_status tutti_ccu_descriptor_write_one(uint64_t handle, HcommCcuResType type, uint32_t amount)
{
    tutti_ccu_descriptor *found;
    const tutti_status status = lock_descriptor(handle, &found);
    if (status != TUTTI_OK)
        return status;

    found->amounts.of[type] = amount;
    return tutti_ccu_unlock(TUTTI_OK);
}
