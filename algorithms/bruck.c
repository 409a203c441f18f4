/* Bruck: an AlltoAll that relays blocks, and so trades bytes for steps. Best for small blocks.
 *
 * With p ranks, K = ceil(log2 p) and n bytes in all of a rank's blocks, it takes K steps and sends
 * about Kn/2 bytes.
 */
#include <tutti/algorithm.h>

/* Slot i holds a block that travels i ranks in all, by one hop for each bit of i. It ends with the
 * block of rank r - i, so that block of the output serves as the slot. */
static tutti_data slot(int r, int i)
{
    return tutti_output(r - i);
}

static void all_to_all(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size;

    for (int i = 0; i < p; i++)
        tutti_copy(s, slot(r, i), tutti_input(r + i));
    for (int d = 1; d < p; d *= 2) {
        for (int i = d; i < p; i++) /* sends in a row share a packet */
            if (i & d)
                tutti_send(s, r + d, slot(r, i));
        for (int i = d; i < p; i++)
            if (i & d)
                tutti_recv(s, r - d, slot(r, i));
        tutti_step(s);
    }
}

TUTTI_FAMILY("Bruck", {TUTTI_ALL_TO_ALL, .expand = all_to_all});
