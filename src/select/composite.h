/* composite.h - families that are made of other families, such as SequenceMeshNHR.
 *
 * There are too many to list, so each is made when it is first asked for. From then on it is a
 * plugin like any other, though in no registry. Any thread may call these functions.
 */
#ifndef TUTTI_SELECT_COMPOSITE_H
#define TUTTI_SELECT_COMPOSITE_H

#include "plan/compose.h"
#include "select/registry.h"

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

bool tutti_speaks_of_composite(const char *word);

/* Reads the recipe in the name of a composite, or of one of its executors. */
bool tutti_recipe_read(const tutti_registry *registry, const char *word, tutti_recipe *recipe);

bool tutti_is_composable(tutti_operator op);

/* For a composable operator: the one that tells best how a family does at an inner level. */
tutti_operator tutti_inner_operator(tutti_operator op);

bool tutti_can_be_inner(const tutti_plugin *plugin, tutti_operator op);

#endif
