#include "hcomm/moves.h"

#include "base/wait.h"

#include <assert.h>

/* An entry's flags. Its `value` is the peer's address, which the task cache so leaves alone. */
enum { ACTION = 0xff, REDUCES = 1 << 8, NOTIFIES = 1 << 9 };

typedef struct flight {
    bool has_begun;
    tutti_ticket ticket;
    uint64_t pulse;
    tutti_time still_since;
} flight;

static_assert(sizeof(flight) <= TUTTI_TURN_STATE_BYTES, "it is a turn's state");

typedef bool goal(tutti_remote *remote, uint64_t ticket_or_index);

static void hold(void *channel)
{
    tutti_hchannel_hold(channel);
}

static void release(void *channel)
{
    tutti_hchannel_release(channel);
}

static tutti_remote *remote_of(const tutti_ring_entry *entry)
{
    return ((const tutti_hchannel *)entry->subject)->remote;
}

/* A remote fails quietly, as nobody may need it any more. */
static tutti_status pass_on(tutti_status status)
{
    if (status == TUTTI_OK || tutti_log_has_shown(tutti_error_message()))
        return status;
    return tutti_fail(status, "%s", tutti_error_message());
}

static tutti_progress pursue(tutti_remote *remote, goal *is_reached, uint64_t argument,
                             tutti_status *status)
{
    if (is_reached(remote, argument))
        return TUTTI_FINISHED;

    const bool moved = tutti_hub_advance(tutti_remote_hub(remote));
    const bool has_failed = tutti_remote_has_failed(remote);
    if (is_reached(remote, argument))
        return TUTTI_FINISHED;
    if (!has_failed)
        return moved ? TUTTI_MOVED : TUTTI_STALLED;
    *status = pass_on(tutti_remote_status(remote));
    return TUTTI_FINISHED;
}

/* ---- Transfers ---- */

static bool is_stuck(const tutti_hchannel *channel, flight *f)
{
    const uint64_t pulse = tutti_remote_pulse(channel->remote);
    const tutti_time now = tutti_now_roughly();

    if (!f->still_since || pulse != f->pulse)
        f->still_since = now;
    f->pulse = pulse;
    return now - f->still_since > channel->spec.patience;
}

static tutti_progress follow(const tutti_hchannel *channel, flight *f, goal *is_reached,
                             tutti_status *status)
{
    tutti_remote *remote = channel->remote;
    const tutti_progress progress = pursue(remote, is_reached, f->ticket, status);

    if (progress != TUTTI_FINISHED && is_stuck(channel, f))
        *status = tutti_fail(HCCL_E_TIMEOUT,
                             "a transfer on the channel to rank %d has not moved for %g s; see "
                             "whether that rank is stopped or cut off, or raise HCCL_EXEC_TIMEOUT",
                             tutti_remote_peer(remote), tutti_seconds(channel->spec.patience));
    if (*status == TUTTI_OK)
        return progress;
    tutti_remote_cancel(remote);
    return TUTTI_FINISHED;
}

static tutti_request request_of(const tutti_ring_entry *entry)
{
    const tutti_action action = entry->flags & ACTION;

    return (tutti_request){
        .action = action,
        .local = action == TUTTI_READ ? entry->dst : (void *)entry->src,
        .address = entry->value,
        .bytes = entry->bytes,
        .reduces = entry->flags & REDUCES,
        .type = entry->type,
        .reduction = entry->reduction,
        .signal = {entry->flags & NOTIFIES ? TUTTI_NOTIFY : TUTTI_NO_SIGNAL,
                   .index = (uint8_t)entry->index},
    };
}

static tutti_progress advance_transfer(const tutti_ring_entry *entry, tutti_turn *turn,
                                       tutti_status *status)
{
    const bool reads = (entry->flags & ACTION) == TUTTI_READ;
    flight *f = (flight *)turn->state;

    /* After a failure a notify would announce bad data. The peer is failed instead. */
    if (!f->has_begun && entry->flags & NOTIFIES && turn->news && *turn->news) {
        tutti_remote_close(remote_of(entry));
        *status = tutti_failure_raise(*turn->news);
        return TUTTI_FINISHED;
    }
    if (!f->has_begun) {
        const tutti_request request = request_of(entry);
        *status = pass_on(tutti_remote_post(remote_of(entry), &request, &f->ticket));
        if (*status != TUTTI_OK)
            return TUTTI_FINISHED;
    }
    f->has_begun = true;
    return follow(entry->subject, f, reads ? tutti_remote_is_done : tutti_remote_is_sent, status);
}

