/* The exclusive use of a communicator, among the threads that ask for it. */
#include "api/hcomm_tenancy.h"

#include "api/hccl_check.h"
#include "base/wait.h"
#include "hcomm/launch.h"
#include "stream/device.h"

#include <hcomm/hcomm_primitives.h>

#include <stdlib.h>
#include <unistd.h>

typedef struct tenancy {
    tutti_resource resource;
    pid_t tenant; /* a thread, or 0 */
} tenancy;

static void destroy(tutti_resource *resource)
{
    free(resource);
}

static const tutti_resource_kind kind = {.destroy = destroy};

/* Ranks that are threads may share name and device, and a kernel means its own rank. */
static tutti_status lock_named(const char *name, tutti_comm **comm)
{
    if (!name)
        return tutti_fail_null("commId");
    *comm = tutti_comm_try_lock(tutti_launching_comm());
    if (*comm && strcmp((*comm)->name, name) == 0)
        return TUTTI_OK;
    if (*comm)
        tutti_comm_unlock(*comm);

    *comm = tutti_comm_try_lock(tutti_comm_named(name, tutti_device_in_use()));
    if (*comm)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_NOT_FOUND,
                      "no communicator is named \"%.200s\"; pass what HcclGetCommName gives", name);
}

/* HCCL_E_AGAIN, with no message, while another thread has it. */
static tutti_status move_in(tutti_comm *comm)
{
    tenancy *t = tutti_resources_find(&comm->resources, &kind);

    if (!t && (t = calloc(1, sizeof *t)))
        tutti_resources_add(&comm->resources, &t->resource, &kind);
    if (!t)
        return tutti_fail_memory("a communicator");
    if (t->tenant == gettid())
        return tutti_fail(HCCL_E_UNAVAIL,
                          "this thread has acquired communicator \"%s\" already; release it first",
                          comm->name);

    const tutti_status status = tutti_comm_status(comm);
    if (status != TUTTI_OK)
        return status;
    if (t->tenant)
        return HCCL_E_AGAIN;
    t->tenant = gettid();
    return TUTTI_OK;
}

static tutti_status try_to_acquire(const char *name, tutti_time *timeout)
{
    tutti_comm *comm;
    tutti_status status = lock_named(name, &comm);
    if (status != TUTTI_OK)
        return status;

    *timeout = comm->engine->spec.timeout;
    status = move_in(comm);
    tutti_comm_unlock(comm);
    return status;
}

int32_t HcommAcquireComm(const char *commId)
{
    tutti_time timeout;
    tutti_status status = try_to_acquire(commId, &timeout);
    if (status != HCCL_E_AGAIN)
        return status;

    const tutti_time deadline = tutti_deadline(timeout);
    for (tutti_waiter waiter = {0}; status == HCCL_E_AGAIN && tutti_wait(&waiter, deadline);)
        status = try_to_acquire(commId, &timeout);
    if (status != HCCL_E_AGAIN)
        return status;
    return tutti_fail(HCCL_E_TIMEOUT,
                      "another thread has kept communicator \"%s\" for %g s; see that it calls "
                      "HcommReleaseComm, or raise HCCL_EXEC_TIMEOUT",
                      commId, tutti_seconds(timeout));
}

int32_t HcommReleaseComm(const char *commId)
{
    tutti_comm *comm;
    tutti_status status = lock_named(commId, &comm);
    if (status != TUTTI_OK)
        return status;

    tenancy *t = tutti_resources_find(&comm->resources, &kind);
    if (t && t->tenant)
        t->tenant = 0;
    else
        status = tutti_fail(HCCL_E_PARA,
                            "nobody has acquired communicator \"%s\"; release it once for each "
                            "HcommAcquireComm",
                            commId);
    tutti_comm_unlock(comm);
    tutti_wake();
    return status;
}

void tutti_tenancy_give_up(HcclComm handle)
{
    tutti_comm *comm = tutti_comm_try_lock(handle);
    if (!comm)
        return;

    tenancy *t = tutti_resources_find(&comm->resources, &kind);
    if (t && t->tenant == gettid())
        t->tenant = 0;
    tutti_comm_unlock(comm);
    tutti_wake();
}
