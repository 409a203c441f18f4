#include "cli/tune_links.h"

#include "analyze/sim.h"
#include "cli/tournament.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>

/* The first is a stream of messages one way. The next are small calls, and the rest large ones.
 * Those still fit in any cache, as main memory is costed apart. */
static const struct {
    tutti_operator op;
    size_t bytes;
} calls[] = {
    {TUTTI_BROADCAST, 8},          {TUTTI_ALL_REDUCE, 8},         {TUTTI_ALL_GATHER, 128},
    {TUTTI_REDUCE_SCATTER, 512},   {TUTTI_ALL_REDUCE, 32 << 10},  {TUTTI_REDUCE_SCATTER, 128 << 10},
    {TUTTI_ALL_REDUCE, 384 << 10}, {TUTTI_ALL_GATHER, 768 << 10},
};

enum { STREAM, SMALL, LARGE = 4, CALLS = TUTTI_COUNT(calls) };
enum { HALVINGS = 24 };

/* Rank 0 and a peer. Only those two have its communicator. */
typedef struct pair {
    cli_member member;
    cli_workload works[CALLS];
    cli_runner runners[CALLS];
    tutti_sim_call calls[CALLS];
    double seconds[CALLS][TUNE_MOST_SITTINGS];
} pair;

struct tune_links {
    const cli_member *job;
    int layers, sittings;
    pair pairs[TUTTI_MOST_NET_LAYERS];
};

/* What two ranks have measured, and the machine that is to match it. */
typedef struct fit {
    tutti_machine machine;
    tutti_tariff *tariff; /* of their link */
    const tutti_sim_call *calls;
    double seconds[CALLS];
} fit;

/* ---- Fitting ---- */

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
    return (uint64_t)(seconds * TUTTI_PICOSECONDS_PER_S);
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
static tutti_tariff fit_pair(pair *p, int sittings, int cpus)
{
    fit f = {.machine = cli_comm_of(&p->member)->selector.machine, .calls = p->calls};

    f.machine.cpus = TUTTI_MIN(cpus, 2);
    f.tariff = &f.machine.tariffs[tutti_outermost_layer(&f.machine)];
    for (int i = 0; i < CALLS; i++)
        f.seconds[i] = cli_median(p->seconds[i], (size_t)sittings);
    for (int round = 0; round < 2; round++) { /* as each fit bears a little on the other */
        fit_bytes(&f);
        fit_messages(&f);
    }
    return *f.tariff;
}

/* ---- Measuring ---- */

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

static void open_calls(pair *p)
{
    for (int i = 0; i < CALLS; i++) {
        const cli_shape shape = {cli_operator_of(calls[i].op), cli_types, .bytes = calls[i].bytes};

        p->works[i] = cli_workload_open(&p->member, shape);
        cli_workload_fill(&p->works[i]);
        p->runners[i] = (cli_runner){&p->works[i], .forced = ""};
        cli_warm_up(&p->runners[i]);
        p->calls[i] = cli_sim_call_of(&p->works[i]);
    }
}

tune_links *tune_links_open(const cli_member *job)
{
    const tutti_machine *machine = &cli_comm_of(job)->selector.machine;
    tune_links *links = calloc(1, sizeof *links);

    if (!links)
        err(EXIT_FAILURE, "cannot time the links");
    links->job = job;
    links->layers = tutti_outermost_layer(machine) + 1;
    for (int layer = 0; layer < links->layers; layer++) {
        const int peer = peer_at(machine, layer);

        if (peer && (job->rank == 0 || job->rank == peer)) {
            links->pairs[layer].member = pair_up(job, peer);
            open_calls(&links->pairs[layer]);
        }
        cli_barrier(job);
    }
    return links;
}

static void sit(pair *p, int sitting, double seconds)
{
    cli_time_in_turn(p->runners, CALLS, 1, seconds);
    for (int i = 0; i < CALLS; i++) {
        p->seconds[i][sitting] = cli_time_of(&p->runners[i]);
        p->runners[i].batches = 0;
    }
}

void tune_links_sit(tune_links *links, double seconds)
{
    for (int layer = 0; layer < links->layers; layer++) {
        if (links->pairs[layer].member.comm)
            sit(&links->pairs[layer], links->sittings, seconds / links->layers);
        cli_barrier(links->job);
    }
    links->sittings++;
}

tutti_machine tune_links_close(tune_links *links)
{
    tutti_machine machine = cli_comm_of(links->job)->selector.machine;

    for (int layer = 0; layer < links->layers; layer++) {
        pair *p = &links->pairs[layer];
        if (!p->member.comm)
            continue;

        machine.tariffs[layer] = fit_pair(p, links->sittings, machine.cpus);
        for (int i = 0; i < CALLS; i++)
            cli_workload_close(&p->works[i]);
        cli_member_close(&p->member);
    }
    free(links);
    return machine;
}
