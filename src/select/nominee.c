#include "select/nominee.h"

#include "analyze/levels.h"

typedef struct nomination {
    const tutti_contest *contest;
    const tutti_registry *registry;
    tutti_heats *heats;
    const tutti_slot *slots;
    tutti_recipe recipe;
    tutti_levels levels;
} nomination;

void tutti_heats_close(tutti_heats *heats)
{
    for (size_t i = 0; i < TUTTI_COUNT(heats->inner); i++) {
        tutti_ledger_close(&heats->inner[i]);
        tutti_ledger_close(&heats->last[i]);
    }
}

static bool is_last(const nomination *n, int level)
{
    return level == n->recipe.count - 1;
}

static const char *objection_of_slot(const void *slot, const tutti_executor *executor)
{
    return tutti_slot_takes(slot, executor->algorithm) ? NULL : "the setting excludes it";
}

/* A Concur of one family with itself would be that family. */
static tutti_slot slot_at(const nomination *n, int level)
{
    if (n->recipe.manner == TUTTI_CONCURRENT && level > 0 && !n->slots[level].family)
        return (tutti_slot){n->recipe.ingredients[0].plugin, .is_negated = true};
    return n->slots[level];
}

static tutti_status hold_heat(const nomination *n, int level, tutti_choice *winner)
{
    const tutti_operator op = n->contest->question.op;
    const tutti_machine machine = tutti_machine_of_level(&n->levels, level);
    const uint64_t block_bytes =
        tutti_share_at_level(&n->levels, level, op, n->contest->question.block_bytes);
    const tutti_slot slot = slot_at(n, level);
    tutti_contest heat = {
        .machine = &machine,
        .ledger = is_last(n, level) ? &n->heats->last[level - 1] : &n->heats->inner[level],
        .question = {is_last(n, level) ? op : tutti_inner_operator(op), block_bytes,
                     .widening = n->contest->question.widening},
        .mode = n->contest->mode,
        .is_flat = true,
        .objection = objection_of_slot,
        .context = &slot,
    };

    if (n->recipe.manner == TUTTI_CONCURRENT) { /* whose teams are all ranks */
        heat.machine = n->contest->machine;
        heat.ledger = n->contest->ledger;
        heat.question = n->contest->question;
    }
    for (size_t i = 0; i < n->registry->plugins.count; i++)
        if (tutti_can_fill(&n->recipe, level, (tutti_ingredient){n->registry->plugins.at[i], ""},
                           op))
            tutti_contest_enter(&heat, n->registry->plugins.at[i]);
    return tutti_contest_decide(&heat, winner);
}

/* The ingredient has no plugin if no family serves the level. */
static tutti_status find_ingredient(const nomination *n, int level, tutti_ingredient *ingredient)
{
    tutti_choice winner;

    if (tutti_slot_is_fixed(&n->slots[level])) {
        *ingredient = tutti_ingredient_in(&n->slots[level]);
        return TUTTI_OK;
    }
    const tutti_status status = hold_heat(n, level, &winner);
    if (winner.executor)
        *ingredient =
            (tutti_ingredient){winner.candidate->plugin, winner.executor->algorithm->variant};
    return status;
}

/* The plugin stays NULL if no family serves some level. */
static tutti_status compose_winners(nomination *n, const tutti_plugin **plugin)
{
    tutti_status status = tutti_levels_measure(n->contest->machine, n->recipe.count, &n->levels);

    for (int level = 0; status == TUTTI_OK && level < n->recipe.count; level++) {
        status = find_ingredient(n, level, &n->recipe.ingredients[level]);
        if (!n->recipe.ingredients[level].plugin)
            return status;
    }
    return status == TUTTI_OK ? tutti_composite_get(&n->recipe, plugin) : status;
}

static void nominate_each_depth(const tutti_pattern *pattern, int least, tutti_contest *contest,
                                const tutti_registry *registry, tutti_heats *heats)
{
    const int layers = TUTTI_MAX(contest->machine->topology.layers, 2);
    const int most = pattern->count >= 2 ? pattern->count
                                         : TUTTI_MIN(layers, tutti_most_levels(pattern->manner));

    for (int levels = least; contest->status == TUTTI_OK && levels <= most; levels++) {
        nomination n = {contest, registry, heats, pattern->slots,
                        .recipe = {pattern->manner, .count = levels}};
        const tutti_plugin *plugin = NULL;

        contest->status = compose_winners(&n, &plugin);
        if (plugin)
            tutti_contest_enter(contest, plugin);
    }
}

void tutti_nominate_like(const tutti_pattern *pattern, tutti_contest *contest,
                         const tutti_registry *registry, tutti_heats *heats)
{
    nominate_each_depth(pattern, TUTTI_MAX(pattern->count, 2), contest, registry, heats);
}

void tutti_nominate(tutti_contest *contest, const tutti_registry *registry, tutti_heats *heats)
{
    static const tutti_pattern any_sequence = {TUTTI_COMPOSED, .manner = TUTTI_SEQUENCE};
    const tutti_machine *machine = contest->machine;

    if (machine->topology.layers <= 1 || contest->question.strict ||
        !tutti_is_composable(contest->question.op))
        return;

    /* With one rank on each host, a Sequence of two is only its outer family. */
    const bool is_one_per_host = machine->topology.counts[0] == machine->ranks;
    nominate_each_depth(&any_sequence, is_one_per_host ? 3 : 2, contest, registry, heats);
}
