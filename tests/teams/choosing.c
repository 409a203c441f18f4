/* What the selector chooses on made-up clusters, judged by the schedules of all ranks. */
#include "analyze/forecast.h"
#include "plan/plan.h"
#include "select/selector.h"
#include "setting.h"

#include <string.h>

enum { KIB = 1 << 10, MIB = 1 << 20, MOST_RANKS = 256, ONE_POD = MOST_RANKS };

typedef struct cluster {
    const char *name;
    int ranks, cpus;
    int run, hosts; /* ranks are dealt to the hosts in runs of this length */
    int hosts_in_pod;
    bool lacks_shm;
} cluster;

/* Of the busiest host, pod or rank. Bytes are in blocks. */
typedef struct usage {
    double leaves[2]; /* by layer */
    int peers;
} usage;

static tutti_registry families;

static tutti_selector selector_for(const cluster *c)
{
    int hosts[MOST_RANKS];
    tutti_machine machine = {c->ranks, c->cpus, .packet_bytes = 256 * KIB, .window_bytes = MIB / 2};

    for (int rank = 0; rank < c->ranks; rank++)
        hosts[rank] = rank / c->run % c->hosts;
    machine.topology = topology_of(hosts, c->ranks, c->hosts_in_pod);
    tutti_machine_assume(&machine, !c->lacks_shm);

    tutti_selector selector = {.machine = machine};
    require(tutti_registry_copy(&selector.registry, &families));
    return selector;
}

static void close_selector(tutti_selector *selector)
{
    tutti_topology_free(&selector->machine.topology);
    tutti_selector_close(selector);
}

static const tutti_executor *choose(tutti_selector *selector, tutti_operator op, uint64_t bytes)
{
    tutti_choice choice;

    require(tutti_select(selector, (tutti_question){op, .block_bytes = bytes}, &choice));
    return choice.executor;
}

static double blocks_leaving(const tutti_plan *plan, const int *instances, int rank)
{
    double sum = 0;

    for (const tutti_task *t = plan->tasks.at; t < plan->tasks.at + plan->tasks.count; t++)
        if (t->sink.space == TUTTI_PEER && instances[t->sink.index] != instances[rank])
            sum += (double)(t->span.to - t->span.from) / TUTTI_WHOLE;
    return sum;
}

static usage usage_of(const tutti_algorithm *algorithm, const tutti_topology *topology)
{
    double leaves[2][MOST_RANKS] = {0};
    usage most = {0};

    for (int rank = 0; rank < topology->size; rank++) {
        const tutti_shape shape = tutti_shape_in(topology, rank, topology->size, 0);
        tutti_plan plan;

        require(tutti_plan_make(algorithm, &shape, TUTTI_APART, &plan));
        most.peers = TUTTI_MAX(most.peers, (int)plan.peers.count);
        for (int layer = 0; layer < topology->layers - 1; layer++) {
            const int *instances = tutti_instances_at(topology, layer);
            leaves[layer][instances[rank]] += blocks_leaving(&plan, instances, rank);
            most.leaves[layer] = TUTTI_MAX(most.leaves[layer], leaves[layer][instances[rank]]);
        }
        tutti_plan_free(&plan);
    }
    return most;
}

static usage usage_of_choice(tutti_selector *selector, tutti_operator op, uint64_t bytes)
{
    const tutti_executor *executor = choose(selector, op, bytes);
    const usage u = usage_of(executor->algorithm, &selector->machine.topology);

    tap_note("%s: %.3f blocks leave a host and %.3f a pod; %d peers", executor->name, u.leaves[0],
             u.leaves[1], u.peers);
    return u;
}

/* Each of G hosts or pods must send (G-1)/G of the vector, and twice that in AllReduce. */
static void test_bytes(const cluster *c)
{
    tutti_selector selector = selector_for(c);
    const tutti_topology *topology = &selector.machine.topology;
    const int layer = topology->layers - 2;
    const double least = 1 - 1.0 / topology->counts[layer];

    tap_ok(usage_of_choice(&selector, TUTTI_ALL_REDUCE, 16 * MIB).leaves[layer] < 2.2 * least,
           "on %s, a large AllReduce spares the outermost links", c->name);
    for (int op = TUTTI_ALL_GATHER; op <= TUTTI_REDUCE_SCATTER; op++)
        tap_ok(usage_of_choice(&selector, op, MIB).leaves[layer] < 1.1 * least * c->ranks,
               "and so does %s", tutti_operators[op].name);
    close_selector(&selector);
}

static void test_many_ranks(const cluster *c)
{
    tutti_selector selector = selector_for(c);
    int entered = 0, profiled = 0;

    tap_ok(usage_of_choice(&selector, TUTTI_ALL_REDUCE, 8).peers <= 2 * 8,
           "on %s, a small AllReduce has at most 2 log n peers", c->name);
    for (const tutti_candidate *k = selector.ledger.candidates[TUTTI_ALL_REDUCE]; k; k = k->next) {
        entered++;
        profiled += k->is_profiled;
    }
    tap_ok(3 * profiled <= entered, "and few algorithms are profiled: %d of %d", profiled, entered);
    close_selector(&selector);
}

