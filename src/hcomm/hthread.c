#include "hcomm/hthread_state.h"

#include "base/wait.h"
#include "hcomm/entity.h"
#include "stream/aicpu.h"

#include <inttypes.h>
#include <stdlib.h>

static void disown_threads(void);
static tutti_pool threads = TUTTI_POOL(tutti_hthread, "HCOMM threads", disown_threads);

/* What is in a ring at a fork is the parent's work. */
static void disown_threads(void)
{
    pthread_mutex_init(&threads.lock, NULL);
    for (tutti_hthread *thread; (thread = tutti_pool_next(&threads, NULL));)
        tutti_pool_revoke(&thread->pooled, tutti_pool_handle(&thread->pooled));
}

static tutti_status lock(ThreadHandle handle, tutti_hthread **thread)
{
    void *identity;
    const tutti_status status = tutti_entity_find(TUTTI_ENTITY_THREAD, handle, &identity);
    if (status != TUTTI_OK)
        return status;

    *thread = tutti_pool_find(&threads, identity);
    if (*thread) {
        tutti_take_lock(&(*thread)->filling);
        if (tutti_pool_find(&threads, identity)) /* or another has closed it meanwhile */
            return TUTTI_OK;
        tutti_unlock(&(*thread)->filling);
    }
    return tutti_fail(HCCL_E_PARA,
                      "the thread %#" PRIx64 " has been destroyed, or was made before a fork; pass "
                      "a live one",
                      handle);
}

static tutti_status unlock(tutti_hthread *thread, tutti_status status)
{
    tutti_unlock(&thread->filling);
    return status;
}

/* ---- Opening and closing ---- */

static tutti_status find_or_make_stream(tutti_hthread *thread)
{
    tutti_stream *stream;

    thread->owns_stream = !thread->spec.stream;
    if (!thread->owns_stream)
        return TUTTI_OK;
    const tutti_status status = tutti_stream_create(thread->spec.device, &stream);
    if (status == TUTTI_OK)
        thread->spec.stream = tutti_stream_handle(stream);
    return status;
}

/* The program can have its handle, and may have destroyed it already. */
static void destroy_stream(const void *handle)
{
    tutti_stream *stream = tutti_stream_find(handle);

    if (stream && tutti_stream_revoke(stream, handle))
        tutti_stream_destroy(stream);
}

static tutti_status set_up(tutti_hthread *thread)
{
    thread->ring = reallocarray(NULL, TUTTI_RING_SLOTS, sizeof *thread->ring);
    if (!thread->ring)
        return tutti_fail_memory("a thread's ring");
    tutti_status status = find_or_make_stream(thread);
    if (status != TUTTI_OK)
        goto free_ring;

    status = tutti_entity_create(TUTTI_ENTITY_THREAD, tutti_pool_publish(&thread->pooled),
                                 &thread->handle);
    if (status == TUTTI_OK)
        return TUTTI_OK;
    if (thread->owns_stream)
        destroy_stream(thread->spec.stream);
free_ring:
    free(thread->ring);
    return status;
}

tutti_status tutti_hthread_open(const tutti_hthread_spec *spec, ThreadHandle *handle)
{
    tutti_hthread *thread = tutti_pool_take(&threads);
    if (!thread)
        return HCCL_E_OOM;

    thread->spec = *spec;
    thread->notify_count = spec->notifies;
    thread->ended = thread->discarded = thread->appended = thread->launched = 0;
    thread->is_claimed = false;
    const tutti_status status = set_up(thread);
    if (status != TUTTI_OK) {
        tutti_pool_give_back(&threads, &thread->pooled);
        return status;
    }
    if (spec->engine)
        tutti_engine_hold(spec->engine);
    *handle = thread->handle;
    return TUTTI_OK;
}

/* The caller holds both locks. */
static void empty(tutti_hthread *thread)
{
    tutti_hthread_discard(thread, thread->appended);
    thread->launched = thread->appended;
    for (size_t i = 0; i < thread->notifies.count; i++)
        if (thread->notifies.at[i])
            tutti_notify_release(thread->notifies.at[i]);
    free((void *)thread->notifies.at);
    memset(&thread->notifies, 0, sizeof thread->notifies);
}

tutti_status tutti_hthread_close(ThreadHandle handle)
{
    tutti_hthread *thread;
    const tutti_status status = lock(handle, &thread);
    if (status != TUTTI_OK)
        return status;

    tutti_entity_destroy(thread->handle);
    tutti_take_lock(&thread->running);
    tutti_pool_revoke(&thread->pooled, tutti_pool_handle(&thread->pooled));
    empty(thread);
    tutti_unlock(&thread->running);
    tutti_unlock(&thread->filling);

    free(thread->ring);
    if (thread->owns_stream)
        destroy_stream(thread->spec.stream);
    if (thread->spec.engine)
        tutti_engine_release(thread->spec.engine);
    tutti_pool_give_back(&threads, &thread->pooled);
    tutti_wake();
    return TUTTI_OK;
}

/* The failures of the old engine are no concern of the new. */
static void reset_stream(const void *handle)
{
    tutti_stream *stream = tutti_stream_find(handle);
    const tutti_saved_message saved = tutti_message_save();

    if (stream) {
        tutti_stream_abort(stream);
        (void)tutti_stream_take_failure(stream);
    }
    tutti_message_restore(&saved);
}

