/* copy.h - copies and fills as tasks of a stream. The memory must last until the task has ended. */
#ifndef TUTTI_STREAM_COPY_H
#define TUTTI_STREAM_COPY_H

#include "stream/recipe.h"

typedef struct tutti_copy_task {
    char *to;
    const char *from;
    size_t bytes, done;
    void *snapshot; /* `from`, if the task owns it */
} tutti_copy_task;

extern const tutti_task_kind tutti_copy_kind;
extern const tutti_recipe_kind tutti_copy_recipe; /* such a task, with no snapshot */

/* Source and destination may overlap. */
tutti_status tutti_stream_copy(tutti_stream *stream, void *to, const void *from, size_t bytes);

/* Copies the source as it is now, and so does not need it to last. It cannot be captured. */
tutti_status tutti_stream_copy_snapshot(tutti_stream *stream, void *to, const void *from,
                                        size_t bytes);

tutti_status tutti_stream_fill(tutti_stream *stream, void *to, int value, size_t bytes);

#endif
