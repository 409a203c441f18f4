/* hccl_res.h - a communicator's threads, memory and contexts, for those who write operators.
 *
 * The communicator owns whatever these calls return, until it is destroyed.
 */
#ifndef HCCL_RES_H_
#define HCCL_RES_H_

#include <hccl/hccl_channel.h>
#include <hccl/hccl_types.h>
#include <hcomm/hcomm_res_defs.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HCCL_RES_TAG_MAX_LEN 255U

/* ---- Threads ----
 *
 * A thread has up to 65535 notifies, and a communicator 65536 in all. The tasks of an AICPU thread
 * are run by the AICPU engine, and those of the others as a stream's are. */

typedef enum {
    HCCL_DED_THREAD_TYPE_INVALID = -1,
    HCCL_DED_THREAD_TYPE_AICPU_LAUNCH = 0,
    HCCL_DED_THREAD_TYPE_AICPU_LAUNCH_GE = 1,
    HCCL_DED_THREAD_TYPE_AICPU_ORDER_LAUNCH_OPBASE = 2,
    HCCL_DED_THREAD_TYPE_AICPU_ORDER_LAUNCH_ACLGRAPH = 3,
    HCCL_DED_THREAD_TYPE_AICPU_ORDER_LAUNCH_GE = 4,
    HCCL_DED_THREAD_TYPE_AICPU_ORDER_LAUNCH_DEVICE = 5
} HcclDedicatedThreadType;

/* For COMM_ENGINE_CPU_TS or COMM_ENGINE_AICPU_TS. The threads are new, unless that would give the
 * engine over 256, or the communicator over 32768 notifies. Then they are the engine's first. */
HcclResult HcclThreadAcquire(HcclComm comm, CommEngine engine, uint32_t threadNum,
                             uint32_t notifyNumPerThread, ThreadHandle *threads);

/* The same with a config for each, for COMM_ENGINE_CPU or COMM_ENGINE_AICPU. */
HcclResult HcclThreadAcquireWithConfig(HcclComm comm, CommEngine engine, uint32_t threadNum,
                                       ThreadType type, const ThreadConfig *config,
                                       ThreadHandle *threads);

/* A thread whose tasks are ordered with the stream's others. The same stream gives the same thread,
 * with as many notifies as were ever asked for. */
HcclResult HcclThreadAcquireWithStream(HcclComm comm, CommEngine engine, aclrtStream stream,
                                       uint32_t notifyNum, ThreadHandle *thread);

/* AICPU_LAUNCH is one thread for each communicator, which AICPU_LAUNCH_GE gives only if it exists.
 * The other types are never needed, and give 0. */
HcclResult HcclDedicatedThreadAcquire(HcclComm comm, HcclDedicatedThreadType useType,
                                      uint32_t notifyNumPerThread, ThreadHandle *thread);

/* Every engine can use every handle, so this gives the same ones. */
HcclResult HcclThreadExportToCommEngine(HcclComm comm, uint32_t threadNum,
                                        const ThreadHandle *threads, CommEngine dstCommEngine,
                                        ThreadHandle *exportedThreads);

/* Stores the thread's stream in *info. `infoLen` is sizeof(aclrtStream). */
HcclResult HcclThreadResGetInfo(HcclComm comm, ThreadHandle thread, ThreadResType resType,
                                uint32_t infoLen, void **info);

/* ---- Contexts: zeroed blocks, found by tag and engine. A NULL tag is a tag of its own. ---- */

HcclResult HcclEngineCtxCreate(HcclComm comm, const char *ctxTag, CommEngine engine, uint64_t size,
                               void **ctx);

/* HCCL_E_NOT_FOUND, which is not logged, if there is none. */
HcclResult HcclEngineCtxGet(HcclComm comm, const char *ctxTag, CommEngine engine, void **ctx,
                            uint64_t *size);

HcclResult HcclEngineCtxCopy(HcclComm comm, CommEngine engine, const char *ctxTag,
                             const void *srcCtx, uint64_t size, uint64_t dstCtxOffset);
HcclResult HcclEngineCtxDestroy(HcclComm comm, const char *ctxTag, CommEngine engine);

/* Finds the workspace of that tag, whose size must be *size, or makes it. `memTag` and `newCreated`
 * may be NULL. */
HcclResult HcclDevMemAcquire(HcclComm comm, const char *memTag, uint64_t *size, void **addr,
                             bool *newCreated);

#ifdef __cplusplus
}
#endif

#endif
