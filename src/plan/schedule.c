#include "plan/schedule.h"

#include "plan/compose.h"
#include "plan/topology.h"
#include "plan/words.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* An algorithm made of two halves sees a vector as p blocks. The first half leaves its output in
 * the first layer of scratch, where the second finds its input. */
typedef enum half { UNDIVIDED, FIRST_HALF, SECOND_HALF } half;

typedef struct writer {
    tutti_schedule verbs; /* first, so that the plugin's pointer is ours */
    tutti_script *script;
    const tutti_traits *traits; /* of the operator that the plugin believes it serves */
    int blocks[TUTTI_PEER];     /* in each of its buffers */
    half half;
    int first_layer;
    int64_t tallied; /* operands, in a trial */
    tutti_status status;
} writer;

/* The operand of a verb that says how much data there is. The others must be in the same place. */
typedef struct model {
    const tutti_data *data;
    int nth, block;
    tutti_span span;
} model;

TUTTI_PRINTF(2) static bool refuse(writer *w, const char *format, ...)
{
    char fault[256];
    va_list args;

    va_start(args, format);
    vsnprintf(fault, sizeof fault, format, args);
    va_end(args);
    w->status = tutti_fail_quietly(HCCL_E_INTERNAL, "in step %d, rank %d %s", w->script->steps,
                                   w->script->shape.rank, fault);
    return false;
}

static int wrap(int64_t index, int count)
{
    if (index >= 0 && index < count)
        return (int)index;
    const int rest = (int)(index % count);
    return rest < 0 ? rest + count : rest;
}

static uint32_t cut_at(int64_t share, int64_t whole)
{
    if (share == 0 || share == whole)
        return share ? TUTTI_WHOLE : 0;
    if (whole <= TUTTI_WHOLE && (whole & (whole - 1)) == 0) /* divisions are slow, long ones more */
        return (uint32_t)((uint64_t)share << 31 >> __builtin_ctzll((uint64_t)whole));
    if (whole <= TUTTI_WHOLE)
        return (uint32_t)((((uint64_t)share << 31) + (uint64_t)whole - 1) / (uint64_t)whole);
    return (uint32_t)((((unsigned __int128)share << 31) + (uint64_t)whole - 1) / (uint64_t)whole);
}

static inline int index_of(const writer *w, const tutti_data *data, int nth)
{
    return wrap((int64_t)data->first + nth, w->blocks[data->space]);
}

/* The one block of the smaller buffer counts as the rank's own. */
static inline int block_of(const writer *w, const tutti_data *data, int nth)
{
    const bool is_smaller = w->blocks[data->space] < w->blocks[TUTTI_SCRATCH];

    return is_smaller ? w->script->shape.rank : index_of(w, data, nth);
}

static inline tutti_span span_of(const writer *w, const tutti_data *data, int block)
{
    const int64_t start = w->half == UNDIVIDED ? 0 : block * data->whole;
    const int64_t whole = w->half == UNDIVIDED ? data->whole : data->whole * w->script->shape.size;

    return (tutti_span){cut_at(start + data->from, whole), cut_at(start + data->to, whole)};
}

/* One block of an operand, as the whole schedule knows it. */
static inline void set_ref(const writer *w, const tutti_data *data, int nth, tutti_ref *ref)
{
    const tutti_space between_halves = w->half == FIRST_HALF ? TUTTI_OUTPUT : TUTTI_INPUT;

    if (data->space == TUTTI_PEER)
        *ref = (tutti_ref){TUTTI_PEER, 0, wrap(data->first, w->script->shape.size)};
    else if (w->half == UNDIVIDED)
        *ref = (tutti_ref){data->space, data->layer, index_of(w, data, nth)};
    else if (data->space == TUTTI_SCRATCH)
        *ref = (tutti_ref){TUTTI_SCRATCH, data->layer + w->first_layer, 0};
    else
        *ref = (tutti_ref){data->space == between_halves ? TUTTI_SCRATCH : data->space, 0, 0};
}

static inline bool is_well_formed(writer *w, const tutti_data *data, int count)
{
    const int size = w->script->shape.size;

    if ((unsigned)data->space > TUTTI_PEER)
        return refuse(w, "uses an operand that no function of <tutti/algorithm.h> has made");
    if (data->space == TUTTI_PEER && wrap(data->first, size) == w->script->shape.rank)
        return refuse(w, "sends to or receives from itself; use tutti_copy");
    if (data->space == TUTTI_PEER)
        return true;
    if (data->whole <= 0 || data->whole > TUTTI_WHOLE || data->from < 0 || data->from > data->to ||
        data->to > data->whole)
        return refuse(w, "takes a part of block %d that does not exist", data->first);
    if (data->layer < 0 || data->layer >= (data->space == TUTTI_SCRATCH ? TUTTI_MOST_LAYERS : 1))
        return refuse(w, "uses layer %d; scratch has layers 0 to %d", data->layer,
                      TUTTI_MOST_LAYERS - 1);
    if (data->count != count)
        return refuse(w, "combines %d blocks with %d", count, data->count);
    if (count < 0 || count > w->blocks[data->space])
        return refuse(w, "takes %d blocks of a buffer that has %d", count, w->blocks[data->space]);
    if (w->traits->pairwise &&
        (data->space == TUTTI_SCRATCH || data->from != 0 || data->to != data->whole))
        return refuse(w, "uses scratch or a part of a block, which %s cannot", w->traits->name);
    return true;
}

