#include "analyze/sim.h"

#include "analyze/sim_world.h"

#include <pthread.h>
#include <stdlib.h>

/* A run of so many rounds takes a fraction of a second. */
enum { USUAL_ROUNDS = 1 << 20 };

/* ---- Traffic ---- */

enum { OUT, IN };
typedef double both_ways[TUTTI_MOST_NET_LAYERS][2];

typedef struct tally {
    const tutti_cast *cast;
    tutti_sim_layer *layers;
    both_ways *ranks, *hosts;
    unsigned *steps; /* for each, the layers that it uses */
} tally;

static void count_sends(const tally *t, int rank, const tutti_chores *chores, uint64_t passes)
{
    const tutti_machine *machine = t->cast->machine;

    for (size_t i = 0; i < chores->list.count; i++) {
        const tutti_chore *chore = &chores->list.at[i];
        if (chore->activity != TUTTI_SIM_SEND)
            continue;

        const int peer = t->cast->roles[rank].peers.at[tutti_needs_of(chores, chore)->index];
        const int layer = tutti_layer_of_link(machine, rank, peer);
        const double bytes = (double)(chore->elements * chore->element_bytes * passes);
        t->steps[chore->step] |= 1U << layer;
        t->layers[layer].messages += (double)passes;
        t->layers[layer].bytes += bytes;
        t->ranks[rank][layer][OUT] += bytes;
        t->ranks[peer][layer][IN] += bytes;
        t->hosts[tutti_host_of(machine, rank)][layer][OUT] += bytes;
        t->hosts[tutti_host_of(machine, peer)][layer][IN] += bytes;
    }
}

static double busiest(both_ways *all, int count, int layer)
{
    double most = 0;

    for (int i = 0; i < count; i++)
        most = TUTTI_MAX(most, TUTTI_MAX(all[i][layer][OUT], all[i][layer][IN]));
    return most;
}

static void add_up(const tally *t, int steps)
{
    const tutti_cast *cast = t->cast;
    const tutti_machine *machine = cast->machine;

    for (int rank = 0; rank < machine->ranks; rank++) {
        count_sends(t, rank, &cast->roles[rank].full, cast->full_passes);
        count_sends(t, rank, &cast->roles[rank].last, 1);
    }
    for (int layer = 0; layer <= tutti_outermost_layer(machine); layer++) {
        t->layers[layer].rank_bytes = busiest(t->ranks, machine->ranks, layer);
        t->layers[layer].host_bytes = busiest(t->hosts, tutti_host_count(machine), layer);
        for (int step = 0; step < steps; step++)
            t->layers[layer].steps += (int)(t->steps[step] >> layer & 1);
    }
}

static tutti_status count_traffic(const tutti_cast *cast, tutti_sim_result *result)
{
    const tutti_machine *machine = cast->machine;

    for (int rank = 0; rank < machine->ranks; rank++)
        result->steps = TUTTI_MAX(result->steps, cast->roles[rank].steps);

    const tally t = {cast, result->layers, calloc((size_t)machine->ranks, sizeof(both_ways)),
                     calloc((size_t)tutti_host_count(machine), sizeof(both_ways)),
                     calloc((size_t)result->steps + 1, sizeof(unsigned))};
    const bool has_memory = t.ranks && t.hosts && t.steps;
    if (has_memory)
        add_up(&t, result->steps);
    free(t.steps);
    free(t.hosts);
    free(t.ranks);
    return has_memory ? TUTTI_OK : tutti_fail_memory("a simulation");
}

/* ---- Time ---- */

typedef struct run {
    const tutti_cast *cast;
    uint64_t full_passes;
    double seconds;
    tutti_failure failure;
} run;

static void *run_unobserved(void *argument)
{
    run *r = argument;
    const tutti_status status = tutti_world_run(r->cast, r->full_passes, false, &r->seconds);

    if (status != TUTTI_OK)
        tutti_failure_keep(&r->failure, status);
    return NULL;
}

/* Passes are alike, so once they flow each adds the same time. Two runs of different lengths tell
 * how much, whatever it takes to fill and to drain a pipeline. */
static tutti_status extrapolate(const tutti_cast *cast, uint64_t passes, double *seconds)
{
    run shorter = {cast, .full_passes = passes / 2};
    pthread_t helper;
    const bool has_helper = pthread_create(&helper, NULL, run_unobserved, &shorter) == 0;
    const tutti_status status = tutti_world_run(cast, passes, cast->call->observe, seconds);

    if (has_helper)
        pthread_join(helper, NULL);
    if (status != TUTTI_OK)
        return status;
    if (!has_helper)
        run_unobserved(&shorter);
    if (shorter.failure.status != TUTTI_OK)
        return tutti_failure_raise(&shorter.failure);

    const double pace = (*seconds - shorter.seconds) / (double)(passes - shorter.full_passes);
    *seconds += pace * (double)(cast->full_passes - passes);
    return TUTTI_OK;
}

/* Data that flows from or to a root takes a while to reach its pace. Otherwise each pass awaits the
 * last. */
static uint64_t least_passes(const tutti_cast *cast)
{
    return tutti_is_rooted(&tutti_operators[cast->call->executor->algorithm->op]) ? 4 : 2;
}

static tutti_status find_time(const tutti_cast *cast, tutti_sim_result *result)
{
    const uint64_t affordable = USUAL_ROUNDS / (tutti_rounds_of_pass(cast) + 1);
    const uint64_t enough = TUTTI_MAX(affordable, least_passes(cast));
    const bool runs_all = cast->call->runs_every_pass || cast->full_passes <= enough + enough / 2;
    const uint64_t passes = runs_all ? cast->full_passes : enough;

    result->passes_run = passes + (cast->left_over > 0);
    return runs_all ? tutti_world_run(cast, passes, cast->call->observe, &result->seconds)
                    : extrapolate(cast, passes, &result->seconds);
}

tutti_status tutti_simulate(const tutti_machine *machine, const tutti_sim_call *call,
                            tutti_sim_result *result)
{
    tutti_cast cast;
    tutti_status status = tutti_cast_make(machine, call, &cast);

    *result = (tutti_sim_result){.tile_bytes = cast.tile * call->type->bytes,
                                 .passes = cast.full_passes + (cast.left_over > 0)};
    if (status == TUTTI_OK)
        status = count_traffic(&cast, result);
    if (status == TUTTI_OK)
        status = find_time(&cast, result);
    tutti_cast_free(&cast);
    return status;
}
