/* NHR_V1: rings along the rows and columns of a grid. It has fewer steps than Ring and only four
 * neighbours, but NHR, which shares nothing with it but the name, has fewer steps still.
 *
 * The p ranks fill R rows of C, one row after another. If no such grid is near enough to a square,
 * the first rows have an extra rank at their end, which adds up to a step to each ring. With a
 * vector of n bytes and blocks of b = n/p, the busiest rank sends:
 *
 *     ReduceScatter, AllGather   R+C-2 steps      (p-1)b bytes
 *     AllReduce                  2(R+C-2) steps   2(p-1)b
 *     Broadcast                  R+2C-3 steps     about 2n
 */
#include <tutti/algorithm.h>

/* ---- Rings ---- */

typedef struct member {
    int rank;
    tutti_data slice; /* the one that it owns, which may be empty */
} member;

typedef struct ring {
    const member *members;
    int size, me; /* a rank that is in no ring has one of size 0 */
    int steps;    /* those of the longest ring that runs beside this one */
} ring;

/* The member that many places ahead of this rank. */
static member ahead(const ring *g, int places)
{
    return g->members[(g->me + places + g->size) % g->size];
}

static void ring_reduce_scatter(tutti_schedule *s, const ring *g)
{
    for (int k = 0; k < g->steps; k++) {
        if (k < g->size - 1) {
            const tutti_data sum = ahead(g, -k - 2).slice;
            tutti_send(s, ahead(g, 1).rank, ahead(g, -k - 1).slice);
            tutti_reduce(s, sum, sum, tutti_from(ahead(g, -1).rank));
        }
        tutti_step(s);
    }
}

static void ring_all_gather(tutti_schedule *s, const ring *g)
{
    for (int k = 0; k < g->steps; k++) {
        if (k < g->size - 1) {
            tutti_send(s, ahead(g, 1).rank, ahead(g, -k).slice);
            tutti_recv(s, ahead(g, -1).rank, ahead(g, -k - 1).slice);
        }
        tutti_step(s);
    }
}

/* From the member t places behind this rank. The farthest slice leaves first. */
static void ring_scatter(tutti_schedule *s, const ring *g, int t)
{
    for (int k = 0; k < g->steps; k++) {
        if (k < g->size - 1 && t <= k)
            tutti_send(s, ahead(g, 1).rank, ahead(g, -k - 1).slice);
        if (k < g->size - 1 && t > 0 && t <= k + 1)
            tutti_recv(s, ahead(g, -1).rank, ahead(g, -k - 2).slice);
        tutti_step(s);
    }
}

/* From the member t places behind this rank. */
static void ring_broadcast(tutti_schedule *s, const ring *g, int t, tutti_data data)
{
    for (int k = 0; k < g->steps; k++) {
        if (k < g->size - 1 && t == k)
            tutti_send(s, ahead(g, 1).rank, data);
        if (k < g->size - 1 && t == k + 1)
            tutti_recv(s, ahead(g, -1).rank, data);
        tutti_step(s);
    }
}

/* ---- The grid ---- */

typedef struct grid {
    int rows, columns, extras;
    int y, x; /* the place of one rank; an extra one has x = columns */
} grid;

static int rank_at(const grid *g, int y, int x)
{
    return y * g->columns + (y < g->extras ? y : g->extras) + x;
}

static int row_length(const grid *g, int y)
{
    return g->columns + (y < g->extras);
}

static int count_columns(int p)
{
    int side = 1, divisor = 1;

    for (int a = 2; a * a <= p; a++) {
        side = a;
        if (p % a == 0)
            divisor = a;
    }
    return p / divisor < divisor + 5 ? p / divisor : side;
}

static grid grid_of(int p, int rank)
{
    const int columns = count_columns(p), extras = p % columns;
    const int y = rank < extras * (columns + 1) ? rank / (columns + 1) : (rank - extras) / columns;
    grid g = {.rows = p / columns, .columns = columns, .extras = extras, .y = y};

    g.x = rank - rank_at(&g, y, 0);
    return g;
}

/* ---- Operators on blocks ---- */

/* A member owns the blocks of its whole row. The extra rank of row i joins column i with none. */
static ring column_of_blocks(const grid *g, member *members, tutti_space space)
{
    const bool is_extra = g->x == g->columns;
    const int x = is_extra ? g->y : g->x;

    for (int y = 0; y < g->rows; y++) {
        const tutti_data first = tutti_block_of(space, rank_at(g, y, 0));
        members[y] = (member){rank_at(g, y, x), tutti_blocks(first, row_length(g, y))};
    }
    members[g->rows] = (member){rank_at(g, x, g->columns), tutti_blocks(tutti_output(0), 0)};
    return (ring){members, g->rows + (x < g->extras), is_extra ? g->rows : g->y,
                  g->rows - 1 + (g->extras > 0)};
}

