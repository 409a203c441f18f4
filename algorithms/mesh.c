/* Mesh (Mesh1D): every rank talks to every other at once. The first choice within a host.
 *
 * With p ranks, a vector of n bytes and blocks of b = n/p, the busiest rank moves each way:
 *
 *     ReduceScatter, AllGather, Scatter, Gather, AlltoAll   1 step      (p-1)b bytes
 *     Broadcast, Reduce, and the OneShot AllReduce          1 step      (p-1)n
 *     the same three as TwoShot                             2 steps     2(p-1)b at most
 *     ReduceScatter, Chunk                                  p-1 steps   (p-1)b
 *     AllReduce, ChunkTwoShot                               p steps     2(p-1)b
 *
 * Strict costs what ReduceScatter or TwoShot does, and StrictOneShot what OneShot does.
 */
#include <tutti/algorithm.h>

enum { MOST_CHUNKS = 8 };

/* What rank j contributes to this rank's block. */
static tutti_data share_of(const tutti_shape *shape, int j)
{
    return j == shape->rank ? tutti_input(j) : tutti_from(j);
}

/* Folds in the order of the ranks, so that all who do it get the same bits. */
static void fold_all(tutti_schedule *s, const tutti_shape *shape)
{
    tutti_data shares[shape->size];

    for (int j = 0; j < shape->size; j++)
        shares[j] = share_of(shape, j);
    tutti_fold(s, tutti_output(shape->rank), shares, shape->size);
}

/* In strict mode's tree, x[i] takes in x[i + d] for each power of two d above i, the largest
 * first. So every x[i] is one fold, whose leaves come straight from the peers. It is made in that
 * layer of scratch, and uses those above. */
static tutti_data fold_subtree(tutti_schedule *s, const tutti_shape *shape, int i, int layer)
{
    tutti_data sources[32] = {share_of(shape, i)};
    int count = 1;

    for (int d = 1 << 30; d > i; d /= 2) {
        if (d < shape->size - i) {
            sources[count] = fold_subtree(s, shape, i + d, layer + count);
            count++;
        }
    }
    if (count == 1)
        return sources[0];
    tutti_fold(s, tutti_scratch_in(layer, shape->rank), sources, count);
    return tutti_scratch_in(layer, shape->rank);
}

static void fold_strictly(tutti_schedule *s, const tutti_shape *shape)
{
    tutti_copy(s, tutti_output(shape->rank), fold_subtree(s, shape, 0, 0));
}

/* In a buffer of one block, this sends that block to all. */
static void send_each_its_block(tutti_schedule *s, const tutti_shape *shape)
{
    for (int k = 1; k < shape->size; k++)
        tutti_send(s, shape->rank + k, tutti_input(shape->rank + k));
}

static void receive_each_block(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank;

    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int k = 1; k < shape->size; k++)
        tutti_recv(s, r - k, tutti_output(r - k));
}

/* Also the one-shot AllReduce, whose buffers have a single block. */
static void reduce_scatter(tutti_schedule *s, const tutti_shape *shape)
{
    send_each_its_block(s, shape);
    fold_all(s, shape);
}

static void strict_reduce_scatter(tutti_schedule *s, const tutti_shape *shape)
{
    send_each_its_block(s, shape);
    fold_strictly(s, shape);
}

/* In a step, each chunk of a block comes from a different peer, and is reduced as it arrives. */
static void chunk_reduce_scatter(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, peers = shape->size - 1;
    const int chunks = peers < MOST_CHUNKS ? peers : MOST_CHUNKS;

    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int k = 0; k < peers; k++) {
        for (int i = 0; i < chunks; i++) {
            const int d = 1 + (k + i) % peers;
            const tutti_data sum = tutti_part(tutti_output(r), i, chunks);

            tutti_send(s, r - d, tutti_part(tutti_input(r - d), i, chunks));
            tutti_reduce(s, sum, sum, tutti_from(r + d));
        }
        tutti_step(s);
    }
}

/* Also AlltoAll, whose input has a block for each rank. */
static void all_gather(tutti_schedule *s, const tutti_shape *shape)
{
    send_each_its_block(s, shape);
    receive_each_block(s, shape);
}

/* Also the one-step Broadcast, whose input has a single block. */
static void scatter(tutti_schedule *s, const tutti_shape *shape)
{
    if (shape->rank == shape->root)
        send_each_its_block(s, shape);
    tutti_copy(s, tutti_output(shape->rank), share_of(shape, shape->root));
}

static void gather(tutti_schedule *s, const tutti_shape *shape)
{
    if (shape->rank == shape->root)
        receive_each_block(s, shape);
    else
        tutti_send(s, shape->root, tutti_input(shape->rank));
}

static void reduce(tutti_schedule *s, const tutti_shape *shape)
{
    if (shape->rank == shape->root)
        fold_all(s, shape);
    else
        tutti_send(s, shape->root, tutti_input(0));
}

TUTTI_FAMILY("Mesh", {TUTTI_REDUCE_SCATTER, .expand = reduce_scatter},
             {TUTTI_REDUCE_SCATTER, .expand = chunk_reduce_scatter, .variant = "Chunk"},
             {TUTTI_REDUCE_SCATTER, .expand = strict_reduce_scatter, .variant = "Strict",
              .strict = true},
             {TUTTI_ALL_GATHER, .expand = all_gather},
             {TUTTI_ALL_REDUCE, .expand = reduce_scatter, .variant = "OneShot"},
             {TUTTI_ALL_REDUCE, .expand = reduce_scatter, .then = all_gather, .variant = "TwoShot"},
             {TUTTI_ALL_REDUCE, .expand = chunk_reduce_scatter, .then = all_gather,
              .variant = "ChunkTwoShot"},
             {TUTTI_ALL_REDUCE, .expand = strict_reduce_scatter, .variant = "StrictOneShot",
              .strict = true},
             {TUTTI_ALL_REDUCE, .expand = strict_reduce_scatter, .then = all_gather,
              .variant = "Strict", .strict = true},
             {TUTTI_BROADCAST, .expand = scatter},
             {TUTTI_BROADCAST, .expand = scatter, .then = all_gather, .variant = "TwoShot"},
             {TUTTI_REDUCE, .expand = reduce},
             {TUTTI_REDUCE, .expand = reduce_scatter, .then = gather, .variant = "TwoShot"},
             {TUTTI_REDUCE, .expand = strict_reduce_scatter, .then = gather, .variant = "Strict",
              .strict = true},
             {TUTTI_SCATTER, .expand = scatter}, {TUTTI_GATHER, .expand = gather},
             {TUTTI_ALL_TO_ALL_V, .expand = all_gather}, {TUTTI_BARRIER, .expand = reduce_scatter});
