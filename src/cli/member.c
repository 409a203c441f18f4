#include "cli/member.h"

#include <err.h>
#include <stdlib.h>
#include <time.h>

void cli_require(int status, const char *action)
{
    if (status != 0)
        errx(EXIT_FAILURE, "cannot %s: %s", action, tutti_last_error());
}

cli_member cli_member_open(HcclComm comm)
{
    uint32_t rank, ranks;
    aclrtStream stream;

    cli_require(HcclGetRankId(comm, &rank), "get the rank");
    cli_require(HcclGetRankSize(comm, &ranks), "get the number of ranks");
    cli_require(aclrtCreateStream(&stream), "create a stream");
    return (cli_member){comm, stream, (int)rank, (int)ranks};
}

void cli_member_close(const cli_member *member)
{
    cli_barrier(member);
    cli_require(HcclCommDestroy(member->comm), "destroy the communicator");
    cli_require(aclrtDestroyStream(member->stream), "destroy the stream");
}

void cli_barrier(const cli_member *member)
{
    cli_require(HcclBarrier(member->comm, NULL), "wait for the other ranks");
}

double cli_combine(const cli_member *member, double value, HcclReduceOp reduction)
{
    cli_require(
        HcclAllReduce(&value, &value, 1, HCCL_DATA_TYPE_FP64, reduction, member->comm, NULL),
        "combine the ranks' figures");
    return value;
}

double cli_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
