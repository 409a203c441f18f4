/* A stream as a queue: its life, its tasks and its failures. attend.c has who runs it, and when. */
#include "stream/stream_state.h"

#include "base/paths.h"
#include "base/wait.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

typedef struct entry {
    const tutti_task_kind *kind;
    alignas(max_align_t) char task[TUTTI_TASK_BYTES];
} entry;

static void disown_tasks(void);
static tutti_pool streams = TUTTI_POOL(tutti_stream, "streams", disown_tasks);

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

/* The lock's holder is the only writer, so this needs no atomic addition. */
static void count_one(_Atomic uint64_t *counter)
{
    atomic_store_explicit(counter, count_of(counter) + 1, memory_order_release);
}

static entry *entry_at(const tutti_stream *stream, uint64_t number)
{
    return &stream->ring[number & (stream->room - 1)];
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

tutti_progress tutti_stream_run_oldest(tutti_stream *stream)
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
        tutti_stream_run_oldest(stream);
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
    tutti_streams_ring_for_offloaded();
}

unsigned tutti_stream_aborts(const tutti_stream *stream)
{
    return stream->aborts;
}
