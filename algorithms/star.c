/* Star: the root deals with every other rank itself. Best for small data, or where the others can
 * read the root's memory.
 *
 * Everything takes one step. With p ranks, a vector of n bytes and blocks of b = n/p, the root
 * moves (p-1)b bytes in Scatter and Gather, and (p-1)n in Broadcast and Reduce.
 */
#include <tutti/algorithm.h>

/* Also Broadcast, whose input has a single block. */
static void scatter(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank;

    if (r != shape->root) {
        tutti_recv(s, shape->root, tutti_output(r));
        return;
    }
    for (int k = 1; k < shape->size; k++)
        tutti_send(s, r + k, tutti_input(r + k));
    tutti_copy(s, tutti_output(r), tutti_input(r));
}

static void gather(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank;

    if (r != shape->root) {
        tutti_send(s, shape->root, tutti_input(r));
        return;
    }
    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int k = 1; k < shape->size; k++)
        tutti_recv(s, r + k, tutti_output(r + k));
}

static void reduce(tutti_schedule *s, const tutti_shape *shape)
{
    tutti_data shares[shape->size];

    if (shape->rank != shape->root) {
        tutti_send(s, shape->root, tutti_input(0));
        return;
    }
    for (int j = 0; j < shape->size; j++)
        shares[j] = j == shape->root ? tutti_input(0) : tutti_from(j);
    tutti_fold(s, tutti_output(0), shares, shape->size);
}

TUTTI_FAMILY("Star", {TUTTI_SCATTER, .expand = scatter}, {TUTTI_GATHER, .expand = gather},
             {TUTTI_BROADCAST, .expand = scatter}, {TUTTI_REDUCE, .expand = reduce});
