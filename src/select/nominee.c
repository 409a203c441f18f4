#include "select/nominee.h"

typedef struct nomination {
    const tutti_contest *contest;
    const tutti_registry *registry;
    tutti_heats *heats;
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

static tutti_status hold_heat(const nomination *n, int level, tutti_choice *winner)
{
    const tutti_operator op = n->contest->question.op;
    const tutti_machine machine = machine_of_team(n, level);
    tutti_contest heat = {
        .machine = &machine,
        .ledger = is_last(n, level) ? &n->heats->last[level - 1] : &n->heats->inner[level],
        .question = {is_last(n, level) ? op : tutti_inner_operator(op), block_bytes_at(n, level),
                     n->contest->question.widening},
        .mode = n->contest->mode,
        .is_flat = true,
    };

    for (size_t i = 0; i < n->registry->plugins.count; i++)
        if (is_last(n, level) || tutti_can_be_inner(n->registry->plugins.at[i], op))
            tutti_contest_enter(&heat, n->registry->plugins.at[i]);
    return tutti_contest_decide(&heat, winner);
}

/* The plugin stays NULL if no family serves some level. */
static tutti_status compose_winners(nomination *n, const tutti_plugin **plugin)
{
    tutti_status status = measure_teams(n);

    for (int level = 0; status == TUTTI_OK && level < n->recipe.count; level++) {
        tutti_choice winner;

        status = hold_heat(n, level, &winner);
        if (!winner.executor)
            return status;
        n->recipe.ingredients[level] =
            (tutti_ingredient){winner.candidate->plugin, winner.executor->algorithm->variant};
    }
    return status == TUTTI_OK ? tutti_composite_get(&n->recipe, plugin) : status;
}

void tutti_nominate(tutti_contest *contest, const tutti_registry *registry, tutti_heats *heats)
{
    const int most = TUTTI_MIN(contest->machine->topology.layers, TUTTI_MOST_LEVELS);

    if (contest->question.strict || !tutti_is_composable(contest->question.op))
        return;
    for (int levels = 2; contest->status == TUTTI_OK && levels <= most; levels++) {
        nomination n = {contest, registry, heats, .recipe = {TUTTI_SEQUENCE, .count = levels}};
        const tutti_plugin *plugin = NULL;

        contest->status = compose_winners(&n, &plugin);
        if (plugin)
            tutti_contest_enter(contest, plugin);
    }
}
