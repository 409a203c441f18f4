/* comms.h - which Tutti communicator serves an MPI communicator.
 *
 * MPI lets only one thread at a time make collective calls on a communicator, so a served_comm
 * needs no lock.
 */
#ifndef TUTTI_MPI_COMMS_H
#define TUTTI_MPI_COMMS_H

#include <hccl/hccl_types.h>
#include <mpi.h>
#include <sys/queue.h>

/* Reached with no function call. The library has few enough to be loaded late as well. */
#define FAST_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

typedef struct served_comm {
    MPI_Comm mpi;
    HcclComm tutti;
    int rank, size;
    uint64_t calls;
    uint64_t *scratch; /* 4 * size numbers, for the counts and displacements of a call */
    LIST_ENTRY(served_comm) link;
} served_comm;

/* Collective over MPI_COMM_WORLD. False, on all ranks, if Tutti cannot serve that. */
bool comms_open(void);

/* Returns how many calls all communicators have served. */
uint64_t comms_close(void);

/* NULL, on all its ranks, if it is left to MPI. The first time, this is collective over it. */
served_comm *comms_find(MPI_Comm comm);

#endif
