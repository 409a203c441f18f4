#include "cli/member.h"

#include "cli/failure.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void cli_give_up(const char *action)
{
    char context[128];

    snprintf(context, sizeof context, "cannot %s", action);
    cli_fail(EXIT_FAILURE, context);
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

static void tell(const cli_member *member, int peer, double value)
{
    cli_require(HcclSend(&value, 1, HCCL_DATA_TYPE_FP64, peer, member->comm, NULL),
                "send a figure");
}

static double hear(const cli_member *member, int peer)
{
    double value;

    cli_require(HcclRecv(&value, 1, HCCL_DATA_TYPE_FP64, peer, member->comm, NULL),
                "receive a figure");
    return value;
}

double cli_combine(const cli_member *member, double value, HcclReduceOp reduction)
{
    if (member->rank != 0) {
        tell(member, 0, value);
        return hear(member, 0);
    }
    for (int peer = 1; peer < member->ranks; peer++) {
        const double theirs = hear(member, peer);
        value = reduction == HCCL_REDUCE_SUM ? value + theirs : fmax(value, theirs);
    }
    for (int peer = 1; peer < member->ranks; peer++)
        tell(member, peer, value);
    return value;
}

double cli_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
