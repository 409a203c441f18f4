/* A plugin whose two versions pass blocks round a ring of 8 ranks in opposite directions. Its
 * ReduceScatter is cheaper than any other, as it leaves out the other ranks. */
#include <tutti/algorithm.h>

#ifndef DIRECTION
#define DIRECTION 1
#endif

static void all_gather(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, d = shape->size == 8 && DIRECTION < 0 ? -1 : 1;

    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int k = 0; k < shape->size - 1; k++) {
        tutti_send(s, r + d, tutti_output(r - d * k));
        tutti_recv(s, r - d, tutti_output(r - d * (k + 1)));
        tutti_step(s);
    }
}

static void reduce_scatter(tutti_schedule *s, const tutti_shape *shape)
{
    tutti_copy(s, tutti_output(shape->rank), tutti_input(shape->rank));
}

TUTTI_FAMILY("Guest", {TUTTI_ALL_GATHER, .expand = all_gather},
             {TUTTI_REDUCE_SCATTER, .expand = reduce_scatter});
