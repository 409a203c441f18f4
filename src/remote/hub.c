#include "base/wait.h"
#include "net/switchboard.h"
#include "remote/service.h"
#include "remote/state.h"

#include <stdlib.h>
#include <string.h>

#define LINGER_PATIENCE TUTTI_SECOND

static void disown_hubs(void);
static tutti_pool hubs = TUTTI_POOL(tutti_hub, "sets of channels", disown_hubs);

/* A forked child shares its parent's links, and must leave them alone. */
static void disown_hubs(void)
{
    pthread_mutex_init(&hubs.lock, NULL);
    for (tutti_hub *hub; (hub = tutti_hub_next(NULL));)
        tutti_pool_revoke(&hub->pooled, tutti_pool_handle(&hub->pooled));
}

tutti_hub *tutti_hub_next(const tutti_hub *previous)
{
    return tutti_pool_next(&hubs, previous ? &previous->pooled : NULL);
}

/* A walker of the pool may still look at a hub that is used again, hence the lock. */
static void set_up(tutti_hub *hub, const tutti_hub_spec *spec, const tutti_route *routes)
{
    tutti_gate *gate = spec->maps_peers ? tutti_gate_open(hub->gate) : NULL;

    tutti_take_lock(&hub->lock);
    hub->users = 1;
    hub->spec = *spec;
    hub->spec.routes = routes;
    tutti_channel_init(&hub->channel, &spec->lane, routes);
    hub->has_gate = gate != NULL;
    hub->gate = gate ? gate : hub->gate;
    hub->has_stopped = false;
    tutti_unlock(&hub->lock);
}

tutti_status tutti_hub_create(const tutti_hub_spec *spec, tutti_hub **result)
{
    const size_t route_bytes = (size_t)spec->lane.size * sizeof(tutti_route);
    const tutti_status status = tutti_service_start();
    if (status != TUTTI_OK)
        return status;

    tutti_route *routes = malloc(route_bytes);
    tutti_hub *hub = routes ? tutti_pool_take(&hubs) : NULL;
    if (!hub) {
        free(routes);
        return tutti_fail_memory("a set of channels");
    }
    set_up(hub, spec, memcpy(routes, spec->routes, route_bytes));
    tutti_switchboard_hold(spec->lane.network);
    tutti_pool_publish(&hub->pooled);
    tutti_service_expect_work();
    *result = hub;
    return TUTTI_OK;
}

void tutti_hub_release(tutti_hub *hub)
{
    if (!hub || --hub->users)
        return;

    const tutti_saved_message saved = tutti_message_save();
    tutti_hub_stop(hub, HCCL_E_SUSPENDING);
    tutti_message_restore(&saved);
    for (tutti_peer *peer; (peer = hub->peers);) {
        hub->peers = peer->next;
        tutti_peer_free(peer);
    }
    tutti_channel_close(&hub->channel);
    tutti_switchboard_release(hub->spec.lane.network);
    free((void *)hub->spec.routes);
    tutti_pool_give_back(&hubs, &hub->pooled);
}

/* ---- Advancing ---- */

bool tutti_hub_serve(tutti_hub *hub)
{
    bool moved = false;

    if (!tutti_try_lock(&hub->lock))
        return false;
    if (!hub->has_stopped) {
        for (tutti_peer *peer = hub->peers; peer; peer = peer->next)
            moved |= tutti_peer_advance(peer);
        tutti_channel_flush(&hub->channel);
    }
    tutti_unlock(&hub->lock);
    if (moved)
        tutti_wake();
    return moved;
}

bool tutti_hub_advance(tutti_hub *hub)
{
    const unsigned turns = atomic_load_explicit(&hub->turns, memory_order_relaxed);

    atomic_store_explicit(&hub->turns, turns + 1, memory_order_relaxed); /* any change will do */
    return tutti_hub_serve(hub);
}

bool tutti_hubs_advance(void)
{
    bool moved = false;

    for (tutti_hub *hub = tutti_hub_next(NULL); hub; hub = tutti_hub_next(hub))
        moved |= tutti_hub_advance(hub);
    return moved;
}

/* The peer may be a rank of this process whose own thread is elsewhere. */
bool tutti_hub_wait(tutti_hub *hub, tutti_waiter *waiter, tutti_time deadline)
{
    if (tutti_hub_advance(hub) || (tutti_waiter_is_patient(waiter) && tutti_hubs_advance()))
        return tutti_waiter_restart(waiter, deadline);
    return tutti_wait(waiter, deadline);
}

/* ---- Withdrawing memory ---- */

static bool is_withdrawn(const tutti_remote *remote, const void *address, uint64_t bytes)
{
    return remote && remote->exposed &&
           !tutti_regions_cover(remote->exposed, (uintptr_t)address, bytes);
}

static bool replies_from_withdrawn(const tutti_remote *remote, const tutti_errand *errand)
{
    return errand->message.kind == TUTTI_SAY_REPLY &&
           is_withdrawn(remote, errand->payload, errand->message.bytes);
}

