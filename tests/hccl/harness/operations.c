#include "operations.h"

static HcclResult issue_all_reduce(const arguments *with)
{
    return HcclAllReduce(with->input, with->output, with->count, with->type, with->reduction,
                         with->comm, with->stream);
}

static layout lay_out_all_reduce(const call *what, const rank *self)
{
    (void)self;
    return (layout){what->count, what->count, 1, {{REDUCED, 0, 0, what->count}}};
}

static HcclResult issue_all_gather(const arguments *with)
{
    return HcclAllGather(with->input, with->output, with->count, with->type, with->comm,
                         with->stream);
}

static layout lay_out_all_gather(const call *what, const rank *self)
{
    layout result = {what->count, self->size * what->count, .span_count = self->size};

    for (int i = 0; i < self->size; i++)
        result.spans[i] = (span){i, 0, i * what->count, what->count};
    return result;
}

static HcclResult issue_reduce_scatter(const arguments *with)
{
    return HcclReduceScatter(with->input, with->output, with->count, with->type, with->reduction,
                             with->comm, with->stream);
}

static layout lay_out_reduce_scatter(const call *what, const rank *self)
{
    const span mine = {REDUCED, self->id * what->count, 0, what->count};

    return (layout){self->size * what->count, what->count, 1, {mine}};
}

static HcclResult issue_barrier(const arguments *with)
{
    return HcclBarrier(with->comm, with->stream);
}

static layout lay_out_nothing(const call *what, const rank *self)
{
    (void)what;
    (void)self;
    return (layout){0};
}

const operation operations[OPERATION_COUNT] = {
    [ALL_REDUCE] = {"AllReduce", issue_all_reduce, lay_out_all_reduce, .has_data = true,
                    .reduces = true, .same_everywhere = true, .splits_count = true},
    [ALL_GATHER] = {"AllGather", issue_all_gather, lay_out_all_gather, .has_data = true},
    [REDUCE_SCATTER] = {"ReduceScatter", issue_reduce_scatter, lay_out_reduce_scatter,
                        .has_data = true, .reduces = true},
    [BARRIER] = {"Barrier", issue_barrier, lay_out_nothing, .has_data = false},
};

bool accepts(const operation *op, const data_type *type)
{
    return !op->reduces || type->kind != OPAQUE;
}

call call_with_blocks(const operation *op, const rank *self, size_t block_bytes)
{
    const uint64_t block = (block_bytes + sizeof(float) - 1) / sizeof(float);

    return (call){.operation = op,
                  .count = op->splits_count ? block * self->size : block,
                  .type = type_of(HCCL_DATA_TYPE_FP32)};
}
