/* Aborting a communicator, and going on without the dead. */
#include "api/hccl_check.h"
#include "comm/derive.h"

#include <tutti/tutti.h>

#include <stdlib.h>

HcclResult tutti_comm_abort(HcclComm comm)
{
    tutti_comm *c;
    const tutti_status status = tutti_comm_lock(comm, &c);
    if (status != TUTTI_OK)
        return status;

    const tutti_saved_message saved = tutti_message_save();
    if (c->watch)
        tutti_watch_abort(c->watch);
    tutti_message_restore(&saved);
    tutti_comm_unlock(c);
    return HCCL_SUCCESS;
}

/* The communicator is not locked while the ranks agree, so that another thread can abort it. */
static tutti_status hold_watch(HcclComm handle, tutti_watch **watch, int *size)
{
    tutti_comm *comm;
    tutti_status status = tutti_comm_lock(handle, &comm);
    if (status != TUTTI_OK)
        return status;

    *watch = comm->watch;
    *size = comm->size;
    if (comm->watch)
        tutti_watch_hold(comm->watch);
    else
        status = tutti_comm_fail_suspended(comm);
    tutti_comm_unlock(comm);
    return status;
}

static tutti_status join_survivors(HcclComm handle, const uint32_t *ranks, int count,
                                   HcclComm *survivors)
{
    tutti_comm *comm;
    tutti_status status = tutti_comm_lock(handle, &comm);
    if (status != TUTTI_OK)
        return status;

    status = comm->watch ? tutti_derive_survivors(comm, ranks, count, survivors)
                         : tutti_comm_fail_suspended(comm);
    tutti_comm_unlock(comm);
    return status;
}

HcclResult tutti_comm_shrink(HcclComm comm, HcclComm *survivors)
{
    const tutti_saved_message saved = tutti_message_save();
    tutti_watch *watch;
    int size, count;

    tutti_status status =
        survivors ? hold_watch(comm, &watch, &size) : tutti_fail_null("survivors");
    if (status != TUTTI_OK)
        return status;

    uint32_t *ranks = calloc((size_t)size, sizeof *ranks);
    status = ranks ? tutti_watch_find_survivors(watch, ranks, &count)
                   : tutti_fail_memory("the list of survivors");
    if (status == TUTTI_OK)
        status = join_survivors(comm, ranks, count, survivors);
    if (status == TUTTI_OK)
        tutti_message_restore(&saved);
    free(ranks);
    tutti_watch_release(watch);
    return status;
}

HcclResult tutti_comm_departed(HcclComm survivors, uint32_t *ranks, uint32_t room, uint32_t *count)
{
    tutti_comm *c;

    if (!count || (room && !ranks))
        return tutti_fail_null(count ? "ranks" : "count");
    const tutti_status status = tutti_comm_lock(survivors, &c);
    if (status != TUTTI_OK)
        return status;

    *count = (uint32_t)c->departed.count;
    for (uint32_t i = 0; i < *count && i < room; i++)
        ranks[i] = c->departed.at[i];
    tutti_comm_unlock(c);
    return HCCL_SUCCESS;
}
