#include "plan/flow.h"

#include "plan/words.h"

#include <stdlib.h>

enum { NOTHING = -1, MOST_CELLS = 1 << 24 };

/* One atom of one block of a buffer. */
typedef struct cell {
    int value;
    int writer; /* the action that last wrote it; kept for the output only */
} cell;

typedef struct slot {
    bool wide;
    int block;
    int *busy_until; /* for each atom, a step */
} slot;

/* Where the latest search for one atom's slot ended. A like one can go on from there. */
typedef struct search {
    int step, block;
    bool wide;
    size_t next;
} search;

typedef struct tracer {
    const tutti_script *script;
    tutti_flow *flow;
    int alias, atoms;
    int inputs, outputs, layer_blocks; /* numbers of blocks */
    cell *cells;
    TUTTI_ARRAY(slot) slots;
    search *searches; /* by atom */
} tracer;

static tutti_status out_of_memory(void)
{
    return tutti_fail_memory("a plan");
}

static bool add_cuts(tutti_flow *flow, const tutti_script *script)
{
    for (size_t i = 0; i < script->verbs.count; i++)
        if (!tutti_cuts_add_span(&flow->cuts, script->verbs.at[i].span))
            return false;
    return tutti_cuts_finish(&flow->cuts);
}

static tutti_words atom_in_words(const tracer *t, int atom)
{
    return tutti_span_in_words((tutti_span){t->flow->cuts.at[atom], t->flow->cuts.at[atom + 1]});
}

static cell *cell_at(const tracer *t, tutti_ref ref, int atom)
{
    int row = ref.index;

    if (ref.space != TUTTI_INPUT)
        row += t->inputs;
    if (ref.space == TUTTI_SCRATCH)
        row += t->outputs + ref.layer * t->layer_blocks;
    return &t->cells[row * t->atoms + atom];
}

/* NOTHING if memory ran out. */
static int new_value(tutti_flow *flow, tutti_operand home, int maker)
{
    const tutti_value value = {home, maker, .last_step = NOTHING, .last_reader = NOTHING};
    return tutti_array_push(&flow->values, value) ? (int)flow->values.count - 1 : NOTHING;
}

static tutti_status make_cells(tracer *t)
{
    const tutti_script *script = t->script;
    const size_t rows = (size_t)t->inputs + t->outputs + (size_t)script->layers * t->layer_blocks;
    const size_t count = rows * (size_t)t->atoms;

    if (count > MOST_CELLS)
        return tutti_fail_quietly(HCCL_E_INTERNAL, "rank %d cuts its buffers into over %d pieces",
                                  script->shape.rank, MOST_CELLS);
    t->cells = calloc(count, sizeof *t->cells);
    if (!t->cells)
        return out_of_memory();
    for (size_t i = 0; i < count; i++)
        t->cells[i] = (cell){NOTHING, NOTHING};

    if (!tutti_has_buffer(script->traits, &script->shape, TUTTI_INPUT))
        return TUTTI_OK;
    for (int i = 0; i < t->inputs * t->atoms; i++) {
        const tutti_operand home = {.space = TUTTI_INPUT, .index = i / t->atoms};
        t->cells[i].value = new_value(t->flow, home, NOTHING);
        if (t->cells[i].value == NOTHING)
            return out_of_memory();
    }
    return TUTTI_OK;
}

static tutti_status read_sources(tracer *t, const tutti_verb *verb, int atom)
{
    if (t->flow->sources.count > MOST_CELLS)
        return tutti_fail_quietly(HCCL_E_INTERNAL, "rank %d moves over %d pieces",
                                  t->script->shape.rank, MOST_CELLS);

    for (uint32_t i = 0; i < verb->source_count; i++) {
        const tutti_ref ref = t->script->sources.at[verb->first_source + i];
        const bool arrives = ref.space == TUTTI_PEER;
        const int value = arrives ? TUTTI_PEER_VALUE(ref.index) : cell_at(t, ref, atom)->value;

        if (!arrives && value == NOTHING)
            return tutti_fail_quietly(
                HCCL_E_INTERNAL, "in step %d, rank %d reads %s%s, which holds nothing", verb->step,
                t->script->shape.rank, tutti_ref_in_words(ref).text, atom_in_words(t, atom).text);
        if (!tutti_array_push(&t->flow->sources, value))
            return out_of_memory();
    }
    return TUTTI_OK;
}

