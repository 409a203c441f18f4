#include "select/names.h"

#include "select/offload.h"

#include <stdio.h>
#include <string.h>

/* ---- Whether there is such a thing ---- */

/* Upstream's names leave out, or spell out, how many shots an algorithm takes. */
static const tutti_algorithm *algorithm_meant(const tutti_slot *slot, tutti_operator op)
{
    const tutti_plugin *family = slot->family;
    const tutti_traits *traits = &tutti_operators[op];
    const char *variant = slot->variant ? slot->variant : "";
    char in_two_shots[TUTTI_WORD_BYTES];

    snprintf(in_two_shots, sizeof in_two_shots, "%sTwoShot", variant);
    if (tutti_plugin_find(family, (int)op, variant))
        return tutti_plugin_find(family, (int)op, variant);
    if (strcmp(variant, "TwoShot") == 0 && !traits->input_per_rank && !traits->output_per_rank)
        return tutti_plugin_find(family, (int)op, "");
    if (strcmp(variant, "OneShot") == 0 && tutti_plugin_find(family, (int)op, "TwoShot"))
        return tutti_plugin_find(family, (int)op, "");
    return tutti_plugin_find(family, (int)op, in_two_shots);
}

/* Also makes the name of an executor exact. */
static bool exists(const tutti_registry *registry, tutti_name *name)
{
    tutti_pattern *pattern = &name->pattern;

    if (name->op == TUTTI_POINT_TO_POINT)
        return true;
    if (name->op == TUTTI_ANY_OPERATOR) {
        for (int op = 0; op < TUTTI_OPERATORS; op++)
            if (tutti_pattern_serves(pattern, registry, (tutti_operator)op))
                return true;
        return false;
    }
    pattern->direct &= name->op != TUTTI_BARRIER; /* it has no data */
    if (pattern->form == TUTTI_COMPOSED)
        return tutti_pattern_serves(pattern, registry, (tutti_operator)name->op);

    const tutti_algorithm *algorithm = algorithm_meant(pattern->slots, (tutti_operator)name->op);
    if (algorithm)
        pattern->slots[0].variant = algorithm->variant;
    return algorithm != NULL;
}

static bool is_family(const tutti_name *name)
{
    return name->op == TUTTI_ANY_OPERATOR && name->pattern.form == TUTTI_SOLE;
}

/* ---- Suggesting ---- */

typedef struct search {
    const tutti_registry *registry;
    bool wants_family;
    size_t understood;
    tutti_guess guess;
} search;

static void try_name(search *s, const char *word)
{
    tutti_name name;
    size_t understood;

    if (tutti_read_name(s->registry, word, &name, &understood) && exists(s->registry, &name) &&
        (is_family(&name) || !s->wants_family))
        tutti_guess_try(&s->guess, word);
}

/* Names are too many to list. So a part is put in wherever the word has something like it. */
static void try_mending_with(void *context, const char *part)
{
    search *s = context;
    const char *word = s->guess.word;
    const size_t length = strlen(word), letters = strlen(part), slack = letters > 5 ? 2 : 1;
    char mended[TUTTI_WORD_BYTES];

    for (size_t at = 0; letters > slack && at <= s->understood; at++) {
        for (size_t cut = letters - slack; cut <= letters + slack && at + cut <= length; cut++) {
            const size_t typos = tutti_typos(word + at, cut, part);

            if (typos > 0 && typos <= slack && length - cut + letters < sizeof mended) {
                snprintf(mended, sizeof mended, "%.*s%s%s", (int)at, word, part, word + at + cut);
                try_name(s, mended);
            }
        }
    }
}

static void find_closest(search *s)
{
    for (size_t i = 0; i < s->registry->plugins.count; i++)
        tutti_guess_try(&s->guess, s->registry->plugins.at[i]->name);
    for (size_t i = 0; !s->wants_family && i < s->registry->plugins.count; i++) {
        const tutti_plugin *plugin = s->registry->plugins.at[i];
        for (size_t k = 0; k < plugin->executors.count; k++)
            tutti_guess_try(&s->guess, plugin->executors.at[k].name);
    }
    tutti_visit_parts(s->registry, try_mending_with, s);
}

/* ---- Refusing ---- */

#define refuse(...) tutti_fail_quietly(HCCL_E_PARA, __VA_ARGS__)

static bool wishes_for_automatic(const char *word)
{
    static const char *const wishes[] = {"auto", "automatic", "default", "none", "NA", "null"};

    for (size_t i = 0; i < TUTTI_COUNT(wishes); i++)
        if (tutti_is_spelt(word, wishes[i]))
            return true;
    return false;
}

