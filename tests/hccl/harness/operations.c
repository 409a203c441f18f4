#include "operations.h"

static HcclResult all_reduce(const arguments *with)
{
    return HcclAllReduce(with->input, with->output, with->count, with->type, with->reduction,
                         with->comm, with->stream);
}

static HcclResult all_gather(const arguments *with)
{
    return HcclAllGather(with->input, with->output, with->count, with->type, with->comm,
                         with->stream);
}

static HcclResult reduce_scatter(const arguments *with)
{
    return HcclReduceScatter(with->input, with->output, with->count, with->type, with->reduction,
                             with->comm, with->stream);
}

static HcclResult broadcast(const arguments *with)
{
    return HcclBroadcast(with->output, with->count, with->type, with->root, with->comm,
                         with->stream);
}

static HcclResult reduce(const arguments *with)
{
    return HcclReduce(with->input, with->output, with->count, with->type, with->reduction,
                      with->root, with->comm, with->stream);
}

static HcclResult scatter(const arguments *with)
{
    return HcclScatter(with->input, with->output, with->count, with->type, with->root, with->comm,
                       with->stream);
}

static HcclResult gather(const arguments *with)
{
    return tutti_gather(with->input, with->output, with->count, with->type, with->root, with->comm,
                        with->stream);
}

static HcclResult all_to_all(const arguments *with)
{
    return HcclAlltoAll(with->input, with->count, with->type, with->output, with->count, with->type,
                        with->comm, with->stream);
}

static HcclResult all_to_all_v(const arguments *with)
{
    return HcclAlltoAllV(with->input, with->sent.counts, with->sent.displacements, with->type,
                         with->output, with->received.counts, with->received.displacements,
                         with->type, with->comm, with->stream);
}

static HcclResult all_to_all_vc(const arguments *with)
{
    return HcclAlltoAllVC(with->input, with->matrix, with->type, with->output, with->type,
                          with->comm, with->stream);
}

static HcclResult all_gather_v(const arguments *with)
{
    return HcclAllGatherV(with->input, with->count, with->output, with->received.counts,
                          with->received.displacements, with->type, with->comm, with->stream);
}

static HcclResult reduce_scatter_v(const arguments *with)
{
    return HcclReduceScatterV(with->input, with->sent.counts, with->sent.displacements,
                              with->output, with->count, with->type, with->reduction, with->comm,
                              with->stream);
}

static HcclResult barrier(const arguments *with)
{
    return HcclBarrier(with->comm, with->stream);
}

static HcclResult send_half(const arguments *with)
{
    return HcclSend(with->input, with->count, with->type, with->root, with->comm, with->stream);
}

static HcclResult receive_half(const arguments *with)
{
    return HcclRecv(with->output, with->count, with->type, with->root, with->comm, with->stream);
}

#define MOVES .has_data = true
#define REDUCES .has_data = true, .reduces = true
#define EACH_TO_EACH MOVES, .input_per_rank = true, .output_per_rank = true

const operation operations[OPERATION_COUNT] = {
    [ALL_REDUCE] = {"AllReduce", all_reduce, REDUCES, .same_everywhere = true},
    [ALL_GATHER] = {"AllGather", all_gather, MOVES, .output_per_rank = true},
    [REDUCE_SCATTER] = {"ReduceScatter", reduce_scatter, REDUCES, .input_per_rank = true},
    [BROADCAST] = {"Broadcast", broadcast, MOVES, .from_root = true},
    [REDUCE] = {"Reduce", reduce, REDUCES, .to_root = true},
    [SCATTER] = {"Scatter", scatter, MOVES, .input_per_rank = true, .from_root = true},
    [GATHER] = {"Gather", gather, MOVES, .output_per_rank = true, .to_root = true},
    [ALL_TO_ALL] = {"AllToAll", all_to_all, EACH_TO_EACH},
    [ALL_TO_ALL_V] = {"AllToAllV", all_to_all_v, EACH_TO_EACH, .uneven = true},
    [ALL_TO_ALL_VC] = {"AllToAllVC", all_to_all_vc, EACH_TO_EACH, .uneven = true},
    [ALL_GATHER_V] = {"AllGatherV", all_gather_v, MOVES, .output_per_rank = true, .uneven = true},
    [REDUCE_SCATTER_V] = {"ReduceScatterV", reduce_scatter_v, REDUCES, .input_per_rank = true,
                          .uneven = true},
    [BARRIER] = {"Barrier", barrier, .has_data = false},
};

const operation sending = {"Send", send_half, MOVES};
const operation receiving = {"Recv", receive_half, MOVES};

bool accepts(const operation *op, const data_type *type)
{
    return !op->reduces || type->kind != OPAQUE;
}

bool has_root(const operation *op)
{
    return op->from_root || op->to_root;
}

bool counts_one_block(const operation *op)
{
    return op->input_per_rank || op->output_per_rank;
}

call call_with_blocks(const operation *op, const rank *self, size_t block_bytes)
{
    const uint64_t block = (block_bytes + sizeof(float) - 1) / sizeof(float);

    return (call){.operation = op,
                  .count = counts_one_block(op) ? block : block * self->size,
                  .type = type_of(HCCL_DATA_TYPE_FP32)};
}