/* Otherwise an algorithm could lose unseen that would have won. */
static bool bound_holds(const tutti_executor *executor, const tutti_machine *machine)
{
    tutti_traffic sketch;
    tutti_profile profile;

    require(tutti_sketch_forecast(executor->algorithm, machine, &sketch));
    require(tutti_profile_make(executor->algorithm, machine, 0, &profile));
    const uint64_t tile = tutti_tile_bytes(&profile, machine, 0);
    for (uint64_t bytes = 1; bytes < UINT64_C(1) << 40; bytes *= 32)
        if (tutti_least_cost(executor->algorithm->op, &sketch, machine, bytes) >
            tutti_cost(executor, &profile, machine, tile, bytes).total)
            return false;
    return true;
}

static void test_bounds(const cluster *c)
{
    tutti_selector selector = selector_for(c);
    int broken = 0;

    for (size_t i = 0; i < selector.registry.plugins.count; i++) {
        const tutti_plugin *plugin = selector.registry.plugins.at[i];
        for (size_t k = 0; k < plugin->executors.count; k++)
            broken += !bound_holds(&plugin->executors.at[k], &selector.machine);
    }
    tap_is(broken, 0, "on %s, no executor costs less than its bound", c->name);
    close_selector(&selector);
}

static void test_history(const cluster *c)
{
    tutti_selector fresh = selector_for(c), used = selector_for(c);
    int differences = 0;

    require(tutti_selector_force(&used, "SequenceMeshMeshOneShot"));
    choose(&used, TUTTI_ALL_REDUCE, MIB);
    require(tutti_selector_force(&used, ""));
    for (uint64_t bytes = 64 * MIB; bytes > 0; bytes /= 2)
        choose(&used, TUTTI_ALL_REDUCE, bytes);
    for (uint64_t bytes = 1; bytes <= 64 * MIB; bytes *= 2)
        differences +=
            choose(&fresh, TUTTI_ALL_REDUCE, bytes) != choose(&used, TUTTI_ALL_REDUCE, bytes);
    tap_is(differences, 0, "a choice does not depend on earlier ones");
    close_selector(&fresh);
    close_selector(&used);
}

static void test_one_host(const cluster *c)
{
    tutti_selector selector = selector_for(c);
    int layered = 0;

    for (int op = 0; op < TUTTI_OPERATORS; op++) {
        for (uint64_t bytes = 1; bytes <= 64 * MIB; bytes *= 4) {
            const tutti_algorithm *algorithm = choose(&selector, op, bytes)->algorithm;
            layered += algorithm->composition || algorithm->hierarchical;
        }
    }
    tap_is(layered, 0, "on %s, nothing is chosen that is made for several", c->name);
    tap_is(usage_of_choice(&selector, TUTTI_ALL_REDUCE, 8).peers == c->ranks - 1, !c->lacks_shm,
           "and a small AllReduce goes to all peers only if messages are cheap");
    close_selector(&selector);
}

int main(void)
{
    static const cluster layered[] = {
        {"2 hosts of 4 that share 2 CPUs", 8, 2, 4, 2, ONE_POD, false},
        {"2 hosts of 4", 8, 8, 4, 2, ONE_POD, false},
        {"2 interleaved hosts", 8, 8, 1, 2, ONE_POD, false},
        {"2 hosts without shm", 8, 2, 4, 2, ONE_POD, true},
        {"3 interleaved hosts", 12, 12, 1, 3, ONE_POD, false},
        {"2 pods of 3 hosts", 24, 24, 2, 6, 3, false},
        {"4 hosts of 16", 64, 64, 16, 4, ONE_POD, false},
    };
    static const cluster large[] = {
        {"256 ranks that share 2 CPUs over TCP", 256, 2, 256, 1, ONE_POD, true},
        {"32 hosts of 8", 256, 256, 8, 32, ONE_POD, false},
        {"256 hosts", 256, 256, 1, 256, ONE_POD, false},
    };
    static const cluster single[] = {{"one host", 8, 2, 8, 1, ONE_POD, false},
                                     {"one host without shm", 16, 2, 16, 1, ONE_POD, true}};

    families = built_families();
    for (size_t i = 0; i < TUTTI_COUNT(layered); i++)
        test_bytes(&layered[i]);
    for (size_t i = 0; i < TUTTI_COUNT(large); i++)
        test_many_ranks(&large[i]);
    for (size_t i = 0; i < TUTTI_COUNT(single); i++) {
        test_one_host(&single[i]);
        test_bounds(&single[i]);
    }
    test_bounds(&layered[0]);
    test_bounds(&layered[4]);
    test_history(&layered[0]);
    tutti_registry_close(&families);
    return tap_done();
}
