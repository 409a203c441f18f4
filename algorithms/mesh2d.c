/* Mesh2D: ranks form a grid, of which each row and each column is a mesh. One half of the data
 * takes the rows first and the other the columns, both at once. A rank has few peers, and it is
 * best where rows and columns are separate links.
 *
 * The p ranks make Y rows of X, as near to a square as p allows: a prime is one row. With a vector
 * of n bytes and blocks of b = n/p, the busiest rank moves each way:
 *
 *     ReduceScatter, AllGather, Scatter          2 steps   (p-1)b bytes
 *     AllReduce, TwoShot                         4 steps   2(p-1)b
 *     Broadcast, Reduce, and AllReduce OneShot   2 steps   (X+Y-2)n
 *     AlltoAll                                   2 steps   (2p-X-Y)b
 *     AlltoAllV, which cannot be relayed         Y steps   each block once
 */
#include <tutti/algorithm.h>

/* Half h of the data goes along axis h and then along the other, !h. */
enum { ROW, COLUMN, AXES };

/* The ranks first, first + stride ... below end. */
typedef struct line {
    int first, stride, end;
} line;

static int row_length(int p)
{
    int rows = 1;

    for (int y = 2; y * y <= p; y++)
        if (p % y == 0)
            rows = y;
    return p / rows;
}

static line line_through(const tutti_shape *shape, int rank, int axis)
{
    const int length = row_length(shape->size), x = rank % length;
    return axis == ROW ? (line){rank - x, 1, rank - x + length} : (line){x, length, shape->size};
}

/* The rank at which the line through a, along that axis, crosses the other line through b. */
static int crossing(int length, int a, int axis, int b)
{
    return axis == ROW ? a - a % length + b % length : b - b % length + a % length;
}

static tutti_data half(tutti_data data, int h)
{
    return tutti_part(data, h, AXES);
}

/* These two let a rank treat itself like any other on its line. */
static void give(tutti_schedule *s, const tutti_shape *shape, int to, tutti_data data)
{
    if (to != shape->rank)
        tutti_send(s, to, data);
}

static tutti_data taken(const tutti_shape *shape, int from, tutti_data own)
{
    return from == shape->rank ? own : tutti_from(from);
}

static void give_along(tutti_schedule *s, const tutti_shape *shape, int axis, tutti_data data)
{
    const line l = line_through(shape, shape->rank, axis);

    for (int q = l.first; q < l.end; q += l.stride)
        give(s, shape, q, data);
}

/* Folds in the order of the ranks, so that all who do it get the same bits. */
static void fold_along(tutti_schedule *s, const tutti_shape *shape, int axis, tutti_data sum)
{
    const line l = line_through(shape, shape->rank, axis);
    tutti_data shares[shape->size];
    int count = 0;

    for (int q = l.first; q < l.end; q += l.stride)
        shares[count++] = taken(shape, q, sum);
    tutti_fold(s, sum, shares, count);
}

/* One line reduces the blocks of each line that crosses it; then those lines reduce their own. */
static void reduce_scatter(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size, length = row_length(shape->size);

    tutti_copy(s, tutti_blocks(tutti_scratch(0), p), tutti_blocks(tutti_input(0), p));
    for (int h = 0; h < AXES; h++) {
        for (int j = 0; j < p; j++) {
            const int relay = crossing(length, r, h, j);
            if (relay == r)
                fold_along(s, shape, h, half(tutti_scratch(j), h));
            else
                tutti_send(s, relay, half(tutti_scratch(j), h));
        }
    }
    tutti_step(s);
    for (int h = 0; h < AXES; h++) {
        const line l = line_through(shape, r, !h);
        for (int j = l.first; j < l.end; j += l.stride)
            give(s, shape, j, half(tutti_scratch(j), h));
        fold_along(s, shape, !h, half(tutti_scratch(r), h));
    }
    tutti_copy(s, tutti_output(r), tutti_scratch(r));
}

/* A rank gives its block to one line, and then all of that line's blocks to the other. */
static void all_gather(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, length = row_length(shape->size);

    for (int h = 0; h < AXES; h++) {
        const line l = line_through(shape, r, h);
        give_along(s, shape, h, half(tutti_input(r), h));
        for (int j = l.first; j < l.end; j += l.stride)
            tutti_copy(s, half(tutti_output(j), h), taken(shape, j, half(tutti_input(r), h)));
    }
    tutti_step(s);
    for (int h = 0; h < AXES; h++) {
        for (int j = 0; j < shape->size; j++) {
            const int relay = crossing(length, j, h, r);
            if (relay == r)
                give_along(s, shape, !h, half(tutti_output(j), h));
            else
                tutti_recv(s, relay, half(tutti_output(j), h));
        }
    }
}

static void one_shot_all_reduce(tutti_schedule *s, const tutti_shape *shape)
{
    tutti_copy(s, tutti_output(0), tutti_input(0));
    for (int k = 0; k < AXES; k++) {
        for (int h = 0; h < AXES; h++) {
            give_along(s, shape, h ^ k, half(tutti_output(0), h));
            fold_along(s, shape, h ^ k, half(tutti_output(0), h));
        }
        tutti_step(s);
    }
}

