/* forcing.h - the algorithms that the entries of a menu force. The twin is locked. */
#ifndef TUTTI_MC2_FORCING_H
#define TUTTI_MC2_FORCING_H

#include "comm/comm.h"
#include "mc2/tiling.h"

/* Drops, with a warning, each algorithm that cannot run. Fails if an entry is then left with none,
 * or if the menu insists on one that does not exist. */
tutti_status tutti_mc2_vet_algorithms(tutti_comm *twin, tutti_mc2_menu *menu);

/* Has the twin's next calls follow an entry that has been vetted. */
tutti_status tutti_mc2_follow_entry(tutti_comm *twin, const tutti_mc2_entry *entry);

#endif
