/* interposer - what libtutti-mpi.so adds to a call. Run it under mpirun, with 1 rank or more.
 *
 * Batches of 8-byte calls through MPI_ and straight to Tutti take turns. A figure is the median
 * over the batches, and the added cost is the median of their differences. One rank shows that
 * best, as no peer's noise comes in.
 */
#include <mpi.h>
#include <tutti/tutti.h>

#include <stdio.h>
#include <stdlib.h>

enum { BATCHES = 301, CALLS = 256, MOST_RANKS = 64 };

typedef enum call { ALLREDUCE, BARRIER, BCAST, ALLGATHER, ALLTOALL, ALLTOALLV, KINDS } call;
static const char *const names[] = {"Allreduce", "Barrier",  "Bcast",
                                    "Allgather", "Alltoall", "Alltoallv"};

static HcclComm tutti;
static double in[MOST_RANKS], out[MOST_RANKS];
static int counts[MOST_RANKS], places[MOST_RANKS];
static uint64_t wide_counts[MOST_RANKS], wide_places[MOST_RANKS];

static int through_mpi(call what, MPI_Comm comm)
{
    switch (what) {
    case ALLREDUCE:
        return MPI_Allreduce(in, out, 1, MPI_DOUBLE, MPI_SUM, comm);
    case BARRIER:
        return MPI_Barrier(comm);
    case BCAST:
        return MPI_Bcast(out, 1, MPI_DOUBLE, 0, comm);
    case ALLGATHER:
        return MPI_Allgather(in, 1, MPI_DOUBLE, out, 1, MPI_DOUBLE, comm);
    case ALLTOALL:
        return MPI_Alltoall(in, 1, MPI_DOUBLE, out, 1, MPI_DOUBLE, comm);
    default:
        return MPI_Alltoallv(in, counts, places, MPI_DOUBLE, out, counts, places, MPI_DOUBLE, comm);
    }
}

static int directly(call what, MPI_Comm unused)
{
    const HcclDataType type = HCCL_DATA_TYPE_FP64;

    (void)unused;
    switch (what) {
    case ALLREDUCE:
        return HcclAllReduce(in, out, 1, type, HCCL_REDUCE_SUM, tutti, NULL);
    case BARRIER:
        return HcclBarrier(tutti, NULL);
    case BCAST:
        return HcclBroadcast(out, 1, type, 0, tutti, NULL);
    case ALLGATHER:
        return HcclAllGather(in, out, 1, type, tutti, NULL);
    case ALLTOALL:
        return HcclAlltoAll(in, 1, type, out, 1, type, tutti, NULL);
    default:
        return HcclAlltoAllV(in, wide_counts, wide_places, type, out, wide_counts, wide_places,
                             type, tutti, NULL);
    }
}

static double time_batch(int (*way)(call, MPI_Comm), call what, MPI_Comm comm)
{
    PMPI_Barrier(comm);
    const double start = MPI_Wtime();
    for (int i = 0; i < CALLS; i++)
        if (way(what, comm) != 0)
            MPI_Abort(comm, 1);
    return (MPI_Wtime() - start) * 1e9 / CALLS;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values)
{
    qsort(values, BATCHES, sizeof *values, compare);
    return values[BATCHES / 2];
}

static void measure(call what, MPI_Comm comm, bool prints)
{
    double direct[BATCHES], interposed[BATCHES], added[BATCHES];

    for (int i = 0; i < BATCHES; i++) {
        direct[i] = time_batch(directly, what, comm);
        interposed[i] = time_batch(through_mpi, what, comm);
        added[i] = interposed[i] - direct[i];
    }
    if (prints)
        printf("%-10s %-6s %9.0f %9.0f %9.0f\n", names[what],
               comm == MPI_COMM_WORLD ? "world" : "copy", median(direct), median(interposed),
               median(added));
}

/* The microseconds to split a communicator off, make one call on it and free it. */
static double time_splitting(int (*barrier)(MPI_Comm))
{
    double times[BATCHES];

    for (int i = 0; i < BATCHES; i++) {
        const double start = MPI_Wtime();
        MPI_Comm part;

        MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &part);
        barrier(part);
        MPI_Comm_free(&part);
        times[i] = (MPI_Wtime() - start) * 1e6;
    }
    return median(times);
}

static void join(int rank, int size)
{
    HcclRootInfo place;

    if (size > MOST_RANKS) {
        fprintf(stderr, "interposer: run it with at most %d ranks\n", MOST_RANKS);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    if (rank == 0 && HcclGetRootInfo(&place) != HCCL_SUCCESS)
        MPI_Abort(MPI_COMM_WORLD, 1);
    PMPI_Bcast(&place, sizeof place, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (HcclCommInitRootInfo(size, &place, rank, &tutti) != HCCL_SUCCESS)
        MPI_Abort(MPI_COMM_WORLD, 1);
    for (int i = 0; i < size; i++) {
        wide_counts[i] = counts[i] = 1;
        wide_places[i] = places[i] = i;
    }
}

int main(int argc, char **argv)
{
    MPI_Comm copy;
    int rank, size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    join(rank, size);

    if (rank == 0)
        printf("%-10s %-6s %9s %9s %9s\n", "call", "comm", "Tutti ns", "MPI_ ns", "added ns");
    for (call what = 0; what < KINDS; what++) {
        measure(what, MPI_COMM_WORLD, rank == 0);
        measure(what, copy, rank == 0);
    }
    const double plain = time_splitting(PMPI_Barrier), served = time_splitting(MPI_Barrier);
    if (rank == 0)
        printf("split, Barrier and free: %.1f us in MPI, %.1f us with Tutti\n", plain, served);

    HcclCommDestroy(tutti);
    MPI_Comm_free(&copy);
    return MPI_Finalize();
}
