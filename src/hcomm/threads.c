#include "hcomm/threads.h"

#include "base/array.h"
#include "base/settings.h"
#include "hcomm/hthread.h"
#include "hcomm/task_cache.h"
#include "stream/device.h"

#include <inttypes.h>
#include <stdlib.h>

/* Whoever waits looks at every stream, so a pool stops growing unasked at this size. */
enum { AMPLE_THREADS = 256 };

typedef struct member {
    tutti_thread_use use;
    uint64_t key;
    uint32_t notifies;
    ThreadHandle handle;
} member;

struct tutti_threads {
    tutti_resource resource;
    tutti_engine *engine;
    int device;
    uint64_t notifies;
    TUTTI_ARRAY(member) members;
};

static tutti_status close_thread(ThreadHandle handle)
{
    const tutti_status status = tutti_hthread_close(handle);

    tutti_task_cache_forget(handle);
    return status;
}

/* ---- As a resource ---- */

static void stop(tutti_resource *resource)
{
    tutti_threads *threads = (tutti_threads *)resource;

    while (threads->members.count)
        (void)close_thread(threads->members.at[--threads->members.count].handle);
}

static void destroy(tutti_resource *resource)
{
    free(((tutti_threads *)resource)->members.at);
    free(resource);
}

static void resume(tutti_resource *resource, tutti_engine *engine)
{
    tutti_threads *threads = (tutti_threads *)resource;

    threads->engine = engine;
    for (size_t i = 0; i < threads->members.count; i++) {
        tutti_task_cache_forget(threads->members.at[i].handle);
        (void)tutti_hthread_renew(threads->members.at[i].handle, engine);
    }
}

tutti_status tutti_threads_of(tutti_resources *resources, tutti_engine *engine, int device,
                              tutti_threads **result)
{
    static const tutti_resource_kind kind = {destroy, stop, resume};

    *result = tutti_resources_find(resources, &kind);
    if (*result)
        return TUTTI_OK;

    tutti_threads *threads = malloc(sizeof *threads);
    if (!threads)
        return tutti_fail_memory("a communicator's threads");
    *threads = (tutti_threads){.engine = engine, .device = device};
    tutti_resources_add(resources, &threads->resource, &kind);
    *result = threads;
    return TUTTI_OK;
}

/* ---- Acquiring ---- */

static member *find(const tutti_threads *threads, tutti_thread_use use, uint64_t key)
{
    for (size_t i = 0; i < threads->members.count; i++)
        if (threads->members.at[i].use == use && threads->members.at[i].key == key)
            return &threads->members.at[i];
    return NULL;
}

/* A program may wrap a new stream for each call, and destroy it afterwards. */
static void close_orphans(tutti_threads *threads)
{
    for (size_t i = threads->members.count; i-- > 0;) {
        member *m = &threads->members.at[i];
        if (m->use != TUTTI_USE_STREAM || tutti_stream_find((void *)(uintptr_t)m->key))
            continue;
        (void)close_thread(m->handle);
        threads->notifies -= m->notifies;
        *m = threads->members.at[--threads->members.count];
    }
}

static tutti_status add(tutti_threads *threads, tutti_thread_use use, uint64_t key, member **added)
{
    const tutti_hthread_spec spec = {
        .engine = threads->engine,
        .kernels = threads->engine->spec.kernels,
        .stream = use == TUTTI_USE_STREAM ? (void *)(uintptr_t)key : NULL,
        .device = threads->device,
        .on_aicpu = use != TUTTI_USE_CPU && use != TUTTI_USE_STREAM,
    };

    if (!tutti_array_reserve(&threads->members, threads->members.count + 1))
        return tutti_fail_memory("a communicator's threads");
    *added = &threads->members.at[threads->members.count];
    **added = (member){.use = use, .key = key};
    const tutti_status status = tutti_hthread_open(&spec, &(*added)->handle);
    threads->members.count += status == TUTTI_OK;
    return status;
}

tutti_status tutti_threads_acquire(tutti_threads *threads, tutti_thread_use use, uint64_t key,
                                   uint32_t notifies, ThreadHandle *handle)
{
    member *m = find(threads, use, key);
    if (!m && use == TUTTI_USE_STREAM)
        close_orphans(threads);

    const uint32_t more = notifies - TUTTI_MIN(notifies, m ? m->notifies : 0);
    if (notifies >= TUTTI_MOST_NOTIFIES || threads->notifies + more > TUTTI_MOST_NOTIFIES)
        return tutti_fail(HCCL_E_PARA,
                          "a thread cannot have %u notifies, as one can have %d and a communicator "
                          "%d, of which %" PRIu64 " are taken; ask for fewer",
                          notifies, TUTTI_MOST_NOTIFIES - 1, TUTTI_MOST_NOTIFIES,
                          threads->notifies);
    const tutti_status status = m ? TUTTI_OK : add(threads, use, key, &m);
    if (status != TUTTI_OK)
        return status;

    m->notifies += more;
    threads->notifies += more;
    *handle = m->handle;
    return tutti_hthread_grow(m->handle, notifies);
}

size_t tutti_threads_count(const tutti_threads *threads, tutti_thread_use use)
{
    size_t count = 0;

    for (size_t i = 0; i < threads->members.count; i++)
        count += threads->members.at[i].use == use;
    return count;
}

/* Half of the notifies are kept for the threads that cannot be shared. */
uint64_t tutti_threads_next_key(const tutti_threads *threads, tutti_thread_use use, uint32_t count,
                                uint64_t notifies_in_all)
{
    const size_t pooled = tutti_threads_count(threads, use);
    const bool has_room = pooled + count <= AMPLE_THREADS &&
                          threads->notifies + notifies_in_all <= TUTTI_MOST_NOTIFIES / 2;

    return has_room ? pooled : 0;
}

/* ---- Threads of no communicator ---- */

tutti_status tutti_threads_allocate(bool on_aicpu, uint32_t count, uint32_t notifies,
                                    ThreadHandle *handles)
{
    tutti_hthread_spec spec = {
        .device = tutti_device_in_use(), .on_aicpu = on_aicpu, .notifies = notifies};
    tutti_settings settings;
    uint32_t made = 0;

    tutti_status status = tutti_settings_read(&settings);
    if (status == TUTTI_OK)
        status = tutti_kernels_find(settings.isa, &spec.kernels);
    while (status == TUTTI_OK && made < count) {
        status = tutti_hthread_open(&spec, &handles[made]);
        made += status == TUTTI_OK;
    }
    while (status != TUTTI_OK && made > 0)
        (void)tutti_hthread_close(handles[--made]);
    return status;
}

tutti_status tutti_threads_free(ThreadHandle handle)
{
    tutti_hthread_info info;
    const tutti_status status = tutti_hthread_describe(handle, &info);
    if (status != TUTTI_OK)
        return status;

    if (info.has_communicator)
        return tutti_fail(HCCL_E_PARA,
                          "the thread %#" PRIx64 " belongs to a communicator, and ends with it; "
                          "free only what HcommThreadAlloc gave",
                          handle);
    return close_thread(info.handle);
}
