/* The way out: errands and requests become messages, or go through the window. */
#include "remote/state.h"

#include "kernel/strings.h"

#include <stdlib.h>
#include <string.h>

enum { WINDOW_STEP_BYTES = 256 << 10 };

static const tutti_message_kind kinds[] = {[TUTTI_SIGNAL_ONLY] = TUTTI_SAY_WRITE,
                                           [TUTTI_WRITE] = TUTTI_SAY_WRITE,
                                           [TUTTI_READ] = TUTTI_SAY_READ,
                                           [TUTTI_TELL] = TUTTI_SAY_LETTER};

tutti_message tutti_message_of(const tutti_remote *remote, const tutti_request *request)
{
    return (tutti_message){.kind = (uint8_t)kinds[request->action],
                           .reduces = request->reduces,
                           .type = (uint8_t)request->type,
                           .reduction = (uint8_t)request->reduction,
                           .end = remote->peers_number,
                           .signal = request->signal.kind,
                           .index = request->signal.index,
                           .variable = request->signal.variable,
                           .mask = request->signal.mask,
                           .value = request->signal.value,
                           .address = request->address,
                           .bytes = request->bytes};
}

static tutti_request *next_request(const tutti_remote *remote)
{
    return tutti_fifo_at(&remote->requests, remote->written);
}

static void pass_request(tutti_remote *remote)
{
    if (next_request(remote)->action != TUTTI_READ)
        remote->requests.first++;
    remote->written++;
    tutti_remote_confirm(remote, remote->confirmed);
}

/* ---- Through the window ---- */

/* A write that reduces is left to the peer, which takes those of all its peers one at a time. */
static char *find_in_window(const tutti_remote *remote, const tutti_request *request)
{
    if (request->action != TUTTI_READ && (request->action != TUTTI_WRITE || request->reduces))
        return NULL;
    return tutti_window_find(&remote->peer->window, request->address, request->bytes);
}

static void copy_through_window(tutti_remote *remote, tutti_request *request, char *theirs)
{
    tutti_hub *hub = remote->hub;
    const tutti_message how = tutti_message_of(remote, request);
    const size_t bytes = TUTTI_MIN(request->bytes - remote->copied, (size_t)WINDOW_STEP_BYTES);
    char *own = (char *)request->local + remote->copied;

    if (!tutti_window_enter(&remote->peer->window, hub->gate)) {
        tutti_peer_note_departure(remote->peer);
        return;
    }
    if (request->action == TUTTI_READ)
        tutti_land(hub, &how, own, theirs + remote->copied, bytes);
    else
        tutti_land(hub, &how, theirs + remote->copied, own, bytes);
    tutti_window_leave(hub->gate);

    remote->copied += bytes;
    if (remote->copied < request->bytes)
        return;
    remote->copied = 0;
    *request = (tutti_request){TUTTI_SIGNAL_ONLY, .signal = request->signal};
    if (request->signal.kind == TUTTI_NO_SIGNAL)
        pass_request(remote);
}

/* ---- Choosing the next message ---- */

static void begin(tutti_peer *peer, tutti_errand what, tutti_remote *lender, bool is_request)
{
    peer->out.is_under_way = true;
    peer->out.is_lent = false;
    peer->out.what = what;
    peer->out.lender = lender;
    peer->out.is_request = is_request;
    peer->out.bytes = 0;
}

static void begin_errand(tutti_peer *peer)
{
    const tutti_errand *errand = tutti_fifo_at(&peer->errands, peer->errands.first++);
    const bool is_reply = errand->message.kind == TUTTI_SAY_REPLY;
    tutti_remote *lender = is_reply ? tutti_peer_end(peer, errand->own_end) : NULL;

    if (lender || !is_reply)
        begin(peer, *errand, lender, false);
}

/* Where there is a window every write wants a receipt, for which later visits wait. */
static void begin_request(tutti_remote *remote, const tutti_request *request)
{
    tutti_peer *peer = remote->peer;
    const tutti_ticket ticket = remote->written + 1;
    const bool is_write = request->action == TUTTI_WRITE, is_read = request->action == TUTTI_READ;
    tutti_errand what = {.message = tutti_message_of(remote, request), .payload = request->local};

    what.message.ticket = ticket;
    what.message.wants_receipt = request->wants_receipt || (is_write && peer->window.gate);
    if (what.message.wants_receipt || is_read)
        remote->last_asked = TUTTI_MAX(remote->last_asked, ticket);
    if (what.message.wants_receipt || is_read || is_write)
        remote->last_wired = ticket;
    begin(peer, what, is_write ? remote : NULL, is_write);
    if (!is_write)
        pass_request(remote);
}

