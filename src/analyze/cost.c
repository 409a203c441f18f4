#include "analyze/cost.h"

#include "plan/plan.h"

#include <stdlib.h>

/* Picoseconds, as measured between two cores of one package. Links have their own tariffs. */
enum {
    STEP = 150000,      /* for a flag to reach a peer */
    SWITCH = 1500000,   /* to hand a CPU to another rank */
    TASK = 20000,       /* to interpret a task */
    DELAY = 2000,       /* which a task adds to a later send; enough to settle a tie */
    READ_LOCAL = 10000, /* these are for each KiB */
    WRITE_LOCAL = 10000,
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

/* One rank's plan, and its place. */
typedef struct sample {
    const tutti_machine *machine;
    int rank;
    tutti_plan plan;
} sample;

static const tutti_tariff *tariff_of(const sample *s, const tutti_operand *operand)
{
    static const tutti_tariff local = {.writing = WRITE_LOCAL, .reading = READ_LOCAL};

    if (operand->space != TUTTI_PEER)
        return &local;
    return &s->machine->tariffs[tutti_layer_of_link(s->machine, s->rank, operand->index)];
}

/* A network sends from where the data lies on either data path, and its tariff includes that. */
static bool is_lent(const sample *s, const tutti_task *task, bool direct)
{
    return direct && task->sink.space == TUTTI_PEER && !tariff_of(s, &task->sink)->is_network &&
           tutti_sources_of(&s->plan, task)->space != TUTTI_SCRATCH;
}

static uint64_t cost_of_task(const sample *s, const tutti_task *task)
{
    const tutti_operand *sources = tutti_sources_of(&s->plan, task);
    uint64_t cost = tariff_of(s, &task->sink)->writing;

    for (uint32_t i = 0; i < task->source_count; i++)
        cost += tariff_of(s, &sources[i])->reading;
    return cost;
}

/* What the next task of a chain saves by riding with this one. */
static uint64_t saving_of_rider(const sample *s, const tutti_task *task, bool fused, bool direct)
{
    const tutti_task *rider = &s->plan.tasks.at[task->rider];

    if (tariff_of(s, &task->sink)->is_network || tariff_of(s, &rider->sink)->is_network)
        return 0;
    if (is_lent(s, task, direct) || is_lent(s, rider, direct))
        return is_lent(s, task, direct) && is_lent(s, rider, direct) ? LEND : 0;
    if (task->sink.space == TUTTI_PEER && rider->sink.space == TUTTI_PEER)
        return cost_of_task(s, rider);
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

static void weigh_tasks(const sample *s, bool fused, bool direct, step_work *steps)
{
    const tutti_plan *plan = &s->plan;

    for (size_t i = 0; i < plan->tasks.count; i++) {
        const tutti_task *task = &plan->tasks.at[i];
        const uint64_t share = length_of(task) / (TUTTI_WHOLE / SCALE);

        *phase_of(steps, task) += share * (is_lent(s, task, direct) ? LEND : cost_of_task(s, task));
        if (task->rider != TUTTI_NO_TASK)
            *phase_of(steps, &plan->tasks.at[task->rider]) -=
                share * saving_of_rider(s, task, fused, direct);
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

static bool weigh_plans(tutti_profile *profile, const sample *samples, bool fused, bool direct)
{
    const size_t count = profile->steps + 1;
    step_work *busiest = calloc((1 + TUTTI_SAMPLES) * count, sizeof *busiest);
    if (!busiest)
        return false;

    for (size_t i = 0; i < TUTTI_SAMPLES; i++) {
        step_work *own = busiest + (1 + i) * count;
        weigh_tasks(&samples[i], fused, direct, own);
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

static void count_tasks(tutti_profile *profile, tutti_load *load, const sample *s)
{
    const tutti_plan *plan = &s->plan;

    load->tasks = plan->tasks.count;
    for (size_t i = 0; i < plan->tasks.count; i++) {
        const tutti_task *task = &plan->tasks.at[i];
        if (task->sink.space != TUTTI_PEER)
            continue;
        profile->delays += load->messages == 0 && !task->more ? i : 0;
        profile->sent += length_of(task);
        load->messages += !task->more;
        load->loans += is_lent(s, task, true);
    }
    profile->steps = TUTTI_MAX(profile->steps, (uint64_t)plan->steps);
    profile->scratch_slots = TUTTI_MAX(profile->scratch_slots, plan->scratch_slots);
}

static tutti_status take_sample(const tutti_algorithm *algorithm, sample *s, tutti_traffic *traffic)
{
    tutti_script script;
    tutti_status status = tutti_script_on(algorithm, s->machine, s->rank, &script);

    if (status == TUTTI_OK)
        status = tutti_traffic_of(&script, s->machine, traffic);
    if (status == TUTTI_OK)
        status = tutti_plan_lower(&script, TUTTI_APART, &s->plan);
    tutti_script_free(&script);
    return status;
}

tutti_status tutti_profile_make(const tutti_algorithm *algorithm, const tutti_machine *machine,
                                tutti_profile *profile)
{
    const int ranks[TUTTI_SAMPLES] = {0, 1 % machine->ranks, machine->ranks / 2,
                                      machine->ranks - 1};
    sample samples[TUTTI_SAMPLES] = {0};
    tutti_status status = TUTTI_OK;

    *profile = (tutti_profile){0};
    for (int i = 0; status == TUTTI_OK && i < TUTTI_SAMPLES; i++) {
        samples[i] = (sample){machine, .rank = ranks[i]};
        status = take_sample(algorithm, &samples[i], &profile->samples[i].traffic);
        count_tasks(profile, &profile->samples[i], &samples[i]);
    }
    for (int way = 0; status == TUTTI_OK && way < 4; way++)
        if (!weigh_plans(profile, samples, way / 2, way % 2))
            status = tutti_fail_memory("the cost of an algorithm");
    for (int i = 0; i < TUTTI_SAMPLES; i++)
        tutti_plan_free(&samples[i].plan);
    if (status != TUTTI_OK)
        return status;
    return tutti_network_use_of(algorithm, machine, profile->steps, &profile->network);
}

/* The last rank is one of the profile's samples. */
tutti_status tutti_sketch_make(const tutti_algorithm *algorithm, const tutti_machine *machine,
                               tutti_traffic *sketch)
{
    tutti_script script;
    tutti_status status = tutti_script_on(algorithm, machine, machine->ranks - 1, &script);

    if (status == TUTTI_OK)
        status = tutti_traffic_of(&script, machine, sketch);
    tutti_script_free(&script);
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

/* a * b / c. What would take weeks is all the same, and so sums of these cannot overflow. */
static uint64_t scaled(uint64_t a, uint64_t b, uint64_t c)
{
    const unsigned __int128 result = (unsigned __int128)a * b / c;
    return (uint64_t)TUTTI_MIN(result, UINT64_MAX / 16);
}

/* Whether the buffers can be lent differs between ranks, so both cases count. */
static uint64_t time_for(const tutti_work work, const tutti_executor *executor, uint64_t bytes)
{
    const uint64_t *cases = work[executor->fused];
    return scaled((cases[false] + cases[executor->direct]) / 2, bytes, 1024);
}

static uint64_t time_of_step(const tutti_machine *machine)
{
    const uint64_t turns = (uint64_t)((machine->ranks + machine->cpus - 1) / machine->cpus);
    return is_crowded(machine) ? SWITCH * turns : STEP;
}

/* The time of the ranks that a sample other than the root stands for. */
static uint64_t time_of_its_like(const tutti_machine *machine, uint64_t busy)
{
    return scaled(busy / (TUTTI_SAMPLES - 1), (uint64_t)machine->ranks - 1, 1);
}

uint64_t tutti_cost(const tutti_executor *executor, const tutti_profile *profile,
                    const tutti_machine *machine, uint64_t block_bytes)
{
    const uint64_t bytes = TUTTI_MIN(block_bytes, (uint64_t)MOST_BYTES);
    const uint64_t tile = tutti_tile_bytes(profile, machine, 1);
    const uint64_t passes = TUTTI_MAX((bytes + tile - 1) / tile, 1);
    const uint64_t step = time_of_step(machine);
    uint64_t busiest = 0, all = 0, most_upkeep = 0, receipt = 0;

    for (int i = 0; i < TUTTI_SAMPLES; i++) {
        const tutti_load *load = &profile->samples[i];
        const uint64_t upkeep = passes * (load->tasks * TASK + load->traffic.messaging);
        const uint64_t busy = time_for(load->work, executor, bytes) + upkeep;

        most_upkeep = TUTTI_MAX(most_upkeep, upkeep);
        busiest = TUTTI_MAX(busiest, busy);
        all += i == 0 ? busy : time_of_its_like(machine, busy);
        if (executor->direct && load->loans)
            receipt = 2 * step; /* a round trip to where the peer leaves it */
    }

    /* Data that flows from or to a root is a pipeline. Otherwise each pass awaits the last. */
    const uint64_t chain = time_for(profile->chain, executor, bytes) + most_upkeep;
    const bool is_pipeline = tutti_is_rooted(&tutti_operators[executor->algorithm->op]);
    const uint64_t alone = is_pipeline ? chain / passes + busiest / passes * (passes - 1) : chain;
    const uint64_t working = TUTTI_MAX(TUTTI_MAX(alone, busiest), all / (uint64_t)machine->cpus);
    const uint64_t waiting = scaled(profile->steps * step + profile->network.latency, passes, 1);

    return working + waiting + scaled(profile->network.wire, bytes, 1024) + receipt +
           profile->delays * DELAY;
}

/* What tutti_cost would be if one sample were all, took one pass, and had nothing else to do. */
uint64_t tutti_least_cost(const tutti_traffic *sketch, const tutti_machine *machine,
                          uint64_t block_bytes)
{
    const uint64_t bytes = TUTTI_MIN(block_bytes, (uint64_t)MOST_BYTES);
    const uint64_t busy = scaled(sketch->reading, bytes, 1024) + sketch->messaging;

    return TUTTI_MAX(busy, time_of_its_like(machine, busy) / (uint64_t)machine->cpus) +
           sketch->steps * time_of_step(machine) + sketch->latency;
}
