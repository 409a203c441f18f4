#include "select/pattern.h"

#include "base/hash.h"

static bool is_named_in(const tutti_slot *slot, const tutti_algorithm *algorithm)
{
    return algorithm && strcmp(algorithm->family, slot->family->name) == 0 &&
           (!slot->variant || strcasecmp(algorithm->variant, slot->variant) == 0);
}

bool tutti_slot_takes(const tutti_slot *slot, const tutti_algorithm *algorithm)
{
    return !slot->family || is_named_in(slot, algorithm) != slot->is_negated;
}

static bool takes_level(const tutti_slot *slot, const tutti_level *level)
{
    const tutti_slot plain = {.family = slot->family};

    if (!slot->family)
        return true;
    if (slot->variant && tutti_is_plain_in_composition(slot->variant) && !slot->is_negated)
        slot = &plain;
    return (is_named_in(slot, level->divide) || is_named_in(slot, level->whole) ||
            is_named_in(slot, level->gather)) != slot->is_negated;
}

static const char *objection_to_composition(const tutti_pattern *pattern,
                                            const tutti_composition *composition)
{
    if (!composition || composition->manner != pattern->manner ||
        (pattern->count >= 2 && composition->level_count != pattern->count))
        return "another composition is forced";
    for (int i = 0; i < pattern->count; i++)
        if (!takes_level(&pattern->slots[i], &composition->levels[i]))
            return "another family is forced at one of its levels";
    return NULL;
}

static const char *objection_to_algorithm(const tutti_pattern *pattern,
                                          const tutti_algorithm *algorithm)
{
    const tutti_slot *slot = &pattern->slots[0];

    if (pattern->form == TUTTI_COMPOSED)
        return objection_to_composition(pattern, algorithm->composition);
    if (algorithm->composition || pattern->count > 1)
        return "another composition is forced";
    if (pattern->form == TUTTI_STRICT && !algorithm->strict)
        return "the order of strict mode is forced";
    if (tutti_slot_takes(slot, algorithm))
        return NULL;
    if (slot->is_negated)
        return "the setting excludes it";
    return strcmp(algorithm->family, slot->family->name) == 0 ? "another variant is forced"
                                                              : "another family is forced";
}

const char *tutti_pattern_objection(const tutti_pattern *pattern, const tutti_executor *executor)
{
    const char *objection = objection_to_algorithm(pattern, executor->algorithm);

    if (objection || pattern->engine == TUTTI_MODE_AUTO)
        return objection;
    if (executor->engine != pattern->engine)
        return "another engine is forced";
    if (executor->direct != pattern->direct && !tutti_is_ccu(pattern->engine))
        return "another data path is forced";
    return NULL;
}

static bool has_sole(const tutti_pattern *pattern, const tutti_plugin *plugin, tutti_operator op)
{
    for (size_t i = 0; i < plugin->algorithms.count; i++) {
        const tutti_algorithm *algorithm = &plugin->algorithms.at[i];
        if (algorithm->op == op && !objection_to_algorithm(pattern, algorithm))
            return true;
    }
    return false;
}

static bool can_compose(const tutti_pattern *pattern, tutti_operator op)
{
    const tutti_recipe recipe = {pattern->manner, .count = TUTTI_MAX(pattern->count, 2)};

    if (!tutti_is_composable(op) || recipe.count > tutti_most_levels(recipe.manner))
        return false;
    for (int i = 0; i < pattern->count; i++)
        if (tutti_slot_is_fixed(&pattern->slots[i]) &&
            !tutti_can_fill(&recipe, i, tutti_ingredient_in(&pattern->slots[i]), op))
            return false;
    return true;
}

bool tutti_pattern_serves(const tutti_pattern *pattern, const tutti_registry *registry,
                          tutti_operator op)
{
    if (pattern->form == TUTTI_COMPOSED)
        return can_compose(pattern, op);
    for (size_t i = 0; i < registry->plugins.count; i++)
        if (has_sole(pattern, registry->plugins.at[i], op))
            return true;
    return false;
}

uint64_t tutti_pattern_hash(const tutti_pattern *pattern)
{
    const bool is_composed = pattern->form == TUTTI_COMPOSED;
    const uint8_t facts[] = {(uint8_t)pattern->form, is_composed ? (uint8_t)pattern->manner : 0,
                             is_composed && pattern->count >= 2 ? (uint8_t)pattern->count : 0,
                             (uint8_t)pattern->engine, pattern->direct};
    uint64_t hash = tutti_hash(TUTTI_HASH_START, facts, sizeof facts);

    for (const tutti_slot *slot = pattern->slots; slot < pattern->slots + TUTTI_MOST_SLOTS;
         slot++) {
        hash = tutti_hash_text(hash, slot->family ? slot->family->name : "");
        hash = tutti_hash_text(hash, slot->variant ? slot->variant : "*");
        hash = tutti_hash(hash, &slot->is_negated, sizeof slot->is_negated);
    }
    return hash;
}
