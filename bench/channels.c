/* channels.c - how long the one-sided primitives take between two ranks. */
#include "cli/member.h"

#include <hccl/hccl.h>
#include <hccl/hccl_res.h>
#include <hcomm/hcomm_primitives.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] = "usage: [TUTTI_TRANSPORTS=tcp] tutti run -n 2 bench/channels";

enum { LARGE = 4 << 20, SMALL = 8, RUNS = 5, TIMEOUT = 60, PING = 0, DONE };

typedef struct bench {
    int rank;
    ChannelHandle channel;
    char *peers, *local;
} bench;

static void ping(const bench *b)
{
    for (int turn = 0; turn < 2; turn++)
        cli_require(turn == b->rank
                        ? HcommWriteWithNotifyNbi(b->channel, b->peers, b->local, SMALL, PING)
                        : HcommChannelNotifyWait(b->channel, PING, TIMEOUT),
                    "ping");
}

static void write_large(const bench *b)
{
    cli_require(HcommWriteNbi(b->channel, b->peers, b->local, LARGE), "write");
    cli_require(HcommChannelFence(b->channel), "complete a write");
}

static void read_large(const bench *b)
{
    cli_require(HcommReadNbi(b->channel, b->local, b->peers, LARGE), "read");
    cli_require(HcommChannelFence(b->channel), "complete a read");
}

/* The best of several runs, in seconds for each step. Rank 1 takes part only in a ping. */
static double time_steps(const bench *b, void (*step)(const bench *b), int count)
{
    double best = 0;

    for (int run = 0; run < RUNS; run++) {
        const double start = cli_now();
        for (int i = 0; i < count && (b->rank == 0 || step == ping); i++)
            step(b);
        const double each = (cli_now() - start) / count;
        best = run == 0 || each < best ? each : best;
        cli_require(HcommChannelNotifyRecord(b->channel, DONE), "end a run");
        cli_require(HcommChannelNotifyWait(b->channel, DONE, TIMEOUT), "end a run");
    }
    return best;
}

static void measure(const bench *b, const char *memory)
{
    const double round_trip = time_steps(b, ping, 2000);
    const double writing = time_steps(b, write_large, 20), reading = time_steps(b, read_large, 20);

    if (b->rank == 0)
        printf("%-12s %8.2f us %8.1f GB/s %8.1f GB/s\n", memory, round_trip / 2 * 1e6,
               LARGE / writing / 1e9, LARGE / reading / 1e9);
}

static ChannelHandle open_channel(const cli_member *member, void *memory)
{
    const CommMem region = {COMM_MEM_TYPE_HOST, memory, LARGE};
    HcclChannelDesc desc;
    HcclMemHandle handle;
    ChannelHandle channel;

    cli_require(HcclCommMemReg(member->comm, "registered", &region, &handle), "register memory");
    HcclChannelDescInit(&desc, 1);
    desc.remoteRank = !member->rank;
    desc.channelProtocol = COMM_PROTOCOL_ROCE;
    desc.notifyNum = 2;
    desc.memHandles = &handle;
    desc.memHandleNum = 1;
    cli_require(HcclChannelAcquire(member->comm, COMM_ENGINE_CPU, &desc, 1, &channel),
                "acquire a channel");
    return channel;
}

int main(int argc, char **argv)
{
    static char target[LARGE], local[LARGE];
    HcclComm comm;
    CommMem *regions;
    char **tags;
    uint32_t count;

    (void)argv;
    cli_require(tutti_comm_init(&comm), "join the job");
    const cli_member member = cli_member_open(comm);
    if (argc > 1 || member.ranks != 2)
        errx(2, "%s", usage);

    bench b = {member.rank, open_channel(&member, target), NULL, memset(local, 1, LARGE)};
    cli_require(HcclChannelGetRemoteMems(comm, b.channel, &count, &regions, &tags), "list memory");
    if (member.rank == 0)
        printf("%-12s %11s %13s %13s\n", "target", "8 B+notify", "write 4 MiB", "read 4 MiB");
    for (uint32_t i = 0; i < count; i++) {
        b.peers = regions[i].addr;
        measure(&b, tags[i]);
    }
    cli_member_close(&member);
    return 0;
}
