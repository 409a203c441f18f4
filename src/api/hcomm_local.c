/* The data plane, as far as it needs no channel. */
#include "api/hccl_check.h"
#include "hcomm/hthread.h"
#include "hcomm/local.h"
#include "hcomm/memory.h"
#include "hcomm/task_cache.h"

#include <hcomm/hcomm_primitives_expt.h>

#include <inttypes.h>

/* ---- Copying and reducing ---- */

static tutti_status check_buffer(const char *name, const void *buffer, size_t bytes)
{
    const tutti_status status = tutti_check_buffer(name, buffer, bytes);
    return status == TUTTI_OK && bytes ? tutti_check_mapped(name, buffer) : status;
}

static tutti_status check_buffers(const void *dst, const void *src, size_t bytes)
{
    const tutti_status status = check_buffer("dst", dst, bytes);
    return status == TUTTI_OK ? check_buffer("src", src, bytes) : status;
}

int32_t HcommLocalCopyOnThread(ThreadHandle thread, void *dst, const void *src, uint64_t len)
{
    const tutti_status status = check_buffers(dst, src, len);
    return status == TUTTI_OK ? tutti_submit_copy(thread, dst, src, len) : status;
}

static tutti_status check_apart(uintptr_t dst, uintptr_t src, size_t bytes)
{
    if (dst == src || (dst - src >= bytes && src - dst >= bytes))
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA, "dst and src of a reduction overlap in part; keep them apart");
}

int32_t HcommLocalReduceOnThread(ThreadHandle thread, void *dst, const void *src, uint64_t count,
                                 HcommDataType dataType, HcommReduceOp reduceOp)
{
    const tutti_type *type;
    tutti_status status = tutti_check_type((HcclDataType)dataType, &type);

    if (status == TUTTI_OK)
        status = tutti_check_reduction(type, (HcclReduceOp)reduceOp);
    if (status == TUTTI_OK)
        status = tutti_check_count(count);
    if (status == TUTTI_OK)
        status = check_buffers(dst, src, count * type->bytes);
    if (status == TUTTI_OK)
        status = check_apart((uintptr_t)dst, (uintptr_t)src, count * type->bytes);
    if (status != TUTTI_OK)
        return status;
    return tutti_submit_reduce(thread, dst, src, count * type->bytes, (HcclDataType)dataType,
                               (HcclReduceOp)reduceOp);
}

/* All memory is coherent, so what has arrived needs only to be ordered. */
int32_t HcommFenceOnThread(ThreadHandle thread)
{
    (void)thread;
    atomic_thread_fence(memory_order_seq_cst);
    return HCCL_SUCCESS;
}

/* ---- Notifies ---- */

int32_t HcommThreadNotifyRecordOnThread(ThreadHandle thread, ThreadHandle dstThread,
                                        uint32_t dstNotifyIdx)
{
    tutti_notify *notify;
    tutti_status status = tutti_hthread_notify(dstThread, dstNotifyIdx, &notify);
    if (status != TUTTI_OK)
        return status;

    status = tutti_submit_record(thread, notify);
    tutti_notify_release(notify);
    return status;
}

int32_t HcommThreadNotifyWaitOnThread(ThreadHandle thread, uint32_t notifyIdx, uint32_t timeOut)
{
    tutti_notify *notify;
    tutti_status status = tutti_hthread_notify(thread, notifyIdx, &notify);
    if (status != TUTTI_OK)
        return status;

    status = tutti_submit_wait(thread, notify, (tutti_notify_name){notifyIdx, false}, timeOut);
    tutti_notify_release(notify);
    return status;
}

int32_t HcommThreadNotifyWaitOnThreadWithDefaultTimeout(ThreadHandle thread, uint32_t notifyIdx)
{
    return HcommThreadNotifyWaitOnThread(thread, notifyIdx, tutti_notify_timeout());
}

static tutti_status find_acl_notify(ThreadHandle thread, uint64_t id, tutti_notify **notify)
{
    const tutti_status status = tutti_submit_nothing(thread);
    if (status != TUTTI_OK)
        return status;

    *notify = tutti_notify_with_id(id);
    if (*notify)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA,
                      "no notify has the id %" PRIu64 "; pass what aclrtGetNotifyId gives for a "
                      "live one",
                      id);
}

