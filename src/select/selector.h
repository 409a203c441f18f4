/* selector.h - which executor runs a call: the cheapest of those that the settings allow.
 *
 * It looks only at what all ranks share. One thread at a time uses a selector.
 */
#ifndef TUTTI_SELECT_SELECTOR_H
#define TUTTI_SELECT_SELECTOR_H

#include "select/algconfig.h"
#include "select/nominee.h"

/* Sizes within a factor of 1.5 of each other get the same choice. */
enum { TUTTI_SIZE_CLASSES = 2 * 64 };

/* The choices for one operator, made as they are needed. */
typedef struct tutti_menu {
    bool has_warned;
    char fallbacks[2][TUTTI_MESSAGE_BYTES / 2]; /* [strict]: why the setting is not followed */
    tutti_choice choices[2][TUTTI_WIDENINGS][TUTTI_SIZE_CLASSES]; /* [strict] */
} tutti_menu;

/* Set the first group of members, and zero the rest. */
typedef struct tutti_selector {
    tutti_registry registry; /* the selector's, from then on */
    tutti_machine machine;
    tutti_mode mode;
    tutti_adviser adviser;

    tutti_algconfig forced;
    tutti_menu *menus[TUTTI_OPERATORS];
    tutti_ledger ledger;
    tutti_heats heats;
} tutti_selector;

void tutti_selector_close(tutti_selector *selector);

/* Takes an algConfig. A failure is quiet, and changes nothing. */
tutti_status tutti_selector_force(tutti_selector *selector, const char *text);

/* Makes and remembers a choice, for the least size of the question's class. Unless it is NULL,
 * `ranking` starts empty and gets all bids, with the choice first; the caller frees it. */
tutti_status tutti_selector_rank(tutti_selector *selector, tutti_question question,
                                 tutti_bids *ranking);

static inline unsigned tutti_size_class(uint64_t bytes)
{
    const unsigned top = 63 - (unsigned)__builtin_clzll(bytes | 2);
    return 2 * top + (unsigned)(bytes >> (top - 1) & 1);
}

static inline uint64_t tutti_least_of_class(unsigned size_class)
{
    return (uint64_t)(2 + size_class % 2) << size_class / 2 >> 1;
}

static inline tutti_choice *tutti_menu_entry(tutti_menu *menu, tutti_question question)
{
    return &menu->choices[question.strict][question.widening]
                         [tutti_size_class(question.block_bytes)];
}

/* For a question that has been answered: why not as it was forced, or "". */
static inline const char *tutti_selector_fallback(const tutti_selector *selector,
                                                  tutti_question question)
{
    return selector->menus[question.op]->fallbacks[question.strict];
}

static inline tutti_status tutti_select(tutti_selector *selector, tutti_question question,
                                        tutti_choice *choice)
{
    tutti_menu *const *menu = &selector->menus[question.op];

    if (!*menu || !tutti_menu_entry(*menu, question)->executor) {
        const tutti_status status = tutti_selector_rank(selector, question, NULL);
        if (status != TUTTI_OK)
            return status;
    }
    *choice = *tutti_menu_entry(*menu, question);
    return TUTTI_OK;
}

#endif