static bool has_distinct_peers(writer *w, const tutti_data *sources, int count)
{
    const int size = w->script->shape.size;
    int peers = 0;

    for (int i = 0; i < count; i++)
        peers += sources[i].space == TUTTI_PEER;
    if (peers < 2)
        return true;

    bool seen[size];
    for (int i = 0; i < size; i++)
        seen[i] = false;
    for (int i = 0; i < count; i++) {
        if (sources[i].space != TUTTI_PEER)
            continue;
        const int peer = wrap(sources[i].first, size);
        if (seen[peer])
            return refuse(w, "names rank %d twice in one fold", peer);
        seen[peer] = true;
    }
    return true;
}

static bool is_legal(writer *w, const tutti_data *sink, const tutti_data *sources, int count)
{
    if (count < 1 || !sources)
        return refuse(w, "folds no sources");
    if (count > 1 && !w->traits->reduces)
        return refuse(w, "reduces, which %s does not", w->traits->name);
    if (sink->space == TUTTI_INPUT)
        return refuse(w, "writes input block %d; use the output or scratch", sink->first);
    if (sink->space == TUTTI_PEER && (count > 1 || sources->space == TUTTI_PEER))
        return refuse(w, "sends what it does not hold; receive or reduce into scratch first");
    if (w->traits->pairwise && sources->space == TUTTI_OUTPUT)
        return refuse(w, "passes on output block %d, which %s cannot", sources->first,
                      w->traits->name);

    const int blocks = sink->space == TUTTI_PEER ? sources->count : sink->count;
    for (int i = 0; i < count; i++)
        if (!is_well_formed(w, &sources[i], blocks))
            return false;
    return is_well_formed(w, sink, blocks) && has_distinct_peers(w, sources, count);
}

static inline bool has_same_place(const writer *w, const tutti_data *data, const model *m)
{
    const bool blocks_are_equal = w->traits == &tutti_operators[TUTTI_ALL_TO_ALL];

    if (!blocks_are_equal && block_of(w, data, m->nth) != m->block)
        return false;
    if (data->from == m->data->from && data->to == m->data->to && data->whole == m->data->whole)
        return true;
    const tutti_span span = span_of(w, data, m->block);
    return span.from == m->span.from && span.to == m->span.to;
}

static bool refuse_move(writer *w, const tutti_ref *from, const model *m)
{
    tutti_ref to;

    set_ref(w, m->data, m->nth, &to);
    return refuse(w,
                  "moves data from %s to %s, but to another block or part, whose size may differ",
                  tutti_ref_in_words(*from).text, tutti_ref_in_words(to).text);
}

static inline bool add_operand(writer *w, const tutti_data *data, const model *m, tutti_ref *ref)
{
    set_ref(w, data, m->nth, ref);
    if (ref->space == TUTTI_SCRATCH)
        w->script->layers = TUTTI_MAX(w->script->layers, ref->layer + 1);
    return data == m->data || data->space == TUTTI_PEER || has_same_place(w, data, m) ||
           refuse_move(w, ref, m);
}

static bool make_room(writer *w, int source_count)
{
    tutti_script *script = w->script;
    const size_t sources = script->sources.count + (size_t)source_count;

    if (sources > TUTTI_MOST_OPERANDS)
        return refuse(w, "has used more than %d operands", TUTTI_MOST_OPERANDS);
    if (tutti_array_reserve(&script->sources, sources) &&
        tutti_array_reserve(&script->verbs, script->verbs.count + 1))
        return true;
    w->status = tutti_fail_memory("a schedule");
    return false;
}

/* The verb is written where it will stay: to copy what has just been stored stalls the CPU. */
static bool add_verb(writer *w, const tutti_data *sink, const tutti_data *sources, int count,
                     int nth)
{
    tutti_script *script = w->script;
    model m = {.data = sink->space == TUTTI_PEER ? sources : sink, .nth = nth};

    m.block = block_of(w, m.data, nth);
    m.span = span_of(w, m.data, m.block);
    if (m.span.from == m.span.to)
        return true;
    if (!make_room(w, count))
        return false;

    const bool is_incoming = w->traits->pairwise && m.data->space == TUTTI_OUTPUT;
    tutti_verb *verb = &script->verbs.at[script->verbs.count++];
    verb->step = script->steps;
    verb->block = w->half == UNDIVIDED ? m.block + (is_incoming ? script->shape.size : 0) : 0;
    verb->span = m.span;
    verb->first_source = (uint32_t)script->sources.count;
    verb->source_count = (uint32_t)count;
    for (int i = 0; i < count; i++)
        if (!add_operand(w, &sources[i], &m, &script->sources.at[script->sources.count++]))
            return false;
    return add_operand(w, sink, &m, &verb->sink);
}