/* The peer sends a reply from memory some time after the read came, so only reads may follow a read
 * before that. And a visit must not overtake a transfer that went as a message. */
static bool start_request(tutti_remote *remote)
{
    tutti_request *request = next_request(remote);
    const bool is_reading = remote->requests.first < remote->written;

    if (!remote->is_open || (is_reading && request->action != TUTTI_READ))
        return false;

    char *theirs = find_in_window(remote, request);
    if (theirs && remote->confirmed < remote->last_wired)
        return false;
    if (theirs)
        copy_through_window(remote, request, theirs);
    else
        begin_request(remote, request);
    return true;
}

/* The ends take turns. Taking one off the queue makes room to put it back. */
static bool start_any_request(tutti_peer *peer)
{
    for (uint64_t left = tutti_fifo_count(&peer->busy); left; left--) {
        const uint32_t number = *(uint32_t *)tutti_fifo_at(&peer->busy, peer->busy.first++);
        tutti_remote *remote = tutti_peer_end(peer, number);

        if (!remote)
            continue;
        remote->is_listed = remote->written < remote->requests.end &&
                            tutti_fifo_push(&peer->busy, &number, sizeof number);
        if (remote->is_listed && start_request(remote))
            return true;
    }
    return false;
}

/* ---- Sending it ---- */

static void end_message(tutti_peer *peer)
{
    tutti_remote *lender = peer->out.lender;

    if (peer->out.what.message.kind == TUTTI_SAY_LETTER)
        free(peer->out.what.payload);
    if (lender && peer->out.is_request && !lender->has_failed)
        pass_request(lender);
    peer->out.is_under_way = false;
    peer->out.lender = NULL;
}

bool tutti_send_collect_loan(tutti_peer *peer)
{
    if (!peer->out.is_under_way || !peer->out.is_lent ||
        !tutti_channel_is_repaid(&peer->hub->channel, peer->rank))
        return false;
    end_message(peer);
    return true;
}

static bool await_repayment(tutti_peer *peer)
{
    const size_t before = peer->owed;

    if (tutti_send_collect_loan(peer))
        return true;
    peer->owed = tutti_channel_owed(&peer->hub->channel, peer->rank);
    return peer->owed != before;
}

/* Fills one packet with what comes next of the message and its payload, up to `end`. */
static bool stage(tutti_peer *peer, uint64_t end)
{
    tutti_channel *channel = &peer->hub->channel;
    const uint64_t start = peer->out.bytes;
    tutti_view view = {0};

    if (!tutti_channel_reserve(channel, peer->rank, TUTTI_MESSAGE_TAG, end - start, &view))
        return false;

    const size_t bytes = TUTTI_MIN(view.bytes, end - start);
    const size_t head =
        start < sizeof(tutti_message) ? TUTTI_MIN(bytes, sizeof(tutti_message) - start) : 0;
    if (head)
        memcpy(view.data, (char *)&peer->out.what.message + start, head);
    if (bytes > head)
        tutti_memmove(view.data + head,
                      (char *)peer->out.what.payload + (start + head - sizeof(tutti_message)),
                      bytes - head);
    tutti_channel_commit(channel, peer->rank, bytes, false);
    peer->out.bytes += bytes;
    return true;
}

static bool continue_message(tutti_peer *peer)
{
    tutti_channel *channel = &peer->hub->channel;
    const void *payload = peer->out.what.payload;
    const uint64_t bytes = tutti_payload_bytes(&peer->out.what.message);
    const uint64_t end = sizeof(tutti_message) + bytes;

    if (peer->out.is_lent)
        return await_repayment(peer);

    const bool lends = peer->out.lender && peer->out.bytes <= sizeof(tutti_message) &&
                       tutti_channel_can_lend(channel, peer->rank, payload, bytes, false, true);
    if (lends && peer->out.bytes == sizeof(tutti_message)) {
        peer->out.is_lent =
            tutti_channel_lend(channel, peer->rank, TUTTI_MESSAGE_TAG, payload, bytes);
        return peer->out.is_lent;
    }
    if (!stage(peer, lends ? sizeof(tutti_message) : end))
        return false;
    if (peer->out.bytes == end)
        end_message(peer);
    return true;
}

bool tutti_send_step(tutti_peer *peer)
{
    if (peer->is_leaving)
        return false;
    if (peer->out.is_under_way)
        return continue_message(peer);
    if (!tutti_fifo_count(&peer->errands))
        return start_any_request(peer);
    begin_errand(peer);
    return true;
}
