#include "select/levels.h"

#include <stdio.h>

typedef struct tailor {
    const tutti_rule *rule;
    tutti_operator op;
    bool is_busy[TUTTI_MOST_LEVELS];
    tutti_fitting fitting;
} tailor;

static const tutti_algorithm *algorithm_in(const tutti_slot *slot, tutti_operator op)
{
    return slot->family ? tutti_plugin_find(slot->family, (int)op, slot->variant) : NULL;
}

/* Levels for all operators, like a bare family, are meant only for those that they serve. */
static void leave_automatic(tailor *t, int level, const char *lack)
{
    const tutti_slot *slot = &t->rule->pattern.slots[level];

    if (slot->family && (t->rule->names_operator || algorithm_in(slot, t->op)))
        snprintf(t->fitting.shortfall, sizeof t->fitting.shortfall, "%s%s, at level%d, %s",
                 slot->family->name, slot->variant ? slot->variant : "", level, lack);
}

static void fit_sole(tailor *t, int level)
{
    const tutti_slot *slot = &t->rule->pattern.slots[level];

    t->fitting.pattern = (tutti_pattern){TUTTI_SOLE, .count = 1, .slots = {*slot}};
    t->fitting.forces = algorithm_in(slot, t->op) != NULL;
    if (!t->fitting.forces)
        leave_automatic(t, level, "does not serve the operator");
}

static void fit_sequence(tailor *t, int count)
{
    const tutti_recipe recipe = {TUTTI_SEQUENCE, .count = count};

    t->fitting.pattern = (tutti_pattern){TUTTI_COMPOSED, TUTTI_SEQUENCE, .count = count};
    for (int level = 0; level < count; level++) {
        const tutti_slot *slot = &t->rule->pattern.slots[level];

        if (!slot->family || !t->is_busy[level])
            continue;
        if (tutti_can_fill(&recipe, level, tutti_ingredient_in(slot), t->op)) {
            t->fitting.pattern.slots[level] = *slot;
            t->fitting.forces = true;
        } else {
            leave_automatic(t, level, "lacks a part that this level of a Sequence needs");
        }
    }
}

/* The outermost level with a family that follows the hosts by itself, or -1. */
static int find_hierarchical(const tailor *t)
{
    for (int level = TUTTI_MOST_LEVELS; level-- > 0;) {
        const tutti_algorithm *algorithm = algorithm_in(&t->rule->pattern.slots[level], t->op);
        if (t->is_busy[level] && algorithm && algorithm->hierarchical)
            return level;
    }
    return -1;
}

static const char *idleness_of(const tailor *t, int hosts)
{
    const tutti_slot *slots = t->rule->pattern.slots;

    for (int level = 0; level < TUTTI_MOST_LEVELS; level++)
        if (slots[level].family && t->is_busy[level])
            return NULL;
    if (hosts == 1)
        return "all ranks are on one host, where only level0 counts";
    if (slots[0].family)
        return "each host has one rank, so that level0 has nothing to join";
    return slots[2].family ? "there are no pods of several hosts for level2 to join"
                           : "there is no layer above the pods";
}

tutti_fitting tutti_levels_fit(const tutti_rule *rule, tutti_operator op,
                               const tutti_topology *topology, int ranks)
{
    const tutti_shape shape = tutti_shape_in(topology, 0, ranks, 0);
    const int outermost = (shape.hosts > 1) + (shape.pods > 1);
    tailor t = {rule, op,
                .is_busy = {ranks > shape.hosts || ranks == 1, shape.hosts > 1, shape.pods > 1}};
    const int hierarchical = find_hierarchical(&t);

    if (rule->pattern.count == 0)
        return t.fitting;
    t.fitting.idleness = idleness_of(&t, shape.hosts);
    if (hierarchical >= 0)
        fit_sole(&t, hierarchical);
    else if (t.is_busy[0] + t.is_busy[1] + t.is_busy[2] == 1 || !tutti_is_composable(op))
        fit_sole(&t, outermost);
    else
        fit_sequence(&t, outermost + 1);
    return t.fitting;
}
