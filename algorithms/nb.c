/* NB, nonuniform Bruck: NHR's costs, with the distance rising in both halves. The messages of
 * AllGather are contiguous, but the large ones travel far, so it suits a flat network.
 *
 * With p ranks, K = ceil(log2 p), a vector of n bytes and blocks of b = n/p, the busiest rank
 * sends:
 *
 *     ReduceScatter, AllGather, Scatter   K steps    (p-1)b bytes
 *     AllReduce, Broadcast                2K steps   2(p-1)b
 *     Broadcast, Tree                     K steps    Kn
 */
#include <tutti/algorithm.h>

/* At distance d, a message holds the blocks at offsets d, 3d, 5d ... ahead of its sender. */
static void reduce_scatter(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size;

    tutti_copy(s, tutti_blocks(tutti_scratch(0), p), tutti_blocks(tutti_input(0), p));
    for (int d = 1; d < p; d *= 2) {
        for (int i = d; i < p; i += 2 * d)
            tutti_send(s, r + d, tutti_scratch(r + i));
        for (int i = d; i < p; i += 2 * d)
            tutti_reduce(s, tutti_scratch(r - d + i), tutti_scratch(r - d + i), tutti_from(r - d));
        tutti_step(s);
    }
    tutti_copy(s, tutti_output(r), tutti_scratch(r));
}

/* A rank holds the d blocks that end with its own, and passes on as many as are still missing. */
static void all_gather(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size;

    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int d = 1; d < p; d *= 2) {
        const int count = d < p - d ? d : p - d;

        tutti_send(s, r + d, tutti_blocks(tutti_output(r - count + 1), count));
        tutti_recv(s, r - d, tutti_blocks(tutti_output(r - d - count + 1), count));
        tutti_step(s);
    }
}

/* The paths that the root's shares take in ReduceScatter. This rank is t ahead of the root. */
static void scatter(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size, t = (r - shape->root + p) % p;

    if (t == 0)
        tutti_copy(s, tutti_blocks(tutti_scratch(0), p), tutti_blocks(tutti_input(0), p));
    for (int d = 1; d < p; d *= 2) {
        if (t < d)
            for (int i = d; t + i < p; i += 2 * d)
                tutti_send(s, r + d, tutti_scratch(r + i));
        else if (t < 2 * d)
            for (int i = 0; t + i < p; i += 2 * d)
                tutti_recv(s, r - d, tutti_scratch(r + i));
        tutti_step(s);
    }
    tutti_copy(s, tutti_output(r), tutti_scratch(r));
}

/* The same paths, for the whole vector. */
static void tree_broadcast(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size, t = (r - shape->root + p) % p;

    if (t == 0)
        tutti_copy(s, tutti_output(0), tutti_input(0));
    for (int d = 1; d < p; d *= 2) {
        if (t < d && t + d < p)
            tutti_send(s, r + d, tutti_output(0));
        if (t >= d && t < 2 * d)
            tutti_recv(s, r - d, tutti_output(0));
        tutti_step(s);
    }
}

TUTTI_FAMILY("NB", {TUTTI_REDUCE_SCATTER, .expand = reduce_scatter},
             {TUTTI_ALL_GATHER, .expand = all_gather}, {TUTTI_SCATTER, .expand = scatter},
             {TUTTI_BROADCAST, .expand = scatter, .then = all_gather},
             {TUTTI_BROADCAST, .expand = tree_broadcast, .variant = "Tree"});
