/* types.h - MPI's datatypes and operations in Tutti's terms. After types_learn, any thread that may
 * call MPI may ask. */
#ifndef TUTTI_MPI_TYPES_H
#define TUTTI_MPI_TYPES_H

#include <hccl/hccl_types.h>
#include <mpi.h>

typedef struct type_layout {
    MPI_Count size, extent;
    bool is_dense; /* its elements lie in memory just as they are packed */
} type_layout;

typedef struct reduction {
    HcclDataType type;
    HcclReduceOp op;
    int parts; /* Tutti's elements in one of MPI's: 2 for a complex number */
} reduction;

void types_learn(void);

/* The size of a common predefined type, which is dense and at most 16; 0 for any other. */
int type_plain_size(MPI_Datatype type);

/* False if it is no datatype. */
bool type_measure(MPI_Datatype type, type_layout *layout);

/* False if Tutti lacks this reduction. */
bool reduction_find(MPI_Datatype type, MPI_Op op, reduction *found);

#endif
