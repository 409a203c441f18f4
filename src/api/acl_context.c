/* acl_context.c - the entry points for contexts. */
#include "api/acl_check.h"
#include "stream/device.h"

static aclError refuse(aclrtContext handle)
{
    if (!handle)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "the context is NULL; pass one from aclrtCreateContext");
    return tutti_acl_fail_handle("context", handle);
}

aclError aclrtCreateContext(aclrtContext *context, int32_t deviceId)
{
    const aclError error =
        context ? tutti_acl_check_device(deviceId) : tutti_acl_fail_null("context");
    return error ? error : tutti_acl_result(tutti_device_context_create(deviceId, context));
}

aclError aclrtDestroyContext(aclrtContext context)
{
    bool is_created;

    if (!tutti_device_context_describe(context, &is_created))
        return refuse(context);
    if (!is_created)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "the context is a device's own; release it with aclrtResetDevice");
    const aclError error = tutti_acl_check_waiter();
    if (error)
        return error;
    return tutti_device_context_destroy(context) ? ACL_SUCCESS : refuse(context);
}

aclError aclrtSetCurrentContext(aclrtContext context)
{
    return tutti_device_context_enter(context) ? ACL_SUCCESS : refuse(context);
}

aclError aclrtGetCurrentContext(aclrtContext *context)
{
    if (!context)
        return tutti_acl_fail_null("context");
    if (tutti_device_current() == TUTTI_NO_DEVICE)
        return tutti_acl_fail_quietly(
            ACL_ERROR_RT_CONTEXT_NULL,
            "this thread has no context; call aclrtSetDevice or aclrtCreateContext");
    return tutti_acl_result(tutti_device_context_current(context));
}

aclError aclrtCtxGetCurrentDefaultStream(aclrtStream *stream)
{
    if (!stream)
        return tutti_acl_fail_null("stream");

    tutti_stream *found;
    const aclError error = tutti_acl_find_stream(NULL, &found);
    if (!error)
        *stream = tutti_stream_handle(found);
    return error;
}
