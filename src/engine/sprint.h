/* sprint.h - the short way through the plan of a small call. For run.c alone.
 *
 * In a small call, keeping track of rounds, riders and loans would cost more than the data does.
 * So its tasks run whole and one after another, for as long as that works. The order of a plan is
 * always a legal one, and rounds can take over at any task.
 */
#ifndef TUTTI_ENGINE_SPRINT_H
#define TUTTI_ENGINE_SPRINT_H

#include "engine/run.h"

bool tutti_run_can_sprint(const tutti_run *run);

/* For a call in which no round has run. Advances `first`, but does not write `done`. */
void tutti_run_sprint(tutti_run *run);

#endif
