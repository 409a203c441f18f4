/* AHC, the asymmetric hierarchical concatenation: for hosts with unequal numbers of ranks.
 *
 * The i-th of a host's m ranks answers for the i-th m-th of every block, so all share the work
 * between hosts evenly. The cuts of all hosts make segments, each with one owner on every host.
 * Ranks use a mesh on their host, and the owners of a segment NHR between the hosts.
 *
 * With G hosts, K = ceil(log2 G) and a vector of n bytes, a host sends to the others:
 *
 *     ReduceScatter, AllGather   K+2 steps    (G-1)n/G bytes, if the hosts are equal
 *     AllReduce                  2K+2 steps   2(G-1)n/G
 */
#include <tutti/algorithm.h>

typedef enum action { SEND, REDUCE, RECEIVE } action;

typedef struct fraction {
    int above, below;
} fraction;

/* Acts on the share of host `home` in one segment of scratch. */
typedef void share(tutti_schedule *s, const tutti_shape *shape, action what, int peer, int home,
                   tutti_data segment);

static void act(tutti_schedule *s, action what, int peer, tutti_data piece)
{
    if (what == SEND)
        tutti_send(s, peer, piece);
    else if (what == REDUCE)
        tutti_reduce(s, piece, piece, tutti_from(peer));
    else
        tutti_recv(s, peer, piece);
}

/* ---- Between hosts ---- */

/* The first cut of any host after this point. */
static fraction next_cut(const tutti_shape *shape, fraction at)
{
    fraction next = {1, 1};

    for (int host = 0; host < shape->hosts; host++) {
        const int m = tutti_host_size(shape, host);
        const fraction cut = {at.above * m / at.below + 1, m};
        if (cut.above * next.below < next.above * cut.below)
            next = cut;
    }
    return next;
}

/* In each segment of this rank, acts with its owner on host `other`: on the shares of the hosts
 * d, 3d, 5d ... behind host `base`. */
static void exchange(tutti_schedule *s, const tutti_shape *shape, share *move, action what,
                     int other, int base, int d)
{
    const int place = shape->place_of[shape->rank];
    const int m = tutti_host_size(shape, shape->host_of[shape->rank]);

    for (fraction from = {place, m}, to; from.above * m < (place + 1) * from.below; from = to) {
        to = next_cut(shape, from);
        const int owner = from.above * tutti_host_size(shape, other) / from.below;
        const tutti_data segment = tutti_parts(tutti_scratch(0), from.above * to.below,
                                               to.above * from.below, from.below * to.below);

        for (int i = d; i < shape->hosts; i += 2 * d)
            move(s, shape, what, tutti_host_rank(shape, other, owner), base - i, segment);
    }
}

static void reduce_between_hosts(tutti_schedule *s, const tutti_shape *shape, share *move)
{
    const int g = shape->host_of[shape->rank];

    for (int d = 1; d < shape->hosts; d *= 2) {
        exchange(s, shape, move, SEND, g - d, g, d);
        exchange(s, shape, move, REDUCE, g + d, g + d, d);
        tutti_step(s);
    }
}

static void gather_between_hosts(tutti_schedule *s, const tutti_shape *shape, share *move)
{
    const int g = shape->host_of[shape->rank];

    for (int d = 1 << 30; d > 0; d /= 2) {
        if (d >= shape->hosts)
            continue;
        exchange(s, shape, move, SEND, g + d, g + d, d);
        exchange(s, shape, move, RECEIVE, g - d, g, d);
        tutti_step(s);
    }
}

/* ---- On a host ---- */

static int neighbour(const tutti_shape *shape, int i)
{
    return tutti_host_rank(shape, shape->host_of[shape->rank], i);
}

/* Leaves in the scratch of each rank its slice of the host's sum. */
static void reduce_on_host(tutti_schedule *s, const tutti_shape *shape, int blocks)
{
    const int r = shape->rank, place = shape->place_of[r];
    const int m = tutti_host_size(shape, shape->host_of[r]);
    const tutti_data input = tutti_blocks(tutti_input(0), blocks);
    tutti_data shares[m];

    for (int i = 0; i < m; i++) {
        shares[i] = i == place ? tutti_part(input, i, m) : tutti_from(neighbour(shape, i));
        if (i != place)
            tutti_send(s, neighbour(shape, i), tutti_part(input, i, m));
    }
    tutti_fold(s, tutti_part(tutti_blocks(tutti_scratch(0), blocks), place, m), shares, m);
    tutti_step(s);
}

