/* rounds.c - how kernels join an instance: in rounds, of which all are taken or none. */
#include "ccu/instance_state.h"

#include <stdio.h>
#include <stdlib.h>

static tutti_ccu_handles kernels;

void tutti_ccu_forget_kernels(int device, const tutti_ccu_members *members)
{
    for (size_t i = members->count; i-- > 0;)
        tutti_ccu_handle_remove(&kernels, device, members->at[i].handle);
}

void tutti_ccu_drop_kernels(const tutti_ccu_members *members)
{
    for (size_t i = 0; i < members->count; i++)
        tutti_ccu_kernel_drop(members->at[i].object);
    free(members->at);
}

tutti_ccu_kernel *tutti_ccu_find_kernel(tutti_ccu_name name)
{
    tutti_ccu_lock();
    tutti_ccu_kernel *kernel = tutti_ccu_handle_find(&kernels, name.device, name.handle);
    if (kernel)
        kernel->users++;
    (void)tutti_ccu_unlock(TUTTI_OK);
    return kernel;
}

/* A kernel needs a CCU thread only while it runs, so an instance's kernels share theirs. */
static uint32_t kept_by(const tutti_ccu_kernel *kernel, HcommCcuResType type)
{
    return type == HCOMM_CCU_RES_TYPE_CCU_THREAD ? 0 : kernel->needs.of[type];
}

/* Also unlocks. */
static void undo_round(tutti_ccu_instance *instance, tutti_ccu_round then)
{
    const tutti_ccu_members undone = instance->newcomers;

    for (size_t i = 0; i < undone.count; i++) {
        const tutti_ccu_kernel *kernel = undone.at[i].object;
        for (int type = 0; type < TUTTI_CCU_RESOURCE_TYPES; type++)
            instance->used[kernel->die].of[type] -= kept_by(kernel, type);
    }
    tutti_ccu_forget_kernels(instance->device, &undone);
    instance->newcomers = (tutti_ccu_members){0};
    instance->round = then;
    (void)tutti_ccu_unlock(TUTTI_OK);
    tutti_ccu_drop_kernels(&undone);
}

tutti_status tutti_ccu_round_start(tutti_ccu_name name)
{
    tutti_ccu_instance *instance;
    tutti_status status = tutti_ccu_lock_instance(name, HCCL_E_PTR, &instance);
    if (status != TUTTI_OK)
        return status;

    if (instance->round == TUTTI_CCU_ROUND_OPEN)
        status = tutti_fail(HCCL_E_INTERNAL, "the CCU instance has a round open; call "
                                             "HcommCcuKernelRegisterEnd before you start another");
    instance->round = TUTTI_CCU_ROUND_OPEN;
    return tutti_ccu_unlock(status);
}

static tutti_status check_open(const tutti_ccu_instance *instance)
{
    if (instance->round == TUTTI_CCU_ROUND_CLOSED)
        return tutti_fail(HCCL_E_INTERNAL, "the CCU instance has no round open; call "
                                           "HcommCcuKernelRegisterStart first");
    if (instance->round == TUTTI_CCU_ROUND_ABORTED)
        return tutti_fail(HCCL_E_INTERNAL, "a kernel has failed to register, which has aborted "
                                           "the round; start another, and register all again");
    return TUTTI_OK;
}

tutti_status tutti_ccu_round_check(tutti_ccu_name name)
{
    tutti_ccu_instance *instance;
    const tutti_status status = tutti_ccu_lock_instance(name, HCCL_E_PTR, &instance);

    return status == TUTTI_OK ? tutti_ccu_unlock(check_open(instance)) : status;
}

static bool is_on_die(const tutti_ccu_instance *instance, int die)
{
    return instance->held[die].of[HCOMM_CCU_RES_TYPE_CCU_THREAD] > 0;
}

static tutti_status add(tutti_ccu_instance *instance, tutti_ccu_kernel *kernel, int die,
                        uint64_t *handle)
{
    char who[sizeof kernel->name + 32];
    tutti_status status = check_open(instance);

    if (kernel->die == TUTTI_CCU_ANY_DIE)
        kernel->die = !is_on_die(instance, die) && is_on_die(instance, !die) ? !die : die;
    snprintf(who, sizeof who, "the CCU kernel \"%s\"", kernel->name);
    for (int type = 0; status == TUTTI_OK && type < HCOMM_CCU_RES_TYPE_INSTRUCTION; type++)
        status = tutti_ccu_check_room(instance, kernel->die, type, kernel->needs.of[type], who);
    if (status == TUTTI_OK)
        status = tutti_ccu_enrol(&kernels, instance->device, &instance->newcomers, kernel, handle);
    if (status != TUTTI_OK)
        return status;

    kernel->users++;
    for (int type = 0; type < TUTTI_CCU_RESOURCE_TYPES; type++)
        instance->used[kernel->die].of[type] += kept_by(kernel, type);
    return TUTTI_OK;
}

tutti_status tutti_ccu_round_add(tutti_ccu_name name, tutti_ccu_kernel *kernel, int die,
                                 uint64_t *handle)
{
    tutti_ccu_instance *instance;
    const tutti_status status = tutti_ccu_lock_instance(name, HCCL_E_PTR, &instance);

    return status == TUTTI_OK ? tutti_ccu_unlock(add(instance, kernel, die, handle)) : status;
}

void tutti_ccu_round_abort(tutti_ccu_name name)
{
    tutti_ccu_instance *instance;

    if (tutti_ccu_lock_instance(name, HCCL_E_PTR, &instance) == TUTTI_OK)
        undo_round(instance, TUTTI_CCU_ROUND_ABORTED);
}

static tutti_status admit_newcomers(tutti_ccu_instance *instance)
{
    const HcommCcuResType type = HCOMM_CCU_RES_TYPE_INSTRUCTION;

    for (int die = 0; die < TUTTI_CCU_DIES; die++) {
        const uint32_t count = instance->used[die].of[type] - instance->held[die].of[type];
        const tutti_status status = tutti_ccu_check_room(instance, die, type, count, "the round");
        if (status != TUTTI_OK)
            return status;
    }
    if (!tutti_array_reserve(&instance->kernels,
                             instance->kernels.count + instance->newcomers.count))
        return tutti_fail_memory("a CCU instance");

    for (int die = 0; die < TUTTI_CCU_DIES; die++)
        instance->held[die].of[type] = instance->used[die].of[type];
    for (size_t i = 0; i < instance->newcomers.count; i++) {
        ((tutti_ccu_kernel *)instance->newcomers.at[i].object)->is_launchable = true;
        instance->kernels.at[instance->kernels.count++] = instance->newcomers.at[i];
    }
    instance->newcomers.count = 0;
    return TUTTI_OK;
}

tutti_status tutti_ccu_round_end(tutti_ccu_name name)
{
    tutti_ccu_instance *instance;
    tutti_status status = tutti_ccu_lock_instance(name, HCCL_E_PTR, &instance);
    if (status != TUTTI_OK)
        return status;

    status = instance->round == TUTTI_CCU_ROUND_CLOSED ? check_open(instance)
                                                       : admit_newcomers(instance);
    undo_round(instance, TUTTI_CCU_ROUND_CLOSED);
    return status;
}
