/* stopwatch.h - times several ways of making a call, in turn, so that they meet the same machine.
 *
 * All ranks call these together, and get the same figures.
 */
#ifndef TUTTI_CLI_STOPWATCH_H
#define TUTTI_CLI_STOPWATCH_H

#include "cli/workload.h"

enum { CLI_MOST_BATCHES = 201 };

/* Set the first group of members, and zero the rest. */
typedef struct cli_runner {
    cli_workload *work;
    const char *forced; /* an algConfig; "" for the automatic choice, NULL to leave it as it is */
    int calls;          /* in a batch */
    bool verifies;      /* each batch has fresh input, and a wrong result ends the program */

    const char *executor; /* that ran */
    int batches;
    double seconds[CLI_MOST_BATCHES]; /* of each: the slowest rank's mean for a call and its wait */
} cli_runner;

/* Doubles the calls of a batch until it lasts long enough to be timed. Returns a call's seconds. */
double cli_warm_up(cli_runner *runner);

/* Adds a batch to each runner, `rounds` times and then until `seconds` have passed. */
void cli_time_in_turn(cli_runner *runners, size_t count, int rounds, double seconds);

/* The median of its batches. */
double cli_time_of(const cli_runner *runner);

/* Sorts the values. */
double cli_median(double *values, size_t count);

#endif
