/* rivals.h - times communicators whose configs differ, in one job.
 *
 * They take turns with short batches of calls, so that they meet the same machine. Each batch has
 * fresh input, and its result is checked. A figure is the median over the batches of the slowest
 * rank's mean for a call and its wait.
 */
#ifndef BENCH_RIVALS_H
#define BENCH_RIVALS_H

#include "cli/workload.h"

#define RIVALS_HELP                                                              \
    "  -n, --ranks N         the number of ranks (2)\n"                          \
    "  -e, --maxbytes SIZE   leave out larger messages (64M)\n"                  \
    "      --mem malloc|acl  ordinary memory, or that of aclrtMalloc (malloc)\n" \
    "      --time MS         how long to measure each row (400)\n"

typedef struct rival_options {
    int ranks;
    size_t max_bytes;
    cli_memory memory;
    double seconds;
} rival_options;

typedef struct rival {
    cli_member member;
    double us; /* in the latest row */
    const char *executor;
} rival;

/* Reads the options, and starts the ranks, each of which calls `run_rank`. */
int rivals_main(int argc, char **argv, const char *usage, size_t least_bytes,
                void (*run_rank)(const rival_options *));

/* A communicator of all ranks. Each rival has its own `id`. */
rival rival_join(cli_member *job, int id, HcclCommConfig config);

void rivals_measure_row(rival *rivals, size_t count, cli_shape shape, double seconds);

#endif
