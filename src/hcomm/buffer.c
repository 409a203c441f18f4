#include "hcomm/buffer.h"

#include "channel/arena.h"

#include <string.h>
#include <sys/mman.h>

/* The arena is only as large as the machine's memory, and most of a buffer is never written. So
 * many buffers must not use up the addresses that aclrtMalloc needs. */
static bool suits_arena(size_t bytes)
{
    const tutti_arena *arena = tutti_arena_to_share();
    return arena && tutti_arena_bytes_in_use() + bytes <= arena->bytes / 4 * 3;
}

tutti_status tutti_hccl_buffer_make(tutti_hccl_buffer *buffer, size_t bytes, int device)
{
    void *data;
    const bool is_in_arena =
        suits_arena(bytes) && tutti_arena_allocate(bytes, device, &data) == TUTTI_OK;

    if (!is_in_arena)
        data = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (data == MAP_FAILED)
        return tutti_fail(HCCL_E_OOM,
                          "no room for an HCCL buffer of %zu MiB; lower HCCL_BUFFSIZE, or raise "
                          "ulimit -v",
                          bytes >> 20);
    *buffer = (tutti_hccl_buffer){data, bytes, is_in_arena};
    return TUTTI_OK;
}

/* Pages that the program has locked cannot be given back. */
void tutti_hccl_buffer_clear(const tutti_hccl_buffer *buffer)
{
    if (madvise(buffer->data, buffer->bytes, buffer->is_in_arena ? MADV_REMOVE : MADV_DONTNEED) !=
        0)
        memset(buffer->data, 0, buffer->bytes);
}

void tutti_hccl_buffer_free(const tutti_hccl_buffer *buffer)
{
    if (buffer->is_in_arena)
        tutti_arena_free(buffer->data);
    else if (buffer->data)
        munmap(buffer->data, buffer->bytes);
}
