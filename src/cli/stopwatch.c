#include "cli/stopwatch.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CALLS = 2048 };

static const double batch_seconds = 0.001;

static void prepare(const cli_runner *runner)
{
    if (runner->forced)
        cli_require(tutti_comm_set_algorithm(runner->work->call.member->comm, runner->forced),
                    "force an executor");
    if (runner->forced && runner->calls > 1) /* the first call chooses, and may open links */
        cli_workload_run(runner->work);
    if (runner->verifies)
        cli_workload_fill(runner->work);
}

static double time_batch(cli_runner *runner)
{
    const cli_member *member = runner->work->call.member;

    prepare(runner);
    cli_barrier(member);
    const double start = cli_now();
    for (int i = 0; i < runner->calls; i++)
        cli_workload_run(runner->work);
    const double seconds = (cli_now() - start) / runner->calls;

    runner->executor = tutti_comm_last_algorithm(member->comm);
    const double slowest = cli_combine(member, seconds, HCCL_REDUCE_MAX);

    /* Only now, as checking may take a slower rank's core. */
    if (runner->verifies && cli_workload_count_wrong(runner->work) != 0)
        errx(EXIT_FAILURE, "%s gave rank %d a wrong result for %zu bytes", runner->executor,
             member->rank, runner->work->shape.bytes);
    return slowest;
}

double cli_warm_up(cli_runner *runner)
{
    runner->calls = 1;
    for (int batches = 1;; batches++) {
        const double seconds = time_batch(runner);
        const bool is_long = seconds * runner->calls >= batch_seconds;

        if (runner->calls == MOST_CALLS || (is_long && batches > 2))
            return seconds;
        runner->calls *= is_long ? 1 : 2;
    }
}

void cli_time_in_turn(cli_runner *runners, size_t count, int rounds, double seconds)
{
    const cli_member *member = runners->work->call.member;
    const double end = cli_now() + seconds;

    for (int round = 0; runners->batches < CLI_MOST_BATCHES; round++) {
        if (round >= rounds && cli_combine(member, cli_now() - end, HCCL_REDUCE_MAX) >= 0)
            return;
        for (size_t turn = 0; turn < count; turn++) {
            cli_runner *runner = &runners[((size_t)round + turn) % count];
            runner->seconds[runner->batches] = time_batch(runner);
            runner->batches++;
        }
    }
}

double cli_time_of(const cli_runner *runner)
{
    double seconds[CLI_MOST_BATCHES];

    memcpy(seconds, runner->seconds, sizeof seconds);
    return cli_median(seconds, (size_t)runner->batches);
}

static int by_value(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Of two in the middle it is the lower, as noise only ever adds time. */
double cli_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
    return values[(count - 1) / 2];
}
