#include "analyze/effort.h"

#include "kernel/kernel.h"

#include <stdlib.h>
#include <string.h>

/* Picoseconds, as measured between two cores of one package. Links have their own tariffs. */
enum {
    STEP = 40000,       /* for a flag to reach the nearest of cores */
    SWITCH = 2500000,   /* to hand a CPU to another rank */
    TASK = 20000,       /* to interpret a task */
    READ_LOCAL = 10000, /* these are for each KiB */
    WRITE_LOCAL = 10000,
    LEND = 8000,  /* the next writer of the buffer has to take it from the peer's cache */
    FETCH = 50000 /* from main memory, or back to it */
};

/* For each KiB of a fold's source, by how far it is widened. The rounding is counted in. */
static const uint64_t conversions[TUTTI_WIDENINGS] = {0, 12000, 90000};

enum { CACHE_BYTES = 8 << 20 }; /* a rank's share of the last level */

typedef struct scales {
    const tutti_machine *machine;
    int rank;
    const tutti_plan *plan;
    tutti_way way;
    int *heard;      /* by peer: one more than the step of its latest message */
    bool *answers;   /* by peer: it sends to this rank at all */
    bool *is_common; /* by task: it sends what another sends too */
} scales;

static const tutti_tariff *tariff_of(const scales *s, const tutti_operand *operand)
{
    static const tutti_tariff local = {.writing = WRITE_LOCAL, .reading = READ_LOCAL};

    if (operand->space != TUTTI_PEER)
        return &local;
    return &s->machine->tariffs[tutti_layer_of_link(s->machine, s->rank, operand->index)];
}

static bool is_lent(const scales *s, const tutti_task *task)
{
    return s->way.lends && task->sink.space == TUTTI_PEER &&
           tutti_can_lend(tariff_of(s, &task->sink), s->plan, task);
}

/* A rank fills the slot that it has just read, which is in its own cache. A slot that only ever
 * goes out, from or to a root or to several peers, must first be taken from the readers' caches. */
static uint64_t cost_of_writing(const scales *s, const tutti_task *task)
{
    const tutti_tariff *tariff = tariff_of(s, &task->sink);

    if (task->sink.space != TUTTI_PEER || tariff->is_network)
        return tariff->writing;
    const bool is_common = s->is_common[task - s->plan->tasks.at];
    return s->way.is_rooted || is_common ? 2 * tariff->writing : tariff->writing;
}

/* A receiver cannot tell from its plan that partial results will arrive, so their sender pays. */
static uint64_t cost_of_bytes(const scales *s, const tutti_task *task)
{
    const tutti_operand *sources = tutti_sources_of(s->plan, task);
    const tutti_tariff *sink = tariff_of(s, &task->sink);
    uint64_t cost = cost_of_writing(s, task);

    for (uint32_t i = 0; i < task->source_count; i++)
        cost += tariff_of(s, &sources[i])->reading;
    if (task->sink.wide && task->sink.space == TUTTI_PEER)
        cost = ((cost + sink->reading) << s->way.widening) - sink->reading;
    if (task->source_count > 1)
        cost += task->source_count * conversions[s->way.widening];
    return cost;
}

/* What the next task of a chain saves by riding with this one. */
static uint64_t saving_of_rider(const scales *s, const tutti_task *task)
{
    const tutti_task *rider = &s->plan->tasks.at[task->rider];

    if (tariff_of(s, &task->sink)->is_network || tariff_of(s, &rider->sink)->is_network)
        return 0;
    if (is_lent(s, task) || is_lent(s, rider))
        return is_lent(s, task) && is_lent(s, rider) ? LEND : 0;
    if (task->sink.space == TUTTI_PEER && rider->sink.space == TUTTI_PEER)
        return cost_of_bytes(s, rider);
    return s->way.fused ? READ_LOCAL : 0;
}

/* Sends to one peer share a message if nothing comes between them. A peer that never answers has to
 * acknowledge it by one of its own. */
static uint64_t cost_of_sending(const scales *s, const tutti_task *task)
{
    const uint64_t cost = tariff_of(s, &task->sink)->sending;

    if (task->sink.space != TUTTI_PEER)
        return 0;
    if (task->more && task[1].sink.space == TUTTI_PEER && task[1].sink.index == task->sink.index)
        return 0;
    return s->answers[task->sink.index] ? cost : cost + cost / 3;
}

