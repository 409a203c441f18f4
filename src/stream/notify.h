/* notify.h - a flag that one queue of tasks sets, and another waits for and clears.
 *
 * ACL's notifies and those of HCOMM threads are alike, but only the former have handles. Any thread
 * may call these functions.
 *
 * A notify can carry news of a failure. Programs synchronize only their own stream, and so must
 * hear there of what went wrong on a thread that it has waited for.
 */
#ifndef TUTTI_STREAM_NOTIFY_H
#define TUTTI_STREAM_NOTIFY_H

#include "stream/stream.h"

typedef struct tutti_notify tutti_notify;

/* The caller is its first user. */
tutti_status tutti_notify_create(tutti_notify **created);
void tutti_notify_hold(tutti_notify *notify);
void tutti_notify_release(tutti_notify *notify);

/* Takes over `news`, which is from malloc, or NULL. */
void tutti_notify_set(tutti_notify *notify, tutti_failure *news);

/* Clears it, or returns false if it is not set. Its news, if any, is raised and put in *status. */
bool tutti_notify_take(tutti_notify *notify, tutti_status *status);

/* ---- Those of ACL ---- */

/* The handle takes the caller's place as a user. */
void *tutti_notify_publish(tutti_notify *notify);

/* False if the handle is not live. Tasks that are queued still take effect. */
bool tutti_notify_destroy(const void *handle);

/* Ids start from 1. Both give NULL for what is not live. */
tutti_notify *tutti_notify_find(const void *handle);
tutti_notify *tutti_notify_with_id(uint64_t id);
uint32_t tutti_notify_id(const tutti_notify *notify);

/* The timeout runs from when the stream gets to the wait. */
tutti_status tutti_notify_queue_record(tutti_notify *notify, tutti_stream *stream);
tutti_status tutti_notify_queue_wait(tutti_notify *notify, tutti_stream *stream,
                                     tutti_time timeout);

#endif
