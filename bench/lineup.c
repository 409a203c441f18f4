#include "lineup.h"

#include "cli/member.h"

#include <err.h>
#include <math.h>
#include <mpi.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { SPINS_PER_POLL = 1 << 16, YIELDS_PER_POLL = 64, RALLIES = 3, STROKES = 200 };

static MPI_Win window;
static struct board {
    atomic_ulong arrivals;
    char apart[256];
    atomic_uint ball;
} * board;
static unsigned long goal;
static int rank, ranks;
static bool is_crowded, can_rally;

static int count_local_ranks(void)
{
    MPI_Comm host;
    int count;

    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &count);
    MPI_Comm_free(&host);
    return count;
}

/* Puts rank r on the job's CPU r, modulo their number, as each MPI has its own idea of that. */
static int pin_ranks(void)
{
    cpu_set_t cpus;
    int cpu = -1;

    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        err(EXIT_FAILURE, "cannot find this rank's CPUs");
    MPI_Allreduce(MPI_IN_PLACE, &cpus, sizeof cpus, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
    const int count = CPU_COUNT(&cpus);
    for (int left = rank % count; left >= 0; left -= CPU_ISSET(cpu, &cpus))
        cpu++;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    if (sched_setaffinity(0, sizeof cpus, &cpus) != 0)
        err(EXIT_FAILURE, "cannot move rank %d to CPU %d", rank, cpu);
    return count;
}

void lineup_open(void)
{
    struct board *own;
    MPI_Aint bytes;
    int unit;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (count_local_ranks() != ranks)
        errx(EXIT_FAILURE, "the ranks are on several hosts; start them on one");
    const int cpus = pin_ranks();
    is_crowded = ranks > cpus;
    can_rally = ranks > 1 && cpus > 1;

    MPI_Win_allocate_shared(sizeof *own, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &own, &window);
    *own = (struct board){0};
    MPI_Win_shared_query(window, 0, &bytes, &unit, &board); /* only rank 0's is used */
    MPI_Barrier(MPI_COMM_WORLD);
}

void lineup_close(void)
{
    MPI_Win_free(&window);
}

void lineup_wait(void)
{
    const unsigned tries_per_poll = is_crowded ? YIELDS_PER_POLL : SPINS_PER_POLL;

    goal += ranks;
    atomic_fetch_add(&board->arrivals, 1);
    for (unsigned tries = 1; atomic_load(&board->arrivals) < goal; tries++) {
        int found;
        if (is_crowded)
            sched_yield();
        if ((tries & (tries_per_poll - 1)) == 0) /* a peer's MPI call may need ours to progress */
            MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    }
}

/* Ranks 0 and 1 count in turn. Returns the nanoseconds of a stroke. */
static double rally(void)
{
    static unsigned strokes;
    const double start = cli_now();

    for (const unsigned end = strokes + STROKES; strokes != end; strokes += 2) {
        while (atomic_load(&board->ball) != strokes + (unsigned)rank)
            continue;
        atomic_store_explicit(&board->ball, strokes + (unsigned)rank + 1, memory_order_release);
    }
    return (cli_now() - start) / STROKES * 1e9;
}

double lineup_distance(void)
{
    double ns = INFINITY;

    lineup_wait();
    for (int i = 0; i < RALLIES && rank < 2 && can_rally; i++)
        ns = fmin(ns, rally());
    lineup_wait();
    MPI_Bcast(&ns, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    return ns;
}
