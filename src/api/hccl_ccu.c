/* The CCU instances that a communicator owns. */
#include "api/hccl_check.h"
#include "ccu/instance.h"
#include "stream/device.h"

#include <hccl/hccl_ccu_res.h>

#include <stdlib.h>

/* A handle of 0 is none. */
typedef struct holdings {
    tutti_resource resource;
    tutti_ccu_name assigned, own;
} holdings;

static void destroy(tutti_resource *resource)
{
    holdings *h = (holdings *)resource;

    tutti_ccu_instance_destroy(h->assigned);
    tutti_ccu_instance_destroy(h->own);
    free(h);
}

static const tutti_resource_kind kind = {.destroy = destroy};

static tutti_status lock_holdings(HcclComm handle, tutti_comm **comm, holdings **h)
{
    const tutti_status status = tutti_comm_lock(handle, comm);
    if (status != TUTTI_OK)
        return status;

    *h = tutti_resources_find(&(*comm)->resources, &kind);
    if (!*h && (*h = calloc(1, sizeof **h)))
        tutti_resources_add(&(*comm)->resources, &(*h)->resource, &kind);
    if (*h)
        return TUTTI_OK;
    tutti_comm_unlock(*comm);
    return tutti_fail_memory("a communicator");
}

static tutti_status assign(holdings *h, tutti_ccu_name instance)
{
    if (!instance.handle)
        return tutti_fail(HCCL_E_PARA, "insHandle is 0; pass what HcommCcuInsCreate gave");
    if (h->assigned.handle)
        return tutti_fail(HCCL_E_PARA, "the communicator has been assigned a CCU instance already; "
                                       "get it with HcclCommQueryAssignedCcuIns");

    const tutti_status status = tutti_ccu_instance_adopt(instance);
    if (status == TUTTI_OK)
        h->assigned = instance;
    return status;
}

HcclResult HcclCommAssignCcuIns(HcclComm comm, CcuInsHandle insHandle)
{
    tutti_comm *c;
    holdings *h;
    tutti_status status = lock_holdings(comm, &c, &h);
    if (status != TUTTI_OK)
        return status;

    status = assign(h, (tutti_ccu_name){tutti_device_in_use(), insHandle});
    tutti_comm_unlock(c);
    return status;
}

/* Programs ask in order to learn whether they must create one, so this is not logged. */
static tutti_status find_assigned(const tutti_comm *comm, holdings *h, CcuInsHandle *instance)
{
    (void)comm;
    *instance = h->assigned.handle;
    if (*instance)
        return TUTTI_OK;
    return tutti_fail_quietly(HCCL_E_UNAVAIL, "the communicator has not been assigned a CCU "
                                              "instance; call HcclCommAssignCcuIns first");
}

static tutti_status find_own(const tutti_comm *comm, holdings *h, CcuInsHandle *instance)
{
    const tutti_mode mode = comm->selector.mode;
    tutti_status status = TUTTI_OK;

    if (mode != TUTTI_MODE_CCU_MS && mode != TUTTI_MODE_CCU_SCHED)
        return tutti_fail(
            HCCL_E_UNAVAIL,
            "the communicator has no CCU instance of its own; set "
            "HCCL_OP_EXPANSION_MODE to CCU_MS or CCU_SCHED, or call HcommCcuInsCreate");
    if (!h->own.handle) {
        h->own.device = tutti_device_in_use();
        status = tutti_ccu_instance_create_apart(h->own.device, &h->own.handle);
    }
    *instance = h->own.handle;
    return status;
}

static HcclResult query(HcclComm handle, __typeof__(find_own) *find, CcuInsHandle *instances,
                        uint32_t *count)
{
    tutti_comm *comm;
    holdings *h;

    if (!instances || !count)
        return tutti_fail_null(instances ? "insNum" : "insHandles");
    tutti_status status = lock_holdings(handle, &comm, &h);
    if (status != TUTTI_OK)
        return status;

    status = find(comm, h, instances);
    *count = status == TUTTI_OK;
    tutti_comm_unlock(comm);
    return status;
}

HcclResult HcclCommQueryAssignedCcuIns(HcclComm comm, CcuInsHandle *insHandles, uint32_t *insNum)
{
    return query(comm, find_assigned, insHandles, insNum);
}

HcclResult HcclCommQueryCcuIns(HcclComm comm, CcuInsHandle *insHandles, uint32_t *insNum)
{
    return query(comm, find_own, insHandles, insNum);
}
