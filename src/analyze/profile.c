#include "analyze/profile.h"

#include "analyze/effort.h"

#include <stdlib.h>

typedef struct sampler {
    const tutti_machine *machine;
    tutti_profile *profile;
    int ranks[TUTTI_SAMPLES]; /* the first is the root */
    tutti_plan plans[TUTTI_SAMPLES];
    uint64_t wire, wide_wire; /* what they send to other hosts, and how much of it is partial */
} sampler;

static tutti_effort sum_of(const tutti_step_effort *steps, size_t count)
{
    tutti_effort sum = {0};

    for (size_t k = 0; k < count; k++) {
        sum.fixed += steps[k].sending.fixed + steps[k].rest.fixed;
        sum.per_gib += steps[k].sending.per_gib + steps[k].rest.per_gib;
    }
    return sum;
}

static void keep_greater(tutti_effort *most, tutti_effort effort)
{
    most->fixed = TUTTI_MAX(most->fixed, effort.fixed);
    most->per_gib = TUTTI_MAX(most->per_gib, effort.per_gib);
}

static void keep_busiest(tutti_step_effort *most, const tutti_step_effort *steps, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        keep_greater(&most[k].sending, steps[k].sending);
        keep_greater(&most[k].rest, steps[k].rest);
        most[k].senders = TUTTI_MAX(most[k].senders, steps[k].senders);
    }
}

/* A phase in which no sample takes part, as in the middle of a chain, counts like the others. */
static uint64_t length_of_chain(const tutti_step_effort *steps, size_t count)
{
    uint64_t length = 0;

    for (int is_sending = 0; is_sending < 2; is_sending++) {
        uint64_t sum = 0, seen = 0;
        for (size_t k = 0; k < count; k++) {
            const uint64_t work = is_sending ? steps[k].sending.per_gib : steps[k].rest.per_gib;
            sum += work;
            seen += work > 0;
        }
        length += seen ? tutti_scaled(sum, count, seen) : 0;
    }
    return length;
}

/* When ranks take turns, the last of k peers has had its turn after k / (k + 1) of a round. */
static uint64_t count_waits(const tutti_step_effort *steps, size_t count)
{
    uint64_t waits = 0;

    for (size_t k = 0; k < count; k++) {
        const uint64_t peers = TUTTI_MAX(steps[k].senders, 1);
        waits += 2 * peers * TUTTI_ONE_WAIT / (peers + 1);
    }
    return waits;
}

static void set_load(tutti_load *load, tutti_way way, tutti_effort effort)
{
    load->upkeep = effort.fixed;
    load->work[way.fused][way.lends] = effort.per_gib;
}

/* `most` and `own` have room for the steps, and `most` starts zeroed. */
static tutti_status weigh_in(const sampler *s, tutti_way way, tutti_step_effort *most,
                             tutti_step_effort *own)
{
    tutti_profile *profile = s->profile;
    tutti_effort busiest = {0}, others = {0};

    for (int i = 0; i < TUTTI_SAMPLES; i++) {
        const size_t steps = (size_t)s->plans[i].steps;
        const tutti_status status =
            tutti_weigh_plan(s->machine, s->ranks[i], &s->plans[i], way, own);
        if (status != TUTTI_OK)
            return status;

        const tutti_effort sum = sum_of(own, steps);
        keep_busiest(most, own, steps);
        keep_greater(&busiest, sum);
        if (i == 0) {
            set_load(&profile->root, way, sum);
        } else {
            others.fixed += sum.fixed / (TUTTI_SAMPLES - 1);
            others.per_gib += sum.per_gib / (TUTTI_SAMPLES - 1);
        }
    }
    set_load(&profile->busiest, way, busiest);
    set_load(&profile->others, way, others);
    set_load(&profile->chain, way,
             (tutti_effort){busiest.fixed, length_of_chain(most, profile->steps)});
    profile->waits = count_waits(most, profile->steps);
    return TUTTI_OK;
}

static tutti_status weigh(const sampler *s, tutti_way way)
{
    const size_t count = s->profile->steps + 1;
    tutti_step_effort *steps = calloc(2 * count, sizeof *steps);
    if (!steps)
        return tutti_fail_memory("the cost of an algorithm");

    const tutti_status status = weigh_in(s, way, steps, steps + count);
    free(steps);
    return status;
}

static void count_sends(sampler *s, int rank, const tutti_plan *plan)
{
    tutti_profile *profile = s->profile;
    const uint64_t before = profile->messages;

    for (size_t i = 0; i < plan->tasks.count; i++) {
        const tutti_task *task = &plan->tasks.at[i];
        const uint64_t length = task->span.to - task->span.from;
        if (task->sink.space != TUTTI_PEER)
            continue;

        const int layer = tutti_layer_of_link(s->machine, rank, task->sink.index);
        profile->delays += profile->messages == before && !task->more ? i : 0;
        profile->messages += !task->more;
        profile->sent += length;
        profile->loans += tutti_can_lend(&s->machine->tariffs[layer], plan, task);
        s->wire += layer ? length : 0;
        s->wide_wire += layer && task->sink.wide ? length : 0;
    }
    profile->peers += plan->peers.count;
    profile->steps = TUTTI_MAX(profile->steps, (uint64_t)plan->steps);
    profile->scratch_slots = TUTTI_MAX(profile->scratch_slots, (uint64_t)plan->scratch_slots);
}

tutti_status tutti_profile_make(const tutti_algorithm *algorithm, const tutti_machine *machine,
                                unsigned widening, tutti_profile *profile)
{
    const bool is_rooted = tutti_is_rooted(&tutti_operators[algorithm->op]);
    const int size = machine->ranks;
    sampler s = {machine, profile, .ranks = {0, 1 % size, size / 2, size - 1}};
    tutti_status status = TUTTI_OK;

    *profile = (tutti_profile){0};
    for (int i = 0; status == TUTTI_OK && i < TUTTI_SAMPLES; i++) {
        const tutti_shape shape = tutti_shape_in(&machine->topology, s.ranks[i], size, 0);

        status = tutti_plan_make(algorithm, &shape, TUTTI_APART, &s.plans[i]);
        count_sends(&s, s.ranks[i], &s.plans[i]);
    }
    for (int way = 0; status == TUTTI_OK && way < 4; way++)
        status = weigh(&s, (tutti_way){way / 2, way % 2, widening, is_rooted});
    for (int i = 0; i < TUTTI_SAMPLES; i++)
        tutti_plan_free(&s.plans[i]);

    if (status == TUTTI_OK)
        status = tutti_network_use_of(algorithm, machine, profile->steps, &profile->network);
    if (s.wire)
        profile->network.wire +=
            tutti_scaled(profile->network.wire, (s.wide_wire << widening) - s.wide_wire, s.wire);
    return status;
}
