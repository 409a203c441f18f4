/* MPI's collectives in Fortran. Open MPI's own bindings go straight to PMPI, so these take their
 * place. MPICH's call the C functions, and need nothing. */
#include <mpi.h>
#include <stddef.h>

#ifdef OPEN_MPI

/* The addresses of these are Fortran's MPI_IN_PLACE and MPI_BOTTOM. */
extern int mpi_fortran_in_place_ __attribute__((weak));
extern int mpi_fortran_bottom_ __attribute__((weak));

static void *address(void *buffer)
{
    if (buffer && buffer == &mpi_fortran_in_place_)
        return MPI_IN_PLACE;
    return buffer == &mpi_fortran_bottom_ ? MPI_BOTTOM : buffer;
}

#define TYPE(handle) PMPI_Type_f2c(*(handle))
#define OP(handle) PMPI_Op_f2c(*(handle))
#define COMM(handle) PMPI_Comm_f2c(*(handle))

/* mpif.h and the module mpi call the first name, and the module mpi_f08 calls the second. */
#define SUBROUTINE(name, ...)                                                   \
    void mpi_##name##_(__VA_ARGS__);                                            \
    void ompi_##name##_f(__VA_ARGS__) __attribute__((alias("mpi_" #name "_"))); \
    void mpi_##name##_(__VA_ARGS__)

typedef const MPI_Fint *given;

SUBROUTINE(init, MPI_Fint *error)
{
    *error = MPI_Init(NULL, NULL);
}

SUBROUTINE(init_thread, given required, MPI_Fint *provided, MPI_Fint *error)
{
    *error = MPI_Init_thread(NULL, NULL, *required, provided);
}

SUBROUTINE(barrier, given comm, MPI_Fint *error)
{
    *error = MPI_Barrier(COMM(comm));
}

SUBROUTINE(allreduce, void *sendbuf, void *recvbuf, given count, given datatype, given op,
           given comm, MPI_Fint *error)
{
    *error = MPI_Allreduce(address(sendbuf), address(recvbuf), *count, TYPE(datatype), OP(op),
                           COMM(comm));
}

SUBROUTINE(reduce, void *sendbuf, void *recvbuf, given count, given datatype, given op, given root,
           given comm, MPI_Fint *error)
{
    *error = MPI_Reduce(address(sendbuf), address(recvbuf), *count, TYPE(datatype), OP(op), *root,
                        COMM(comm));
}

SUBROUTINE(reduce_scatter_block, void *sendbuf, void *recvbuf, given recvcount, given datatype,
           given op, given comm, MPI_Fint *error)
{
    *error = MPI_Reduce_scatter_block(address(sendbuf), address(recvbuf), *recvcount,
                                      TYPE(datatype), OP(op), COMM(comm));
}

SUBROUTINE(reduce_scatter, void *sendbuf, void *recvbuf, given recvcounts, given datatype, given op,
           given comm, MPI_Fint *error)
{
    *error = MPI_Reduce_scatter(address(sendbuf), address(recvbuf), recvcounts, TYPE(datatype),
                                OP(op), COMM(comm));
}

SUBROUTINE(bcast, void *buffer, given count, given datatype, given root, given comm,
           MPI_Fint *error)
{
    *error = MPI_Bcast(address(buffer), *count, TYPE(datatype), *root, COMM(comm));
}

SUBROUTINE(gather, void *sendbuf, given sendcount, given sendtype, void *recvbuf, given recvcount,
           given recvtype, given root, given comm, MPI_Fint *error)
{
    *error = MPI_Gather(address(sendbuf), *sendcount, TYPE(sendtype), address(recvbuf), *recvcount,
                        TYPE(recvtype), *root, COMM(comm));
}

SUBROUTINE(scatter, void *sendbuf, given sendcount, given sendtype, void *recvbuf, given recvcount,
           given recvtype, given root, given comm, MPI_Fint *error)
{
    *error = MPI_Scatter(address(sendbuf), *sendcount, TYPE(sendtype), address(recvbuf), *recvcount,
                         TYPE(recvtype), *root, COMM(comm));
}

SUBROUTINE(allgather, void *sendbuf, given sendcount, given sendtype, void *recvbuf,
           given recvcount, given recvtype, given comm, MPI_Fint *error)
{
    *error = MPI_Allgather(address(sendbuf), *sendcount, TYPE(sendtype), address(recvbuf),
                           *recvcount, TYPE(recvtype), COMM(comm));
}

SUBROUTINE(allgatherv, void *sendbuf, given sendcount, given sendtype, void *recvbuf,
           given recvcounts, given displs, given recvtype, given comm, MPI_Fint *error)
{
    *error = MPI_Allgatherv(address(sendbuf), *sendcount, TYPE(sendtype), address(recvbuf),
                            recvcounts, displs, TYPE(recvtype), COMM(comm));
}

SUBROUTINE(alltoall, void *sendbuf, given sendcount, given sendtype, void *recvbuf, given recvcount,
           given recvtype, given comm, MPI_Fint *error)
{
    *error = MPI_Alltoall(address(sendbuf), *sendcount, TYPE(sendtype), address(recvbuf),
                          *recvcount, TYPE(recvtype), COMM(comm));
}

SUBROUTINE(alltoallv, void *sendbuf, given sendcounts, given sdispls, given sendtype, void *recvbuf,
           given recvcounts, given rdispls, given recvtype, given comm, MPI_Fint *error)
{
    *error = MPI_Alltoallv(address(sendbuf), sendcounts, sdispls, TYPE(sendtype), address(recvbuf),
                           recvcounts, rdispls, TYPE(recvtype), COMM(comm));
}

#endif