/* An access is checked only when its message comes, and its bytes move later. */
static bool touches_withdrawn(const tutti_peer *peer)
{
    const tutti_message *in = &peer->in.message;

    if (peer->in.bytes >= sizeof *in && in->kind == TUTTI_SAY_WRITE && peer->in.into &&
        is_withdrawn(tutti_peer_end(peer, in->end), peer->in.into, in->bytes))
        return true;
    for (uint64_t n = peer->errands.first; n < peer->errands.end; n++) {
        const tutti_errand *errand = tutti_fifo_at(&peer->errands, n);
        if (replies_from_withdrawn(tutti_peer_end(peer, errand->own_end), errand))
            return true;
    }
    return replies_from_withdrawn(peer->out.lender, &peer->out.what);
}

/* False while it must be asked again. */
static bool try_to_clear(tutti_hub *hub, bool has_patience)
{
    tutti_take_lock(&hub->lock);
    const tutti_peer *peer = hub->has_stopped ? NULL : hub->peers;
    while (peer && !touches_withdrawn(peer))
        peer = peer->next;
    if (peer && !has_patience)
        tutti_hub_stop_locked(hub, tutti_fail_quietly(HCCL_E_PARA,
                                                      "memory was unregistered while a transfer of "
                                                      "rank %d was stuck in it; make a new channel",
                                                      peer->rank));
    tutti_unlock(&hub->lock);
    return !peer || !has_patience;
}

static void clear(tutti_hub *hub)
{
    tutti_time deadline = tutti_deadline(LINGER_PATIENCE);
    tutti_waiter waiter = {0};

    for (bool in_time = true; !try_to_clear(hub, in_time);) {
        if (tutti_hub_advance(hub))
            tutti_waiter_restart(&waiter, deadline = tutti_deadline(LINGER_PATIENCE));
        else
            in_time = tutti_hub_wait(hub, &waiter, deadline);
    }
}

void tutti_hubs_clear_withdrawn(void)
{
    const tutti_saved_message saved = tutti_message_save();

    for (tutti_hub *hub = tutti_hub_next(NULL); hub; hub = tutti_hub_next(hub))
        clear(hub);
    tutti_wake();
    tutti_message_restore(&saved);
}

/* ---- Ending ---- */

/* A peer that drains later then need not ask. */
static void send_last_receipts(tutti_peer *peer)
{
    for (size_t i = 0; i < peer->own.all.count; i++) {
        const tutti_remote *remote = tutti_peer_end(peer, i);
        if (remote && remote->served)
            tutti_peer_say(
                peer, (tutti_errand){.message = {TUTTI_SAY_RECEIPT, .end = remote->peers_number,
                                                 .ticket = remote->served}});
    }
}

/* A socket that is closed while its peer still talks drops what it has not sent. */
static void ping_over_network(tutti_peer *peer)
{
    if (!peer->is_welcome || !peer->hub->spec.routes[peer->rank].transport->is_network)
        return;
    peer->unanswered_pings++;
    tutti_peer_say(peer, (tutti_errand){.message.kind = TUTTI_SAY_PING});
}

static bool is_quiet(tutti_hub *hub)
{
    bool is_busy = false;

    tutti_take_lock(&hub->lock);
    for (const tutti_peer *peer = hub->peers; peer; peer = peer->next)
        is_busy |= tutti_peer_has_backlog(peer) || (peer->unanswered_pings && !peer->is_leaving);
    tutti_unlock(&hub->lock);
    return !is_busy;
}

/* Peers may be ranks that this very thread drives, so it serves all hubs. */
static bool say_and_wait(tutti_hub *hub, void (*say)(tutti_peer *peer))
{
    tutti_time deadline = tutti_deadline(LINGER_PATIENCE);
    tutti_waiter waiter = {0};

    tutti_take_lock(&hub->lock);
    for (tutti_peer *peer = hub->peers; peer; peer = peer->next)
        say(peer);
    tutti_unlock(&hub->lock);
    while (!is_quiet(hub)) {
        if (tutti_hub_advance(hub)) {
            deadline = tutti_deadline(LINGER_PATIENCE);
            tutti_waiter_restart(&waiter, deadline);
        } else if (!(tutti_hubs_advance() ? tutti_waiter_restart(&waiter, deadline)
                                          : tutti_wait(&waiter, deadline))) {
            return false;
        }
    }
    return true;
}

void tutti_hub_linger(tutti_hub *hub)
{
    const tutti_saved_message saved = tutti_message_save();

    if (say_and_wait(hub, send_last_receipts))
        say_and_wait(hub, ping_over_network);
    tutti_message_restore(&saved);
}

/* Ends fail last, as whoever sees that may free a buffer. */
void tutti_hub_stop_locked(tutti_hub *hub, tutti_status status)
{
    if (hub->has_stopped)
        return;
    hub->has_stopped = true;
    tutti_failure_keep(&hub->failure, status);

    const uint64_t gate_number = hub->has_gate ? tutti_gate_close(hub->gate) : 0;
    tutti_channel_leave(&hub->channel);
    for (const tutti_peer *peer = hub->peers; peer; peer = peer->next)
        tutti_window_see_out(&peer->window, gate_number);
    for (tutti_peer *peer = hub->peers; peer; peer = peer->next) {
        peer->is_leaving = false; /* this cause goes before the peer's own */
        tutti_peer_fail(peer, tutti_failure_raise(&hub->failure));
    }
}

void tutti_hub_stop(tutti_hub *hub, tutti_status status)
{
    tutti_take_lock(&hub->lock);
    tutti_hub_stop_locked(hub, status);
    tutti_unlock(&hub->lock);
    tutti_wake();
}
