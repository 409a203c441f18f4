/* program PART... - an MPI program that knows nothing of Tutti. Rank 0 prints the results, and each
 * rank tells on stderr which count of calls the interposer must end with. */
#include "checks.h"

#include "tap.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int world_rank, world_size;

static const struct {
    const char *name;
    void (*check)(void);
} parts[] = {
    {"results", check_results},
    {"types", check_types},
    {"huge", check_huge},
    {"threads", check_threads},
    {"crowd", check_crowd},
    {"communicators", check_communicators},
    {"progress", check_progress},
    {"errors", check_errors},
    {"fallback", check_fallback},
    {"spawn", check_spawn},
    {"descriptors", check_descriptors},
};

void promise(bool held, const char *format, ...)
{
    char text[200];
    int all = held;
    MPI_Request request;
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    PMPI_Iallreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
    await(&request);
    if (world_rank == 0)
        tap_ok(all, "%s", text);
}

void line_up(void)
{
    MPI_Request request;

    PMPI_Ibarrier(MPI_COMM_WORLD, &request);
    await(&request);
}

bool sums_on(MPI_Comm comm, bool is_passed_on)
{
    const form ints = {MPI_INT, 1};

    return trial_agrees(
        &(trial){ALLREDUCE, comm, 3, ints, ints, MPI_SUM, .is_passed_on = is_passed_on});
}

void check_fallback(void)
{
    MPI_Comm copy;

    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    const bool world_works = sums_on(MPI_COMM_WORLD, true);
    promise(sums_on(copy, true) && world_works, "the program runs on MPI alone");
    MPI_Comm_free(&copy);
}

int main(int argc, char **argv)
{
    MPI_Comm parent;
    int provided;

    if (argc > 1 && strcmp(argv[1], "threads") == 0)
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    else if (MPI_Init(&argc, &argv) != MPI_SUCCESS)
        return 3;
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL)
        join_parent(parent);
    for (int i = 1; i < argc; i++)
        for (int k = 0; k < COUNT_OF(parts); k++)
            if (strcmp(argv[i], parts[k].name) == 0)
                parts[k].check();
    line_up();
    MPI_Finalize();
    fprintf(stderr, "expected: MPI calls of rank %d: %d served, %d passed on\n", world_rank,
            calls_to_serve, calls_to_pass);
    return world_rank == 0 && parent == MPI_COMM_NULL ? tap_done() : 0;
}
