#include "stream/stream.h"

#include "base/lock.h"
#include "base/paths.h"
#include "base/pool.h"
#include "base/wait.h"
#include "stream/aicpu.h"
#include "stream/progress.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

typedef struct entry {
    const tutti_task_kind *kind;
    alignas(max_align_t) char task[TUTTI_TASK_BYTES];
} entry;

struct tutti_stream {
    tutti_pooled pooled;
    tutti_lock lock; /* held while a task runs, and to change anything below */
    atomic_int owner;

    entry *ring; /* task n is at n % room */
    size_t room; /* a power of two */
    _Atomic uint64_t submitted, ended;
    _Atomic uint64_t offloaded; /* the tasks before this one are for the AICPU thread to run */
    uint64_t surveyed;          /* `ended` at the last survey; the progress thread's own */

    atomic_int attendants; /* threads that wait for this stream or for its lock; needs no lock */
    atomic_int contenders; /* those of them that wait for the lock */
    atomic_uint aborts;
    atomic_bool failed, stops_on_failure, stopped;
    atomic_bool is_capturing, has_spoilt_capture; /* these and the role need no lock */
    tutti_stream_role role;
    tutti_failure failure;
};

static void disown_tasks(void);
static tutti_pool streams = TUTTI_POOL(tutti_stream, "streams", disown_tasks);

/* Rung when an offloaded task ends. The process's bell rings for each of its packets too. */
static tutti_bell aicpu_bell;

/* What is queued at a fork is the parent's work, which the child must neither run nor cancel. */
static void disown_tasks(void)
{
    pthread_mutex_init(&streams.lock, NULL);
    for (tutti_stream *s = tutti_stream_next(NULL); s; s = tutti_stream_next(s)) {
        s->ended = s->submitted;
        s->attendants = s->contenders = 0;
        tutti_unlock(&s->lock);
    }
}

static uint64_t count_of(const _Atomic uint64_t *counter)
{
    return atomic_load_explicit(counter, memory_order_acquire);
}

/* The lock's holder is the only writer, so this needs no atomic addition. */
static void count_one(_Atomic uint64_t *counter)
{
    atomic_store_explicit(counter, count_of(counter) + 1, memory_order_release);
}

static entry *entry_at(const tutti_stream *stream, uint64_t number)
{
    return &stream->ring[number & (stream->room - 1)];
}

static bool is_offloaded(const tutti_stream *stream)
{
    return count_of(&stream->ended) < count_of(&stream->offloaded);
}

/* Whether it has tasks that any thread may run. */
static bool has_open_work(const tutti_stream *stream)
{
    return !tutti_stream_is_idle(stream) && !is_offloaded(stream);
}

/* The progress thread may have parked meanwhile. */
static void stop_attending(tutti_stream *stream)
{
    stream->attendants--;
    if (has_open_work(stream))
        tutti_progress_expect_work();
}

/* Others let go of a stream that has an attendant, so the wait is one task's turn at most. */
static void lock(tutti_stream *stream)
{
    if (tutti_try_lock(&stream->lock))
        return;
    stream->attendants++;
    stream->contenders++;
    tutti_take_lock(&stream->lock);
    stream->contenders--;
    stop_attending(stream);
}

/* The AICPU thread may have found the stream locked, and gone to sleep. */
static void unlock(tutti_stream *stream)
{
    tutti_unlock(&stream->lock);
    if (is_offloaded(stream))
        tutti_aicpu_wake();
}

TUTTI_SLOW_PATH tutti_status tutti_stream_create(int owner, tutti_stream **created)
{
    const tutti_status status = tutti_progress_start();
    if (status != TUTTI_OK)
        return status;
    tutti_stream *stream = tutti_pool_take(&streams);
    if (!stream)
        return HCCL_E_OOM;

    stream->owner = owner;
    stream->failed = stream->stops_on_failure = stream->stopped = false;
    stream->role.context = NULL;
    stream->role.is_default = false;
    stream->role.has_host_functions = stream->role.has_failure_mode = false;
    tutti_pool_publish(&stream->pooled);
    *created = stream;
    return TUTTI_OK;
}

