/* acl_callback.c - the entry points for host functions and callbacks. */
#include "api/acl_check.h"
#include "base/pedantic.h"
#include "stream/callback.h"

static aclError refuse_both_styles(void)
{
    return tutti_acl_fail_pedantically(ACL_ERROR_RT_STREAM_SUBSCRIBE,
                                       "a stream takes host functions or a subscriber, not both; "
                                       "give each its own stream");
}

aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc fn, void *args)
{
    if (!fn)
        return tutti_acl_fail_null("fn");
    tutti_stream *found;
    const aclError error = tutti_acl_find_stream(stream, &found);
    if (error)
        return error;

    if (tutti_is_pedantic() && tutti_subscriber_of(tutti_stream_handle(found)))
        return refuse_both_styles();
    tutti_stream_role_of(found)->has_host_functions = true;
    return tutti_acl_result(tutti_callback_queue(found, (tutti_callback){fn, args, .holds = true}));
}

aclError aclrtLaunchCallback(aclrtCallback fn, void *userData, aclrtCallbackBlockType blockType,
                             aclrtStream stream)
{
    if (!fn)
        return tutti_acl_fail_null("fn");
    if (blockType != ACL_CALLBACK_NO_BLOCK && blockType != ACL_CALLBACK_BLOCK)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "blockType is %d; pass ACL_CALLBACK_BLOCK or ACL_CALLBACK_NO_BLOCK",
                              (int)blockType);
    tutti_stream *found;
    const aclError error = tutti_acl_find_stream(stream, &found);
    if (error)
        return error;

    if (!tutti_subscriber_of(tutti_stream_handle(found)))
        return tutti_acl_fail(ACL_ERROR_RT_STREAM_NO_CB_REG,
                              "no thread is subscribed to the stream; call aclrtSubscribeReport, "
                              "or use aclrtLaunchHostFunc");
    const tutti_callback callback = {fn, userData, .is_for_subscriber = true,
                                     .holds = blockType == ACL_CALLBACK_BLOCK};
    return tutti_acl_result(tutti_callback_queue(found, callback));
}

aclError aclrtSubscribeReport(uint64_t threadId, aclrtStream stream)
{
    if (!threadId)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM, "threadId is 0; pass a thread's pthread_t");
    tutti_stream *found;
    const aclError error = tutti_acl_find_stream(stream, &found);
    if (error)
        return error;

    if (tutti_is_pedantic() && tutti_stream_role_of(found)->has_host_functions)
        return refuse_both_styles();
    const tutti_status status = tutti_subscribe(tutti_stream_handle(found), threadId);
    if (status == HCCL_E_AGAIN)
        return tutti_acl_fail(ACL_ERROR_RT_STREAM_SUBSCRIBE,
                              "the stream has a subscriber; call aclrtUnSubscribeReport first");
    return tutti_acl_result(status);
}

aclError aclrtUnSubscribeReport(uint64_t threadId, aclrtStream stream)
{
    tutti_stream *found;
    const aclError error = tutti_acl_find_stream(stream, &found);
    if (error)
        return error;

    if (!threadId || tutti_subscriber_of(tutti_stream_handle(found)) != threadId)
        return tutti_acl_fail(ACL_ERROR_RT_STREAM_SUBSCRIBE,
                              "thread %ju is not subscribed to the stream; pass what "
                              "aclrtSubscribeReport was given",
                              (uintmax_t)threadId);
    tutti_unsubscribe(tutti_stream_handle(found));
    return ACL_SUCCESS;
}

/* Programs call this in a loop, and before and after they are subscribed, so it fails quietly. */
aclError aclrtProcessReport(int32_t timeout)
{
    tutti_time deadline;
    const aclError error = tutti_acl_deadline(timeout, &deadline);
    if (error)
        return error;

    const tutti_service service = tutti_callback_serve(deadline);
    if (service == TUTTI_NOTHING_CAME)
        return tutti_acl_fail_quietly(ACL_ERROR_RT_REPORT_TIMEOUT,
                                      "no callback has come yet; call aclrtProcessReport again");
    if (service == TUTTI_NOT_SUBSCRIBED)
        return tutti_acl_fail_quietly(
            ACL_ERROR_RT_THREAD_SUBSCRIBE,
            "this thread is subscribed to no stream; call aclrtSubscribeReport");
    return ACL_SUCCESS;
}
