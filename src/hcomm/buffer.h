/* buffer.h - a communicator's HCCL buffer. Only pages that are written take memory. */
#ifndef TUTTI_HCOMM_BUFFER_H
#define TUTTI_HCOMM_BUFFER_H

#include "base/error.h"

/* A zeroed one has not been made. */
typedef struct tutti_hccl_buffer {
    void *data;
    size_t bytes;
    bool is_in_arena;
} tutti_hccl_buffer;

tutti_status tutti_hccl_buffer_make(tutti_hccl_buffer *buffer, size_t bytes, int device);
void tutti_hccl_buffer_clear(const tutti_hccl_buffer *buffer);
void tutti_hccl_buffer_free(const tutti_hccl_buffer *buffer);

#endif