/* A copy is noted with no source, and gets it back if the output needs it in the end. */
static tutti_status trace_atom(tracer *t, const tutti_verb *verb, int atom)
{
    static const tutti_operand in_scratch = {.space = TUTTI_SCRATCH, .wide = true};
    tutti_flow *flow = t->flow;
    const int number = (int)flow->actions.count;
    tutti_action action = {verb->step,
                           verb->block,
                           atom,
                           TUTTI_PEER_VALUE(verb->sink.index),
                           (uint32_t)flow->sources.count,
                           verb->source_count};

    const tutti_status status = read_sources(t, verb, atom);
    if (status != TUTTI_OK)
        return status;

    if (verb->sink.space != TUTTI_PEER) {
        const int first = flow->sources.at[action.first_source];
        const bool is_copy = verb->source_count == 1 && first >= 0;

        action.result = is_copy ? first : new_value(flow, in_scratch, number);
        if (action.result == NOTHING)
            return out_of_memory();
        if (is_copy)
            action.source_count = 0;
        *cell_at(t, verb->sink, atom) = (cell){action.result, number};
    }
    return tutti_array_push(&flow->actions, action) ? TUTTI_OK : out_of_memory();
}

static tutti_status trace_verbs(tracer *t)
{
    const tutti_cuts *cuts = &t->flow->cuts;
    tutti_cuts_walk walk = {0};

    for (size_t i = 0; i < t->script->verbs.count; i++) {
        const tutti_verb *verb = &t->script->verbs.at[i];
        const int first = tutti_cuts_walk_to(cuts, &walk, verb->span.from);

        for (int a = first; cuts->at[a] < verb->span.to; a++) {
            const tutti_status status = trace_atom(t, verb, a);
            if (status != TUTTI_OK)
                return status;
        }
    }
    return TUTTI_OK;
}

/* The value of the input that shares its memory with this atom of the output, or NOTHING. */
static int input_under(const tracer *t, int block, int atom)
{
    if (t->alias == TUTTI_APART || (t->outputs > t->inputs && block != t->alias))
        return NOTHING;
    const int input = t->inputs > t->outputs ? t->alias : block % t->inputs;
    return cell_at(t, (tutti_ref){TUTTI_INPUT, 0, input}, atom)->value;
}

/* Makes the value in the output, or else brings back the copy that put it there. */
static bool house_result(tracer *t, cell *c, int block, int atom)
{
    tutti_flow *flow = t->flow;
    const tutti_operand home = {.space = TUTTI_OUTPUT, .index = block};

    if (flow->values.at[c->value].home.space == TUTTI_SCRATCH) {
        flow->values.at[c->value].home = home;
    } else if (c->value != input_under(t, block, atom)) {
        c->value = new_value(flow, home, c->writer);
        flow->actions.at[c->writer].result = c->value;
        flow->actions.at[c->writer].source_count = 1;
    }
    return c->value != NOTHING;
}

/* Results that were computed into the output go first, as only a copy can be brought back. */
static tutti_status house_results(tracer *t, bool copies)
{
    for (int i = 0; i < t->outputs * t->atoms; i++) {
        const tutti_ref ref = {TUTTI_OUTPUT, 0, i / t->atoms};
        cell *c = cell_at(t, ref, i % t->atoms);

        if (c->value == NOTHING)
            return tutti_fail_quietly(
                HCCL_E_INTERNAL, "after its %d steps, rank %d has not filled %s%s",
                t->script->steps, t->script->shape.rank, tutti_ref_in_words(ref).text,
                atom_in_words(t, i % t->atoms).text);
        const bool is_copy = t->flow->values.at[c->value].maker != c->writer;
        if (is_copy == copies && !house_result(t, c, ref.index, i % t->atoms))
            return out_of_memory();
    }
    return TUTTI_OK;
}

static void note_readers(tutti_flow *flow)
{
    for (size_t i = 0; i < flow->actions.count; i++) {
        const tutti_action *action = &flow->actions.at[i];

        for (uint32_t k = 0; k < action->source_count; k++) {
            const int source = flow->sources.at[action->first_source + k];
            if (source < 0)
                continue;
            tutti_value *value = &flow->values.at[source];
            value->last_reader = value->last_step < action->step ? (int)i : NOTHING;
            value->last_step = action->step;
        }
    }
}

/* Keeps a result in scratch, and copies it to the output in a step of its own, after all others. */
static bool put_aside(tracer *t, int result)
{
    tutti_flow *flow = t->flow;
    tutti_action copy = flow->actions.at[flow->values.at[result].maker];

    copy.step = t->script->steps;
    copy.result = new_value(flow, flow->values.at[result].home, (int)flow->actions.count);
    copy.first_source = (uint32_t)flow->sources.count;
    copy.source_count = 1;
    flow->values.at[result].home = (tutti_operand){.space = TUTTI_SCRATCH, .wide = false};
    flow->values.at[result].last_step = copy.step;
    return copy.result != NOTHING && tutti_array_push(&flow->sources, result) &&
           tutti_array_push(&flow->actions, copy);
}

