/* acl_stream.c - the entry points for streams. */
#include "api/acl_check.h"
#include "stream/device.h"

aclError aclrtCreateStream(aclrtStream *stream)
{
    if (!stream)
        return tutti_acl_fail_null("stream");

    tutti_stream *created;
    const tutti_status status = tutti_stream_create(tutti_device_in_use(), &created);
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
    return tutti_acl_find_stream(handle, stream);
}

static aclError destroy(aclrtStream handle, bool wait)
{
    tutti_stream *stream;
    const aclError error = find_created(handle, &stream);
    if (error)
        return error;

    if (wait)
        tutti_stream_wait(stream, TUTTI_FOREVER);
    if (!tutti_stream_revoke(stream, handle))
        return tutti_acl_fail_handle("stream", handle);
    tutti_stream_destroy(stream);
    return ACL_SUCCESS;
}

aclError aclrtDestroyStream(aclrtStream stream)
{
    return destroy(stream, true);
}

aclError aclrtDestroyStreamForce(aclrtStream stream)
{
    return destroy(stream, false);
}

/* This follows every small collective. On a stream that has finished, it only reads. */
static aclError synchronize(aclrtStream handle, tutti_time deadline)
{
    tutti_stream *stream;
    const aclError error = tutti_acl_find_stream(handle, &stream);
    if (error)
        return error;

    const unsigned aborts = tutti_stream_aborts(stream);
    if (!tutti_stream_wait(stream, deadline))
        return tutti_acl_fail_quietly(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT,
                                      "the stream is still busy; synchronize it again");
    const tutti_status status = tutti_stream_take_failure(stream);
    if (status != TUTTI_OK)
        return tutti_acl_result(status);
    if (tutti_stream_aborts(stream) != aborts)
        return tutti_acl_fail(ACL_ERROR_RT_STREAM_ABORT,
                              "the stream's tasks were aborted; queue them again");
    return ACL_SUCCESS;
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
    const aclError error = tutti_acl_find_stream(stream, &found);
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
    if (!error)
        tutti_stream_stop_on_failure(found, mode == ACL_STOP_ON_FAILURE);
    return error;
}