static uint64_t cost_of_messages(scales *s, const tutti_task *task, tutti_step_effort *step)
{
    const tutti_operand *sources = tutti_sources_of(s->plan, task);
    uint64_t cost = cost_of_sending(s, task);

    for (uint32_t i = 0; i < task->source_count; i++) {
        if (sources[i].space == TUTTI_PEER && s->heard[sources[i].index] != task->step + 1) {
            s->heard[sources[i].index] = task->step + 1;
            step->senders++;
            cost += tariff_of(s, &sources[i])->receiving;
        }
    }
    return cost;
}

static tutti_effort *phase_of(tutti_step_effort *steps, const tutti_task *task)
{
    return task->sink.space == TUTTI_PEER ? &steps[task->step].sending : &steps[task->step].rest;
}

/* A rider comes after its saving, and makes up for it. */
static void weigh_task(scales *s, const tutti_task *task, tutti_step_effort *steps)
{
    const uint64_t kib_of_gib = (task->span.to - task->span.from) / (TUTTI_WHOLE >> 20);
    tutti_effort *effort = phase_of(steps, task);

    effort->fixed += TASK + cost_of_messages(s, task, &steps[task->step]);
    effort->per_gib += kib_of_gib * (is_lent(s, task) ? LEND : cost_of_bytes(s, task));
    if (task->rider != TUTTI_NO_TASK)
        phase_of(steps, &s->plan->tasks.at[task->rider])->per_gib -=
            kib_of_gib * saving_of_rider(s, task);
}

static void survey(scales *s)
{
    const tutti_plan *plan = s->plan;

    for (size_t i = 0; i < plan->sources.count; i++)
        if (plan->sources.at[i].space == TUTTI_PEER)
            s->answers[plan->sources.at[i].index] = true;
    for (size_t i = 0; i < plan->tasks.count; i++) {
        const tutti_task *task = &plan->tasks.at[i];
        if (task->sink.space == TUTTI_PEER && task->rider != TUTTI_NO_TASK &&
            plan->tasks.at[task->rider].sink.space == TUTTI_PEER)
            s->is_common[i] = s->is_common[task->rider] = true;
    }
}

tutti_status tutti_weigh_plan(const tutti_machine *machine, int rank, const tutti_plan *plan,
                              tutti_way way, tutti_step_effort *steps)
{
    const size_t ranks = (size_t)machine->ranks;
    scales s = {machine, rank, plan, way,
                .heard = calloc(1, ranks * (sizeof(int) + sizeof(bool)) + plan->tasks.count)};
    if (!s.heard)
        return tutti_fail_memory("the cost of an algorithm");

    s.answers = (bool *)(s.heard + ranks);
    s.is_common = s.answers + ranks;
    survey(&s);
    memset(steps, 0, ((size_t)plan->steps + 1) * sizeof *steps);
    for (size_t i = 0; i < plan->tasks.count; i++)
        weigh_task(&s, &plan->tasks.at[i], steps);
    free(s.heard);
    return TUTTI_OK;
}

/* The cache holds less and less of the buffers, and from twice its size none. */
uint64_t tutti_time_of_memory(tutti_operator op, int ranks, uint64_t block_bytes)
{
    const tutti_traits *traits = &tutti_operators[op];
    const int inputs = op == TUTTI_BROADCAST ? 0 : tutti_block_count(traits, ranks, TUTTI_INPUT);
    const int blocks = inputs + tutti_block_count(traits, ranks, TUTTI_OUTPUT);
    const uint64_t bytes = tutti_scaled(block_bytes, (uint64_t)blocks, 1);

    if (bytes <= CACHE_BYTES)
        return 0;
    return tutti_scaled(TUTTI_MIN(bytes, 2 * (bytes - CACHE_BYTES)), FETCH, 1024);
}

uint64_t tutti_time_of_signal(const tutti_machine *machine)
{
    const uint64_t turns = (uint64_t)((machine->ranks + machine->cpus - 1) / machine->cpus);

    return turns > 1 ? SWITCH * turns : STEP;
}
