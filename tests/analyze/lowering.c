/* Random schedules compute the same after lowering as when their verbs are done one by one. */
#include "../hccl/harness/random.h"
#include "../tap.h"
#include "analyze/replay.h"

#include <stdlib.h>
#include <string.h>

enum { RANKS = 3, PARTS = 6, BUFFERS = 4, MOST_MOVES = 200, SEEDS = 3000 };

/* Buffers 0 and 1 are the input and the output, and the others layers of scratch. */
typedef struct place {
    int rank, buffer, block;
} place;

/* to = fold(from), on whichever ranks these are. */
typedef struct move {
    place to, from[RANKS];
    int count, begin, end;
    bool ends_step;
} move;

static struct {
    const tutti_traits *traits;
    move moves[MOST_MOVES];
    int count;
    uint64_t values[RANKS][BUFFERS][RANKS][PARTS]; /* after those moves; 0 is nothing */
} program;

/* Commutative, and nothing more. */
static uint64_t combine(uint64_t a, uint64_t b)
{
    return mix(TUTTI_MIN(a, b), TUTTI_MAX(a, b)) | 1;
}

static uint64_t input_value(int rank, int block)
{
    return mix((uint64_t)rank, (uint64_t)block) | 1;
}

static int blocks_in(int buffer)
{
    return tutti_block_count(program.traits, RANKS, (tutti_space)TUTTI_MIN(buffer, TUTTI_SCRATCH));
}

/* NULL if that buffer has no such block. */
static uint64_t *values_at(place p)
{
    if (blocks_in(p.buffer) == blocks_in(TUTTI_SCRATCH))
        return program.values[p.rank][p.buffer][p.block];
    return p.block == p.rank ? program.values[p.rank][p.buffer][0] : NULL;
}

static bool is_possible(const move *m)
{
    bool sends[RANKS] = {false};

    for (int i = 0; i < m->count; i++) {
        const uint64_t *values = values_at(m->from[i]);
        if (!values || sends[m->from[i].rank])
            return false;
        sends[m->from[i].rank] = m->from[i].rank != m->to.rank;
        for (int part = m->begin; part < m->end; part++)
            if (!values[part])
                return false;
    }
    return values_at(m->to) != NULL;
}

static void add_if_possible(move m)
{
    if (!is_possible(&m))
        return;
    for (int part = m.begin; part < m.end; part++) {
        uint64_t value = values_at(m.from[0])[part];
        for (int i = 1; i < m.count; i++)
            value = combine(value, values_at(m.from[i])[part]);
        values_at(m.to)[part] = value;
    }
    program.moves[program.count++] = m;
}

static int below(uint64_t *state, int limit)
{
    return (int)draw_below(state, (uint64_t)limit);
}

static move random_move(uint64_t *state)
{
    const bool blocks_move = program.traits == &tutti_operators[TUTTI_ALL_TO_ALL];
    move m = {.count = 1, .end = PARTS};

    m.to.rank = below(state, RANKS);
    m.to.buffer = 1 + below(state, BUFFERS - 1);
    m.to.block = below(state, blocks_in(TUTTI_SCRATCH));
    m.ends_step = below(state, 4) == 0;
    if (below(state, 2)) {
        m.begin = below(state, PARTS);
        m.end = m.begin + 1 + below(state, PARTS - m.begin);
    }
    if (program.traits->reduces)
        m.count += below(state, RANKS);
    for (int i = 0; i < m.count; i++) {
        m.from[i].rank = below(state, 2) ? m.to.rank : below(state, RANKS);
        m.from[i].buffer = below(state, BUFFERS);
        m.from[i].block = blocks_move ? below(state, RANKS) : m.to.block;
    }
    return m;
}

static void fill_gaps(int rank, int block)
{
    const place to = {rank, TUTTI_OUTPUT, block};
    const place from = {blocks_in(TUTTI_INPUT) < blocks_in(TUTTI_OUTPUT) ? block : rank,
                        TUTTI_INPUT, block};

    for (int part = 0; values_at(to) && part < PARTS; part++)
        if (!values_at(to)[part])
            add_if_possible((move){to, {from}, .count = 1, .begin = part, .end = part + 1});
}

static void make_program(tutti_operator op, uint64_t state)
{
    memset(&program, 0, sizeof program);
    program.traits = &tutti_operators[op];
    for (int rank = 0; rank < RANKS; rank++)
        for (int block = 0; block < blocks_in(TUTTI_INPUT); block++)
            for (int part = 0; part < PARTS; part++)
                program.values[rank][TUTTI_INPUT][block][part] = input_value(rank, block);

    for (int left = below(&state, MOST_MOVES - RANKS * RANKS * PARTS); left > 0; left--)
        add_if_possible(random_move(&state));
    for (int rank = 0; rank < RANKS; rank++)
        for (int block = 0; block < blocks_in(TUTTI_SCRATCH); block++)
            fill_gaps(rank, block);
}

static tutti_data data_at(const move *m, place p)
{
    const tutti_data block = p.buffer < TUTTI_SCRATCH
                                 ? tutti_block_of((tutti_space)p.buffer, p.block)
                                 : tutti_scratch_in(p.buffer - TUTTI_SCRATCH, p.block);
    return tutti_parts(block, m->begin, m->end, PARTS);
}

