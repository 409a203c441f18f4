/* walk.h - prints what each rank of an algorithm does. */
#ifndef TUTTI_CLI_WALK_H
#define TUTTI_CLI_WALK_H

#include "base/settings.h"
#include "plan/topology.h"

enum { CLI_ANY = -1 };

typedef struct cli_walk {
    int op, rank; /* or CLI_ANY */
    int root;
    tutti_topology topology;
    bool in_place, primitives;
    tutti_mode engine; /* for which to print the program: CCU_MS, CCU_SCHED, or AUTO for none */
} cli_walk;

/* Takes a name as cli_find_subject does; that of a CCU executor sets the engine, if none is set.
 * Returns an exit status: success if some algorithm serves the shape, and none breaks a rule. */
int cli_walk_through(cli_walk *q, const char *name);

#endif
