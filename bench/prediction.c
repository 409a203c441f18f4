/* prediction.c - the simulator against real runs on two ranks.
 *
 * Set TUTTI_TUNING to a table of `tutti tune -n 2`, so that the links are the fitted ones. The
 * sizes here are none of those that the fit uses. An argument of "acl" takes aclrtMalloc's memory.
 */
#include "cli/args.h"
#include "cli/launch.h"
#include "cli/tournament.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const tutti_operator operators[] = {TUTTI_ALL_REDUCE, TUTTI_ALL_GATHER, TUTTI_REDUCE_SCATTER,
                                           TUTTI_BROADCAST, TUTTI_ALL_TO_ALL};
static const size_t sizes[] = {16,        256,       1 << 10, 4 << 10,  16 << 10, 64 << 10,
                               256 << 10, 512 << 10, 3 << 20, 16 << 20, 64 << 20};

enum { RANKS = 2, ROUNDS = 7 };

static const double cell_seconds = 0.1;

/* Returns the error, as a share of the measured time. */
static double compare(const cli_member *job, cli_shape shape)
{
    cli_workload work = cli_workload_open(job, shape);
    cli_runner runner = {.work = &work};
    tutti_sim_result result;

    cli_workload_fill(&work);
    cli_warm_up(&runner);
    cli_time_in_turn(&runner, 1, ROUNDS, cell_seconds);

    const tutti_sim_call call = cli_sim_call_of(&work);
    cli_require(tutti_simulate(&cli_comm_of(job)->selector.machine, &call, &result), "simulate");

    const double error = result.seconds / cli_time_of(&runner) - 1;
    if (job->rank == 0)
        printf("%-14s %5s %12.3f %12.3f %+5.0f%%  %s\n", shape.op->name,
               cli_format_size(shape.bytes).text, cli_time_of(&runner) * 1e6, result.seconds * 1e6,
               100 * error, runner.executor);
    cli_workload_close(&work);
    return fabs(error);
}

static void run_rank(cli_memory memory)
{
    double errors[TUTTI_COUNT(operators) * TUTTI_COUNT(sizes)];
    size_t count = 0;
    HcclComm comm;

    cli_require(tutti_comm_init(&comm), "join the job");
    const cli_member job = cli_member_open(comm);

    if (job.rank == 0)
        printf("%-14s %5s %12s %12s %6s  %s\n", "operator", "size", "measured us", "simulated us",
               "error", "executor");
    for (size_t op = 0; op < TUTTI_COUNT(operators); op++)
        for (size_t i = 0; i < TUTTI_COUNT(sizes); i++)
            errors[count++] = compare(&job, (cli_shape){cli_operator_of(operators[op]), cli_types,
                                                        .bytes = sizes[i], .memory = memory});
    if (job.rank == 0)
        printf("\nThe median error of %zu cells is %.1f%%.\n", count,
               100 * cli_median(errors, count));
    cli_member_close(&job);
}

int main(int argc, char **argv)
{
    const cli_memory memory =
        argc > 1 ? CLI_PARSE_NAME("the memory", argv[1], cli_memory_names) : 0;

    if (!cli_is_rank())
        return cli_launch_self(RANKS, CLI_BIND_CORES, argc - 1, argv + 1);
    run_rank(memory);
    return EXIT_SUCCESS;
}
