/* The data plane of channels. */
#include "api/hccl_check.h"
#include "hcomm/moves.h"

#include <hcomm/hcomm_primitives.h>

#include <inttypes.h>

/* Which channels a call is for, and whether it only posts its transfer. */
typedef enum form { ON_THREAD, THREADLESS, NBI } form;

/* A transfer as the program has written it. Without a reduction the type is that of bytes. */
typedef struct order {
    tutti_action action;
    void *dst;
    const void *src;
    uint64_t count;
    bool reduces;
    HcommDataType type;
    HcommReduceOp reduction;
    bool notifies;
    uint32_t index;
} order;

static order copying(tutti_action action, void *dst, const void *src, uint64_t len)
{
    return (order){action, dst, src, len, .type = HCOMM_DATA_TYPE_INT8};
}

static order reducing(tutti_action action, void *dst, const void *src, uint64_t count,
                      HcommDataType type, HcommReduceOp reduction)
{
    return (order){action, dst, src, count, true, type, reduction, false, 0};
}

static order notifying(order transfer, uint32_t index)
{
    transfer.notifies = true;
    transfer.index = index;
    return transfer;
}

static order recording(uint32_t index)
{
    return notifying(copying(TUTTI_SIGNAL_ONLY, NULL, NULL, 0), index);
}

/* ---- Checks ---- */

static tutti_status check_use(const tutti_hchannel *channel, ThreadHandle thread, form how)
{
    if (channel->spec.engine == COMM_ENGINE_CCU)
        return tutti_fail(HCCL_E_NOT_SUPPORT, "a channel of COMM_ENGINE_CCU is for CCU kernels; "
                                              "acquire one of another engine");
    if (!channel->is_ready)
        return tutti_fail(HCCL_E_UNAVAIL,
                          "the channel is not connected; poll HcommChannelGetStatus "
                          "until it gives 0");
    if (tutti_hchannel_is_immediate(channel))
        return TUTTI_OK;
    if (how == ON_THREAD)
        return tutti_submit_nothing(thread);
    return tutti_fail(HCCL_E_NOT_SUPPORT,
                      "the Nbi calls and those without a thread are for channels of "
                      "COMM_ENGINE_CPU; on this one use the plain OnThread call");
}

static tutti_status finish(tutti_hchannel *channel, tutti_status status)
{
    tutti_hchannel_release(channel);
    return status;
}

static tutti_status begin(ThreadHandle thread, ChannelHandle handle, form how,
                          tutti_hchannel **channel)
{
    tutti_status status = tutti_hchannel_find(handle, channel);

    if (status == TUTTI_OK && (status = check_use(*channel, thread, how)) != TUTTI_OK)
        tutti_hchannel_release(*channel);
    return status;
}

static tutti_status count_bytes(const order *o, uint64_t *bytes)
{
    const tutti_type *type;

    *bytes = o->count;
    if (!o->reduces)
        return TUTTI_OK;
    tutti_status status = tutti_check_type((HcclDataType)o->type, &type);
    if (status == TUTTI_OK)
        status = tutti_check_reduction(type, (HcclReduceOp)o->reduction);
    if (status == TUTTI_OK)
        status = tutti_check_count(o->count);
    if (status == TUTTI_OK)
        *bytes *= type->bytes;
    return status;
}

