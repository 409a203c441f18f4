/* acl_event.c - the entry points for events. */
#include "api/acl_check.h"
#include "stream/event.h"

#include <stdatomic.h>

static _Atomic uint32_t wait_seconds; /* the timeout of aclrtStreamWaitEvent */

static aclError refuse(aclrtEvent handle)
{
    if (!handle)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "the event is NULL; pass one from aclrtCreateEvent");
    return tutti_acl_fail_handle("event", handle);
}

static aclError find(aclrtEvent handle, tutti_event **event)
{
    *event = tutti_event_find(handle);
    return *event ? ACL_SUCCESS : refuse(handle);
}

/* For the calls that ask about a mark, of which a capture makes none. */
static aclError find_running(aclrtEvent handle, tutti_event **event)
{
    tutti_capture_point point;
    const aclError error = find(handle, event);

    if (error || !tutti_event_is_captured(*event, &point))
        return error;
    return tutti_acl_fail(ACL_ERROR_RT_EVENT_CAPTURED,
                          "the event was recorded in a capture that is still open; end that, and "
                          "execute the graph first");
}

aclError aclrtCreateEvent(aclrtEvent *event)
{
    const aclError error = event ? tutti_acl_check_context() : tutti_acl_fail_null("event");
    return error ? error : tutti_acl_result(tutti_event_create(event));
}

aclError aclrtCreateEventWithFlag(aclrtEvent *event, uint32_t flag)
{
    (void)flag;
    return aclrtCreateEvent(event);
}

aclError aclrtCreateEventExWithFlag(aclrtEvent *event, uint32_t flag)
{
    return aclrtCreateEventWithFlag(event, flag);
}

aclError aclrtDestroyEvent(aclrtEvent event)
{
    return tutti_event_destroy(event) ? ACL_SUCCESS : refuse(event);
}

/* ---- Tasks ---- */

typedef struct operands {
    tutti_event *event;
    tutti_stream *stream;
} operands;

static aclError find_both(aclrtEvent event, aclrtStream stream, operands *found)
{
    const aclError error = find(event, &found->event);
    return error ? error : tutti_acl_find_stream(stream, &found->stream);
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream)
{
    operands found;
    const aclError error = find_both(event, stream, &found);
    return error ? error : tutti_acl_result(tutti_event_record(found.event, found.stream));
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream)
{
    operands found;
    const aclError error = find_both(event, stream, &found);
    return error ? error : tutti_acl_result(tutti_event_reset(found.event, found.stream));
}

static aclError join_capture(tutti_stream *stream, tutti_capture_point point)
{
    tutti_capture_info own;

    if (tutti_stream_role_of(stream)->is_default)
        return tutti_acl_fail(ACL_ERROR_RT_STREAM_CAPTURE_IMPLICIT,
                              "the event is in a capture, which a default stream cannot join; wait "
                              "on a stream from aclrtCreateStream");
    if (tutti_capture_describe(stream, &own) && own.tail.graph != point.graph)
        return tutti_acl_fail(ACL_ERROR_RT_CAPTURE_DEPENDENCY,
                              "the event and the stream are in different captures; end one first");
    return tutti_acl_result(tutti_capture_follow(stream, point));
}

static aclError hold(aclrtStream stream, aclrtEvent event, uint32_t seconds)
{
    const tutti_time timeout = seconds ? seconds * TUTTI_SECOND : TUTTI_FOREVER;
    operands found;
    const aclError error = find_both(event, stream, &found);
    if (error)
        return error;

    tutti_capture_point point;
    if (tutti_event_is_captured(found.event, &point))
        return join_capture(found.stream, point);
    return tutti_acl_result(tutti_event_hold(found.event, found.stream, timeout));
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event)
{
    return hold(stream, event, wait_seconds);
}

aclError aclrtStreamWaitEventWithTimeout(aclrtStream stream, aclrtEvent event, int32_t timeout)
{
    if (timeout < 0)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "the timeout is %d; pass seconds, or 0 for no limit", timeout);
    return hold(stream, event, (uint32_t)timeout);
}

