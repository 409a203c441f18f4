#include "analyze/cost.h"

#include "plan/plan.h"

/* Picoseconds, as measured between two cores of one package. Only their ratios matter. */
enum {
    STEP = 150000,      /* for a flag to reach a peer */
    SWITCH = 1500000,   /* to hand a CPU to another rank */
    MESSAGE = 40000,    /* to post or release a packet */
    TASK = 20000,       /* to interpret a task */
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
        return 0;
    if (task->sink.space == TUTTI_PEER && rider->sink.space == TUTTI_PEER)
        return READ_LOCAL + WRITE_STAGED;
    return fused ? READ_LOCAL : 0;
}

static uint64_t work_of(const tutti_plan *plan, bool fused, bool direct)
{
    uint64_t work = 0, saved = 0;

    for (size_t i = 0; i < plan->tasks.count; i++) {
        const tutti_task *task = &plan->tasks.at[i];
        const uint64_t writing = task->sink.space == TUTTI_PEER ? WRITE_STAGED : WRITE_LOCAL;
        const uint64_t cost =
            is_lent(plan, task, direct) ? LEND : cost_of_reading(plan, task) + writing;

        work += cost * (length_of(task) >> 11);
        if (task->rider != TUTTI_NO_TASK)
            saved += saving_of_rider(plan, task, fused, direct) * (length_of(task) >> 11);
    }
    return (work - saved) / (TUTTI_WHOLE >> 11);
}

static void add_sample(tutti_profile *profile, tutti_load *load, const tutti_plan *plan)
{
    load->tasks = plan->tasks.count;
    for (size_t i = 0; i < plan->tasks.count; i++) {
        const tutti_task *task = &plan->tasks.at[i];
        const bool sends = task->sink.space == TUTTI_PEER;

        load->busy_steps += i == 0 || task[-1].step != task->step;
        load->messages += sends && !task->more;
        load->loans += is_lent(plan, task, true);
        profile->sent += sends ? length_of(task) : 0;
    }
    for (int fused = 0; fused < 2; fused++)
        for (int direct = 0; direct < 2; direct++)
            load->work[fused][direct] = work_of(plan, fused, direct);
    profile->steps = TUTTI_MAX(profile->steps, (uint64_t)plan->steps);
    profile->scratch_slots = TUTTI_MAX(profile->scratch_slots, plan->scratch_slots);
}

tutti_status tutti_profile_make(const tutti_algorithm *algorithm, int ranks, tutti_profile *profile)
{
    const int samples[TUTTI_SAMPLES] = {0, 1 % ranks, ranks / 2, ranks - 1};

    *profile = (tutti_profile){0};
    for (int i = 0; i < TUTTI_SAMPLES; i++) {
        const tutti_shape shape = {.rank = samples[i], .size = ranks};
        tutti_plan plan;

        const tutti_status status = tutti_plan_make(algorithm, &shape, TUTTI_APART, &plan);
        if (status != TUTTI_OK)
            return status;
        add_sample(profile, &profile->samples[i], &plan);
        tutti_plan_free(&plan);
    }
    return TUTTI_OK;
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

typedef struct estimate {
    const tutti_executor *executor;
    const tutti_profile *profile;
    uint64_t bytes, tile, passes;
} estimate;

static uint64_t busy_time(const estimate *e, const tutti_load *load)
{
    /* Whether the buffers can be lent differs between ranks, so both cases count. */
    const uint64_t *cases = load->work[e->executor->fused];
    const uint64_t work = (cases[false] + cases[e->executor->direct]) / 2;

    return work * e->bytes / 1024 + e->passes * (load->tasks * TASK + 2 * load->messages * MESSAGE);
}

/* A rank waits through its idle steps while the first tile comes down a tree or a chain. */
static uint64_t time_alone(const estimate *e, const tutti_load *load)
{
    const uint64_t busy = busy_time(e, load), busy_steps = TUTTI_MAX(load->busy_steps, 1);
    const uint64_t idle_steps = e->profile->steps - TUTTI_MIN(e->profile->steps, busy_steps);

    return busy + busy / e->passes / busy_steps * idle_steps;
}

uint64_t tutti_cost(const tutti_executor *executor, const tutti_profile *profile,
                    const tutti_machine *machine, uint64_t block_bytes)
{
    estimate e = {executor, profile, TUTTI_MIN(block_bytes, (uint64_t)MOST_BYTES),
                  tutti_tile_bytes(profile, machine, 1), 0};
    const uint64_t ranks = (uint64_t)machine->ranks, cpus = (uint64_t)machine->cpus;
    uint64_t slowest = 0, others = 0, loans = 0;

    e.passes = TUTTI_MAX((e.bytes + e.tile - 1) / e.tile, 1);
    for (int i = 0; i < TUTTI_SAMPLES; i++) {
        slowest = TUTTI_MAX(slowest, time_alone(&e, &profile->samples[i]));
        others += i ? busy_time(&e, &profile->samples[i]) / (TUTTI_SAMPLES - 1) : 0;
        loans += executor->direct ? profile->samples[i].loans : 0;
    }
    const uint64_t shared = (busy_time(&e, &profile->samples[0]) + (ranks - 1) * others) / cpus;
    const uint64_t step = is_crowded(machine) ? SWITCH * ((ranks + cpus - 1) / cpus) : STEP;
    const uint64_t receipt = loans ? 2 : 0; /* a round trip to the board on which it stands */

    return TUTTI_MAX(slowest, shared) + (e.passes * profile->steps + receipt) * step;
}
