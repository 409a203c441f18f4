#include "plan/compose.h"

#include "plan/lockstep.h"

static const tutti_ref whole_input = {.space = TUTTI_INPUT}, whole_output = {.space = TUTTI_OUTPUT};

/* ---- Sequence ---- */

/* One algorithm, run by all the teams of one level. */
typedef struct stage {
    const tutti_algorithm *algorithm;
    int level;
    tutti_ref input, output;
    tutti_stage_notes *notes;
} stage;

static tutti_division division_for(const tutti_script *script, const stage *s)
{
    const tutti_traits *own = &tutti_operators[s->algorithm->op];

    if (script->traits->input_per_rank || script->traits->output_per_rank)
        return TUTTI_RANKS_BLOCKS;
    return own->input_per_rank || own->output_per_rank ? TUTTI_CUT_VECTOR : TUTTI_WHOLE_VECTOR;
}

/* Tries the stage at the size of every group. So all ranks decline if one would, and all give the
 * stage the same number of steps. */
static tutti_status count_steps(const tutti_tier *tier, const stage *s, int *steps)
{
    *steps = 0;
    for (int group = 0; group < tier->groups; group++) {
        const tutti_shape shape = {.size = tutti_team_size(tier, group)};
        tutti_script script;

        if (group > 0 && shape.size == tutti_team_size(tier, group - 1))
            continue;
        const tutti_status status = tutti_script_write(s->algorithm, &shape, &script);
        if (status != TUTTI_OK)
            return tutti_fail_quietly(status, "it runs %s on a team of %d, and %s",
                                      s->algorithm->family, shape.size, tutti_error_message());
        *steps = TUTTI_MAX(*steps, script.steps);
        tutti_script_free(&script);
    }
    return TUTTI_OK;
}

/* Side by side where that is safe, and otherwise one after another. */
static tutti_status weave_strands(tutti_script *script, tutti_strand *strands, size_t count,
                                  bool is_lockstep)
{
    const size_t abreast = is_lockstep ? count : 1;
    tutti_status status = TUTTI_OK;

    for (size_t i = 0; status == TUTTI_OK && i < count; i += abreast)
        status = tutti_weave(script, &strands[i], abreast);
    return status;
}

/* The ranks of one child have the same place in their teams, and so the same schedule there. */
static tutti_status write_for_team(const stage *s, const tutti_shape *shape)
{
    tutti_script *own = &s->notes->own;

    if (own->shape.rank == shape->rank && own->shape.size == shape->size &&
        own->shape.root == shape->root)
        return TUTTI_OK;
    tutti_script_free(own);
    return tutti_script_write(s->algorithm, shape, own);
}

static tutti_status run_teams(tutti_script *script, const stage *s, const tutti_shape *shape,
                              const tutti_teams *teams)
{
    tutti_strand strands[teams->count];
    bool is_lockstep = false;

    tutti_status status = write_for_team(s, shape);
    if (status == TUTTI_OK && teams->count > 1)
        status = tutti_find_lockstep(s->algorithm, *shape, &is_lockstep);
    for (size_t i = 0; i < teams->count; i++)
        strands[i] = (tutti_strand){&s->notes->own, &teams->at[i], s->input, s->output,
                                    .first_layer = script->layers};
    if (status == TUTTI_OK)
        status = weave_strands(script, strands, teams->count, is_lockstep);
    return status;
}

/* A stage with a root runs in the root's group alone. */
static tutti_status take_part(tutti_script *script, const tutti_hierarchy *h, const stage *s)
{
    const tutti_tier *tier = &h->tiers[s->level];
    const int rank = script->shape.rank, root = script->shape.root;
    const bool is_rooted = tutti_is_rooted(&tutti_operators[s->algorithm->op]);
    const tutti_shape shape = {
        .rank = tutti_place_in_team(h, s->level, rank),
        .size = tutti_team_size(tier, tier->group_of[rank]),
        .root = is_rooted ? tutti_place_in_team(h, s->level, root) : 0,
    };
    tutti_teams teams;

    if (is_rooted && tier->group_of[rank] != tier->group_of[root])
        return TUTTI_OK;
    tutti_status status = tutti_teams_find(h, s->level, rank, division_for(script, s), &teams);
    if (status == TUTTI_OK && teams.count)
        status = run_teams(script, s, &shape, &teams);
    tutti_teams_free(&teams);
    return status;
}

