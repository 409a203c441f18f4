#include "buffer.h"

#include "job.h"

#include <stdlib.h>

enum { GUARD_BYTES = 256, ALIGNMENT = 64, POISON = 0xa5 };

buffer buffer_create(memory kind, size_t bytes)
{
    const size_t allocated = GUARD_BYTES + kind.skew + bytes + GUARD_BYTES;
    void *allocation = NULL;

    if (kind.device)
        expect_success(aclrtMalloc(&allocation, allocated, ACL_MEM_MALLOC_HUGE_FIRST));
    else
        expect(posix_memalign(&allocation, ALIGNMENT, allocated) == 0);
    expect(allocation);
    memset(allocation, POISON, allocated);
    return (buffer){.data = (char *)allocation + GUARD_BYTES + kind.skew,
                    .allocation = allocation,
                    .allocated = allocated,
                    .device = kind.device};
}

void buffer_seal(buffer *self)
{
    self->snapshot = malloc(self->allocated);
    expect(self->snapshot);
    memcpy(self->snapshot, self->allocation, self->allocated);
}

void buffer_excuse(buffer *self, const char *part, size_t bytes)
{
    memcpy(self->snapshot + (part - self->allocation), part, bytes);
}

void buffer_check_and_destroy(buffer *self, const char *name)
{
    if (memcmp(self->allocation, self->snapshot, self->allocated) != 0) {
        size_t i = 0;
        while (self->allocation[i] == self->snapshot[i])
            i++;
        fail("byte %td of the %s was overwritten", self->allocation + i - self->data, name);
    }

    /* A peer that still reads this memory must not find the right data there. */
    explicit_bzero(self->allocation, self->allocated);
    if (self->device)
        expect_success(aclrtFree(self->allocation));
    else
        free(self->allocation);
    free(self->snapshot);
}