void tutti_stream_destroy(tutti_stream *stream)
{
    tutti_stream_abort(stream);
    lock(stream);
    free(stream->ring);
    stream->ring = NULL;
    stream->room = 0;
    unlock(stream);
    tutti_pool_give_back(&streams, &stream->pooled);
}

bool tutti_stream_revoke(tutti_stream *stream, const void *handle)
{
    return tutti_pool_revoke(&stream->pooled, handle);
}

void *tutti_stream_handle(const tutti_stream *stream)
{
    return tutti_pool_handle(&stream->pooled);
}

tutti_stream *tutti_stream_find(const void *handle)
{
    return tutti_pool_find(&streams, handle);
}

int tutti_stream_id(const tutti_stream *stream)
{
    return (int)stream->pooled.index;
}

int tutti_stream_owner(const tutti_stream *stream)
{
    return stream->owner;
}

tutti_stream_role *tutti_stream_role_of(tutti_stream *stream)
{
    return &stream->role;
}

tutti_stream *tutti_stream_next(const tutti_stream *previous)
{
    return tutti_pool_next(&streams, previous ? &previous->pooled : NULL);
}

bool tutti_stream_is_idle(const tutti_stream *stream)
{
    return count_of(&stream->ended) == count_of(&stream->submitted);
}

/* The caller holds the lock. */
static void cancel_all(tutti_stream *stream)
{
    if (!tutti_stream_is_idle(stream)) /* or a waiter whose tasks all ran would think them lost */
        stream->aborts++;
    while (!tutti_stream_is_idle(stream)) {
        entry *oldest = entry_at(stream, count_of(&stream->ended));
        if (oldest->kind->cancel)
            oldest->kind->cancel(oldest->task);
        count_one(&stream->ended);
    }
}

void tutti_stream_keep_failure(tutti_stream *stream, tutti_status status)
{
    if (!stream->failed)
        tutti_failure_keep(&stream->failure, status);
    stream->failed = true;
    stream->stopped = stream->stops_on_failure;
}

/* Gives the oldest task a turn. The caller holds the lock, and the stream is not idle. */
static tutti_progress run_oldest(tutti_stream *stream)
{
    entry *oldest = entry_at(stream, count_of(&stream->ended));
    tutti_status status = TUTTI_OK;

    const tutti_progress progress = oldest->kind->advance(oldest->task, &status);
    if (progress != TUTTI_FINISHED)
        return progress;

    if (status != TUTTI_OK)
        tutti_stream_keep_failure(stream, status);
    count_one(&stream->ended);
    if (stream->stopped)
        cancel_all(stream);
    tutti_wake();
    return TUTTI_MOVED;
}

static tutti_progress try_to_run(tutti_stream *stream)
{
    if (!tutti_try_lock(&stream->lock))
        return TUTTI_STALLED;
    const tutti_progress progress = has_open_work(stream) ? run_oldest(stream) : TUTTI_MOVED;
    unlock(stream);
    return progress;
}

static bool make_room(tutti_stream *stream)
{
    const uint64_t first = count_of(&stream->ended), end = count_of(&stream->submitted);
    if (end - first < stream->room)
        return true;

    const size_t room = stream->room ? 2 * stream->room : 1;
    entry *ring = reallocarray(NULL, room, sizeof *ring);
    if (!ring)
        return false;
    for (uint64_t n = first; n < end; n++)
        ring[n & (room - 1)] = *entry_at(stream, n);
    free(stream->ring);
    stream->ring = ring;
    stream->room = room;
    return true;
}

static void cancel_copy(const tutti_task_kind *kind, const void *task, size_t bytes)
{
    entry copy;

    memcpy(copy.task, task, bytes);
    if (kind->cancel)
        kind->cancel(copy.task);
}

static tutti_status refuse_task(tutti_stream *stream, const tutti_task_kind *kind, const void *task,
                                size_t bytes)
{
    cancel_copy(kind, task, bytes);
    if (stream->is_capturing) {
        tutti_stream_spoil_capture(stream);
        return tutti_fail(HCCL_E_NOT_SUPPORT,
                          "the stream is capturing, but a graph can hold no HCOMM primitive, no "
                          "kernel and no call made before the capture; end it, and queue this "
                          "outside");
    }
    if (stream->stopped)
        return tutti_fail(
            stream->failure.status,
            "the stream takes no more tasks, so create another; it stopped at this failure: %s",
            stream->failure.message);
    return tutti_fail_memory("one more task on the stream");
}

