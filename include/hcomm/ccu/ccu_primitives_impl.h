/* ccu_primitives_impl.h - the calls with which a CCU kernel records its program.
 *
 * They work on the thread that registers the kernel, and only meanwhile; elsewhere they give
 * CCU_E_PTR. An unknown handle is CCU_E_NOT_FOUND. A call that fails records nothing. Results and
 * destinations come first.
 */
#ifndef CCU_PRIMITIVES_IMPL_H_
#define CCU_PRIMITIVES_IMPL_H_

#include <hcomm/ccu/ccu_types.h>
#include <hcomm/hcomm_res_defs.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Registers and buffers. A shortage shows when the registration ends. */

CcuResult CcuVariableAlloc(CcuVariableHandle *variable);
CcuResult CcuAddressAlloc(CcuAddressHandle *address);
CcuResult CcuEventAlloc(CcuEventHandle *event);
CcuResult CcuBufferAlloc(CcuBufferHandle *buffer);
CcuResult CcuLocalAddrAlloc(CcuLocalAddrHandle *local, CcuAddressHandle *address,
                            CcuVariableHandle *token);
CcuResult CcuRemoteAddrAlloc(CcuRemoteAddrHandle *remote, CcuAddressHandle *address,
                             CcuVariableHandle *token);

/* `count` consecutive ones, each with a handle of its own. */
CcuResult CcuBlockVariableAlloc(CcuVariableHandle *variables, uint32_t count);
CcuResult CcuBlockEventAlloc(CcuEventHandle *events, uint32_t count);
CcuResult CcuBlockBufferAlloc(CcuBufferHandle *buffers, uint32_t count);

/* One of the 16 variables at this end of a channel, which the peer writes. */
CcuResult CcuVariableCreateByChannel(ChannelHandle channel, uint32_t varIndex,
                                     CcuVariableHandle *variable);

/* One of those that HcommCcuVariableAlloc or HcommCcuEventAlloc has reserved. */
CcuResult CcuVariableGetByIndex(CcuVariableHandle acqHandle, uint32_t index,
                                CcuVariableHandle *variable);
CcuResult CcuEventGetByIndex(CcuEventHandle acqHandle, uint32_t index, CcuEventHandle *event);

/* Arguments are loaded at the start of the program, wherever this is called. */
CcuResult CcuLoadArg(CcuVariableHandle variable, uint32_t argId);

/* `num` words of memory, to or from consecutive variables. They are synchronous. */
CcuResult CcuLoadVar(uint64_t addr, CcuVariableHandle first, uint32_t num);
CcuResult CcuStoreVar(uint64_t addr, CcuVariableHandle first, uint32_t num);
CcuResult CcuLoadVarFromVarAddr(CcuVariableHandle addr, CcuVariableHandle first, uint32_t num);
CcuResult CcuStoreVarToVarAddr(CcuVariableHandle addr, CcuVariableHandle first, uint32_t num);

/* Arithmetic is unsigned and wraps at 64 bits. A shift by 64 or more gives 0. */

CcuResult CcuVariableAssignImm(CcuVariableHandle result, uint64_t immediate);
CcuResult CcuVariableAssignVar(CcuVariableHandle result, CcuVariableHandle a);
CcuResult CcuVariableNotVar(CcuVariableHandle result, CcuVariableHandle a);
CcuResult CcuVariableAddVarToVar(CcuVariableHandle result, CcuVariableHandle a,
                                 CcuVariableHandle b);
CcuResult CcuVariableSubVarToVar(CcuVariableHandle result, CcuVariableHandle a,
                                 CcuVariableHandle b);
CcuResult CcuVariableMulVarToVar(CcuVariableHandle result, CcuVariableHandle a,
                                 CcuVariableHandle b);
CcuResult CcuVariableAndVarToVar(CcuVariableHandle result, CcuVariableHandle a,
                                 CcuVariableHandle b);
CcuResult CcuVariableOrVarToVar(CcuVariableHandle result, CcuVariableHandle a, CcuVariableHandle b);
CcuResult CcuVariableXorVarToVar(CcuVariableHandle result, CcuVariableHandle a,
                                 CcuVariableHandle b);
CcuResult CcuVariableShlVarToVar(CcuVariableHandle result, CcuVariableHandle a,
                                 CcuVariableHandle b);
CcuResult CcuVariableShrVarToVar(CcuVariableHandle result, CcuVariableHandle a,
                                 CcuVariableHandle b);
CcuResult CcuVariableAddImmToVar(CcuVariableHandle result, CcuVariableHandle a, uint16_t immediate);
CcuResult CcuVariableSubImmToVar(CcuVariableHandle result, CcuVariableHandle a, uint16_t immediate);
CcuResult CcuVariableMulImmToVar(CcuVariableHandle result, CcuVariableHandle a, uint16_t immediate);