/* In place, a result may replace an input only once no other action needs that. */
static bool protect_inputs(tracer *t)
{
    for (int i = 0; i < t->outputs * t->atoms; i++) {
        const int block = i / t->atoms, atom = i % t->atoms;
        const int under = input_under(t, block, atom);
        const int result = cell_at(t, (tutti_ref){TUTTI_OUTPUT, 0, block}, atom)->value;
        if (under == NOTHING || under == result)
            continue;

        tutti_value *input = &t->flow->values.at[under];
        const int maker = t->flow->values.at[result].maker;
        const bool is_spent =
            input->last_step < t->flow->actions.at[maker].step || input->last_reader == maker;
        input->home.overwritten = true;
        if (!is_spent && !put_aside(t, result))
            return false;
    }
    return true;
}

static bool add_slot(tracer *t, bool wide, int block)
{
    const slot fresh = {wide, block, calloc((size_t)t->atoms, sizeof(int))};

    if (fresh.busy_until && tutti_array_push(&t->slots, fresh))
        return true;
    free(fresh.busy_until);
    return false;
}

/* Atoms lie side by side in a slot only if their elements, and their blocks, are of one size. */
static bool give_slot(tracer *t, const tutti_action *action, tutti_value *value)
{
    const int block = t->script->traits->uneven && t->atoms > 1 ? action->block : 0;
    search *last = &t->searches[action->atom];
    const bool is_like =
        last->step == action->step && last->block == block && last->wide == value->home.wide;
    size_t i = is_like ? last->next : 0;

    while (i < t->slots.count &&
           (t->slots.at[i].busy_until[action->atom] > action->step ||
            t->slots.at[i].wide != value->home.wide || t->slots.at[i].block != block))
        i++;
    if (i == t->slots.count && !add_slot(t, value->home.wide, block))
        return false;
    t->slots.at[i].busy_until[action->atom] = TUTTI_MAX(value->last_step, action->step) + 1;
    value->home.index = (int)i;
    *last = (search){action->step, block, value->home.wide, i + 1};
    return true;
}

static bool give_slots(tracer *t)
{
    t->searches = calloc((size_t)t->atoms, sizeof *t->searches);
    if (!t->searches)
        return false;
    for (size_t i = 0; i < t->flow->actions.count; i++) {
        const tutti_action *action = &t->flow->actions.at[i];
        if (action->result < 0 || !action->source_count)
            continue;
        tutti_value *value = &t->flow->values.at[action->result];
        if (value->home.space == TUTTI_SCRATCH && !give_slot(t, action, value))
            return false;
    }
    t->flow->scratch_slots = (int)t->slots.count;
    return true;
}

/* The root of a Broadcast has its result already, maybe in memory that cannot be written. */
static bool needs_output(const tracer *t)
{
    const tutti_script *script = t->script;

    if (script->traits == &tutti_operators[TUTTI_BROADCAST])
        return script->shape.rank != script->shape.root || t->alias == TUTTI_APART;
    return tutti_has_buffer(script->traits, &script->shape, TUTTI_OUTPUT);
}

static tutti_status trace(tracer *t)
{
    const bool has_output = needs_output(t);

    tutti_status status = make_cells(t);
    if (status == TUTTI_OK)
        status = trace_verbs(t);
    if (status == TUTTI_OK && has_output)
        status = house_results(t, false);
    if (status == TUTTI_OK && has_output)
        status = house_results(t, true);
    if (status != TUTTI_OK)
        return status;

    note_readers(t->flow);
    if ((has_output && !protect_inputs(t)) || !give_slots(t))
        return out_of_memory();
    return TUTTI_OK;
}

tutti_status tutti_flow_trace(const tutti_script *script, int alias, tutti_flow *flow)
{
    *flow = (tutti_flow){0};
    if (!add_cuts(flow, script) || !tutti_array_reserve(&flow->actions, script->verbs.count) ||
        !tutti_array_reserve(&flow->values, script->verbs.count) ||
        !tutti_array_reserve(&flow->sources, script->sources.count))
        return out_of_memory();

    tracer t = {
        .script = script,
        .flow = flow,
        .alias = alias,
        .atoms = (int)flow->cuts.count - 1,
        .inputs = tutti_block_count(script->traits, script->shape.size, TUTTI_INPUT),
        .outputs = tutti_block_count(script->traits, script->shape.size, TUTTI_OUTPUT),
        .layer_blocks = tutti_block_count(script->traits, script->shape.size, TUTTI_SCRATCH),
    };
    const tutti_status status = trace(&t);
    for (size_t i = 0; i < t.slots.count; i++)
        free(t.slots.at[i].busy_until);
    free(t.slots.at);
    free(t.searches);
    free(t.cells);
    return status;
}

void tutti_flow_free(tutti_flow *flow)
{
    free(flow->cuts.at);
    free(flow->values.at);
    free(flow->actions.at);
    free(flow->sources.at);
}
