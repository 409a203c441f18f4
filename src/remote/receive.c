/* The way in. Whatever comes can be dealt with at once, so no two hubs ever wait for each other. */
#include "remote/state.h"

#include "kernel/strings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool tutti_can_reduce(HcclDataType type, HcclReduceOp reduction, uint64_t bytes)
{
    const tutti_type *found = tutti_type_of(type);

    return found && found->reduces && tutti_reduction_name(reduction) && bytes % found->bytes == 0;
}

void tutti_land(const tutti_hub *hub, const tutti_message *how, void *into, const void *from,
                size_t bytes)
{
    const tutti_sink sink = {.data = into};
    const tutti_source sources[] = {{.data = into}, {.data = from}};

    if (how->reduces)
        hub->spec.kernels->fold[how->type][how->reduction](&sink, 1, sources, 2,
                                                           bytes / tutti_type_of(how->type)->bytes);
    else
        tutti_memmove(into, from, bytes);
}

static void reject(tutti_peer *peer)
{
    tutti_peer_fail(peer, tutti_fail(HCCL_E_INTERNAL,
                                     "rank %d has sent a request that makes no sense; see that "
                                     "both ends run one version of Tutti",
                                     peer->rank));
}

/* ---- When a message has come, and its payload has not ---- */

static bool is_sound(const tutti_message *m)
{
    const bool is_transfer = m->kind == TUTTI_SAY_WRITE || m->kind == TUTTI_SAY_READ;

    if (m->reduces && !(is_transfer && tutti_can_reduce(m->type, m->reduction, m->bytes)))
        return false;
    if (m->kind == TUTTI_SAY_HELLO)
        return m->bytes == sizeof(tutti_hello);
    if (m->kind == TUTTI_SAY_LETTER)
        return m->bytes <= TUTTI_MOST_LETTER_BYTES;
    return m->kind <= TUTTI_SAY_REFUSAL && m->bytes <= UINT64_MAX / 2 &&
           m->index < TUTTI_REMOTE_SIGNALS && m->variable < TUTTI_REMOTE_SIGNALS;
}

static tutti_status report_refusal(const tutti_message *m, int asker, int owner)
{
    return tutti_fail_quietly(HCCL_E_PARA,
                              "rank %d reached for %" PRIu64 " bytes at %#" PRIx64
                              ", which rank %d has not exposed; keep within the peer's memory, "
                              "and make a new channel",
                              asker, m->bytes, m->address, owner);
}

/* A refusal ends the end, so that no later signal announces what never came. */
static bool admit(tutti_remote *remote, const tutti_message *m)
{
    tutti_peer *peer = remote->peer;

    if (remote->exposed ? tutti_regions_cover(remote->exposed, m->address, m->bytes)
                        : tutti_process_has(m->address, m->bytes))
        return true;
    tutti_peer_say(peer, (tutti_errand){.message = {TUTTI_SAY_REFUSAL, .end = remote->peers_number,
                                                    .address = m->address, .bytes = m->bytes}});
    tutti_remote_fail(remote, report_refusal(m, peer->rank, peer->hub->spec.lane.rank));
    return false;
}

/* Replies come in the order of the reads, and land as those say. */
static char *expect_reply(tutti_remote *remote, tutti_message *m)
{
    const uint64_t oldest = remote->requests.first;
    const tutti_request *read =
        oldest < remote->written ? tutti_fifo_at(&remote->requests, oldest) : NULL;

    if (!read || m->ticket != oldest + 1 || m->bytes != read->bytes) {
        reject(remote->peer);
        return NULL;
    }
    m->reduces = read->reduces;
    m->type = (uint8_t)read->type;
    m->reduction = (uint8_t)read->reduction;
    return read->local;
}

static char *make_room_for_letter(tutti_peer *peer, size_t bytes)
{
    char *room = malloc(TUTTI_MAX(bytes, 1));

    if (!room)
        tutti_peer_fail(peer, tutti_fail_memory("a peer's description of its memory"));
    return room;
}

