/* forecast.h - profiles and sketches for a machine of any size, in a few milliseconds.
 *
 * A plan among many thousands of ranks takes too long to make one for every candidate. So the
 * algorithm is profiled on three models of the machine, each four times as large as the last, and
 * every number is taken to go on growing as it did there: by a constant, as steps in a tree do, or
 * fourfold, as in a ring. A Sequence is the sum of its stages, each on a machine like its teams.
 *
 * A forecast does not show that the algorithm accepts the real number of ranks.
 */
#ifndef TUTTI_ANALYZE_FORECAST_H
#define TUTTI_ANALYZE_FORECAST_H

#include "analyze/profile.h"

/* Up to this many ranks nothing is forecast: profiles and sketches are those of the real plans. */
enum { TUTTI_MOST_PROFILED_RANKS = 512 };

static inline bool tutti_needs_forecast(const tutti_machine *machine)
{
    return machine->ranks > TUTTI_MOST_PROFILED_RANKS;
}

tutti_status tutti_profile_forecast(const tutti_algorithm *algorithm, const tutti_machine *machine,
                                    unsigned widening, tutti_profile *profile);

/* Far cheaper than a profile: the traffic of one sample. */
tutti_status tutti_sketch_forecast(const tutti_algorithm *algorithm, const tutti_machine *machine,
                                   tutti_traffic *sketch);

#endif
