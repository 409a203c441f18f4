/* A CCU kernel's calls that move data, and the signals that order them. */
#include "ccu/recorder.h"
#include "ccu/widen.h"

#include <hcomm/ccu/ccu_primitives_impl.h>

enum { MOST_FOLDED = 8 };

/* ---- Copies ---- */

static CcuResult copy(tutti_ccu_place to, tutti_ccu_place from, CcuVariableHandle len,
                      CcuEventHandle event, uint16_t mask)
{
    const tutti_ccu_value bytes = tutti_ccu_variable_of(len);
    const tutti_ccu_signal done = tutti_ccu_event_of(event, mask);
    tutti_ccu_recorder *r = tutti_ccu_admit();

    if (r)
        tutti_ccu_copy(&r->builder, to, from, bytes, done);
    return tutti_ccu_conclude();
}

CcuResult CcuLocalCopyMemToMem(CcuLocalAddrHandle dst, CcuLocalAddrHandle src,
                               CcuVariableHandle len, CcuEventHandle event, uint16_t mask)
{
    return copy(tutti_ccu_local_of(dst), tutti_ccu_local_of(src), len, event, mask);
}

CcuResult CcuLocalCopyMemToBuffer(CcuBufferHandle dst, CcuLocalAddrHandle src,
                                  CcuVariableHandle len, CcuEventHandle event, uint16_t mask)
{
    return copy(tutti_ccu_buffer_of(dst), tutti_ccu_local_of(src), len, event, mask);
}

CcuResult CcuLocalCopyBufferToMem(CcuLocalAddrHandle dst, CcuBufferHandle src,
                                  CcuVariableHandle len, CcuEventHandle event, uint16_t mask)
{
    return copy(tutti_ccu_local_of(dst), tutti_ccu_buffer_of(src), len, event, mask);
}

CcuResult CcuReadMemToMem(ChannelHandle channel, CcuLocalAddrHandle dst, CcuRemoteAddrHandle src,
                          CcuVariableHandle len, CcuEventHandle event, uint16_t mask)
{
    const tutti_ccu_place far = tutti_ccu_remote_of(channel, src);
    return copy(tutti_ccu_local_of(dst), far, len, event, mask);
}

CcuResult CcuReadMemToBuffer(ChannelHandle channel, CcuBufferHandle dst, CcuRemoteAddrHandle src,
                             CcuVariableHandle len, CcuEventHandle event, uint16_t mask)
{
    const tutti_ccu_place far = tutti_ccu_remote_of(channel, src);
    return copy(tutti_ccu_buffer_of(dst), far, len, event, mask);
}

CcuResult CcuWriteMemToMem(ChannelHandle channel, CcuRemoteAddrHandle dst, CcuLocalAddrHandle src,
                           CcuVariableHandle len, CcuEventHandle event, uint16_t mask)
{
    const tutti_ccu_place far = tutti_ccu_remote_of(channel, dst);
    return copy(far, tutti_ccu_local_of(src), len, event, mask);
}

CcuResult CcuWriteBufferToMem(ChannelHandle channel, CcuRemoteAddrHandle dst, CcuBufferHandle src,
                              CcuVariableHandle len, CcuEventHandle event, uint16_t mask)
{
    const tutti_ccu_place far = tutti_ccu_remote_of(channel, dst);
    return copy(far, tutti_ccu_buffer_of(src), len, event, mask);
}

/* ---- Reductions ---- */

static bool can_reduce(HcclDataType type, HcclReduceOp op)
{
    switch (type) {
    case HCCL_DATA_TYPE_INT8:
    case HCCL_DATA_TYPE_UINT8:
    case HCCL_DATA_TYPE_INT16:
    case HCCL_DATA_TYPE_INT32:
    case HCCL_DATA_TYPE_FP16:
    case HCCL_DATA_TYPE_BFP16:
    case HCCL_DATA_TYPE_FP32:
        return op == HCCL_REDUCE_SUM || op == HCCL_REDUCE_MAX || op == HCCL_REDUCE_MIN;
    default:
        return false;
    }
}

static tutti_ccu_reduction reduction_of(HcclDataType type, HcclReduceOp op)
{
    tutti_ccu_recorder *r = tutti_ccu_recording();

    if (r && !can_reduce(type, op)) {
        tutti_ccu_refuse(HCCL_E_NOT_SUPPORT,
                         "there is no reduction %d of data type %d; use SUM, MAX or MIN of INT8, "
                         "UINT8, INT16, INT32, FP16, BFP16 or FP32",
                         op, type);
        tutti_ccu_doom(r, HCCL_E_NOT_SUPPORT);
    }
    return (tutti_ccu_reduction){tutti_ccu_constant(type), tutti_ccu_constant(op)};
}

static CcuResult reduce(tutti_ccu_place to, tutti_ccu_place from, CcuVariableHandle len,
                        HcclDataType type, HcclReduceOp op, CcuEventHandle event, uint16_t mask)
{
    const tutti_ccu_value bytes = tutti_ccu_variable_of(len);
    const tutti_ccu_signal done = tutti_ccu_event_of(event, mask);
    const tutti_ccu_reduction reduction = reduction_of(type, op);
    tutti_ccu_recorder *r = tutti_ccu_admit();

    if (r)
        tutti_ccu_reduce(&r->builder, to, from, bytes, reduction, done);
    return tutti_ccu_conclude();
}

CcuResult CcuLocalMemReduce(CcuLocalAddrHandle dst, CcuLocalAddrHandle src, CcuVariableHandle len,
                            HcclDataType dataType, HcclReduceOp opType, CcuEventHandle event,
                            uint16_t mask)
{
    return reduce(tutti_ccu_local_of(dst), tutti_ccu_local_of(src), len, dataType, opType, event,
                  mask);
}

