/* Communicators that come and go. */
#include "checks.h"

#include <dirent.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static int count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    int count = 0;

    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

/* Its result depends on the order of the ranks. */
static bool gathers_on(MPI_Comm comm)
{
    const form ints = {MPI_INT, 1};

    return trial_agrees(&(trial){ALLGATHER, comm, 2, ints, ints, .op = MPI_OP_NULL});
}

/* MPI gives each of them the handle of the one before. */
static bool survives_splitting(int rounds)
{
    bool agrees = true;

    for (int round = 0; round < rounds; round++) {
        const int colour = round % 4 == 3 ? world_rank % 2 : 0;
        MPI_Comm part;

        MPI_Comm_split(MPI_COMM_WORLD, colour, (world_rank + round) % world_size, &part);
        agrees &= gathers_on(part);
        MPI_Comm_free(&part);
    }
    return agrees;
}

static bool survives_freeing_at_different_times(void)
{
    MPI_Comm first, second;

    MPI_Comm_dup(MPI_COMM_WORLD, &first);
    bool agrees = gathers_on(first);
    MPI_Comm_dup(first, &second);
    if (world_rank == 0)
        MPI_Comm_free(&first);
    agrees &= gathers_on(second);
    if (world_rank != 0)
        MPI_Comm_free(&first);
    agrees &= gathers_on(second);
    MPI_Comm_free(&second);
    return agrees;
}

static bool bridges(void)
{
    const int half = world_rank % 2, others = (world_size + half) / 2;
    MPI_Comm part, bridge, merged;
    int one = 1, sum = 0;

    MPI_Comm_split(MPI_COMM_WORLD, half, 0, &part);
    MPI_Intercomm_create(part, 0, MPI_COMM_WORLD, !half, 0, &bridge);
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, bridge);
    MPI_Barrier(bridge);
    calls_to_pass += 2;
    MPI_Intercomm_merge(bridge, !half, &merged);
    const bool agrees = gathers_on(merged);
    MPI_Comm_free(&merged);
    MPI_Comm_free(&bridge);
    MPI_Comm_free(&part);
    return agrees && sum == others;
}

static int call_at_the_end(MPI_Comm comm, int key, void *value, void *unused)
{
    (void)comm, (void)key, (void)value, (void)unused;
    calls_to_serve++;
    return MPI_Barrier(MPI_COMM_WORLD);
}

void check_communicators(void)
{
    MPI_Comm never_freed;
    int key;

    promise(gathers_on(MPI_COMM_SELF), "MPI_COMM_SELF is served");
    promise(survives_splitting(8), "so are split communicators, with ranks in any order");
    promise(survives_freeing_at_different_times(), "ranks need not free one at the same time");
    promise(bridges(), "an intercommunicator is MPI's, and a merged one is served");

    MPI_Comm_dup(MPI_COMM_WORLD, &never_freed);
    promise(gathers_on(never_freed), "a communicator need not be freed");
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, call_at_the_end, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

/* It needs a process in which no communicator is alive but the world. */
void check_crowd(void)
{
    enum { LIMIT = 128 };
    MPI_Comm own[LIMIT], shared;
    const int before = count_descriptors();
    bool agrees = true;

    for (int i = 0; i < LIMIT && world_rank == 0; i++) {
        MPI_Comm_dup(MPI_COMM_SELF, &own[i]);
        agrees &= sums_on(own[i], false);
    }
    MPI_Comm_dup(MPI_COMM_WORLD, &shared);
    agrees &= sums_on(shared, true);
    promise(agrees, "when one rank has too many communicators, all leave the next to MPI");

    for (int i = 0; i < LIMIT && world_rank == 0; i++)
        MPI_Comm_free(&own[i]);
    MPI_Comm_free(&shared);
    agrees = survives_splitting(60);
    promise(agrees && count_descriptors() < before + 80, "freeing them makes room again");
}

/* It lowers the limit for good, and needs a process in which no communicator is alive but the
 * world.
 */
void check_descriptors(void)
{
    enum { LIMIT = 100, COMMS = 100 };
    const int served = LIMIT / 2 / (world_size + 2);
    MPI_Comm comms[COMMS];
    bool agrees = true;

    if (world_rank == 0)
        agrees = setrlimit(RLIMIT_NOFILE, &(struct rlimit){LIMIT, LIMIT}) == 0;
    for (int i = 0; i < COMMS; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        agrees &= sums_on(comms[i], i >= served);
    }
    promise(agrees && count_descriptors() > 0, "a rank that is short of descriptors keeps some");
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_free(&comms[i]);
    promise(survives_splitting(8), "and freed communicators give theirs to the next");
}

enum { THREADS = 3 };

static void *work(void *comm)
{
    MPI_Datatype spaced;
    bool agrees = true;

    MPI_Type_vector(2, 1, 2, MPI_INT, &spaced);
    MPI_Type_commit(&spaced);
    for (int i = 0; i < 12; i++) {
        const form f = {spaced, 1};

        agrees &= trial_agrees(&(trial){BCAST + i % 7, *(MPI_Comm *)comm, i + 1, f, f, MPI_OP_NULL,
                                        .root = i % world_size});
    }
    MPI_Type_free(&spaced);
    return agrees ? comm : NULL;
}

void check_threads(void)
{
    MPI_Comm comms[THREADS];
    pthread_t threads[THREADS];
    bool agrees = true;

    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, &comms[(i + world_rank) % THREADS]);
    for (int i = 0; i < THREADS; i++) {
        void *result;

        pthread_join(threads[i], &result);
        agrees &= result != NULL;
    }
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_free(&comms[i]);
    promise(agrees, "threads start on their communicators in a different order on each rank");
}

static bool merges(MPI_Comm bridge, bool is_child)
{
    MPI_Comm merged;

    MPI_Intercomm_merge(bridge, is_child, &merged);
    const bool agrees = gathers_on(merged);
    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(&bridge);
    return agrees;
}

void join_parent(MPI_Comm parent)
{
    if (!merges(parent, true))
        MPI_Abort(MPI_COMM_WORLD, 1);
}

void check_spawn(void)
{
    char path[4096] = "";
    MPI_Comm bridge;

    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        abort();
    MPI_Comm_spawn(path, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &bridge,
                   MPI_ERRCODES_IGNORE);
    promise(merges(bridge, false), "a communicator with a spawned process is served");
}
