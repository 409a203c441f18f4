/* NHR, the nonuniform hierarchical ring: Ring's bytes in few steps, for any number of ranks.
 *
 * With p ranks and blocks of b bytes, ReduceScatter and AllGather take ceil(log2 p) steps and send
 * (p-1)b bytes; AllReduce is one after the other. The largest messages go to the nearest rank.
 */
#include <tutti/algorithm.h>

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

static int longest_distance(int p)
{
    int d = 1;
    while (2 * d < p)
        d *= 2;
    return d;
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

TUTTI_FAMILY("NHR", {TUTTI_REDUCE_SCATTER, .expand = reduce_scatter},
             {TUTTI_ALL_GATHER, .expand = all_gather});
