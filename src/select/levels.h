/* levels.h - what "level0:...;level1:..." means for one operator on given ranks.
 *
 * Level 0 joins the ranks of a host, level 1 the hosts of a pod, and level 2 the pods. A level that
 * has nothing to join is idle. If one is left it is a sole family, and more make a Sequence.
 */
#ifndef TUTTI_SELECT_LEVELS_H
#define TUTTI_SELECT_LEVELS_H

#include "plan/topology.h"
#include "select/algconfig.h"

typedef struct tutti_fitting {
    bool forces; /* or else the choice is automatic */
    tutti_pattern pattern;
    const char *idleness; /* why no level that is named has anything to do, or NULL */
    char shortfall[128];  /* why a level that is named has been left automatic, or "" */
} tutti_fitting;

tutti_fitting tutti_levels_fit(const tutti_rule *rule, tutti_operator op,
                               const tutti_topology *topology, int ranks);

#endif
