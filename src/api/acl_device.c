/* acl_device.c - the entry points for devices. */
#include "api/acl_check.h"
#include "base/log.h"
#include "stream/device.h"

aclError aclrtGetDeviceCount(uint32_t *count)
{
    if (!count)
        return tutti_acl_fail_null("count");

    int devices;
    const tutti_status status = tutti_device_count(&devices);
    if (status == TUTTI_OK)
        *count = (uint32_t)devices;
    return tutti_acl_result(status);
}

aclError aclrtSetDevice(int32_t deviceId)
{
    const aclError error = tutti_acl_check_device(deviceId);
    return error ? error : tutti_acl_result(tutti_device_set(deviceId));
}

aclError aclrtGetDevice(int32_t *deviceId)
{
    if (!deviceId)
        return tutti_acl_fail_null("deviceId");
    if (tutti_device_current() == TUTTI_NO_DEVICE)
        return tutti_acl_fail_quietly(ACL_ERROR_RT_CONTEXT_NULL,
                                      "this thread has no device; call aclrtSetDevice");
    *deviceId = tutti_device_current();
    return ACL_SUCCESS;
}

static aclError reset(int32_t id, bool all)
{
    aclError error = tutti_acl_check_device(id);
    if (!error)
        error = tutti_acl_check_waiter();
    if (error)
        return error;
    if (!tutti_device_release(id, all))
        return tutti_acl_fail(ACL_ERROR_RT_CONTEXT_NULL,
                              "device %d is not set; reset it once for each aclrtSetDevice", id);
    return ACL_SUCCESS;
}

aclError aclrtResetDevice(int32_t deviceId)
{
    return reset(deviceId, false);
}

aclError aclrtResetDeviceForce(int32_t deviceId)
{
    return reset(deviceId, true);
}

/* Any failure after the first stays with its stream, for the next synchronization. */
static aclError take_first_failure(int id)
{
    tutti_status status = TUTTI_OK;

    for (tutti_stream *s = NULL; status == TUTTI_OK && (s = tutti_device_next_stream(id, s));)
        status = tutti_stream_take_failure(s);
    return tutti_acl_result(status);
}

static aclError synchronize(int id, tutti_time deadline)
{
    bool aborted = false;
    aclError error = tutti_acl_check_context();
    if (!error)
        error = tutti_acl_check_waiter();
    if (error)
        return error;

    for (tutti_stream *s = NULL; (s = tutti_device_next_stream(id, s));) {
        const unsigned aborts = tutti_stream_aborts(s);
        if (!tutti_stream_wait(s, deadline))
            return tutti_acl_fail_quietly(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT,
                                          "device %d is still busy; synchronize it again", id);
        aborted |= tutti_stream_aborts(s) != aborts;
    }

    error = take_first_failure(id);
    if (!error && aborted)
        return tutti_acl_fail(ACL_ERROR_RT_DEVICE_TASK_ABORT,
                              "tasks of device %d were aborted; queue them again", id);
    return error;
}

aclError aclrtSynchronizeDevice(void)
{
    return synchronize(tutti_device_in_use(), TUTTI_FOREVER);
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t timeout)
{
    tutti_time deadline;
    const aclError error = tutti_acl_deadline(timeout, &deadline);
    return error ? error : synchronize(tutti_device_in_use(), deadline);
}

aclError aclrtDeviceTaskAbort(int32_t deviceId, uint32_t timeout)
{
    const aclError error = tutti_acl_check_device(deviceId);

    (void)timeout;
    if (error)
        return error;
    for (tutti_stream *s = NULL; (s = tutti_device_next_stream(deviceId, s));)
        tutti_stream_abort(s);
    return ACL_SUCCESS;
}

aclError aclrtDeviceCanAccessPeer(int32_t *canAccessPeer, int32_t deviceId, int32_t peerDeviceId)
{
    if (!canAccessPeer)
        return tutti_acl_fail_null("canAccessPeer");

    aclError error = tutti_acl_check_device(deviceId);
    if (!error)
        error = tutti_acl_check_device(peerDeviceId);
    if (!error)
        *canAccessPeer = 1;
    return error;
}

aclError aclrtDeviceEnablePeerAccess(int32_t peerDeviceId, uint32_t flags)
{
    (void)flags;
    return tutti_acl_check_device(peerDeviceId);
}

aclError aclrtDeviceDisablePeerAccess(int32_t peerDeviceId)
{
    return tutti_acl_check_device(peerDeviceId);
}

aclError aclrtSetDeviceSatMode(aclrtFloatOverflowMode mode)
{
    if (mode != ACL_RT_OVERFLOW_MODE_SATURATION && mode != ACL_RT_OVERFLOW_MODE_INFNAN)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "there is no overflow mode %d; pass ACL_RT_OVERFLOW_MODE_INFNAN",
                              (int)mode);
    if (mode == ACL_RT_OVERFLOW_MODE_SATURATION)
        tutti_warn_once(
            "ACL_RT_OVERFLOW_MODE_SATURATION has no effect; floats overflow to infinity");
    return ACL_SUCCESS;
}

aclError aclrtSetOpExecuteTimeOut(uint32_t timeout)
{
    (void)timeout;
    return ACL_SUCCESS;
}

aclError aclrtGetOpTimeOutInterval(uint64_t *interval)
{
    if (!interval)
        return tutti_acl_fail_null("interval");
    *interval = 1;
    return ACL_SUCCESS;
}
