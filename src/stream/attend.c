/* Who runs the streams: threads that wait, the progress thread and the AICPU thread. */
#include "stream/stream_state.h"

#include "base/paths.h"
#include "base/wait.h"

/* Rung when an offloaded task ends. The process's bell rings for each of its packets too. */
static tutti_bell aicpu_bell;

void tutti_streams_ring_for_offloaded(void)
{
    tutti_bell_ring(&aicpu_bell);
}

static tutti_progress try_to_run(tutti_stream *stream)
{
    if (!tutti_try_lock(&stream->lock))
        return TUTTI_STALLED;
    const tutti_progress progress =
        has_open_work(stream) ? tutti_stream_run_oldest(stream) : TUTTI_MOVED;
    unlock(stream);
    return progress;
}

/* What follows the last offloaded task, such as an event's record, is started too: the stream may
 * have no attendant. */
static tutti_progress run_offloaded(tutti_stream *stream)
{
    if (stream->contenders || !tutti_try_lock(&stream->lock))
        return TUTTI_STALLED;
    const uint64_t ended = count_of(&stream->ended);
    const tutti_progress progress =
        is_offloaded(stream) ? tutti_stream_run_oldest(stream) : TUTTI_MOVED;
    if (has_open_work(stream) && !stream->attendants)
        tutti_stream_run_oldest(stream);
    tutti_unlock(&stream->lock);

    if (count_of(&stream->ended) != ended)
        tutti_bell_ring(&aicpu_bell);
    if (has_open_work(stream))
        tutti_progress_expect_work();
    return progress;
}

bool tutti_streams_advance_offloaded(size_t *stalled)
{
    bool moved = false;

    *stalled = 0;
    for (tutti_stream *s = tutti_stream_next(NULL); s; s = tutti_stream_next(s)) {
        if (!is_offloaded(s))
            continue;
        if (run_offloaded(s) == TUTTI_MOVED)
            moved = true;
        else
            ++*stalled;
    }
    return moved;
}

tutti_progress tutti_streams_advance(void)
{
    bool found = false, moved = false;

    for (tutti_stream *s = tutti_stream_next(NULL); s; s = tutti_stream_next(s)) {
        if (!has_open_work(s) || s->attendants)
            continue;
        found = true;
        moved |= try_to_run(s) == TUTTI_MOVED;
    }
    if (!found)
        return TUTTI_FINISHED;
    return moved ? TUTTI_MOVED : TUTTI_STALLED;
}

/* Other streams may be other threads' business, and looking at them disturbs those threads'
 * caches. So a waiter serves its own, and looks around only now and then. */
static bool should_look_around(const tutti_waiter *waiter)
{
    return waiter->rounds % 16 == 15 || tutti_waiter_is_patient(waiter);
}

/* False after the deadline. While this sleeps, other streams are left to the progress thread. */
static bool await_aicpu(const tutti_stream *stream, uint64_t goal, tutti_time deadline)
{
    tutti_waiter waiter = {.bell = &aicpu_bell};
    bool in_time = true;

    while (in_time && is_offloaded(stream) && count_of(&stream->ended) < goal)
        in_time = tutti_streams_advance() == TUTTI_MOVED ? tutti_waiter_restart(&waiter, deadline)
                                                         : tutti_wait(&waiter, deadline);
    return in_time;
}

TUTTI_SLOW_PATH static bool attend(tutti_stream *stream, uint64_t goal, tutti_time deadline)
{
    tutti_waiter waiter = {0};
    bool in_time = true;

    stream->attendants++;
    while (in_time && count_of(&stream->ended) < goal) {
        if (is_offloaded(stream))
            in_time = await_aicpu(stream, goal, deadline);
        else if (try_to_run(stream) == TUTTI_MOVED ||
                 (should_look_around(&waiter) && tutti_streams_advance() == TUTTI_MOVED))
            in_time = tutti_waiter_restart(&waiter, deadline);
        else
            in_time = tutti_wait(&waiter, deadline);
    }
    stop_attending(stream);
    return count_of(&stream->ended) >= goal;
}

bool tutti_stream_wait(tutti_stream *stream, tutti_time deadline)
{
    const uint64_t goal = count_of(&stream->submitted);

    return count_of(&stream->ended) >= goal || attend(stream, goal, deadline);
}

bool tutti_streams_wait(bool (*done)(const void *subject), const void *subject, tutti_time deadline)
{
    tutti_waiter waiter = {0};

    for (bool in_time = true; !done(subject);) {
        if (!in_time)
            return false;
        if (tutti_streams_advance() == TUTTI_MOVED)
            in_time = tutti_waiter_restart(&waiter, deadline);
        else
            in_time = tutti_wait(&waiter, deadline);
    }
    return true;
}

tutti_activity tutti_streams_survey(void)
{
    tutti_activity activity = TUTTI_STREAMS_IDLE;

    for (tutti_stream *s = tutti_stream_next(NULL); s; s = tutti_stream_next(s)) {
        const uint64_t ended = count_of(&s->ended);
        const bool moved = ended != s->surveyed, has_work = has_open_work(s);

        s->surveyed = ended;
        if (has_work && !moved && !s->attendants)
            activity = TUTTI_STREAMS_NEGLECTED;
        else if (moved && activity == TUTTI_STREAMS_IDLE)
            activity = TUTTI_STREAMS_ATTENDED;
    }
    return activity;
}
