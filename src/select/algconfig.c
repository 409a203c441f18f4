#include "select/algconfig.h"

#include "base/hash.h"
#include "select/grammar.h"

#include <stdlib.h>

static tutti_operator_set operators_served(const tutti_rule *rule, const tutti_registry *registry)
{
    tutti_operator_set served = 0;

    if (rule->pattern.form == TUTTI_LEVELS) /* depends on the ranks */
        return rule->meant;
    for (int op = 0; op < TUTTI_OPERATORS; op++)
        if (tutti_set_has(rule->meant, op) && tutti_pattern_serves(&rule->pattern, registry, op))
            served |= 1U << op;
    return served;
}

/* The last rule that matches anything decides, but exclusions add up. */
static void settle(tutti_algconfig *config, const tutti_registry *registry)
{
    tutti_operator_set decided = 0, narrowed = 0;

    for (size_t i = config->rules.count; i-- > 0;) {
        tutti_rule *rule = &config->rules.at[i];
        const tutti_operator_set served = operators_served(rule, registry);

        if (rule->excludes) {
            rule->applies = served & ~decided;
            narrowed |= rule->applies;
            continue;
        }
        const tutti_operator_set open = rule->meant & ~decided & ~narrowed;
        rule->applies = open & served;
        rule->unmet = served ? 0 : open;
        decided |= served;
    }
}

tutti_status tutti_algconfig_parse(const tutti_registry *registry, const char *text,
                                   tutti_algconfig *config)
{
    *config = (tutti_algconfig){0};
    if (strnlen(text, HCCL_COMM_ALGO_MAX_LENGTH) == HCCL_COMM_ALGO_MAX_LENGTH)
        return tutti_fail_quietly(HCCL_E_PARA, "it is longer than %u bytes; shorten it",
                                  HCCL_COMM_ALGO_MAX_LENGTH - 1);
    if (!(config->text = strdup(text)))
        return tutti_fail_memory("the list of algorithms");

    const tutti_status status = tutti_grammar_read(registry, config);
    if (status == TUTTI_OK)
        settle(config, registry);
    else
        tutti_algconfig_free(config);
    return status;
}

void tutti_algconfig_free(tutti_algconfig *config)
{
    free(config->text);
    free(config->rules.at);
    *config = (tutti_algconfig){0};
}

/* 0 if it changes nothing. */
static uint64_t hash_of_rule(const tutti_rule *rule, tutti_operator op)
{
    if (!tutti_set_has(rule->applies, op) ||
        (rule->pattern.form == TUTTI_LEVELS && rule->pattern.count == 0))
        return 0;
    return tutti_hash(tutti_pattern_hash(&rule->pattern), &rule->excludes, sizeof rule->excludes);
}

uint64_t tutti_algconfig_hash(const tutti_algconfig *config, tutti_operator op)
{
    const tutti_rule *rules = config->rules.at;
    uint64_t sum = 0; /* of the distinct ones, as exclusions have no order */

    for (size_t i = 0; i < config->rules.count; i++) {
        const uint64_t hash = hash_of_rule(&rules[i], op);
        size_t first = 0;

        while (hash && hash_of_rule(&rules[first], op) != hash)
            first++;
        sum += first == i ? hash : 0;
    }
    return sum;
}
