/* bundle.h - several tasks that advance side by side, as one task of a stream. */
#ifndef TUTTI_STREAM_BUNDLE_H
#define TUTTI_STREAM_BUNDLE_H

#include "base/array.h"
#include "stream/stream.h"

/* A zeroed one is empty. It is the task of tutti_bundle_kind, and fails as its first task does. */
typedef struct tutti_bundle {
    TUTTI_ARRAY(struct tutti_strand) strands;
    size_t first; /* that has not ended */
    tutti_failure *failure;
} tutti_bundle;

extern const tutti_task_kind tutti_bundle_kind;

/* Takes the task over, as tutti_stream_submit does. */
tutti_status tutti_bundle_add(tutti_bundle *bundle, const tutti_task_kind *kind, const void *task,
                              size_t bytes);

#endif
