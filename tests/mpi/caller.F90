! Makes each of the 12 calls once, on 2 ranks, and stops with a number if a result is wrong.
program caller
#ifdef F08
    use mpi_f08
#else
    use mpi
#endif
    implicit none
    integer :: rank, error, provided, one(1), two(2), other(2)
    double precision :: x(2)

#ifdef F08
    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
#else
    call MPI_Init(error)
#endif
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Barrier(MPI_COMM_WORLD, error)

    x = [1.5d0, 2d0] * (rank + 1)
    call MPI_Allreduce(MPI_IN_PLACE, x, 2, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
    if (error /= MPI_SUCCESS .or. any(x /= [4.5d0, 6d0])) stop 1

    two = [1, 2] + 10 * rank
    call MPI_Reduce(two, other, 2, MPI_INTEGER, MPI_SUM, 1, MPI_COMM_WORLD, error)
    if (rank == 1 .and. any(other /= [12, 14])) stop 2
    call MPI_Reduce_scatter_block(two, one, 1, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD, error)
    if (one(1) /= 11 + rank) stop 3
    call MPI_Reduce_scatter(two, one, [1, 1], MPI_INTEGER, MPI_MIN, MPI_COMM_WORLD, error)
    if (one(1) /= 1 + rank) stop 4
    call MPI_Gather(two, 1, MPI_INTEGER, other, 1, MPI_INTEGER, 1, MPI_COMM_WORLD, error)
    if (rank == 1 .and. any(other /= [1, 11])) stop 5
    call MPI_Scatter(two, 1, MPI_INTEGER, one, 1, MPI_INTEGER, 1, MPI_COMM_WORLD, error)
    if (one(1) /= 11 + rank) stop 6
    call MPI_Allgather(one, 1, MPI_INTEGER, other, 1, MPI_INTEGER, MPI_COMM_WORLD, error)
    if (any(other /= [11, 12])) stop 7
    call MPI_Allgatherv(one, 1, MPI_INTEGER, other, [1, 1], [1, 0], MPI_INTEGER, &
                        MPI_COMM_WORLD, error)
    if (any(other /= [12, 11])) stop 8
    call MPI_Alltoall(two, 1, MPI_INTEGER, other, 1, MPI_INTEGER, MPI_COMM_WORLD, error)
    if (any(other /= [1, 11] + rank)) stop 9
    call MPI_Alltoallv(two, [1, 1], [1, 0], MPI_INTEGER, other, [1, 1], [0, 1], MPI_INTEGER, &
                       MPI_COMM_WORLD, error)
    if (any(other /= [2, 12] - rank)) stop 10
    call MPI_Bcast(two, 2, MPI_INTEGER, 1, MPI_COMM_WORLD, error)
    if (any(two /= [11, 12])) stop 11
    call MPI_Finalize(error)
end program