tutti_status tutti_hthread_renew(ThreadHandle handle, tutti_engine *engine)
{
    tutti_hthread *thread;
    const tutti_status status = lock(handle, &thread);
    if (status != TUTTI_OK)
        return status;

    const tutti_hthread_spec old = thread->spec;
    const bool owns_stream = thread->owns_stream;
    tutti_engine_hold(engine);
    tutti_take_lock(&thread->running);
    empty(thread);
    thread->spec.engine = engine;
    tutti_unlock(&thread->running);
    tutti_unlock(&thread->filling);

    if (owns_stream)
        reset_stream(old.stream);
    tutti_engine_release(old.engine);
    return TUTTI_OK;
}

tutti_status tutti_hthread_describe(ThreadHandle handle, tutti_hthread_info *info)
{
    tutti_hthread *thread;
    const tutti_status status = lock(handle, &thread);
    if (status != TUTTI_OK)
        return status;

    *info = (tutti_hthread_info){.handle = thread->handle,
                                 .stream = thread->spec.stream,
                                 .notifies = thread->notify_count,
                                 .owns_stream = thread->owns_stream,
                                 .on_aicpu = thread->spec.on_aicpu,
                                 .has_communicator = thread->spec.engine != NULL};
    return unlock(thread, TUTTI_OK);
}

/* ---- Notifies ---- */

tutti_status tutti_hthread_grow(ThreadHandle handle, uint32_t count)
{
    tutti_hthread *thread;
    const tutti_status status = lock(handle, &thread);
    if (status != TUTTI_OK)
        return status;

    thread->notify_count = TUTTI_MAX(thread->notify_count, count);
    return unlock(thread, TUTTI_OK);
}

static tutti_status hold_notify(tutti_hthread *thread, uint32_t index, tutti_notify **notify)
{
    if (index >= thread->notify_count)
        return tutti_fail(HCCL_E_PARA,
                          "there is no notify %u, as the thread has %u, counted from 0; acquire it "
                          "with more",
                          index, thread->notify_count);
    while (thread->notifies.count <= index)
        if (!tutti_array_push(&thread->notifies, NULL))
            return tutti_fail_memory("a thread's notifies");

    tutti_notify **slot = &thread->notifies.at[index];
    const tutti_status status = *slot ? TUTTI_OK : tutti_notify_create(slot);
    if (status == TUTTI_OK)
        tutti_notify_hold(*notify = *slot);
    return status;
}

tutti_status tutti_hthread_notify(ThreadHandle handle, uint32_t index, tutti_notify **notify)
{
    tutti_hthread *thread;
    const tutti_status status = lock(handle, &thread);
    return status == TUTTI_OK ? unlock(thread, hold_notify(thread, index, notify)) : status;
}

/* ---- Filling the ring ---- */

static tutti_status find_stream(const tutti_hthread *thread, tutti_stream **stream)
{
    *stream = tutti_stream_find(thread->spec.stream);
    if (*stream)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA,
                      "the stream of the thread %#" PRIx64 " has been destroyed; acquire a thread "
                      "with a live one",
                      thread->handle);
}

static tutti_status append(tutti_hthread *thread, const tutti_ring_entry *entry,
                           tutti_receipt *receipt)
{
    tutti_stream *stream;
    tutti_status status = find_stream(thread, &stream);
    if (status == TUTTI_OK && thread->spec.engine)
        status = tutti_engine_status(thread->spec.engine);
    if (status != TUTTI_OK)
        return status;

    const uint64_t gathered = thread->appended - thread->launched;
    receipt->thread = thread->handle;
    if (gathered == HCOMM_RESOURCE_RTSQ_BATCH_SIZE)
        return HCCL_E_AGAIN;
    tutti_entry_hold(entry);
    thread->ring[thread->appended++ % TUTTI_RING_SLOTS] = *entry;

    /* On the program's stream, a late launch would let the program's own tasks pass. */
    receipt->can_wait = thread->owns_stream && gathered + 1 < HCOMM_RESOURCE_RTSQ_BATCH_SIZE;
    return TUTTI_OK;
}

tutti_status tutti_hthread_append(ThreadHandle handle, const tutti_ring_entry *entry,
                                  tutti_receipt *receipt)
{
    tutti_hthread *thread;
    const tutti_status status = lock(handle, &thread);
    return status == TUTTI_OK ? unlock(thread, append(thread, entry, receipt)) : status;
}

tutti_status tutti_hthread_launch(ThreadHandle handle)
{
    tutti_hthread *thread;
    tutti_stream *stream;
    tutti_status status = lock(handle, &thread);
    if (status != TUTTI_OK)
        return status;

    status = find_stream(thread, &stream);
    if (status != TUTTI_OK || thread->launched == thread->appended)
        return unlock(thread, status);
    if (thread->appended - thread->ended >= TUTTI_RING_DEPTH)
        return unlock(thread, HCCL_E_AGAIN);

    const tutti_doorbell bell = {thread, tutti_pool_handle(&thread->pooled), stream,
                                 thread->appended};
    thread->launched = thread->appended;
    status = (thread->spec.on_aicpu ? tutti_aicpu_submit : tutti_stream_submit)(
        stream, &tutti_doorbell_kind, &bell, sizeof bell);
    return unlock(thread, status);
}

tutti_status tutti_hthread_claim(ThreadHandle handle)
{
    tutti_hthread *thread;
    const tutti_status status = lock(handle, &thread);
    if (status != TUTTI_OK)
        return status;

    const bool was_claimed = thread->is_claimed;
    thread->is_claimed = true;
    return unlock(thread, was_claimed ? HCCL_E_AGAIN : TUTTI_OK);
}

void tutti_hthread_unclaim(ThreadHandle handle)
{
    tutti_hthread *thread;

    if (lock(handle, &thread) != TUTTI_OK)
        return;
    thread->is_claimed = false;
    tutti_unlock(&thread->filling);
}
