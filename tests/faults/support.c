#include "support.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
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

const char *name_of(int id, uint64_t pid)
{
    static _Thread_local char name[160];
    char host[64] = "";

    gethostname(host, sizeof host - 1);
    snprintf(name, sizeof name, "rank %d (host %s, pid %" PRIu64 ")", id, host, pid);
    return name;
}
