/* asccomm_primitives.h - a second spelling of the queued data plane.
 *
 * Each call is its twin in <hcomm/hcomm_primitives.h>, which tells what it does.
 */
#ifndef ASCCOMM_PRIMITIVES_H_
#define ASCCOMM_PRIMITIVES_H_

#include <hcomm/asccomm_res_defs.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The state of the calling thread of the system ---- */

int32_t asccomm_batch_mode_start(const char *batchTag);
int32_t asccomm_batch_mode_end(const char *batchTag);
int32_t asccomm_set_notify_wait_timeout(float timeOut);
int32_t asccomm_thread_res_acquire_timeout(float timeOut);

/* ---- Within the process ---- */

int32_t asccomm_local_copy_on_thread(ThreadHandle thread, void *dst, const void *src, uint64_t len);
int32_t asccomm_local_reduce_on_thread(ThreadHandle thread, void *dst, const void *src,
                                       uint64_t count, AsccommDataType dataType,
                                       AsccommReduceOp reduceOp);
int32_t asccomm_thread_notify_record_on_thread(ThreadHandle thread, ThreadHandle dstThread,
                                               uint32_t dstNotifyIdx);
int32_t asccomm_thread_notify_wait_on_thread(ThreadHandle thread, uint32_t notifyIdx,
                                             uint32_t timeOut);
int32_t asccomm_thread_notify_wait_on_thread_with_default_timeout(ThreadHandle thread,
                                                                  uint32_t notifyIdx);
int32_t asccomm_aclrt_notify_record_on_thread(ThreadHandle thread, uint64_t dstNotifyId);
int32_t asccomm_aclrt_notify_wait_on_thread(ThreadHandle thread, uint64_t notifyId,
                                            uint32_t timeOut);

/* ---- On a channel ---- */

int32_t asccomm_write_on_thread(ThreadHandle thread, ChannelHandle channel, void *dst,
                                const void *src, uint64_t len);
int32_t asccomm_write_reduce_on_thread(ThreadHandle thread, ChannelHandle channel, void *dst,
                                       const void *src, uint64_t count, AsccommDataType dataType,
                                       AsccommReduceOp reduceOp);
int32_t asccomm_write_with_notify_on_thread(ThreadHandle thread, ChannelHandle channel, void *dst,
                                            const void *src, uint64_t len,
                                            uint32_t remoteNotifyIdx);
int32_t asccomm_write_reduce_with_notify_on_thread(ThreadHandle thread, ChannelHandle channel,
                                                   void *dst, const void *src, uint64_t count,
                                                   AsccommDataType dataType,
                                                   AsccommReduceOp reduceOp,
                                                   uint32_t remoteNotifyIdx);
int32_t asccomm_read_on_thread(ThreadHandle thread, ChannelHandle channel, void *dst,
                               const void *src, uint64_t len);
int32_t asccomm_read_reduce_on_thread(ThreadHandle thread, ChannelHandle channel, void *dst,
                                      const void *src, uint64_t count, AsccommDataType dataType,
                                      AsccommReduceOp reduceOp);
int32_t asccomm_batch_transfer_on_thread(ThreadHandle thread, ChannelHandle channel,
                                         const AsccommBatchTransferDesc *transferDescs,
                                         uint32_t transferDescNum);
int32_t asccomm_channel_fence_on_thread(ThreadHandle thread, ChannelHandle channel);
int32_t asccomm_channel_drain_on_thread(ThreadHandle thread, ChannelHandle channel);
int32_t asccomm_channel_notify_record_on_thread(ThreadHandle thread, ChannelHandle channel,
                                                uint32_t remoteNotifyIdx);
int32_t asccomm_channel_notify_wait_on_thread(ThreadHandle thread, ChannelHandle channel,
                                              uint32_t localNotifyIdx, uint32_t timeOut);
int32_t asccomm_channel_notify_wait_on_thread_with_default_timeout(ThreadHandle thread,
                                                                   ChannelHandle channel,
                                                                   uint32_t localNotifyIdx);

#ifdef __cplusplus
}
#endif

#endif