CcuResult CcuAddressAssignImm(CcuAddressHandle result, uint64_t immediate);
CcuResult CcuAddressAssignAddr(CcuAddressHandle result, CcuAddressHandle a);
CcuResult CcuAddressAssignVar(CcuAddressHandle result, CcuVariableHandle a);
CcuResult CcuAddressAddVarToAddr(CcuAddressHandle result, CcuAddressHandle a, CcuVariableHandle b);
CcuResult CcuAddressAddAddrToAddr(CcuAddressHandle result, CcuAddressHandle a, CcuAddressHandle b);
CcuResult CcuAddressAddImmToAddr(CcuAddressHandle result, CcuAddressHandle a, uint16_t immediate);
CcuResult CcuAddressAddAssignVar(CcuAddressHandle result, CcuVariableHandle b);

/* Transfers are asynchronous, and set `mask` in `event` when they are complete. `len` is in bytes.
 * One that starts in a buffer may go on through the following ones. */

CcuResult CcuLocalCopyMemToMem(CcuLocalAddrHandle dst, CcuLocalAddrHandle src,
                               CcuVariableHandle len, CcuEventHandle event, uint16_t mask);
CcuResult CcuLocalCopyMemToBuffer(CcuBufferHandle dst, CcuLocalAddrHandle src,
                                  CcuVariableHandle len, CcuEventHandle event, uint16_t mask);
CcuResult CcuLocalCopyBufferToMem(CcuLocalAddrHandle dst, CcuBufferHandle src,
                                  CcuVariableHandle len, CcuEventHandle event, uint16_t mask);
CcuResult CcuReadMemToMem(ChannelHandle channel, CcuLocalAddrHandle dst, CcuRemoteAddrHandle src,
                          CcuVariableHandle len, CcuEventHandle event, uint16_t mask);
CcuResult CcuReadMemToBuffer(ChannelHandle channel, CcuBufferHandle dst, CcuRemoteAddrHandle src,
                             CcuVariableHandle len, CcuEventHandle event, uint16_t mask);
CcuResult CcuWriteMemToMem(ChannelHandle channel, CcuRemoteAddrHandle dst, CcuLocalAddrHandle src,
                           CcuVariableHandle len, CcuEventHandle event, uint16_t mask);
CcuResult CcuWriteBufferToMem(ChannelHandle channel, CcuRemoteAddrHandle dst, CcuBufferHandle src,
                              CcuVariableHandle len, CcuEventHandle event, uint16_t mask);

/* dst = dst op src: SUM, MAX or MIN, of INT8, UINT8, INT16, INT32, FP16, BFP16 or FP32. Anything
 * else fails the registration. */

CcuResult CcuLocalMemReduce(CcuLocalAddrHandle dst, CcuLocalAddrHandle src, CcuVariableHandle len,
                            HcclDataType dataType, HcclReduceOp opType, CcuEventHandle event,
                            uint16_t mask);
CcuResult CcuReadMemToMemReduce(ChannelHandle channel, CcuLocalAddrHandle dst,
                                CcuRemoteAddrHandle src, CcuVariableHandle len,
                                HcclDataType dataType, HcclReduceOp opType, CcuEventHandle event,
                                uint16_t mask);
CcuResult CcuWriteMemToMemReduce(ChannelHandle channel, CcuRemoteAddrHandle dst,
                                 CcuLocalAddrHandle src, CcuVariableHandle len,
                                 HcclDataType dataType, HcclReduceOp opType, CcuEventHandle event,
                                 uint16_t mask);

/* Folds `len` bytes of each of up to 8 consecutive buffers, in order, into the first. 16-bit floats
 * are summed in fp32. A sum may have a wider type, and then spills into the following buffers. */
CcuResult CcuLocalBufferReduce(CcuBufferHandle *buffers, uint32_t count, HcclDataType dataType,
                               HcclDataType outputDataType, HcclReduceOp opType,
                               CcuVariableHandle len, CcuEventHandle event, uint16_t mask);

/* Recording sets the flags of `mask`. A wait ends when all of them are set, and clears them. */

CcuResult CcuEventRecord(CcuEventHandle event, uint16_t mask);
CcuResult CcuEventWait(CcuEventHandle event, uint16_t mask);

/* Between the kernels of a device that use the same text. */
CcuResult CcuLocalNotifyRecord(const char *notifyTag, uint16_t mask);
CcuResult CcuLocalNotifyWait(const char *notifyTag, uint16_t mask);

/* A channel has 16 notifies at each end. */
CcuResult CcuNotifyRecord(ChannelHandle channel, uint32_t remoteNotifyIdx, uint16_t mask);
CcuResult CcuNotifyWait(ChannelHandle channel, uint32_t localNotifyIdx, uint16_t mask);

/* The value reaches the peer's channel variable before the flags are set. */
CcuResult CcuWriteVariableWithNotify(ChannelHandle channel, CcuVariableHandle variable,
                                     uint32_t remoteVarIdx, uint32_t remoteNotifyIdx,
                                     uint16_t mask);

