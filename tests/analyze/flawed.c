/* A plugin with sound algorithms, one that deadlocks from 4 ranks on, and one of no use. */
#include <tutti/algorithm.h>

static void ring(tutti_schedule *s, const tutti_shape *shape, bool sends_first)
{
    const int r = shape->rank;

    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int k = 0; k < shape->size - 1; k++) {
        tutti_send(s, r + 1, tutti_output(r - k));
        if (sends_first)
            tutti_step(s);
        tutti_recv(s, r - 1, tutti_output(r - k - 1));
        tutti_step(s);
    }
}

static void sound(tutti_schedule *s, const tutti_shape *shape)
{
    ring(s, shape, false);
}

static void stuck(tutti_schedule *s, const tutti_shape *shape)
{
    ring(s, shape, shape->size >= 4);
}

static void picky(tutti_schedule *s, const tutti_shape *shape)
{
    if (shape->size != 200)
        tutti_decline(s, "needs 200 ranks");
    ring(s, shape, false);
}

/* Sends two fifths of the vector, then the rest. */
static void broadcast(tutti_schedule *s, const tutti_shape *shape)
{
    const tutti_data parts[] = {tutti_parts(tutti_output(0), 0, 2, 5),
                                tutti_parts(tutti_output(0), 2, 5, 5)};

    if (shape->rank == shape->root)
        tutti_copy(s, tutti_output(0), tutti_input(0));
    for (int i = 0; i < 2; i++) {
        for (int k = 1; shape->rank == shape->root && k < shape->size; k++)
            tutti_send(s, shape->root + k, parts[i]);
        if (shape->rank != shape->root)
            tutti_recv(s, shape->root, parts[i]);
        tutti_step(s);
    }
}

static void brittle(tutti_schedule *s, const tutti_shape *shape)
{
    if (shape->size == 200)
        __builtin_trap();
    sound(s, shape);
}

TUTTI_FAMILY("Flawed", {TUTTI_ALL_GATHER, .expand = sound},
             {TUTTI_ALL_GATHER, .expand = stuck, .variant = "Stuck"},
             {TUTTI_ALL_GATHER, .expand = picky, .variant = "Picky"},
             {TUTTI_ALL_GATHER, .expand = brittle, .variant = "Brittle"},
             {TUTTI_BROADCAST, .expand = broadcast});
