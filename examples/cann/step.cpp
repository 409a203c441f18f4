#include "step.h"

#include <cstdio>
#include <cstdlib>

void Check(int status)
{
    if (status != 0) {
        const char *message = aclGetRecentErrMsg();
        std::fprintf(stderr, "error %d: %s\n", status, message ? message : "");
        std::_Exit(EXIT_FAILURE);
    }
}

static void Sum(uint32_t rank, HcclComm comm, aclrtStream stream)
{
    const size_t count = 1024, bytes = count * sizeof(float);
    void *host, *input, *output;

    Check(aclrtMallocHost(&host, bytes));
    Check(aclrtMalloc(&input, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    Check(aclrtMalloc(&output, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    float *values = static_cast<float *>(host);
    for (size_t i = 0; i < count; i++)
        values[i] = static_cast<float>(rank + i);

    Check(aclrtMemcpy(input, bytes, host, bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    Check(HcclAllReduce(input, output, count, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, comm, stream));
    Check(aclrtSynchronizeStream(stream));
    Check(aclrtMemcpy(host, bytes, output, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
    std::printf("rank %u: sums %g to %g\n", rank, values[0], values[count - 1]);

    Check(aclrtFree(output));
    Check(aclrtFree(input));
    Check(aclrtFreeHost(host));
}

void RunRank(uint32_t rank, uint32_t ranks, int32_t device, const HcclRootInfo *rootInfo)
{
    HcclComm comm;
    aclrtStream stream;

    Check(aclrtSetDevice(device));
    Check(HcclCommInitRootInfo(ranks, rootInfo, rank, &comm));
    Check(aclrtCreateStream(&stream));
    Sum(rank, comm, stream);
    Check(HcclCommDestroy(comm));
    Check(aclrtDestroyStream(stream));
    Check(aclrtResetDevice(device));
}
