/* The second half of lowering: actions on neighbouring atoms become one task, and tasks learn
 * whom they follow. */
#include "plan/plan.h"

#include "plan/flow.h"

#include <stdlib.h>

/* The latest tasks on the two FIFOs of a peer. */
typedef struct fifos {
    int sent, received;
} fifos;

/* What the tasks have done with a value so far. */
typedef struct history {
    int maker;
    int carrier; /* the latest to deliver it, and so the end of its chain of riders */
} history;

typedef struct builder {
    const tutti_flow *flow;
    tutti_plan *plan;
    fifos *peers;
    history *values;
    TUTTI_ARRAY(int) firsts; /* for each task, its first action */
} builder;

/* Operands and tasks are written where they will stay. To copy one whose narrow members have just
 * been stored stalls the CPU, and that took half the time of lowering. */
static void set_source(const builder *b, int value, int step, tutti_operand *source)
{
    if (value < 0) {
        *source = (tutti_operand){.space = TUTTI_PEER};
        source->index = TUTTI_PEER_OF(value);
        source->after = b->peers[TUTTI_PEER_OF(value)].received;
        return;
    }
    const int maker = b->values[value].maker;
    const bool is_fresh = maker != TUTTI_NO_TASK && b->plan->tasks.at[maker].step == step;
    *source = b->flow->values.at[value].home;
    source->after = is_fresh ? maker : TUTTI_NO_TASK;
}

static void set_sink(const builder *b, int value, const tutti_operand *source, tutti_operand *sink)
{
    if (value < 0) {
        *sink = (tutti_operand){.space = TUTTI_PEER};
        sink->wide = source->wide;
        sink->index = TUTTI_PEER_OF(value);
        sink->after = b->peers[TUTTI_PEER_OF(value)].sent;
        return;
    }
    *sink = b->flow->values.at[value].home;
    sink->after = TUTTI_NO_TASK;
}

static bool goes_on(const tutti_operand *before, const tutti_operand *now)
{
    return before->space == now->space && before->index == now->index &&
           before->wide == now->wide && before->overwritten == now->overwritten &&
           (before->space == TUTTI_PEER || before->after == now->after);
}

static bool continues(const tutti_plan *plan, const tutti_task *last, const tutti_task *task)
{
    if (last->step != task->step || last->block != task->block ||
        last->span.to != task->span.from || last->source_count != task->source_count ||
        !goes_on(&last->sink, &task->sink))
        return false;
    for (uint32_t i = 0; i < task->source_count; i++)
        if (!goes_on(&tutti_sources_of(plan, last)[i], &tutti_sources_of(plan, task)[i]))
            return false;
    return true;
}

/* Takes in the task that has been written behind the last. */
static bool append(builder *b, const tutti_task *task, int first_action)
{
    tutti_plan *plan = b->plan;
    const int number = (int)plan->tasks.count;

    if (task->sink.space == TUTTI_PEER)
        b->peers[task->sink.index].sent = number;
    for (uint32_t i = 0; i < task->source_count; i++) {
        const tutti_operand *source = &tutti_sources_of(plan, task)[i];
        if (source->space == TUTTI_PEER)
            b->peers[source->index].received = number;
    }
    plan->sources.count += task->source_count;
    plan->most_sources = TUTTI_MAX(plan->most_sources, task->source_count);
    plan->tasks.count++;
    return tutti_array_push(&b->firsts, first_action);
}

static bool add_action(builder *b, int number)
{
    const tutti_flow *flow = b->flow;
    const tutti_action *action = &flow->actions.at[number];
    tutti_plan *plan = b->plan;

    if (!tutti_array_reserve(&plan->sources, plan->sources.count + action->source_count) ||
        !tutti_array_reserve(&plan->tasks, plan->tasks.count + 1))
        return false;
    tutti_operand *sources = &plan->sources.at[plan->sources.count];
    for (uint32_t i = 0; i < action->source_count; i++)
        set_source(b, flow->sources.at[action->first_source + i], action->step, &sources[i]);

    tutti_task *task = &plan->tasks.at[plan->tasks.count];
    *task = (tutti_task){
        .step = action->step,
        .block = action->block,
        .span = {flow->cuts.at[action->atom], flow->cuts.at[action->atom + 1]},
        .first_source = (uint32_t)plan->sources.count,
        .source_count = action->source_count,
        .rider = TUTTI_NO_TASK,
    };
    set_sink(b, action->result, sources, &task->sink);
    if (plan->tasks.count && continues(plan, task - 1, task))
        task[-1].span.to = task->span.to;
    else if (!append(b, task, number))
        return false;

    if (action->result >= 0)
        b->values[action->result].maker = (int)plan->tasks.count - 1;
    return true;
}

