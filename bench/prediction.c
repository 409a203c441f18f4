/* prediction.c - the simulator against real runs on two ranks.
 *
 * The links are fitted as by `tutti tune`, in turn with the timing, so that both meet the same
 * machine. The sizes here are none of those that the fit uses. An argument of "acl" takes
 * aclrtMalloc's memory.
 */
#include "cli/args.h"
#include "cli/launch.h"
#include "cli/tournament.h"
#include "cli/tune_links.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const tutti_operator operators[] = {TUTTI_ALL_REDUCE, TUTTI_ALL_GATHER, TUTTI_REDUCE_SCATTER,
                                           TUTTI_BROADCAST, TUTTI_ALL_TO_ALL};
static const size_t sizes[] = {16,        256,       1 << 10, 4 << 10,  16 << 10, 64 << 10,
                               256 << 10, 512 << 10, 3 << 20, 16 << 20, 64 << 20};

enum { RANKS = 2, CELLS = TUTTI_COUNT(operators) * TUTTI_COUNT(sizes), BATCHES_IN_SITTING = 3 };

static const double sitting_seconds = 0.1;

typedef struct cell {
    cli_workload work;
    cli_runner runner;
    tutti_sim_call call;
} cell;

static void open_cell(cell *c, const cli_member *job, cli_shape shape)
{
    c->work = cli_workload_open(job, shape);
    c->runner = (cli_runner){.work = &c->work};
    cli_workload_fill(&c->work);
    cli_warm_up(&c->runner);
    c->call = cli_sim_call_of(&c->work);
}

static tutti_machine measure(const cli_member *job, cell *cells)
{
    tune_links *links = tune_links_open(job);

    for (int sitting = 0; sitting < TUNE_MOST_SITTINGS; sitting++) {
        tune_links_sit(links, sitting_seconds);
        for (int i = 0; i < CELLS; i++)
            cli_time_in_turn(&cells[i].runner, 1, BATCHES_IN_SITTING, 0);
    }
    return tune_links_close(links);
}

/* Returns the error, as a share of the measured time. */
static double compare(const cell *c, const tutti_machine *fitted)
{
    tutti_sim_result result;

    cli_require(tutti_simulate(fitted, &c->call, &result), "simulate");

    const double measured = cli_time_of(&c->runner), error = result.seconds / measured - 1;
    printf("%-14s %5s %12.3f %12.3f %+5.0f%%  %s\n", c->work.shape.op->name,
           cli_format_size(c->work.shape.bytes).text, measured * 1e6, result.seconds * 1e6,
           100 * error, c->runner.executor);
    return fabs(error);
}

static void report(const cell *cells, const tutti_machine *fitted)
{
    double errors[CELLS];

    printf("%-14s %5s %12s %12s %6s  %s\n", "operator", "size", "measured us", "simulated us",
           "error", "executor");
    for (int i = 0; i < CELLS; i++)
        errors[i] = compare(&cells[i], fitted);
    printf("\nThe median error of %d cells is %.1f%%.\n", CELLS, 100 * cli_median(errors, CELLS));
}

static void run_rank(cli_memory memory)
{
    static cell cells[CELLS];
    HcclComm comm;

    cli_require(tutti_comm_init(&comm), "join the job");
    const cli_member job = cli_member_open(comm);

    for (size_t i = 0; i < CELLS; i++)
        open_cell(&cells[i], &job,
                  (cli_shape){cli_operator_of(operators[i / TUTTI_COUNT(sizes)]), cli_types,
                              .bytes = sizes[i % TUTTI_COUNT(sizes)], .memory = memory});
    const tutti_machine fitted = measure(&job, cells);
    if (job.rank == 0)
        report(cells, &fitted);
    for (int i = 0; i < CELLS; i++)
        cli_workload_close(&cells[i].work);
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
