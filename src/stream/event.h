/* event.h - marks in streams, for which other streams and threads can wait.
 *
 * An event holds its latest mark. A wait keeps the mark that stood when it began, whatever becomes
 * of the event. What a capture takes of these is done anew whenever a replay is queued. Any thread
 * may call these functions.
 */
#ifndef TUTTI_STREAM_EVENT_H
#define TUTTI_STREAM_EVENT_H

#include "stream/capture.h"

/* How a wait fails. The first is not HCCL_E_TIMEOUT, which says that a peer did not answer. */
#define TUTTI_EVENT_TIMED_OUT HCCL_E_RUNTIME
#define TUTTI_EVENT_DISCARDED HCCL_E_SUSPENDING

typedef struct tutti_event tutti_event;

typedef enum tutti_mark_state {
    TUTTI_MARK_NONE,
    TUTTI_MARK_PENDING,
    TUTTI_MARK_REACHED,
    TUTTI_MARK_DISCARDED /* with the rest of its stream's tasks */
} tutti_mark_state;

tutti_status tutti_event_create(void **handle);

/* False if the handle is not live. Tasks that are queued still take effect. */
bool tutti_event_destroy(const void *handle);

/* NULL if the handle is not live. */
tutti_event *tutti_event_find(const void *handle);

/* Replaces the mark by one at the end of the stream. */
tutti_status tutti_event_record(tutti_event *event, tutti_stream *stream);

/* Where it was last recorded, if that was in a capture that is still open. */
bool tutti_event_is_captured(tutti_event *event, tutti_capture_point *point);

/* Queues the removal of the present mark. */
tutti_status tutti_event_reset(tutti_event *event, tutti_stream *stream);

/* Queues a wait for the present mark. The timeout runs from when the stream gets to it. */
tutti_status tutti_event_hold(tutti_event *event, tutti_stream *stream, tutti_time timeout);
bool tutti_event_holds_a_stream(const tutti_event *event);

/* Waits for the present mark; false after the deadline. *status is the failure that the stream had
 * at the mark, whose message is raised. */
bool tutti_event_wait(tutti_event *event, tutti_time deadline, tutti_status *status);

/* If the mark was reached and `time` is not NULL, it gets the time since boot at which it was. */
tutti_mark_state tutti_event_state(tutti_event *event, tutti_time *time);

#endif