static tutti_status translate(tutti_hchannel *channel, const order *o, tutti_request *request)
{
    const bool reads = o->action == TUTTI_READ;

    *request = (tutti_request){
        .action = o->action,
        .local = reads ? o->dst : (void *)o->src,
        .reduces = o->reduces,
        .type = (HcclDataType)o->type,
        .reduction = (HcclReduceOp)o->reduction,
        .signal = {o->notifies ? TUTTI_NOTIFY : TUTTI_NO_SIGNAL, .index = (uint8_t)o->index},
    };
    tutti_status status = count_bytes(o, &request->bytes);
    if (status == TUTTI_OK)
        status = tutti_check_buffer("dst", o->dst, request->bytes);
    if (status == TUTTI_OK)
        status = tutti_check_buffer("src", o->src, request->bytes);
    if (status == TUTTI_OK && request->bytes)
        status = tutti_check_mapped(reads ? "dst" : "src", request->local);
    if (status == TUTTI_OK && o->notifies)
        status = tutti_hchannel_check_peer_notify(channel, o->index);
    if (status == TUTTI_OK && request->bytes)
        status = tutti_hchannel_locate(channel, reads ? o->src : o->dst, request->bytes,
                                       &request->address);
    return status;
}

/* ---- Transfers ---- */

static tutti_status carry_out(ThreadHandle thread, tutti_hchannel *channel, form how,
                              const tutti_request *request)
{
    if (how == NBI && !request->bytes)
        return tutti_fail(HCCL_E_PARA, "len is 0; an Nbi call moves 1 byte at least");

    /* A record must not wait for the Nbi transfers before it. */
    if (how == NBI || (tutti_hchannel_is_immediate(channel) && !request->bytes))
        return tutti_remote_post(channel->remote, request, NULL);
    return tutti_move(thread, channel, request);
}

static int32_t transfer(ThreadHandle thread, ChannelHandle handle, form how, order o)
{
    tutti_hchannel *channel;
    tutti_request request;
    tutti_status status = begin(thread, handle, how, &channel);
    if (status != TUTTI_OK)
        return status;

    status = translate(channel, &o, &request);
    return finish(channel, status == TUTTI_OK ? carry_out(thread, channel, how, &request) : status);
}

int32_t HcommWriteOnThread(ThreadHandle thread, ChannelHandle channel, void *dst, const void *src,
                           uint64_t len)
{
    return transfer(thread, channel, ON_THREAD, copying(TUTTI_WRITE, dst, src, len));
}

int32_t HcommWriteReduceOnThread(ThreadHandle thread, ChannelHandle channel, void *dst,
                                 const void *src, uint64_t count, HcommDataType dataType,
                                 HcommReduceOp reduceOp)
{
    return transfer(thread, channel, ON_THREAD,
                    reducing(TUTTI_WRITE, dst, src, count, dataType, reduceOp));
}

int32_t HcommReadOnThread(ThreadHandle thread, ChannelHandle channel, void *dst, const void *src,
                          uint64_t len)
{
    return transfer(thread, channel, ON_THREAD, copying(TUTTI_READ, dst, src, len));
}

int32_t HcommReadReduceOnThread(ThreadHandle thread, ChannelHandle channel, void *dst,
                                const void *src, uint64_t count, HcommDataType dataType,
                                HcommReduceOp reduceOp)
{
    return transfer(thread, channel, ON_THREAD,
                    reducing(TUTTI_READ, dst, src, count, dataType, reduceOp));
}

int32_t HcommWriteWithNotifyOnThread(ThreadHandle thread, ChannelHandle channel, void *dst,
                                     const void *src, uint64_t len, uint32_t remoteNotifyIdx)
{
    return transfer(thread, channel, ON_THREAD,
                    notifying(copying(TUTTI_WRITE, dst, src, len), remoteNotifyIdx));
}

int32_t HcommWriteReduceWithNotifyOnThread(ThreadHandle thread, ChannelHandle channel, void *dst,
                                           const void *src, uint64_t count, HcommDataType dataType,
                                           HcommReduceOp reduceOp, uint32_t remoteNotifyIdx)
{
    const order o = reducing(TUTTI_WRITE, dst, src, count, dataType, reduceOp);
    return transfer(thread, channel, ON_THREAD, notifying(o, remoteNotifyIdx));
}

int32_t HcommWriteNbi(ChannelHandle channel, void *dst, const void *src, uint64_t len)
{
    return transfer(0, channel, NBI, copying(TUTTI_WRITE, dst, src, len));
}

