#include "plan/team.h"

#include <stdlib.h>
#include <string.h>

bool tutti_team_open(tutti_team *team, const int *members, int size)
{
    *team = (tutti_team){
        .size = size,
        .members = malloc((size_t)size * sizeof *members),
        .blocks = calloc((size_t)size, sizeof *team->blocks),
    };
    if (team->members)
        memcpy(team->members, members, (size_t)size * sizeof *members);
    return team->members && team->blocks;
}

void tutti_team_close(tutti_team *team)
{
    for (int i = 0; team->blocks && i < team->size; i++)
        free(team->blocks[i].at);
    free(team->blocks);
    free(team->members);
    *team = (tutti_team){0};
}

static tutti_ref renamed(const tutti_script *script, const tutti_strand *strand, tutti_ref ref,
                         int block)
{
    if (ref.space == TUTTI_PEER)
        return (tutti_ref){TUTTI_PEER, 0, strand->team->members[ref.index]};
    if (ref.space == TUTTI_SCRATCH)
        ref.layer += strand->first_layer;
    else
        ref = ref.space == TUTTI_INPUT ? strand->input : strand->output;
    ref.index = block % tutti_block_count(script->traits, script->shape.size, ref.space);
    return ref;
}

/* Where a cut of the team's block falls in the n-th of its pieces. A cut that only rounding has
 * carried into a piece goes back to its start. */
static uint32_t cut_in_piece(const tutti_pieces *pieces, size_t nth, uint32_t cut)
{
    const uint64_t place = (uint64_t)cut * pieces->count, start = (uint64_t)nth * TUTTI_WHOLE;

    if (place < start + pieces->count)
        return pieces->at[nth].span.from;
    return tutti_cut_in(pieces->at[nth].span, TUTTI_MIN(place - start, TUTTI_WHOLE), TUTTI_WHOLE);
}

static bool add_verb(tutti_script *script, const tutti_strand *strand, const tutti_verb *verb,
                     const tutti_ref *sources)
{
    const tutti_pieces *pieces = &strand->team->blocks[verb->block];

    for (size_t nth = 0; nth < pieces->count; nth++) {
        const int block = pieces->at[nth].block;
        const tutti_verb woven = {
            .step = script->steps,
            .block = block,
            .span = {cut_in_piece(pieces, nth, verb->span.from),
                     cut_in_piece(pieces, nth, verb->span.to)},
            .sink = renamed(script, strand, verb->sink, block),
            .first_source = (uint32_t)script->sources.count,
            .source_count = verb->source_count,
        };
        if (woven.span.from == woven.span.to)
            continue;
        for (uint32_t i = 0; i < verb->source_count; i++)
            if (!tutti_array_push(&script->sources, renamed(script, strand, sources[i], block)))
                return false;
        if (!tutti_array_push(&script->verbs, woven))
            return false;
    }
    return true;
}

/* The root of a Broadcast need not fill its output, but what follows the strand will read it. */
static bool fill_output_of_root(tutti_script *script, const tutti_strand *strand)
{
    static const tutti_ref input = {.space = TUTTI_INPUT};
    static const tutti_verb copy = {
        .span = {0, TUTTI_WHOLE}, .sink = {.space = TUTTI_OUTPUT}, .source_count = 1};
    const tutti_script *own = strand->script;

    return own->traits != &tutti_operators[TUTTI_BROADCAST] || own->shape.rank != own->shape.root ||
           add_verb(script, strand, &copy, &input);
}

static bool add_step(tutti_script *script, tutti_strand *strand, int step)
{
    const tutti_script *own = strand->script;

    if (step == 0 && !fill_output_of_root(script, strand))
        return false;
    for (; strand->woven < own->verbs.count; strand->woven++) {
        const tutti_verb *verb = &own->verbs.at[strand->woven];
        if (verb->step > step)
            break;
        if (!add_verb(script, strand, verb, &own->sources.at[verb->first_source]))
            return false;
    }
    return true;
}

tutti_status tutti_weave(tutti_script *script, tutti_strand *strands, size_t count)
{
    int steps = 1;

    for (size_t i = 0; i < count; i++) {
        const tutti_script *own = strands[i].script;
        steps = TUTTI_MAX(steps, own->steps);
        script->layers = TUTTI_MAX(script->layers, strands[i].first_layer + own->layers);
    }
    for (int step = 0; step < steps; step++, script->steps++)
        for (size_t i = 0; i < count; i++)
            if (!add_step(script, &strands[i], step))
                return tutti_fail_memory("a schedule");
    return TUTTI_OK;
}
