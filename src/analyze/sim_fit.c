#include "analyze/sim_fit.h"

#include <stdlib.h>
#include <string.h>

bool tutti_script_has_cuts(const tutti_script *script)
{
    for (size_t i = 0; i < script->verbs.count; i++)
        if (script->verbs.at[i].span.from > 0 || script->verbs.at[i].span.to < TUTTI_WHOLE)
            return true;
    return false;
}

/* The first that falls at this element. */
static uint32_t cut_at(uint64_t element, uint64_t tile)
{
    return (uint32_t)(((unsigned __int128)element * TUTTI_WHOLE + tile - 1) / tile);
}

/* Whether the verb does to the next span what the last one did. As one they are far quicker to
 * lower, and make the same task. */
static bool continues(const tutti_script *script, const tutti_verb *last, const tutti_verb *verb)
{
    const tutti_ref *sources = script->sources.at;

    return last->span.to == verb->span.from && last->step == verb->step &&
           last->block == verb->block && last->source_count == verb->source_count &&
           memcmp(&last->sink, &verb->sink, sizeof verb->sink) == 0 &&
           memcmp(&sources[last->first_source], &sources[verb->first_source],
                  verb->source_count * sizeof *sources) == 0;
}

static bool fit_verbs(const tutti_script *script, uint64_t tile, tutti_script *fitted)
{
    for (size_t i = 0; i < script->verbs.count; i++) {
        tutti_verb verb = script->verbs.at[i];
        while (i + 1 < script->verbs.count && continues(script, &verb, &script->verbs.at[i + 1]))
            verb.span.to = script->verbs.at[++i].span.to;
        const uint64_t from = tutti_element_at(verb.span.from, tile);
        const uint64_t to = tutti_element_at(verb.span.to, tile);

        if (from == to)
            continue;
        verb.span = (tutti_span){cut_at(from, tile), cut_at(to, tile)};
        if (!tutti_array_push(&fitted->verbs, verb))
            return false;
    }
    return true;
}

bool tutti_script_list_peers(const tutti_script *script, tutti_peers *peers)
{
    bool *is_peer = calloc((size_t)script->shape.size, sizeof *is_peer);
    bool has_room = true;

    if (!is_peer)
        return false;
    for (size_t i = 0; i < script->verbs.count; i++)
        if (script->verbs.at[i].sink.space == TUTTI_PEER)
            is_peer[script->verbs.at[i].sink.index] = true;
    for (size_t i = 0; i < script->sources.count; i++)
        if (script->sources.at[i].space == TUTTI_PEER)
            is_peer[script->sources.at[i].index] = true;
    for (int rank = 0; has_room && rank < script->shape.size; rank++)
        has_room = !is_peer[rank] || tutti_array_push(peers, rank);
    free(is_peer);
    return has_room;
}

tutti_status tutti_plan_fit(const tutti_script *script, int alias, uint64_t tile, tutti_plan *plan)
{
    tutti_script fitted = *script; /* which borrows the sources */

    fitted.verbs.at = NULL;
    fitted.verbs.count = fitted.verbs.room = 0;
    const tutti_status status = fit_verbs(script, tile, &fitted)
                                    ? tutti_plan_lower(&fitted, alias, plan)
                                    : tutti_fail_memory("a simulation");
    free(fitted.verbs.at);
    return status;
}