/* The root gives to one line, and each rank of that line to the line that crosses it. */
static void broadcast(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, root = shape->root, length = row_length(shape->size);

    if (r == root)
        tutti_copy(s, tutti_output(0), tutti_input(0));
    for (int h = 0; h < AXES; h++) {
        if (r == root)
            give_along(s, shape, h, half(tutti_output(0), h));
        else if (r == crossing(length, root, h, r))
            tutti_recv(s, root, half(tutti_output(0), h));
    }
    tutti_step(s);
    for (int h = 0; h < AXES; h++) {
        const int relay = crossing(length, root, h, r);
        if (r == relay)
            give_along(s, shape, !h, half(tutti_output(0), h));
        else
            tutti_recv(s, relay, half(tutti_output(0), h));
    }
    tutti_step(s);
}

/* Each line reduces to its rank on the root's line, and that line to the root. */
static void reduce(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, root = shape->root, length = row_length(shape->size);

    tutti_copy(s, tutti_output(0), tutti_input(0));
    for (int h = 0; h < AXES; h++) {
        const int relay = crossing(length, r, h, root);
        if (r == relay)
            fold_along(s, shape, h, half(tutti_output(0), h));
        else
            tutti_send(s, relay, half(tutti_output(0), h));
    }
    tutti_step(s);
    for (int h = 0; h < AXES; h++) {
        if (r == root)
            fold_along(s, shape, !h, half(tutti_output(0), h));
        else if (r == crossing(length, r, h, root))
            tutti_send(s, root, half(tutti_output(0), h));
    }
    tutti_step(s);
}

/* Each block takes the path that Broadcast takes to its owner. */
static void scatter(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, root = shape->root, length = row_length(shape->size);

    for (int h = 0; h < AXES; h++) {
        for (int j = 0; j < shape->size; j++) {
            const int relay = crossing(length, root, h, j);
            const tutti_data block = half(tutti_input(j), h);
            if (r == root)
                give(s, shape, relay, block);
            if (r == relay)
                tutti_copy(s, half(tutti_scratch(j), h), taken(shape, root, block));
        }
    }
    tutti_step(s);
    for (int h = 0; h < AXES; h++) {
        const int relay = crossing(length, root, h, r);
        const line l = line_through(shape, r, !h);
        if (r == relay)
            for (int j = l.first; j < l.end; j += l.stride)
                give(s, shape, j, half(tutti_scratch(j), h));
        tutti_copy(s, half(tutti_output(r), h), taken(shape, relay, half(tutti_scratch(r), h)));
    }
}

/* Rank r relays from its first line to its second. Scratch block j holds what goes from the rank
 * of the first that is in line with j, to that of the second. */
static void all_to_all(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, length = row_length(shape->size);

    for (int h = 0; h < AXES; h++) {
        for (int j = 0; j < shape->size; j++) {
            const int peer = crossing(length, r, h, j);
            const tutti_data block = half(tutti_input(j), h);
            give(s, shape, peer, block);
            tutti_copy(s, half(tutti_scratch(j), h), taken(shape, peer, block));
        }
    }
    tutti_step(s);
    for (int h = 0; h < AXES; h++) {
        for (int j = 0; j < shape->size; j++) {
            const int peer = crossing(length, r, !h, j);
            const tutti_data block = half(tutti_scratch(j), h);
            give(s, shape, peer, block);
            tutti_copy(s, half(tutti_output(j), h), taken(shape, peer, block));
        }
    }
}

/* A rank serves its own row, and then one row after another down its column. */
static void all_to_all_v(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size;
    const line row = line_through(shape, r, ROW);

    for (int d = 0; d < p; d += row.end - row.first) {
        for (int q = row.first; q < row.end; q++) {
            give(s, shape, (q + d) % p, tutti_input(q + d));
            tutti_copy(s, tutti_output(q - d), taken(shape, q - d, tutti_input(r)));
        }
        tutti_step(s);
    }
}

TUTTI_FAMILY("Mesh2D", {TUTTI_REDUCE_SCATTER, .expand = reduce_scatter},
             {TUTTI_ALL_GATHER, .expand = all_gather},
             {TUTTI_ALL_REDUCE, .expand = one_shot_all_reduce, .variant = "OneShot"},
             {TUTTI_ALL_REDUCE, .expand = reduce_scatter, .then = all_gather, .variant = "TwoShot"},
             {TUTTI_BROADCAST, .expand = broadcast}, {TUTTI_REDUCE, .expand = reduce},
             {TUTTI_SCATTER, .expand = scatter}, {TUTTI_ALL_TO_ALL, .expand = all_to_all},
             {TUTTI_ALL_TO_ALL_V, .expand = all_to_all_v},
             {TUTTI_BARRIER, .expand = one_shot_all_reduce});
