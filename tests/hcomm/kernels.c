/* A shared object of AICPU kernels. It finds the library in the program that loads it. */
#include "kernels.h"

#include <hcomm/hcomm_primitives.h>

static int32_t queue(ThreadHandle thread, const script *s)
{
    int32_t result = s->leaves_batch_open ? HcommBatchModeStart("open") : 0;

    if (!result && s->recorded_id)
        result = HcommAclrtNotifyRecordOnThread(thread, s->recorded_id);
    if (!result && s->awaited_id)
        result = HcommAclrtNotifyWaitOnThread(thread, s->awaited_id, s->timeout);
    if (!result && s->dst)
        result = HcommLocalReduceOnThread(thread, s->dst, s->src, 1, HCOMM_DATA_TYPE_INT32,
                                          HCOMM_REDUCE_SUM);
    return result;
}

uint32_t act(HcclP2pKernelParam *parameters)
{
    script s;

    memcpy(&s, parameters->opParams, sizeof s);
    if (s.thread)
        *s.thread = parameters->sendRecvThread;
    int32_t result = s.acquired ? HcommAcquireComm(s.acquired) : 0;
    if (!result)
        result = queue(parameters->sendRecvThread, &s);
    if (!result && s.acquired)
        result = HcommReleaseComm(s.acquired);
    return result ? (uint32_t)result : s.result;
}

uint32_t read_last(long_script *arguments)
{
    *arguments->last = arguments->bytes[P2P_MAX_ARG_SIZE - 1];
    return 0;
}
