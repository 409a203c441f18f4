#include "comm/symmetric.h"

#include "channel/virtual.h"
#include "comm/check.h"
#include "comm/comm.h"
#include "engine/one_sided.h"
#include "remote/regions.h"

#include <stdlib.h>

enum { REMOTE_KEY = 1 };

typedef struct share {
    tutti_remote *remote; /* NULL for this rank, and for those that a network leads to */
    char *start;          /* in this process, or NULL */
} share;

typedef struct layout {
    int rank, size;
    size_t bytes;
    share *shares; /* by rank */
} layout;

typedef struct window {
    tutti_pooled pooled;
    HcclComm comm;
    layout ranks;
} window;

/* Closes a communicator's windows when that is destroyed. */
typedef struct keeper {
    tutti_resource resource;
    HcclComm comm;
} keeper;

static void disown_windows(void);
static tutti_pool windows = TUTTI_POOL(window, "symmetric windows", disown_windows);
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* taken after a communicator's */

static window *next_window(const window *previous)
{
    return tutti_pool_next(&windows, previous ? &previous->pooled : NULL);
}

/* A forked child has none of its parent's communicators. */
static void disown_windows(void)
{
    pthread_mutex_init(&lock, NULL);
    pthread_mutex_init(&windows.lock, NULL);
    for (window *w; (w = next_window(NULL));)
        tutti_pool_revoke(&w->pooled, tutti_pool_handle(&w->pooled));
}

tutti_symmetric_card tutti_symmetric_card_of(const void *start, size_t bytes)
{
    return (tutti_symmetric_card){(uintptr_t)start, bytes,
                                  (uintptr_t)tutti_virtual_home(start, bytes)};
}

/* ---- Closing ---- */

static void free_layout(const layout *ranks)
{
    for (int rank = 0; ranks->shares && rank < ranks->size; rank++)
        tutti_remote_release(ranks->shares[rank].remote);
    free(ranks->shares);
}

static void close_window(window *w)
{
    tutti_pool_revoke(&w->pooled, tutti_pool_handle(&w->pooled));
    free_layout(&w->ranks);
    tutti_pool_give_back(&windows, &w->pooled);
}

static void destroy_keeper(tutti_resource *resource)
{
    pthread_mutex_lock(&lock);
    for (window *w = NULL; (w = next_window(w));)
        if (w->comm == ((keeper *)resource)->comm)
            close_window(w);
    pthread_mutex_unlock(&lock);
    free(resource);
}

static const tutti_resource_kind keeper_kind = {.destroy = destroy_keeper};

static tutti_status find_window(HcclCommSymWindow handle, window **found)
{
    *found = tutti_pool_find(&windows, handle);
    if (*found)
        return TUTTI_OK;
    if (!handle)
        return tutti_fail_null("winHandle");
    return tutti_fail(HCCL_E_PARA,
                      "winHandle %p is no window, was deregistered, or has ended with its "
                      "communicator; pass a live one",
                      handle);
}

tutti_status tutti_symmetric_close(HcclCommSymWindow handle)
{
    window *w;

    pthread_mutex_lock(&lock);
    const tutti_status status = find_window(handle, &w);
    if (status == TUTTI_OK)
        close_window(w);
    pthread_mutex_unlock(&lock);
    return status;
}

/* ---- Opening ---- */

/* The remote serves only for its mapping, so it takes no request. */
static tutti_status open_remote(tutti_engine *engine, int peer, tutti_remote **remote)
{
    const tutti_remote_spec spec = {peer, REMOTE_KEY, tutti_regions_create()};
    tutti_hub *hub;

    tutti_status status = spec.exposed ? tutti_engine_hub(engine, &hub) : HCCL_E_OOM;
    if (status == TUTTI_OK)
        status = tutti_remote_open(hub, &spec, remote);
    tutti_regions_release(spec.exposed);
    return status;
}

static tutti_status open_remotes(HcclComm handle, layout *ranks, tutti_time *timeout)
{
    tutti_comm *comm;
    tutti_status status = tutti_comm_lock(handle, &comm);
    if (status != TUTTI_OK)
        return status;

    *timeout = comm->engine->spec.timeout;
    ranks->rank = comm->rank;
    ranks->size = comm->size;
    ranks->shares = calloc((size_t)comm->size, sizeof *ranks->shares);
    status = ranks->shares ? tutti_comm_status(comm) : tutti_fail_memory("a window");
    for (int peer = 0; status == TUTTI_OK && peer < comm->size; peer++)
        if (peer != comm->rank && !comm->roster.routes[peer].transport->is_network)
            status = open_remote(comm->engine, peer, &ranks->shares[peer].remote);
    tutti_comm_unlock(comm);
    return status;
}

/* A peer may open its end, close it and leave before this rank looks again. */
static tutti_status await_remote(tutti_remote *remote, tutti_time timeout)
{
    const tutti_time deadline = tutti_deadline(timeout);
    tutti_waiter waiter = {0};

    while (!tutti_remote_is_open(remote)) {
        if (tutti_remote_has_failed(remote))
            return tutti_remote_is_open(remote) ? TUTTI_OK : tutti_remote_status(remote);
        if (!tutti_hub_wait(tutti_remote_hub(remote), &waiter, deadline))
            return tutti_fail(HCCL_E_TIMEOUT,
                              "rank %d has not opened its window within %g s; see whether it is "
                              "stopped, or raise HCCL_EXEC_TIMEOUT",
                              tutti_remote_peer(remote), tutti_seconds(timeout));
    }
    return TUTTI_OK;
}

