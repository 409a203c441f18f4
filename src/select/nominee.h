/* nominee.h - the Sequence that enters a contest on several hosts.
 *
 * There are too many combinations to weigh them all. So each level has a contest of its own, on a
 * machine like one of its teams, and the winners are composed.
 */
#ifndef TUTTI_SELECT_NOMINEE_H
#define TUTTI_SELECT_NOMINEE_H

#include "select/contest.h"
#include "select/pattern.h"

/* For the levels' contests. A zeroed one is empty. */
typedef struct tutti_heats {
    tutti_ledger inner[TUTTI_MOST_LEVELS - 1]; /* on a host, and in a pod */
    tutti_ledger last[TUTTI_MOST_LEVELS - 1];  /* among all hosts, and among all pods */
} tutti_heats;

void tutti_heats_close(tutti_heats *heats);

/* Enters a Sequence of two levels if a host has several ranks, and of three if there are pods. */
void tutti_nominate(tutti_contest *contest, const tutti_registry *registry, tutti_heats *heats);

/* Enters a composed pattern that serves the operator, with the winners at its open levels. */
void tutti_nominate_like(const tutti_pattern *pattern, tutti_contest *contest,
                         const tutti_registry *registry, tutti_heats *heats);

#endif
