/* sim_world.h - ranks that work through their chores, on the CPUs and NICs of their hosts.
 *
 * As in the engine, the chores of a step take turns. Each does a round when its data has arrived or
 * its link has room, and a step begins when the one before has ended.
 */
#ifndef TUTTI_ANALYZE_SIM_WORLD_H
#define TUTTI_ANALYZE_SIM_WORLD_H

#include "analyze/sim_cast.h"

/* How many rounds all ranks do in a full pass, if data comes in whole packets. */
uint64_t tutti_rounds_of_pass(const tutti_cast *cast);

/* Runs so many full passes, and the short one if there is any. */
tutti_status tutti_world_run(const tutti_cast *cast, uint64_t full_passes, bool is_observed,
                             double *seconds);

#endif
