/* move.h - the collectives that only move data. Each returns one of MPI's codes, or PASS_ON.
 *
 * Whether a correct call is served depends only on its communicator and its size in bytes, which
 * are the same on all ranks.
 */
#ifndef TUTTI_MPI_MOVE_H
#define TUTTI_MPI_MOVE_H

#include "numbers.h"

#include <mpi.h>

typedef struct even_blocks {
    const void *start;
    MPI_Count count;
    MPI_Datatype type;
} even_blocks;

typedef struct uneven_blocks {
    const void *start;
    numbers counts, displacements;
    MPI_Datatype type;
} uneven_blocks;

int serve_barrier(MPI_Comm comm);
int serve_bcast(const even_blocks *data, int root, MPI_Comm comm);
int serve_gather(const even_blocks *send, const even_blocks *receive, int root, MPI_Comm comm);
int serve_scatter(const even_blocks *send, const even_blocks *receive, int root, MPI_Comm comm);
int serve_allgather(const even_blocks *send, const even_blocks *receive, MPI_Comm comm);
int serve_allgatherv(const even_blocks *send, const uneven_blocks *receive, MPI_Comm comm);
int serve_alltoall(const even_blocks *send, const even_blocks *receive, MPI_Comm comm);
int serve_alltoallv(const uneven_blocks *send, const uneven_blocks *receive, MPI_Comm comm);

#endif
