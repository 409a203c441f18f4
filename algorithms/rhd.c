/* RHD, recursive halving and doubling on a hypercube. Best when the number of ranks is a power of
 * two; for any other, NHR moves less.
 *
 * With p = 2^L ranks, a vector of n bytes and blocks of b = n/p, the busiest rank moves each way:
 *
 *     ReduceScatter, AllGather   L steps    (p-1)b bytes
 *     AllReduce, Reduce          2L steps   2(p-1)b at most
 *     Broadcast                  L steps    Ln
 *
 * For other p, L is rounded down, and the surplus ranks cost about n bytes and two steps more: one
 * step in Reduce and Broadcast.
 */
#include <tutti/algorithm.h>

/* The cube has q corners, and e ranks are left over. So the first 2e ranks from the root pair up,
 * and the even one of a pair stands for both. */
typedef struct cube {
    int root, q, e;
    int rank, corner;
    bool sits_out, stands_in;
} cube;

static cube cube_of(const tutti_shape *shape)
{
    const int p = shape->size, t = (shape->rank - shape->root + p) % p;
    int q = 1;

    while (2 * q <= p)
        q *= 2;
    const int e = p - q;
    return (cube){
        .root = shape->root,
        .q = q,
        .e = e,
        .rank = shape->rank,
        .corner = t < 2 * e ? t / 2 : t - e,
        .sits_out = t < 2 * e && t % 2 == 1,
        .stands_in = t < 2 * e && t % 2 == 0,
    };
}

static int rank_at(const cube *c, int corner)
{
    return c->root + (corner < c->e ? 2 * corner : corner + c->e);
}

/* ---- Steps ---- */

/* In each pair, the rank that sits out hands `data` to the other, which reduces it or stores it. */
static void enter_cube(tutti_schedule *s, const cube *c, tutti_data data, bool reduces)
{
    if (c->sits_out)
        tutti_send(s, c->rank - 1, data);
    if (c->stands_in && reduces)
        tutti_reduce(s, data, data, tutti_from(c->rank + 1));
    if (c->stands_in && !reduces)
        tutti_recv(s, c->rank + 1, data);
    if (c->e > 0)
        tutti_step(s);
}

static void leave_cube(tutti_schedule *s, const cube *c, tutti_data data)
{
    if (c->stands_in)
        tutti_send(s, c->rank + 1, data);
    if (c->sits_out)
        tutti_recv(s, c->rank - 1, data);
    if (c->e > 0)
        tutti_step(s);
}

static void halve(tutti_schedule *s, const cube *c, int edge, tutti_data mine, tutti_data theirs)
{
    const int peer = rank_at(c, c->corner ^ edge);

    if (!c->sits_out) {
        tutti_send(s, peer, theirs);
        tutti_reduce(s, mine, mine, tutti_from(peer));
    }
    tutti_step(s);
}

static void redouble(tutti_schedule *s, const cube *c, int edge, tutti_data mine, tutti_data theirs)
{
    const int peer = rank_at(c, c->corner ^ edge);

    if (!c->sits_out) {
        tutti_send(s, peer, mine);
        tutti_recv(s, peer, theirs);
    }
    tutti_step(s);
}

/* ---- Blocks stay in the order of their owners, so halving starts with the longest edge ---- */

/* The blocks of the aligned group of `count` corners that includes this one. */
static tutti_data group(const cube *c, tutti_space space, int corner, int count)
{
    const int first = corner - corner % count, block = rank_at(c, first);
    return tutti_blocks(tutti_block_of(space, block), rank_at(c, first + count) - block);
}

static void reduce_scatter(tutti_schedule *s, const tutti_shape *shape)
{
    const cube c = cube_of(shape);
    const int r = shape->rank, v = c.corner;
    const tutti_data all = tutti_blocks(tutti_scratch(0), shape->size);

    tutti_copy(s, all, tutti_blocks(tutti_input(0), shape->size));
    enter_cube(s, &c, all, true);
    for (int d = c.q / 2; d > 0; d /= 2)
        halve(s, &c, d, group(&c, TUTTI_SCRATCH, v, d), group(&c, TUTTI_SCRATCH, v ^ d, d));
    leave_cube(s, &c, tutti_scratch(r | 1));
    tutti_copy(s, tutti_output(r), tutti_scratch(r));
}

static void all_gather(tutti_schedule *s, const tutti_shape *shape)
{
    const cube c = cube_of(shape);
    const int r = shape->rank, v = c.corner;

    tutti_copy(s, tutti_output(r), tutti_input(r));
    enter_cube(s, &c, tutti_output(r | 1), false);
    for (int d = 1; d < c.q; d *= 2)
        redouble(s, &c, d, group(&c, TUTTI_OUTPUT, v, d), group(&c, TUTTI_OUTPUT, v ^ d, d));
    leave_cube(s, &c, tutti_blocks(tutti_output((r | 1) + 1), shape->size - 1));
}

/* ---- A vector may be cut at will, so its largest pieces take the shortest edge ---- */

/* What a corner keeps once the vector is halved along the edges 1, 2, 4 ... `edge`. */
static tutti_data slice(int corner, int edge)
{
    tutti_data kept = tutti_output(0);

    for (int d = 1; d <= edge; d *= 2)
        kept = tutti_part(kept, (corner & d) != 0, 2);
    return kept;
}

static void reduce_to_slices(tutti_schedule *s, const cube *c)
{
    tutti_copy(s, tutti_output(0), tutti_input(0));
    enter_cube(s, c, tutti_output(0), true);
    for (int d = 1; d < c->q; d *= 2)
        halve(s, c, d, slice(c->corner, d), slice(c->corner ^ d, d));
}

static void all_reduce(tutti_schedule *s, const tutti_shape *shape)
{
    const cube c = cube_of(shape);

    reduce_to_slices(s, &c);
    for (int d = c.q / 2; d > 0; d /= 2)
        redouble(s, &c, d, slice(c.corner, d), slice(c.corner ^ d, d));
    leave_cube(s, &c, tutti_output(0));
}

/* As AllReduce, but the slices only travel towards the root, which is corner 0. */
static void reduce(tutti_schedule *s, const tutti_shape *shape)
{
    const cube c = cube_of(shape);
    const int v = c.corner;

    reduce_to_slices(s, &c);
    for (int d = c.q / 2; d > 0; d /= 2) {
        if (!c.sits_out && v < d)
            tutti_recv(s, rank_at(&c, v + d), slice(v + d, d));
        else if (!c.sits_out && v < 2 * d)
            tutti_send(s, rank_at(&c, v - d), slice(v, d));
        tutti_step(s);
    }
}

/* A binomial tree. */
static void broadcast(tutti_schedule *s, const tutti_shape *shape)
{
    const cube c = cube_of(shape);
    const int v = c.corner;

    if (shape->rank == shape->root)
        tutti_copy(s, tutti_output(0), tutti_input(0));
    for (int d = 1; d < c.q; d *= 2) {
        if (!c.sits_out && v < d)
            tutti_send(s, rank_at(&c, v + d), tutti_output(0));
        else if (!c.sits_out && v < 2 * d)
            tutti_recv(s, rank_at(&c, v - d), tutti_output(0));
        tutti_step(s);
    }
    leave_cube(s, &c, tutti_output(0));
}

TUTTI_FAMILY("RHD", {TUTTI_REDUCE_SCATTER, .expand = reduce_scatter},
             {TUTTI_ALL_GATHER, .expand = all_gather}, {TUTTI_ALL_REDUCE, .expand = all_reduce},
             {TUTTI_REDUCE, .expand = reduce}, {TUTTI_BROADCAST, .expand = broadcast});
