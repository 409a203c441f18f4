/* The numbers, layouts and signatures that programs built for CANN 9.2 rely on, on LP64. This only
 * has to compile, as C and as C++; interface.test sees to that. */
#include <hccl/hccl.h>
#include <hccl/hccl_sym_win.h>
#include <hcomm/hcomm_res.h>

#include <assert.h>

#define IS(name, value) static_assert((name) == (value), #name " is " #value)
#define MEMBER(type, name, offset, bytes) \
    IS(offsetof(type, name), offset);     \
    IS(sizeof(((type *)0)->name), bytes)

IS(HCCL_SUCCESS, 0);
IS(HCCL_E_PARA, 1);
IS(HCCL_E_PTR, 2);
IS(HCCL_E_MEMORY, 3);
IS(HCCL_E_INTERNAL, 4);
IS(HCCL_E_NOT_SUPPORT, 5);
IS(HCCL_E_NOT_FOUND, 6);
IS(HCCL_E_UNAVAIL, 7);
IS(HCCL_E_SYSCALL, 8);
IS(HCCL_E_TIMEOUT, 9);
IS(HCCL_E_OPEN_FILE_FAILURE, 10);
IS(HCCL_E_TCP_CONNECT, 11);
IS(HCCL_E_ROCE_CONNECT, 12);
IS(HCCL_E_TCP_TRANSFER, 13);
IS(HCCL_E_ROCE_TRANSFER, 14);
IS(HCCL_E_RUNTIME, 15);
IS(HCCL_E_DRV, 16);
IS(HCCL_E_PROFILING, 17);
IS(HCCL_E_CCE, 18);
IS(HCCL_E_NETWORK, 19);
IS(HCCL_E_AGAIN, 20);
IS(HCCL_E_REMOTE, 21);
IS(HCCL_E_SUSPENDING, 22);
IS(HCCL_E_OPRETRY_FAIL, 23);
IS(HCCL_E_OOM, 24);
IS(HCCL_E_IN_STATUS, 1041);
IS(HCCL_E_RESERVED, 1042);

IS(HCCL_DATA_TYPE_INT8, 0);
IS(HCCL_DATA_TYPE_INT16, 1);
IS(HCCL_DATA_TYPE_INT32, 2);
IS(HCCL_DATA_TYPE_FP16, 3);
IS(HCCL_DATA_TYPE_FP32, 4);
IS(HCCL_DATA_TYPE_INT64, 5);
IS(HCCL_DATA_TYPE_UINT64, 6);
IS(HCCL_DATA_TYPE_UINT8, 7);
IS(HCCL_DATA_TYPE_UINT16, 8);
IS(HCCL_DATA_TYPE_UINT32, 9);
IS(HCCL_DATA_TYPE_FP64, 10);
IS(HCCL_DATA_TYPE_BFP16, 11);
IS(HCCL_DATA_TYPE_INT128, 12);
IS(HCCL_DATA_TYPE_HIF8, 14);
IS(HCCL_DATA_TYPE_FP8E4M3, 15);
IS(HCCL_DATA_TYPE_FP8E5M2, 16);
IS(HCCL_DATA_TYPE_FP8E8M0, 17);
IS(HCCL_DATA_TYPE_RESERVED, 255);
IS(sizeof(HcclDataType), 4);

IS(HCCL_REDUCE_SUM, 0);
IS(HCCL_REDUCE_PROD, 1);
IS(HCCL_REDUCE_MAX, 2);
IS(HCCL_REDUCE_MIN, 3);
IS(HCCL_REDUCE_RESERVED, 255);
IS(sizeof(HcclReduceOp), 4);

IS(HCCL_SEND, 0);
IS(HCCL_RECV, 1);
IS(HCCL_SEND_RECV_RESERVED, 2);
IS(sizeof(HcclSendRecvType), 4);

IS(HCCL_DETERMINISTIC, 0);
IS(HCCL_CONFIG_RESERVED, 1);
IS(sizeof(HcclConfig), 4);

