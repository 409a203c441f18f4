#include "cli/operators.h"

static HcclResult all_reduce(const cli_call *call)
{
    return HcclAllReduce(call->input, call->output, call->count, call->type, call->reduction,
                         call->member->comm, call->member->stream);
}

static cli_origin all_reduce_origin(const cli_member *member, int output_block)
{
    return (cli_origin){.ranks = member->ranks, .block = output_block};
}

static HcclResult all_gather(const cli_call *call)
{
    return HcclAllGather(call->input, call->output, call->count, call->type, call->member->comm,
                         call->member->stream);
}

static cli_origin all_gather_origin(const cli_member *member, int output_block)
{
    (void)member;
    return (cli_origin){.first_rank = output_block, .ranks = 1};
}

static HcclResult reduce_scatter(const cli_call *call)
{
    return HcclReduceScatter(call->input, call->output, call->count, call->type, call->reduction,
                             call->member->comm, call->member->stream);
}

static cli_origin reduce_scatter_origin(const cli_member *member, int output_block)
{
    (void)output_block;
    return (cli_origin){.ranks = member->ranks, .block = member->rank};
}

const cli_operator cli_operators[] = {
    {
        .name = "AllReduce",
        .reduces = true,
        .bus_trips = 2,
        .start = all_reduce,
        .origin = all_reduce_origin,
    },
    {
        .name = "AllGather",
        .output_has_all_blocks = true,
        .bus_trips = 1,
        .start = all_gather,
        .origin = all_gather_origin,
    },
    {
        .name = "ReduceScatter",
        .reduces = true,
        .input_has_all_blocks = true,
        .bus_trips = 1,
        .start = reduce_scatter,
        .origin = reduce_scatter_origin,
    },
    {0},
};
