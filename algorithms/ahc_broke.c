/* AHC_BROKE: for hosts with unequal numbers of ranks, with fewer and larger messages than AHC.
 *
 * Each piece of the data has a place, and enters or leaves a host through the rank in that place,
 * wrapping. Ranks use a mesh on their host, and NHR between the hosts. AllReduce has as many places
 * as the smallest host, so the surplus ranks of a larger one send nothing between hosts.
 *
 * With G hosts, K = ceil(log2 G) and a vector of n bytes, a host sends to the others:
 *
 *     ReduceScatter, AllGather   K+1 steps    (G-1)n/G bytes, if the hosts are equal
 *     AllReduce                  2K+2 steps   2(G-1)n/G
 */
#include <tutti/algorithm.h>

typedef enum action { SEND, REDUCE, RECEIVE } action;

typedef struct cluster {
    tutti_schedule *s;
    const tutti_shape *shape;
    int host, size, place; /* this rank's host, its number of ranks, and this one's among them */
    int slices;            /* of the vector in AllReduce; otherwise 0 */
} cluster;

static cluster cluster_of(tutti_schedule *s, const tutti_shape *shape, int slices)
{
    const int host = shape->host_of[shape->rank];

    return (cluster){s,     shape, host, tutti_host_size(shape, host), shape->place_of[shape->rank],
                     slices};
}

/* A host's share of the data is the blocks of its ranks, or else one part of every slice. */
static int pieces_of(const cluster *c, int home)
{
    return c->slices ? c->slices : tutti_host_size(c->shape, home);
}

static tutti_data piece(const cluster *c, tutti_space space, int home, int place)
{
    if (!c->slices)
        return tutti_block_of(space, tutti_host_rank(c->shape, home, place));
    return tutti_part(tutti_part(tutti_block_of(space, 0), place, c->slices), home,
                      c->shape->hosts);
}

/* ---- Between hosts ---- */

/* Acts with host `other` on this rank's pieces of the shares d, 3d, 5d ... behind host `base`. */
static void exchange(const cluster *c, action what, int other, int base, int d)
{
    for (int i = d; i < c->shape->hosts; i += 2 * d) {
        for (int place = c->place; place < pieces_of(c, base - i); place += c->size) {
            const tutti_data data = piece(c, TUTTI_SCRATCH, base - i, place);
            const int peer = tutti_host_rank(c->shape, other, place);

            if (what == SEND)
                tutti_send(c->s, peer, data);
            else if (what == REDUCE)
                tutti_reduce(c->s, data, data, tutti_from(peer));
            else
                tutti_recv(c->s, peer, data);
        }
    }
}

static void reduce_between_hosts(const cluster *c)
{
    for (int d = 1; d < c->shape->hosts; d *= 2) {
        exchange(c, SEND, c->host - d, c->host, d);
        exchange(c, REDUCE, c->host + d, c->host + d, d);
        tutti_step(c->s);
    }
}

static void gather_between_hosts(const cluster *c)
{
    for (int d = 1 << 30; d > 0; d /= 2) {
        if (d >= c->shape->hosts)
            continue;
        exchange(c, SEND, c->host + d, c->host + d, d);
        exchange(c, RECEIVE, c->host - d, c->host, d);
        tutti_step(c->s);
    }
}

/* ---- On a host ---- */

static int neighbour(const cluster *c, int place)
{
    return tutti_host_rank(c->shape, c->host, place);
}

static void reduce_piece(const cluster *c, int home, int place)
{
    const tutti_data input = piece(c, TUTTI_INPUT, home, place);
    tutti_data shares[c->size];

    if (place % c->size != c->place) {
        tutti_send(c->s, neighbour(c, place), input);
        return;
    }
    for (int i = 0; i < c->size; i++)
        shares[i] = i == c->place ? input : tutti_from(neighbour(c, i));
    tutti_fold(c->s, piece(c, TUTTI_SCRATCH, home, place), shares, c->size);
}

static void spread_piece(const cluster *c, int home, int place)
{
    const tutti_data output = piece(c, TUTTI_OUTPUT, home, place);

    if (place % c->size != c->place) {
        tutti_recv(c->s, neighbour(c, place), output);
        return;
    }
    tutti_copy(c->s, output, piece(c, TUTTI_SCRATCH, home, place));
    for (int i = 1; i < c->size; i++)
        tutti_send(c->s, neighbour(c, c->place + i), output);
}

static void on_host(const cluster *c, void (*move)(const cluster *c, int home, int place))
{
    for (int home = 0; home < c->shape->hosts; home++)
        for (int place = 0; place < pieces_of(c, home); place++)
            move(c, home, place);
    tutti_step(c->s);
}

/* ---- The operators ---- */

static void all_reduce(tutti_schedule *s, const tutti_shape *shape)
{
    cluster c = cluster_of(s, shape, shape->size);

    for (int host = 0; host < shape->hosts; host++)
        if (tutti_host_size(shape, host) < c.slices)
            c.slices = tutti_host_size(shape, host);
    on_host(&c, reduce_piece);
    reduce_between_hosts(&c);
    gather_between_hosts(&c);
    on_host(&c, spread_piece);
}

static void reduce_scatter(tutti_schedule *s, const tutti_shape *shape)
{
    const cluster c = cluster_of(s, shape, 0);

    on_host(&c, reduce_piece);
    reduce_between_hosts(&c);
    tutti_copy(s, tutti_output(shape->rank), tutti_scratch(shape->rank));
}

static void all_gather(tutti_schedule *s, const tutti_shape *shape)
{
    const cluster c = cluster_of(s, shape, 0);

    tutti_copy(s, tutti_scratch(shape->rank), tutti_input(shape->rank));
    gather_between_hosts(&c);
    on_host(&c, spread_piece);
}

TUTTI_FAMILY("AHC_BROKE", {TUTTI_ALL_REDUCE, .expand = all_reduce, .hierarchical = true},
             {TUTTI_REDUCE_SCATTER, .expand = reduce_scatter, .hierarchical = true},
             {TUTTI_ALL_GATHER, .expand = all_gather, .hierarchical = true});
