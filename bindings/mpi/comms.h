/* comms.h - which Tutti communicator serves an MPI communicator.
 *
 * MPI lets only one thread at a time make collective calls on a communicator, so a served_comm
 * needs no lock.
 */
#ifndef TUTTI_MPI_COMMS_H
#define TUTTI_MPI_COMMS_H

#include <hccl/hccl_types.h>
#include <mpi.h>

typedef struct served_comm {
    MPI_Comm mpi;
    HcclComm tutti;
    int rank, size;
    unsigned calls;
    uint64_t *scratch; /* 4 * size numbers, for the counts and displacements of a call */
} served_comm;

/* Collective over MPI_COMM_WORLD. False, on all ranks, if Tutti cannot serve that. */
bool comms_open(void);
void comms_close(void);

/* NULL, on all its ranks, if it is left to MPI. The first time, this is collective over it. */
served_comm *comms_find(MPI_Comm comm);

#endif