static tutti_status submit(tutti_stream *stream, const tutti_task_kind *kind, const void *task,
                           size_t bytes, bool offloads)
{
    lock(stream);
    if (stream->stopped || stream->is_capturing || !make_room(stream)) {
        const tutti_status status = refuse_task(stream, kind, task, bytes);
        unlock(stream);
        return status;
    }

    const bool was_idle = tutti_stream_is_idle(stream);
    entry *newest = entry_at(stream, count_of(&stream->submitted));
    newest->kind = kind;
    memcpy(newest->task, task, bytes);
    if (offloads)
        stream->offloaded = count_of(&stream->submitted) + 1;
    count_one(&stream->submitted);
    if (was_idle && !offloads)
        run_oldest(stream);
    unlock(stream);

    if (has_open_work(stream))
        tutti_progress_expect_work();
    return TUTTI_OK;
}

tutti_status tutti_stream_submit(tutti_stream *stream, const tutti_task_kind *kind,
                                 const void *task, size_t bytes)
{
    return submit(stream, kind, task, bytes, false);
}

tutti_status tutti_aicpu_submit(tutti_stream *stream, const tutti_task_kind *kind, const void *task,
                                size_t bytes)
{
    const tutti_status status = tutti_aicpu_start();
    if (status == TUTTI_OK)
        return submit(stream, kind, task, bytes, true);

    const tutti_saved_message saved = tutti_message_save();
    cancel_copy(kind, task, bytes);
    tutti_message_restore(&saved);
    return status;
}

/* What follows the last offloaded task, such as an event's record, is started too: the stream may
 * have no attendant. */
static tutti_progress run_offloaded(tutti_stream *stream)
{
    if (stream->contenders || !tutti_try_lock(&stream->lock))
        return TUTTI_STALLED;
    const uint64_t ended = count_of(&stream->ended);
    const tutti_progress progress = is_offloaded(stream) ? run_oldest(stream) : TUTTI_MOVED;
    if (has_open_work(stream) && !stream->attendants)
        run_oldest(stream);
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

TUTTI_SLOW_PATH static tutti_status raise_failure(tutti_stream *stream)
{
    lock(stream);
    const tutti_status status = tutti_failure_raise(&stream->failure);
    stream->failed = stream->stopped;
    unlock(stream);
    return status;
}

tutti_status tutti_stream_take_failure(tutti_stream *stream)
{
    return atomic_load_explicit(&stream->failed, memory_order_acquire) ? raise_failure(stream)
                                                                       : TUTTI_OK;
}

const tutti_failure *tutti_stream_failure(const tutti_stream *stream)
{
    return stream->failed ? &stream->failure : NULL;
}

void tutti_stream_set_capturing(tutti_stream *stream, bool is_capturing)
{
    stream->has_spoilt_capture = false;
    stream->is_capturing = is_capturing;
}

void tutti_stream_spoil_capture(tutti_stream *stream)
{
    stream->has_spoilt_capture = true;
}

bool tutti_stream_capture_is_spoilt(const tutti_stream *stream)
{
    return stream->has_spoilt_capture;
}

bool tutti_stream_is_capturing(const tutti_stream *stream)
{
    return atomic_load_explicit(&stream->is_capturing, memory_order_relaxed);
}

void tutti_stream_stop_on_failure(tutti_stream *stream, bool stop)
{
    stream->stops_on_failure = stop;
}

bool tutti_stream_has_stopped(const tutti_stream *stream)
{
    return stream->stopped;
}

void tutti_stream_abort(tutti_stream *stream)
{
    lock(stream);
    cancel_all(stream);
    unlock(stream);
    tutti_wake();
    tutti_bell_ring(&aicpu_bell);
}

unsigned tutti_stream_aborts(const tutti_stream *stream)
{
    return stream->aborts;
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
