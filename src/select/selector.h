/* selector.h - which executor runs a call: the cheapest of those that the settings allow.
 *
 * It looks only at what all ranks share. One thread at a time uses a selector.
 */
#ifndef TUTTI_SELECT_SELECTOR_H
#define TUTTI_SELECT_SELECTOR_H

#include "select/nominee.h"

/* Sizes within a factor of 1.5 of each other get the same choice. */
enum { TUTTI_SIZE_CLASSES = 2 * 64 };

/* The choices for one operator, made as they are needed. */
typedef struct tutti_menu {
    bool has_warned;
    tutti_choice choices[2][TUTTI_SIZE_CLASSES]; /* [strict] */
} tutti_menu;

/* Set the first three members, and zero the rest. */
typedef struct tutti_selector {
    tutti_registry registry; /* the selector's, from then on */
    tutti_machine machine;
    tutti_mode mode;

    tutti_meaning forced[TUTTI_OPERATORS];
    tutti_menu *menus[TUTTI_OPERATORS];
    tutti_ledger ledger;
    tutti_heats heats;
} tutti_selector;

void tutti_selector_close(tutti_selector *selector);

/* Takes families and executors, separated by commas; later ones win. A failure changes nothing. */
tutti_status tutti_selector_force(tutti_selector *selector, const char *names);

/* Makes and remembers a choice that tutti_select does not find. */
tutti_status tutti_selector_decide(tutti_selector *selector, tutti_operator op, bool strict,
                                   unsigned size_class);

static inline unsigned tutti_size_class(uint64_t bytes)
{
    const unsigned top = 63 - (unsigned)__builtin_clzll(bytes | 2);
    return 2 * top + (unsigned)(bytes >> (top - 1) & 1);
}

static inline tutti_status tutti_select(tutti_selector *selector, tutti_operator op, bool strict,
                                        uint64_t block_bytes, tutti_choice *choice)
{
    const unsigned size_class = tutti_size_class(block_bytes);

    if (!selector->menus[op] || !selector->menus[op]->choices[strict][size_class].executor) {
        const tutti_status status = tutti_selector_decide(selector, op, strict, size_class);
        if (status != TUTTI_OK)
            return status;
    }
    *choice = selector->menus[op]->choices[strict][size_class];
    return TUTTI_OK;
}

#endif
