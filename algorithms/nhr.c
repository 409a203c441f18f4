/* NHR, the nonuniform hierarchical ring: Ring's bytes in few steps, for any number of ranks.
 * The largest messages go to the nearest rank.
 *
 * With p ranks, K = ceil(log2 p) and blocks of b bytes, the busiest rank moves each way:
 *
 *     ReduceScatter, AllGather, Scatter, Gather   K steps    (p-1)b bytes
 *     AllReduce, Broadcast, Reduce                2K steps   2(p-1)b at most
 */
#include <tutti/algorithm.h>

/* The largest power of two below p, or 0. */
static int longest_distance(int p)
{
    int d = 1;
    while (d < p)
        d *= 2;
    return d / 2;
}

/* At distance d, a message holds the blocks at offsets d, 3d, 5d ... behind its sender. */
static void reduce_scatter(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size;

    tutti_copy(s, tutti_blocks(tutti_scratch(0), p), tutti_blocks(tutti_input(0), p));
    for (int d = 1; d < p; d *= 2) {
        for (int i = d; i < p; i += 2 * d)
            tutti_send(s, r - d, tutti_scratch(r - i));
        for (int i = d; i < p; i += 2 * d)
            tutti_reduce(s, tutti_scratch(r + d - i), tutti_scratch(r + d - i), tutti_from(r + d));
        tutti_step(s);
    }
    tutti_copy(s, tutti_output(r), tutti_scratch(r));
}

/* The same, backwards. */
static void all_gather(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size;

    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int d = longest_distance(p); d > 0; d /= 2) {
        for (int i = d; i < p; i += 2 * d)
            tutti_send(s, r + d, tutti_output(r + d - i));
        for (int i = d; i < p; i += 2 * d)
            tutti_recv(s, r - d, tutti_output(r - i));
        tutti_step(s);
    }
}

/* The paths that the root's shares take in ReduceScatter. This rank is t behind the root. */
static void scatter(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size, t = (shape->root - r + p) % p;

    if (t == 0)
        tutti_copy(s, tutti_blocks(tutti_scratch(0), p), tutti_blocks(tutti_input(0), p));
    for (int d = 1; d < p; d *= 2) {
        if (t < d)
            for (int i = d; t + i < p; i += 2 * d)
                tutti_send(s, r - d, tutti_scratch(r - i));
        else if (t < 2 * d)
            for (int i = 0; t + i < p; i += 2 * d)
                tutti_recv(s, r + d, tutti_scratch(r - i));
        tutti_step(s);
    }
    tutti_copy(s, tutti_output(r), tutti_scratch(r));
}

/* The same, backwards. */
static void gather(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size, t = (shape->root - r + p) % p;

    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int d = longest_distance(p); d > 0; d /= 2) {
        if (t < d)
            for (int i = d; t + i < p; i += 2 * d)
                tutti_recv(s, r - d, tutti_output(r - i));
        else if (t < 2 * d)
            for (int i = 0; t + i < p; i += 2 * d)
                tutti_send(s, r + d, tutti_output(r - i));
        tutti_step(s);
    }
}

TUTTI_FAMILY("NHR", {TUTTI_REDUCE_SCATTER, .expand = reduce_scatter},
             {TUTTI_ALL_GATHER, .expand = all_gather}, {TUTTI_SCATTER, .expand = scatter},
             {TUTTI_GATHER, .expand = gather});
