/* The simulator's steps and bytes against the closed forms of each family.
 *
 * There are p ranks and n bytes in the whole vector. Bytes are those that the busiest rank sends,
 * or receives if that is more. Sizes are such that every cut falls between elements.
 */
#include "rig.h"

#include <math.h>

typedef struct form {
    int steps;
    double bytes; /* as a multiple of n. With no steps, the form is not for this p */
} form;

static int log_up(int p, int radix)
{
    return p > 1 ? 1 + log_up((p + radix - 1) / radix, radix) : 0;
}

static double others(int p)
{
    return (p - 1.0) / p;
}

static form twice(form f)
{
    return (form){2 * f.steps, 2 * f.bytes};
}

/* ---- Flat families ---- */

static form direct(int p)
{
    return (form){1, others(p)};
}

static form one_shot(int p)
{
    return (form){1, p - 1};
}

static form ring(int p)
{
    return (form){p - 1, others(p)};
}

static form chain(int p)
{
    return (form){p - 1, 1};
}

static form chunks_then_mesh(int p)
{
    return (form){p, 2 * others(p)};
}

static form halving(int p)
{
    return (form){log_up(p, 2), others(p)};
}

static form halving_evenly(int p)
{
    return p & (p - 1) ? (form){0} : halving(p);
}

static form quartering(int p)
{
    return (form){log_up(p, 4), others(p)};
}

static form binomial_tree(int p)
{
    return (form){log_up(p, 2), log_up(p, 2)};
}

/* Ranks beyond a power of two hand their vector over first, and get the result last. */
static form with_surplus(int p, form core)
{
    return p & (p - 1) ? (form){core.steps + 2, core.bytes + 1} : core;
}

static int power_of_two_in(int p)
{
    return p > 1 ? 2 * power_of_two_in(p / 2) : 1;
}

static form halving_doubling(int p)
{
    return with_surplus(p, twice(halving(power_of_two_in(p))));
}

static form recursive_doubling(int p)
{
    return with_surplus(p, binomial_tree(power_of_two_in(p)));
}

/* The block in slot i moves once for each bit of i. */
static form bruck(int p)
{
    int moves = 0;

    for (unsigned slot = 0; slot < (unsigned)p; slot++)
        moves += __builtin_popcount(slot);
    return (form){log_up(p, 2), (double)moves / p};
}

/* Rows and columns together of the squarest full grid, or 0 if it is long and thin. */
static int sides_of_grid(int p)
{
    int rows = (int)sqrt(p);

    while (p % rows)
        rows--;
    return rows > 1 && p / rows - rows < 5 ? rows + p / rows : 0;
}

static form grid_of_meshes(int p)
{
    return (form){sides_of_grid(p) ? 2 : 0, others(p)};
}

static form grid_one_shot(int p)
{
    return (form){sides_of_grid(p) ? 2 : 0, sides_of_grid(p) - 2};
}

static form grid_of_rings(int p)
{
    return (form){sides_of_grid(p) ? sides_of_grid(p) - 2 : 0, others(p)};
}

static const struct flat {
    const char *algorithm; /* what follows Sole in an executor's name */
    form (*form_for)(int p);
    const char *once, *twice; /* the operators that cost so much, and those that cost double */
} flats[] = {
    {"Mesh", direct, "ReduceScatter AllGather Scatter Gather AlltoAll", ""},
    {"Mesh", one_shot, "Broadcast Reduce", ""},
    {"MeshOneShot", one_shot, "AllReduce", ""},
    {"MeshTwoShot", direct, "", "AllReduce"},
    {"MeshStrict", direct, "ReduceScatter", "AllReduce"},
    {"MeshChunk", ring, "ReduceScatter", ""},
    {"MeshChunkTwoShot", chunks_then_mesh, "AllReduce", ""},
    {"Mesh2D", grid_of_meshes, "ReduceScatter AllGather", ""},
    {"Mesh2DTwoShot", grid_of_meshes, "", "AllReduce"},
    {"Mesh2DOneShot", grid_one_shot, "AllReduce", ""},
    {"Ring", ring, "ReduceScatter AllGather Scatter", "AllReduce"},
    {"Ring", chain, "Broadcast Reduce", ""},
    {"RHD", halving_evenly, "ReduceScatter AllGather", "Reduce"},
    {"RHD", halving_doubling, "AllReduce", ""},
    {"RHD", binomial_tree, "Broadcast", ""},
    {"NHR", halving, "ReduceScatter AllGather Scatter Gather", "AllReduce Broadcast Reduce"},
    {"NB", halving, "ReduceScatter AllGather Scatter", "AllReduce Broadcast"},
    {"NBTree", binomial_tree, "Broadcast", ""},
    {"NHR_V1", grid_of_rings, "ReduceScatter AllGather", "AllReduce"},
    {"Circulant", halving, "ReduceScatter AllGather", "AllReduce"},
    {"RecursiveDoubling", recursive_doubling, "AllReduce", ""},
    {"KNomial", quartering, "ReduceScatter AllGather", "AllReduce"},
    {"Star", direct, "Scatter Gather", ""},
    {"Star", one_shot, "Broadcast Reduce", ""},
    {"Pairwise", ring, "AlltoAll", ""},
    {"Bruck", bruck, "AlltoAll", ""},
};

