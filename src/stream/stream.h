/* stream.h - queues of resumable tasks.
 *
 * A stream has no thread. Whoever submits to it or waits for it runs its tasks, and the progress
 * thread steps in when nobody does. One thread at a time runs a stream; any may call these
 * functions. A task never blocks, so one thread can drive many streams, and many ranks.
 */
#ifndef TUTTI_STREAM_STREAM_H
#define TUTTI_STREAM_STREAM_H

#include "base/clock.h"
#include "base/error.h"

#include <stdatomic.h>

typedef struct tutti_stream tutti_stream;

typedef enum tutti_progress {
    TUTTI_STALLED, /* nothing to do until somebody else acts and rings the bell */
    TUTTI_MOVED,   /* did something, and has more to do */
    TUTTI_FINISHED
} tutti_progress;

/* A task is a struct of up to TUTTI_TASK_BYTES. The stream copies it, and may move it between
 * calls. It ends exactly once, by finishing or by being cancelled, and then frees what it holds. */
enum { TUTTI_TASK_BYTES = 240 };

typedef struct tutti_task_kind {
    /* Does a bounded amount of work. A task that fails sets *status and finishes. */
    tutti_progress (*advance)(void *task, tutti_status *status);
    void (*cancel)(void *task); /* may be NULL */
} tutti_task_kind;

/* `owner` is any number by which tutti_stream_next finds the stream again: its device. */
tutti_status tutti_stream_create(int owner, tutti_stream **created);

/* Cancels what is still queued. */
void tutti_stream_destroy(tutti_stream *stream);

/* Ends the handle ahead of destruction. Of several threads that try, one gets true. */
bool tutti_stream_revoke(tutti_stream *stream, const void *handle);

/* Between streams and users' handles. A handle that is not live gives NULL. */
void *tutti_stream_handle(const tutti_stream *stream);
tutti_stream *tutti_stream_find(const void *handle);

int tutti_stream_id(const tutti_stream *stream);
int tutti_stream_owner(const tutti_stream *stream);

/* What the stream is to the program. It starts as all zeros, and means nothing here. */
typedef struct tutti_stream_role {
    void *_Atomic context; /* the handle of a created one, or NULL for the device's own */
    atomic_bool is_default;
    atomic_bool has_host_functions, has_failure_mode;
} tutti_stream_role;

tutti_stream_role *tutti_stream_role_of(tutti_stream *stream);

/* Walks the live streams, starting from NULL. */
tutti_stream *tutti_stream_next(const tutti_stream *previous);

/* Queues a task, and starts it at once if the stream is idle. This fails only for lack of
 * resources or on a stream that has stopped or is capturing, and has then cancelled the task; a
 * task's own failure shows when synchronizing. */
tutti_status tutti_stream_submit(tutti_stream *stream, const tutti_task_kind *kind,
                                 const void *task, size_t bytes);

bool tutti_stream_is_idle(const tutti_stream *stream);

/* Runs the stream until what has been submitted so far has ended. False after the deadline. */
bool tutti_stream_wait(tutti_stream *stream, tutti_time deadline);

/* Returns the first failure of a task since the last such call, and raises its message. */
tutti_status tutti_stream_take_failure(tutti_stream *stream);

/* For the stream's own task, as it advances or is cancelled: the failure not yet taken, or NULL. */
const tutti_failure *tutti_stream_failure(const tutti_stream *stream);

/* For the stream's own task, if that goes on after a failure, which is the thread's latest. */
void tutti_stream_keep_failure(tutti_stream *stream, tutti_status status);

/* For capture.c. A task that is submitted to a capturing stream spoils the capture. */
void tutti_stream_set_capturing(tutti_stream *stream, bool is_capturing);
void tutti_stream_spoil_capture(tutti_stream *stream);
bool tutti_stream_capture_is_spoilt(const tutti_stream *stream);
bool tutti_stream_is_capturing(const tutti_stream *stream);

/* Whether the next failure stops the stream for good: it is then aborted, refuses new tasks, and
 * gives that failure however often it is taken. */
void tutti_stream_stop_on_failure(tutti_stream *stream, bool stop);
bool tutti_stream_has_stopped(const tutti_stream *stream);

/* Cancels every task. A waiter learns of it from the count of aborts that found a task. */
void tutti_stream_abort(tutti_stream *stream);
unsigned tutti_stream_aborts(const tutti_stream *stream);

/* Runs all streams that nobody else is running, until done(subject). False after the deadline. */
bool tutti_streams_wait(bool (*done)(const void *subject), const void *subject,
                        tutti_time deadline);

/* Runs, once, each stream that has work and no waiting thread. TUTTI_FINISHED if there is none. */
tutti_progress tutti_streams_advance(void);

/* For the AICPU thread: runs, once, each stream that is its own (aicpu.h). Returns whether any has
 * moved, and counts those that have not. */
bool tutti_streams_advance_offloaded(size_t *stalled);

/* For the progress thread: what became of the streams since it last asked. */
typedef enum tutti_activity {
    TUTTI_STREAMS_IDLE,     /* no task has ended, and a thread waits for any that is left */
    TUTTI_STREAMS_ATTENDED, /* the program is at work on them */
    TUTTI_STREAMS_NEGLECTED /* a task lies where it lay, and no thread waits for it */
} tutti_activity;

tutti_activity tutti_streams_survey(void);

#endif
