#include "api/hccl_launch.h"

#include "api/hccl_group.h"
#include "api/hccl_pedantic.h"
#include "base/paths.h"
#include "stream/aicpu.h"
#include "stream/callback.h"
#include "stream/device.h"

/* Blocking calls run on a stream of the thread's own, so that ranks which are threads and share a
 * device do not queue up behind each other. */
static pthread_key_t own_stream_key;

static void destroy_own_stream(void *stream)
{
    if (tutti_stream_revoke(stream, tutti_stream_handle(stream)))
        tutti_stream_destroy(stream);
}

static void make_key(void)
{
    pthread_key_create(&own_stream_key, destroy_own_stream);
}

static tutti_status find_own_stream(tutti_stream **stream)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, make_key);
    *stream = pthread_getspecific(own_stream_key);
    if (*stream)
        return TUTTI_OK;
    const tutti_status status = tutti_stream_create(TUTTI_NO_DEVICE, stream);
    if (status == TUTTI_OK)
        pthread_setspecific(own_stream_key, *stream);
    return status;
}

static tutti_status find_stream(aclrtStream handle, tutti_stream **stream)
{
    if (handle) {
        *stream = tutti_stream_find(handle);
        return *stream ? TUTTI_OK
                       : tutti_fail(HCCL_E_PARA,
                                    "stream %p is no stream, or has been destroyed; pass a live "
                                    "one, or NULL to make the call wait",
                                    handle);
    }
    /* To ACL, NULL is the default stream, so the call comes after what has been put there. */
    tutti_stream *earlier = tutti_device_default_stream_if_any();
    if (earlier && !tutti_stream_is_idle(earlier)) {
        if (tutti_callback_holds_a_stream())
            return tutti_fail(HCCL_E_NOT_SUPPORT,
                              "a callback must not wait for the default stream, which may be "
                              "waiting for it; make this call outside the callback");
        tutti_stream_wait(earlier, TUTTI_FOREVER);
    }
    return find_own_stream(stream);
}

static bool is_empty(const tutti_queue *queue)
{
    return queue->served == queue->issued;
}

/* For a blocking call from a callback. The earlier calls may be queued behind that. */
TUTTI_SLOW_PATH static tutti_status check_none_is_ahead(const tutti_comm *comm)
{
    const tutti_engine *engine = comm->engine;
    bool is_first = is_empty(&engine->calls);

    for (int peer = 0; peer < comm->size; peer++)
        is_first &= is_empty(&engine->sends[peer]) && is_empty(&engine->receives[peer]);
    if (is_first || tutti_group_is_open()) /* a group's own calls are in line already */
        return TUTTI_OK;
    return tutti_fail(HCCL_E_NOT_SUPPORT,
                      "a callback must not wait for the communicator's queued calls, which may be "
                      "waiting for it; make this call outside the callback, or on a communicator "
                      "of its own");
}

tutti_status tutti_target_open(tutti_target *target, HcclComm comm, aclrtStream stream)
{
    target->is_blocking = !stream;
    target->on_aicpu = false;
    tutti_status status = find_stream(stream, &target->stream);
    if (status == TUTTI_OK)
        status = tutti_comm_lock(comm, &target->comm);
    if (status != TUTTI_OK)
        return status;

    status = tutti_comm_status(target->comm);
    if (status == TUTTI_OK && target->comm->is_scrutinized)
        status = tutti_pedantic_check_stream(stream);
    if (status == TUTTI_OK && !stream && tutti_callback_holds_a_stream())
        status = check_none_is_ahead(target->comm);
    if (status != TUTTI_OK)
        tutti_comm_unlock(target->comm);
    return status;
}

bool tutti_target_is_idle(const tutti_target *target)
{
    return tutti_stream_is_idle(target->stream) && !tutti_stream_has_stopped(target->stream) &&
           !tutti_group_is_open();
}

tutti_status tutti_target_submit(const tutti_target *target, const tutti_task_kind *kind,
                                 const void *task, size_t bytes)
{
    if (tutti_group_is_open())
        return tutti_group_add_task(target, kind, task, bytes);
    if (target->on_aicpu)
        return tutti_aicpu_submit(target->stream, kind, task, bytes);
    return tutti_stream_submit(target->stream, kind, task, bytes);
}

tutti_status tutti_target_close(const tutti_target *target, tutti_status status)
{
    tutti_comm_unlock(target->comm);
    if (status != TUTTI_OK || !target->is_blocking || tutti_group_is_open())
        return status;
    tutti_stream_wait(target->stream, TUTTI_FOREVER);
    return tutti_stream_take_failure(target->stream);
}