IS(HCCL_CMD_INVALID, 0);
IS(HCCL_CMD_BROADCAST, 1);
IS(HCCL_CMD_ALLREDUCE, 2);
IS(HCCL_CMD_REDUCE, 3);
IS(HCCL_CMD_SEND, 4);
IS(HCCL_CMD_RECEIVE, 5);
IS(HCCL_CMD_ALLGATHER, 6);
IS(HCCL_CMD_REDUCE_SCATTER, 7);
IS(HCCL_CMD_ALLTOALLV, 8);
IS(HCCL_CMD_ALLTOALLVC, 9);
IS(HCCL_CMD_ALLTOALL, 10);
IS(HCCL_CMD_GATHER, 11);
IS(HCCL_CMD_SCATTER, 12);
IS(HCCL_CMD_BATCH_SEND_RECV, 13);
IS(HCCL_CMD_BATCH_PUT, 14);
IS(HCCL_CMD_BATCH_GET, 15);
IS(HCCL_CMD_ALLGATHER_V, 16);
IS(HCCL_CMD_REDUCE_SCATTER_V, 17);
IS(HCCL_CMD_BATCH_WRITE, 18);
IS(HCCL_CMD_HALF_ALLTOALLV, 20);
IS(HCCL_CMD_ALL, 21);
IS(HCCL_CMD_FINALIZE, 100);
IS(HCCL_CMD_INTER_GROUP_SYNC, 101);
IS(HCCL_CMD_INIT, 102);
IS(HCCL_CMD_BARRIER, 103);
IS(HCCL_CMD_MAX, 104);
IS(sizeof(HcclCMDType), 4);

IS(HCCL_COMM_CONFIG_BUFFER_SIZE, 0);
IS(HCCL_COMM_CONFIG_DETERMINISTIC, 1);
IS(HCCL_COMM_CONFIG_COMM_NAME, 2);
IS(HCCL_COMM_CONFIG_OP_EXPANSION_MODE, 3);
IS(HCCL_COMM_CONFIG_SUPPORT_INIT_BY_ENV, 4);
IS(HCCL_COMM_CONFIG_WORLD_RANKID, 5);
IS(HCCL_COMM_CONFIG_JOBID, 6);
IS(HCCL_COMM_CONFIG_ACLGRAPH_ZEROCOPY_ENABLE, 7);
IS(HCCL_COMM_CONFIG_EXEC_TIMEOUT, 8);
IS(HCCL_COMM_CONFIG_ALGO, 9);
IS(HCCL_COMM_CONFIG_RETRY, 10);
IS(HCCL_COMM_CONFIG_BUFFER_NAME, 11);
IS(HCCL_COMM_CONFIG_RESERVED, 12);
IS(sizeof(HcclCommConfigCapability), 4);

IS(HCCL_COMM_STATUS_READY, 0);
IS(HCCL_COMM_STATUS_SUSPENDING, 1);
IS(HCCL_COMM_STATUS_INVALID, 254);
IS(HCCL_COMM_STATUS_RESERVED, 255);
IS(sizeof(HcclCommStatus), 4);

IS(HCCL_COMM_STATE_PHASE_INVALID, -1);
IS(HCCL_COMM_STATE_PHASE_DESTROY_PRE, 0);
IS(HCCL_COMM_STATE_PHASE_DESTROY_POST, 1);
IS(HCCL_COMM_STATE_PHASE_RESUME_PRE, 2);
IS(HCCL_COMM_STATE_PHASE_RESUME_POST, 3);
IS(sizeof(HcclCommStatePhase), 4);

IS(HCCL_OP_EXPANSION_MODE_INVALID, -1);
IS(HCCL_OP_EXPANSION_MODE_AI_CPU, 0);
IS(HCCL_OP_EXPANSION_MODE_AIV, 1);
IS(HCCL_OP_EXPANSION_MODE_HOST, 2);
IS(HCCL_OP_EXPANSION_MODE_HOST_TS, 3);
IS(HCCL_OP_EXPANSION_MODE_CCU_MS, 4);
IS(HCCL_OP_EXPANSION_MODE_CCU_SCHED, 5);
IS(HCCL_OP_EXPANSION_AIV_ONLY, 6);
IS(sizeof(HcclOpExpansionMode), 4);

IS(HCCL_CONFIG_TYPE_INVALID, -1);
IS(HCCL_CONFIG_TYPE_OP_EXPANSION_MODE, 0);
IS(HCCL_CONFIG_TYPE_HCCL_ALGO, 1);
IS(sizeof(HcclConfigType), 4);
IS(sizeof(HcclConfigTypeOpExpansionMode), 4);

