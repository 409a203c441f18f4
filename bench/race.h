/* race.h - times one operator at one size, through MPI and through Tutti in turn.
 *
 * Every call gets fresh fp32 input, and is timed from the first rank's entry to the last rank's
 * return. The contenders take turns with short batches, so that they meet the same machine, and
 * the last result of each batch is checked. A figure is the median of the batches' means.
 */
#ifndef TUTTI_BENCH_RACE_H
#define TUTTI_BENCH_RACE_H

#include "cli/workload.h"

enum contender { BY_MPI, BY_TUTTI_MALLOC, BY_TUTTI_ACL, CONTENDERS };

/* Of the cores of ranks 0 and 1, before and after a round. A round that saw both is dropped. */
enum placement { NEAR, FAR, PLACEMENTS };

typedef struct race_rules {
    double seconds;  /* to spend on a race, though it has at least a few rounds */
    double patience; /* further seconds in which to wait for the awaited placement */
    enum placement awaited;
    bool whole_step; /* also time the writing of the input and the reading of the output */
    int near_ns;     /* the most that lineup_distance may be between near cores */
} race_rules;

typedef struct race_times {
    bool is_known; /* there were enough such rounds */
    double seconds[CONTENDERS];
    double distance_ns;
} race_times;

typedef struct race_result {
    race_times times[PLACEMENTS];
    const char *executor; /* Tutti's */
} race_result;

/* Whether MPI can be timed on this operator. */
bool race_has_twin(const cli_operator *op);

/* All ranks call it, and get the same result. A wrong output ends the program. */
race_result race(const cli_member *member, const cli_operator *op, size_t bytes,
                 const race_rules *rules);

#endif