static void abandon(const tutti_ring_entry *entry, tutti_turn *turn)
{
    (void)turn;
    tutti_remote_cancel(remote_of(entry));
}

static tutti_progress advance_drain(const tutti_ring_entry *entry, tutti_turn *turn,
                                    tutti_status *status)
{
    flight *f = (flight *)turn->state;

    if (!f->has_begun)
        f->ticket = tutti_remote_last_ticket(remote_of(entry));
    f->has_begun = true;
    return follow(entry->subject, f, tutti_remote_is_done, status);
}

/* ---- Notifies ---- */

static bool take_notify(tutti_remote *remote, uint64_t index)
{
    return tutti_remote_take_notify(remote, (unsigned)index);
}

static tutti_progress advance_wait(const tutti_ring_entry *entry, tutti_turn *turn,
                                   tutti_status *status)
{
    const tutti_progress progress = pursue(remote_of(entry), take_notify, entry->index, status);

    if (progress == TUTTI_FINISHED || !tutti_turn_is_overdue(turn, entry))
        return progress;
    *status = tutti_fail(HCCL_E_TIMEOUT,
                         "notify %u of the channel to rank %d has not come in %u s; see that the "
                         "peer records it once for each wait, or allow more time",
                         entry->index, tutti_remote_peer(remote_of(entry)), entry->timeout);
    return TUTTI_FINISHED;
}

/* ---- Running them ---- */

static tutti_status run_here(const tutti_ring_entry *entry)
{
    tutti_status status = TUTTI_OK;
    tutti_waiter waiter = {0};
    tutti_turn turn = {0};

    /* The peer may be a rank of this process whose own thread is elsewhere. */
    for (tutti_progress progress;
         (progress = entry->kind->advance(entry, &turn, &status)) != TUTTI_FINISHED;) {
        if (progress == TUTTI_MOVED || (tutti_waiter_is_patient(&waiter) && tutti_hubs_advance()))
            tutti_waiter_restart(&waiter, TUTTI_FOREVER);
        else
            tutti_wait(&waiter, TUTTI_FOREVER);
    }
    return status;
}

static tutti_status run(ThreadHandle thread, const tutti_ring_entry *entry)
{
    return tutti_hchannel_is_immediate(entry->subject) ? run_here(entry)
                                                       : tutti_submit(thread, entry);
}

tutti_status tutti_move(ThreadHandle thread, tutti_hchannel *channel, const tutti_request *request)
{
    static const tutti_entry_kind kind = {advance_transfer, abandon, hold, release};
    const bool notifies = request->signal.kind == TUTTI_NOTIFY;

    return run(thread, &(tutti_ring_entry){
                           .kind = &kind,
                           .subject = channel,
                           .dst = request->action == TUTTI_READ ? request->local : NULL,
                           .src = request->action == TUTTI_WRITE ? request->local : NULL,
                           .bytes = request->bytes,
                           .value = request->address,
                           .index = request->signal.index,
                           .flags = request->action | (request->reduces ? REDUCES : 0) |
                                    (notifies ? NOTIFIES : 0),
                           .type = (uint8_t)request->type,
                           .reduction = (uint8_t)request->reduction,
                       });
}

tutti_status tutti_move_await_notify(ThreadHandle thread, tutti_hchannel *channel, uint32_t index,
                                     uint32_t seconds)
{
    static const tutti_entry_kind kind = {advance_wait, NULL, hold, release};
    return run(thread, &(tutti_ring_entry){&kind, channel, .index = index, .timeout = seconds});
}

tutti_status tutti_move_drain(ThreadHandle thread, tutti_hchannel *channel)
{
    static const tutti_entry_kind kind = {advance_drain, NULL, hold, release};
    return run(thread, &(tutti_ring_entry){.kind = &kind, .subject = channel});
}
