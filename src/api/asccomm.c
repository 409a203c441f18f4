/* The second spelling of the queued data plane. */
#include <hcomm/asccomm_primitives.h>

/* ---- The state of the calling thread of the system ---- */

int32_t asccomm_batch_mode_start(const char *batchTag)
{
    return HcommBatchModeStart(batchTag);
}

int32_t asccomm_batch_mode_end(const char *batchTag)
{
    return HcommBatchModeEnd(batchTag);
}

int32_t asccomm_set_notify_wait_timeout(float timeOut)
{
    return HcommSetNotifyWaitTimeOut(timeOut);
}

int32_t asccomm_thread_res_acquire_timeout(float timeOut)
{
    return HcommThreadResAcquireTimeOut(timeOut);
}

/* ---- Within the process ---- */

int32_t asccomm_local_copy_on_thread(ThreadHandle thread, void *dst, const void *src, uint64_t len)
{
    return HcommLocalCopyOnThread(thread, dst, src, len);
}

int32_t asccomm_local_reduce_on_thread(ThreadHandle thread, void *dst, const void *src,
                                       uint64_t count, AsccommDataType dataType,
                                       AsccommReduceOp reduceOp)
{
    return HcommLocalReduceOnThread(thread, dst, src, count, dataType, reduceOp);
}

int32_t asccomm_thread_notify_record_on_thread(ThreadHandle thread, ThreadHandle dstThread,
                                               uint32_t dstNotifyIdx)
{
    return HcommThreadNotifyRecordOnThread(thread, dstThread, dstNotifyIdx);
}

int32_t asccomm_thread_notify_wait_on_thread(ThreadHandle thread, uint32_t notifyIdx,
                                             uint32_t timeOut)
{
    return HcommThreadNotifyWaitOnThread(thread, notifyIdx, timeOut);
}

int32_t asccomm_thread_notify_wait_on_thread_with_default_timeout(ThreadHandle thread,
                                                                  uint32_t notifyIdx)
{
    return HcommThreadNotifyWaitOnThreadWithDefaultTimeout(thread, notifyIdx);
}

int32_t asccomm_aclrt_notify_record_on_thread(ThreadHandle thread, uint64_t dstNotifyId)
{
    return HcommAclrtNotifyRecordOnThread(thread, dstNotifyId);
}

int32_t asccomm_aclrt_notify_wait_on_thread(ThreadHandle thread, uint64_t notifyId,
                                            uint32_t timeOut)
{
    return HcommAclrtNotifyWaitOnThread(thread, notifyId, timeOut);
}

/* ---- On a channel ---- */

int32_t asccomm_write_on_thread(ThreadHandle thread, ChannelHandle channel, void *dst,
                                const void *src, uint64_t len)
{
    return HcommWriteOnThread(thread, channel, dst, src, len);
}

int32_t asccomm_write_reduce_on_thread(ThreadHandle thread, ChannelHandle channel, void *dst,
                                       const void *src, uint64_t count, AsccommDataType dataType,
                                       AsccommReduceOp reduceOp)
{
    return HcommWriteReduceOnThread(thread, channel, dst, src, count, dataType, reduceOp);
}

int32_t asccomm_write_with_notify_on_thread(ThreadHandle thread, ChannelHandle channel, void *dst,
                                            const void *src, uint64_t len, uint32_t remoteNotifyIdx)
{
    return HcommWriteWithNotifyOnThread(thread, channel, dst, src, len, remoteNotifyIdx);
}

int32_t asccomm_write_reduce_with_notify_on_thread(ThreadHandle thread, ChannelHandle channel,
                                                   void *dst, const void *src, uint64_t count,
                                                   AsccommDataType dataType,
                                                   AsccommReduceOp reduceOp,
                                                   uint32_t remoteNotifyIdx)
{
    return HcommWriteReduceWithNotifyOnThread(thread, channel, dst, src, count, dataType, reduceOp,
                                              remoteNotifyIdx);
}

int32_t asccomm_read_on_thread(ThreadHandle thread, ChannelHandle channel, void *dst,
                               const void *src, uint64_t len)
{
    return HcommReadOnThread(thread, channel, dst, src, len);
}

int32_t asccomm_read_reduce_on_thread(ThreadHandle thread, ChannelHandle channel, void *dst,
                                      const void *src, uint64_t count, AsccommDataType dataType,
                                      AsccommReduceOp reduceOp)
{
    return HcommReadReduceOnThread(thread, channel, dst, src, count, dataType, reduceOp);
}

int32_t asccomm_batch_transfer_on_thread(ThreadHandle thread, ChannelHandle channel,
                                         const AsccommBatchTransferDesc *transferDescs,
                                         uint32_t transferDescNum)
{
    return HcommBatchTransferOnThread(thread, channel, transferDescs, transferDescNum);
}

int32_t asccomm_channel_fence_on_thread(ThreadHandle thread, ChannelHandle channel)
{
    return HcommChannelFenceOnThread(thread, channel);
}

int32_t asccomm_channel_drain_on_thread(ThreadHandle thread, ChannelHandle channel)
{
    return HcommChannelDrainOnThread(thread, channel);
}

int32_t asccomm_channel_notify_record_on_thread(ThreadHandle thread, ChannelHandle channel,
                                                uint32_t remoteNotifyIdx)
{
    return HcommChannelNotifyRecordOnThread(thread, channel, remoteNotifyIdx);
}

int32_t asccomm_channel_notify_wait_on_thread(ThreadHandle thread, ChannelHandle channel,
                                              uint32_t localNotifyIdx, uint32_t timeOut)
{
    return HcommChannelNotifyWaitOnThread(thread, channel, localNotifyIdx, timeOut);
}

int32_t asccomm_channel_notify_wait_on_thread_with_default_timeout(ThreadHandle thread,
                                                                   ChannelHandle channel,
                                                                   uint32_t localNotifyIdx)
{
    return HcommChannelNotifyWaitOnThreadWithDefaultTimeout(thread, channel, localNotifyIdx);
}
