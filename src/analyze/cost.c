#include "analyze/cost.h"

#include "plan/plan.h"

#include <stdlib.h>

/* Picoseconds, as measured between two cores of one package. Only their ratios matter. */
enum {
    STEP = 150000,      /* for a flag to reach a peer */
    SWITCH = 1500000,   /* to hand a CPU to another rank */
    MESSAGE = 40000,    /* to post or release a packet */
    TASK = 20000,       /* to interpret a task */
    DELAY = 2000,       /* which a task adds to a later send; enough to settle a tie */
    READ_LOCAL = 10000, /* these are for each KiB */
    READ_REMOTE = 25000,
    WRITE_LOCAL = 10000,
    WRITE_STAGED = 15000,
    LEND = 8000 /* the next writer of the buffer has to take it from the peer's cache */
};

enum {
    LEAST_TILE = 1 << 10,
    SCRATCH_BYTES = 4 << 20,
    MOST_BYTES = 1 << 28 /* beyond which nothing changes but the scale */
};

static uint64_t length_of(const tutti_task *task)
{
    return task->span.to - task->span.from;
}

static bool is_lent(const tutti_plan *plan, const tutti_task *task, bool direct)
{
    return direct && task->sink.space == TUTTI_PEER &&
           tutti_sources_of(plan, task)->space != TUTTI_SCRATCH;
}

static uint64_t cost_of_reading(const tutti_plan *plan, const tutti_task *task)
{
    const tutti_operand *sources = tutti_sources_of(plan, task);
    uint64_t cost = 0;

    for (uint32_t i = 0; i < task->source_count; i++)
        cost += sources[i].space == TUTTI_PEER ? READ_REMOTE : READ_LOCAL;
    return cost;
}

/* What the next task of a chain saves by riding with this one. */
static uint64_t saving_of_rider(const tutti_plan *plan, const tutti_task *task, bool fused,
                                bool direct)
{
    const tutti_task *rider = &plan->tasks.at[task->rider];

    if (is_lent(plan, task, direct) || is_lent(plan, rider, direct))
        return is_lent(plan, task, direct) && is_lent(plan, rider, direct) ? LEND : 0;
    if (task->sink.space == TUTTI_PEER && rider->sink.space == TUTTI_PEER)
        return READ_LOCAL + WRITE_STAGED;
    return fused ? READ_LOCAL : 0;
}

/* The work of one step, in its two phases. */
enum { SENDING, THE_REST, PHASES };
typedef uint64_t step_work[PHASES];

static uint64_t *phase_of(step_work *steps, const tutti_task *task)
{
    return &steps[task->step][task->sink.space == TUTTI_PEER ? SENDING : THE_REST];
}

/* Adds to `steps`, in units of 1/SCALE. A rider comes after its saving, and makes up for it. */
enum { SCALE = TUTTI_WHOLE >> 11 };

static void weigh_tasks(const tutti_plan *plan, bool fused, bool direct, step_work *steps)
{
    for (size_t i = 0; i < plan->tasks.count; i++) {
        const tutti_task *task = &plan->tasks.at[i];
        const uint64_t share = length_of(task) / (TUTTI_WHOLE / SCALE);
        const uint64_t writing = task->sink.space == TUTTI_PEER ? WRITE_STAGED : WRITE_LOCAL;

        *phase_of(steps, task) +=
            share * (is_lent(plan, task, direct) ? LEND : cost_of_reading(plan, task) + writing);
        if (task->rider != TUTTI_NO_TASK)
            *phase_of(steps, &plan->tasks.at[task->rider]) -=
                share * saving_of_rider(plan, task, fused, direct);
    }
}

/* A phase in which no sample takes part, as in the middle of a chain, counts like the others. */
static uint64_t length_of_chain(step_work *steps, uint64_t count)
{
    uint64_t length = 0;

    for (int phase = 0; phase < PHASES; phase++) {
        uint64_t sum = 0, seen = 0;
        for (uint64_t k = 0; k < count; k++) {
            sum += steps[k][phase] / SCALE;
            seen += steps[k][phase] > 0;
        }
        length += seen ? sum * count / seen : 0;
    }
    return length;
}

static bool weigh_plans(tutti_profile *profile, const tutti_plan *plans, bool fused, bool direct)
{
    const size_t count = profile->steps + 1;
    step_work *busiest = calloc((1 + TUTTI_SAMPLES) * count, sizeof *busiest);
    if (!busiest)
        return false;

    for (size_t i = 0; i < TUTTI_SAMPLES; i++) {
        step_work *own = busiest + (1 + i) * count;
        weigh_tasks(&plans[i], fused, direct, own);
        for (size_t k = 0; k < count; k++) {
            profile->samples[i].work[fused][direct] += (own[k][SENDING] + own[k][THE_REST]) / SCALE;
            busiest[k][SENDING] = TUTTI_MAX(busiest[k][SENDING], own[k][SENDING]);
            busiest[k][THE_REST] = TUTTI_MAX(busiest[k][THE_REST], own[k][THE_REST]);
        }
    }
    profile->chain[fused][direct] = length_of_chain(busiest, profile->steps);
    free(busiest);
    return true;
}

