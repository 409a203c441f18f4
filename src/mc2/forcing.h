/* forcing.h - the algorithms that the entries of a menu force. The twin is locked. */
#ifndef TUTTI_MC2_FORCING_H
#define TUTTI_MC2_FORCING_H

#include "comm/comm.h"
#include "mc2/tiling.h"

/* Both drop, with a warning, each algorithm that cannot run. The first finds those that do not
 * exist, and fails instead if the menu insists. The second fails if an operator has none at all. */
tutti_status tutti_mc2_vet_names(const tutti_registry *registry, tutti_mc2_menu *menu);
tutti_status tutti_mc2_vet_choices(tutti_comm *twin, tutti_mc2_menu *menu);

/* Has the twin's next calls follow an entry that has been vetted. */
tutti_status tutti_mc2_follow_entry(tutti_comm *twin, const tutti_mc2_entry *entry);

#endif
