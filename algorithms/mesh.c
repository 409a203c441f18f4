/* Mesh (Mesh1D): every rank talks to every other at once. The first choice within a host.
 *
 * With p ranks, a vector of n bytes and blocks of b = n/p:
 *
 *     ReduceScatter, AllGather   1 step    (p-1)b bytes sent
 *     AllReduce, OneShot         1 step    (p-1)n
 *     AllReduce, TwoShot         2 steps   2(p-1)b
 */
#include <tutti/algorithm.h>

/* Folds every rank's share in the order of the ranks, so that all who do it get the same bits. */
static void fold_all(tutti_schedule *s, const tutti_shape *shape, tutti_data to, tutti_data own)
{
    tutti_data shares[shape->size];

    for (int j = 0; j < shape->size; j++)
        shares[j] = j == shape->rank ? own : tutti_from(j);
    tutti_fold(s, to, shares, shape->size);
}

/* In a buffer of one block, this sends that block to all. */
static void send_each_its_block(tutti_schedule *s, const tutti_shape *shape)
{
    for (int k = 1; k < shape->size; k++)
        tutti_send(s, shape->rank + k, tutti_input(shape->rank + k));
}

/* Also the one-shot AllReduce, whose buffers have a single block. */
static void reduce_scatter(tutti_schedule *s, const tutti_shape *shape)
{
    send_each_its_block(s, shape);
    fold_all(s, shape, tutti_output(shape->rank), tutti_input(shape->rank));
}

/* Also AlltoAll, whose input has a block for each rank. */
static void all_gather(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank;

    send_each_its_block(s, shape);
    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int k = 1; k < shape->size; k++)
        tutti_recv(s, r - k, tutti_output(r - k));
}

TUTTI_FAMILY("Mesh", {TUTTI_REDUCE_SCATTER, .expand = reduce_scatter},
             {TUTTI_ALL_GATHER, .expand = all_gather},
             {TUTTI_ALL_REDUCE, .expand = reduce_scatter, .variant = "OneShot"},
             {TUTTI_ALL_REDUCE, .expand = reduce_scatter, .then = all_gather, .variant = "TwoShot"},
             {TUTTI_ALL_TO_ALL_V, .expand = all_gather});