CcuResult CcuReadMemToMemReduce(ChannelHandle channel, CcuLocalAddrHandle dst,
                                CcuRemoteAddrHandle src, CcuVariableHandle len,
                                HcclDataType dataType, HcclReduceOp opType, CcuEventHandle event,
                                uint16_t mask)
{
    const tutti_ccu_place far = tutti_ccu_remote_of(channel, src);
    return reduce(tutti_ccu_local_of(dst), far, len, dataType, opType, event, mask);
}

CcuResult CcuWriteMemToMemReduce(ChannelHandle channel, CcuRemoteAddrHandle dst,
                                 CcuLocalAddrHandle src, CcuVariableHandle len,
                                 HcclDataType dataType, HcclReduceOp opType, CcuEventHandle event,
                                 uint16_t mask)
{
    const tutti_ccu_place far = tutti_ccu_remote_of(channel, dst);
    return reduce(far, tutti_ccu_local_of(src), len, dataType, opType, event, mask);
}

static void find_buffers(const CcuBufferHandle *buffers, uint32_t count, tutti_ccu_place *places)
{
    if (!buffers || !count || count > MOST_FOLDED) {
        tutti_ccu_refuse(HCCL_E_PARA, "a reduction has %u buffers; pass an array of 2 to %d",
                         buffers ? count : 0, MOST_FOLDED);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        places[i] = tutti_ccu_buffer_of(buffers[i]);
        if (buffers[i] != buffers[0] + i)
            tutti_ccu_refuse(HCCL_E_PARA, "the buffers of a reduction are not consecutive; "
                                          "allocate them as a block, and pass them in order");
    }
}

CcuResult CcuLocalBufferReduce(CcuBufferHandle *buffers, uint32_t count, HcclDataType dataType,
                               HcclDataType outputDataType, HcclReduceOp opType,
                               CcuVariableHandle len, CcuEventHandle event, uint16_t mask)
{
    tutti_ccu_place places[MOST_FOLDED] = {{0}};
    const bool widens = outputDataType != dataType;

    find_buffers(buffers, count, places);
    const tutti_ccu_value bytes = tutti_ccu_variable_of(len);
    const tutti_ccu_signal done = tutti_ccu_event_of(event, mask);
    const tutti_ccu_reduction reduction = reduction_of(dataType, opType);
    if (widens && (opType != HCCL_REDUCE_SUM || !tutti_ccu_can_widen(dataType, outputDataType)))
        tutti_ccu_refuse(HCCL_E_NOT_SUPPORT,
                         "reduction %d of data type %d cannot give type %d; keep the type, or sum "
                         "into a wider one",
                         opType, dataType, outputDataType);

    tutti_ccu_recorder *r = tutti_ccu_admit();
    if (r && widens)
        tutti_ccu_widening_sum(&r->builder, places[0], places, count, bytes, dataType,
                               outputDataType, done);
    else if (r)
        tutti_ccu_fold_places(&r->builder, places[0], places, count, bytes, reduction, done);
    return tutti_ccu_conclude();
}

/* ---- Signals ---- */

static CcuResult record(tutti_ccu_signal signal)
{
    tutti_ccu_recorder *r = tutti_ccu_admit();

    if (r && signal.kind != TUTTI_CCU_NOTIFY && tutti_ccu_is_inside(r, TUTTI_CCU_IN_LOOP))
        tutti_ccu_refuse(HCCL_E_NOT_SUPPORT,
                         "a loop's body records an event or a tag; do that after the group");
    else if (r)
        tutti_ccu_record(&r->builder, signal);
    return tutti_ccu_conclude();
}

static CcuResult await(tutti_ccu_signal signal)
{
    tutti_ccu_recorder *r = tutti_ccu_admit();

    if (r)
        tutti_ccu_wait(&r->builder, signal);
    return tutti_ccu_conclude();
}

CcuResult CcuEventRecord(CcuEventHandle event, uint16_t mask)
{
    return record(tutti_ccu_event_of(event, mask));
}

CcuResult CcuEventWait(CcuEventHandle event, uint16_t mask)
{
    return await(tutti_ccu_event_of(event, mask));
}

CcuResult CcuLocalNotifyRecord(const char *notifyTag, uint16_t mask)
{
    return record(tutti_ccu_tag_of(notifyTag, mask));
}

CcuResult CcuLocalNotifyWait(const char *notifyTag, uint16_t mask)
{
    return await(tutti_ccu_tag_of(notifyTag, mask));
}

CcuResult CcuNotifyRecord(ChannelHandle channel, uint32_t remoteNotifyIdx, uint16_t mask)
{
    return record(tutti_ccu_notify_of(channel, remoteNotifyIdx, mask));
}

CcuResult CcuNotifyWait(ChannelHandle channel, uint32_t localNotifyIdx, uint16_t mask)
{
    return await(tutti_ccu_notify_of(channel, localNotifyIdx, mask));
}

CcuResult CcuWriteVariableWithNotify(ChannelHandle channel, CcuVariableHandle variable,
                                     uint32_t remoteVarIdx, uint32_t remoteNotifyIdx, uint16_t mask)
{
    const tutti_ccu_signal notify = tutti_ccu_notify_of(channel, remoteNotifyIdx, mask);
    const tutti_ccu_value target = tutti_ccu_channel_variable_of(channel, remoteVarIdx);
    const tutti_ccu_value value = tutti_ccu_variable_of(variable);
    tutti_ccu_recorder *r = tutti_ccu_admit();

    if (r)
        tutti_ccu_tell_peer(&r->builder, (uint32_t)target.number, value, notify);
    return tutti_ccu_conclude();
}
