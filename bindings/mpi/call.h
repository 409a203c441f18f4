/* call.h - what surrounds every call that Tutti serves. */
#ifndef TUTTI_MPI_CALL_H
#define TUTTI_MPI_CALL_H

#include "comms.h"
#include "self.h"

#include <tutti/tutti.h>

/* In place of one of MPI's codes: the call is for the real MPI. */
enum { PASS_ON = -1 };

/* MPI may be polled only by a thread that the program has let into it. */
extern FAST_THREAD_LOCAL bool call_is_running;

/* For tutti_poll_while_waiting. */
bool call_poll(void);

/* Stops Tutti's communicator, so that no peer is left waiting, and calls the error handler of
 * MPI's. Returns a code of that class, with the message as its string if MPI can. */
__attribute__((cold, noinline)) int call_fail(const served_comm *comm, int error_class,
                                              const char *message);

/* Counts a call that ends before it has got to Tutti, and fails it. */
__attribute__((cold, noinline)) int call_refuse(served_comm *comm, int error_class,
                                                const char *message);

/* Counts a call that the real MPI gets, and returns PASS_ON. */
__attribute__((cold, noinline)) int call_pass_on(void);
uint64_t calls_passed_on(void);

static inline void call_begin(void)
{
    call_is_running = true;
}

static inline int call_end(served_comm *comm, HcclResult result)
{
    call_is_running = false;
    /* A rank that always comes last never waits, yet a peer may depend on its pending messages. */
    if (++comm->calls % 128 == 0)
        self_poll();
    return result == HCCL_SUCCESS ? MPI_SUCCESS
                                  : call_fail(comm, MPI_ERR_OTHER, tutti_last_error());
}

static inline bool is_rank(const served_comm *comm, int rank)
{
    return rank >= 0 && rank < comm->size;
}

#endif