static ring row_of_blocks(const grid *g, member *members, tutti_space space)
{
    for (int x = 0; x < row_length(g, g->y); x++)
        members[x] = (member){rank_at(g, g->y, x), tutti_block_of(space, rank_at(g, g->y, x))};
    return (ring){members, row_length(g, g->y), g->x, g->columns - 1 + (g->extras > 0)};
}

static void reduce_scatter(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size;
    const grid g = grid_of(p, r);
    const int last = g.columns - 1;
    member in_column[g.rows + 1], in_row[g.columns + 1];
    const ring column = column_of_blocks(&g, in_column, TUTTI_SCRATCH);
    ring row = row_of_blocks(&g, in_row, TUTTI_SCRATCH);

    tutti_copy(s, tutti_blocks(tutti_scratch(0), p), tutti_blocks(tutti_input(0), p));
    ring_reduce_scatter(s, &column);

    /* An extra rank has no share left to add, so the one before it reduces the blocks of both. */
    in_row[last].slice = tutti_blocks(in_row[last].slice, row.size - last);
    row.size = g.x > last ? 0 : g.columns;
    row.steps = last;
    ring_reduce_scatter(s, &row);

    if (g.x == last && g.y < g.extras)
        tutti_send(s, r + 1, tutti_scratch(r + 1));
    if (g.x > last)
        tutti_recv(s, r - 1, tutti_scratch(r));
    tutti_copy(s, tutti_output(r), tutti_scratch(r));
}

static void all_gather(tutti_schedule *s, const tutti_shape *shape)
{
    const grid g = grid_of(shape->size, shape->rank);
    member in_column[g.rows + 1], in_row[g.columns + 1];
    const ring column = column_of_blocks(&g, in_column, TUTTI_OUTPUT);
    const ring row = row_of_blocks(&g, in_row, TUTTI_OUTPUT);

    tutti_copy(s, tutti_output(shape->rank), tutti_input(shape->rank));
    ring_all_gather(s, &row);
    ring_all_gather(s, &column);
}

/* ---- Operators on a vector, which has one slice for each full column ---- */

static tutti_data slice_of(const grid *g, int x)
{
    return tutti_blocks(tutti_part(tutti_output(0), x, g->columns), x < g->columns ? 1 : 0);
}

static ring row_of_slices(const grid *g, member *members)
{
    for (int x = 0; x < row_length(g, g->y); x++)
        members[x] = (member){rank_at(g, g->y, x), slice_of(g, x)};
    return (ring){members, row_length(g, g->y), g->x, g->columns - 1 + (g->extras > 0)};
}

static ring column_of_slices(const grid *g, member *members)
{
    for (int y = 0; y < g->rows; y++)
        members[y] = (member){rank_at(g, y, g->x), tutti_part(slice_of(g, g->x), y, g->rows)};
    return (ring){members, g->x < g->columns ? g->rows : 0, g->y, g->rows - 1};
}

static void all_reduce(tutti_schedule *s, const tutti_shape *shape)
{
    const grid g = grid_of(shape->size, shape->rank);
    member in_column[g.rows], in_row[g.columns + 1];
    const ring row = row_of_slices(&g, in_row), column = column_of_slices(&g, in_column);

    tutti_copy(s, tutti_output(0), tutti_input(0));
    ring_reduce_scatter(s, &row);
    ring_reduce_scatter(s, &column);
    ring_all_gather(s, &column);
    ring_all_gather(s, &row);
}

static void broadcast(tutti_schedule *s, const tutti_shape *shape)
{
    const grid g = grid_of(shape->size, shape->rank), root = grid_of(shape->size, shape->root);
    member in_column[g.rows], in_row[g.columns + 1];
    const ring row = row_of_slices(&g, in_row), column = column_of_slices(&g, in_column);
    const ring no_row = {.steps = row.steps};

    if (shape->rank == shape->root)
        tutti_copy(s, tutti_output(0), tutti_input(0));
    ring_scatter(s, g.y == root.y ? &row : &no_row, (g.x - root.x + row.size) % row.size);
    ring_broadcast(s, &column, (g.y - root.y + g.rows) % g.rows, slice_of(&g, g.x));
    ring_all_gather(s, &row);
}

TUTTI_FAMILY("NHR_V1", {TUTTI_REDUCE_SCATTER, .expand = reduce_scatter},
             {TUTTI_ALL_GATHER, .expand = all_gather}, {TUTTI_ALL_REDUCE, .expand = all_reduce},
             {TUTTI_BROADCAST, .expand = broadcast});