static tutti_remote *addressee(const tutti_peer *peer)
{
    const tutti_message *m = &peer->in.message;
    tutti_remote *remote = m->kind >= TUTTI_SAY_WRITE ? tutti_peer_end(peer, m->end) : NULL;

    return remote && remote->is_paired ? remote : NULL;
}

static char *find_destination(tutti_peer *peer)
{
    tutti_message *m = &peer->in.message;
    tutti_remote *remote = addressee(peer);

    if (m->kind == TUTTI_SAY_HELLO)
        return peer->is_welcome ? NULL : (char *)&peer->hello;
    if (m->kind == TUTTI_SAY_LETTER)
        return make_room_for_letter(peer, m->bytes);
    if (remote && m->kind == TUTTI_SAY_REPLY)
        return expect_reply(remote, m);
    if (remote && m->kind == TUTTI_SAY_WRITE && m->bytes && admit(remote, m))
        return (char *)m->address;
    return NULL;
}

/* ---- When all of it has come ---- */

static void raise_signal(tutti_remote *remote, const tutti_message *m)
{
    if (m->signal == TUTTI_NOTIFY)
        remote->notifies[m->index]++;
    if (m->signal == TUTTI_SET_VARIABLE)
        remote->variables[m->variable] = m->value;
    if (m->signal == TUTTI_SET_VARIABLE || m->signal == TUTTI_SET_BITS)
        remote->words[m->index] |= (uint16_t)m->mask;
}

static void answer(tutti_remote *remote, const tutti_message *m, tutti_message_kind kind)
{
    const bool is_reply = kind == TUTTI_SAY_REPLY;

    tutti_peer_say(remote->peer,
                   (tutti_errand){{(uint8_t)kind, .end = remote->peers_number,
                                   .bytes = is_reply ? m->bytes : 0, .ticket = m->ticket},
                                  is_reply ? (void *)m->address : NULL,
                                  remote->number});
}

static void hear_close(tutti_remote *remote, const tutti_message *m)
{
    tutti_remote_confirm(remote, m->ticket);
    remote->is_deserted = true;
    tutti_remote_fail(
        remote, tutti_fail_quietly(HCCL_E_REMOTE,
                                   "rank %d has destroyed its end of the channel, or given it up "
                                   "after a failure that its own output may name; make a new one",
                                   remote->peer->rank));
}

static void deliver(tutti_remote *remote, const tutti_message *m)
{
    switch (m->kind) {
    case TUTTI_SAY_WRITE:
        remote->served = m->ticket;
        raise_signal(remote, m);
        if (m->wants_receipt)
            answer(remote, m, TUTTI_SAY_RECEIPT);
        break;
    case TUTTI_SAY_READ:
        if (admit(remote, m))
            answer(remote, m, TUTTI_SAY_REPLY);
        break;
    case TUTTI_SAY_REPLY:
        remote->requests.first++;
        tutti_remote_confirm(remote, m->ticket);
        break;
    case TUTTI_SAY_RECEIPT:
        tutti_remote_confirm(remote, m->ticket);
        break;
    case TUTTI_SAY_CLOSE:
        hear_close(remote, m);
        break;
    default:
        tutti_remote_fail(remote,
                          report_refusal(m, remote->hub->spec.lane.rank, remote->peer->rank));
    }
}

static void deliver_letter(tutti_peer *peer, tutti_remote *remote)
{
    const tutti_letter letter = {peer->in.into, peer->in.message.bytes};

    if (remote && tutti_fifo_push(&remote->letters, &letter, sizeof letter))
        return;
    free(letter.data);
    if (remote)
        tutti_peer_give_up(peer, tutti_fail_memory("a peer's description of its memory"));
}

