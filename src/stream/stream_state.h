/* stream_state.h - the inside of a stream, for stream.c and attend.c. */
#ifndef TUTTI_STREAM_STREAM_STATE_H
#define TUTTI_STREAM_STREAM_STATE_H

#include "base/lock.h"
#include "base/pool.h"
#include "stream/aicpu.h"
#include "stream/progress.h"
#include "stream/stream.h"

struct tutti_stream {
    tutti_pooled pooled;
    tutti_lock lock; /* held while a task runs, and to change anything below */
    atomic_int owner;

    struct entry *ring; /* task n is at n % room */
    size_t room;        /* a power of two */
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

static inline uint64_t count_of(const _Atomic uint64_t *counter)
{
    return atomic_load_explicit(counter, memory_order_acquire);
}

static inline bool is_offloaded(const tutti_stream *stream)
{
    return count_of(&stream->ended) < count_of(&stream->offloaded);
}

/* Whether it has tasks that any thread may run. */
static inline bool has_open_work(const tutti_stream *stream)
{
    return !tutti_stream_is_idle(stream) && !is_offloaded(stream);
}

/* The progress thread may have parked meanwhile. */
static inline void stop_attending(tutti_stream *stream)
{
    stream->attendants--;
    if (has_open_work(stream))
        tutti_progress_expect_work();
}

/* The AICPU thread may have found the stream locked, and gone to sleep. */
static inline void unlock(tutti_stream *stream)
{
    tutti_unlock(&stream->lock);
    if (is_offloaded(stream))
        tutti_aicpu_wake();
}

/* Gives the oldest task a turn. The caller holds the lock, and the stream is not idle. */
tutti_progress tutti_stream_run_oldest(tutti_stream *stream);

/* Wakes the threads that wait for an offloaded task to end. */
void tutti_streams_ring_for_offloaded(void);

#endif
