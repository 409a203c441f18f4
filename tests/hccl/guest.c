/* A plugin whose two versions look alike, but pass blocks round the ring in opposite directions. */
#include <tutti/algorithm.h>

#ifndef DIRECTION
#define DIRECTION 1
#endif

static void all_gather(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank;

    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int k = 0; k < shape->size - 1; k++) {
        tutti_send(s, r + DIRECTION, tutti_output(r - DIRECTION * k));
        tutti_recv(s, r - DIRECTION, tutti_output(r - DIRECTION * (k + 1)));
        tutti_step(s);
    }
}

TUTTI_FAMILY("Guest", {TUTTI_ALL_GATHER, .expand = all_gather});
