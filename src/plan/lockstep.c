#include "plan/lockstep.h"

#include "base/hash.h"
#include "plan/compose.h"

/* An answer takes the schedules of all ranks, and is asked for again for each of them. */
typedef struct answer {
    uint64_t question;
    bool is_lockstep;
} answer;

enum { REMEMBERED = 8 };

static _Thread_local answer answers[REMEMBERED];
static _Thread_local unsigned answer_count;

static uint64_t mix(uint64_t hash, uint64_t value)
{
    return tutti_hash(hash, &value, sizeof value);
}

static uint64_t weight_of(const tutti_verb *verb, int sender, int receiver)
{
    const uint64_t hash = mix(mix(mix(TUTTI_HASH_START, verb->step), sender), receiver);

    return (hash ^ hash >> 29) * (verb->span.to - verb->span.from);
}

/* What the rank sends, less what it receives, weighted by link and step. */
static uint64_t balance_of(const tutti_script *script)
{
    uint64_t balance = 0;

    for (size_t i = 0; i < script->verbs.count; i++) {
        const tutti_verb *verb = &script->verbs.at[i];
        const tutti_ref *sources = &script->sources.at[verb->first_source];

        if (verb->sink.space == TUTTI_PEER)
            balance += weight_of(verb, script->shape.rank, verb->sink.index);
        for (uint32_t k = 0; k < verb->source_count; k++)
            if (sources[k].space == TUTTI_PEER)
                balance -= weight_of(verb, sources[k].index, script->shape.rank);
    }
    return balance;
}

/* Of what it does, not of where it lies: a plugin's functions stay, but an algorithm may not. */
static uint64_t hash_algorithm(uint64_t hash, const tutti_algorithm *algorithm)
{
    if (!algorithm)
        return tutti_hash_text(hash, "none");

    const tutti_composition *c = algorithm->composition;

    hash = mix(mix(hash, algorithm->op), c ? c->manner : 0);
    hash = mix(mix(hash, (uintptr_t)algorithm->expand), (uintptr_t)algorithm->then);
    for (int i = 0; c && i < c->level_count; i++) {
        hash = hash_algorithm(hash, c->levels[i].divide);
        hash = hash_algorithm(hash, c->levels[i].whole);
        hash = hash_algorithm(hash, c->levels[i].gather);
    }
    return hash;
}

static uint64_t hash_question(const tutti_algorithm *algorithm, const tutti_shape *shape)
{
    const size_t bytes = (size_t)shape->size * sizeof(int);
    uint64_t hash = hash_algorithm(TUTTI_HASH_START, algorithm);

    hash = mix(mix(hash, shape->size), shape->root);
    hash = tutti_hash(hash, shape->host_of, shape->host_of ? bytes : 0);
    return tutti_hash(hash, shape->pod_of, shape->pod_of ? bytes : 0);
}

tutti_status tutti_find_lockstep(const tutti_algorithm *algorithm, tutti_shape shape,
                                 bool *is_lockstep)
{
    const uint64_t question = hash_question(algorithm, &shape);
    uint64_t balance = 0;

    for (size_t i = 0; i < REMEMBERED; i++) {
        if (answers[i].question == question) {
            *is_lockstep = answers[i].is_lockstep;
            return TUTTI_OK;
        }
    }
    for (shape.rank = 0; shape.rank < shape.size; shape.rank++) {
        tutti_script script;
        const tutti_status status = tutti_script_write(algorithm, &shape, &script);
        if (status != TUTTI_OK)
            return status;
        balance += balance_of(&script);
        tutti_script_free(&script);
    }
    *is_lockstep = balance == 0;
    answers[answer_count++ % REMEMBERED] = (answer){question, *is_lockstep};
    return TUTTI_OK;
}