static void count_tasks(tutti_profile *profile, tutti_load *load, const tutti_plan *plan)
{
    load->tasks = plan->tasks.count;
    for (size_t i = 0; i < plan->tasks.count; i++) {
        const tutti_task *task = &plan->tasks.at[i];
        if (task->sink.space != TUTTI_PEER)
            continue;
        profile->delays += load->messages == 0 && !task->more ? i : 0;
        profile->sent += length_of(task);
        load->messages += !task->more;
        load->loans += is_lent(plan, task, true);
    }
    profile->steps = TUTTI_MAX(profile->steps, (uint64_t)plan->steps);
    profile->scratch_slots = TUTTI_MAX(profile->scratch_slots, plan->scratch_slots);
}

tutti_status tutti_profile_make(const tutti_algorithm *algorithm, int ranks, tutti_profile *profile)
{
    const int samples[TUTTI_SAMPLES] = {0, 1 % ranks, ranks / 2, ranks - 1};
    tutti_plan plans[TUTTI_SAMPLES] = {0};
    tutti_status status = TUTTI_OK;

    *profile = (tutti_profile){0};
    for (int i = 0; status == TUTTI_OK && i < TUTTI_SAMPLES; i++) {
        const tutti_shape shape = {.rank = samples[i], .size = ranks};
        status = tutti_plan_make(algorithm, &shape, TUTTI_APART, &plans[i]);
        count_tasks(profile, &profile->samples[i], &plans[i]);
    }
    for (int way = 0; status == TUTTI_OK && way < 4; way++)
        if (!weigh_plans(profile, plans, way / 2, way % 2))
            status = tutti_fail_memory("the cost of an algorithm");
    for (int i = 0; i < TUTTI_SAMPLES; i++)
        tutti_plan_free(&plans[i]);
    return status;
}

static bool is_crowded(const tutti_machine *machine)
{
    return machine->ranks > machine->cpus;
}

/* A message should fill a packet. Ranks that take turns on a CPU fill the whole window. */
uint64_t tutti_tile_bytes(const tutti_profile *profile, const tutti_machine *machine,
                          unsigned widening)
{
    const uint64_t message = is_crowded(machine) ? machine->window_bytes : machine->packet_bytes;
    uint64_t messages = 0, tile = message;

    for (int i = 0; i < TUTTI_SAMPLES; i++)
        messages += profile->samples[i].messages;
    if (profile->sent >= messages && messages)
        tile = TUTTI_MIN(message * TUTTI_WHOLE / (profile->sent / messages), (uint64_t)MOST_BYTES);
    /* One more slot, which a call in place may need. */
    tile = TUTTI_MIN(tile, SCRATCH_BYTES / ((uint64_t)profile->scratch_slots * widening + 1));
    return TUTTI_MAX(tile / LEAST_TILE, 1) * LEAST_TILE;
}

/* Whether the buffers can be lent differs between ranks, so both cases count. */
static uint64_t time_for(const tutti_work work, const tutti_executor *executor, uint64_t bytes)
{
    const uint64_t *cases = work[executor->fused];
    return (cases[false] + cases[executor->direct]) / 2 * bytes / 1024;
}

uint64_t tutti_cost(const tutti_executor *executor, const tutti_profile *profile,
                    const tutti_machine *machine, uint64_t block_bytes)
{
    const uint64_t ranks = (uint64_t)machine->ranks, cpus = (uint64_t)machine->cpus;
    const uint64_t bytes = TUTTI_MIN(block_bytes, (uint64_t)MOST_BYTES);
    const uint64_t tile = tutti_tile_bytes(profile, machine, 1);
    const uint64_t passes = TUTTI_MAX((bytes + tile - 1) / tile, 1);
    const uint64_t step = is_crowded(machine) ? SWITCH * ((ranks + cpus - 1) / cpus) : STEP;
    uint64_t busiest = 0, all = 0, most_upkeep = 0, receipt = 0;

    for (int i = 0; i < TUTTI_SAMPLES; i++) {
        const tutti_load *load = &profile->samples[i];
        const uint64_t upkeep = passes * (load->tasks * TASK + 2 * load->messages * MESSAGE);
        const uint64_t busy = time_for(load->work, executor, bytes) + upkeep;

        most_upkeep = TUTTI_MAX(most_upkeep, upkeep);
        busiest = TUTTI_MAX(busiest, busy);
        all += i == 0 ? busy : busy / (TUTTI_SAMPLES - 1) * (ranks - 1);
        if (executor->direct && load->loans)
            receipt = 2 * step; /* a round trip to where the peer leaves it */
    }

    /* Data that flows from or to a root is a pipeline. Otherwise each pass awaits the last. */
    const uint64_t chain = time_for(profile->chain, executor, bytes) + most_upkeep;
    const bool is_pipeline = tutti_is_rooted(&tutti_operators[executor->algorithm->op]);
    const uint64_t alone = is_pipeline ? chain / passes + busiest / passes * (passes - 1) : chain;

    return TUTTI_MAX(TUTTI_MAX(alone, busiest), all / cpus) + passes * profile->steps * step +
           receipt + profile->delays * DELAY;
}
