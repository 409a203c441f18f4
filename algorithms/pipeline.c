/* Pipeline: a ring between the hosts, and in the same steps a mesh on each, so that the traffic
 * within a host hides behind that on the network. Best for large data.
 *
 * The block of a host's i-th rank passes through the i-th rank of every other host, wrapping.
 *
 * With G hosts and a vector of n bytes, a host sends to the next:
 *
 *     ReduceScatter, AllGather   G steps    (G-1)n/G bytes, if the hosts are equal
 *     AllReduce                  2G steps   2(G-1)n/G
 */
#include <tutti/algorithm.h>

/* Folds block j of the inputs of this host into the scratch of the rank that it passes through. */
static void reduce_on_host(tutti_schedule *s, const tutti_shape *shape, int j)
{
    const int r = shape->rank, g = shape->host_of[r], m = tutti_host_size(shape, g);
    const int keeper = tutti_host_rank(shape, g, shape->place_of[j]);
    tutti_data shares[m];

    if (keeper != r) {
        tutti_send(s, keeper, tutti_input(j));
        return;
    }
    for (int i = 0; i < m; i++)
        shares[i] = tutti_from(tutti_host_rank(shape, g, i));
    shares[shape->place_of[r]] = tutti_input(j);
    tutti_fold(s, tutti_scratch(j), shares, m);
}

static void spread_on_host(tutti_schedule *s, const tutti_shape *shape, int j)
{
    const int r = shape->rank, g = shape->host_of[r];
    const int keeper = tutti_host_rank(shape, g, shape->place_of[j]);

    if (keeper != r)
        tutti_recv(s, keeper, tutti_output(j));
    for (int i = 1; keeper == r && i < tutti_host_size(shape, g); i++)
        tutti_send(s, tutti_host_rank(shape, g, shape->place_of[r] + i), tutti_output(j));
}

/* In step k this host passes on the sums of the step before, sums its shares of the blocks of host
 * g-k-1, and adds what the hosts before it have summed. */
static void reduce_scatter(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, g = shape->host_of[r];
    const int place = shape->place_of[r], m = tutti_host_size(shape, g);

    for (int k = 0; k < shape->hosts; k++) {
        for (int i = place; k > 0 && i < tutti_host_size(shape, g - k); i += m)
            tutti_send(s, tutti_host_rank(shape, g + 1, i),
                       tutti_scratch(tutti_host_rank(shape, g - k, i)));
        for (int i = 0; i < tutti_host_size(shape, g - k - 1); i++)
            reduce_on_host(s, shape, tutti_host_rank(shape, g - k - 1, i));
        for (int i = place; k > 0 && i < tutti_host_size(shape, g - k - 1); i += m) {
            const tutti_data sum = tutti_scratch(tutti_host_rank(shape, g - k - 1, i));
            tutti_reduce(s, sum, sum, tutti_from(tutti_host_rank(shape, g - 1, i)));
        }
        tutti_step(s);
    }
    tutti_copy(s, tutti_output(r), tutti_scratch(r));
}

/* In step k the blocks of host g-k go on to the next host, and spread over this one. */
static void all_gather(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, g = shape->host_of[r];
    const int place = shape->place_of[r], m = tutti_host_size(shape, g);

    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int k = 0; k < shape->hosts; k++) {
        const bool goes_on = k < shape->hosts - 1;

        for (int i = place; goes_on && i < tutti_host_size(shape, g - k); i += m)
            tutti_send(s, tutti_host_rank(shape, g + 1, i),
                       tutti_output(tutti_host_rank(shape, g - k, i)));
        for (int i = 0; i < tutti_host_size(shape, g - k); i++)
            spread_on_host(s, shape, tutti_host_rank(shape, g - k, i));
        for (int i = place; goes_on && i < tutti_host_size(shape, g - k - 1); i += m)
            tutti_recv(s, tutti_host_rank(shape, g - 1, i),
                       tutti_output(tutti_host_rank(shape, g - k - 1, i)));
        tutti_step(s);
    }
}

TUTTI_FAMILY("Pipeline", {TUTTI_REDUCE_SCATTER, .expand = reduce_scatter, .hierarchical = true},
             {TUTTI_ALL_GATHER, .expand = all_gather, .hierarchical = true});
