#include "analyze/sim_chores.h"

#include "analyze/effort.h"
#include "channel/channel.h"

#include <stdlib.h>

enum { NO_CHORE = -1 };

typedef struct placement {
    int chore;
    bool is_awaited; /* by a task of the same step */
} placement;

typedef struct sorter {
    const tutti_machine *machine;
    const tutti_sim_call *call;
    int rank;
    const tutti_plan *plan;
    const tutti_peers *peers;
    tutti_chores *chores;

    int *places;      /* by rank: where a peer is in their list */
    int (*latest)[2]; /* by that place: the latest chore that receives, and that sends */
    int latest_local;
    placement *placements; /* by task */
    int *ends;             /* by chore: its last task so far */
    int first_of_step;     /* the first chore */
} sorter;

static tutti_way way_of(const tutti_sim_call *call)
{
    const bool reduces = tutti_operators[call->executor->algorithm->op].reduces;

    return (tutti_way){.fused = call->executor->fused,
                       .is_rooted =
                           tutti_is_rooted(&tutti_operators[call->executor->algorithm->op]),
                       .lends = call->executor->direct && call->can_lend,
                       .widening = reduces ? tutti_widening_of(call->type, HCCL_REDUCE_SUM) : 0};
}

/* ---- What a task needs. The list is drawn up where that of a new chore would go. ---- */

static void note_need(tutti_chores *chores, tutti_chore *wish, tutti_need need)
{
    chores->needs.at[wish->first_need + wish->need_count++] = need;
}

static int *latest_on(const sorter *s, tutti_need link)
{
    return &s->latest[link.index][link.kind == TUTTI_NEEDS_ROOM];
}

static void note_links(const sorter *s, const tutti_task *task, tutti_chore *wish)
{
    const tutti_operand *sources = tutti_sources_of(s->plan, task);

    for (uint32_t i = 0; i < task->source_count; i++) {
        if (sources[i].space == TUTTI_PEER) {
            note_need(s->chores, wish, (tutti_need){TUTTI_NEEDS_DATA, s->places[sources[i].index]});
            wish->activity = TUTTI_SIM_RECEIVE;
        }
    }
    if (task->sink.space == TUTTI_PEER) {
        note_need(s->chores, wish, (tutti_need){TUTTI_NEEDS_ROOM, s->places[task->sink.index]});
        wish->activity = TUTTI_SIM_SEND;
    }
}

static void note_makers(const sorter *s, const tutti_task *task, tutti_chore *wish)
{
    const tutti_operand *sources = tutti_sources_of(s->plan, task);

    for (uint32_t i = 0; i < task->source_count; i++)
        if (sources[i].space != TUTTI_PEER && sources[i].after != TUTTI_NO_TASK)
            note_need(s->chores, wish,
                      (tutti_need){TUTTI_NEEDS_CHORE, s->placements[sources[i].after].chore});
}

static bool is_lent(const sorter *s, const tutti_task *task, uint64_t elements)
{
    return way_of(s->call).lends && elements * s->call->type->bytes >= TUTTI_LEAST_LOAN &&
           tutti_sources_of(s->plan, task)->space != TUTTI_SCRATCH &&
           !s->machine->tariffs[tutti_layer_of_link(s->machine, s->rank, task->sink.index)]
                .is_network;
}

/* The chore that the task would be by itself. */
static tutti_chore wish_of(const sorter *s, const tutti_task *task, uint64_t elements)
{
    const bool sends = task->sink.space == TUTTI_PEER;
    const unsigned widening = sends && task->sink.wide ? way_of(s->call).widening : 0;
    tutti_chore wish = {
        .elements = elements,
        .step = task->step,
        .first_need = (uint32_t)s->chores->needs.count,
        .activity = TUTTI_SIM_COMPUTE,
        .element_bytes = (uint8_t)(s->call->type->bytes << widening),
        .is_lent = sends && is_lent(s, task, elements),
    };

    note_links(s, task, &wish);
    note_makers(s, task, &wish);
    return wish;
}

/* ---- Sorting tasks into chores ---- */

/* Nothing joins a task that is awaited, as that would hold up the one that waits. */
static bool can_join(const sorter *s, const tutti_chore *wish, int number)
{
    if (number < s->first_of_step || s->placements[s->ends[number]].is_awaited)
        return false;

    const tutti_chore *chore = &s->chores->list.at[number];
    const tutti_need *wished = tutti_needs_of(s->chores, wish);
    const tutti_need *had = tutti_needs_of(s->chores, chore);
    if (chore->element_bytes != wish->element_bytes || chore->need_count < wish->need_count ||
        (chore->need_count > wish->need_count && had[wish->need_count].kind != TUTTI_NEEDS_CHORE))
        return false;
    for (uint32_t i = 0; i < wish->need_count; i++)
        if (had[i].kind != wished[i].kind || had[i].index != wished[i].index ||
            (had[i].kind != TUTTI_NEEDS_CHORE && *latest_on(s, had[i]) != number))
            return false;
    return true;
}

/* It follows the chores before it on its links. */
static bool add_chore(sorter *s, tutti_chore chore)
{
    const int number = (int)s->chores->list.count;
    const tutti_need *needs = tutti_needs_of(s->chores, &chore);

    for (uint32_t i = 0; i < chore.need_count && needs[i].kind != TUTTI_NEEDS_CHORE; i++) {
        int *latest = latest_on(s, needs[i]);
        if (*latest >= s->first_of_step)
            note_need(s->chores, &chore, (tutti_need){TUTTI_NEEDS_CHORE, *latest});
        *latest = number;
    }
    if (chore.activity == TUTTI_SIM_COMPUTE)
        s->latest_local = number;
    s->chores->needs.count += chore.need_count;
    return tutti_array_push(&s->chores->list, chore);
}

