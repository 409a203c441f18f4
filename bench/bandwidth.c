/* bandwidth.c - each kernel's speed in main memory, over that of a loop which only moves the data.
 *
 * Both read two sources and write one sink, through the cache, and take turns.
 */
#include "base/array.h"
#include "base/clock.h"
#include "kernel/kernel.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BYTES = 128 << 20, STREAMS = 3, ROUNDS = 5 };

static char *buffers[STREAMS];

static tutti_time time_plain_loop(void)
{
    typedef uint64_t line __attribute__((vector_size(64), aligned(1)));
    const line *a = (line *)buffers[0], *b = (line *)buffers[1];
    line *sink = (line *)buffers[2];
    const tutti_time start = tutti_now();

    for (size_t i = 0; i < BYTES / sizeof *sink; i++)
        sink[i] = a[i] ^ b[i];
    return tutti_now() - start;
}

static tutti_time time_kernel(tutti_fold_kernel *fold, const tutti_type *type)
{
    const tutti_source sources[] = {{.data = buffers[0]}, {.data = buffers[1]}};
    const tutti_time start = tutti_now();

    fold(&(tutti_sink){.data = buffers[2]}, 1, sources, 2, BYTES / type->bytes);
    return tutti_now() - start;
}

static void print_row(tutti_fold_kernel *const *folds, const tutti_type *type)
{
    tutti_time plain = TUTTI_FOREVER, best[HCCL_REDUCE_MIN + 1];

    for (int round = 0; round < ROUNDS; round++) {
        const tutti_time moving = time_plain_loop();
        plain = TUTTI_MIN(plain, moving);
        for (size_t i = 0; i < TUTTI_COUNT(best); i++) {
            const tutti_time folding = time_kernel(folds[i], type);
            best[i] = round ? TUTTI_MIN(best[i], folding) : folding;
        }
    }
    printf("%-8s %10.1f", type->name, (double)STREAMS * BYTES / (double)plain);
    for (size_t i = 0; i < TUTTI_COUNT(best); i++)
        printf(" %6.2f", (double)plain / (double)best[i]);
    putchar('\n');
}

int main(int argc, char **argv)
{
    const tutti_kernels *kernels;

    if (argc > 2)
        errx(EXIT_FAILURE, "usage: bandwidth [ISA]");
    if (tutti_kernels_find(argc > 1 ? argv[1] : "", &kernels) != TUTTI_OK)
        return EXIT_FAILURE; /* it has logged why */
    for (int i = 0; i < STREAMS; i++) {
        buffers[i] = malloc(BYTES);
        if (!buffers[i])
            errx(EXIT_FAILURE, "the buffers need %d MiB; free some memory", STREAMS * BYTES >> 20);
        memset(buffers[i], 0x3c, BYTES); /* a normal number in every format */
    }

    printf("%-8s %10s", kernels->isa, "loop, GB/s");
    for (int i = 0; i <= HCCL_REDUCE_MIN; i++)
        printf(" %6s", tutti_reduction_name(i));
    putchar('\n');
    for (size_t type = 0; type < TUTTI_COUNT(kernels->fold); type++)
        if (kernels->fold[type][HCCL_REDUCE_SUM])
            print_row(kernels->fold[type], tutti_type_of(type));
    return EXIT_SUCCESS;
}
