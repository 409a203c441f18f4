#include "cli/workload.h"

#include "cli/layout.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    PAGE_BYTES = 4096,
    BATCH = 1024,    /* numbers that are made at once */
    MAX_FACTORS = 6, /* that may be 2 in one product, so that every type holds it */
};

const char *const cli_memory_names[] = {"malloc", "acl", NULL};

static char *allocate(cli_memory memory, size_t bytes)
{
    void *buffer = NULL;

    if (bytes == 0)
        return NULL;
    if (memory == CLI_MEMORY_ACL)
        cli_require(aclrtMalloc(&buffer, bytes, ACL_MEM_MALLOC_HUGE_FIRST), "allocate a buffer");
    else if (posix_memalign(&buffer, PAGE_BYTES, bytes) != 0)
        errx(EXIT_FAILURE, "cannot allocate %zu bytes; choose a smaller size", bytes);
    return memset(buffer, 0xff, bytes);
}

static void release(cli_memory memory, void *buffer)
{
    if (buffer && memory == CLI_MEMORY_ACL)
        cli_require(aclrtFree(buffer), "free a buffer");
    else
        free(buffer);
}

static void allocate_apart(cli_workload *work)
{
    cli_buffer *input = &work->call.input, *output = &work->call.output;

    input->data = work->allocations[0] = allocate(work->shape.memory, input->bytes);
    output->data = work->allocations[1] = allocate(work->shape.memory, output->bytes);
    work->allocated_bytes = input->bytes + output->bytes;
}

/* The smaller buffer is this rank's block of the larger one. */
static void allocate_in_place(cli_workload *work)
{
    cli_call *call = &work->call;
    const bool input_is_larger = call->input.blocks > call->output.blocks;
    cli_buffer *larger = input_is_larger ? &call->input : &call->output;
    cli_buffer *smaller = input_is_larger ? &call->output : &call->input;
    const int own_block = larger->blocks > 1 ? call->member->rank : 0;

    larger->data = work->allocations[0] = allocate(work->shape.memory, larger->bytes);
    if (smaller->blocks)
        smaller->data = larger->data + larger->offsets[own_block] * work->shape.type->bytes;
    work->allocated_bytes = larger->bytes;
}

/* The widest numbers whose sum over all ranks suits the type. */
static int choose_number_bits(const cli_type *type, int ranks)
{
    int bits = type->sum_bits;
    for (int terms = 1; terms < ranks && bits > 1; terms *= 2)
        bits--;
    return MIN(bits, type->exact_bits);
}

cli_workload cli_workload_open(const cli_member *member, cli_shape shape)
{
    const cli_operator *op = shape.op;
    const bool is_cut = MAX(op->input.blocks, op->output.blocks) == CLI_BLOCK_PER_RANK;
    const size_t unit = shape.type->bytes * (is_cut ? member->ranks : 1);
    const size_t count = cli_is_barrier(op) ? 0 : MAX(shape.bytes / unit, 1);
    cli_workload work = {
        .shape = shape,
        .call = {member, .count = count, .type = shape.type->code, shape.reduction, shape.root},
        .number_bits = choose_number_bits(shape.type, member->ranks),
    };

    work.shape.bytes = count * unit;
    cli_layout_open(&work.call, op, shape.type->bytes);
    if (op->placement == CLI_EITHER ? shape.in_place : op->placement == CLI_ONLY_IN_PLACE)
        allocate_in_place(&work);
    else
        allocate_apart(&work);
    return work;
}

void cli_workload_close(const cli_workload *work)
{
    release(work->shape.memory, work->allocations[0]);
    release(work->shape.memory, work->allocations[1]);
    cli_layout_close(&work->call);
}

/* Makes `count` numbers of a rank's input, from position `first` on. */
static void generate(const cli_workload *work, int rank, size_t first, size_t count,
                     int32_t *numbers)
{
    const uint32_t step = 0x9e3779b1; /* 2^32 over the golden ratio, which spreads evenly */
    const int shift = 32 - work->number_bits;
    uint32_t hash = (uint32_t)first * step + rank * 0x6a09e667U + work->round * 0xbb67ae85U;

    for (size_t i = 0; i < count; i++, hash += step)
        numbers[i] = (int32_t)(hash >> shift);
    if (work->shape.op->reduces && work->shape.reduction == HCCL_REDUCE_PROD)
        for (size_t i = 0; i < count; i++) {
            const bool is_factor = (first + i + rank) % work->call.member->ranks < MAX_FACTORS;
            numbers[i] = is_factor ? 1 + numbers[i] % 2 : 1;
        }
}

void cli_workload_fill(cli_workload *work)
{
    const cli_type *type = work->shape.type;
    const size_t total = work->call.input.bytes / type->bytes;

    work->round++;
    for (size_t done = 0; done < total; done += BATCH) {
        const size_t count = MIN(total - done, BATCH);
        int32_t numbers[BATCH];
        generate(work, work->call.member->rank, done, count, numbers);
        type->store(work->call.input.data + done * type->bytes, numbers, count);
    }
}

void cli_workload_run(const cli_workload *work)
{
    cli_require(work->shape.op->start(&work->call), "start the operator");
    cli_require(aclrtSynchronizeStream(work->call.member->stream), "finish the operator");
}

static int32_t reduce(HcclReduceOp reduction, int32_t a, int32_t b)
{
    switch (reduction) {
    case HCCL_REDUCE_PROD:
        return a * b;
    case HCCL_REDUCE_MAX:
        return MAX(a, b);
    case HCCL_REDUCE_MIN:
        return MIN(a, b);
    default:
        return a + b;
    }
}

/* Works out `count` elements of an output block, from position `first` on. */
static void predict(const cli_workload *work, cli_origin origin, size_t first, size_t count,
                    void *elements)
{
    const size_t position = origin.offset + first;
    int32_t result[BATCH], numbers[BATCH];

    generate(work, origin.first_rank, position, count, result);
    for (int rank = origin.first_rank + 1; rank < origin.first_rank + origin.ranks; rank++) {
        generate(work, rank, position, count, numbers);
        for (size_t i = 0; i < count; i++)
            result[i] = reduce(work->shape.reduction, result[i], numbers[i]);
    }
    work->shape.type->store(elements, result, count);
}

static size_t count_differences(const char *a, const char *b, size_t count, size_t width)
{
    size_t differences = 0;

    if (memcmp(a, b, count * width) != 0)
        for (size_t i = 0; i < count; i++)
            differences += memcmp(a + i * width, b + i * width, width) != 0;
    return differences;
}

size_t cli_workload_count_wrong(const cli_workload *work)
{
    const size_t width = work->shape.type->bytes;
    const cli_buffer *buffer = &work->call.output;
    const char *output = buffer->data;
    size_t wrong = 0;

    for (int block = 0; block < buffer->blocks; block++) {
        const cli_origin origin = cli_origin_of(&work->call, work->shape.op, block);
        for (size_t done = 0; done < buffer->counts[block]; done += BATCH) {
            const size_t count = MIN(buffer->counts[block] - done, BATCH);
            _Alignas(double) char expected[BATCH * sizeof(double)];
            predict(work, origin, done, count, expected);
            wrong += count_differences(output, expected, count, width);
            output += count * width;
        }
    }
    return wrong;
}
