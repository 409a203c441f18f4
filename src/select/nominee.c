#include "select/nominee.h"

typedef struct nomination {
    const tutti_contest *contest;
    const tutti_registry *registry;
    tutti_heats *heats;
    const tutti_slot *slots;
    tutti_recipe recipe;
    int sizes[TUTTI_MOST_LEVELS]; /* of each level's largest team */
} nomination;

void tutti_heats_close(tutti_heats *heats)
{
    for (size_t i = 0; i < TUTTI_COUNT(heats->inner); i++) {
        tutti_ledger_close(&heats->inner[i]);
        tutti_ledger_close(&heats->last[i]);
    }
}

static tutti_status measure_teams(nomination *n)
{
    const tutti_machine *machine = n->contest->machine;
    const tutti_shape shape = tutti_shape_in(&machine->topology, 0, machine->ranks, 0);
    tutti_hierarchy h;
    const tutti_status status = tutti_hierarchy_open(&h, &shape, n->recipe.count);

    for (int level = 0; status == TUTTI_OK && level < n->recipe.count; level++)
        for (int group = 0; group < h.tiers[level].groups; group++)
            n->sizes[level] = TUTTI_MAX(n->sizes[level], tutti_team_size(&h.tiers[level], group));
    tutti_hierarchy_close(&h);
    return status;
}

static bool is_last(const nomination *n, int level)
{
    return level == n->recipe.count - 1;
}

/* A team has its share of the CPUs, and waits while the other teams of its hosts use the NIC. */
static tutti_machine machine_of_team(const nomination *n, int level)
{
    const tutti_machine *whole = n->contest->machine;
    tutti_tariff tariff = whole->tariffs[is_last(n, level) ? tutti_outermost_layer(whole) : level];

    tariff.reading += tariff.wire * (uint64_t)n->sizes[0];
    return (tutti_machine){
        .ranks = n->sizes[level],
        .cpus = (int)TUTTI_MAX((int64_t)whole->cpus * n->sizes[level] / whole->ranks, 1),
        .packet_bytes = whole->packet_bytes,
        .window_bytes = whole->window_bytes,
        .tariffs = {tariff},
    };
}

/* Each level divides the data among the members of its teams, but the last takes a vector whole. */
static uint64_t block_bytes_at(const nomination *n, int level)
{
    const tutti_traits *traits = &tutti_operators[n->contest->question.op];
    const bool is_vector = !traits->input_per_rank && !traits->output_per_rank;
    uint64_t bytes = n->contest->question.block_bytes;

    if (!is_vector)
        bytes *= (uint64_t)n->contest->machine->ranks;
    for (int i = 0; i <= level; i++)
        if (!is_vector || !is_last(n, i))
            bytes /= (uint64_t)TUTTI_MAX(n->sizes[i], 1);
    return bytes;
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
    const tutti_machine machine = machine_of_team(n, level);
    const tutti_slot slot = slot_at(n, level);
    tutti_contest heat = {
        .machine = &machine,
        .ledger = is_last(n, level) ? &n->heats->last[level - 1] : &n->heats->inner[level],
        .question = {is_last(n, level) ? op : tutti_inner_operator(op), block_bytes_at(n, level),
                     n->contest->question.widening},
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
        if (tutti_can_fill(&n->recipe, level, (tutti_ingredient){n->registry->plugins.at[i], ""}, op))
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
    tutti_status status = measure_teams(n);

    for (int level = 0; status == TUTTI_OK && level < n->recipe.count; level++) {
        status = find_ingredient(n, level, &n->recipe.ingredients[level]);
        if (!n->recipe.ingredients[level].plugin)
            return status;
    }
    return status == TUTTI_OK ? tutti_composite_get(&n->recipe, plugin) : status;
}

void tutti_nominate_like(const tutti_pattern *pattern, tutti_contest *contest,
                         const tutti_registry *registry, tutti_heats *heats)
{
    const int layers = TUTTI_MAX(contest->machine->topology.layers, 2);
    const int most =
        pattern->count >= 2 ? pattern->count : TUTTI_MIN(layers, tutti_most_levels(pattern->manner));

    for (int levels = TUTTI_MAX(pattern->count, 2); contest->status == TUTTI_OK && levels <= most;
         levels++) {
        nomination n = {contest, registry, heats, pattern->slots,
                        .recipe = {pattern->manner, .count = levels}};
        const tutti_plugin *plugin = NULL;

        contest->status = compose_winners(&n, &plugin);
        if (plugin)
            tutti_contest_enter(contest, plugin);
    }
}

void tutti_nominate(tutti_contest *contest, const tutti_registry *registry, tutti_heats *heats)
{
    static const tutti_pattern any_sequence = {TUTTI_COMPOSED, TUTTI_SEQUENCE};

    if (contest->machine->topology.layers > 1 && !contest->question.strict &&
        tutti_is_composable(contest->question.op))
        tutti_nominate_like(&any_sequence, contest, registry, heats);
}