static tutti_status run_stage(tutti_script *script, const tutti_hierarchy *h, const stage *s)
{
    const int start = script->steps;
    tutti_stage_notes *notes = s->notes;

    tutti_status status =
        notes->has_steps ? TUTTI_OK : count_steps(&h->tiers[s->level], s, &notes->steps);
    notes->has_steps = status == TUTTI_OK;
    if (status == TUTTI_OK)
        status = take_part(script, h, s);
    script->steps = TUTTI_MAX(script->steps, start + notes->steps);
    return status;
}

/* Outwards, through the last level, and back. Returns the number of stages. */
static int list_stages(const tutti_composition *c, stage *stages)
{
    const int last = c->level_count - 1;
    int count = 0;

    for (int level = 0; level < last; level++)
        if (c->levels[level].divide)
            stages[count++] = (stage){c->levels[level].divide, .level = level};
    stages[count++] = (stage){c->levels[last].whole, .level = last};
    for (int level = last; level-- > 0;)
        if (c->levels[level].gather)
            stages[count++] = (stage){c->levels[level].gather, .level = level};
    return count;
}

/* Each stage leaves its result in a layer of scratch, where the next finds its input. */
static tutti_status write_sequence(const tutti_composition *c, tutti_groundwork *groundwork,
                                   tutti_script *script)
{
    stage stages[2 * TUTTI_MOST_LEVELS];
    const int count = list_stages(c, stages);
    tutti_hierarchy *h = &groundwork->hierarchy;

    tutti_status status =
        h->size ? TUTTI_OK : tutti_hierarchy_open(h, &script->shape, c->level_count);
    if (status != TUTTI_OK)
        tutti_hierarchy_close(h);
    if (status == TUTTI_OK && c->starts_late)
        status = count_steps(&h->tiers[stages[0].level], &stages[0], &script->steps);
    for (int i = 0; status == TUTTI_OK && i < count; i++) {
        stages[i].input = i == 0 ? whole_input : stages[i - 1].output;
        stages[i].output =
            i == count - 1 ? whole_output : (tutti_ref){TUTTI_SCRATCH, script->layers++, 0};
        stages[i].notes = &groundwork->stages[i];
        status = run_stage(script, h, &stages[i]);
    }
    return status;
}

void tutti_groundwork_free(tutti_groundwork *groundwork)
{
    tutti_hierarchy_close(&groundwork->hierarchy);
    for (size_t i = 0; i < TUTTI_COUNT(groundwork->stages); i++)
        tutti_script_free(&groundwork->stages[i].own);
}

/* ---- Parallel, Concurrent and Pipelined ---- */

/* An algorithm that all ranks run on one share of every block. */
typedef struct lane {
    const tutti_algorithm *algorithm;
    tutti_shape shape;
    tutti_span share;
    tutti_script script;
    tutti_team team;
    bool is_lockstep;
} lane;

enum { LANES = 2 };

static tutti_status open_lane(lane *l)
{
    int everyone[l->shape.size];

    for (int rank = 0; rank < l->shape.size; rank++)
        everyone[rank] = rank;
    if (!tutti_team_open(&l->team, everyone, l->shape.size))
        return tutti_fail_memory("a team");
    for (int block = 0; block < l->shape.size; block++)
        if (!tutti_array_push(&l->team.blocks[block], (tutti_piece){block, l->share}))
            return tutti_fail_memory("a team");

    const tutti_status status = tutti_script_write(l->algorithm, &l->shape, &l->script);
    return status == TUTTI_OK ? tutti_find_lockstep(l->algorithm, l->shape, &l->is_lockstep)
                              : status;
}