aclError aclrtSetOpWaitTimeout(uint32_t timeout)
{
    wait_seconds = timeout;
    return ACL_SUCCESS;
}

/* ---- Waiting and asking ---- */

aclError aclrtSynchronizeEvent(aclrtEvent event)
{
    return aclrtSynchronizeEventWithTimeout(event, -1);
}

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t timeout)
{
    tutti_event *found;
    tutti_time deadline;
    aclError error = find_running(event, &found);
    if (!error)
        error = tutti_acl_check_waiter();
    if (!error)
        error = tutti_acl_deadline(timeout, &deadline);
    if (error)
        return error;

    tutti_status status;
    if (!tutti_event_wait(found, deadline, &status))
        return tutti_acl_fail_quietly(ACL_ERROR_RT_EVENT_SYNC_TIMEOUT,
                                      "the event is not complete yet; synchronize it again");
    return tutti_acl_result(status);
}

/* Also gives the streams a turn: a program that polls need not wait for the progress thread. */
static aclError begin_query(aclrtEvent handle, const void *status, tutti_event **event)
{
    const aclError error = find_running(handle, event);
    if (error)
        return error;
    if (!status)
        return tutti_acl_fail_null("status");
    tutti_streams_advance();
    return ACL_SUCCESS;
}

static bool is_complete(tutti_event *event)
{
    return tutti_event_state(event, NULL) != TUTTI_MARK_PENDING;
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus *status)
{
    tutti_event *found;
    const aclError error = begin_query(event, status, &found);
    if (!error)
        *status = is_complete(found) ? ACL_EVENT_RECORDED_STATUS_COMPLETE
                                     : ACL_EVENT_RECORDED_STATUS_NOT_READY;
    return error;
}

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus *status)
{
    tutti_event *found;
    const aclError error = begin_query(event, status, &found);
    if (!error)
        *status = is_complete(found) ? ACL_EVENT_STATUS_COMPLETE : ACL_EVENT_STATUS_NOT_READY;
    return error;
}

aclError aclrtQueryEventWaitStatus(aclrtEvent event, aclrtEventWaitStatus *status)
{
    tutti_event *found;
    const aclError error = begin_query(event, status, &found);
    if (!error)
        *status = tutti_event_holds_a_stream(found) ? ACL_EVENT_WAIT_STATUS_NOT_READY
                                                    : ACL_EVENT_WAIT_STATUS_COMPLETE;
    return error;
}

/* ---- Times ---- */

static aclError time_of(aclrtEvent handle, tutti_time *time)
{
    tutti_event *event;
    const aclError error = find_running(handle, &event);
    if (error)
        return error;

    const tutti_mark_state state = tutti_event_state(event, time);
    if (state == TUTTI_MARK_PENDING)
        return tutti_acl_fail(ACL_ERROR_RT_EVENT_NOT_COMPLETE,
                              "the event has no time yet; synchronize it first");
    if (state != TUTTI_MARK_REACHED)
        return tutti_acl_fail(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
                              "the event has no time; record it and synchronize it first");
    return ACL_SUCCESS;
}

aclError aclrtEventElapsedTime(float *ms, aclrtEvent startEvent, aclrtEvent endEvent)
{
    tutti_time start, end;
    aclError error = ms ? time_of(startEvent, &start) : tutti_acl_fail_null("ms");
    if (!error)
        error = time_of(endEvent, &end);
    if (error)
        return error;

    if (end < start)
        return tutti_acl_fail(ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL,
                              "endEvent completed before startEvent; swap them");
    *ms = (float)((double)(end - start) / TUTTI_MILLISECOND);
    return ACL_SUCCESS;
}

aclError aclrtEventGetTimestamp(aclrtEvent event, uint64_t *timestamp)
{
    tutti_time time;
    const aclError error = timestamp ? time_of(event, &time) : tutti_acl_fail_null("timestamp");
    if (!error)
        *timestamp = (uint64_t)(time / TUTTI_MICROSECOND);
    return error;
}
