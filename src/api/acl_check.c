#include "api/acl_check.h"

#include "stream/device.h"

aclError tutti_acl_find_stream(aclrtStream handle, tutti_stream **stream)
{
    if (!handle)
        return tutti_acl_result(tutti_device_default_stream(stream));
    *stream = tutti_stream_find(handle);
    return *stream ? ACL_SUCCESS : tutti_acl_fail_handle("stream", handle);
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
