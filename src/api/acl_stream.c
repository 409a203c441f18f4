/* acl_stream.c - the entry points for streams. */
#include "api/acl_check.h"
#include "base/paths.h"
#include "base/pedantic.h"
#include "stream/device.h"

aclError aclrtCreateStream(aclrtStream *stream)
{
    if (!stream)
        return tutti_acl_fail_null("stream");
    const aclError error = tutti_acl_check_context();
    if (error)
        return error;

    tutti_stream *created;
    const tutti_status status = tutti_device_create_stream(&created);
    if (status == TUTTI_OK)
        *stream = tutti_stream_handle(created);
    return tutti_acl_result(status);
}

aclError aclrtCreateStreamWithConfig(aclrtStream *stream, uint32_t priority, uint32_t flag)
{
    (void)priority;
    (void)flag;
    return aclrtCreateStream(stream);
}

/* For the calls that do not apply to a default stream. */
static aclError find_created(aclrtStream handle, tutti_stream **stream)
{
    if (!handle)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "the stream is NULL; pass one from aclrtCreateStream");
    const aclError error = tutti_acl_find_stream(handle, stream);
    if (!error && tutti_stream_role_of(*stream)->is_default)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "the stream is a default one; pass one from aclrtCreateStream");
    return error;
}

static aclError destroy(aclrtStream handle, bool wait)
{
    tutti_stream *stream;
    aclError error = find_created(handle, &stream);
    if (!error && wait)
        error = tutti_acl_check_waiter();
    if (error)
        return error;

    if (wait)
        tutti_stream_wait(stream, TUTTI_FOREVER);
    return tutti_device_destroy_stream(handle) ? ACL_SUCCESS
                                               : tutti_acl_fail_handle("stream", handle);
}

aclError aclrtDestroyStream(aclrtStream stream)
{
    return destroy(stream, true);
}

aclError aclrtDestroyStreamForce(aclrtStream stream)
{
    return destroy(stream, false);
}

/* For the calls that ask about tasks, of which a capturing stream runs none. */
static aclError find_running(aclrtStream handle, tutti_stream **stream)
{
    const aclError error = tutti_acl_find_stream(handle, stream);
    return error ? error : tutti_acl_check_not_capturing(*stream);
}

TUTTI_FAST_PATH static aclError synchronize(aclrtStream handle, tutti_time deadline)
{
    tutti_stream *stream;
    const aclError error = find_running(handle, &stream);
    return error ? error : tutti_acl_synchronize(stream, deadline);
}

aclError aclrtSynchronizeStream(aclrtStream stream)
{
    return synchronize(stream, TUTTI_FOREVER);
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout)
{
    tutti_time deadline;
    const aclError error = tutti_acl_deadline(timeout, &deadline);
    return error ? error : synchronize(stream, deadline);
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus *status)
{
    if (!status)
        return tutti_acl_fail_null("status");
    tutti_stream *found;
    const aclError error = find_running(stream, &found);
    if (error)
        return error;

    if (!tutti_stream_is_idle(found))
        tutti_streams_advance(); /* a program that polls need not wait for the progress thread */
    *status =
        tutti_stream_is_idle(found) ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
    return ACL_SUCCESS;
}

aclError aclrtStreamGetId(aclrtStream stream, int32_t *streamId)
{
    if (!streamId)
        return tutti_acl_fail_null("streamId");
    tutti_stream *found;
    const aclError error = tutti_acl_find_stream(stream, &found);
    if (!error)
        *streamId = tutti_stream_id(found);
    return error;
}

aclError aclrtStreamAbort(aclrtStream stream)
{
    tutti_stream *found;
    const aclError error = tutti_acl_find_stream(stream, &found);
    if (!error)
        tutti_stream_abort(found);
    return error;
}

aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode)
{
    if (mode != ACL_CONTINUE_ON_FAILURE && mode != ACL_STOP_ON_FAILURE)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "there is no failure mode %ju; pass ACL_CONTINUE_ON_FAILURE or "
                              "ACL_STOP_ON_FAILURE",
                              (uintmax_t)mode);
    tutti_stream *found;
    const aclError error = find_created(stream, &found);
    if (error)
        return error;

    if (atomic_exchange(&tutti_stream_role_of(found)->has_failure_mode, true) &&
        tutti_is_pedantic())
        return tutti_acl_fail_pedantically(ACL_ERROR_INVALID_PARAM,
                                           "the stream has a failure mode; set it only once");
    tutti_stream_stop_on_failure(found, mode == ACL_STOP_ON_FAILURE);
    return ACL_SUCCESS;
}
