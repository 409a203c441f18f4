/* The root of a Broadcast may give memory that cannot be written, such as a mapped file. */
#include "harness/executors.h"

#include <string.h>
#include <sys/mman.h>

enum { BYTES = 256 * KIB, ROOT = 1 };

static void broadcast_constant(rank *self)
{
    uint8_t *buffer = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    expect(buffer != MAP_FAILED);
    for (size_t i = 0; i < BYTES; i++)
        buffer[i] = (uint8_t)(i % 251);
    expect(self->id != ROOT || mprotect(buffer, BYTES, PROT_READ) == 0);

    for (const executor *forced = NULL; next_executor(NULL, &forced);) {
        if (!strstr(forced->name, "Broadcast"))
            continue;
        if (self->id != ROOT)
            memset(buffer, 0xff, BYTES);
        force(self, forced->name);
        expect_success(HcclBroadcast(buffer, BYTES, HCCL_DATA_TYPE_UINT8, ROOT, self->comm, NULL));
        for (size_t i = 0; i < BYTES; i++)
            expect(buffer[i] == i % 251);
    }
    munmap(buffer, BYTES);
}

int main(void)
{
    load_executors();
    test_job((job){broadcast_constant, .size = 5}, "no Broadcast writes its root's buffer");
    return tap_done();
}
