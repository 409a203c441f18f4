/* Ring: each rank talks only to its two neighbours. Best for large data on a congested network.
 *
 * With p ranks and blocks of b bytes, ReduceScatter and AllGather take p-1 steps and send (p-1)b
 * bytes; AllReduce is one after the other.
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

TUTTI_FAMILY("Ring", {TUTTI_REDUCE_SCATTER, .expand = reduce_scatter},
             {TUTTI_ALL_GATHER, .expand = all_gather});
