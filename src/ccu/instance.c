#include "ccu/instance_state.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct {
    const char *noun;
    uint32_t per_die;
} resources[TUTTI_CCU_RESOURCE_TYPES] = {
    [HCOMM_CCU_RES_TYPE_LOOP] = {"loops", 512},
    [HCOMM_CCU_RES_TYPE_CCU_BUF] = {"buffers", 4096},
    [HCOMM_CCU_RES_TYPE_VARIABLE] = {"variables", 8192},
    [HCOMM_CCU_RES_TYPE_ADDRESS] = {"addresses", 8192},
    [HCOMM_CCU_RES_TYPE_EVENT] = {"events", 4096},
    [HCOMM_CCU_RES_TYPE_CCU_THREAD] = {"CCU threads", 64},
    [HCOMM_CCU_RES_TYPE_INSTRUCTION] = {"instructions", 65536},
};

static tutti_ccu_handles instances, reservations;

static uint32_t remaining(int device, int die, HcommCcuResType type)
{
    uint32_t left = resources[type].per_die;

    for (size_t i = 0; i < instances.live.count; i++) {
        const tutti_ccu_instance *other = instances.live.at[i].object;
        if (other->device == device && !other->is_apart)
            left -= other->held[die].of[type];
    }
    return left;
}

tutti_ccu_amounts tutti_ccu_remaining(int device, int die)
{
    tutti_ccu_amounts left;

    tutti_ccu_lock();
    for (int type = 0; type < TUTTI_CCU_RESOURCE_TYPES; type++)
        left.of[type] = remaining(device, die, type);
    (void)tutti_ccu_unlock(TUTTI_OK);
    return left;
}

static uint32_t open_to(const tutti_ccu_instance *instance, int die, HcommCcuResType type)
{
    return instance->is_apart ? resources[type].per_die - instance->held[die].of[type]
                              : remaining(instance->device, die, type);
}

static tutti_status take_share(tutti_ccu_instance *instance, const tutti_ccu_amounts *wanted)
{
    bool has_any = false;

    for (int die = 0; die < TUTTI_CCU_DIES; die++) {
        for (int type = 0; type < HCOMM_CCU_RES_TYPE_INSTRUCTION; type++) {
            const uint32_t left = open_to(instance, die, type);
            const uint32_t count = wanted ? wanted[die].of[type] : left;

            if (count > left)
                return tutti_fail(HCCL_E_UNAVAIL,
                                  "die %d of device %d has %u %s left, not %u; ask for fewer, or "
                                  "destroy another CCU instance",
                                  die, instance->device, left, resources[type].noun, count);
            instance->held[die].of[type] = count;
            has_any |= count > 0;
        }
    }
    if (wanted || has_any)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_UNAVAIL,
                      "device %d has no CCU resources left; destroy another instance, or give each "
                      "rank its own device with aclrtSetDevice",
                      instance->device);
}

static tutti_status create(int device, bool is_apart, const tutti_ccu_amounts *wanted,
                           uint64_t *handle)
{
    tutti_ccu_instance *instance = malloc(sizeof *instance);
    if (!instance)
        return tutti_fail_memory("a CCU instance");
    *instance = (tutti_ccu_instance){.device = device, .is_apart = is_apart};

    tutti_ccu_lock();
    tutti_status status = take_share(instance, wanted);
    if (status == TUTTI_OK)
        status = tutti_ccu_handle_add(&instances, device, instance, handle);
    if (status != TUTTI_OK)
        free(instance);
    return tutti_ccu_unlock(status);
}

tutti_status tutti_ccu_instance_create(int device, const tutti_ccu_amounts wanted[TUTTI_CCU_DIES],
                                       uint64_t *handle)
{
    return create(device, false, wanted, handle);
}

tutti_status tutti_ccu_instance_create_apart(int device, uint64_t *handle)
{
    return create(device, true, NULL, handle);
}

static void forget_members(const tutti_ccu_instance *instance)
{
    for (size_t i = 0; i < instance->reservations.count; i++)
        tutti_ccu_handle_remove(&reservations, instance->device,
                                instance->reservations.at[i].handle);
    tutti_ccu_forget_kernels(instance->device, &instance->kernels);
    tutti_ccu_forget_kernels(instance->device, &instance->newcomers);
}

bool tutti_ccu_instance_destroy(tutti_ccu_name name)
{
    tutti_ccu_lock();
    tutti_ccu_instance *instance = tutti_ccu_handle_remove(&instances, name.device, name.handle);
    if (instance)
        forget_members(instance);
    (void)tutti_ccu_unlock(TUTTI_OK);
    if (!instance)
        return false;

    tutti_ccu_drop_kernels(&instance->kernels);
    tutti_ccu_drop_kernels(&instance->newcomers);
    for (size_t i = 0; i < instance->reservations.count; i++)
        tutti_ccu_cells_release(instance->reservations.at[i].object);
    free(instance->reservations.at);
    free(instance);
    return true;
}

tutti_status tutti_ccu_fail_instance(tutti_status status, tutti_ccu_name name)
{
    return tutti_fail(status,
                      "device %d has no CCU instance %" PRIu64
                      "; pass a live one, with the device set on which it was created",
                      name.device, name.handle);
}