int32_t HcommAclrtNotifyRecordOnThread(ThreadHandle thread, uint64_t dstNotifyId)
{
    tutti_notify *notify;
    const tutti_status status = find_acl_notify(thread, dstNotifyId, &notify);
    return status == TUTTI_OK ? tutti_submit_record(thread, notify) : status;
}

int32_t HcommAclrtNotifyWaitOnThread(ThreadHandle thread, uint64_t notifyId, uint32_t timeOut)
{
    const tutti_notify_name name = {(uint32_t)notifyId, true};
    tutti_notify *notify;
    const tutti_status status = find_acl_notify(thread, notifyId, &notify);
    return status == TUTTI_OK ? tutti_submit_wait(thread, notify, name, timeOut) : status;
}

int32_t HcommThreadJoin(ThreadHandle thread, uint32_t timeout)
{
    return tutti_submit_and_join(thread, timeout * TUTTI_SECOND);
}

/* ---- The caller's state ---- */

static tutti_status set_timeout(void (*set)(uint32_t seconds), float seconds)
{
    if (!(seconds >= 0 && (double)seconds <= UINT32_MAX))
        return tutti_fail(HCCL_E_PARA, "timeOut is %g; pass 1 to %u seconds, or 0 for no limit",
                          (double)seconds, UINT32_MAX);
    set((uint32_t)seconds);
    return TUTTI_OK;
}

int32_t HcommSetNotifyWaitTimeOut(float timeOut)
{
    return set_timeout(tutti_set_notify_timeout, timeOut);
}

int32_t HcommThreadResAcquireTimeOut(float timeOut)
{
    return set_timeout(tutti_set_queue_timeout, timeOut);
}

int32_t HcommBatchModeStart(const char *batchTag)
{
    return tutti_batch_start(batchTag);
}

int32_t HcommBatchModeEnd(const char *batchTag)
{
    return tutti_batch_end(batchTag);
}

/* ---- The task cache ---- */

static tutti_status check_ranges(const char *tag, const tutti_ranges *ranges)
{
    tutti_status status = tag ? TUTTI_OK : tutti_fail_null("tag");

    if (ranges->count && (!ranges->starts || !ranges->bytes))
        return tutti_fail_null(ranges->starts ? "sizes" : "addrs");
    for (uint64_t i = 0; i < ranges->count && status == TUTTI_OK; i++)
        status = tutti_check_buffer("one of addrs", ranges->starts[i], ranges->bytes[i]);
    return status;
}

HcommResult HcommAicpuTsTaskCacheLookup(const char *tag, bool *isHit)
{
    if (!tag || !isHit)
        return tutti_fail_null(tag ? "isHit" : "tag");
    *isHit = tutti_task_cache_look_up(tag);
    return HCCL_SUCCESS;
}

HcommResult HcommAicpuTsTaskCacheStart(const char *tag, void **addrs, uint64_t *sizes,
                                       uint64_t count)
{
    const tutti_ranges ranges = {addrs, sizes, count};
    const tutti_status status = check_ranges(tag, &ranges);
    return status == TUTTI_OK ? tutti_task_cache_start(tag, &ranges) : status;
}

HcommResult HcommAicpuTsTaskCacheEnd(const char *tag)
{
    return tag ? tutti_task_cache_end(tag) : tutti_fail_null("tag");
}

HcommResult HcommAicpuTsTaskCacheExecute(const char *tag, void **addrs, uint64_t *sizes,
                                         uint64_t count)
{
    const tutti_ranges ranges = {addrs, sizes, count};
    const tutti_status status = check_ranges(tag, &ranges);
    return status == TUTTI_OK ? tutti_task_cache_execute(tag, &ranges) : status;
}

HcommResult HcommAicpuTsTaskCacheClear(const char *tag)
{
    if (!tag)
        return tutti_fail_null("tag");
    tutti_task_cache_clear(tag);
    return HCCL_SUCCESS;
}
