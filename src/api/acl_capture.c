/* acl_capture.c - the entry points that begin and end the capture of a graph. */
#include "api/acl_check.h"
#include "stream/capture.h"

static aclError check_mode(aclmdlRICaptureMode mode)
{
    if ((unsigned)mode <= ACL_MODEL_RI_CAPTURE_MODE_RELAXED)
        return ACL_SUCCESS;
    return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                          "there is no capture mode %d; pass an ACL_MODEL_RI_CAPTURE_MODE_ value",
                          (int)mode);
}

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode)
{
    tutti_stream *found;
    aclError error = check_mode(mode);
    if (!error)
        error = tutti_acl_find_stream(stream, &found);
    if (!error)
        error = tutti_acl_check_not_capturing(found);
    if (error)
        return error;

    if (tutti_stream_role_of(found)->is_default)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "a default stream cannot capture; pass one from aclrtCreateStream");
    return tutti_acl_result(tutti_capture_begin(found, (tutti_capture_mode)mode));
}

static aclError result_of(tutti_capture_outcome outcome)
{
    switch (outcome) {
    case TUTTI_CAPTURE_SOUND:
        return ACL_SUCCESS;
    case TUTTI_CAPTURE_MISSING:
        return tutti_acl_fail(ACL_ERROR_RT_STREAM_NOT_CAPTURED,
                              "the stream is not capturing; call aclmdlRICaptureBegin first");
    case TUTTI_CAPTURE_UNJOINED:
        return tutti_acl_fail(ACL_ERROR_RT_STREAM_UNJOINED,
                              "a stream has joined the capture and not come back; capture again, "
                              "and end it with an event for which the first stream waits");
    case TUTTI_CAPTURE_IN_GROUP:
        return tutti_acl_fail(ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED,
                              "the capture ends inside a group; capture again, and call "
                              "HcclGroupEnd first");
    default:
        return tutti_acl_fail(ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED,
                              "the capture has lost a task or a stream; capture again, without "
                              "the call that failed");
    }
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI *modelRI)
{
    if (!modelRI)
        return tutti_acl_fail_null("modelRI");
    tutti_stream *found;
    const aclError error = tutti_acl_find_stream(stream, &found);
    if (error)
        return error;

    tutti_capture_info capture;
    if (!tutti_capture_describe(found, &capture))
        return result_of(TUTTI_CAPTURE_MISSING);
    if (!capture.is_origin)
        return tutti_acl_fail(ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED,
                              "the stream has only joined the capture; pass the one that began it");
    if (!capture.is_callers && capture.mode != TUTTI_CAPTURE_RELAXED)
        return tutti_acl_fail(ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT,
                              "another thread began the capture; end it there, or begin it in "
                              "ACL_MODEL_RI_CAPTURE_MODE_RELAXED");
    return result_of(tutti_capture_end(found, modelRI));
}

aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus *status,
                                aclmdlRI *modelRI)
{
    if (!status)
        return tutti_acl_fail_null("status");
    tutti_stream *found;
    const aclError error = tutti_acl_find_stream(stream, &found);
    if (error)
        return error;

    tutti_capture_info capture = {0};
    if (!tutti_capture_describe(found, &capture))
        *status = ACL_MODEL_RI_CAPTURE_STATUS_NONE;
    else if (capture.is_spoilt)
        *status = ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED;
    else
        *status = ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE;
    if (modelRI)
        *modelRI = capture.tail.graph;
    return ACL_SUCCESS;
}

aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode *mode)
{
    if (!mode)
        return tutti_acl_fail_null("mode");

    const aclError error = check_mode(*mode);
    if (!error)
        *mode = (aclmdlRICaptureMode)tutti_capture_exchange_mode((tutti_capture_mode)*mode);
    return error;
}
