/* call.h - what surrounds every call that Tutti serves. */
#ifndef TUTTI_MPI_CALL_H
#define TUTTI_MPI_CALL_H

#include "comms.h"
#include "self.h"

#include <tutti/tutti.h>

/* In place of one of MPI's codes: the call is for the real MPI. */
enum { PASS_ON = -1 };

/* Stops Tutti's communicator, so that no peer is left waiting, and calls the error handler of
 * MPI's. Returns a code of that class, with the message as its string if MPI can. */
int call_fail(const served_comm *comm, int error_class, const char *message);

static inline void call_begin(served_comm *comm)
{
    /* A rank that always comes last never waits, yet a peer may depend on its pending sends. */
    if (++comm->calls % 128 == 0)
        self_poll();
    tutti_poll_while_waiting(self_poll);
}

static inline int call_end(const served_comm *comm, HcclResult result)
{
    tutti_poll_while_waiting(NULL);
    return result == HCCL_SUCCESS ? MPI_SUCCESS
                                  : call_fail(comm, MPI_ERR_OTHER, tutti_last_error());
}

static inline bool is_rank(const served_comm *comm, int rank)
{
    return rank >= 0 && rank < comm->size;
}

#endif