IS(HCCL_ROOT_INFO_BYTES, 4108);
IS(COMM_NAME_MAX_LENGTH, 128);
IS(BUFFER_NAME_MAX_LENGTH, 128);
IS(UDI_MAX_LENGTH, 128);
IS(HCCL_COMM_ALGO_MAX_LENGTH, 1600);
IS(HCCL_COMM_RETRY_ENABLE_MAX_LENGTH, 50);
IS(HCCL_COMM_RETRY_PARAMS_MAX_LENGTH, 128);
IS(HCCL_COMM_CONFIG_INFO_BYTES, 24);
IS(HCCL_COMM_CONFIG_MAGIC_WORD, 0xf0f0f0f0);
IS(HCCL_COMM_CONFIG_VERSION, 11);
IS(HCCL_COMM_DEFAULT_BUFFSIZE, 200);
IS(HCCL_COMM_DEFAULT_DETERMINISTIC, 0);
IS(HCCL_COMM_DEFAULT_OP_EXPANSION_MODE, 0);
IS(HCCL_DEFAULT_SYMMETRIC_MEMORY_STRIDE, 16);
IS(HCCL_COMM_BUFFSIZE_CONFIG_NOT_SET, 0xffffffff);
IS(HCCL_COMM_DETERMINISTIC_CONFIG_NOT_SET, 0xffffffff);
IS(HCCL_COMM_TRAFFIC_CLASS_CONFIG_NOT_SET, 0xffffffff);
IS(HCCL_COMM_SERVICE_LEVEL_CONFIG_NOT_SET, 0xffffffff);
IS(HCCL_COMM_QOS_CONFIG_NOT_SET, 0xffffffff);
IS(HCCL_COMM_SQ_DEPTH_CONFIG_NOT_SET, 0xffffffff);
IS(HCCL_COMM_EXECTIMEOUT_CONFIG_NOT_SET, -1);

#ifdef __cplusplus /* where they are objects, not macros */
IS(sizeof &::HCCL_ROOT_INFO_BYTES, sizeof(void *));
IS(sizeof ::HCCL_DEFAULT_SYMMETRIC_MEMORY_STRIDE, 8);
struct own_scope {
    enum { COMM_NAME_MAX_LENGTH, UDI_MAX_LENGTH };
};
#endif

#ifdef __LP64__
IS(sizeof(HcclComm) + sizeof(HcclConn) + sizeof(HcclCommSymWindow), 24);
IS(sizeof(struct HcclRootInfoDef), 4108);
MEMBER(HcclRootInfo, internal, 0, 4108);
IS(sizeof(union HcclConfigValue), 4);
MEMBER(HcclConfigValue, value, 0, 4);

IS(sizeof(struct HcclSendRecvItemDef), 32);
MEMBER(HcclSendRecvItem, sendRecvType, 0, 4);
MEMBER(HcclSendRecvItem, buf, 8, 8);
MEMBER(HcclSendRecvItem, count, 16, 8);
MEMBER(HcclSendRecvItem, dataType, 24, 4);
MEMBER(HcclSendRecvItem, remoteRank, 28, 4);

IS(sizeof(struct HcclCommConfigDef), 2248);
MEMBER(HcclCommConfig, reserved, 0, 24);
MEMBER(HcclCommConfig, hcclBufferSize, 24, 4);
MEMBER(HcclCommConfig, hcclDeterministic, 28, 4);
MEMBER(HcclCommConfig, hcclCommName, 32, 128);
MEMBER(HcclCommConfig, hcclUdi, 160, 128);
MEMBER(HcclCommConfig, hcclOpExpansionMode, 288, 4);
MEMBER(HcclCommConfig, hcclRdmaTrafficClass, 292, 4);
MEMBER(HcclCommConfig, hcclRdmaServiceLevel, 296, 4);
MEMBER(HcclCommConfig, hcclWorldRankID, 300, 4);
MEMBER(HcclCommConfig, hcclJobID, 304, 8);
MEMBER(HcclCommConfig, aclGraphZeroCopyEnable, 312, 1);
MEMBER(HcclCommConfig, hcclExecTimeOut, 316, 4);
MEMBER(HcclCommConfig, hcclAlgo, 320, 1600);
MEMBER(HcclCommConfig, hcclRetryEnable, 1920, 50);
MEMBER(HcclCommConfig, hcclRetryParams, 1970, 128);
MEMBER(HcclCommConfig, hcclBufferName, 2098, 128);
MEMBER(HcclCommConfig, hcclQos, 2228, 4);
MEMBER(HcclCommConfig, hcclSymWinMaxMemSizePerRank, 2232, 8);
MEMBER(HcclCommConfig, hcclChannelSqDepth, 2240, 4);
#endif

/* C refuses a second declaration that differs from the first. */
#ifndef __cplusplus
HcclResult HcclAllReduce(void *, void *, uint64_t, HcclDataType, HcclReduceOp, HcclComm,
                         aclrtStream);
HcclResult HcclBroadcast(void *, uint64_t, HcclDataType, uint32_t, HcclComm, aclrtStream);
HcclResult HcclReduce(void *, void *, uint64_t, HcclDataType, HcclReduceOp, uint32_t, HcclComm,
                      aclrtStream);
