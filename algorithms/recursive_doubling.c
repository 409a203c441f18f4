/* RecursiveDoubling: an AllReduce that exchanges the whole vector along each edge of a hypercube.
 * It takes half the steps of ReduceScatter and AllGather, so it is best for small data between
 * hosts.
 *
 * With p ranks, L = floor(log2 p) and a vector of n bytes, it takes L steps and sends Ln bytes. If
 * p is no power of two, it takes 2 steps and n bytes more.
 */
#include <tutti/algorithm.h>

/* The cube has q corners, and e ranks are left over. So the first 2e ranks pair up, and the even
 * one of a pair stands for both. */
static void all_reduce(tutti_schedule *s, const tutti_shape *shape)
{
    const tutti_data sum = tutti_output(0);
    int q = 1;

    while (2 * q <= shape->size)
        q *= 2;
    const int r = shape->rank, e = shape->size - q, corner = r < 2 * e ? r / 2 : r - e;
    const bool sits_out = r < 2 * e && r % 2 == 1, stands_in = r < 2 * e && r % 2 == 0;

    tutti_copy(s, sum, tutti_input(0));
    if (sits_out)
        tutti_send(s, r - 1, sum);
    if (stands_in)
        tutti_reduce(s, sum, sum, tutti_from(r + 1));
    if (e > 0)
        tutti_step(s);

    for (int d = 1; d < q; d *= 2) {
        const int other = corner ^ d, peer = other < e ? 2 * other : other + e;

        if (!sits_out) {
            tutti_send(s, peer, sum);
            tutti_reduce(s, sum, sum, tutti_from(peer));
        }
        tutti_step(s);
    }

    if (stands_in)
        tutti_send(s, r + 1, sum);
    if (sits_out)
        tutti_recv(s, r - 1, sum);
    if (e > 0)
        tutti_step(s);
}

TUTTI_FAMILY("RecursiveDoubling", {TUTTI_ALL_REDUCE, .expand = all_reduce});