static void chain_rider(builder *b, int number)
{
    const tutti_action *action = &b->flow->actions.at[b->firsts.at[number]];
    const int source = b->flow->sources.at[action->first_source];
    tutti_task *tasks = b->plan->tasks.at;

    if (action->source_count > 1 || source < 0) {
        b->values[action->result].carrier = number;
        return;
    }
    const int carrier = b->values[source].carrier;
    if (carrier != TUTTI_NO_TASK && tasks[carrier].step + 1 >= tasks[number].step &&
        tasks[carrier].span.from == tasks[number].span.from &&
        tasks[carrier].span.to == tasks[number].span.to)
        tasks[carrier].rider = number;
    b->values[source].carrier = number;
}

static void count_later_sends(tutti_plan *plan)
{
    for (size_t i = plan->tasks.count; i-- > 0;) {
        const tutti_task *task = &plan->tasks.at[i];
        if (task->sink.after != TUTTI_NO_TASK &&
            plan->tasks.at[task->sink.after].step == task->step)
            plan->tasks.at[task->sink.after].more = task->more + 1;
    }
}

static bool build(builder *b, int size)
{
    for (int peer = 0; peer < size; peer++)
        b->peers[peer] = (fifos){TUTTI_NO_TASK, TUTTI_NO_TASK};
    for (size_t i = 0; i < b->flow->values.count; i++)
        b->values[i] = (history){TUTTI_NO_TASK, TUTTI_NO_TASK};

    for (size_t i = 0; i < b->flow->actions.count; i++)
        if (b->flow->actions.at[i].source_count && !add_action(b, (int)i))
            return false;
    for (size_t i = 0; i < b->firsts.count; i++)
        chain_rider(b, (int)i);
    count_later_sends(b->plan);

    for (int peer = 0; peer < size; peer++) {
        const bool is_used =
            b->peers[peer].sent != TUTTI_NO_TASK || b->peers[peer].received != TUTTI_NO_TASK;
        if (is_used && !tutti_array_push(&b->plan->peers, peer))
            return false;
    }
    return true;
}

static tutti_status build_from(const tutti_flow *flow, int size, tutti_plan *plan)
{
    builder b = {
        .flow = flow,
        .plan = plan,
        .peers = calloc((size_t)size, sizeof *b.peers),
        .values = calloc(flow->values.count + 1, sizeof *b.values),
    };
    const bool built = b.peers && b.values && build(&b, size);

    free(b.firsts.at);
    free(b.values);
    free(b.peers);
    return built ? TUTTI_OK : tutti_fail_memory("a plan");
}

tutti_status tutti_plan_lower(const tutti_script *script, int alias, tutti_plan *plan)
{
    tutti_flow flow;
    tutti_status status = tutti_flow_trace(script, alias, &flow);

    *plan = (tutti_plan){.steps = script->steps, .scratch_slots = flow.scratch_slots};
    if (status == TUTTI_OK)
        status = build_from(&flow, script->shape.size, plan);
    tutti_flow_free(&flow);
    if (status != TUTTI_OK)
        tutti_plan_free(plan);
    return status;
}

tutti_status tutti_plan_make(const tutti_algorithm *algorithm, const tutti_shape *shape, int alias,
                             tutti_plan *plan)
{
    tutti_script script;
    tutti_status status = tutti_script_write(algorithm, shape, &script);
    if (status != TUTTI_OK)
        return status;

    status = tutti_plan_lower(&script, alias, plan);
    tutti_script_free(&script);
    return status;
}

void tutti_plan_free(tutti_plan *plan)
{
    free(plan->tasks.at);
    free(plan->sources.at);
    free(plan->peers.at);
    *plan = (tutti_plan){0};
}
