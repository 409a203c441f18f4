/* lockstep.h - whether all that any rank sends is received in the step of the same number.
 *
 * The rules do not demand it of a plugin. But without it, two schedules that share a link cannot
 * run side by side: they would mix up their data.
 */
#ifndef TUTTI_PLAN_LOCKSTEP_H
#define TUTTI_PLAN_LOCKSTEP_H

#include "plan/schedule.h"

/* Fails as tutti_script_write does, for any rank. */
tutti_status tutti_find_lockstep(const tutti_algorithm *algorithm, tutti_shape shape,
                                 bool *is_lockstep);

#endif
