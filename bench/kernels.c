/* kernels.c - times the copy and fold kernels on one core.
 *
 *     kernels [ISA]
 *
 * Each cell is the best of several batches on the same buffers, so they are as warm as they fit.
 */
#include "base/clock.h"
#include "kernel/kernel.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SOURCES = 8,
    MOST_SINKS = 2,
    MOST_BYTES = 64 << 20,
    PAGE_BYTES = 4096,
    BATCHES = 5,
    BATCH_BYTES = 16 << 20,
    MOST_CALLS = 20000,
};

typedef struct job {
    HcclDataType type;
    HcclReduceOp reduction;
    size_t source_count, sink_count; /* one source makes it a copy */
    bool bypass_cache;
} job;

static const size_t sizes[] = {8, 64, 1 << 10, 8 << 10, 128 << 10, 1 << 20, MOST_BYTES};

static const job jobs[] = {
    {HCCL_DATA_TYPE_UINT8, HCCL_REDUCE_SUM, 1, 1, false},
    {HCCL_DATA_TYPE_UINT8, HCCL_REDUCE_SUM, 1, 1, true},
    {HCCL_DATA_TYPE_UINT8, HCCL_REDUCE_SUM, 1, 2, false},
    {HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, 2, 1, false},
    {HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, 2, 1, true},
    {HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, 2, 2, false},
    {HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, 2, 2, true},
    {HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, 8, 1, false},
    {HCCL_DATA_TYPE_FP32, HCCL_REDUCE_MAX, 2, 1, false},
    {HCCL_DATA_TYPE_FP64, HCCL_REDUCE_SUM, 2, 1, false},
    {HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM, 2, 1, false},
    {HCCL_DATA_TYPE_INT8, HCCL_REDUCE_MAX, 2, 1, false},
    {HCCL_DATA_TYPE_BFP16, HCCL_REDUCE_SUM, 2, 1, false},
    {HCCL_DATA_TYPE_FP16, HCCL_REDUCE_SUM, 2, 1, false},
    {HCCL_DATA_TYPE_FP8E4M3, HCCL_REDUCE_SUM, 2, 1, false},
    {HCCL_DATA_TYPE_FP8E5M2, HCCL_REDUCE_SUM, 2, 1, false},
};

static tutti_source sources[MOST_SOURCES];
static tutti_sink sinks[MOST_SINKS];

static double nanoseconds_per_call(const tutti_kernels *kernels, const job *j, size_t bytes)
{
    tutti_fold_kernel *fold = kernels->fold[j->type][j->reduction];
    const size_t count = bytes / tutti_type_of(j->type)->bytes;
    const size_t calls = 1 + BATCH_BYTES / (bytes + BATCH_BYTES / MOST_CALLS);
    tutti_time best = TUTTI_FOREVER;

    for (int batch = 0; batch < BATCHES; batch++) {
        const tutti_time start = tutti_now();
        for (size_t i = 0; i < calls; i++) {
            if (j->source_count == 1)
                kernels->copy(sinks, j->sink_count, sources[0].data, bytes);
            else
                fold(sinks, j->sink_count, sources, j->source_count, count);
        }
        const tutti_time taken = tutti_now() - start;
        best = taken < best ? taken : best;
    }
    return (double)best / (double)calls;
}

static void print_row(const tutti_kernels *kernels, const job *j)
{
    for (size_t i = 0; i < MOST_SINKS; i++)
        sinks[i].bypass_cache = j->bypass_cache;
    printf("%-8s %-4s %zu to %zu %-8s", tutti_type_of(j->type)->name,
           j->source_count == 1 ? "copy" : tutti_reduction_name(j->reduction), j->source_count,
           j->sink_count, j->bypass_cache ? "streamed" : "");
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        printf(" %10.1f", nanoseconds_per_call(kernels, j, sizes[i]));
    putchar('\n');
}

static void print_table(const tutti_kernels *kernels)
{
    printf("%-6s %-22s", kernels->isa, "ns a call, by bytes");
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        printf(" %10zu", sizes[i]);
    putchar('\n');
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        print_row(kernels, &jobs[i]);
}

int main(int argc, char **argv)
{
    const tutti_kernels *kernels;
    if (argc > 2) {
        fputs("usage: kernels [ISA]\n", stderr);
        return EXIT_FAILURE;
    }
    if (tutti_kernels_find(argc > 1 ? argv[1] : "", &kernels) != TUTTI_OK)
        return EXIT_FAILURE; /* it has logged why */

    const size_t stride = MOST_BYTES + PAGE_BYTES, total = (MOST_SOURCES + MOST_SINKS) * stride;
    char *memory = aligned_alloc(PAGE_BYTES, total);
    if (!memory) {
        fprintf(stderr, "kernels: the buffers need %zu MiB of memory; free some\n", total >> 20);
        return EXIT_FAILURE;
    }
    memset(memory, 0x3c, total); /* a normal number in every format */
    for (size_t i = 0; i < MOST_SOURCES; i++)
        sources[i].data = memory + i * stride;
    for (size_t i = 0; i < MOST_SINKS; i++)
        sinks[i].data = memory + (MOST_SOURCES + i) * stride;

    print_table(kernels);
    free(memory);
    return EXIT_SUCCESS;
}
