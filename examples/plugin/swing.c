/* Swing, as a plugin that is built outside Tutti's tree:
 *
 *     cc -shared -fPIC $(pkg-config --cflags tutti) swing.c -o swing.so
 *     tutti check ./swing.so
 *     TUTTI_PLUGIN_PATH=. tutti bench allreduce -n 4 --alg swing
 *
 * It halves and doubles like RHD, but its peers swing from side to side, and so lie about two
 * thirds as far away on a ring or torus. With p = 2^K ranks and blocks of b bytes, ReduceScatter
 * and AllGather take K steps and send (p-1)b bytes; AllReduce is one after the other.
 */
#include <tutti/algorithm.h>

/* Even ranks go 1, -1, 3, -5, 11 ... ahead in steps 0, 1, 2 ..., and odd ones as far back. */
static int peer_of(int r, int k)
{
    int distance = 1;

    while (k-- > 0)
        distance = 1 - 2 * distance;
    return r % 2 == 0 ? r + distance : r - distance;
}

/* The i-th rank that r reaches after step k. Each bit of i says whether to take one step. */
static int reached(int r, int k, int i)
{
    for (k++; i > 0; k++, i /= 2)
        if (i % 2 == 1)
            r = peer_of(r, k);
    return r;
}

/* K, or else 0 after declining. */
static int count_steps(tutti_schedule *s, int p)
{
    int steps = 0;

    while (1 << steps < p)
        steps++;
    if (1 << steps == p)
        return steps;
    tutti_decline(s, "needs a power of two");
    return 0;
}

/* A rank hands its peer the blocks of all the ranks that the peer will still reach. */
static void reduce_scatter(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size, steps = count_steps(s, p);

    tutti_copy(s, tutti_blocks(tutti_scratch(0), p), tutti_blocks(tutti_input(0), p));
    for (int k = 0; k < steps; k++) {
        const int peer = peer_of(r, k);

        for (int i = 0; i < p >> (k + 1); i++) {
            const tutti_data sum = tutti_scratch(reached(r, k, i));

            tutti_send(s, peer, tutti_scratch(reached(peer, k, i)));
            tutti_reduce(s, sum, sum, tutti_from(peer));
        }
        tutti_step(s);
    }
    tutti_copy(s, tutti_output(r), tutti_scratch(r));
}

/* The same, backwards. */
static void all_gather(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size, steps = count_steps(s, p);

    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int k = steps - 1; k >= 0; k--) {
        const int peer = peer_of(r, k);

        for (int i = 0; i < p >> (k + 1); i++) {
            tutti_send(s, peer, tutti_output(reached(r, k, i)));
            tutti_recv(s, peer, tutti_output(reached(peer, k, i)));
        }
        tutti_step(s);
    }
}

TUTTI_FAMILY("Swing", {.op = TUTTI_REDUCE_SCATTER, .expand = reduce_scatter},
             {.op = TUTTI_ALL_GATHER, .expand = all_gather});
