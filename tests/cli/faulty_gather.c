/* faulty_gather.c - an AllGather that gets one bit wrong. Linked into the command, it takes the
 * place of the library's, and shows whether tutti bench notices. */
#include <hccl/hccl.h>

#include <dlfcn.h>

HcclResult HcclAllGather(void *sendBuf, void *recvBuf, uint64_t sendCount, HcclDataType dataType,
                         HcclComm comm, aclrtStream stream)
{
    __typeof__(HcclAllGather) *real = dlsym(RTLD_NEXT, "HcclAllGather");
    const HcclResult result = real(sendBuf, recvBuf, sendCount, dataType, comm, NULL);

    (void)stream;
    *(unsigned char *)recvBuf ^= 1;
    return result;
}
