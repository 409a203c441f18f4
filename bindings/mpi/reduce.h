/* reduce.h - the collectives that reduce. Each returns one of MPI's codes, or PASS_ON.
 *
 * MPI has all ranks give the same counts, type and operation, so each can decide by itself.
 */
#ifndef TUTTI_MPI_REDUCE_H
#define TUTTI_MPI_REDUCE_H

#include "numbers.h"

#include <mpi.h>

int serve_allreduce(const void *send, void *receive, MPI_Count count, MPI_Datatype type, MPI_Op op,
                    MPI_Comm comm);
int serve_reduce(const void *send, void *receive, MPI_Count count, MPI_Datatype type, MPI_Op op,
                 int root, MPI_Comm comm);
int serve_reduce_scatter_block(const void *send, void *receive, MPI_Count count, MPI_Datatype type,
                               MPI_Op op, MPI_Comm comm);
int serve_reduce_scatter(const void *send, void *receive, numbers counts, MPI_Datatype type,
                         MPI_Op op, MPI_Comm comm);

#endif
