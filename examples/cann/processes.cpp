// processes.cpp - a process for each rank. MPI starts them, and carries the root info.
#include "step.h"

#include <mpi.h>

int main(int argc, char **argv)
{
    int rank, ranks;
    uint32_t devices;
    HcclRootInfo rootInfo;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    Check(aclInit(nullptr));
    Check(aclrtGetDeviceCount(&devices));
    const int32_t device = rank % static_cast<int32_t>(devices);
    Check(aclrtSetDevice(device));

    if (rank == 0)
        Check(HcclGetRootInfo(&rootInfo));
    MPI_Bcast(&rootInfo, HCCL_ROOT_INFO_BYTES, MPI_CHAR, 0, MPI_COMM_WORLD);
    RunRank(rank, ranks, device, &rootInfo);

    Check(aclrtResetDevice(device));
    Check(aclFinalize());
    MPI_Finalize();
}