static tutti_status refuse_unknown(search s)
{
    const tutti_registry *registry = s.registry;
    const char *word = s.guess.word;
    char families[TUTTI_MESSAGE_BYTES / 3] = "";

    for (size_t i = 0; i < registry->refusals.count; i++) {
        const tutti_refusal *refusal = &registry->refusals.at[i];
        if (tutti_is_spelt(tutti_usual_spelling(word), refusal->name) ||
            (s.understood && strcasestr(word, refusal->name)))
            return refuse("\"%.100s\" is not available. %s", word, refusal->reason);
    }
    if (wishes_for_automatic(word))
        return refuse("no algorithm is named \"%.100s\"; for the automatic choice, %s", word,
                      s.wants_family ? "write NA" : "leave it out");
    if (!registry->plugins.count)
        return refuse("no algorithm is named \"%.100s\", as no family is installed; add the "
                      "plugins' folder to TUTTI_PLUGIN_PATH",
                      word);

    for (size_t i = 0; i < registry->plugins.count; i++) {
        const size_t used = strlen(families);
        snprintf(families + used, sizeof families - used, "%s%s", i ? ", " : "",
                 registry->plugins.at[i]->name);
    }
    find_closest(&s);
    return refuse("no algorithm is named \"%.100s\"; the closest is %s. Name a family (%s)%s, or "
                  "add the plugin's folder to TUTTI_PLUGIN_PATH",
                  word, s.guess.closest, families,
                  s.wants_family ? "" : ", a composition or an executor that `tutti info` lists");
}

static tutti_status refuse_empty(search s, const tutti_name *name)
{
    const char *word = s.guess.word;
    const char *why = "an inner family needs its halves, such as ReduceScatter and AllGather, and "
                      "the last one the operator itself";

    if (is_family(name))
        return refuse_unknown(s);
    if (name->op == TUTTI_ANY_OPERATOR)
        return refuse("%s serves no operator: %s", word, why);
    if (name->pattern.form == TUTTI_SOLE)
        return refuse("%s has no executor \"%s\"; `tutti info` lists those that it has",
                      name->pattern.slots[0].family->name, word);
    return refuse("that composition has no executor \"%s\": %s", word,
                  tutti_is_composable((tutti_operator)name->op) ? why
                                                                : "the operator is not composed");
}

/* ---- Finding ---- */

static tutti_status find(search s, tutti_name *name)
{
    const char *word = s.guess.word;

    if (strnlen(word, TUTTI_WORD_BYTES) == TUTTI_WORD_BYTES)
        return refuse("no algorithm is named \"%.40s...\", or has a name of over %d letters", word,
                      TUTTI_WORD_BYTES - 1);
    if (!tutti_read_name(s.registry, word, name, &s.understood))
        return refuse_unknown(s);
    if (s.wants_family && !is_family(name))
        return refuse("a level takes one family, such as Ring, and \"%s\" is more than that", word);
    return exists(s.registry, name) ? TUTTI_OK : refuse_empty(s, name);
}

tutti_status tutti_name_find(const tutti_registry *registry, const char *word, tutti_name *name)
{
    return find((search){registry, .guess.word = word}, name);
}

tutti_status tutti_slot_find(const tutti_registry *registry, const char *word, tutti_slot *slot)
{
    tutti_name name;
    const tutti_status status =
        find((search){registry, .wants_family = true, .guess.word = word}, &name);

    if (status == TUTTI_OK)
        *slot = name.pattern.slots[0];
    return status;
}

static tutti_status find_plugin(const tutti_pattern *pattern, const tutti_plugin **plugin)
{
    tutti_recipe recipe = {pattern->manner, .count = pattern->count};

    *plugin = pattern->slots[0].family;
    if (pattern->form != TUTTI_COMPOSED)
        return TUTTI_OK;
    for (int i = 0; i < pattern->count; i++)
        recipe.ingredients[i] = tutti_ingredient_in(&pattern->slots[i]);
    return tutti_composite_get(&recipe, plugin);
}

tutti_status tutti_registry_find(const tutti_registry *registry, const char *word,
                                 tutti_meaning *meaning)
{
    tutti_name name;
    tutti_status status = tutti_name_find(registry, word, &name);
    if (status != TUTTI_OK)
        return status;
    if (name.op == TUTTI_POINT_TO_POINT)
        return refuse("%s has no schedule: it goes straight to its peer. Name a collective", word);

    *meaning = (tutti_meaning){.variant = is_family(&name) ? name.pattern.slots[0].variant : NULL};
    status = find_plugin(&name.pattern, &meaning->plugin);
    for (size_t i = 0; status == TUTTI_OK && i < meaning->plugin->executors.count; i++) {
        const tutti_executor *executor = &meaning->plugin->executors.at[i];
        if ((int)executor->algorithm->op != name.op)
            continue;
        status = tutti_offload(&executor, name.pattern.engine);
        if (!tutti_pattern_objection(&name.pattern, executor))
            meaning->executor = executor;
    }
    return status;
}
