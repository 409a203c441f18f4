#include "plan/operator.h"

#define EACH_TO_EACH .input_per_rank = true, .output_per_rank = true

const tutti_traits tutti_operators[TUTTI_OPERATORS] = {
    [TUTTI_ALL_REDUCE] = {"AllReduce", .reduces = true},
    [TUTTI_ALL_GATHER] = {"AllGather", .output_per_rank = true},
    [TUTTI_REDUCE_SCATTER] = {"ReduceScatter", .input_per_rank = true, .reduces = true},
    [TUTTI_BROADCAST] = {"Broadcast", .input_on_root = true},
    [TUTTI_REDUCE] = {"Reduce", .output_on_root = true, .reduces = true},
    [TUTTI_SCATTER] = {"Scatter", .input_per_rank = true, .input_on_root = true},
    [TUTTI_GATHER] = {"Gather", .output_per_rank = true, .output_on_root = true},
    [TUTTI_ALL_TO_ALL] = {"AllToAll", EACH_TO_EACH},
    [TUTTI_ALL_TO_ALL_V] = {"AllToAllV", EACH_TO_EACH, .uneven = true, .pairwise = true},
    [TUTTI_ALL_TO_ALL_VC] = {"AllToAllVC", EACH_TO_EACH, .uneven = true, .pairwise = true},
    [TUTTI_ALL_GATHER_V] = {"AllGatherV", .output_per_rank = true, .uneven = true},
    [TUTTI_REDUCE_SCATTER_V] = {"ReduceScatterV", .input_per_rank = true, .reduces = true,
                                .uneven = true},
    [TUTTI_BARRIER] = {"Barrier", .reduces = true}, /* an AllReduce of one element */
};

bool tutti_has_buffer(const tutti_traits *traits, const tutti_shape *shape, tutti_space space)
{
    const bool on_root = space == TUTTI_INPUT ? traits->input_on_root : traits->output_on_root;
    return !on_root || shape->rank == shape->root;
}

int tutti_block_count(const tutti_traits *traits, int size, tutti_space space)
{
    const bool per_rank = (space != TUTTI_OUTPUT && traits->input_per_rank) ||
                          (space != TUTTI_INPUT && traits->output_per_rank);
    return per_rank ? size : 1;
}
