/* buffer.h - memory between guard bytes, which notices writes that were not allowed. */
#ifndef HARNESS_BUFFER_H
#define HARNESS_BUFFER_H

#include "call.h"

typedef struct buffer {
    char *data;
    char *allocation, *snapshot;
    size_t allocated;
    bool device;
} buffer;

buffer buffer_create(memory kind, size_t bytes);

/* Takes the present contents as those to keep; and then excuses a part, as it is by now. */
void buffer_seal(buffer *self);
void buffer_excuse(buffer *self, const char *part, size_t bytes);

/* Fails the job if any other byte has changed. `name` is for the report. */
void buffer_check_and_destroy(buffer *self, const char *name);

#endif
