#include "cli/layout.h"

#include <err.h>
#include <stdlib.h>

/* The counts at places k and n-1-k are equally far from the mean, so all n add up to n means. */
static uint64_t count_at(const cli_call *call, int place)
{
    const int64_t mean = (int64_t)call->count, ranks = call->member->ranks;
    return mean + mean * (2 * place - (ranks - 1)) / ranks;
}

static uint64_t count_between(const cli_call *call, const cli_operator *op, int from, int to)
{
    const int ranks = call->member->ranks;

    switch (op->counts) {
    case CLI_BY_RANK:
        return count_at(call, op->input.blocks == CLI_BLOCK_PER_RANK ? to : from);
    case CLI_BY_PAIR:
        return count_at(call, (to - from + ranks) % ranks);
    default:
        return call->count;
    }
}

static uint64_t *allocate_counts(size_t length)
{
    uint64_t *counts = calloc(length, sizeof *counts);

    if (!counts)
        err(EXIT_FAILURE, "cannot allocate the counts of a call");
    return counts;
}

static cli_buffer describe(const cli_call *call, const cli_operator *op, const cli_side *side,
                           size_t element_bytes)
{
    const int rank = call->member->rank, ranks = call->member->ranks;
    cli_buffer buffer = {.counts = allocate_counts(ranks), .offsets = allocate_counts(ranks)};

    if (side->blocks != CLI_NO_BLOCK && (!side->only_on_root || rank == call->root))
        buffer.blocks = side->blocks == CLI_BLOCK_PER_RANK ? ranks : 1;
    for (int peer = 0; peer < buffer.blocks; peer++) {
        buffer.offsets[peer] = buffer.bytes / element_bytes;
        buffer.counts[peer] = side == &op->input ? count_between(call, op, rank, peer)
                                                 : count_between(call, op, peer, rank);
        buffer.bytes += buffer.counts[peer] * element_bytes;
    }
    return buffer;
}

void cli_layout_open(cli_call *call, const cli_operator *op, size_t element_bytes)
{
    const int ranks = call->member->ranks;

    call->input = describe(call, op, &op->input, element_bytes);
    call->output = describe(call, op, &op->output, element_bytes);
    call->matrix = op->counts == CLI_BY_PAIR ? allocate_counts((size_t)ranks * ranks) : NULL;
    for (int i = 0; call->matrix && i < ranks * ranks; i++)
        call->matrix[i] = count_between(call, op, i / ranks, i % ranks);
}

void cli_layout_close(const cli_call *call)
{
    free(call->input.counts);
    free(call->input.offsets);
    free(call->output.counts);
    free(call->output.offsets);
    free(call->matrix);
}

static int first_sender(const cli_call *call, const cli_operator *op, int output_block)
{
    if (op->reduces)
        return 0;
    if (op->output.blocks == CLI_BLOCK_PER_RANK)
        return output_block;
    if (op->input.only_on_root)
        return call->root;
    return (call->member->rank + call->member->ranks - 1) % call->member->ranks; /* SendRecv */
}

cli_origin cli_origin_of(const cli_call *call, const cli_operator *op, int output_block)
{
    cli_origin origin = {first_sender(call, op, output_block),
                         .ranks = op->reduces ? call->member->ranks : 1};

    for (int to = 0; op->input.blocks == CLI_BLOCK_PER_RANK && to < call->member->rank; to++)
        origin.offset += count_between(call, op, origin.first_rank, to);
    return origin;
}
