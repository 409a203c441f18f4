/* Getting HCOMM threads, from a communicator or without one. */
#include "api/hccl_check.h"
#include "hcomm/hthread.h"
#include "hcomm/threads.h"

#include <hccl/hccl_res.h>
#include <hcomm/hcomm_res.h>

enum { MOST_THREADS = 1000, MOST_NOTIFIES_WITHOUT_COMM = 64 };

static bool is_aicpu(CommEngine engine)
{
    return engine == COMM_ENGINE_AICPU || engine == COMM_ENGINE_AICPU_TS;
}

static bool is_cpu(CommEngine engine)
{
    return engine == COMM_ENGINE_CPU || engine == COMM_ENGINE_CPU_TS;
}

/* `choices` lack the prefix. */
static tutti_status check_engine(CommEngine engine, bool is_allowed, const char *choices)
{
    if (is_allowed)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA, "this call gives no threads of engine %d; pass COMM_ENGINE_%s",
                      (int)engine, choices);
}

static tutti_status check_list(const char *name, const void *threads, uint32_t count)
{
    if (!threads)
        return tutti_fail_null(name);
    if (count < 1 || count > MOST_THREADS)
        return tutti_fail(HCCL_E_PARA, "threadNum is %u; pass 1 to %d", count, MOST_THREADS);
    return TUTTI_OK;
}

/* ---- From a communicator ---- */

static tutti_status lock_threads(HcclComm handle, tutti_comm **comm, tutti_threads **threads)
{
    tutti_status status = tutti_comm_lock(handle, comm);
    if (status != TUTTI_OK)
        return status;

    status = tutti_threads_of(&(*comm)->resources, (*comm)->engine, (*comm)->device, threads);
    if (status != TUTTI_OK)
        tutti_comm_unlock(*comm);
    return status;
}

/* Each thread has `notifies`, unless there are configs. */
typedef struct request {
    CommEngine engine;
    uint32_t count, notifies;
    const ThreadConfig *configs;
} request;

static uint32_t notifies_of(const request *r, uint32_t thread)
{
    return r->configs ? r->configs[thread].notifyNumPerThread : r->notifies;
}

static tutti_status acquire_pooled(HcclComm handle, const request *r, ThreadHandle *handles)
{
    const tutti_thread_use use = is_aicpu(r->engine) ? TUTTI_USE_AICPU : TUTTI_USE_CPU;
    tutti_comm *comm;
    tutti_threads *threads;
    uint64_t notifies = 0;

    for (uint32_t i = 0; i < r->count; i++)
        notifies += notifies_of(r, i);
    if (notifies > TUTTI_MOST_NOTIFIES)
        return tutti_fail(HCCL_E_PARA,
                          "the threads would have %ju notifies, but a communicator can have %d; "
                          "ask for fewer",
                          (uintmax_t)notifies, TUTTI_MOST_NOTIFIES);
    tutti_status status = lock_threads(handle, &comm, &threads);
    if (status != TUTTI_OK)
        return status;

    const uint64_t first = tutti_threads_next_key(threads, use, r->count, notifies);
    for (uint32_t i = 0; i < r->count && status == TUTTI_OK; i++)
        status = tutti_threads_acquire(threads, use, first + i, notifies_of(r, i), &handles[i]);
    tutti_comm_unlock(comm);
    return status;
}

HcclResult HcclThreadAcquire(HcclComm comm, CommEngine engine, uint32_t threadNum,
                             uint32_t notifyNumPerThread, ThreadHandle *threads)
{
    tutti_status status =
        comm ? check_list("threads", threads, threadNum) : tutti_fail_null("comm");

    if (status == TUTTI_OK)
        status = check_engine(engine, is_cpu(engine) || is_aicpu(engine), "CPU_TS or _AICPU_TS");
    if (status != TUTTI_OK)
        return status;
    return acquire_pooled(comm, &(request){engine, threadNum, notifyNumPerThread, NULL}, threads);
}

static tutti_status check_configs(ThreadType type, const ThreadConfig *configs, uint32_t count)
{
    if (!configs)
        return tutti_fail_null("config");
    if (type != THREAD_TYPE_TS)
        return tutti_fail(HCCL_E_PARA, "there is no thread type %d; pass THREAD_TYPE_TS",
                          (int)type);
    for (uint32_t i = 0; i < count; i++)
        if (configs[i].header.magicWord != HCOMM_THREAD_CONFIG_MAGIC_WORD)
            return tutti_fail(HCCL_E_PARA,
                              "config %u is not initialized; call ThreadConfigInit for all %u", i,
                              count);
    return TUTTI_OK;
}

HcclResult HcclThreadAcquireWithConfig(HcclComm comm, CommEngine engine, uint32_t threadNum,
                                       ThreadType type, const ThreadConfig *config,
                                       ThreadHandle *threads)
{
    tutti_status status =
        comm ? check_list("threads", threads, threadNum) : tutti_fail_null("comm");

    if (status == TUTTI_OK)
        status = check_configs(type, config, threadNum);
    if (status == TUTTI_OK)
        status = check_engine(engine, engine == COMM_ENGINE_CPU || engine == COMM_ENGINE_AICPU,
                              "CPU or _AICPU");
    if (status != TUTTI_OK)
        return status;
    return acquire_pooled(comm, &(request){engine, threadNum, 0, config}, threads);
}