static tutti_status run_lanes(tutti_script *script, lane lanes[LANES])
{
    tutti_strand strands[LANES];
    tutti_status status = TUTTI_OK;

    for (int i = 0; status == TUTTI_OK && i < LANES; i++) {
        status = open_lane(&lanes[i]);
        strands[i] = (tutti_strand){&lanes[i].script, &lanes[i].team, whole_input, whole_output,
                                    .first_layer = 0};
    }
    if (status == TUTTI_OK)
        status =
            weave_strands(script, strands, LANES, lanes[0].is_lockstep && lanes[1].is_lockstep);
    for (int i = 0; i < LANES; i++) {
        tutti_script_free(&lanes[i].script);
        tutti_team_close(&lanes[i].team);
    }
    return status;
}

/* The same ranks, grouped the other way: the n-th ranks of all hosts take the place of a host. */
static tutti_shape across_hosts(tutti_shape shape, int *places)
{
    int seen[shape.size], most = 0;

    for (int host = 0; host < shape.size; host++)
        seen[host] = 0;
    for (int rank = 0; rank < shape.size; rank++) {
        places[rank] = seen[shape.host_of ? shape.host_of[rank] : 0]++;
        most = TUTTI_MAX(most, places[rank] + 1);
    }
    return (tutti_shape){shape.rank, shape.size, shape.root, .hosts = most, .host_of = places};
}

/* What crosses the network first crosses it unreduced, and that is the slower link by far. So it
 * gets the smallest share, an eighth. */
static tutti_status write_parallel(const tutti_algorithm *algorithm, tutti_script *script)
{
    const uint32_t cut = TUTTI_WHOLE / 8 * 7;
    const tutti_level *levels = algorithm->composition->levels;
    const tutti_composition orders[LANES] = {{TUTTI_SEQUENCE, 2, .levels = {levels[0], levels[1]}},
                                             {TUTTI_SEQUENCE, 2, .levels = {levels[1], levels[0]}}};
    const tutti_algorithm sequences[LANES] = {{.op = algorithm->op, .composition = &orders[0]},
                                              {.op = algorithm->op, .composition = &orders[1]}};
    int places[script->shape.size];
    lane lanes[LANES] = {
        {&sequences[0], script->shape, .share = {0, cut}},
        {&sequences[1], across_hosts(script->shape, places), .share = {cut, TUTTI_WHOLE}},
    };

    return run_lanes(script, lanes);
}

static tutti_status write_concurrent(const tutti_composition *c, tutti_script *script)
{
    lane lanes[LANES] = {
        {c->levels[0].whole, script->shape, .share = {0, TUTTI_WHOLE / 2}},
        {c->levels[1].whole, script->shape, .share = {TUTTI_WHOLE / 2, TUTTI_WHOLE}},
    };

    return run_lanes(script, lanes);
}

/* While one half is between the hosts, the other is within them. */
static tutti_status write_pipelined(const tutti_algorithm *algorithm, tutti_script *script)
{
    tutti_composition early = *algorithm->composition, late = early;
    const tutti_algorithm sequences[LANES] = {{.op = algorithm->op, .composition = &early},
                                              {.op = algorithm->op, .composition = &late}};
    lane lanes[LANES] = {
        {&sequences[0], script->shape, .share = {0, TUTTI_WHOLE / 2}},
        {&sequences[1], script->shape, .share = {TUTTI_WHOLE / 2, TUTTI_WHOLE}},
    };

    early.manner = late.manner = TUTTI_SEQUENCE;
    late.starts_late = true;
    return run_lanes(script, lanes);
}

tutti_status tutti_compose(const tutti_algorithm *algorithm, tutti_groundwork *groundwork,
                           tutti_script *script)
{
    switch (algorithm->composition->manner) {
    case TUTTI_PARALLEL:
        return write_parallel(algorithm, script);
    case TUTTI_PIPELINED:
        return write_pipelined(algorithm, script);
    case TUTTI_CONCURRENT:
        return write_concurrent(algorithm->composition, script);
    default:
        return write_sequence(algorithm->composition, groundwork, script);
    }
}
