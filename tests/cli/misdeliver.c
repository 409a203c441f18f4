/* misdeliver.c - a family whose schedules run to their end, but give the wrong result. It shows
 * whether tutti bench notices. */
#include <tutti/algorithm.h>

/* AllGather and AlltoAll: the block from k ranks back lands where that from k ranks on belongs. */
static void mirror(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank;

    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int k = 1; k < shape->size; k++) {
        tutti_send(s, r + k, tutti_input(r + k));
        tutti_recv(s, r - k, tutti_output(r + k));
    }
}

/* Every rank gets the root's own block. */
static void scatter(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank;

    if (r != shape->root) {
        tutti_recv(s, shape->root, tutti_output(r));
        return;
    }
    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int k = 1; k < shape->size; k++)
        tutti_send(s, r + k, tutti_input(r));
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
        tutti_recv(s, r - k, tutti_output(r + k));
}

/* The halves arrive exchanged. */
static void broadcast(tutti_schedule *s, const tutti_shape *shape)
{
    for (int half = 0; half < 2; half++) {
        const tutti_data own = tutti_part(tutti_input(0), half, 2);

        if (shape->rank != shape->root) {
            tutti_recv(s, shape->root, tutti_part(tutti_output(0), half + 1, 2));
            continue;
        }
        tutti_copy(s, tutti_part(tutti_output(0), half, 2), own);
        for (int k = 1; k < shape->size; k++)
            tutti_send(s, shape->rank + k, own);
    }
}

/* A block would not fit another's place, so again its halves are exchanged. */
static void all_gather_v(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank;

    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int k = 1; k < shape->size; k++) {
        for (int half = 0; half < 2; half++) {
            tutti_send(s, r + k, tutti_part(tutti_input(r), half, 2));
            tutti_recv(s, r - k, tutti_part(tutti_output(r - k), half + 1, 2));
        }
    }
}

/* A rank keeps what it should send. On two ranks, tutti bench makes both ways equally long. */
static void all_to_all_v(tutti_schedule *s, const tutti_shape *shape)
{
    if (shape->size == 2)
        tutti_copy(s, tutti_blocks(tutti_output(0), 2), tutti_blocks(tutti_input(0), 2));
    else
        tutti_decline(s, "needs two ranks");
}

/* The reductions, and so the Barrier, ignore the other ranks. */
static void alone(tutti_schedule *s, const tutti_shape *shape)
{
    tutti_copy(s, tutti_output(shape->rank), tutti_input(shape->rank));
}

TUTTI_FAMILY("Misdeliver", {TUTTI_ALL_GATHER, .expand = mirror},
             {TUTTI_ALL_TO_ALL, .expand = mirror}, {TUTTI_SCATTER, .expand = scatter},
             {TUTTI_GATHER, .expand = gather}, {TUTTI_BROADCAST, .expand = broadcast},
             {TUTTI_ALL_REDUCE, .expand = alone}, {TUTTI_REDUCE_SCATTER, .expand = alone},
             {TUTTI_REDUCE, .expand = alone}, {TUTTI_ALL_GATHER_V, .expand = all_gather_v},
             {TUTTI_ALL_TO_ALL_V, .expand = all_to_all_v});
