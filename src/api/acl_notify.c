/* acl_notify.c - the entry points for notifies. */
#include "api/acl_check.h"
#include "stream/notify.h"

static aclError refuse(aclrtNotify handle)
{
    if (!handle)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "the notify is NULL; pass one from aclrtCreateNotify");
    return tutti_acl_fail_handle("notify", handle);
}

static aclError find(aclrtNotify handle, tutti_notify **notify)
{
    *notify = tutti_notify_find(handle);
    return *notify ? ACL_SUCCESS : refuse(handle);
}

aclError aclrtCreateNotify(aclrtNotify *notify, uint64_t flag)
{
    (void)flag;
    if (!notify)
        return tutti_acl_fail_null("notify");
    const aclError error = tutti_acl_check_context();
    if (error)
        return error;

    tutti_notify *created;
    const tutti_status status = tutti_notify_create(&created);
    if (status == TUTTI_OK)
        *notify = tutti_notify_publish(created);
    return tutti_acl_result(status);
}

aclError aclrtDestroyNotify(aclrtNotify notify)
{
    return tutti_notify_destroy(notify) ? ACL_SUCCESS : refuse(notify);
}

aclError aclrtGetNotifyId(aclrtNotify notify, uint32_t *notifyId)
{
    tutti_notify *found;
    const aclError error = notifyId ? find(notify, &found) : tutti_acl_fail_null("notifyId");
    if (!error)
        *notifyId = tutti_notify_id(found);
    return error;
}

typedef struct operands {
    tutti_notify *notify;
    tutti_stream *stream;
} operands;

static aclError find_both(aclrtNotify notify, aclrtStream stream, operands *found)
{
    const aclError error = find(notify, &found->notify);
    return error ? error : tutti_acl_find_stream(stream, &found->stream);
}

aclError aclrtRecordNotify(aclrtNotify notify, aclrtStream stream)
{
    operands found;
    const aclError error = find_both(notify, stream, &found);
    return error ? error : tutti_acl_result(tutti_notify_queue_record(found.notify, found.stream));
}

aclError aclrtWaitAndResetNotify(aclrtNotify notify, aclrtStream stream, uint32_t timeout)
{
    const tutti_time limit = timeout ? timeout * TUTTI_SECOND : TUTTI_FOREVER;
    operands found;
    const aclError error = find_both(notify, stream, &found);
    return error ? error
                 : tutti_acl_result(tutti_notify_queue_wait(found.notify, found.stream, limit));
}