static bool is_as(const tutti_sim_layer *got, form want, double n)
{
    if (got->steps == want.steps && got->rank_bytes == round(want.bytes * n))
        return true;
    tap_note("%d steps and %.0f bytes, not %d and %.0f", got->steps, got->rank_bytes, want.steps,
             want.bytes * n);
    return false;
}

static bool holds_on(const char *name, int p, form want)
{
    const double n = 8.0 * p * (p - 1) * power_of_two_in(p);
    tutti_machine machine = machine_of(1, 1, p);
    tutti_sim_call call = call_of(name, &machine, n);

    call.root = tutti_is_rooted(&tutti_operators[call.executor->algorithm->op]) ? p / 3 : 0;
    const tutti_sim_result result = result_of(&machine, call);
    tutti_topology_free(&machine.topology);
    if (is_as(&result.layers[0], want, n) && result.steps == want.steps)
        return true;
    tap_note("on %d ranks, in a plan of %d steps", p, result.steps);
    return false;
}

static void test_flat(const struct flat *flat, const char *operators, bool is_double)
{
    static const int sizes[] = {2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 16, 17, 20};
    char op[32], name[96];

    for (int length; sscanf(operators, "%31s%n", op, &length) == 1; operators += length) {
        int tried = 0, held = 0;

        snprintf(name, sizeof name, "Host%sSole%s", op, flat->algorithm);
        for (size_t i = 0; i < TUTTI_COUNT(sizes); i++) {
            const form want = flat->form_for(sizes[i]);
            tried += want.steps > 0;
            held += want.steps > 0 && holds_on(name, sizes[i], is_double ? twice(want) : want);
        }
        tap_ok(tried > 0 && held == tried, "%s has its steps and bytes on %d sizes", name, tried);
    }
}

/* ---- Hierarchies ---- */

/* Large vectors are cut between cache lines. */
static const double n = 64.0 * 16 * 9 * 25;

static form share_of(form f, int parts)
{
    return (form){f.steps, f.bytes / parts};
}

/* On even hosts all ranks are alike, so the other counts follow from one rank's. */
static void expect_layers(const char *name, const int shape[3], const form *want)
{
    tutti_machine machine = machine_of(shape[0], shape[1], shape[2]);
    const tutti_sim_result result = result_of(&machine, call_of(name, &machine, n));
    bool held = true;

    for (int i = 0; i < (shape[0] > 1 ? 3 : 2); i++) {
        const tutti_sim_layer *layer = &result.layers[i];
        held &= is_as(layer, want[i], n) && layer->host_bytes == layer->rank_bytes * shape[2] &&
                layer->bytes == layer->rank_bytes * machine.ranks;
    }
    tap_ok(held, "%s has its steps and bytes in each layer of %dx%dx%d", name, shape[0], shape[1],
           shape[2]);
    tutti_topology_free(&machine.topology);
}

