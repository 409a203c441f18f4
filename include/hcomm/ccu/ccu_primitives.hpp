/* ccu_primitives.hpp - CCU kernels in C++11 or later, over the calls of ccu_primitives_impl.h.
 *
 * Constructors and operators throw detail::CcuException. The functions here return what their C
 * calls do, take arguments in the same order, and have a mask of 1 unless they are given one.
 */
#ifndef CCU_PRIMITIVES_HPP_
#define CCU_PRIMITIVES_HPP_

#include <hcomm/ccu/ccu_address.hpp>
#include <hcomm/ccu/ccu_array.hpp>
#include <hcomm/ccu/ccu_buffer.hpp>
#include <hcomm/ccu/ccu_event.hpp>
#include <hcomm/ccu/ccu_func.hpp>
#include <hcomm/ccu/ccu_local_addr.hpp>
#include <hcomm/ccu/ccu_loop.hpp>
#include <hcomm/ccu/ccu_remote_addr.hpp>
#include <hcomm/ccu/ccu_utils.hpp>
#include <hcomm/ccu/ccu_variable.hpp>

#include <type_traits>

namespace AscendC
{
namespace ccu
{

/* ---- Arguments and memory ---- */

namespace detail
{

inline CcuResult MoveWords(CcuResult (*move)(uint64_t, CcuVariableHandle, uint32_t), uint64_t addr,
                           const Array<Variable> &array, uint32_t num)
{
    if (num && num <= array.size())
        return move(addr, array[0].handle, num);
    return _CcuRefuse(CCU_E_PARA, "num is 0 or past the end of the Array; move 1 to size() words");
}

} // namespace detail

/* One of the variables at this end of a channel. It throws, as a constructor does. */
template <typename T> T GetResByChannel(ChannelHandle channel, uint32_t index)
{
    static_assert(std::is_same<T, Variable>::value, "a channel has only variables to name");
    CcuVariableHandle handle = 0;

    detail::Check(CcuVariableCreateByChannel(channel, index, &handle),
                  "cannot find a channel's variable");
    return T(detail::Existing{handle});
}

inline CcuResult LoadArg(const Variable &variable, uint32_t argId)
{
    return CcuLoadArg(variable.handle, argId);
}

inline CcuResult Load(uint64_t addr, const Variable &variable)
{
    return CcuLoadVar(addr, variable.handle, 1);
}

inline CcuResult Load(const Variable &addr, const Variable &variable)
{
    return CcuLoadVarFromVarAddr(addr.handle, variable.handle, 1);
}

inline CcuResult Load(uint64_t addr, const Array<Variable> &array, uint32_t num)
{
    return detail::MoveWords(CcuLoadVar, addr, array, num);
}

inline CcuResult Load(const Variable &addr, const Array<Variable> &array, uint32_t num)
{
    return detail::MoveWords(CcuLoadVarFromVarAddr, addr.handle, array, num);
}

inline CcuResult Store(uint64_t addr, const Variable &variable)
{
    return CcuStoreVar(addr, variable.handle, 1);
}

inline CcuResult Store(const Variable &addr, const Variable &variable)
{
    return CcuStoreVarToVarAddr(addr.handle, variable.handle, 1);
}

inline CcuResult Store(uint64_t addr, const Array<Variable> &array, uint32_t num)
{
    return detail::MoveWords(CcuStoreVar, addr, array, num);
}

inline CcuResult Store(const Variable &addr, const Array<Variable> &array, uint32_t num)
{
    return detail::MoveWords(CcuStoreVarToVarAddr, addr.handle, array, num);
}

/* ---- Transfers ---- */

inline CcuResult LocalCopy(const LocalAddr &dst, const LocalAddr &src, const Variable &len,
                           const Event &event, uint16_t mask = 1)
{
    return CcuLocalCopyMemToMem(dst.handle, src.handle, len.handle, event.handle, mask);
}

inline CcuResult LocalCopy(const CcuBuffer &dst, const LocalAddr &src, const Variable &len,
                           const Event &event, uint16_t mask = 1)
{
    return CcuLocalCopyMemToBuffer(dst.handle, src.handle, len.handle, event.handle, mask);
}

inline CcuResult LocalCopy(const LocalAddr &dst, const CcuBuffer &src, const Variable &len,
                           const Event &event, uint16_t mask = 1)
{
    return CcuLocalCopyBufferToMem(dst.handle, src.handle, len.handle, event.handle, mask);
}

inline CcuResult Read(ChannelHandle channel, const LocalAddr &dst, const RemoteAddr &src,
                      const Variable &len, const Event &event, uint16_t mask = 1)
{
    return CcuReadMemToMem(channel, dst.handle, src.handle, len.handle, event.handle, mask);
}

inline CcuResult Read(ChannelHandle channel, const CcuBuffer &dst, const RemoteAddr &src,
                      const Variable &len, const Event &event, uint16_t mask = 1)
{
    return CcuReadMemToBuffer(channel, dst.handle, src.handle, len.handle, event.handle, mask);
}

inline CcuResult Write(ChannelHandle channel, const RemoteAddr &dst, const LocalAddr &src,
                       const Variable &len, const Event &event, uint16_t mask = 1)
{
    return CcuWriteMemToMem(channel, dst.handle, src.handle, len.handle, event.handle, mask);
}

inline CcuResult Write(ChannelHandle channel, const RemoteAddr &dst, const CcuBuffer &src,
                       const Variable &len, const Event &event, uint16_t mask = 1)
{
    return CcuWriteBufferToMem(channel, dst.handle, src.handle, len.handle, event.handle, mask);
}

inline CcuResult ReadReduce(ChannelHandle channel, const LocalAddr &dst, const RemoteAddr &src,
                            const Variable &len, HcclDataType dataType, HcclReduceOp opType,
                            const Event &event, uint16_t mask = 1)
{
    return CcuReadMemToMemReduce(channel, dst.handle, src.handle, len.handle, dataType, opType,
                                 event.handle, mask);
}

inline CcuResult WriteReduce(ChannelHandle channel, const RemoteAddr &dst, const LocalAddr &src,
                             const Variable &len, HcclDataType dataType, HcclReduceOp opType,
                             const Event &event, uint16_t mask = 1)
{
    return CcuWriteMemToMemReduce(channel, dst.handle, src.handle, len.handle, dataType, opType,
                                  event.handle, mask);
}

inline CcuResult LocalReduce(const LocalAddr &dst, const LocalAddr &src, const Variable &len,
                             HcclDataType dataType, HcclReduceOp opType, const Event &event,
                             uint16_t mask = 1)
{
    return CcuLocalMemReduce(dst.handle, src.handle, len.handle, dataType, opType, event.handle,
                             mask);
}

inline CcuResult LocalReduce(const CcuBuffer *buffers, uint32_t count, HcclDataType dataType,
                             HcclDataType outputDataType, HcclReduceOp opType, const Variable &len,
                             const Event &event, uint16_t mask = 1)
{
    std::vector<CcuBufferHandle> handles;

    for (uint32_t i = 0; buffers && i < count; i++)
        handles.push_back(buffers[i].handle);
    return CcuLocalBufferReduce(handles.data(), static_cast<uint32_t>(handles.size()), dataType,
                                outputDataType, opType, len.handle, event.handle, mask);
}

/* ---- Signals ---- */

inline CcuResult EventRecord(const Event &event, uint16_t mask = 1)
{
    return CcuEventRecord(event.handle, mask);
}

inline CcuResult EventWait(const Event &event, uint16_t mask = 1)
{
    return CcuEventWait(event.handle, mask);
}

inline CcuResult EventRecord(const char *notifyTag, uint16_t mask = 1)
{
    return CcuLocalNotifyRecord(notifyTag, mask);
}

inline CcuResult EventWait(const char *notifyTag, uint16_t mask = 1)
{
    return CcuLocalNotifyWait(notifyTag, mask);
}

inline CcuResult NotifyRecord(ChannelHandle channel, uint32_t remoteNotifyIdx, uint16_t mask = 1)
{
    return CcuNotifyRecord(channel, remoteNotifyIdx, mask);
}

inline CcuResult NotifyWait(ChannelHandle channel, uint32_t localNotifyIdx, uint16_t mask = 1)
{
    return CcuNotifyWait(channel, localNotifyIdx, mask);
}

inline CcuResult WriteVariableWithNotify(ChannelHandle channel, const Variable &variable,
                                         uint32_t remoteVarIdx, uint32_t remoteNotifyIdx,
                                         uint16_t mask = 1)
{
    return CcuWriteVariableWithNotify(channel, variable.handle, remoteVarIdx, remoteNotifyIdx,
                                      mask);
}

} // namespace ccu
} // namespace AscendC

#endif
