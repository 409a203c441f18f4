/* callback.h - the program's functions as tasks of a stream.
 *
 * A function may block, which a task must not. So its task only posts it, to a thread of the
 * library or to the thread that has subscribed to the stream. Any thread may call these functions.
 */
#ifndef TUTTI_STREAM_CALLBACK_H
#define TUTTI_STREAM_CALLBACK_H

#include "stream/stream.h"

/* How a callback fails whose stream has no subscriber when its turn comes. */
#define TUTTI_NO_SUBSCRIBER HCCL_E_DRV

typedef struct tutti_callback {
    void (*function)(void *);
    void *argument;
    bool is_for_subscriber;
    bool holds; /* the stream's later tasks wait for it */
} tutti_callback;

/* If the task is cancelled, a function that has begun runs on. */
tutti_status tutti_callback_queue(tutti_stream *stream, tutti_callback callback);

/* Whether the caller is inside a function that holds a stream. */
bool tutti_callback_holds_a_stream(void);

/* Here a stream is its handle, and a thread is a pthread_t or what gettid gives, or 0 for none. */
uint64_t tutti_subscriber_of(const void *stream);

/* HCCL_E_AGAIN, with no message, if the stream has a subscriber that has not ended. */
tutti_status tutti_subscribe(const void *stream, uint64_t thread);

/* Drops the stream's functions that are posted and have not begun. */
void tutti_unsubscribe(const void *stream);

typedef enum tutti_service { TUTTI_SERVED, TUTTI_NOTHING_CAME, TUTTI_NOT_SUBSCRIBED } tutti_service;

/* Waits for one function that is posted to this thread, and runs it. */
tutti_service tutti_callback_serve(tutti_time deadline);

#endif
