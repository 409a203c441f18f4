/* move.h - the collectives that only move data, for any datatypes. Each returns one of MPI's codes,
 * or PASS_ON. A root must be one of the ranks.
 *
 * Whether a correct call is served depends only on its communicator and its size in bytes, which
 * are the same on all ranks.
 */
#ifndef TUTTI_MPI_MOVE_H
#define TUTTI_MPI_MOVE_H

#include "comms.h"
#include "numbers.h"

#include <mpi.h>

#define BYTE HCCL_DATA_TYPE_UINT8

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

/* Out of line, so that the short cuts of plain.h stay short. */
#define GENERAL __attribute__((noinline))

GENERAL int move_bcast(const even_blocks *data, int root, served_comm *comm);
GENERAL int move_gather(const even_blocks *send, const even_blocks *receive, int root,
                        served_comm *comm);
GENERAL int move_scatter(const even_blocks *send, const even_blocks *receive, int root,
                         served_comm *comm);
GENERAL int move_allgather(const even_blocks *send, const even_blocks *receive, served_comm *comm);
GENERAL int move_allgatherv(const even_blocks *send, const uneven_blocks *receive,
                            served_comm *comm);
GENERAL int move_alltoall(const even_blocks *send, const even_blocks *receive, served_comm *comm);
GENERAL int move_alltoallv(const uneven_blocks *send, const uneven_blocks *receive,
                           served_comm *comm);

#endif