int32_t HcommReadNbi(ChannelHandle channel, void *dst, const void *src, uint64_t len)
{
    return transfer(0, channel, NBI, copying(TUTTI_READ, dst, src, len));
}

int32_t HcommWriteWithNotifyNbi(ChannelHandle channel, void *dst, const void *src, uint64_t len,
                                uint32_t remoteNotifyIdx)
{
    return transfer(0, channel, NBI,
                    notifying(copying(TUTTI_WRITE, dst, src, len), remoteNotifyIdx));
}

int32_t HcommWriteNbiOnThread(ThreadHandle thread, ChannelHandle channel, void *dst,
                              const void *src, uint64_t len)
{
    (void)thread;
    return HcommWriteNbi(channel, dst, src, len);
}

int32_t HcommReadNbiOnThread(ThreadHandle thread, ChannelHandle channel, void *dst, const void *src,
                             uint64_t len)
{
    (void)thread;
    return HcommReadNbi(channel, dst, src, len);
}

int32_t HcommWriteWithNotifyNbiOnThread(ThreadHandle thread, ChannelHandle channel, void *dst,
                                        const void *src, uint64_t len, uint32_t remoteNotifyIdx)
{
    (void)thread;
    return HcommWriteWithNotifyNbi(channel, dst, src, len, remoteNotifyIdx);
}

/* ---- Batches ---- */

/* A form with a notify starts as the one without, and a read as a write. */
static tutti_status translate_desc(tutti_hchannel *channel, const HcommBatchTransferDesc *desc,
                                   tutti_request *request)
{
    const HcommTransferType type = desc->transType;
    const __typeof__(desc->transferInfo) *info = &desc->transferInfo;
    const bool reads = type == HCOMM_TRANSFER_TYPE_READ || type == HCOMM_TRANSFER_TYPE_READ_REDUCE;
    const tutti_action action = reads ? TUTTI_READ : TUTTI_WRITE;
    order o = copying(action, info->write.dst, info->write.src, info->write.len);

    if ((unsigned)type > HCOMM_TRANSFER_TYPE_NOTIFY_RECORD)
        return tutti_fail(HCCL_E_PARA, "transType is %d; pass an HCOMM_TRANSFER_TYPE_ value",
                          (int)type);
    if (type == HCOMM_TRANSFER_TYPE_WRITE_REDUCE || type == HCOMM_TRANSFER_TYPE_READ_REDUCE ||
        type == HCOMM_TRANSFER_TYPE_WRITE_REDUCE_WITH_NOTIFY)
        o = reducing(action, o.dst, o.src, o.count, info->reduce.dataType, info->reduce.reduceOp);
    if (type == HCOMM_TRANSFER_TYPE_WRITE_WITH_NOTIFY)
        o = notifying(o, info->writeWithNotify.notifyIdx);
    if (type == HCOMM_TRANSFER_TYPE_WRITE_REDUCE_WITH_NOTIFY)
        o = notifying(o, info->writeReduceWithNotify.notifyIdx);
    if (type == HCOMM_TRANSFER_TYPE_NOTIFY_RECORD)
        o = recording(info->notifyRecord.notifyIdx);
    return translate(channel, &o, request);
}

/* One bad descriptor refuses them all. */
static tutti_status run_batch(ThreadHandle thread, tutti_hchannel *channel,
                              const HcommBatchTransferDesc *descs, uint32_t count)
{
    tutti_status status = TUTTI_OK;
    tutti_request request;

    if (!descs)
        return tutti_fail_null("transferDescs");
    if (!count)
        return tutti_fail(HCCL_E_PARA, "transferDescNum is 0; pass 1 or more");
    for (uint32_t i = 0; i < count && status == TUTTI_OK; i++)
        status = translate_desc(channel, &descs[i], &request);
    for (uint32_t i = 0; i < count && status == TUTTI_OK; i++)
        if ((status = translate_desc(channel, &descs[i], &request)) == TUTTI_OK)
            status = carry_out(thread, channel, ON_THREAD, &request);
    return status;
}