static void test_two_levels(int hosts, int m)
{
    const int shape[] = {1, hosts, m};
    const form outer = share_of(halving(hosts), m);
    const form piped[] = {{hosts, others(m)}, share_of(ring(hosts), m)};

    expect_layers("HostReduceScatterSequenceMeshNHR", shape, (form[]){direct(m), outer});
    expect_layers("HostAllGatherSequenceRingNB", shape, (form[]){ring(m), outer});
    expect_layers("HostAllReduceSequenceMeshNHR", shape, (form[]){twice(direct(m)), twice(outer)});
    expect_layers("HostAllReduceSequenceNHRMeshOneShot", shape,
                  (form[]){twice(halving(m)), share_of(one_shot(hosts), m)});
    expect_layers("HostAllReduceSoleAHC", shape, (form[]){twice(direct(m)), twice(outer)});
    expect_layers("HostAllReduceSoleAHC_BROKE", shape, (form[]){twice(direct(m)), twice(outer)});
    expect_layers("HostAllGatherSolePipeline", shape, piped);
    expect_layers("HostAllReduceSolePipeline", shape, (form[]){twice(piped[0]), twice(piped[1])});
    expect_layers("HostAllGatherSoleMesh", shape,
                  (form[]){share_of(direct(m), hosts), direct(hosts)});
}

static void test_three_levels(int pods, int hosts, int m)
{
    const int shape[] = {pods, hosts, m};
    const form half[] = {direct(m), share_of(ring(hosts), m), share_of(halving(pods), m * hosts)};

    expect_layers("HostAllGatherSequenceMeshRingNHR", shape, half);
    expect_layers("HostAllReduceSequenceMeshRingNHR", shape,
                  (form[]){twice(half[0]), twice(half[1]), twice(half[2])});
}

/* Hosts of 2, 3 and 5 ranks, out of order. The largest is busiest within, the smallest without. */
static void test_uneven_hosts(const char *name)
{
    static const int hosts[] = {0, 1, 2, 2, 1, 0, 2, 2, 1, 2};
    tutti_machine machine = machine_on(hosts, TUTTI_COUNT(hosts), 3);
    const tutti_sim_result result = result_of(&machine, call_of(name, &machine, n));

    tap_ok(is_as(&result.layers[0], twice(direct(5)), n) &&
               is_as(&result.layers[1], twice(share_of(halving(3), 2)), n),
           "%s has its steps and bytes on uneven hosts", name);
    tap_is((long long)result.layers[1].bytes, (long long)n * 4, "each of which sends 4/3 of n");
    tutti_topology_free(&machine.topology);
}

/* Of a host's ranks, only the last sends to another host. */
static void test_ring_over_hosts(void)
{
    tutti_machine machine = machine_of(1, 3, 4);
    tutti_sim_call call = call_of("HostAllGatherSoleRing", &machine, n);
    const long long sent = (long long)n / 12 * 11;
    tutti_sim_result result = result_of(&machine, call);

    tap_is((long long)result.layers[1].host_bytes, sent, "a flat ring loads a NIC as one rank");
    tap_is((long long)result.layers[1].messages, 3LL * 11, "with 3 messages in each step");
    tap_is((long long)result.layers[0].messages, 9LL * 11, "while 9 stay within hosts");

    call.tile_bytes = 8000; /* of a block of 19,200 */
    result = result_of(&machine, call);
    tap_is((long long)result.passes, 3, "a block of 2.4 tiles takes 3 passes");
    tap_is((long long)result.layers[1].messages, 3LL * 3 * 11, "each of which has those messages");
    tap_ok(is_as(&result.layers[1], ring(12), n), "and the bytes are the same");
    tutti_topology_free(&machine.topology);
}

int main(void)
{
    for (size_t i = 0; i < TUTTI_COUNT(flats); i++) {
        test_flat(&flats[i], flats[i].once, false);
        test_flat(&flats[i], flats[i].twice, true);
    }
    test_two_levels(2, 2);
    test_two_levels(5, 3);
    test_two_levels(12, 6); /* enough for the plans to be made on several threads */
    test_three_levels(2, 2, 2);
    test_three_levels(5, 3, 4);
    test_uneven_hosts("HostAllReduceSoleAHC");
    test_uneven_hosts("HostAllReduceSequenceMeshNHR");
    test_ring_over_hosts();
    return tap_done();
}
