// ccu.cpp - the kernel and the launch of docs/ccu.md. pages.test demands an empty log.
#include <acl/acl.h>
#include <hccl/hccl_res.h>
#include <tutti/tutti.h>

#include <cstring>

#include <hcomm/ccu/ccu_launch.h>
#include <hcomm/ccu/ccu_primitives.hpp>
using namespace AscendC::ccu;

static CcuResult copy()
{
    Variable to, from, bytes;
    LocalAddr dst, src;
    Event done;

    LoadArg(to, 0);
    LoadArg(from, 1);
    LoadArg(bytes, 2);
    dst.addr = to;
    src.addr = from;
    CCU_IF (bytes != 0) {
        LocalCopy(dst, src, bytes, done);
        EventWait(done);
    }
    return CCU_SUCCESS;
}

int main()
{
    char input[] = "tutti", output[sizeof input] = "";
    const uint64_t size = sizeof input;
    HcclComm comm;
    aclrtStream stream;
    CcuInsHandle instance;
    CcuKernelHandle kernel;
    ThreadHandle thread;

    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
    tutti_comm_init(&comm);

    HcommCcuInsCreateDefault(nullptr, 0, &instance);
    HcommCcuKernelRegisterStart(instance);
    HcommCcuKernelRegister(instance, 0, "copy", (const void *)copy, nullptr, 0, &kernel);
    HcommCcuKernelRegisterEnd(instance);

    HcclThreadAcquireWithStream(comm, COMM_ENGINE_CCU, stream, 0, &thread);
    uint64_t args[] = {(uint64_t)output, (uint64_t)input, size};
    HcommCcuKernelLaunch(thread, kernel, args, 3);
    aclrtSynchronizeStream(stream);

    HcommCcuInsDestroy(instance);
    HcclCommDestroy(comm);
    return std::strcmp(output, input) != 0;
}
