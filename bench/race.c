#include "race.h"

#include "cli/stopwatch.h"
#include "lineup.h"

#include <err.h>
#include <mpi.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum { MIN_ROUNDS = 5, MAX_ROUNDS = 201, MAX_CALLS = 1000, PATIENCE_SECONDS = 30 };

static const double batch_seconds = 0.002;

typedef void caller(const cli_workload *work);

typedef struct runner {
    const char *name;
    caller *call;
    cli_workload work;
    int calls; /* in a batch */
    double samples[MAX_ROUNDS];
    const char *executor;
} runner;

static void mpi_all_reduce(const cli_workload *work)
{
    const cli_call *c = &work->call;
    MPI_Allreduce(c->input.data, c->output.data, (int)c->count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
}

static void mpi_all_gather(const cli_workload *work)
{
    const cli_call *c = &work->call;
    MPI_Allgather(c->input.data, (int)c->count, MPI_FLOAT, c->output.data, (int)c->count, MPI_FLOAT,
                  MPI_COMM_WORLD);
}

static void mpi_reduce_scatter(const cli_workload *work)
{
    const cli_call *c = &work->call;
    MPI_Reduce_scatter_block(c->input.data, c->output.data, (int)c->count, MPI_FLOAT, MPI_SUM,
                             MPI_COMM_WORLD);
}

static void mpi_broadcast(const cli_workload *work)
{
    const cli_call *c = &work->call;
    MPI_Bcast(c->output.data, (int)c->count, MPI_FLOAT, c->root, MPI_COMM_WORLD);
}

static void mpi_reduce(const cli_workload *work)
{
    const cli_call *c = &work->call;
    MPI_Reduce(c->input.data, c->output.data, (int)c->count, MPI_FLOAT, MPI_SUM, c->root,
               MPI_COMM_WORLD);
}

static void mpi_scatter(const cli_workload *work)
{
    const cli_call *c = &work->call;
    MPI_Scatter(c->input.data, (int)c->count, MPI_FLOAT, c->output.data, (int)c->count, MPI_FLOAT,
                c->root, MPI_COMM_WORLD);
}

static void mpi_gather(const cli_workload *work)
{
    const cli_call *c = &work->call;
    MPI_Gather(c->input.data, (int)c->count, MPI_FLOAT, c->output.data, (int)c->count, MPI_FLOAT,
               c->root, MPI_COMM_WORLD);
}

static void mpi_all_to_all(const cli_workload *work)
{
    const cli_call *c = &work->call;
    MPI_Alltoall(c->input.data, (int)c->count, MPI_FLOAT, c->output.data, (int)c->count, MPI_FLOAT,
                 MPI_COMM_WORLD);
}

static caller *twin_of(const cli_operator *op)
{
    static const struct {
        const char *name;
        caller *call;
    } twins[] = {
        {"AllReduce", mpi_all_reduce},
        {"AllGather", mpi_all_gather},
        {"ReduceScatter", mpi_reduce_scatter},
        {"Broadcast", mpi_broadcast},
        {"Reduce", mpi_reduce},
        {"Scatter", mpi_scatter},
        {"Gather", mpi_gather},
        {"AlltoAll", mpi_all_to_all},
    };

    for (size_t i = 0; i < sizeof twins / sizeof *twins; i++)
        if (strcmp(twins[i].name, op->name) == 0)
            return twins[i].call;
    return NULL;
}

bool race_has_twin(const cli_operator *op)
{
    return twin_of(op) != NULL;
}

/* Reads the whole output, as the program that asked for it would. */
static void consume(const cli_workload *work)
{
    const float *output = (const float *)work->call.output.data;
    uint32_t digest = 0;

    for (size_t i = 0; i < work->call.output.bytes / sizeof *output; i++)
        digest ^= (uint32_t)(int32_t)output[i];
    __asm__ volatile("" : : "r"(digest)); /* keeps the loop */
}

static void time_call(runner *r, bool whole_step, double *entry, double *leave)
{
    if (!whole_step)
        cli_workload_fill(&r->work);
    lineup_wait();
    *entry = cli_now();
    if (whole_step)
        cli_workload_fill(&r->work);
    r->call(&r->work);
    if (whole_step)
        consume(&r->work);
    *leave = cli_now();
    lineup_wait();
}

/* Returns the mean seconds of a call. */
static double time_batch(runner *r, bool whole_step)
{
    double entries[MAX_CALLS], leaves[MAX_CALLS], total = 0;

    time_call(r, whole_step, entries, leaves); /* wins the caches back from the other runners */
    for (int i = 0; i < r->calls; i++)
        time_call(r, whole_step, &entries[i], &leaves[i]);
    if (cli_workload_count_wrong(&r->work) != 0)
        errx(EXIT_FAILURE, "%s gave rank %d a wrong result for %s of %zu bytes", r->name,
             r->work.call.member->rank, r->work.shape.op->name, r->work.shape.bytes);
    r->executor = tutti_comm_last_algorithm(r->work.call.member->comm);

    MPI_Allreduce(MPI_IN_PLACE, entries, r->calls, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, leaves, r->calls, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    for (int i = 0; i < r->calls; i++)
        total += leaves[i] - entries[i];
    return total / r->calls;
}

/* Warms the runner up, while it doubles the batch to its full length. */
static void size_batch(runner *r, bool whole_step)
{
    r->calls = 1;
    while (r->calls < MAX_CALLS && time_batch(r, whole_step) * r->calls < batch_seconds)
        r->calls = MIN(2 * r->calls, MAX_CALLS);
}

/* Rank 0's clock, so that all ranks decide alike. */
static double agreed_now(void)
{
    double now = cli_now();
    MPI_Bcast(&now, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    return now;
}

static bool is_allowed(const race_rules *rules, double sync_ns)
{
    return sync_ns >= rules->min_sync_ns && sync_ns <= rules->max_sync_ns;
}

/* Gives each runner its sample for one round, and returns the seconds that this took. */
static double run_round(runner *runners, int round, const race_rules *rules, double *sync_ns)
{
    const double deadline = agreed_now() + PATIENCE_SECONDS;

    for (;;) {
        const double start = agreed_now();
        if (start > deadline)
            errx(EXIT_FAILURE, "a line-up takes %.0f ns and does not stay in the range; widen it",
                 *sync_ns);
        *sync_ns = lineup_cost();
        if (!is_allowed(rules, *sync_ns)) {
            usleep(2000); /* an idle core may be placed anew */
            continue;
        }
        for (int turn = 0; turn < CONTENDERS; turn++) {
            runner *r = &runners[(round + turn) % CONTENDERS];
            r->samples[round] = time_batch(r, rules->whole_step);
        }
        if (is_allowed(rules, lineup_cost()))
            return agreed_now() - start;
    }
}

race_result race(const cli_member *member, const cli_operator *op, size_t bytes,
                 const race_rules *rules)
{
    runner runners[CONTENDERS] = {
        [BY_MPI] = {.name = "MPI", .call = twin_of(op)},
        [BY_TUTTI_MALLOC] = {.name = "Tutti on ordinary memory", .call = cli_workload_run},
        [BY_TUTTI_ACL] = {.name = "Tutti on aclrtMalloc memory", .call = cli_workload_run},
    };
    for (int i = 0; i < CONTENDERS; i++) {
        const cli_memory memory = i == BY_TUTTI_ACL ? CLI_MEMORY_ACL : CLI_MEMORY_MALLOC;
        const cli_shape shape = {op, &cli_types[0], HCCL_REDUCE_SUM, bytes, .memory = memory};
        runners[i].work = cli_workload_open(member, shape);
        size_batch(&runners[i], rules->whole_step);
    }

    double sync_ns[MAX_ROUNDS] = {0}, spent = 0;
    int rounds = 0;
    for (; rounds < MIN_ROUNDS || (spent < rules->seconds && rounds < MAX_ROUNDS); rounds++)
        spent += run_round(runners, rounds, rules, &sync_ns[rounds]);

    race_result result = {.sync_ns = cli_median(sync_ns, rounds)};
    for (int i = 0; i < CONTENDERS; i++) {
        result.seconds[i] = cli_median(runners[i].samples, rounds);
        result.executor[i] = runners[i].executor;
        cli_workload_close(&runners[i].work);
    }
    return result;
}
