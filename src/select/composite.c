#include "select/composite.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NONE = -1 };

/* What an inner level runs on the way out and on the way back. */
static const struct rule {
    tutti_operator op;
    int divide, gather;
    tutti_operator telling;
} rules[] = {
    {TUTTI_ALL_REDUCE, TUTTI_REDUCE_SCATTER, TUTTI_ALL_GATHER, TUTTI_REDUCE_SCATTER},
    {TUTTI_ALL_GATHER, NONE, TUTTI_ALL_GATHER, TUTTI_ALL_GATHER},
    {TUTTI_REDUCE_SCATTER, TUTTI_REDUCE_SCATTER, NONE, TUTTI_REDUCE_SCATTER},
    {TUTTI_BROADCAST, TUTTI_SCATTER, TUTTI_ALL_GATHER, TUTTI_SCATTER},
    {TUTTI_REDUCE, TUTTI_REDUCE_SCATTER, TUTTI_GATHER, TUTTI_GATHER},
    {TUTTI_SCATTER, TUTTI_SCATTER, NONE, TUTTI_SCATTER},
    {TUTTI_GATHER, NONE, TUTTI_GATHER, TUTTI_GATHER},
    {TUTTI_ALL_GATHER_V, NONE, TUTTI_ALL_GATHER_V, TUTTI_ALL_GATHER_V},
    {TUTTI_REDUCE_SCATTER_V, TUTTI_REDUCE_SCATTER_V, NONE, TUTTI_REDUCE_SCATTER_V},
    {TUTTI_BARRIER, TUTTI_REDUCE_SCATTER, TUTTI_ALL_GATHER, TUTTI_REDUCE_SCATTER},
};

const char *const tutti_manner_names[TUTTI_MANNERS] = {[TUTTI_SEQUENCE] = "Sequence",
                                                       [TUTTI_PARALLEL] = "Parallel",
                                                       [TUTTI_CONCURRENT] = "Concur",
                                                       [TUTTI_PIPELINED] = "PipeLine"};

typedef struct composite {
    tutti_plugin plugin;
    tutti_recipe recipe;
    tutti_composition compositions[TUTTI_COUNT(rules)];
    char name[TUTTI_TITLE_BYTES];
    struct composite *next;
} composite;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static composite *made;

static const struct rule *rule_for(tutti_operator op)
{
    for (size_t i = 0; i < TUTTI_COUNT(rules); i++)
        if (rules[i].op == op)
            return &rules[i];
    return NULL;
}

bool tutti_is_composable(tutti_operator op)
{
    return rule_for(op) != NULL;
}

tutti_operator tutti_inner_operator(tutti_operator op)
{
    return rule_for(op)->telling;
}

static bool can_be_inner(const tutti_plugin *plugin, const struct rule *rule)
{
    return (rule->divide == NONE || tutti_plugin_find(plugin, rule->divide, NULL)) &&
           (rule->gather == NONE || tutti_plugin_find(plugin, rule->gather, NULL));
}

/* ---- Making ---- */

/* A plain Mesh in the name of an AllReduce is two-shot. */
static const tutti_algorithm *pick(const tutti_ingredient *from, int op, bool *has_variant)
{
    const tutti_algorithm *found = tutti_plugin_find(from->plugin, op, from->variant);

    *has_variant |= found != NULL;
    if (!found)
        found = tutti_plugin_find(from->plugin, op, "");
    if (!found)
        found = tutti_plugin_find(from->plugin, op, "TwoShot");
    return found ? found : tutti_plugin_find(from->plugin, op, NULL);
}

/* False if the family lacks a part, or has the variant for none of them. */
static bool fill_level(const tutti_recipe *recipe, int index, const struct rule *rule,
                       tutti_level *level)
{
    const tutti_ingredient *from = &recipe->ingredients[index];
    const bool is_sequence = recipe->manner == TUTTI_SEQUENCE || recipe->manner == TUTTI_PIPELINED;
    const bool is_last = index == recipe->count - 1;
    bool has_variant = tutti_is_plain_in_composition(from->variant);

    if (recipe->manner == TUTTI_PARALLEL || (is_sequence && !is_last)) {
        if (!can_be_inner(from->plugin, rule))
            return false;
        level->divide = pick(from, rule->divide, &has_variant);
        level->gather = pick(from, rule->gather, &has_variant);
    }
    if ((!is_sequence || is_last) && !(level->whole = pick(from, (int)rule->op, &has_variant)))
        return false;
    return has_variant;
}

bool tutti_can_fill(const tutti_recipe *recipe, int level, tutti_ingredient ingredient,
                    tutti_operator op)
{
    tutti_recipe trial = *recipe;

    trial.ingredients[level] = ingredient;
    return rule_for(op) && fill_level(&trial, level, rule_for(op), &(tutti_level){0});
}

static bool add_algorithm(composite *c, const struct rule *rule, tutti_composition *composition)
{
    const tutti_algorithm algorithm = {c->name, "", rule->op, .composition = composition};

    *composition = (tutti_composition){c->recipe.manner, .level_count = c->recipe.count};
    for (int i = 0; i < c->recipe.count; i++)
        if (!fill_level(&c->recipe, i, rule, &composition->levels[i]))
            return true;
    return tutti_array_push(&c->plugin.algorithms, algorithm);
}

static void write_name(const tutti_recipe *recipe, char name[TUTTI_TITLE_BYTES])
{
    int length = snprintf(name, TUTTI_TITLE_BYTES, "%s", tutti_manner_names[recipe->manner]);

    for (int i = 0; i < recipe->count; i++)
        length += snprintf(name + length, TUTTI_TITLE_BYTES - (size_t)length, "%s%s",
                           recipe->ingredients[i].plugin->name, recipe->ingredients[i].variant);
}

/* NULL if memory ran out. */
static composite *make(const tutti_recipe *recipe)
{
    composite *c = calloc(1, sizeof *c);
    if (!c)
        return NULL;

    bool is_made = true;
    c->recipe = *recipe;
    write_name(recipe, c->name);
    c->plugin.name = c->plugin.file = c->name;
    for (size_t i = 0; is_made && i < TUTTI_COUNT(rules); i++)
        is_made = add_algorithm(c, &rules[i], &c->compositions[i]);
    if (is_made && tutti_plugin_publish(&c->plugin)) {
        c->next = made;
        return made = c;
    }
    free(c->plugin.executors.at);
    free(c->plugin.algorithms.at);
    free(c);
    return NULL;
}

static bool are_same(const tutti_recipe *a, const tutti_recipe *b)
{
    if (a->manner != b->manner || a->count != b->count)
        return false;
    for (int i = 0; i < a->count; i++)
        if (a->ingredients[i].plugin != b->ingredients[i].plugin ||
            strcmp(a->ingredients[i].variant, b->ingredients[i].variant) != 0)
            return false;
    return true;
}

tutti_status tutti_composite_get(const tutti_recipe *recipe, const tutti_plugin **plugin)
{
    pthread_mutex_lock(&lock);
    composite *c = made;
    while (c && !are_same(&c->recipe, recipe))
        c = c->next;
    if (!c)
        c = make(recipe);
    pthread_mutex_unlock(&lock);

    if (!c)
        return tutti_fail_memory("a composition");
    *plugin = &c->plugin;
    return TUTTI_OK;
}
