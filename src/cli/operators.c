#include "cli/operators.h"

static HcclResult all_reduce(const cli_call *c)
{
    return HcclAllReduce(c->input.data, c->output.data, c->count, c->type, c->reduction,
                         c->member->comm, c->member->stream);
}

static HcclResult all_gather(const cli_call *c)
{
    return HcclAllGather(c->input.data, c->output.data, c->count, c->type, c->member->comm,
                         c->member->stream);
}

static HcclResult reduce_scatter(const cli_call *c)
{
    return HcclReduceScatter(c->input.data, c->output.data, c->count, c->type, c->reduction,
                             c->member->comm, c->member->stream);
}

static HcclResult broadcast(const cli_call *c)
{
    return HcclBroadcast(c->output.data, c->count, c->type, c->root, c->member->comm,
                         c->member->stream);
}

static HcclResult reduce(const cli_call *c)
{
    return HcclReduce(c->input.data, c->output.data, c->count, c->type, c->reduction, c->root,
                      c->member->comm, c->member->stream);
}

static HcclResult scatter(const cli_call *c)
{
    return HcclScatter(c->input.data, c->output.data, c->count, c->type, c->root, c->member->comm,
                       c->member->stream);
}

static HcclResult gather(const cli_call *c)
{
    return tutti_gather(c->input.data, c->output.data, c->count, c->type, c->root, c->member->comm,
                        c->member->stream);
}

static HcclResult all_to_all(const cli_call *c)
{
    return HcclAlltoAll(c->input.data, c->count, c->type, c->output.data, c->count, c->type,
                        c->member->comm, c->member->stream);
}

static HcclResult all_to_all_v(const cli_call *c)
{
    return HcclAlltoAllV(c->input.data, c->input.counts, c->input.offsets, c->type, c->output.data,
                         c->output.counts, c->output.offsets, c->type, c->member->comm,
                         c->member->stream);
}

static HcclResult all_to_all_vc(const cli_call *c)
{
    return HcclAlltoAllVC(c->input.data, c->matrix, c->type, c->output.data, c->type,
                          c->member->comm, c->member->stream);
}

static HcclResult all_gather_v(const cli_call *c)
{
    return HcclAllGatherV(c->input.data, c->input.counts[0], c->output.data, c->output.counts,
                          c->output.offsets, c->type, c->member->comm, c->member->stream);
}

static HcclResult reduce_scatter_v(const cli_call *c)
{
    return HcclReduceScatterV(c->input.data, c->input.counts, c->input.offsets, c->output.data,
                              c->output.counts[0], c->type, c->reduction, c->member->comm,
                              c->member->stream);
}

/* Round a ring, as in nccl-tests. */
static HcclResult send_recv(const cli_call *c)
{
    const cli_member *m = c->member;
    const int next = (m->rank + 1) % m->ranks, previous = (m->rank + m->ranks - 1) % m->ranks;

    cli_require(HcclGroupStart(), "start a group");
    cli_require(HcclSend(c->input.data, c->count, c->type, next, m->comm, m->stream), "send");
    cli_require(HcclRecv(c->output.data, c->count, c->type, previous, m->comm, m->stream),
                "receive");
    return HcclGroupEnd();
}

/* A block to each rank and one from each, as in AlltoAll. */
static HcclResult batch_send_recv(const cli_call *c)
{
    const int ranks = c->member->ranks;
    HcclSendRecvItem items[2 * ranks];

    for (int peer = 0; peer < ranks; peer++) {
        const size_t offset = c->input.bytes / ranks * peer;
        items[peer] =
            (HcclSendRecvItem){HCCL_SEND, c->input.data + offset, c->count, c->type, peer};
        items[ranks + peer] =
            (HcclSendRecvItem){HCCL_RECV, c->output.data + offset, c->count, c->type, peer};
    }
    return HcclBatchSendRecv(items, 2 * ranks, c->member->comm, c->member->stream);
}

static HcclResult barrier(const cli_call *c)
{
    return HcclBarrier(c->member->comm, c->member->stream);
}

static double whole(int ranks)
{
    (void)ranks;
    return 1;
}

/* All but a rank's own block. */
static double others(int ranks)
{
    return (ranks - 1.0) / ranks;
}

static double others_twice(int ranks)
{
    return 2 * others(ranks);
}

/* clang-format off */
#define NONE        {CLI_NO_BLOCK, false}
#define ONE         {CLI_ONE_BLOCK, false}
#define ONE_ON_ROOT {CLI_ONE_BLOCK, true}
#define ALL         {CLI_BLOCK_PER_RANK, false}
#define ALL_ON_ROOT {CLI_BLOCK_PER_RANK, true}

const cli_operator cli_operators[] = {
    {"AllReduce",      all_reduce,       ONE, ONE, others_twice, .reduces = true},
    {"AllGather",      all_gather,       ONE, ALL, others, .counts = CLI_EQUAL},
    {"ReduceScatter",  reduce_scatter,   ALL, ONE, others, .reduces = true},
    {"Broadcast",      broadcast,        ONE_ON_ROOT, ONE, whole, .placement = CLI_ONLY_IN_PLACE},
    {"Reduce",         reduce,           ONE, ONE_ON_ROOT, whole, .reduces = true},
    {"Scatter",        scatter,          ALL_ON_ROOT, ONE, others, .counts = CLI_EQUAL},
    {"Gather",         gather,           ONE, ALL_ON_ROOT, others, .counts = CLI_EQUAL},
    {"AlltoAll",       all_to_all,       ALL, ALL, others, .placement = CLI_ONLY_APART},
    {"AlltoAllV",      all_to_all_v,     ALL, ALL, others, CLI_BY_PAIR, .placement = CLI_ONLY_APART},
    {"AlltoAllVC",     all_to_all_vc,    ALL, ALL, others, CLI_BY_PAIR, .placement = CLI_ONLY_APART},
    {"AllGatherV",     all_gather_v,     ONE, ALL, others, .counts = CLI_BY_RANK},
    {"ReduceScatterV", reduce_scatter_v, ALL, ONE, others, CLI_BY_RANK, .reduces = true},
    {"SendRecv",       send_recv,        ONE, ONE, whole, .placement = CLI_ONLY_APART},
    {"BatchSendRecv",  batch_send_recv,  ALL, ALL, others, .placement = CLI_ONLY_APART},
    {"Barrier",        barrier,          NONE, NONE, whole, .placement = CLI_ONLY_APART},
    {0},
};
/* clang-format on */