static void conclude(tutti_peer *peer)
{
    const tutti_message *m = &peer->in.message;
    tutti_remote *remote = addressee(peer);

    peer->in.bytes = 0;
    switch (m->kind) {
    case TUTTI_SAY_HELLO:
        tutti_window_answer(&peer->window, &peer->hello.window);
        tutti_peer_say(peer, (tutti_errand){.message.kind = TUTTI_SAY_WELCOME});
        break;
    case TUTTI_SAY_WELCOME:
        tutti_window_open(&peer->window);
        tutti_pair_welcome(peer);
        break;
    case TUTTI_SAY_PING:
        tutti_peer_say(peer, (tutti_errand){.message.kind = TUTTI_SAY_PONG});
        break;
    case TUTTI_SAY_PONG:
        peer->unanswered_pings--;
        break;
    case TUTTI_SAY_OPEN:
        tutti_pair_theirs(peer, m->value);
        break;
    case TUTTI_SAY_LETTER:
        deliver_letter(peer, remote);
        break;
    default:
        if (remote)
            deliver(remote, m);
    }
}

/* ---- Reading the stream ---- */

static bool receive_message(tutti_peer *peer)
{
    tutti_channel *channel = &peer->hub->channel;
    tutti_view view;

    if (!tutti_channel_peek(channel, peer->rank, TUTTI_MESSAGE_TAG, &view))
        return false;

    const size_t bytes = TUTTI_MIN(view.bytes, sizeof(tutti_message) - peer->in.bytes);
    memcpy((char *)&peer->in.message + peer->in.bytes, view.data, bytes);
    tutti_channel_consume(channel, peer->rank, bytes);
    peer->in.bytes += bytes;
    peer->in.into = NULL;
    if (peer->in.bytes < sizeof(tutti_message))
        return true;
    if (is_sound(&peer->in.message))
        peer->in.into = find_destination(peer);
    else
        reject(peer);
    return true;
}

/* Writes that reduce may meet in one place though they come by different hubs. */
static void land(const tutti_peer *peer, char *into, const char *from, size_t bytes)
{
    static tutti_lock folding;
    const tutti_message *m = &peer->in.message;
    const bool may_meet = m->reduces && m->kind == TUTTI_SAY_WRITE;

    if (may_meet)
        tutti_take_lock(&folding);
    tutti_land(peer->hub, m, into, from, bytes);
    if (may_meet)
        tutti_unlock(&folding);
}

static bool receive_payload(tutti_peer *peer)
{
    tutti_channel *channel = &peer->hub->channel;
    const tutti_message *m = &peer->in.message;
    const uint64_t offset = peer->in.bytes - sizeof *m, left = m->bytes - offset;
    const bool is_for_program = m->kind == TUTTI_SAY_WRITE || m->kind == TUTTI_SAY_REPLY;
    char *into =
        peer->in.into && (!is_for_program || addressee(peer)) ? peer->in.into + offset : NULL;
    tutti_view view;
    size_t bytes = 0;

    const tutti_status status =
        into && !m->reduces
            ? tutti_channel_read(channel, peer->rank, TUTTI_MESSAGE_TAG, into, left, &bytes)
            : HCCL_E_NOT_FOUND;
    if (status == HCCL_E_NOT_FOUND &&
        tutti_channel_peek(channel, peer->rank, TUTTI_MESSAGE_TAG, &view)) {
        bytes = TUTTI_MIN(view.bytes, left);
        if (into)
            land(peer, into, view.data, bytes);
        tutti_channel_consume(channel, peer->rank, bytes);
    } else if (status != TUTTI_OK) {
        return false;
    }
    peer->in.bytes += bytes;
    return true;
}

bool tutti_receive_step(tutti_peer *peer)
{
    const tutti_message *m = &peer->in.message;

    if (!(peer->in.bytes < sizeof *m ? receive_message(peer) : receive_payload(peer)))
        return false;
    if (!peer->is_gone && !peer->hub->channel.status &&
        peer->in.bytes == sizeof *m + tutti_payload_bytes(m))
        conclude(peer);
    return true;
}