HcclResult HcclScatter(void *, void *, uint64_t, HcclDataType, uint32_t, HcclComm, aclrtStream);
HcclResult HcclAllGather(void *, void *, uint64_t, HcclDataType, HcclComm, aclrtStream);
HcclResult HcclAllGatherV(void *, uint64_t, void *, const void *, const void *, HcclDataType,
                          HcclComm, aclrtStream);
HcclResult HcclReduceScatter(void *, void *, uint64_t, HcclDataType, HcclReduceOp, HcclComm,
                             aclrtStream);
HcclResult HcclReduceScatterV(void *, const void *, const void *, void *, uint64_t, HcclDataType,
                              HcclReduceOp, HcclComm, aclrtStream);
HcclResult HcclAlltoAll(const void *, uint64_t, HcclDataType, const void *, uint64_t, HcclDataType,
                        HcclComm, aclrtStream);
HcclResult HcclAlltoAllV(const void *, const void *, const void *, HcclDataType, const void *,
                         const void *, const void *, HcclDataType, HcclComm, aclrtStream);
HcclResult HcclAlltoAllVC(const void *, const void *, HcclDataType, const void *, HcclDataType,
                          HcclComm, aclrtStream);
HcclResult HcclSend(void *, uint64_t, HcclDataType, uint32_t, HcclComm, aclrtStream);
HcclResult HcclRecv(void *, uint64_t, HcclDataType, uint32_t, HcclComm, aclrtStream);
HcclResult HcclBatchSendRecv(HcclSendRecvItem *, uint32_t, HcclComm, aclrtStream);
HcclResult HcclGetRootInfo(HcclRootInfo *);
HcclResult HcclCommInitRootInfo(uint32_t, const HcclRootInfo *, uint32_t, HcclComm *);
HcclResult HcclCommInitRootInfoConfig(uint32_t, const HcclRootInfo *, uint32_t,
                                      const HcclCommConfig *, HcclComm *);
HcclResult HcclCommInitClusterInfo(const char *, uint32_t, HcclComm *);
HcclResult HcclCommInitClusterInfoConfig(const char *, uint32_t, HcclCommConfig *, HcclComm *);
HcclResult HcclCommInitAll(uint32_t, int32_t *, HcclComm *);
HcclResult HcclCreateSubCommConfig(HcclComm *, uint32_t, uint32_t *, uint64_t, uint32_t,
                                   HcclCommConfig *, HcclComm *);
HcclResult HcclCommDestroy(HcclComm);
HcclResult HcclGetRankSize(HcclComm, uint32_t *);
HcclResult HcclGetRankId(HcclComm, uint32_t *);
HcclResult HcclGetCommName(HcclComm, char *);
HcclResult HcclCommGetHandleWithName(const char *, HcclComm *);
HcclResult HcclBarrier(HcclComm, aclrtStream);
HcclResult HcclGetCommAsyncError(HcclComm, HcclResult *);
const char *HcclGetErrorString(HcclResult);
uint32_t HcclGetCommConfigCapability(void);
HcclResult HcclSetConfig(HcclConfig, HcclConfigValue);
HcclResult HcclGetConfig(HcclConfig, HcclConfigValue *);
HcclResult HcclConfigGetInfo(HcclComm, HcclConfigType, uint32_t, void *);
HcclResult HcclCommSuspend(HcclComm);
HcclResult HcclCommResume(HcclComm);
HcclResult HcclCommGetStatus(const char *, HcclCommStatus *);
HcclResult HcclCommRegCommStateCallback(const char *, HcclCommStateCallback, void *);
HcclResult HcclCommWorkingDevNicSet(HcclComm, uint32_t *, bool *, uint32_t);
HcclResult HcclGroupStart(void);
HcclResult HcclGroupEnd(void);
HcclResult HcclGroupStatusGet(bool *);
HcclResult HcclCommSetMemoryRange(HcclComm, void *, size_t, size_t, uint64_t);
HcclResult HcclCommUnsetMemoryRange(HcclComm, void *);
HcclResult HcclCommActivateCommMemory(HcclComm, void *, size_t, size_t, aclrtDrvMemHandle,
                                      uint64_t);
HcclResult HcclCommDeactivateCommMemory(HcclComm, void *);
HcclResult HcclCommSymWinRegister(HcclComm, void *, uint64_t, HcclCommSymWindow *, uint32_t);
HcclResult HcclCommSymWinDeregister(HcclCommSymWindow);
HcclResult HcclCommSymWinGet(HcclComm, void *, size_t, HcclCommSymWindow *, size_t *);
HcclResult HcclSymWinGetPeerPointer(HcclCommSymWindow, size_t, uint32_t, void **);
HcommResult HcommMemAlloc(void **, size_t);
HcommResult HcommMemFree(void *);
#endif
