/* round.h - one turn of one task. For run.c alone. */
#ifndef TUTTI_ENGINE_ROUND_H
#define TUTTI_ENGINE_ROUND_H

#include "engine/run.h"

#define TUTTI_ENDED UINT64_MAX /* in a run's `done` */

/* Takes a task of the current step as far as one kernel call can. False if it could do nothing. */
bool tutti_run_round(tutti_run *run, int number);

#endif
