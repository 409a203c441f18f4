/* copy.h - copies and fills as tasks of a stream. The memory must last until the task has ended. */
#ifndef TUTTI_STREAM_COPY_H
#define TUTTI_STREAM_COPY_H

#include "stream/stream.h"

typedef struct tutti_copy_task {
    char *to;
    const char *from;
    size_t bytes, done;
    void *snapshot; /* `from`, if the task owns it */
} tutti_copy_task;

extern const tutti_task_kind tutti_copy_kind;

/* Source and destination may overlap. */
tutti_status tutti_stream_copy(tutti_stream *stream, void *to, const void *from, size_t bytes);

/* Copies the source as it is now, and so does not need it to last. */
tutti_status tutti_stream_copy_snapshot(tutti_stream *stream, void *to, const void *from,
                                        size_t bytes);

tutti_status tutti_stream_fill(tutti_stream *stream, void *to, int value, size_t bytes);

#endif
