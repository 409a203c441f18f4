/* join.h - makes Tutti communicators for MPI's, and lends them out again once those are freed.
 *
 * Functions that take an MPI_Comm are collective over it, and give all its ranks the same answer.
 * A rank that is not `willing` makes that NULL. Threads may call them for different communicators.
 */
#ifndef TUTTI_MPI_JOIN_H
#define TUTTI_MPI_JOIN_H

#include <hccl/hccl_types.h>
#include <mpi.h>

/* Joins the ranks of MPI_COMM_WORLD, from which the others are split. NULL if Tutti cannot run. */
HcclComm join_world(bool willing);

/* A communicator of the same ranks, or NULL if there is none to be had. */
HcclComm join_borrow(MPI_Comm comm, bool willing);

/* Calls neither MPI nor Tutti, so it is safe wherever MPI runs an attribute's callback. */
void join_give_back(HcclComm tutti);

/* Destroys them all. */
void join_end(void);

#endif