static void expand(tutti_schedule *s, const tutti_shape *shape)
{
    for (const move *m = program.moves; m < program.moves + program.count; m++) {
        tutti_data sources[RANKS];

        for (int i = 0; i < m->count; i++) {
            const bool is_here = m->from[i].rank == shape->rank;
            sources[i] = is_here ? data_at(m, m->from[i]) : tutti_from(m->from[i].rank);
            if (is_here && m->to.rank != shape->rank)
                tutti_send(s, m->to.rank, sources[i]);
        }
        if (m->to.rank == shape->rank)
            tutti_fold(s, data_at(m, m->to), sources, m->count);
        if (m->ends_step)
            tutti_step(s);
    }
}

/* Indexed by term. */
static uint64_t *evaluate(const tutti_terms *terms)
{
    const size_t count = terms->first_node + terms->nodes.count;
    uint64_t *values = calloc(count, sizeof *values);

    for (tutti_term term = 1; values && term < count; term++) {
        const tutti_node *node = tutti_node_of(terms, term);
        values[term] =
            node ? combine(values[node->left], values[node->right])
                 : input_value(tutti_leaf_rank(terms, term), tutti_leaf_block(terms, term));
    }
    return values;
}

static tutti_status compare_outputs(const tutti_memory *memory)
{
    uint64_t *values = evaluate(&memory->terms);
    bool same = values != NULL;

    for (int i = 0; same && i < RANKS * blocks_in(TUTTI_OUTPUT) * PARTS; i++) {
        const int part = i % PARTS, rank = i / PARTS % RANKS, block = i / PARTS / RANKS;
        const uint32_t middle = TUTTI_WHOLE / (2 * PARTS) * (uint32_t)(2 * part + 1);
        const int atom = tutti_cuts_find(&memory->cuts, middle) - 1;

        same = values[tutti_memory_cell(memory, rank, TUTTI_OUTPUT, block, atom)->term] ==
               program.values[rank][TUTTI_OUTPUT][block][part];
    }
    free(values);
    return same ? TUTTI_OK : tutti_fault("an output differs");
}

/* A rider takes what its carrier has in hand, in place of reading its own source. */
static bool has_sound_riders(const tutti_plan *plan)
{
    for (size_t i = 0; i < plan->tasks.count; i++) {
        const tutti_task *task = &plan->tasks.at[i];
        if (task->rider == TUTTI_NO_TASK)
            continue;
        const tutti_task *rider = &plan->tasks.at[task->rider];
        const tutti_operand *source = tutti_sources_of(plan, task);
        const tutti_operand *wanted = tutti_sources_of(plan, rider);
        const tutti_operand *held =
            task->source_count > 1 || source->space == TUTTI_PEER ? &task->sink : source;

        if (rider->source_count != 1 || wanted->space != held->space ||
            wanted->index != held->index || wanted->after > (int)i ||
            memcmp(&task->span, &rider->span, sizeof task->span) != 0)
            return false;
    }
    return true;
}

static tutti_status replay_and_compare(const tutti_trial *trial)
{
    tutti_memory memory;
    tutti_status status = tutti_memory_open(&memory, trial);

    if (status == TUTTI_OK)
        status = tutti_replay(&memory);
    if (status == TUTTI_OK)
        status = compare_outputs(&memory);
    tutti_memory_close(&memory);
    return status;
}

/* Each rank is in place or not, whatever the others are. */
static tutti_status try_seed(tutti_operator op, uint64_t seed)
{
    const tutti_algorithm algorithm = {"Random", "", op, .expand = expand};
    uint64_t state = mix(seed, op);
    tutti_plan plans[RANKS] = {0};
    int aliases[RANKS];
    tutti_status status = TUTTI_OK;

    make_program(op, draw(&state));
    for (int rank = 0; status == TUTTI_OK && rank < RANKS; rank++) {
        const bool are_equal = blocks_in(TUTTI_INPUT) == blocks_in(TUTTI_OUTPUT);
        aliases[rank] = below(&state, 2) ? TUTTI_APART : below(&state, are_equal ? 1 : RANKS);
        status = tutti_plan_make(&algorithm, &(tutti_shape){rank, .size = RANKS}, aliases[rank],
                                 &plans[rank]);
        if (status == TUTTI_OK && !has_sound_riders(&plans[rank]))
            status = tutti_fault("a rider of rank %d takes other data than its own", rank);
    }
    if (status == TUTTI_OK)
        status = replay_and_compare(
            &(tutti_trial){program.traits, RANKS, .plans = plans, .aliases = aliases});
    for (int rank = 0; rank < RANKS; rank++)
        tutti_plan_free(&plans[rank]);
    return status;
}

int main(void)
{
    static const tutti_operator operators[] = {TUTTI_ALL_REDUCE,       TUTTI_ALL_GATHER,
                                               TUTTI_REDUCE_SCATTER,   TUTTI_ALL_TO_ALL,
                                               TUTTI_REDUCE_SCATTER_V, TUTTI_ALL_GATHER_V};

    for (size_t i = 0; i < TUTTI_COUNT(operators); i++) {
        int seed = 0;

        while (seed < SEEDS && try_seed(operators[i], (uint64_t)seed) == TUTTI_OK)
            seed++;
        if (!tap_is(seed, SEEDS, "lowering keeps the meaning of random schedules for %s",
                    tutti_operators[operators[i]].name))
            tap_note("seed %d: %s", seed, tutti_error_message());
    }
    return tap_done();
}
