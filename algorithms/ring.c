/* Ring: each rank talks only to its two neighbours. Best for large data on a congested network.
 *
 * With p ranks, a vector of n bytes and blocks of b = n/p, the busiest rank sends:
 *
 *     ReduceScatter, AllGather, Scatter   p-1 steps      (p-1)b bytes
 *     AllReduce                           2(p-1) steps   2(p-1)b
 *     Broadcast, Reduce                   p-1 steps      n
 */
#include <tutti/algorithm.h>

/* Each block travels once round the ring, and ends on its owner with every rank's share added. */
static void reduce_scatter(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank;

    tutti_copy(s, tutti_scratch(r - 1), tutti_input(r - 1));
    for (int k = 0; k < shape->size - 1; k++) {
        tutti_send(s, r + 1, tutti_scratch(r - k - 1));
        tutti_reduce(s, tutti_scratch(r - k - 2), tutti_from(r - 1), tutti_input(r - k - 2));
        tutti_step(s);
    }
    tutti_copy(s, tutti_output(r), tutti_scratch(r));
}

static void all_gather(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank;

    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int k = 0; k < shape->size - 1; k++) {
        tutti_send(s, r + 1, tutti_output(r - k));
        tutti_recv(s, r - 1, tutti_output(r - k - 1));
        tutti_step(s);
    }
}

/* The farthest block leaves first, so all arrive together. This rank is t hops from the root. */
static void scatter(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size, t = (r - shape->root + p) % p;

    if (t == 0)
        tutti_copy(s, tutti_blocks(tutti_scratch(0), p), tutti_blocks(tutti_input(0), p));
    for (int k = 0; k < p - 1; k++) {
        if (t <= k)
            tutti_send(s, r + 1, tutti_scratch(r - k - 1));
        if (t > 0 && t <= k + 1)
            tutti_recv(s, r - 1, tutti_scratch(r - k - 2));
        tutti_step(s);
    }
    tutti_copy(s, tutti_output(r), tutti_scratch(r));
}

/* The whole vector moves along a chain that starts at the root. */
static void broadcast(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size, t = (r - shape->root + p) % p;

    if (t == 0)
        tutti_copy(s, tutti_output(0), tutti_input(0));
    for (int k = 0; k < p - 1; k++) {
        if (t == k)
            tutti_send(s, r + 1, tutti_output(0));
        if (t == k + 1)
            tutti_recv(s, r - 1, tutti_output(0));
        tutti_step(s);
    }
}

/* Here the chain starts just after the root, and so ends on it. */
static void reduce(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size, t = (r - shape->root - 1 + p) % p;

    tutti_copy(s, tutti_output(0), tutti_input(0));
    for (int k = 0; k < p - 1; k++) {
        if (t == k)
            tutti_send(s, r + 1, tutti_output(0));
        if (t == k + 1)
            tutti_reduce(s, tutti_output(0), tutti_from(r - 1), tutti_input(0));
        tutti_step(s);
    }
}

TUTTI_FAMILY("Ring", {TUTTI_REDUCE_SCATTER, .expand = reduce_scatter},
             {TUTTI_ALL_GATHER, .expand = all_gather}, {TUTTI_SCATTER, .expand = scatter},
             {TUTTI_BROADCAST, .expand = broadcast}, {TUTTI_REDUCE, .expand = reduce});