int32_t HcommBatchTransferOnThread(ThreadHandle thread, ChannelHandle channel,
                                   const HcommBatchTransferDesc *transferDescs,
                                   uint32_t transferDescNum)
{
    tutti_hchannel *c;
    const tutti_status status = begin(thread, channel, ON_THREAD, &c);
    return status == TUTTI_OK ? finish(c, run_batch(thread, c, transferDescs, transferDescNum))
                              : status;
}

/* ---- Fence and Drain ---- */

/* A channel keeps all its transfers in order, which leaves a queued Fence nothing to do. */
static int32_t complete(ThreadHandle thread, ChannelHandle handle, form how, bool drains)
{
    tutti_hchannel *channel;
    tutti_status status = begin(thread, handle, how, &channel);
    if (status != TUTTI_OK)
        return status;

    const bool is_immediate = tutti_hchannel_is_immediate(channel);
    if (drains || is_immediate)
        status = tutti_move_drain(thread, channel);
    if (is_immediate && (status == HCCL_E_PARA || status == HCCL_E_REMOTE))
        status = HCCL_E_NETWORK; /* the interface's word for a failed completion */
    return finish(channel, status);
}

int32_t HcommChannelFenceOnThread(ThreadHandle thread, ChannelHandle channel)
{
    return complete(thread, channel, ON_THREAD, false);
}

int32_t HcommChannelFence(ChannelHandle channel)
{
    return complete(0, channel, THREADLESS, false);
}

int32_t HcommChannelDrainOnThread(ThreadHandle thread, ChannelHandle channel)
{
    return complete(thread, channel, ON_THREAD, true);
}

/* ---- Notifies ---- */

int32_t HcommChannelNotifyRecordOnThread(ThreadHandle thread, ChannelHandle channel,
                                         uint32_t remoteNotifyIdx)
{
    return transfer(thread, channel, ON_THREAD, recording(remoteNotifyIdx));
}

int32_t HcommChannelNotifyRecord(ChannelHandle channel, uint32_t remoteNotifyIdx)
{
    return transfer(0, channel, THREADLESS, recording(remoteNotifyIdx));
}

static int32_t await_notify(ThreadHandle thread, ChannelHandle handle, form how, uint32_t index,
                            uint32_t seconds)
{
    tutti_hchannel *channel;
    tutti_status status = begin(thread, handle, how, &channel);
    if (status != TUTTI_OK)
        return status;

    if (index >= channel->notifies)
        status = tutti_fail(HCCL_E_PARA,
                            "there is no notify %u, as this end of the channel has %u, counted "
                            "from 0; raise its notifyNum",
                            index, channel->notifies);
    else if (!seconds && tutti_hchannel_is_immediate(channel))
        status = tutti_fail(HCCL_E_PARA, "the timeout is 0, but a wait on a channel of "
                                         "COMM_ENGINE_CPU needs one; pass 1 second or more");
    else
        status = tutti_move_await_notify(thread, channel, index, seconds);
    return finish(channel, status);
}

int32_t HcommChannelNotifyWaitOnThread(ThreadHandle thread, ChannelHandle channel,
                                       uint32_t localNotifyIdx, uint32_t timeOut)
{
    return await_notify(thread, channel, ON_THREAD, localNotifyIdx, timeOut);
}

int32_t HcommChannelNotifyWait(ChannelHandle channel, uint32_t localNotifyIdx, uint32_t timeOut)
{
    return await_notify(0, channel, THREADLESS, localNotifyIdx, timeOut);
}

int32_t HcommChannelNotifyWaitOnThreadWithDefaultTimeout(ThreadHandle thread, ChannelHandle channel,
                                                         uint32_t localNotifyIdx)
{
    return await_notify(thread, channel, ON_THREAD, localNotifyIdx, tutti_notify_timeout());
}
