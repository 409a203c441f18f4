/* Pairwise: an AlltoAll in which a rank sends to one peer and receives from one at a time. No rank
 * is ever flooded, so it is best for large blocks.
 *
 * With p ranks it takes p-1 steps, and sends each block once.
 */
#include <tutti/algorithm.h>

static void all_to_all(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank;

    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int k = 1; k < shape->size; k++) {
        tutti_send(s, r + k, tutti_input(r + k));
        tutti_recv(s, r - k, tutti_output(r - k));
        tutti_step(s);
    }
}

TUTTI_FAMILY("Pairwise", {TUTTI_ALL_TO_ALL_V, .expand = all_to_all});