/* Control flow. The parts of a construct have the same label, and constructs nest.
 * ccu_control_flow_macro.h has an easier way to write them. */

CcuResult CcuIfBegin(CcuVariableHandle variable, uint64_t immediate, CcuConditionType condType,
                     const char *label);
CcuResult CcuIfBeginVar(CcuVariableHandle lhs, CcuVariableHandle rhs, CcuConditionType condType,
                        const char *label);
CcuResult CcuIfElse(const char *label);
CcuResult CcuIfEnd(const char *label);

CcuResult CcuWhileBegin(CcuVariableHandle variable, uint64_t immediate, CcuConditionType condType,
                        const char *label);
CcuResult CcuWhileBeginVar(CcuVariableHandle lhs, CcuVariableHandle rhs, CcuConditionType condType,
                           const char *label);
CcuResult CcuWhileEnd(const char *label);

CcuResult CcuDoWhileBegin(const char *label);
CcuResult CcuDoWhileEnd(CcuVariableHandle variable, uint64_t immediate, CcuConditionType condType,
                        const char *label);
CcuResult CcuDoWhileEndVar(CcuVariableHandle lhs, CcuVariableHandle rhs, CcuConditionType condType,
                           const char *label);

/* For those macros. An `if` whose body is done stays open for an `else` until the next other call,
 * and a `do` whose body is done is pushed for the `while` that follows. NULL means there is none.
 */

void _CcuIfStackPush(const char *label);
void _CcuIfStackMarkBodyDone(void);
const char *_CcuIfStackPopForElse(void);
CcuResult CcuFlushPendingIfs(void);
void _CcuDoWhileStackPush(const char *label);
const char *_CcuDoWhileStackPopForWhile(void);

/* Whether the result is CCU_SUCCESS. Any other fails the registration: a macro cannot return it. */
bool _CcuInsist(CcuResult result);

/* For the C++ layer's own checks: fails as one of these calls would, with that cause and cure. */
CcuResult _CcuRefuse(CcuResult result, const char *reason);

/* Subroutines are recorded once, under any address that stands for them. Lookup gives 0 until then.
 * Neither a subroutine nor a loop's body can call one. */

CcuResult CcuFuncBlockLookup(const void *funcPtr, uint64_t *outHandle);
CcuResult CcuFuncBlockBegin(const void *funcPtr, uint64_t *outHandle);
CcuResult CcuFuncDefineInArg(uint64_t handle, CcuVariableHandle formal);
CcuResult CcuFuncBlockEnd(uint64_t handle);
CcuResult CcuFuncCall(uint64_t handle, const CcuVariableHandle *inArgs, uint32_t numIn);

/* A loop's body records no event or tag. It runs where a group that holds it is created, side by
 * side with the group's other loops and their copies. */

CcuResult CcuLoopCreate(CcuLoop *loop);
CcuResult _CcuLoopBodyEnter(CcuLoop loop);
CcuResult _CcuLoopBodyExit(CcuLoop loop);

CcuResult CcuLoopGroupCreate(CcuLoopGroup *group, uint32_t maxLoopNum,
                             const CcuLoopGroupConfig *config);
CcuResult CcuLoopGroupCreateCfg(CcuLoopGroup *group, uint32_t maxLoopNum,
                                const CcuLoopGroupCfg *cfg);
CcuResult CcuLoopGroupAddLoop(CcuLoopGroup group, CcuLoop loop, const CcuLoopConfig *config);
CcuResult CcuLoopGroupAddLoopCfg(CcuLoopGroup group, CcuLoop loop, const CcuLoopCfg *cfg);

/* The same figures, packed into variables.
 *   parallel:  47:41 how many of the loops run; 54:48 cloneLoopOffset; 61:55 cloneNum
 *   offset:    9:0 eventOffset; 20:10 ccuBufferOffset; 52:21 addrOffset
 *   loopParam: 12:0 iterNum; 44:13 addrOffset */
CcuResult CcuLoopGroupCreateFromVar(CcuLoopGroup *group, uint32_t maxLoopNum,
                                    CcuVariableHandle parallel, CcuVariableHandle offset);
CcuResult CcuLoopGroupAddLoopFromVar(CcuLoopGroup group, CcuLoop loop, CcuVariableHandle loopParam);

/* Both give CCU_E_NOT_SUPPORT. */
CcuResult CcuLoopGroupCreateFromVarV2(CcuLoopGroup *group, uint32_t maxLoopNum,
                                      CcuVariableHandle parallel, CcuVariableHandle offset,
                                      CcuVariableHandle varOffset);
CcuResult CcuLoopGroupAddLoopFromVarV2(CcuLoopGroup group, CcuLoop loop, CcuVariableHandle iterNum,
                                       CcuVariableHandle addrOffset, CcuVariableHandle ctxId);

#ifdef __cplusplus
}
#endif

#endif
