/* Calls that would hang if the interposer took no care: pending messages, and errors. */
#include "checks.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONG_MESSAGE = 1 << 22 };

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows no way to wait but MPI_Wait

/* Rank 1 gets to the barrier only once rank 0's MPI has answered it from within the barrier. */
static bool crosses_a_barrier(char *message, bool is_received)
{
    MPI_Request request = MPI_REQUEST_NULL;

    memset(message, world_rank, LONG_MESSAGE);
    if (world_rank == 0 && is_received)
        MPI_Irecv(message, LONG_MESSAGE, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
    else if (world_rank == 0)
        MPI_Issend(message, LONG_MESSAGE, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
    if (world_rank == 1) {
        usleep(20000);
        if (is_received)
            MPI_Issend(message, LONG_MESSAGE, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &request);
        else
            MPI_Irecv(message, LONG_MESSAGE, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &request);
        await(&request);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    calls_to_serve++;
    await(&request);
    return world_rank > 1 || message[LONG_MESSAGE - 1] == is_received;
}

/* Rank 0 dawdles, so it finds its peers' data there and never waits. */
static bool progresses_without_waiting(void)
{
    MPI_Request request = MPI_REQUEST_NULL;
    int number = world_rank, is_done = false;

    if (world_rank == 0)
        MPI_Irecv(&number, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    line_up();
    if (world_rank == 1) {
        usleep(5000);
        MPI_Issend(&number, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    }
    for (int calls = 0; !is_done && calls < 2000; calls++, calls_to_serve++) {
        if (world_rank == 0)
            usleep(500);
        if (world_rank == 1)
            MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
        MPI_Allreduce(MPI_IN_PLACE, &is_done, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
    await(&request);
    return is_done;
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

void check_progress(void)
{
    char *message = malloc(LONG_MESSAGE);

    promise(crosses_a_barrier(message, true), "a receive advances while its rank waits in Tutti");
    promise(crosses_a_barrier(message, false), "so does a send");
    promise(progresses_without_waiting(), "and a receive of a rank that never has to wait");
    free(message);
}

static int handled;

// NOLINTNEXTLINE(readability-non-const-parameter): the interface is not ours
static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    handled++;
}

static MPI_Comm forgiving_comm(void)
{
    MPI_Errhandler handler;
    MPI_Comm comm;

    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
    handled = 0;
    return comm;
}

static int class_of(int code)
{
    int error_class;

    MPI_Error_class(code, &error_class);
    return error_class;
}

static bool leaves_bad_arguments_to_mpi(void)
{
    MPI_Comm comm = forgiving_comm();
    int a[8] = {0}, b[8];
    const int classes[] = {
        class_of(MPI_Bcast(a, 1, MPI_INT, world_size, comm)),
        class_of(MPI_Reduce(a, b, 1, MPI_INT, MPI_SUM, -7, comm)),
        class_of(MPI_Allgather(a, -1, MPI_INT, b, -1, MPI_INT, comm)),
        class_of(MPI_Bcast(a, 1, MPI_DATATYPE_NULL, 0, comm)),
        class_of(MPI_Allreduce(a, b, 1, MPI_INT, MPI_OP_NULL, comm)),
    };
    const int wanted[] = {MPI_ERR_ROOT, MPI_ERR_ROOT, MPI_ERR_COUNT, MPI_ERR_TYPE, MPI_ERR_OP};

    calls_to_pass += COUNT_OF(wanted);
    const bool goes_on = sums_on(comm, false);
    MPI_Comm_free(&comm);
    return goes_on && memcmp(classes, wanted, sizeof wanted) == 0 && handled == COUNT_OF(wanted);
}

static bool reports_a_mismatch(void)
{
    MPI_Comm comm = forgiving_comm();
    char text[MPI_MAX_ERROR_STRING] = "";
    int a[8] = {0}, b[8];

    const int code = MPI_Allreduce(a, b, world_rank ? 2 : 1, MPI_INT, MPI_SUM, comm);
    calls_to_serve++;
    MPI_Error_string(code, text, &(int){0});
    line_up();
    MPI_Comm_free(&comm);
#ifdef OPEN_MPI
    if (!strstr(text, "Tutti: "))
        return false;
#endif
    return class_of(code) == MPI_ERR_OTHER && handled == 1;
}

static bool reports_truncation(void)
{
    MPI_Comm comm = forgiving_comm();
    int a[8] = {0}, b[16];

    const int code = MPI_Allgather(a, world_rank ? 1 : 2, MPI_INT, b, 1, MPI_INT, comm);
    calls_to_serve++;
    line_up();
    MPI_Comm_free(&comm);
    return class_of(code) == (world_rank ? MPI_ERR_OTHER : MPI_ERR_TRUNCATE) && handled == 1;
}

void check_errors(void)
{
    promise(leaves_bad_arguments_to_mpi(), "MPI refuses bad arguments, and the program goes on");
    promise(reports_a_mismatch(), "counts that differ reach each rank's error handler");
    promise(reports_truncation(), "one rank's truncation leaves no other waiting");

    MPI_Comm comm = forgiving_comm();
    promise(sums_on(comm, false), "the next communicator works");
    MPI_Comm_free(&comm);
}
