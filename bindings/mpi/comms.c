#include "comms.h"

#include "join.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static bool is_open;
static served_comm *world;
static int key; /* of the attribute that holds a served_comm, or NULL for one that is left to MPI */

/* Each counts its own calls, as a shared counter would take an atomic operation. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, served_comm) living;
static uint64_t calls_of_the_freed;

/* Asking MPI for the attribute would take longer than all else that is added to a call. A freed
 * communicator's handle may come back, so what was noted before the latest free does not count. */
typedef struct note {
    MPI_Comm comm;
    served_comm *served;
    uint64_t epoch;
} note;

enum { NOTE_BITS = 4 };
static FAST_THREAD_LOCAL note notes[1 << NOTE_BITS];
static _Atomic uint64_t epoch = 1;

static served_comm *describe(MPI_Comm comm)
{
    int rank, size;

    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &size);
    served_comm *served = malloc(sizeof *served + 4 * (size_t)size * sizeof *served->scratch);
    if (served)
        *served = (served_comm){comm, .rank = rank, .size = size, .scratch = (void *)(served + 1)};
    return served;
}

static served_comm *keep_if_joined(served_comm *served, HcclComm tutti)
{
    if (!served || !tutti) {
        free(served);
        return NULL;
    }
    served->tutti = tutti;
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&living, served, link);
    pthread_mutex_unlock(&lock);
    return served;
}

static void discard(served_comm *served)
{
    if (!served)
        return;
    join_give_back(served->tutti);
    pthread_mutex_lock(&lock);
    LIST_REMOVE(served, link);
    calls_of_the_freed += served->calls;
    pthread_mutex_unlock(&lock);
    free(served);
}

static int forget(MPI_Comm comm, int keyval, void *served, void *unused)
{
    (void)comm, (void)keyval, (void)unused;
    epoch++;
    discard(served);
    return MPI_SUCCESS;
}

bool comms_open(void)
{
    served_comm *served = describe(MPI_COMM_WORLD);

    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &key, NULL);
    world = keep_if_joined(served, join_world(served != NULL));
    is_open = true;
    return world != NULL;
}

uint64_t comms_close(void)
{
    is_open = false;
    epoch++;
    PMPI_Comm_free_keyval(&key);
    discard(world);
    world = NULL;
    join_end();

    uint64_t calls = calls_of_the_freed;
    for (const served_comm *c = LIST_FIRST(&living); c; c = LIST_NEXT(c, link))
        calls += c->calls;
    return calls;
}

/* A communicator is joined at its first collective call, as many never make one. */
static served_comm *adopt(MPI_Comm comm)
{
    served_comm *served = NULL;
    int is_inter;

    PMPI_Comm_test_inter(comm, &is_inter);
    if (!is_inter) {
        served = describe(comm);
        served = keep_if_joined(served, join_borrow(comm, served != NULL));
    }
    PMPI_Comm_set_attr(comm, key, served);
    return served;
}

__attribute__((noinline)) static served_comm *ask_mpi(MPI_Comm comm, note *n)
{
    const uint64_t now = epoch;
    served_comm *served;
    int is_known;

    if (!is_open || comm == MPI_COMM_NULL ||
        PMPI_Comm_get_attr(comm, key, (void *)&served, &is_known) != MPI_SUCCESS)
        return NULL;
    if (!is_known)
        served = adopt(comm);
    *n = (note){comm, served, now};
    return served;
}

served_comm *comms_find(MPI_Comm comm)
{
    if (comm == MPI_COMM_WORLD)
        return world;

    note *n = &notes[(uint64_t)(uintptr_t)comm * UINT64_C(0x9E3779B97F4A7C15) >> (64 - NOTE_BITS)];
    return n->comm == comm && n->epoch == epoch ? n->served : ask_mpi(comm, n);
}
