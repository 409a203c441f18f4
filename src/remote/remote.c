/* An end's life, and what has come for it. */
#include "base/wait.h"
#include "remote/state.h"

#include <stdlib.h>

void tutti_push_and_unlock(tutti_peer *peer)
{
    tutti_hub *hub = peer->hub;

    if (!hub->has_stopped) {
        tutti_peer_push(peer);
        tutti_channel_flush(&hub->channel);
    }
    tutti_unlock(&hub->lock);
    tutti_wake();
}

static tutti_status attach(tutti_remote *remote, const tutti_remote_spec *spec)
{
    const tutti_status status = tutti_peer_find(remote->hub, spec->peer, &remote->peer);
    if (status != TUTTI_OK)
        return status;
    if (remote->peer->is_gone)
        return tutti_failure_raise(&remote->peer->failure);
    return tutti_pair_own(remote->peer, remote, spec->key);
}

tutti_status tutti_remote_open(tutti_hub *hub, const tutti_remote_spec *spec, tutti_remote **result)
{
    tutti_remote *remote = calloc(1, sizeof *remote);
    if (!remote)
        return tutti_fail_memory("a channel");

    remote->users = 1;
    remote->hub = hub;
    remote->exposed = spec->exposed;
    tutti_take_lock(&hub->lock);
    const tutti_status status = attach(remote, spec);
    if (status != TUTTI_OK) {
        tutti_unlock(&hub->lock);
        free(remote);
        return status;
    }
    hub->users++;
    tutti_regions_hold(remote->exposed);
    tutti_push_and_unlock(remote->peer);
    *result = remote;
    return TUTTI_OK;
}

bool tutti_remote_is_open(const tutti_remote *remote)
{
    return remote->is_open;
}

/* ---- Ending ---- */

void tutti_remote_fail(tutti_remote *remote, tutti_status status)
{
    if (remote->has_failed)
        return;
    for (uint64_t n = remote->written; n < remote->requests.end; n++) {
        const tutti_request *unsent = tutti_fifo_at(&remote->requests, n);
        if (unsent->action == TUTTI_TELL)
            free(unsent->local);
    }
    /* The peer may have had all that it needed, so leaving fails only what never went. */
    if (remote->is_deserted)
        remote->sent = remote->last_transfer <= remote->written ? UINT64_MAX : remote->written;
    remote->peer->own.all.at[remote->number].remote = NULL;
    tutti_failure_keep(&remote->failure, status);
    remote->has_failed = true;
}

static bool has_unfinished_transfer(const tutti_remote *remote)
{
    return remote->requests.first < remote->written || remote->written < remote->last_transfer;
}

/* Signals that only waited for room still go. */
static void say_close(tutti_remote *remote)
{
    tutti_peer *peer = remote->peer;

    for (uint64_t n = remote->written; !has_unfinished_transfer(remote) && n < remote->requests.end;
         n++) {
        const tutti_request *unsent = tutti_fifo_at(&remote->requests, n);
        if (unsent->action == TUTTI_SIGNAL_ONLY)
            tutti_peer_say(peer, (tutti_errand){.message = tutti_message_of(remote, unsent)});
    }
    tutti_peer_say(peer, (tutti_errand){.message = {TUTTI_SAY_CLOSE, .end = remote->peers_number,
                                                    .ticket = remote->served}});
}

/* The stream of bytes cannot go on without the rest of a message that is half sent. */
static void close_locked(tutti_remote *remote)
{
    tutti_peer *peer = remote->peer;

    if (!remote->has_failed && remote->is_paired)
        say_close(remote);
    tutti_remote_fail(remote, tutti_fail_quietly(HCCL_E_SUSPENDING,
                                                 "the channel to rank %d was destroyed, or given "
                                                 "up after a failure; make a new one",
                                                 peer->rank));
    if (peer->out.lender == remote)
        tutti_hub_stop_locked(remote->hub,
                              tutti_fail_quietly(HCCL_E_SUSPENDING,
                                                 "a transfer to rank %d was given up half way, "
                                                 "which ends all channels of its communicator; "
                                                 "destroy that, and make another",
                                                 peer->rank));
}

static void close_if(tutti_remote *remote, bool is_certain)
{
    const tutti_saved_message saved = tutti_message_save();

    tutti_take_lock(&remote->hub->lock);
    if (is_certain || has_unfinished_transfer(remote))
        close_locked(remote);
    tutti_push_and_unlock(remote->peer);
    tutti_message_restore(&saved);
}

void tutti_remote_close(tutti_remote *remote)
{
    close_if(remote, true);
}

void tutti_remote_cancel(tutti_remote *remote)
{
    close_if(remote, false);
}

void tutti_remote_hold(tutti_remote *remote)
{
    remote->users++;
}

void tutti_remote_release(tutti_remote *remote)
{
    size_t bytes;

    if (!remote || --remote->users)
        return;
    tutti_remote_close(remote);
    for (void *letter; (letter = tutti_remote_hear(remote, &bytes));)
        free(letter);
    free(remote->letters.items);
    free(remote->requests.items);
    tutti_regions_release(remote->exposed);
    tutti_hub_release(remote->hub);
    free(remote);
}

/* ---- Looking ---- */

tutti_hub *tutti_remote_hub(const tutti_remote *remote)
{
    return remote->hub;
}

int tutti_remote_peer(const tutti_remote *remote)
{
    return remote->peer->rank;
}

tutti_status tutti_remote_status(const tutti_remote *remote)
{
    return remote->has_failed ? tutti_failure_raise(&remote->failure) : TUTTI_OK;
}

bool tutti_remote_has_failed(const tutti_remote *remote)
{
    return remote->has_failed;
}

uint64_t tutti_remote_pulse(const tutti_remote *remote)
{
    return atomic_load_explicit(&remote->peer->pulse, memory_order_relaxed);
}

bool tutti_remote_take_notify(tutti_remote *remote, unsigned index)
{
    uint32_t count = remote->notifies[index];

    while (count && !atomic_compare_exchange_weak(&remote->notifies[index], &count, count - 1))
        continue;
    return count > 0;
}

bool tutti_remote_take_bits(tutti_remote *remote, unsigned index, uint16_t mask)
{
    uint16_t word = remote->words[index];

    while ((word & mask) == mask)
        if (atomic_compare_exchange_weak(&remote->words[index], &word, word & (uint16_t)~mask))
            return true;
    return false;
}

_Atomic uint64_t *tutti_remote_variable(tutti_remote *remote, unsigned index)
{
    return &remote->variables[index];
}

void *tutti_remote_hear(tutti_remote *remote, size_t *bytes)
{
    tutti_letter letter = {0};

    tutti_take_lock(&remote->hub->lock);
    if (tutti_fifo_count(&remote->letters))
        letter = *(tutti_letter *)tutti_fifo_at(&remote->letters, remote->letters.first++);
    tutti_unlock(&remote->hub->lock);
    *bytes = letter.bytes;
    return letter.data;
}

uint64_t tutti_remote_peer_token(const tutti_remote *remote)
{
    return remote->peer->hello.token;
}

void *tutti_remote_map(const tutti_remote *remote, uint64_t address, uint64_t bytes)
{
    return tutti_window_find(&remote->peer->window, address, bytes);
}
