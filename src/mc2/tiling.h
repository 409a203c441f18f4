/* tiling.h - what a context is asked to serve, read from a tiling or from one operator's arguments.
 *
 * Any thread may call these functions. Each reports what it refuses.
 */
#ifndef TUTTI_MC2_TILING_H
#define TUTTI_MC2_TILING_H

#include "base/error.h"
#include "base/settings.h"
#include "plan/operator.h"

#include <tutti/mc2.h>

enum { TUTTI_MC2_MOST_ENTRIES = 8, TUTTI_MC2_NAME_BYTES = 128 };

/* Beside TUTTI_MC2_AICPU and TUTTI_MC2_CCU. Only an operator's arguments can ask for it. */
enum { TUTTI_MC2_AIV = 3 };

typedef struct tutti_mc2_entry {
    tutti_operator op;
    uint64_t offset;                          /* in the tiling */
    char config[TUTTI_MC2_NAME_BYTES + 1];    /* as it was given */
    char algorithm[TUTTI_MC2_NAME_BYTES + 1]; /* what that forces, or "" */
} tutti_mc2_entry;

typedef struct tutti_mc2_menu {
    int engine;
    bool insists; /* an algorithm that does not exist is an error */
    char group[TUTTI_MC2_NAME_BYTES + 1];
    size_t count;
    tutti_mc2_entry entries[TUTTI_MC2_MOST_ENTRIES];
} tutti_mc2_menu;

tutti_status tutti_mc2_menu_of_tiling(const void *bytes, tutti_mc2_menu *menu);
tutti_status tutti_mc2_menu_of_arguments(uint32_t command, const char *config, int engine,
                                         tutti_mc2_menu *menu);

/* Of the executors that its server runs. */
tutti_mode tutti_mc2_mode_of(const tutti_mc2_menu *menu);

/* Whether one context serves both. Their offsets may differ. */
bool tutti_mc2_menus_match(const tutti_mc2_menu *a, const tutti_mc2_menu *b);

/* Between the five operators and their HcclCMDTypes. The first is false for any other command. */
bool tutti_mc2_operator_of(uint32_t command, tutti_operator *op);
HcclCMDType tutti_mc2_command_of(tutti_operator op);

#endif