HcclResult HcclThreadAcquireWithStream(HcclComm comm, CommEngine engine, aclrtStream stream,
                                       uint32_t notifyNum, ThreadHandle *thread)
{
    tutti_comm *c;
    tutti_threads *threads;

    if (!comm || !stream || !thread)
        return tutti_fail_null(!comm ? "comm" : stream ? "thread" : "stream");
    if (!tutti_stream_find(stream))
        return tutti_fail(HCCL_E_PARA,
                          "stream %p is no stream, or has been destroyed; pass a live one", stream);
    tutti_status status =
        check_engine(engine, is_cpu(engine) || engine == COMM_ENGINE_CCU, "CPU, _CPU_TS or _CCU");
    if (status == TUTTI_OK)
        status = lock_threads(comm, &c, &threads);
    if (status != TUTTI_OK)
        return status;

    status = tutti_threads_acquire(threads, TUTTI_USE_STREAM, (uintptr_t)stream, notifyNum, thread);
    tutti_comm_unlock(c);
    return status;
}

HcclResult HcclDedicatedThreadAcquire(HcclComm comm, HcclDedicatedThreadType useType,
                                      uint32_t notifyNumPerThread, ThreadHandle *thread)
{
    tutti_comm *c;
    tutti_threads *threads;

    if (!comm || !thread)
        return tutti_fail_null(comm ? "thread" : "comm");
    if ((unsigned)useType > HCCL_DED_THREAD_TYPE_AICPU_ORDER_LAUNCH_DEVICE)
        return tutti_fail(HCCL_E_PARA,
                          "there is no dedicated thread %d; pass an HCCL_DED_THREAD_TYPE_ value",
                          (int)useType);
    tutti_status status = lock_threads(comm, &c, &threads);
    if (status != TUTTI_OK)
        return status;

    *thread = 0;
    if (useType == HCCL_DED_THREAD_TYPE_AICPU_LAUNCH ||
        (useType == HCCL_DED_THREAD_TYPE_AICPU_LAUNCH_GE &&
         tutti_threads_count(threads, TUTTI_USE_DEDICATED)))
        status = tutti_threads_acquire(threads, TUTTI_USE_DEDICATED, 0, notifyNumPerThread, thread);
    tutti_comm_unlock(c);
    return status;
}

static tutti_status check_comm(HcclComm handle)
{
    tutti_comm *comm;
    const tutti_status status = tutti_comm_lock(handle, &comm);

    if (status == TUTTI_OK)
        tutti_comm_unlock(comm);
    return status;
}

HcclResult HcclThreadExportToCommEngine(HcclComm comm, uint32_t threadNum,
                                        const ThreadHandle *threads, CommEngine dstCommEngine,
                                        ThreadHandle *exportedThreads)
{
    tutti_status status = exportedThreads ? check_comm(comm) : tutti_fail_null("exportedThreads");

    if (status == TUTTI_OK)
        status = check_list("threads", threads, threadNum);
    if (status == TUTTI_OK)
        status = check_engine(dstCommEngine, (unsigned)dstCommEngine <= COMM_ENGINE_CCU,
                              "CPU_TS, _AICPU_TS or another that exists");
    for (uint32_t i = 0; i < threadNum && status == TUTTI_OK; i++) {
        tutti_hthread_info info;
        status = tutti_hthread_describe(threads[i], &info);
        if (status == TUTTI_OK)
            exportedThreads[i] = info.handle;
    }
    return status;
}

HcclResult HcclThreadResGetInfo(HcclComm comm, ThreadHandle thread, ThreadResType resType,
                                uint32_t infoLen, void **info)
{
    const tutti_status status = check_comm(comm);
    return status == TUTTI_OK ? (HcclResult)HcommThreadResGetInfo(thread, resType, infoLen, info)
                              : status;
}

/* ---- Without one ---- */

HcommResult HcommThreadAlloc(CommEngine engine, uint32_t threadNum,
                             const uint32_t *notifyNumPerThread, ThreadHandle *threads)
{
    tutti_status status = notifyNumPerThread ? check_list("threads", threads, threadNum)
                                             : tutti_fail_null("notifyNumPerThread");

    if (status == TUTTI_OK)
        status = check_engine(engine, is_cpu(engine) || is_aicpu(engine),
                              "CPU, _CPU_TS, _AICPU or _AICPU_TS");
    if (status != TUTTI_OK)
        return status;
    if (*notifyNumPerThread > MOST_NOTIFIES_WITHOUT_COMM)
        return tutti_fail(HCCL_E_PARA, "such a thread cannot have %u notifies; ask for %d at most",
                          *notifyNumPerThread, MOST_NOTIFIES_WITHOUT_COMM);
    return tutti_threads_allocate(is_aicpu(engine), threadNum, *notifyNumPerThread, threads);
}

HcommResult HcommThreadFree(const ThreadHandle *threads, uint32_t threadNum)
{
    if (!threads)
        return tutti_fail_null("threads");
    if (!threadNum)
        return tutti_fail(HCCL_E_PARA, "threadNum is 0; pass how many threads there are");

    tutti_status status = TUTTI_OK;
    for (uint32_t i = 0; i < threadNum && status == TUTTI_OK; i++)
        status = tutti_threads_free(threads[i]);
    return status;
}

HcommResult HcommThreadResGetInfo(ThreadHandle thread, ThreadResType resType, uint32_t infoLen,
                                  void **info)
{
    tutti_hthread_info found;
    const tutti_status status =
        info ? tutti_hthread_describe(thread, &found) : tutti_fail_null("info");
    if (status != TUTTI_OK)
        return status;

    if (resType != THREAD_RES_TYPE_STREAM || infoLen != sizeof(ThreadResTypeStream))
        return tutti_fail(HCCL_E_PARA,
                          "a thread has no resource of type %d and %u bytes; pass "
                          "THREAD_RES_TYPE_STREAM and sizeof(aclrtStream)",
                          (int)resType, infoLen);
    *info = found.stream;
    return HCCL_SUCCESS;
}