static tutti_status map_share(share *peers, const tutti_symmetric_card *card, tutti_time timeout)
{
    const tutti_status status = await_remote(peers->remote, timeout);
    if (status != TUTTI_OK)
        return status;

    peers->start = tutti_remote_map(peers->remote, card->address, card->bytes);
    if (!peers->start)
        peers->start = tutti_remote_map(peers->remote, card->home, card->bytes);
    return TUTTI_OK;
}

static tutti_status add_keeper(tutti_comm *comm, HcclComm handle)
{
    if (tutti_resources_find(&comm->resources, &keeper_kind))
        return TUTTI_OK;
    keeper *added = malloc(sizeof *added);
    if (!added)
        return tutti_fail_memory("a window");

    added->comm = handle;
    tutti_resources_add(&comm->resources, &added->resource, &keeper_kind);
    return TUTTI_OK;
}

static tutti_status add_window(HcclComm comm, const layout *ranks, HcclCommSymWindow *handle)
{
    pthread_mutex_lock(&lock);
    window *w = tutti_pool_take(&windows);
    if (w) {
        w->comm = comm;
        w->ranks = *ranks;
        *handle = tutti_pool_publish(&w->pooled);
    }
    pthread_mutex_unlock(&lock);
    return w ? TUTTI_OK : HCCL_E_OOM;
}

/* The communicator was not locked during the wait, so that it could be aborted or destroyed. */
static tutti_status publish(HcclComm comm, const layout *ranks, HcclCommSymWindow *handle)
{
    tutti_comm *locked;
    tutti_status status = tutti_comm_lock(comm, &locked);
    if (status != TUTTI_OK)
        return status;

    status = add_keeper(locked, comm);
    if (status == TUTTI_OK)
        status = add_window(comm, ranks, handle);
    if (status == TUTTI_OK)
        tutti_log_about(TUTTI_TOPIC_RESOURCE, "has a window of %zu bytes at %p", ranks->bytes,
                        (void *)ranks->shares[ranks->rank].start);
    tutti_comm_unlock(locked);
    return status;
}

tutti_status tutti_symmetric_open(HcclComm comm, const tutti_symmetric_card *cards,
                                  HcclCommSymWindow *handle)
{
    layout ranks = {.bytes = cards->bytes};
    tutti_time timeout = 0;
    tutti_status status = open_remotes(comm, &ranks, &timeout);

    for (int rank = 0; status == TUTTI_OK && rank < ranks.size; rank++) {
        if (rank == ranks.rank)
            ranks.shares[rank].start = (char *)cards[rank].address;
        else if (ranks.shares[rank].remote)
            status = map_share(&ranks.shares[rank], &cards[rank], timeout);
    }
    if (status == TUTTI_OK)
        status = publish(comm, &ranks, handle);
    if (status != TUTTI_OK)
        free_layout(&ranks);
    return status;
}

/* ---- Looking ---- */

HcclCommSymWindow tutti_symmetric_find(HcclComm comm, const void *start, size_t bytes,
                                       size_t *offset)
{
    HcclCommSymWindow found = NULL;

    pthread_mutex_lock(&lock);
    for (const window *w = NULL; !found && (w = next_window(w));) {
        const tutti_region own = {(uintptr_t)w->ranks.shares[w->ranks.rank].start, w->ranks.bytes};

        if (w->comm == comm && tutti_region_holds(own, (uintptr_t)start, bytes)) {
            found = tutti_pool_handle(&w->pooled);
            *offset = (uintptr_t)start - own.address;
        }
    }
    pthread_mutex_unlock(&lock);
    return found;
}

static tutti_status reach(const layout *ranks, uint32_t rank, size_t offset, void **address)
{
    if (rank >= (uint32_t)ranks->size)
        return tutti_fail(HCCL_E_PARA, "peerRank is %u, but the window has only the ranks 0 to %d",
                          rank, ranks->size - 1);
    if (offset >= ranks->bytes)
        return tutti_fail(HCCL_E_PARA, "the offset is %zu; keep it below the window's %zu bytes",
                          offset, ranks->bytes);

    const share *peers = &ranks->shares[rank];
    if (!peers->start && !peers->remote)
        return tutti_fail(HCCL_E_NOT_SUPPORT,
                          "rank %u is reached over a network, so its window has no address here; "
                          "use an operator or a channel",
                          rank);
    if (!peers->start)
        return tutti_fail(HCCL_E_NOT_SUPPORT,
                          "the window of rank %u is private to its process; register one block of "
                          "aclrtMalloc or one mapping of aclrtMapMem, and set no ulimit -v",
                          rank);
    *address = peers->start + offset;
    return TUTTI_OK;
}

tutti_status tutti_symmetric_reach(HcclCommSymWindow handle, uint32_t rank, size_t offset,
                                   void **address)
{
    window *w;

    pthread_mutex_lock(&lock);
    tutti_status status = find_window(handle, &w);
    if (status == TUTTI_OK)
        status = reach(&w->ranks, rank, offset, address);
    pthread_mutex_unlock(&lock);
    return status;
}
