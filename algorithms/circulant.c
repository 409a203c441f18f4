/* Circulant, after Träff: NHR's costs for any number of ranks, and every message is one cyclic
 * range of blocks. The first choice over sockets.
 *
 * With p ranks and blocks of b bytes, ReduceScatter and AllGather take ceil(log2 p) steps and send
 * (p-1)b bytes; AllReduce is one after the other.
 */
#include <tutti/algorithm.h>

/* p, halved k times and rounded up: how many blocks a rank holds after k steps of ReduceScatter. */
static int skip(int p, int k)
{
    return ((p - 1) >> k) + 1;
}

/* A rank holds a range that starts with its own block, and hands the far half to the rank at which
 * that half starts. */
static void reduce_scatter(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size;

    tutti_copy(s, tutti_blocks(tutti_scratch(0), p), tutti_blocks(tutti_input(0), p));
    for (int k = 0; skip(p, k) > 1; k++) {
        const int d = skip(p, k + 1), count = skip(p, k) - d;
        const tutti_data sums = tutti_blocks(tutti_scratch(r), count);

        tutti_send(s, r + d, tutti_blocks(tutti_scratch(r + d), count));
        tutti_reduce(s, sums, sums, tutti_from(r - d));
        tutti_step(s);
    }
    tutti_copy(s, tutti_output(r), tutti_scratch(r));
}

/* The same, backwards. */
static void all_gather(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size;
    int steps = 0;

    while (skip(p, steps) > 1)
        steps++;
    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int k = steps - 1; k >= 0; k--) {
        const int d = skip(p, k + 1), count = skip(p, k) - d;

        tutti_send(s, r - d, tutti_blocks(tutti_output(r), count));
        tutti_recv(s, r + d, tutti_blocks(tutti_output(r + d), count));
        tutti_step(s);
    }
}

TUTTI_FAMILY("Circulant", {TUTTI_REDUCE_SCATTER, .expand = reduce_scatter},
             {TUTTI_ALL_GATHER, .expand = all_gather});
