/* A hub's dealings with one peer: connecting, taking turns, and finding out that it has gone. */
#include "remote/state.h"

#include <stdlib.h>

/* Each way in one turn. A step moves at most a packet, or as much through the window. */
enum { MOST_STEPS = 16 };

#define LOOK_PERIOD (10 * TUTTI_MILLISECOND)

static void say_hello(tutti_peer *peer)
{
    const tutti_hub *hub = peer->hub;
    const bool is_near = !hub->spec.routes[peer->rank].transport->is_network;

    peer->own_hello.token = tutti_process_token();
    tutti_window_offer(&peer->window, is_near && hub->has_gate ? hub->gate : NULL,
                       &peer->own_hello.window);
    tutti_peer_say(peer, (tutti_errand){.message = {TUTTI_SAY_HELLO, .bytes = sizeof(tutti_hello)},
                                        .payload = &peer->own_hello});
}

tutti_status tutti_peer_find(tutti_hub *hub, int rank, tutti_peer **result)
{
    if (hub->has_stopped)
        return tutti_failure_raise(&hub->failure);
    for (*result = hub->peers; *result; *result = (*result)->next)
        if ((*result)->rank == rank)
            return TUTTI_OK;

    tutti_peer *peer = calloc(1, sizeof *peer);
    if (!peer)
        return tutti_fail_memory("a channel");
    peer->hub = hub;
    peer->rank = rank;
    peer->next = hub->peers;
    say_hello(peer);
    *result = hub->peers = peer;
    return TUTTI_OK;
}

void tutti_peer_free(tutti_peer *peer)
{
    tutti_window_close(&peer->window);
    free(peer->own.all.at);
    free(peer->theirs.all.at);
    free(peer->errands.items);
    free(peer->busy.items);
    free(peer);
}

void tutti_peer_say(tutti_peer *peer, tutti_errand errand)
{
    if (!peer->is_leaving && !tutti_fifo_push(&peer->errands, &errand, sizeof errand))
        tutti_peer_give_up(peer, tutti_fail_memory("a message to a peer"));
}

bool tutti_peer_has_backlog(const tutti_peer *peer)
{
    if (peer->is_leaving)
        return false;
    for (uint64_t n = peer->busy.first; n < peer->busy.end; n++) {
        const tutti_remote *remote =
            tutti_peer_end(peer, *(uint32_t *)tutti_fifo_at(&peer->busy, n));
        if (remote && remote->is_open && remote->written < remote->requests.end)
            return true;
    }
    return peer->out.is_under_way || (peer->is_connected && tutti_fifo_count(&peer->errands));
}

/* ---- Failures ---- */

void tutti_peer_give_up(tutti_peer *peer, tutti_status status)
{
    if (!peer->is_leaving)
        tutti_failure_keep(&peer->failure, status);
    peer->is_leaving = true;
}

void tutti_peer_note_departure(tutti_peer *peer)
{
    tutti_peer_give_up(peer, tutti_fail_quietly(HCCL_E_REMOTE,
                                                "rank %d has destroyed its end of the channel, "
                                                "failed or ended; its own output may say why",
                                                peer->rank));
}

static void drop_messages_under_way(tutti_peer *peer)
{
    if (peer->out.is_under_way && peer->out.what.message.kind == TUTTI_SAY_LETTER)
        free(peer->out.what.payload);
    if (peer->in.bytes >= sizeof(tutti_message) && peer->in.message.kind == TUTTI_SAY_LETTER)
        free(peer->in.into);
    peer->out.is_under_way = false;
    peer->out.lender = NULL;
    peer->in.bytes = 0;
}

void tutti_peer_fail(tutti_peer *peer, tutti_status status)
{
    tutti_peer_give_up(peer, status);
    peer->is_gone = true;
    drop_messages_under_way(peer);
    for (size_t i = 0; i < peer->own.all.count; i++) {
        tutti_remote *remote = tutti_peer_end(peer, i);
        if (!remote)
            continue;
        remote->is_deserted = peer->failure.status == HCCL_E_REMOTE && !peer->hub->has_stopped;
        tutti_remote_fail(remote, tutti_failure_raise(&peer->failure));
    }
}

/* One link's failure is not the others', so it moves from the channel to the peer. */
bool tutti_peer_take_failure(tutti_peer *peer)
{
    tutti_channel *channel = &peer->hub->channel;

    if (channel->status == TUTTI_OK)
        return false;
    if (channel->stranger.peer != TUTTI_NOBODY)
        tutti_report_quietly("rank %d has sent what is no request; see that both ends run one "
                             "version of Tutti",
                             peer->rank);
    tutti_peer_give_up(peer, channel->status);
    channel->status = TUTTI_OK;
    channel->stranger.peer = TUTTI_NOBODY;
    return true;
}

/* A loan may have been repaid by a peer that then left, which is no failure of the write. */
static void bury(tutti_peer *peer)
{
    tutti_send_collect_loan(peer);
    tutti_peer_take_failure(peer);
    tutti_peer_fail(peer, peer->failure.status);
}

static void look_for_departure(tutti_peer *peer)
{
    const tutti_time now = tutti_now_roughly();

    if (now - peer->looked_at < LOOK_PERIOD || !peer->hub->channel.ports)
        return;
    peer->looked_at = now;
    if (tutti_channel_has_left(&peer->hub->channel, peer->rank))
        tutti_peer_note_departure(peer);
}

/* ---- Turns ---- */

static bool repeat(bool (*step)(tutti_peer *), tutti_peer *peer)
{
    int steps = 0;

    while (steps < MOST_STEPS && !peer->is_gone && !peer->hub->channel.status && step(peer))
        steps++;
    if (steps)
        tutti_peer_count_pulse(peer);
    return steps > 0;
}

bool tutti_peer_push(tutti_peer *peer)
{
    if (peer->is_leaving)
        return false;
    peer->is_connected = tutti_channel_connect(&peer->hub->channel, peer->rank);

    const bool moved = peer->is_connected && repeat(tutti_send_step, peer);
    return tutti_peer_take_failure(peer) || moved;
}

/* What a peer sent before it left still counts, so it is gone only once a later look finds nothing.
 */
bool tutti_peer_advance(tutti_peer *peer)
{
    if (peer->is_gone)
        return false;

    const bool was_leaving = peer->is_leaving;
    const bool has_received = peer->is_connected && repeat(tutti_receive_step, peer);
    if (tutti_peer_take_failure(peer) || (was_leaving && !has_received)) {
        bury(peer);
        return true;
    }
    if (tutti_peer_push(peer) || has_received)
        return true;
    look_for_departure(peer);
    return peer->is_leaving;
}