/* Returns the chore, or NO_CHORE if memory ran out. */
static int place_task(sorter *s, const tutti_task *task, uint64_t elements)
{
    tutti_chores *chores = s->chores;

    if (!tutti_array_reserve(&chores->needs, chores->needs.count + 2 * task->source_count + 2))
        return NO_CHORE;
    const tutti_chore wish = wish_of(s, task, elements);
    const int kin = wish.activity == TUTTI_SIM_COMPUTE
                        ? s->latest_local
                        : *latest_on(s, *tutti_needs_of(chores, &wish));
    if (!can_join(s, &wish, kin))
        return add_chore(s, wish) ? (int)chores->list.count - 1 : NO_CHORE;

    chores->list.at[kin].elements += elements;
    chores->list.at[kin].is_lent |= wish.is_lent;
    return kin;
}

static bool sort_tasks(sorter *s, uint64_t tile)
{
    const tutti_task *tasks = s->plan->tasks.at;

    for (size_t i = 0; i < s->plan->tasks.count; i++) {
        const uint64_t elements =
            tutti_element_at(tasks[i].span.to, tile) - tutti_element_at(tasks[i].span.from, tile);

        if (i > 0 && tasks[i].step != tasks[i - 1].step)
            s->first_of_step = (int)s->chores->list.count;
        s->placements[i].chore = place_task(s, &tasks[i], elements);
        if (s->placements[i].chore == NO_CHORE)
            return false;
        s->ends[s->placements[i].chore] = (int)i;
    }
    return true;
}

/* ---- Times ---- */

/* Efforts are given by step, so this is the plan with a step for each chore. */
static tutti_plan plan_by_chores(const sorter *s, tutti_task *tasks)
{
    tutti_plan plan = *s->plan;

    plan.tasks.at = tasks;
    plan.steps = (int)s->chores->list.count;
    for (size_t i = 0; i < plan.tasks.count; i++) {
        const int chore = s->placements[i].chore;

        tasks[i] = s->plan->tasks.at[i];
        tasks[i].step = chore;
        if (s->ends[chore] == (int)i)
            tasks[i].more = 0;
    }
    return plan;
}

/* Main memory holds up the chores in proportion to the bytes that they move. */
static void set_times(const sorter *s, const tutti_step_effort *efforts, uint64_t tile)
{
    const tutti_sim_call *call = s->call;
    const uint64_t of_call = tutti_time_of_memory(call->executor->algorithm->op, s->machine->ranks,
                                                  call->count * call->type->bytes);
    const uint64_t of_pass = of_call ? tutti_scaled(of_call, tile, call->count) : 0;
    uint64_t all = 1;

    for (size_t i = 0; i < s->chores->list.count; i++)
        all += efforts[i].sending.per_gib + efforts[i].rest.per_gib;
    for (size_t i = 0; i < s->chores->list.count; i++) {
        const uint64_t per_gib = efforts[i].sending.per_gib + efforts[i].rest.per_gib;

        s->chores->list.at[i].time = efforts[i].sending.fixed + efforts[i].rest.fixed +
                                     tutti_scaled(per_gib, tile * call->type->bytes, 1 << 30) +
                                     tutti_scaled(of_pass, per_gib, all);
    }
}

static tutti_status time_chores(const sorter *s, uint64_t tile)
{
    tutti_task *tasks = malloc((s->plan->tasks.count + 1) * sizeof *tasks);
    tutti_step_effort *efforts = malloc((s->chores->list.count + 1) * sizeof *efforts);
    tutti_status status = tasks && efforts ? TUTTI_OK : tutti_fail_memory("a simulation");

    if (status == TUTTI_OK) {
        const tutti_plan plan = plan_by_chores(s, tasks);
        status = tutti_weigh_plan(s->machine, s->rank, &plan, way_of(s->call), efforts);
    }
    if (status == TUTTI_OK)
        set_times(s, efforts, tile);
    free(efforts);
    free(tasks);
    return status;
}

static bool open_sorter(sorter *s)
{
    const tutti_plan *plan = s->plan;

    s->places = malloc((size_t)s->machine->ranks * sizeof *s->places);
    s->latest = calloc(s->peers->count + 1, sizeof *s->latest);
    s->placements = calloc(plan->tasks.count + 1, sizeof *s->placements);
    s->ends = calloc(plan->tasks.count + 1, sizeof *s->ends);
    if (!s->places || !s->latest || !s->placements || !s->ends)
        return false;

    for (size_t i = 0; i < s->peers->count; i++) {
        s->places[s->peers->at[i]] = (int)i;
        s->latest[i][0] = s->latest[i][1] = NO_CHORE;
    }
    for (const tutti_operand *source = plan->sources.at;
         source < plan->sources.at + plan->sources.count; source++)
        if (source->space != TUTTI_PEER && source->after != TUTTI_NO_TASK)
            s->placements[source->after].is_awaited = true;
    return true;
}

tutti_status tutti_chores_make(const tutti_machine *machine, const tutti_sim_call *call, int rank,
                               const tutti_plan *plan, const tutti_peers *peers, uint64_t tile,
                               tutti_chores *chores)
{
    sorter s = {machine, call, rank, plan, peers, chores, .latest_local = NO_CHORE};

    *chores = (tutti_chores){0};
    const tutti_status status = open_sorter(&s) && sort_tasks(&s, tile)
                                    ? time_chores(&s, tile)
                                    : tutti_fail_memory("a simulation");
    free(s.ends);
    free(s.placements);
    free(s.latest);
    free(s.places);
    return status;
}

void tutti_chores_free(tutti_chores *chores)
{
    free(chores->list.at);
    free(chores->needs.at);
    *chores = (tutti_chores){0};
}
