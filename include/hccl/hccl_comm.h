/* hccl_comm.h - making, asking and destroying communicators.
 *
 * A rank is a process or a thread. After a failure, tutti_last_error() gives cause and cure.
 */
#ifndef HCCL_COMM_H_
#define HCCL_COMM_H_

#include <acl/acl.h>
#include <hccl/hccl_launch.h>
#include <hccl/hccl_res.h>
#include <hccl/hccl_types.h>

#include <arpa/inet.h> /* programs written for CANN count on getting it from here */
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* HcclCommConfig numbers the modes differently. */
typedef enum {
    HCCL_OP_EXPANSION_MODE_INVALID = -1,
    HCCL_OP_EXPANSION_MODE_AI_CPU = 0,
    HCCL_OP_EXPANSION_MODE_AIV = 1,
    HCCL_OP_EXPANSION_MODE_HOST = 2,
    HCCL_OP_EXPANSION_MODE_HOST_TS = 3,
    HCCL_OP_EXPANSION_MODE_CCU_MS = 4,
    HCCL_OP_EXPANSION_MODE_CCU_SCHED = 5,
    HCCL_OP_EXPANSION_AIV_ONLY = 6
} HcclOpExpansionMode;

typedef HcclOpExpansionMode HcclConfigTypeOpExpansionMode;

typedef enum {
    HCCL_CONFIG_TYPE_INVALID = -1,
    HCCL_CONFIG_TYPE_OP_EXPANSION_MODE = 0,
    HCCL_CONFIG_TYPE_HCCL_ALGO = 1
} HcclConfigType;

/* Leaves every option unset. */
static inline void HcclCommConfigInit(HcclCommConfig *config)
{
    const struct {
        uint64_t size;
        uint32_t magic, version;
    } header = {sizeof *config, HCCL_COMM_CONFIG_MAGIC_WORD, HCCL_COMM_CONFIG_VERSION};

    if (!config)
        return;
    memset(config, 0, sizeof *config);
    memcpy(config->reserved, &header, sizeof header);
    config->hcclBufferSize = HCCL_COMM_BUFFSIZE_CONFIG_NOT_SET;
    config->hcclDeterministic = HCCL_COMM_DETERMINISTIC_CONFIG_NOT_SET;
    config->hcclRdmaTrafficClass = HCCL_COMM_TRAFFIC_CLASS_CONFIG_NOT_SET;
    config->hcclRdmaServiceLevel = HCCL_COMM_SERVICE_LEVEL_CONFIG_NOT_SET;
    config->hcclExecTimeOut = HCCL_COMM_EXECTIMEOUT_CONFIG_NOT_SET;
    config->hcclQos = HCCL_COMM_QOS_CONFIG_NOT_SET;
    config->hcclSymWinMaxMemSizePerRank = HCCL_DEFAULT_SYMMETRIC_MEMORY_STRIDE;
    config->hcclChannelSqDepth = HCCL_COMM_SQ_DEPTH_CONFIG_NOT_SET;
}

/* Opens a meeting place for one communicator. Call it once, and hand the result to every rank. */
HcclResult HcclGetRootInfo(HcclRootInfo *rootInfo);

/* Returns when all nRanks ranks have arrived, or after HCCL_CONNECT_TIMEOUT. */
HcclResult HcclCommInitRootInfo(uint32_t nRanks, const HcclRootInfo *rootInfo, uint32_t rank,
                                HcclComm *comm);
HcclResult HcclCommInitRootInfoConfig(uint32_t nRanks, const HcclRootInfo *rootInfo, uint32_t rank,
                                      const HcclCommConfig *config, HcclComm *comm);

/* Joins as `rank` of the rank table in the file clusterInfo. Unless the config names it, the
 * communicator is "hccl_world_group"; a name that exists already is HCCL_E_UNAVAIL. */
HcclResult HcclCommInitClusterInfo(const char *clusterInfo, uint32_t rank, HcclComm *comm);
HcclResult HcclCommInitClusterInfoConfig(const char *clusterInfo, uint32_t rank,
                                         HcclCommConfig *config, HcclComm *comm);

/* Makes all ranks in this process: comms[i] is rank i, on devices[i]. */
HcclResult HcclCommInitAll(uint32_t ndev, int32_t *devices, HcclComm *comms);

/* Makes a communicator of some ranks of *comm, and waits for none of them. rankIds[k] is the rank
 * of *comm that becomes rank k, and subCommRankId is the caller's k. Members pass the same list, id
 * and config. Others need not call, or pass NULL and 0xFFFFFFFF, which leaves *subComm as it is. */
HcclResult HcclCreateSubCommConfig(HcclComm *comm, uint32_t rankNum, uint32_t *rankIds,
                                   uint64_t subCommId, uint32_t subCommRankId,
                                   HcclCommConfig *config, HcclComm *subComm);

/* Waits for no peer. Calls that are still queued fail. */
HcclResult HcclCommDestroy(HcclComm comm);

HcclResult HcclGetRankSize(HcclComm comm, uint32_t *rankSize);
HcclResult HcclGetRankId(HcclComm comm, uint32_t *rank);

