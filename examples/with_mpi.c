/* with_mpi.c - the usual shape of an HCCL program: MPI starts the ranks and spreads the root info,
 * and the data lies in device memory. It is valid C and C++.
 *
 *     mpicc with_mpi.c -o with_mpi $(pkg-config --cflags --libs tutti)
 *     mpirun -n 2 ./with_mpi
 */
#include <hccl/hccl.h>
#include <mpi.h>

#include <stdio.h>

static void check(int status)
{
    if (status != 0) {
        fprintf(stderr, "with_mpi: %s\n", aclGetRecentErrMsg());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static int32_t sum_over_ranks(int32_t number, HcclComm comm)
{
    const size_t bytes = sizeof number;
    aclrtStream stream;
    void *buffer;

    check(aclrtCreateStream(&stream));
    check(aclrtMalloc(&buffer, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    check(aclrtMemcpy(buffer, bytes, &number, bytes, ACL_MEMCPY_HOST_TO_DEVICE));

    check(HcclAllReduce(buffer, buffer, 1, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM, comm, stream));
    check(aclrtSynchronizeStream(stream));

    check(aclrtMemcpy(&number, bytes, buffer, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
    check(aclrtFree(buffer));
    check(aclrtDestroyStream(stream));
    return number;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    uint32_t devices;
    HcclRootInfo root;
    HcclComm comm;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    check(aclInit(NULL));
    check(aclrtGetDeviceCount(&devices));
    const int device = rank % (int)devices;
    check(aclrtSetDevice(device));

    if (rank == 0)
        check(HcclGetRootInfo(&root));
    MPI_Bcast(&root, sizeof root, MPI_BYTE, 0, MPI_COMM_WORLD);
    check(HcclCommInitRootInfo(ranks, &root, rank, &comm));

    printf("rank %d: sum %d\n", rank, sum_over_ranks(rank + 1, comm));

    check(HcclCommDestroy(comm));
    check(aclrtResetDevice(device));
    check(aclFinalize());
    MPI_Finalize();
    return 0;
}
