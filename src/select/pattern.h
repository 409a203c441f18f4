/* pattern.h - a set of executors, as a user describes it. Any thread may call these functions. */
#ifndef TUTTI_SELECT_PATTERN_H
#define TUTTI_SELECT_PATTERN_H

#include "base/settings.h"
#include "select/composite.h"

enum { TUTTI_MOST_SLOTS = 4 };

typedef enum tutti_form {
    TUTTI_SOLE,     /* one family over all ranks */
    TUTTI_STRICT,   /* the same, in the order of strict mode */
    TUTTI_COMPOSED, /* in some manner */
    TUTTI_LEVELS /* a slot for each of host, pod and cluster; levels.h makes another form of it */
} tutti_form;

/* What may run at one level. A zeroed one takes anything. */
typedef struct tutti_slot {
    const tutti_plugin *family;
    const char *variant; /* NULL for any */
    bool is_negated;
} tutti_slot;

/* A zeroed one takes every sole executor. */
typedef struct tutti_pattern {
    tutti_form form;
    tutti_manner manner;
    int count; /* of slots. A composition of fewer than two leaves its depth open */
    tutti_slot slots[TUTTI_MOST_SLOTS]; /* the innermost first */

    /* Unless the engine is TUTTI_MODE_AUTO, the pattern is of one executor. */
    tutti_mode engine;
    bool direct;
} tutti_pattern;

/* Whether it leaves no choice of family. */
static inline bool tutti_slot_is_fixed(const tutti_slot *slot)
{
    return slot->family && !slot->is_negated;
}

/* A fixed slot as a part of a composition. */
static inline tutti_ingredient tutti_ingredient_in(const tutti_slot *slot)
{
    return (tutti_ingredient){slot->family, slot->variant ? slot->variant : ""};
}

bool tutti_slot_takes(const tutti_slot *slot, const tutti_algorithm *algorithm);

/* Why the executor is not in the set, or NULL if it is. */
const char *tutti_pattern_objection(const tutti_pattern *pattern, const tutti_executor *executor);

/* Whether the families can make anything in the set for that operator, on whatever ranks. */
bool tutti_pattern_serves(const tutti_pattern *pattern, const tutti_registry *registry,
                          tutti_operator op);

/* The same in every process. */
uint64_t tutti_pattern_hash(const tutti_pattern *pattern);

#endif
