#include "support.h"

#include <inttypes.h>
#include <net/if.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

HcclResult sum(HcclComm comm, int32_t value, int32_t *total)
{
    return HcclAllReduce(&value, total, 1, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM, comm, NULL);
}

void expect_sum(HcclComm comm, int32_t value, int32_t wanted)
{
    int32_t total = 0;

    expect_success(sum(comm, value, &total));
    if (total != wanted)
        fail("the sum is %d, not %d", total, wanted);
}

HcclResult sum_until_failure(HcclComm comm)
{
    HcclResult result;

    for (int32_t total; (result = sum(comm, 1, &total)) == HCCL_SUCCESS;)
        continue;
    return result;
}

HcclResult await_failure(HcclComm comm)
{
    HcclResult error = HCCL_SUCCESS;

    for (; error == HCCL_SUCCESS; pause_for(0.005))
        expect_success(HcclGetCommAsyncError(comm, &error));
    return error;
}

void die(void)
{
    raise(SIGKILL);
    abort();
}

void pause_for(double seconds)
{
    usleep((useconds_t)(seconds * 1e6));
}

void set_interface(const char *name, bool is_up)
{
    struct ifreq request = {0};
    const int fd = socket(AF_INET, SOCK_DGRAM, 0);

    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", name);
    expect(ioctl(fd, SIOCGIFFLAGS, &request) == 0);
    request.ifr_flags = (short)(is_up ? request.ifr_flags | IFF_UP : request.ifr_flags & ~IFF_UP);
    expect(ioctl(fd, SIOCSIFFLAGS, &request) == 0);
    close(fd);
}

const char *name_of(int id, uint64_t pid)
{
    static _Thread_local char name[160];
    char host[64] = "";

    gethostname(host, sizeof host - 1);
    snprintf(name, sizeof name, "rank %d (host %s, pid %" PRIu64 ")", id, host, pid);
    return name;
}
