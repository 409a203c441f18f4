/* levels.h - a level of a Sequence as a machine of its own, on which its teams run. */
#ifndef TUTTI_ANALYZE_LEVELS_H
#define TUTTI_ANALYZE_LEVELS_H

#include "analyze/machine.h"
#include "plan/hierarchy.h"

typedef struct tutti_levels {
    const tutti_machine *whole;
    int count;
    int sizes[TUTTI_MOST_LEVELS]; /* of each level's largest team */
} tutti_levels;

tutti_status tutti_levels_measure(const tutti_machine *whole, int count, tutti_levels *levels);

tutti_machine tutti_machine_of_level(const tutti_levels *levels, int level);

/* Of an amount that goes with each block of the operator, that which goes with a team's block. */
uint64_t tutti_share_at_level(const tutti_levels *levels, int level, tutti_operator op,
                              uint64_t amount);

#endif
