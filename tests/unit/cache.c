/* From which size buffers outgrow the cache, on machines that hwloc makes up. */
#include "base/cache.h"
#include "../tap.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MIB = 1 << 20 };

/* A process asks hwloc only once, so each machine needs a new one. */
static bool begins_at(uint64_t bytes, const char *machine)
{
    int status;
    const pid_t child = fork();

    if (child == 0) {
        setenv("HWLOC_SYNTHETIC", machine, 1);
        _exit(tutti_outgrows_cache(bytes - 1) || !tutti_outgrows_cache(bytes) ||
              !tutti_outgrows_cache(UINT64_MAX));
    }
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int main(void)
{
    tap_ok(begins_at(4 * (uint64_t)MIB, "l3:1(size=8388608) l2:2(size=524288) pu:1"),
           "buffers outgrow the cache from half of its last level");
    tap_ok(begins_at(3 * (uint64_t)MIB, "l2:2(size=6291456) l1d:1(size=32768) pu:1"),
           "which may be the second");
    tap_ok(begins_at(6 * (uint64_t)MIB, "package:2 l3:1(size=12582912) pu:2"),
           "the caches of two packages do not add up");
    tap_ok(begins_at(16 * (uint64_t)MIB, "l3:1(size=268435456) pu:2"),
           "a huge cache counts as 32 MiB");
    tap_ok(begins_at(16 * (uint64_t)MIB, "core:2 pu:1"), "and so does an unknown one");
    tap_ok(begins_at(MIB + 1, "l2:1(size=262144) pu:1"), "1 MiB fits in any");
    return tap_done();
}
