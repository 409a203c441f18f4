/* capture.h - streams whose calls go into a graph instead of being run.
 *
 * A capture begins on one stream, its origin, and others join it. Each has a tail: the node that
 * its next one must wait for. A capture that has lost a task is spoilt, and gives no graph. Any
 * thread may call these functions.
 */
#ifndef TUTTI_STREAM_CAPTURE_H
#define TUTTI_STREAM_CAPTURE_H

#include "stream/recipe.h"

#define TUTTI_CAPTURE_WAS_SPOILT HCCL_E_IN_STATUS

/* How far the ban on copies that bypass the streams reaches. Numbered as aclmdlRICaptureMode. */
typedef enum tutti_capture_mode {
    TUTTI_CAPTURE_GLOBAL,
    TUTTI_CAPTURE_THREAD_LOCAL,
    TUTTI_CAPTURE_RELAXED
} tutti_capture_mode;

typedef struct tutti_capture_point {
    void *graph; /* its handle, or NULL for no point */
    size_t node;
} tutti_capture_point;

typedef struct tutti_capture_info {
    tutti_capture_point tail;
    tutti_capture_mode mode;
    bool is_origin;
    bool is_callers; /* this thread has begun it */
    bool is_spoilt;
} tutti_capture_info;

tutti_status tutti_capture_begin(tutti_stream *origin, tutti_capture_mode mode);

/* False if the stream is in no capture. */
bool tutti_capture_describe(const tutti_stream *stream, tutti_capture_info *info);

/* Whether this handle is that of a graph which is still being captured. */
bool tutti_capture_is_open(const void *graph);

typedef enum tutti_capture_outcome {
    TUTTI_CAPTURE_SOUND,
    TUTTI_CAPTURE_MISSING,
    TUTTI_CAPTURE_LOST_TASK,
    TUTTI_CAPTURE_UNJOINED,
    TUTTI_CAPTURE_IN_GROUP
} tutti_capture_outcome;

/* Ends the stream's capture, for all its streams. Only a sound one leaves a graph. */
tutti_capture_outcome tutti_capture_end(const tutti_stream *origin, void **graph);

/* For a stream that is to be destroyed: drops the capture that it has begun, or spoils another. */
void tutti_capture_leave(tutti_stream *stream);

/* Makes the recipe's task and submits it, unless the stream is capturing. */
tutti_status tutti_queue_or_capture(tutti_stream *stream, tutti_task_recipe recipe);

/* Adds a node at a capturing stream's tail. Those of a group are loose: they follow the tail side
 * by side, once they are gathered. Either way the recipe is held, and later released. */
tutti_status tutti_capture_add(tutti_stream *stream, tutti_task_recipe recipe, bool is_loose);
tutti_status tutti_capture_gather(tutti_stream *stream);

/* Has a stream wait for a point of an open capture, which it joins if need be. */
tutti_status tutti_capture_follow(tutti_stream *stream, tutti_capture_point point);

/* Whether some capture bans this thread's copies that bypass the streams. */
bool tutti_capture_bans_copies(void);

/* Sets how far this thread heeds such bans, and returns how far it did. */
tutti_capture_mode tutti_capture_exchange_mode(tutti_capture_mode mode);

#endif
