/* sim_fit.h - a schedule as it falls on a tile of a given length.
 *
 * Cuts fall between elements, or cache lines. Among thousands of ranks that leaves most pieces
 * empty, and the rest larger than the schedule says.
 */
#ifndef TUTTI_ANALYZE_SIM_FIT_H
#define TUTTI_ANALYZE_SIM_FIT_H

#include "plan/plan.h"

typedef TUTTI_ARRAY(int) tutti_peers;

/* In rising order. A fitted plan may have fewer. False if memory ran out. */
bool tutti_script_list_peers(const tutti_script *script, tutti_peers *peers);

/* Whether any verb is for less than a whole block. If not, all tiles have the same plan. */
bool tutti_script_has_cuts(const tutti_script *script);

/* As tutti_plan_lower, but spans are where they fall in `tile` elements, and no task is empty. */
tutti_status tutti_plan_fit(const tutti_script *script, int alias, uint64_t tile, tutti_plan *plan);

#endif
