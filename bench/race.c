#include "race.h"

#include "cli/stopwatch.h"
#include "lineup.h"

#include <err.h>
#include <mpi.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum { MIN_ROUNDS = 5, MAX_ROUNDS = 201, MAX_CALLS = 1000 };

static const double batch_seconds = 0.002;

typedef void caller(const cli_workload *work);

typedef struct runner {
    const char *name;
    caller *call;
    cli_workload work;
    int calls;      /* in a batch */
    double seconds; /* of a call, in the latest batch */
} runner;

/* The rounds of one placement. */
typedef struct tally {
    int rounds;
    double seconds[CONTENDERS][MAX_ROUNDS], distance_ns[MAX_ROUNDS];
} tally;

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

static void time_batch(runner *r, bool whole_step)
{
    double entries[MAX_CALLS], leaves[MAX_CALLS], total = 0;

    time_call(r, whole_step, entries, leaves); /* wins the caches back from the other runners */
    for (int i = 0; i < r->calls; i++)
        time_call(r, whole_step, &entries[i], &leaves[i]);
    if (cli_workload_count_wrong(&r->work) != 0)
        errx(EXIT_FAILURE, "%s gave rank %d a wrong result for %s of %zu bytes", r->name,
             r->work.call.member->rank, r->work.shape.op->name, r->work.shape.bytes);

    MPI_Allreduce(MPI_IN_PLACE, entries, r->calls, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, leaves, r->calls, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    for (int i = 0; i < r->calls; i++)
        total += leaves[i] - entries[i];
    r->seconds = total / r->calls;
}

/* Warms the runner up, while it doubles the batch to its full length. */
static void size_batch(runner *r, bool whole_step)
{
    for (r->calls = 1; r->calls < MAX_CALLS; r->calls = MIN(2 * r->calls, MAX_CALLS)) {
        time_batch(r, whole_step);
        if (r->seconds * r->calls >= batch_seconds)
            return;
    }
}

/* Rank 0's clock, so that all ranks decide alike. */
static double agreed_now(void)
{
    double now = cli_now();
    MPI_Bcast(&now, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    return now;
}

static enum placement placement_at(double distance_ns, const race_rules *rules)
{
    return distance_ns <= rules->near_ns ? NEAR : FAR;
}

/* Gives each runner a batch. If it `is_choosy`, cores that are not placed as awaited get a rest
 * instead, after which the hypervisor may place them anew. */
static void run_round(runner *runners, tally *tallies, const race_rules *rules, bool is_choosy)
{
    const double distance_ns = lineup_distance();
    const enum placement placement = placement_at(distance_ns, rules);
    tally *t = &tallies[placement];

    if (is_choosy && placement != rules->awaited) {
        usleep(2000);
        return;
    }
    for (int turn = 0; turn < CONTENDERS; turn++)
        time_batch(&runners[(t->rounds + turn) % CONTENDERS], rules->whole_step);
    if (placement_at(lineup_distance(), rules) != placement)
        return;
    for (int i = 0; i < CONTENDERS; i++)
        t->seconds[i][t->rounds] = runners[i].seconds;
    t->distance_ns[t->rounds++] = distance_ns;
}

static void run_rounds(runner *runners, tally *tallies, const race_rules *rules)
{
    const double end = agreed_now() + rules->seconds;

    for (int most = 0; most < MIN_ROUNDS || (most < MAX_ROUNDS && agreed_now() < end);) {
        run_round(runners, tallies, rules, false);
        most = MAX(tallies[NEAR].rounds, tallies[FAR].rounds);
    }
    const double deadline = agreed_now() + rules->patience;
    while (tallies[rules->awaited].rounds < MIN_ROUNDS && agreed_now() < deadline)
        run_round(runners, tallies, rules, true);
}

static race_times medians_of(tally *t)
{
    race_times times = {.is_known = t->rounds >= MIN_ROUNDS};

    if (!times.is_known)
        return times;
    times.distance_ns = cli_median(t->distance_ns, t->rounds);
    for (int i = 0; i < CONTENDERS; i++)
        times.seconds[i] = cli_median(t->seconds[i], t->rounds);
    return times;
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

    tally tallies[PLACEMENTS] = {0};
    run_rounds(runners, tallies, rules);
    for (int i = 0; i < CONTENDERS; i++)
        cli_workload_close(&runners[i].work);
    return (race_result){{medians_of(&tallies[NEAR]), medians_of(&tallies[FAR])},
                         tutti_comm_last_algorithm(member->comm)};
}
