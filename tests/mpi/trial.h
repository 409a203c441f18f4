/* trial.h - makes one collective call through the interposer, and again through the real MPI. */
#ifndef TESTS_MPI_TRIAL_H
#define TESTS_MPI_TRIAL_H

#include <mpi.h>
#include <stdatomic.h>
#include <stdbool.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof(__typeof__(*(array)))))

typedef enum collective {
    ALLREDUCE,
    REDUCE,
    REDUCE_SCATTER_BLOCK,
    REDUCE_SCATTER,
    BCAST,
    GATHER,
    SCATTER,
    ALLGATHER,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    COLLECTIVES
} collective;

extern const char *const collective_names[];

/* `per_unit` elements of the type make one unit, which has one type signature on all ranks. */
typedef struct form {
    MPI_Datatype type;
    int per_unit;
} form;

typedef struct trial {
    collective what;
    MPI_Comm comm;
    int units; /* of a block; the V forms have 0, 1 or 2 times as many */
    form sent, received;
    MPI_Op op;
    int root;
    bool in_place;
    bool is_passed_on;
} trial;

/* What the interposer must report at the end. */
extern atomic_int calls_to_serve, calls_to_pass;

/* Whether both calls leave the same bytes in this rank's buffers, and around them. */
bool trial_agrees(const trial *t);

/* Waits without hogging a core, as MPICH's blocking calls do. */
void await(MPI_Request *request);

#endif
