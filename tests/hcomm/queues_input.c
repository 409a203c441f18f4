/* What the calls on a thread refuse. */
#include "queues.h"

#include <hcomm/hcomm_res_entity_defs.h>

#include <math.h>

/* The call is the promise. */
#define REFUSES(call, code, words) tap_fails(call, code, words, "refused: " #call)

static void test_allocation(void)
{
    const uint32_t counts[] = {64, 65};
    ThreadHandle threads[2];
    void *stream;

    REFUSES(HcommThreadAlloc(COMM_ENGINE_AIV, 1, counts, threads), HCCL_E_PARA, "engine 4");
    REFUSES(HcommThreadAlloc(COMM_ENGINE_CPU, 0, counts, threads), HCCL_E_PARA, "1 to 1000");
    REFUSES(HcommThreadAlloc(COMM_ENGINE_CPU, 1001, counts, threads), HCCL_E_PARA, "1 to 1000");
    REFUSES(HcommThreadAlloc(COMM_ENGINE_CPU, 1, counts + 1, threads), HCCL_E_PARA, "64");
    REFUSES(HcommThreadAlloc(COMM_ENGINE_CPU, 1, NULL, threads), HCCL_E_PTR, "notifyNumPerThread");
    REFUSES(HcommThreadAlloc(COMM_ENGINE_CPU, 1, counts, NULL), HCCL_E_PTR, "threads");

    tap_is(HcommThreadAlloc(COMM_ENGINE_AICPU, 2, counts, threads), 0,
           "only the first count is read");
    tap_is(HcommThreadNotifyRecordOnThread(threads[0], threads[1], 63), 0, "it is every thread's");
    REFUSES(HcommThreadNotifyRecordOnThread(threads[0], threads[1], 64), HCCL_E_PARA, "notify 64");
    REFUSES(HcommThreadNotifyWaitOnThread(threads[0], 64, 1), HCCL_E_PARA, "notify 64");
    REFUSES(HcommThreadResGetInfo(threads[0], THREAD_RES_TYPE_STREAM, 4, &stream), HCCL_E_PARA,
            "sizeof");
    MUST(HcommThreadFree(threads, 2));
    REFUSES(HcommThreadFree(threads, 2), HCCL_E_PARA, "destroyed");
    REFUSES(HcommThreadJoin(threads[1], 1), HCCL_E_PARA, "destroyed");
}

static int32_t use(const ThreadEntity *record)
{
    static int32_t counter;
    return add_one((uintptr_t)record, &counter);
}

static void test_handles(ThreadHandle thread)
{
    const ThreadEntity *real = (const ThreadEntity *)(uintptr_t)thread;
    ThreadEntity copy = *real;

    tap_ok(real->abiHeader.magicWord == 0x0fcf0f6f && real->abiHeader.version == 0 &&
               real->abiHeader.size == 256 && sizeof copy == 256,
           "a handle is the address of a record with a header");
    copy.abiHeader.size = 257;
    tap_is(use(&copy), 0, "a larger size passes");
    copy.abiHeader.size = 255;
    tap_fails(use(&copy), HCCL_E_PARA, "size 255", "a smaller one does not");
    copy = *real;
    copy.abiHeader.version++;
    tap_fails(use(&copy), HCCL_E_PARA, "version 1", "nor another version");
    copy = *real;
    copy.abiHeader.magicWord = HCOMM_RESOURCE_CHANNEL_MAGIC_WORD;
    tap_fails(use(&copy), HCCL_E_PARA, "magic word", "nor a channel");
    tap_fails(use(&(ThreadEntity){.abiHeader = real->abiHeader}), HCCL_E_PTR, "no queue",
              "nor a record with no queue");
    REFUSES(HcommThreadJoin(0, 1), HCCL_E_PTR, "is 0");
    REFUSES(HcommThreadJoin(7, 1), HCCL_E_PARA, "no thread");
    REFUSES(HcommLocalCopyOnThread(0, NULL, NULL, 0), HCCL_E_PTR, "is 0");
    tap_is(HcommFenceOnThread(0), 0, "a flush needs no thread");
}

static void test_operands(ThreadHandle t)
{
    const HcommDataType fp32 = HCOMM_DATA_TYPE_FP32;
    const HcommReduceOp sum = HCOMM_REDUCE_SUM;
    float x[8];
    bool is_hit;

    REFUSES(HcommLocalCopyOnThread(t, NULL, x, 1), HCCL_E_PTR, "dst");
    REFUSES(HcommLocalCopyOnThread(t, x, NULL, 1), HCCL_E_PTR, "src");
    REFUSES(HcommLocalReduceOnThread(t, x, x + 1, 2, fp32, sum), HCCL_E_PARA, "overlap");
    REFUSES(HcommLocalReduceOnThread(t, x, x, UINT64_MAX / 2, fp32, sum), HCCL_E_PARA, "count");
    REFUSES(HcommLocalReduceOnThread(t, x, x, 1, HCOMM_DATA_TYPE_RESERVED, sum), HCCL_E_NOT_SUPPORT,
            "255");
    REFUSES(HcommLocalReduceOnThread(t, x, x, 1, fp32, HCOMM_REDUCE_RESERVED), HCCL_E_NOT_SUPPORT,
            "255");
    REFUSES(HcommLocalReduceOnThread(t, x, x, 1, HCOMM_DATA_TYPE_INT128, sum), HCCL_E_NOT_SUPPORT,
            "int128");
    REFUSES(HcommSetNotifyWaitTimeOut(NAN), HCCL_E_PARA, "timeOut");
    REFUSES(HcommSetNotifyWaitTimeOut(-1), HCCL_E_PARA, "timeOut");
    REFUSES(HcommThreadResAcquireTimeOut(5e9F), HCCL_E_PARA, "timeOut");
    REFUSES(HcommAicpuTsTaskCacheLookup(NULL, &is_hit), HCCL_E_PTR, "tag");
    REFUSES(HcommAicpuTsTaskCacheStart("tag", NULL, NULL, 1), HCCL_E_PTR, "addrs");
}

void test_bad_input(void)
{
    const ThreadHandle thread = new_thread(COMM_ENGINE_AICPU_TS);

    test_allocation();
    test_handles(thread);
    test_operands(thread);
    tap_is(join(thread), 0, "a refused call leaves no failure behind");
    MUST(aclrtDestroyStream(stream_of(thread)));
    tap_fails(HcommThreadNotifyWaitOnThread(thread, 0, 1), HCCL_E_PARA, "stream",
              "a thread whose stream is destroyed takes no task");
    free_thread(thread);
}
