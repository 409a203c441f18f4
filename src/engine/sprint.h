/* sprint.h - the short way through the plan of a small call. For run.c alone.
 *
 * In a small call, keeping track of rounds, riders and loans would cost more than the data does.
 * So its tasks run whole and one after another, for as long as that works. The order of a plan is
 * always a legal one, and rounds can take over at any task.
 */
#ifndef TUTTI_ENGINE_SPRINT_H
#define TUTTI_ENGINE_SPRINT_H

#include "engine/run.h"

enum { TUTTI_SPRINT_BYTES = 2 << 10 }; /* of a block, at most */

/* For a call of one pass and equal blocks, in which no round has run. It looks up to `looks` more
 * times for a packet that has not come. Advances `first`, but does not write `done`. */
void tutti_run_sprint(tutti_run *run, int looks);

#endif
