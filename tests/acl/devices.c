/* Devices: whose they are, their references, and their streams taken together. */
#include "gate.h"

enum { NONE = -1 };

static int32_t current_device(void)
{
    int32_t id;
    return aclrtGetDevice(&id) == ACL_ERROR_RT_CONTEXT_NULL ? NONE : id;
}

static void *read_device(void *id)
{
    *(int32_t *)id = current_device();
    return NULL;
}

static void test_references(void)
{
    int32_t elsewhere;

    tap_is(current_device(), NONE, "a thread starts with no device");
    MUST(aclrtSetDevice(2));
    MUST(aclrtSetDevice(2));
    pthread_join(start_thread(read_device, &elsewhere), NULL);
    tap_is(elsewhere, NONE, "setting one leaves other threads alone");
    MUST(aclrtResetDevice(2));
    tap_is(current_device(), 2, "a device stays while it has a reference");
    MUST(aclrtResetDevice(2));
    tap_is(current_device(), NONE, "and goes with the last");
    tap_is(aclrtResetDevice(2), ACL_ERROR_RT_CONTEXT_NULL, "it cannot be reset again");

    MUST(aclrtSetDevice(2));
    MUST(aclrtSetDevice(2));
    MUST(aclrtResetDeviceForce(2));
    tap_is(current_device(), NONE, "force drops all references");
}

static void test_synchronizing(void)
{
    gate first = {0}, second = {0};

    MUST(aclrtSetDevice(1));
    gate_queue(&first, NULL);
    gate_queue(&second, new_stream());
    MUST(aclrtSetDevice(3));
    tap_is(aclrtSynchronizeDevice(), ACL_SUCCESS, "a device does not wait for another's streams");
    tap_is(aclrtSynchronizeStream(NULL), ACL_SUCCESS, "each has its own default stream");

    MUST(aclrtSetDevice(1));
    gate_open(&first);
    tap_is(aclrtSynchronizeDeviceWithTimeout(5), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT,
           "one held stream holds the device");
    gate_open(&second);
    tap_ok(aclrtSynchronizeDevice() == ACL_SUCCESS && first.passed && second.passed,
           "synchronizing waits for all its streams");

    queue_failure(new_stream(), HCCL_E_TIMEOUT);
    tap_is(aclrtSynchronizeDevice(), ACL_ERROR_RT_TASK_TIMEOUT, "it returns a stream's failure");
    tap_is(aclrtSynchronizeDevice(), ACL_SUCCESS, "once");
}

static void *synchronize_device_4(void *result)
{
    gate_watch();
    MUST(aclrtSetDevice(4));
    *(aclError *)result = aclrtSynchronizeDevice();
    return NULL;
}

static void test_abort(void)
{
    gate doomed = {0}, spared = {0};
    aclError result;

    MUST(aclrtSetDevice(4));
    gate_queue(&doomed, new_stream());
    const pthread_t waiter = start_thread(synchronize_device_4, &result);
    await(&doomed.watched);

    MUST(aclrtSetDevice(5));
    gate_queue(&spared, NULL);
    MUST(aclrtDeviceTaskAbort(4, 0));
    pthread_join(waiter, NULL);
    tap_is(result, ACL_ERROR_RT_DEVICE_TASK_ABORT, "aborting a device ends the wait for it");
    tap_ok(doomed.cancelled && !spared.cancelled, "it cancels only that device's tasks");
    gate_open(&spared);
    MUST(aclrtSynchronizeDevice());
}

static void *reset_device_6(void *unused)
{
    gate_watch();
    MUST(aclrtResetDevice(6));
    return unused;
}

static void test_reset_waits(void)
{
    gate failing = {.status = HCCL_E_TIMEOUT};

    MUST(aclrtSetDevice(6));
    gate_queue(&failing, NULL);
    const pthread_t resetter = start_thread(reset_device_6, NULL);
    await(&failing.watched);
    gate_open(&failing);
    pthread_join(resetter, NULL);
    tap_ok(failing.passed, "dropping the last reference waits for the tasks");
    MUST(aclrtSetDevice(6));
    tap_is(aclrtSynchronizeStream(NULL), ACL_SUCCESS, "the next user inherits no failure");
}

int main(void)
{
    int32_t reachable = 0;

    end_if_stuck();
    unsetenv("TUTTI_DEVICES");
    test_references();
    test_synchronizing();
    test_abort();
    test_reset_waits();
    MUST(aclrtDeviceCanAccessPeer(&reachable, 0, 7));
    tap_ok(reachable && !aclrtDeviceEnablePeerAccess(7, 0) && !aclrtDeviceDisablePeerAccess(7),
           "devices reach each other");
    return tap_done();
}
