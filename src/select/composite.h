/* composite.h - families that are made of other families, such as SequenceMeshNHR.
 *
 * There are too many to list, so each is made when it is first asked for. From then on it is a
 * plugin like any other, though in no registry. Any thread may call these functions.
 */
#ifndef TUTTI_SELECT_COMPOSITE_H
#define TUTTI_SELECT_COMPOSITE_H

#include "plan/compose.h"
#include "select/registry.h"

#include <string.h>

extern const char *const tutti_manner_names[TUTTI_MANNERS];

typedef struct tutti_ingredient {
    const tutti_plugin *plugin;
    const char *variant; /* "" for the family's plain algorithms */
} tutti_ingredient;

typedef struct tutti_recipe {
    tutti_manner manner;
    int count;
    tutti_ingredient ingredients[TUTTI_MOST_LEVELS]; /* the innermost first */
} tutti_recipe;

/* The composite serves each operator for which its families have the parts, maybe none. */
tutti_status tutti_composite_get(const tutti_recipe *recipe, const tutti_plugin **plugin);

static inline int tutti_most_levels(tutti_manner manner)
{
    return manner == TUTTI_SEQUENCE || manner == TUTTI_PIPELINED ? TUTTI_MOST_LEVELS : 2;
}

/* A level goes out and comes back, so that two shots are the rule. */
static inline bool tutti_is_plain_in_composition(const char *variant)
{
    return !*variant || strcmp(variant, "TwoShot") == 0;
}

bool tutti_is_composable(tutti_operator op);

/* For a composable operator: the one that tells best how a family does at an inner level. */
tutti_operator tutti_inner_operator(tutti_operator op);

/* Whether the ingredient has the parts for that level. The recipe's own are not looked at. */
bool tutti_can_fill(const tutti_recipe *recipe, int level, tutti_ingredient ingredient,
                    tutti_operator op);

#endif
