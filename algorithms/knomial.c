/* KNomial: Bruck's pattern and the binomial tree in radix 4, where a rank talks to three peers in
 * each step. It lies between NB (radix 2) and Mesh (radix p), and suits small data on many ranks.
 *
 * With p ranks, K = ceil(log4 p), a vector of n bytes and blocks of b = n/p, the busiest rank
 * moves each way:
 *
 *     ReduceScatter, AllGather   K steps    (p-1)b bytes
 *     AllReduce                  2K steps   2(p-1)b
 *     Broadcast, Reduce          K steps    3Kn at most
 *     AllReduce, Tree            2K steps   3Kn at most
 */
#include <tutti/algorithm.h>

enum { RADIX = 4 };

static int min(int a, int b)
{
    return a < b ? a : b;
}

/* The largest power of the radix below p, or 0. */
static int longest_distance(int p)
{
    int d = 1;
    while (d < p)
        d *= RADIX;
    return d / RADIX;
}

/* Reduces into `sum` what arrives from the ranks d, 2d ... ahead, up to but without `end` ahead. */
static void fold_in(tutti_schedule *s, int r, tutti_data sum, int d, int end)
{
    tutti_data sources[RADIX] = {sum};
    int count = 1;

    for (int hop = d; hop < min(RADIX * d, end); hop += d)
        sources[count++] = tutti_from(r + hop);
    tutti_fold(s, sum, sources, count);
}

/* A rank holds the d blocks that end with its own, and passes on those that are still missing. */
static void all_gather(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size;

    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int d = 1; d < p; d *= RADIX) {
        for (int i = 0; i < d; i++) {
            for (int hop = d; hop < min(RADIX * d, p - i); hop += d) {
                tutti_send(s, r + hop, tutti_output(r - i));
                tutti_recv(s, r - hop, tutti_output(r - hop - i));
            }
        }
        tutti_step(s);
    }
}

/* The same, backwards. */
static void reduce_scatter(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size;

    tutti_copy(s, tutti_blocks(tutti_scratch(0), p), tutti_blocks(tutti_input(0), p));
    for (int d = longest_distance(p); d > 0; d /= RADIX) {
        for (int i = 0; i < d; i++) {
            for (int hop = d; hop < min(RADIX * d, p - i); hop += d)
                tutti_send(s, r - hop, tutti_scratch(r - hop - i));
            fold_in(s, r, tutti_scratch(r - i), d, p - i);
        }
        tutti_step(s);
    }
    tutti_copy(s, tutti_output(r), tutti_scratch(r));
}

/* Spreads the root's output. This rank is t ahead of the root, and the first d already have it. */
static void spread(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size, t = (r - shape->root + p) % p;

    for (int d = 1; d < p; d *= RADIX) {
        if (t < d)
            for (int hop = d; hop < min(RADIX * d, p - t); hop += d)
                tutti_send(s, r + hop, tutti_output(0));
        else if (t < RADIX * d)
            tutti_recv(s, shape->root + t % d, tutti_output(0));
        tutti_step(s);
    }
}

static void broadcast(tutti_schedule *s, const tutti_shape *shape)
{
    if (shape->rank == shape->root)
        tutti_copy(s, tutti_output(0), tutti_input(0));
    spread(s, shape);
}

/* The same tree, backwards. */
static void reduce(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size, t = (r - shape->root + p) % p;

    tutti_copy(s, tutti_output(0), tutti_input(0));
    for (int d = longest_distance(p); d > 0; d /= RADIX) {
        if (t < d)
            fold_in(s, r, tutti_output(0), d, p - t);
        else if (t < RADIX * d)
            tutti_send(s, shape->root + t % d, tutti_output(0));
        tutti_step(s);
    }
}

static void tree_all_reduce(tutti_schedule *s, const tutti_shape *shape)
{
    reduce(s, shape);
    spread(s, shape);
}

TUTTI_FAMILY("KNomial", {TUTTI_REDUCE_SCATTER, .expand = reduce_scatter},
             {TUTTI_ALL_GATHER, .expand = all_gather},
             {TUTTI_ALL_REDUCE, .expand = reduce_scatter, .then = all_gather},
             {TUTTI_ALL_REDUCE, .expand = tree_all_reduce, .variant = "Tree"},
             {TUTTI_BROADCAST, .expand = broadcast}, {TUTTI_REDUCE, .expand = reduce},
             {TUTTI_BARRIER, .expand = tree_all_reduce});
