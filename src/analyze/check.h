/* check.h - verifies an algorithm without running it. Any thread may call these functions. */
#ifndef TUTTI_ANALYZE_CHECK_H
#define TUTTI_ANALYZE_CHECK_H

#include "analyze/trial.h"
#include "plan/topology.h"

enum {
    TUTTI_CHECK_MOST_RANKS = 1024,
    TUTTI_CHECK_SMALL = 9 /* up to this size, every root and every way to be in place is tried */
};

typedef struct tutti_verdict {
    int sizes,
        declined;       /* sizes or topologies that passed, and that the algorithm does not serve */
    int trials;         /* that passed, each with one size, root and placing of the buffers */
    const char *trying; /* the name of the shape, for whoever handles a crash */
    char reason[256];   /* for the first that it declined: "it needs ..." */

    /* If not TUTTI_OK, the first fault. It starts with the shape: "3 ranks, root 1, in place: ". */
    tutti_failure failure;
} tutti_verdict;

/* Tries the sizes in the order given, and stops at the first fault. */
void tutti_check_algorithm(const tutti_algorithm *algorithm, const int *sizes, size_t count,
                           tutti_verdict *verdict);

/* Tries one more topology, unless the verdict has a fault. `name` stands for it in a message. */
void tutti_check_topology(const tutti_algorithm *algorithm, const tutti_topology *topology,
                          const char *name, tutti_verdict *verdict);

/* Replays the plans and verifies the outputs. A failure is quiet. */
tutti_status tutti_check_trial(const tutti_trial *trial);

#endif
