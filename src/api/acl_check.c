#include "api/acl_check.h"

#include "base/pedantic.h"
#include "stream/callback.h"
#include "stream/device.h"

aclError tutti_acl_check_device(int32_t id)
{
    int count;
    const tutti_status status = tutti_device_count(&count);

    if (status != TUTTI_OK)
        return tutti_acl_result(status);
    if (id < 0 || id >= count)
        return tutti_acl_fail(ACL_ERROR_RT_INVALID_DEVICEID,
                              "there is no device %d; pass 0 to %d, or raise TUTTI_DEVICES", id,
                              count - 1);
    return ACL_SUCCESS;
}

aclError tutti_acl_check_context(void)
{
    if (!tutti_is_pedantic() || tutti_device_current() != TUTTI_NO_DEVICE)
        return ACL_SUCCESS;
    return tutti_acl_fail_pedantically(ACL_ERROR_RT_CONTEXT_NULL,
                                       "this thread has no device; call aclrtSetDevice first");
}

static aclError check_owner(tutti_stream *stream)
{
    const aclError error = tutti_acl_check_context();

    if (error || tutti_device_has_stream(stream))
        return error;
    return tutti_acl_fail_pedantically(ACL_ERROR_RT_STREAM_CONTEXT,
                                       "the stream belongs to another context, of device %d; "
                                       "select that with aclrtSetDevice or aclrtSetCurrentContext",
                                       tutti_stream_owner(stream));
}

aclError tutti_acl_find_stream(aclrtStream handle, tutti_stream **stream)
{
    if (!handle) {
        const aclError error = tutti_acl_check_context();
        return error ? error : tutti_acl_result(tutti_device_default_stream(stream));
    }
    *stream = tutti_stream_find(handle);
    if (!*stream)
        return tutti_acl_fail_handle("stream", handle);
    return tutti_is_pedantic() ? check_owner(*stream) : ACL_SUCCESS;
}

aclError tutti_acl_check_waiter(void)
{
    if (!tutti_callback_holds_a_stream())
        return ACL_SUCCESS;
    return tutti_acl_fail(ACL_ERROR_RT_NO_PERMISSION,
                          "a callback must not wait for tasks, as they may be waiting for it; "
                          "make this call outside the callback");
}

aclError tutti_acl_check_not_capturing(const tutti_stream *stream)
{
    if (!tutti_stream_is_capturing(stream))
        return ACL_SUCCESS;
    return tutti_acl_fail(ACL_ERROR_RT_STREAM_CAPTURED,
                          "the stream is capturing; call aclmdlRICaptureEnd first");
}

/* This follows every small collective. On a stream that has finished, it only reads. */
aclError tutti_acl_synchronize(tutti_stream *stream, tutti_time deadline)
{
    const unsigned aborts = tutti_stream_aborts(stream);
    const aclError error = tutti_stream_is_idle(stream) ? ACL_SUCCESS : tutti_acl_check_waiter();
    if (error)
        return error;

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

void tutti_acl_report_handle(const char *noun, const void *handle)
{
    (void)tutti_acl_fail(ACL_ERROR_RT_INVALID_HANDLE,
                         "the %s %p was destroyed or never created; pass one that exists", noun,
                         handle);
}

aclError tutti_acl_deadline(int32_t milliseconds, tutti_time *deadline)
{
    if (milliseconds < -1)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "the timeout is %d; pass milliseconds, or -1 for no limit",
                              milliseconds);
    *deadline =
        milliseconds == -1 ? TUTTI_FOREVER : tutti_deadline(milliseconds * TUTTI_MILLISECOND);
    return ACL_SUCCESS;
}
