/* entries.h - the collectives that take counts. entries.c includes it once for each width. */

ENTRY int FORM(MPI_Allreduce)(const void *sendbuf, void *recvbuf, COUNT count,
                              MPI_Datatype datatype, MPI_Op op, MPI_Comm comm)
{
    const int result = serve_allreduce(sendbuf, recvbuf, count, datatype, op, comm);

    return result != PASS_ON ? result
                             : FORM(PMPI_Allreduce)(sendbuf, recvbuf, count, datatype, op, comm);
}

ENTRY int FORM(MPI_Reduce)(const void *sendbuf, void *recvbuf, COUNT count, MPI_Datatype datatype,
                           MPI_Op op, int root, MPI_Comm comm)
{
    const int result = serve_reduce(sendbuf, recvbuf, count, datatype, op, root, comm);

    return result != PASS_ON ? result
                             : FORM(PMPI_Reduce)(sendbuf, recvbuf, count, datatype, op, root, comm);
}

ENTRY int FORM(MPI_Reduce_scatter_block)(const void *sendbuf, void *recvbuf, COUNT recvcount,
                                         MPI_Datatype datatype, MPI_Op op, MPI_Comm comm)
{
    const int result = serve_reduce_scatter_block(sendbuf, recvbuf, recvcount, datatype, op, comm);

    return result != PASS_ON
               ? result
               : FORM(PMPI_Reduce_scatter_block)(sendbuf, recvbuf, recvcount, datatype, op, comm);
}

ENTRY int FORM(MPI_Reduce_scatter)(const void *sendbuf, void *recvbuf, const COUNT recvcounts[],
                                   MPI_Datatype datatype, MPI_Op op, MPI_Comm comm)
{
    const int result =
        serve_reduce_scatter(sendbuf, recvbuf, NUMBERS(recvcounts), datatype, op, comm);

    return result != PASS_ON
               ? result
               : FORM(PMPI_Reduce_scatter)(sendbuf, recvbuf, recvcounts, datatype, op, comm);
}

ENTRY int FORM(MPI_Bcast)(void *buffer, COUNT count, MPI_Datatype datatype, int root, MPI_Comm comm)
{
    const int result = serve_bcast(EVEN(buffer, count, datatype), root, comm);

    return result != PASS_ON ? result : FORM(PMPI_Bcast)(buffer, count, datatype, root, comm);
}

ENTRY int FORM(MPI_Gather)(const void *sendbuf, COUNT sendcount, MPI_Datatype sendtype,
                           void *recvbuf, COUNT recvcount, MPI_Datatype recvtype, int root,
                           MPI_Comm comm)
{
    const int result = serve_gather(EVEN(sendbuf, sendcount, sendtype),
                                    EVEN(recvbuf, recvcount, recvtype), root, comm);

    return result != PASS_ON ? result
                             : FORM(PMPI_Gather)(sendbuf, sendcount, sendtype, recvbuf, recvcount,
                                                 recvtype, root, comm);
}

ENTRY int FORM(MPI_Scatter)(const void *sendbuf, COUNT sendcount, MPI_Datatype sendtype,
                            void *recvbuf, COUNT recvcount, MPI_Datatype recvtype, int root,
                            MPI_Comm comm)
{
    const int result = serve_scatter(EVEN(sendbuf, sendcount, sendtype),
                                     EVEN(recvbuf, recvcount, recvtype), root, comm);

    return result != PASS_ON ? result
                             : FORM(PMPI_Scatter)(sendbuf, sendcount, sendtype, recvbuf, recvcount,
                                                  recvtype, root, comm);
}

ENTRY int FORM(MPI_Allgather)(const void *sendbuf, COUNT sendcount, MPI_Datatype sendtype,
                              void *recvbuf, COUNT recvcount, MPI_Datatype recvtype, MPI_Comm comm)
{
    const int result = serve_allgather(EVEN(sendbuf, sendcount, sendtype),
                                       EVEN(recvbuf, recvcount, recvtype), comm);

    return result != PASS_ON ? result
                             : FORM(PMPI_Allgather)(sendbuf, sendcount, sendtype, recvbuf,
                                                    recvcount, recvtype, comm);
}

ENTRY int FORM(MPI_Allgatherv)(const void *sendbuf, COUNT sendcount, MPI_Datatype sendtype,
                               void *recvbuf, const COUNT recvcounts[], const DISPLACEMENT displs[],
                               MPI_Datatype recvtype, MPI_Comm comm)
{
    const int result = serve_allgatherv(EVEN(sendbuf, sendcount, sendtype),
                                        UNEVEN(recvbuf, recvcounts, displs, recvtype), comm);

    return result != PASS_ON ? result
                             : FORM(PMPI_Allgatherv)(sendbuf, sendcount, sendtype, recvbuf,
                                                     recvcounts, displs, recvtype, comm);
}

ENTRY int FORM(MPI_Alltoall)(const void *sendbuf, COUNT sendcount, MPI_Datatype sendtype,
                             void *recvbuf, COUNT recvcount, MPI_Datatype recvtype, MPI_Comm comm)
{
    const int result = serve_alltoall(EVEN(sendbuf, sendcount, sendtype),
                                      EVEN(recvbuf, recvcount, recvtype), comm);

    return result != PASS_ON ? result
                             : FORM(PMPI_Alltoall)(sendbuf, sendcount, sendtype, recvbuf, recvcount,
                                                   recvtype, comm);
}

ENTRY int FORM(MPI_Alltoallv)(const void *sendbuf, const COUNT sendcounts[],
                              const DISPLACEMENT sdispls[], MPI_Datatype sendtype, void *recvbuf,
                              const COUNT recvcounts[], const DISPLACEMENT rdispls[],
                              MPI_Datatype recvtype, MPI_Comm comm)
{
    const int result = serve_alltoallv(UNEVEN(sendbuf, sendcounts, sdispls, sendtype),
                                       UNEVEN(recvbuf, recvcounts, rdispls, recvtype), comm);

    return result != PASS_ON ? result
                             : FORM(PMPI_Alltoallv)(sendbuf, sendcounts, sdispls, sendtype, recvbuf,
                                                    recvcounts, rdispls, recvtype, comm);
}