/* commName has room for COMM_NAME_MAX_LENGTH bytes. */
HcclResult HcclGetCommName(HcclComm comm, char *commName);

/* Looks on the thread's device, or on all if it has set none. An unknown name is HCCL_E_PARA. */
HcclResult HcclCommGetHandleWithName(const char *commName, HcclComm *comm);

/* Stores one of these in the infoLen bytes at `info`:
 * - an HcclOpExpansionMode, which must fill them. It is HOST if no mode was set;
 * - the algConfig in force, padded with zeros. That needs HCCL_COMM_ALGO_MAX_LENGTH at least. */
HcclResult HcclConfigGetInfo(HcclComm comm, HcclConfigType cfgType, uint32_t infoLen, void *info);

/* Checks its arguments and changes nothing, as no rank has a backup NIC. */
HcclResult HcclCommWorkingDevNicSet(HcclComm comm, uint32_t *ranks, bool *useBackup,
                                    uint32_t nRanks);

/* Stores the failure that has stopped the communicator, or HCCL_SUCCESS. */
HcclResult HcclGetCommAsyncError(HcclComm comm, HcclResult *asyncError);

/* Suspending fails the queued calls, and refuses new ones with HCCL_E_SUSPENDING. Once every rank
 * has suspended and resumed, the communicator works again, even if a failure had stopped it.
 * Neither waits. */
HcclResult HcclCommSuspend(HcclComm comm);
HcclResult HcclCommResume(HcclComm comm);

/* commId is the communicator's name. One that has stopped for a failure is INVALID. */
HcclResult HcclCommGetStatus(const char *commId, HcclCommStatus *status);

/* Has `cb` called before and after each HcclCommDestroy and HcclCommResume of this process, in the
 * order of the names. A name has 1 to 159 bytes, and replaces its earlier callback. The first
 * failure of a callback becomes the call's result, but holds nothing up. */
HcclResult HcclCommRegCommStateCallback(const char *regName, HcclCommStateCallback cb, void *args);

/* Holds the stream until the stream of every rank has come this far. */
HcclResult HcclBarrier(HcclComm comm, aclrtStream stream);

/* A thread's calls between these two are launched together at the outermost end, and those on one
 * stream then advance side by side, so none may use the result of another. A communicator that is
 * made in a group exists after its end. */
HcclResult HcclGroupStart(void);
HcclResult HcclGroupEnd(void);
HcclResult HcclGroupStatusGet(bool *isGroupEnabled);

/* HCCL_DETERMINISTIC, as hcclDeterministic, for this process's communicators, present and future.
 * Setting it does nothing while the variable of that name is set. Other keys do nothing. */
HcclResult HcclSetConfig(HcclConfig config, HcclConfigValue configValue);
HcclResult HcclGetConfig(HcclConfig config, HcclConfigValue *configValue);

const char *HcclGetErrorString(HcclResult code);

/* Every HcclCommConfigCapability below the result is understood. */
uint32_t HcclGetCommConfigCapability(void);

/* ---- Zero-copy ranges. They belong to the process, and no call waits for a peer. ----
 *
 * Peers on the host can read all that aclrtMapMem has mapped in place, active or not. Sizes are in
 * bytes; `alignment`, `offset` and `flags` must be 0. */

/* The range lies in one of aclrtReserveMemAddress, and overlaps no other. It lasts until it is
 * unset, which needs all of it inactive. Once `comm` is destroyed, a new range may replace it. */
HcclResult HcclCommSetMemoryRange(HcclComm comm, void *baseVirPtr, size_t size, size_t alignment,
                                  uint64_t flags);
HcclResult HcclCommUnsetMemoryRange(HcclComm comm, void *baseVirPtr);

/* `handle` must be mapped at these bytes, which lie in a range and overlap no active ones. */
HcclResult HcclCommActivateCommMemory(HcclComm comm, void *virPtr, size_t size, size_t offset,
                                      aclrtDrvMemHandle handle, uint64_t flags);
HcclResult HcclCommDeactivateCommMemory(HcclComm comm, void *virPtr);

/* ---- Symmetric windows. <hccl/hccl_sym_win.h> gives pointers into the peers'. ---- */

/* A collective call that waits for all ranks, outside a group. All pass the same size, in bytes,
 * and a flag of 1. The window lasts until it is deregistered, or `comm` is destroyed. */
HcclResult HcclCommSymWinRegister(HcclComm comm, void *addr, uint64_t size,
                                  HcclCommSymWindow *winHandle, uint32_t flag);

/* Waits for no peer, and frees none of the program's memory. */
HcclResult HcclCommSymWinDeregister(HcclCommSymWindow winHandle);

/* Finds a window that holds the `size` bytes at `ptr`, and where in it they start. If there is
 * none, the handle is NULL and the result HCCL_E_NOT_FOUND. */
HcclResult HcclCommSymWinGet(HcclComm comm, void *ptr, size_t size, HcclCommSymWindow *winHandle,
                             size_t *offset);

#ifdef __cplusplus
}
#endif

#endif