/* Each rank sends its slice of scratch to its neighbours, and fills its output with theirs. With
 * `to_owners`, a neighbour gets only the slice of its own block. */
static void spread_on_host(tutti_schedule *s, const tutti_shape *shape, int blocks, bool to_owners)
{
    const int r = shape->rank, place = shape->place_of[r];
    const int m = tutti_host_size(shape, shape->host_of[r]);

    for (int i = 0; i < m; i++) {
        const int j = neighbour(shape, i);
        const tutti_data held = tutti_blocks(tutti_scratch(to_owners ? j : 0), blocks);
        const tutti_data slice = tutti_part(held, place, m);

        if (j != r)
            tutti_send(s, j, slice);
        tutti_copy(s, tutti_part(tutti_blocks(tutti_output(0), blocks), i, m),
                   j == r ? slice : tutti_from(j));
    }
    tutti_step(s);
}

/* Leaves in the scratch of each rank its slice of every neighbour's input. */
static void slice_on_host(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, place = shape->place_of[r];
    const int m = tutti_host_size(shape, shape->host_of[r]);

    for (int i = 0; i < m; i++) {
        const int j = neighbour(shape, i);
        const tutti_data slice = tutti_part(tutti_input(r), i, m);

        if (j != r)
            tutti_send(s, j, slice);
        tutti_copy(s, tutti_part(tutti_scratch(j), place, m), j == r ? slice : tutti_from(j));
    }
    tutti_step(s);
}

/* ---- The operators ---- */

/* A host's share is one part of each segment. */
static void share_of_vector(tutti_schedule *s, const tutti_shape *shape, action what, int peer,
                            int home, tutti_data segment)
{
    act(s, what, peer, tutti_part(segment, home, shape->hosts));
}

/* A host's share is the blocks of its ranks. */
static void share_of_blocks(tutti_schedule *s, const tutti_shape *shape, action what, int peer,
                            int home, tutti_data segment)
{
    for (int i = 0; i < tutti_host_size(shape, home); i++) {
        segment.first = tutti_host_rank(shape, home, i);
        act(s, what, peer, segment);
    }
}

static void all_reduce(tutti_schedule *s, const tutti_shape *shape)
{
    reduce_on_host(s, shape, 1);
    reduce_between_hosts(s, shape, share_of_vector);
    gather_between_hosts(s, shape, share_of_vector);
    spread_on_host(s, shape, 1, false);
}

/* With no traffic between hosts to share, each block goes straight to its rank. */
static void reduce_scatter_on_one_host(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank;
    tutti_data shares[shape->size];

    for (int j = 0; j < shape->size; j++) {
        shares[j] = j == r ? tutti_input(r) : tutti_from(j);
        if (j != r)
            tutti_send(s, j, tutti_input(j));
    }
    tutti_fold(s, tutti_output(r), shares, shape->size);
}

static void reduce_scatter(tutti_schedule *s, const tutti_shape *shape)
{
    if (shape->hosts == 1) {
        reduce_scatter_on_one_host(s, shape);
        return;
    }
    reduce_on_host(s, shape, shape->size);
    reduce_between_hosts(s, shape, share_of_blocks);
    spread_on_host(s, shape, 1, true);
}

static void all_gather(tutti_schedule *s, const tutti_shape *shape)
{
    slice_on_host(s, shape);
    gather_between_hosts(s, shape, share_of_blocks);
    spread_on_host(s, shape, shape->size, false);
}

TUTTI_FAMILY("AHC", {TUTTI_ALL_REDUCE, .expand = all_reduce, .hierarchical = true},
             {TUTTI_REDUCE_SCATTER, .expand = reduce_scatter, .hierarchical = true},
             {TUTTI_ALL_GATHER, .expand = all_gather, .hierarchical = true});
