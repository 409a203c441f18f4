#include "lineup.h"

#include "cli/member.h"

#include <err.h>
#include <mpi.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { SPINS_PER_POLL = 1 << 16, YIELDS_PER_POLL = 64, COST_ROUNDS = 200 };

static MPI_Win window;
static atomic_ulong *arrivals;
static unsigned long goal;
static int ranks;
static bool is_crowded;

static int count_local_ranks(void)
{
    MPI_Comm host;
    int count;

    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &count);
    MPI_Comm_free(&host);
    return count;
}

static int count_job_cpus(void)
{
    cpu_set_t cpus;

    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        err(EXIT_FAILURE, "cannot find this rank's CPUs");
    MPI_Allreduce(MPI_IN_PLACE, &cpus, sizeof cpus, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
    return CPU_COUNT(&cpus);
}

void lineup_open(void)
{
    atomic_ulong *own;
    MPI_Aint bytes;
    int unit;

    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (count_local_ranks() != ranks)
        errx(EXIT_FAILURE, "the ranks are on several hosts; start them on one");
    is_crowded = ranks > count_job_cpus();

    MPI_Win_allocate_shared(sizeof *own, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &own, &window);
    atomic_store(own, 0);
    MPI_Win_shared_query(window, 0, &bytes, &unit, &arrivals); /* only rank 0's is used */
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
    atomic_fetch_add(arrivals, 1);
    for (unsigned tries = 1; atomic_load(arrivals) < goal; tries++) {
        int found;
        if (is_crowded)
            sched_yield();
        if ((tries & (tries_per_poll - 1)) == 0) /* a peer's MPI call may need ours to progress */
            MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    }
}

double lineup_cost(void)
{
    lineup_wait();
    const double start = cli_now();
    for (int i = 0; i < COST_ROUNDS; i++)
        lineup_wait();

    double cost = (cli_now() - start) / COST_ROUNDS * 1e9;
    MPI_Bcast(&cost, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    return cost;
}
