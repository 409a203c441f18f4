/* Posting requests, and telling how far they have got. */
#include "remote/state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static tutti_status check_form(const tutti_request *request)
{
    const tutti_signal *signal = &request->signal;

    if (signal->index >= TUTTI_REMOTE_SIGNALS || signal->variable >= TUTTI_REMOTE_SIGNALS)
        return tutti_fail(HCCL_E_PARA, "a channel has %d notifies and variables; use a lower index",
                          TUTTI_REMOTE_SIGNALS);
    if (request->action == TUTTI_READ && signal->kind != TUTTI_NO_SIGNAL)
        return tutti_fail(HCCL_E_PARA, "a read carries no signal; post one after it");
    if (request->bytes > UINT64_MAX / 2)
        return tutti_fail(HCCL_E_PARA, "no memory holds %" PRIu64 " bytes; check the length",
                          request->bytes);
    if (request->reduces && !tutti_can_reduce(request->type, request->reduction, request->bytes))
        return tutti_fail(HCCL_E_PARA,
                          "%" PRIu64 " bytes of type %d cannot be reduced with operator %d; pass "
                          "whole elements of a numeric type",
                          request->bytes, request->type, request->reduction);
    return TUTTI_OK;
}

/* A peer of this process is never asked, so its check is made here. */
static tutti_status check_token(const tutti_remote *remote, const tutti_request *request)
{
    const int rank = remote->peer->rank;

    if (!remote->is_open)
        return tutti_fail(HCCL_E_PARA,
                          "rank %d has not opened the channel, so its token is unknown", rank);
    if (request->token != tutti_remote_peer_token(remote))
        return tutti_fail(HCCL_E_PARA,
                          "the token is not that of rank %d; pass the one that it has sent", rank);
    if (request->token == tutti_process_token() &&
        !tutti_process_has(request->address, request->bytes))
        return tutti_fail(HCCL_E_PARA,
                          "rank %d has no %" PRIu64 " bytes at %#" PRIx64
                          "; pass an address that it has sent",
                          rank, request->bytes, request->address);
    return TUTTI_OK;
}

static tutti_status enqueue(tutti_remote *remote, const tutti_request *request)
{
    tutti_peer *peer = remote->peer;

    if (remote->has_failed)
        return tutti_failure_raise(&remote->failure);
    if (!remote->is_listed)
        remote->is_listed = tutti_fifo_push(&peer->busy, &remote->number, sizeof remote->number);
    if (!remote->is_listed || !tutti_fifo_push(&remote->requests, request, sizeof *request))
        return tutti_fail_memory("one more request on a channel");
    if (request->action == TUTTI_WRITE || request->action == TUTTI_READ)
        remote->last_transfer = remote->requests.end;
    return TUTTI_OK;
}

tutti_status tutti_remote_post(tutti_remote *remote, const tutti_request *request,
                               tutti_ticket *ticket)
{
    const bool has_data = request->action != TUTTI_SIGNAL_ONLY && request->bytes;
    const tutti_request signal = {.signal = request->signal};

    tutti_status status = check_form(request);
    if (status == TUTTI_OK && has_data && !remote->exposed)
        status = check_token(remote, request);
    if (status != TUTTI_OK)
        return status;

    tutti_take_lock(&remote->hub->lock);
    if (has_data || !remote->is_deserted)
        status = enqueue(remote, has_data ? request : &signal);
    if (ticket)
        *ticket = remote->requests.end;
    tutti_push_and_unlock(remote->peer);
    return status;
}

tutti_status tutti_remote_tell(tutti_remote *remote, const void *data, size_t bytes)
{
    if (bytes > TUTTI_MOST_LETTER_BYTES)
        return tutti_fail(HCCL_E_PARA, "a channel's ends can exchange %d bytes, not %zu; pass less",
                          TUTTI_MOST_LETTER_BYTES, bytes);
    void *copy = malloc(TUTTI_MAX(bytes, 1));
    if (!copy)
        return tutti_fail_memory("a message to a peer");

    memcpy(copy, data, bytes);
    tutti_take_lock(&remote->hub->lock);
    const tutti_status status =
        enqueue(remote, &(tutti_request){TUTTI_TELL, .local = copy, .bytes = bytes});
    tutti_push_and_unlock(remote->peer);
    if (status != TUTTI_OK)
        free(copy);
    return status; /* NOLINT(clang-analyzer-unix.Malloc): the queue has the copy */
}

tutti_ticket tutti_remote_last_ticket(const tutti_remote *remote)
{
    tutti_take_lock(&remote->hub->lock);
    const tutti_ticket ticket = remote->requests.end;
    tutti_unlock(&remote->hub->lock);
    return ticket;
}

void tutti_remote_confirm(tutti_remote *remote, tutti_ticket ticket)
{
    remote->confirmed = TUTTI_MAX(remote->confirmed, TUTTI_MIN(ticket, remote->last_wired));

    const tutti_ticket done = remote->confirmed == remote->last_wired
                                  ? remote->written
                                  : TUTTI_MIN(remote->confirmed, remote->written);
    if (done > remote->done)
        remote->done = done;
}

bool tutti_remote_is_sent(tutti_remote *remote, tutti_ticket ticket)
{
    tutti_peer *peer = remote->peer;
    tutti_channel *channel = &remote->hub->channel;

    if (ticket <= remote->sent)
        return true;
    tutti_take_lock(&remote->hub->lock);
    if (!remote->has_failed && !peer->is_leaving && ticket <= remote->written) {
        if (tutti_channel_is_repaid(channel, peer->rank))
            remote->sent = remote->written;
        tutti_peer_take_failure(peer);
        tutti_channel_flush(channel);
    }
    tutti_unlock(&remote->hub->lock);
    return ticket <= remote->sent;
}

/* Whether nothing that is queued or under way will bring a receipt for the ticket. */
static bool must_ask(const tutti_remote *remote, tutti_ticket ticket)
{
    return ticket > remote->done && ticket > remote->last_asked && ticket <= remote->written;
}

bool tutti_remote_is_done(tutti_remote *remote, tutti_ticket ticket)
{
    if (ticket <= remote->done)
        return true;

    tutti_take_lock(&remote->hub->lock);
    /* Signals that a peer did not stay for are no transfers. */
    if (remote->is_deserted && remote->last_transfer <= remote->done)
        remote->done = UINT64_MAX;
    if (remote->has_failed || !must_ask(remote, ticket)) {
        tutti_unlock(&remote->hub->lock);
        return ticket <= remote->done;
    }
    if (enqueue(remote, &(tutti_request){.wants_receipt = true}) == TUTTI_OK)
        remote->last_asked = remote->requests.end;
    tutti_push_and_unlock(remote->peer);
    return false;
}