tutti_status tutti_ccu_lock_instance(tutti_ccu_name name, tutti_status missing,
                                     tutti_ccu_instance **instance)
{
    tutti_ccu_lock();
    *instance = tutti_ccu_handle_find(&instances, name.device, name.handle);
    return *instance ? TUTTI_OK : tutti_ccu_unlock(tutti_ccu_fail_instance(missing, name));
}

tutti_status tutti_ccu_instance_holding(tutti_ccu_name name, int die, tutti_ccu_amounts *held)
{
    tutti_ccu_instance *instance;
    const tutti_status status = tutti_ccu_lock_instance(name, HCCL_E_NOT_FOUND, &instance);
    if (status != TUTTI_OK)
        return status;

    *held = instance->held[die];
    return tutti_ccu_unlock(TUTTI_OK);
}

tutti_status tutti_ccu_instance_adopt(tutti_ccu_name name)
{
    tutti_ccu_instance *instance;
    tutti_status status = tutti_ccu_lock_instance(name, HCCL_E_NOT_FOUND, &instance);
    if (status != TUTTI_OK)
        return status;

    if (instance->has_owner || instance->is_apart)
        status = tutti_fail(HCCL_E_PARA,
                            "the CCU instance %" PRIu64
                            " belongs to a communicator already; create another",
                            name.handle);
    instance->has_owner = true;
    return tutti_ccu_unlock(status);
}

tutti_status tutti_ccu_check_room(const tutti_ccu_instance *instance, int die, HcommCcuResType type,
                                  uint32_t count, const char *who)
{
    const bool is_of_die = type == HCOMM_CCU_RES_TYPE_INSTRUCTION;
    const uint32_t left = is_of_die ? open_to(instance, die, type)
                                    : instance->held[die].of[type] - instance->used[die].of[type];
    if (count <= left)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_UNAVAIL, "%s needs %u %s on die %d, and the %s has %u left; %s", who,
                      count, resources[type].noun, die, is_of_die ? "device" : "instance", left,
                      is_of_die ? "record fewer, or destroy another instance"
                                : "create one with more, as HcommCcuKernelQueryResReq tells");
}

tutti_status tutti_ccu_enrol(tutti_ccu_handles *table, int device, tutti_ccu_members *members,
                             void *object, uint64_t *handle)
{
    if (!tutti_array_reserve(members, members->count + 1))
        return tutti_fail_memory("a CCU instance");

    const tutti_status status = tutti_ccu_handle_add(table, device, object, handle);
    if (status == TUTTI_OK)
        members->at[members->count++] = (tutti_ccu_member){*handle, object};
    return status;
}

static tutti_status reserve(tutti_ccu_instance *instance, int die, HcommCcuResType type,
                            uint32_t count, uint64_t *handle)
{
    tutti_ccu_cells *cells;
    tutti_status status = tutti_ccu_check_room(instance, die, type, count, "the reservation");
    if (status == TUTTI_OK)
        status = tutti_ccu_cells_create(count, &cells);
    if (status != TUTTI_OK)
        return status;

    cells->type = type;
    cells->die = die;
    status =
        tutti_ccu_enrol(&reservations, instance->device, &instance->reservations, cells, handle);
    if (status == TUTTI_OK)
        instance->used[die].of[type] += count;
    else
        free(cells);
    return status;
}

tutti_status tutti_ccu_reserve(tutti_ccu_name name, int die, HcommCcuResType type, uint32_t count,
                               uint64_t *handle)
{
    tutti_ccu_instance *instance;
    const tutti_status status = tutti_ccu_lock_instance(name, HCCL_E_PTR, &instance);

    return status == TUTTI_OK ? tutti_ccu_unlock(reserve(instance, die, type, count, handle))
                              : status;
}

static tutti_status check_reservation(const tutti_ccu_cells *cells, tutti_ccu_name name,
                                      HcommCcuResType type, uint32_t index)
{
    if (!cells)
        return tutti_fail(HCCL_E_NOT_FOUND,
                          "device %d has no reservation %" PRIu64
                          "; pass what HcommCcuVariableAlloc or HcommCcuEventAlloc gave",
                          name.device, name.handle);
    if (cells->type != type)
        return tutti_fail(HCCL_E_PARA, "the reservation %" PRIu64 " is of %s; pass one of %s",
                          name.handle, resources[cells->type].noun, resources[type].noun);
    if (index >= cells->count)
        return tutti_fail(HCCL_E_PARA,
                          "the reservation %" PRIu64 " has %u %s, so no index %u; reserve more",
                          name.handle, cells->count, resources[type].noun, index);
    return TUTTI_OK;
}

tutti_status tutti_ccu_find_reservation(tutti_ccu_name name, HcommCcuResType type, uint32_t index,
                                        tutti_ccu_cells **cells)
{
    tutti_ccu_lock();
    *cells = tutti_ccu_handle_find(&reservations, name.device, name.handle);

    const tutti_status status = check_reservation(*cells, name, type, index);
    if (status == TUTTI_OK)
        (*cells)->users++;
    return tutti_ccu_unlock(status);
}
