#include "hcomm/submit.h"

#include "base/array.h"
#include "base/hash.h"
#include "base/wait.h"
#include "hcomm/hthread.h"
#include "hcomm/task_cache.h"

#include <stdlib.h>

enum { DEFAULT_NOTIFY_TIMEOUT = 1836, DEFAULT_QUEUE_TIMEOUT = 1856 };

static _Thread_local uint32_t notify_timeout = DEFAULT_NOTIFY_TIMEOUT;
static _Thread_local uint32_t queue_timeout = DEFAULT_QUEUE_TIMEOUT;

static _Thread_local struct {
    bool is_open;
    uint64_t tag_hash;
    TUTTI_ARRAY(ThreadHandle) threads; /* that it may have left entries in */
} batch;

uint32_t tutti_notify_timeout(void)
{
    return notify_timeout;
}

void tutti_set_notify_timeout(uint32_t seconds)
{
    notify_timeout = seconds;
}

void tutti_set_queue_timeout(uint32_t seconds)
{
    queue_timeout = seconds;
}

void tutti_reset_timeouts(void)
{
    notify_timeout = DEFAULT_NOTIFY_TIMEOUT;
    queue_timeout = DEFAULT_QUEUE_TIMEOUT;
}

/* A thread that fails stays on the list, for the end of the batch to report. */
static void launch_what_fits(void)
{
    for (size_t i = batch.threads.count; i-- > 0;)
        if (tutti_hthread_launch(batch.threads.at[i]) == TUTTI_OK)
            batch.threads.at[i] = batch.threads.at[--batch.threads.count];
}

/* A full ring may be waiting for a record that the batch still holds back in another thread. */
static tutti_status launch(ThreadHandle thread)
{
    tutti_status status = tutti_hthread_launch(thread);
    if (status != HCCL_E_AGAIN)
        return status;

    const tutti_time deadline =
        queue_timeout ? tutti_deadline(queue_timeout * TUTTI_SECOND) : TUTTI_FOREVER;
    tutti_waiter waiter = {0};
    for (bool in_time = true; in_time && status == HCCL_E_AGAIN;) {
        launch_what_fits();
        in_time = tutti_streams_advance() == TUTTI_MOVED ? tutti_waiter_restart(&waiter, deadline)
                                                         : tutti_wait(&waiter, deadline);
        status = tutti_hthread_launch(thread);
    }
    if (status != HCCL_E_AGAIN)
        return status;
    return tutti_fail(HCCL_E_TIMEOUT,
                      "a thread's queue of %d tasks has stayed full for %u s; queue the record "
                      "that it waits for earlier, or allow more with HcommThreadResAcquireTimeOut",
                      TUTTI_RING_DEPTH, queue_timeout);
}

/* False if the launch cannot be put off. */
static bool put_off(const tutti_receipt *receipt)
{
    if (!batch.is_open || !receipt->can_wait)
        return false;
    for (size_t i = batch.threads.count; i-- > 0;)
        if (batch.threads.at[i] == receipt->thread)
            return true;
    return tutti_array_push(&batch.threads, receipt->thread);
}

tutti_status tutti_submit(ThreadHandle thread, const tutti_ring_entry *entry)
{
    tutti_receipt receipt;
    tutti_status status;

    /* A whole batch is left behind by a launch that has timed out. */
    while ((status = tutti_hthread_append(thread, entry, &receipt)) == HCCL_E_AGAIN &&
           (status = launch(thread)) == TUTTI_OK)
        continue;
    if (status == TUTTI_OK && !put_off(&receipt))
        status = launch(thread);

    if (status == TUTTI_OK)
        tutti_task_cache_note(receipt.thread, entry);
    else
        tutti_task_cache_spoil();
    return status;
}

tutti_status tutti_submit_nothing(ThreadHandle thread)
{
    tutti_hthread_info info;
    return tutti_hthread_describe(thread, &info);
}

/* ---- Joining ---- */

static tutti_status fail_to_join(uint32_t seconds)
{
    return tutti_fail_quietly(HCCL_E_TIMEOUT, "the thread is still busy after %u s; join it again",
                              seconds);
}

static tutti_status await(tutti_stream *stream, tutti_time deadline, tutti_time timeout)
{
    const unsigned aborts = tutti_stream_aborts(stream);

    if (!tutti_stream_wait(stream, deadline))
        return fail_to_join((uint32_t)(timeout / TUTTI_SECOND));
    const tutti_status status = tutti_stream_take_failure(stream);
    if (status == TUTTI_OK && tutti_stream_aborts(stream) != aborts)
        return tutti_fail(HCCL_E_SUSPENDING, "the thread's tasks were discarded, as it was "
                                             "destroyed or its stream aborted; queue them again");
    return status;
}

tutti_status tutti_submit_and_join(ThreadHandle thread, tutti_time timeout)
{
    const tutti_time deadline = tutti_deadline(timeout);
    tutti_hthread_info info;
    tutti_status status = tutti_hthread_describe(thread, &info);

    /* If the ring is full, what gathers behind it has room once the stream has been awaited. */
    for (bool is_launched = false; status == TUTTI_OK && !is_launched;) {
        launch_what_fits();
        status = tutti_hthread_launch(thread);
        is_launched = status == TUTTI_OK;

        tutti_stream *stream = tutti_stream_find(info.stream);
        if (stream && (is_launched || status == HCCL_E_AGAIN))
            status = await(stream, deadline, timeout);
    }
    return status;
}

/* ---- Batch mode ---- */

static uint64_t hash_of(const char *tag)
{
    return tutti_hash_text(TUTTI_HASH_START, tag ? tag : "");
}

bool tutti_batch_is_open(void)
{
    return batch.is_open;
}

tutti_status tutti_batch_start(const char *tag)
{
    if (batch.is_open)
        return tutti_fail(HCCL_E_PARA, "this thread has a batch open, and batches do not nest; "
                                       "call HcommBatchModeEnd first");
    batch.is_open = true;
    batch.tag_hash = hash_of(tag);
    return TUTTI_OK;
}

tutti_status tutti_batch_close(void)
{
    tutti_failure first;

    first.status = TUTTI_OK;
    while (batch.threads.count) {
        const ThreadHandle thread = batch.threads.at[0];
        batch.threads.at[0] = batch.threads.at[--batch.threads.count];

        const tutti_status status = launch(thread);
        if (status != TUTTI_OK && first.status == TUTTI_OK)
            tutti_failure_keep(&first, status);
    }
    free(batch.threads.at);
    memset(&batch, 0, sizeof batch);
    return first.status == TUTTI_OK ? TUTTI_OK : tutti_failure_raise(&first);
}

tutti_status tutti_batch_end(const char *tag)
{
    if (!batch.is_open)
        return tutti_fail(HCCL_E_PARA,
                          "this thread has no batch to end; call HcommBatchModeStart first");
    if (hash_of(tag) != batch.tag_hash)
        return tutti_fail(HCCL_E_PARA,
                          "the open batch has not the tag \"%.200s\"; pass what it started with",
                          tag ? tag : "");
    return tutti_batch_close();
}