static void assign(tutti_schedule *s, const tutti_data *sink, const tutti_data *sources, int count)
{
    writer *w = (writer *)s;

    if (w->status != TUTTI_OK || !is_legal(w, sink, sources, count))
        return;
    const int blocks = sink->space == TUTTI_PEER ? sources->count : sink->count;
    for (int nth = 0; nth < blocks; nth++)
        if (!add_verb(w, sink, sources, count, nth))
            return;
}

/* In place of assign, for a trial. */
static void tally(tutti_schedule *s, const tutti_data *sink, const tutti_data *sources, int count)
{
    writer *w = (writer *)s;

    if (w->status != TUTTI_OK || count < 1 || !sources)
        return;
    w->tallied += (int64_t)count * (sink->space == TUTTI_PEER ? sources->count : sink->count);
    if (w->tallied > TUTTI_MOST_OPERANDS)
        refuse(w, "has used more than %d operands", TUTTI_MOST_OPERANDS);
}

static void step(tutti_schedule *s)
{
    writer *w = (writer *)s;

    if (w->script->steps < TUTTI_MOST_OPERANDS)
        w->script->steps++;
    else if (w->status == TUTTI_OK)
        refuse(w, "has taken more than %d steps", TUTTI_MOST_OPERANDS);
}

static void decline(tutti_schedule *s, const char *reason)
{
    writer *w = (writer *)s;

    if (w->status == TUTTI_OK)
        w->status = tutti_fail_quietly(HCCL_E_NOT_SUPPORT, "it %.200s",
                                       reason ? reason : "does not serve this number of ranks");
}

static bool is_local_copy(const tutti_script *script, const tutti_verb *verb)
{
    return verb->source_count == 1 && verb->sink.space != TUTTI_PEER &&
           script->sources.at[verb->first_source].space != TUTTI_PEER;
}

/* Copies after the last step join it: they add no latency, so they must not count as a step. */
static void end_last_step(writer *w)
{
    tutti_script *script = w->script;
    size_t first = script->verbs.count;

    for (; first > 0 && script->verbs.at[first - 1].step == script->steps; first--) {
        if (script->steps == 0 || !is_local_copy(script, &script->verbs.at[first - 1])) {
            step(&w->verbs);
            return;
        }
    }
    for (size_t i = first; i < script->verbs.count; i++)
        script->verbs.at[i].step--;
}

static void expand(writer *w, tutti_expand *function, tutti_operator op, half which)
{
    const tutti_script *script = w->script;
    tutti_shape shape = script->shape;
    int *tables = tutti_shape_complete(&shape);

    if (!tables) {
        w->status = tutti_fail_memory("a schedule");
        return;
    }
    w->traits = &tutti_operators[op];
    for (int space = 0; space < TUTTI_PEER; space++)
        w->blocks[space] = tutti_block_count(w->traits, shape.size, (tutti_space)space);
    w->half = which;
    w->first_layer = TUTTI_MAX(script->layers, 1);
    function(&w->verbs, &shape);
    end_last_step(w);
    free(tables);
}

static void run_plugin(writer *w, const tutti_algorithm *algorithm)
{
    const tutti_traits *traits = w->script->traits;

    if (!algorithm->then) {
        expand(w, algorithm->expand, algorithm->op, UNDIVIDED);
        return;
    }
    expand(w, algorithm->expand, traits->reduces ? TUTTI_REDUCE_SCATTER : TUTTI_SCATTER,
           FIRST_HALF);
    expand(w, algorithm->then, traits->output_on_root ? TUTTI_GATHER : TUTTI_ALL_GATHER,
           SECOND_HALF);
}

tutti_status tutti_script_write_on(tutti_groundwork *groundwork, const tutti_algorithm *algorithm,
                                   const tutti_shape *shape, tutti_script *script)
{
    writer w = {.verbs = {assign, step, decline}, .script = script};

    *script = (tutti_script){.traits = &tutti_operators[algorithm->op], .shape = *shape};
    if (algorithm->composition)
        w.status = tutti_compose(algorithm, groundwork, script);
    else
        run_plugin(&w, algorithm);
    if (w.status != TUTTI_OK)
        tutti_script_free(script);
    return w.status;
}

tutti_status tutti_script_write(const tutti_algorithm *algorithm, const tutti_shape *shape,
                                tutti_script *script)
{
    tutti_groundwork groundwork = {0};
    const tutti_status status = tutti_script_write_on(&groundwork, algorithm, shape, script);

    tutti_groundwork_free(&groundwork);
    return status;
}

tutti_status tutti_script_try(const tutti_algorithm *algorithm, const tutti_shape *shape)
{
    tutti_script script = {.traits = &tutti_operators[algorithm->op], .shape = *shape};
    writer w = {.verbs = {tally, step, decline}, .script = &script};

    if (algorithm->composition)
        w.status = tutti_script_write(algorithm, shape, &script);
    else
        run_plugin(&w, algorithm);
    tutti_script_free(&script);
    return w.status;
}

void tutti_script_free(tutti_script *script)
{
    free(script->verbs.at);
    free(script->sources.at);
    *script = (tutti_script){0};
}
