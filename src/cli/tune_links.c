#include "cli/tune_links.h"

#include "analyze/sim.h"
#include "cli/tournament.h"

#include <math.h>

/* The first is a stream of messages one way. The next are small calls, and the rest large ones. */
static const struct {
    tutti_operator op;
    size_t bytes;
} calls[] = {
    {TUTTI_BROADCAST, 8},        {TUTTI_ALL_REDUCE, 8},         {TUTTI_ALL_GATHER, 128},
    {TUTTI_REDUCE_SCATTER, 512}, {TUTTI_ALL_REDUCE, 128 << 10}, {TUTTI_REDUCE_SCATTER, 1 << 20},
    {TUTTI_ALL_REDUCE, 2 << 20}, {TUTTI_ALL_GATHER, 4 << 20},
};

enum { STREAM, SMALL, LARGE = 4, CALLS = TUTTI_COUNT(calls) };
enum { HALVINGS = 24, LEAST_ROUNDS = 3 };

/* What two ranks have measured, and the machine that is to match it. */
typedef struct fit {
    tutti_machine machine;
    tutti_tariff *tariff; /* of their link */
    tutti_sim_call calls[CALLS];
    double seconds[CALLS];
} fit;

static void measure(const cli_member *pair, double seconds, fit *f)
{
    cli_workload works[CALLS];
    cli_runner runners[CALLS];

    for (int i = 0; i < CALLS; i++) {
        works[i] = cli_workload_open(
            pair, (cli_shape){cli_operator_of(calls[i].op), cli_types, .bytes = calls[i].bytes});
        cli_workload_fill(&works[i]);
        runners[i] = (cli_runner){&works[i], .forced = ""};
        cli_warm_up(&runners[i]);
        f->calls[i] = cli_sim_call_of(&works[i]);
    }
    cli_time_in_turn(runners, CALLS, LEAST_ROUNDS, seconds);
    for (int i = 0; i < CALLS; i++) {
        f->seconds[i] = cli_time_of(&runners[i]);
        cli_workload_close(&works[i]);
    }
}

/* Whether the simulator overrates those calls, in the geometric mean. */
static bool is_too_slow(const fit *f, int from, int to)
{
    double excess = 0;

    for (int i = from; i < to; i++) {
        tutti_sim_result result;
        cli_require(tutti_simulate(&f->machine, &f->calls[i], &result), "fit the links");
        excess += log(result.seconds / f->seconds[i]);
    }
    return excess > 0;
}

/* Finds by bisection the sum of two parameters, which keep their ratio. */
static void solve(fit *f, int from, int to, uint64_t *first, uint64_t *second, double most)
{
    const double share = *second ? (double)*second / (double)(*first + *second) : 0;
    double least = 0;

    for (int i = 0; i < HALVINGS; i++) {
        const double sum = (least + most) / 2;

        *first = (uint64_t)(sum * (1 - share));
        *second = (uint64_t)(sum * share);
        *(is_too_slow(f, from, to) ? &most : &least) = sum;
    }
}

static uint64_t picoseconds(double seconds)
{
    return (uint64_t)(seconds * 1e12);
}

/* A stream goes at the pace of its sender, which may not take up a whole exchange. */
static void fit_messages(fit *f)
{
    tutti_tariff *tariff = f->tariff;
    const uint64_t exchange = picoseconds(f->seconds[SMALL]);
    const uint64_t sending = TUTTI_MIN(picoseconds(f->seconds[STREAM]), exchange / 2);
    uint64_t none = 0;

    tariff->receiving = tariff->receiving * sending / tariff->sending;
    tariff->sending = sending;
    solve(f, SMALL, LARGE, &tariff->latency, &none, 2 * (double)exchange);
}

/* Time alone cannot tell a slow wire from a slow CPU. So a wire is as fast as it was seen to be,
 * and beside one a CPU is no slower than was assumed. */
static void fit_bytes(fit *f)
{
    tutti_tariff *tariff = f->tariff;
    const uint64_t for_kib =
        picoseconds(f->seconds[CALLS - 1]) / (calls[CALLS - 1].bytes / 2 >> 10);
    const bool has_wire = f->machine.topology.layers > 1;

    tariff->wire = has_wire ? for_kib : 0;
    solve(f, LARGE, CALLS, &tariff->writing, &tariff->reading,
          (double)(has_wire ? tariff->writing + tariff->reading : 4 * for_kib));
}

/* The machine of a pair has its link at layer 0 or 1, and here a CPU for each if the job has. */
static tutti_tariff fit_pair(const cli_member *pair, int cpus, double seconds)
{
    fit f = {.machine = cli_comm_of(pair)->selector.machine};

    f.machine.cpus = TUTTI_MIN(cpus, 2);
    f.tariff = &f.machine.tariffs[tutti_outermost_layer(&f.machine)];
    measure(pair, seconds, &f);
    for (int round = 0; round < 2; round++) { /* as each fit bears a little on the other */
        fit_bytes(&f);
        fit_messages(&f);
    }
    return *f.tariff;
}

/* The last, as it is the least likely to share rank 0's core. 0 if there is none. */
static int peer_at(const tutti_machine *machine, int layer)
{
    int peer = machine->ranks - 1;

    while (peer > 0 && tutti_layer_of_link(machine, 0, peer) != layer)
        peer--;
    return peer;
}

static cli_member pair_up(const cli_member *job, int peer)
{
    uint32_t ranks[] = {0, (uint32_t)peer};
    HcclComm parent = job->comm, comm;
    HcclCommConfig config;

    HcclCommConfigInit(&config);
    cli_require(
        HcclCreateSubCommConfig(&parent, 2, ranks, ranks[1], job->rank != 0, &config, &comm),
        "make a communicator of two ranks");
    return cli_member_open(comm);
}

void tune_links(const cli_member *job, double seconds, tutti_machine *machine)
{
    const int layers = tutti_outermost_layer(machine) + 1;

    for (int layer = 0; layer < layers; layer++) {
        const int peer = peer_at(machine, layer);

        if (peer && (job->rank == 0 || job->rank == peer)) {
            const cli_member pair = pair_up(job, peer);
            machine->tariffs[layer] = fit_pair(&pair, machine->cpus, seconds / layers);
            cli_member_close(&pair);
        }
        cli_barrier(job);
    }
}
