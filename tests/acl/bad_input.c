/* Every refusal has its code and a message of its own, and changes nothing. */
#include "support.h"

#include <string.h>

#define REFUSED(call, code) (forget_failure(), check_refusal(call, code, #call))
#define INVALID(call) REFUSED(call, ACL_ERROR_INVALID_PARAM)

static const char *circumstance = "";

/* Leaves a code and a message that no call under test gives. */
static void forget_failure(void)
{
    aclInit("/dev/null/stale");
}

static void check_refusal(aclError got, aclError want, const char *call)
{
    const char *message = aclGetRecentErrMsg();
    const bool explained = !strstr(message, "stale") && strchr(message, ';');

    if (!tap_ok(got == want && aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL) == want && explained,
                "%s is refused%s", call, circumstance))
        tap_note("got %d, wanted %d: %s", got, want, message);
}

static void test_null_pointers(aclrtStream stream, aclrtEvent event)
{
    aclrtPtrAttributes attributes;
    int32_t number;
    size_t bytes;

    INVALID(aclrtGetVersion(&number, NULL, &number));
    INVALID(aclrtGetRunMode(NULL));
    INVALID(aclrtGetDeviceCount(NULL));
    INVALID(aclrtGetDevice(NULL));
    INVALID(aclrtDeviceCanAccessPeer(NULL, 0, 1));
    INVALID(aclrtMalloc(NULL, 1, ACL_MEM_MALLOC_HUGE_FIRST));
    INVALID(aclrtMallocHost(NULL, 1));
    INVALID(aclrtFree(NULL));
    INVALID(aclrtFreeHost(NULL));
    INVALID(aclrtGetMemInfo(ACL_HBM_MEM, &bytes, NULL));
    INVALID(aclrtPointerGetAttributes(NULL, &attributes));
    INVALID(aclrtPointerGetAttributes(&bytes, NULL));
    INVALID(aclrtCreateStream(NULL));
    INVALID(aclrtCreateStreamWithConfig(NULL, 0, 0));
    INVALID(aclrtDestroyStream(NULL));
    INVALID(aclrtDestroyStreamForce(NULL));
    INVALID(aclrtSetStreamFailureMode(NULL, ACL_STOP_ON_FAILURE));
    INVALID(aclrtStreamQuery(stream, NULL));
    INVALID(aclrtStreamGetId(stream, NULL));
    INVALID(aclrtCreateEvent(NULL));
    INVALID(aclrtCreateEventExWithFlag(NULL, 0));
    INVALID(aclrtQueryEventStatus(event, NULL));
    INVALID(aclrtQueryEvent(event, NULL));
    INVALID(aclrtQueryEventWaitStatus(event, NULL));
    INVALID(aclrtEventElapsedTime(NULL, event, event));
    INVALID(aclrtEventGetTimestamp(event, NULL));
}

static void test_numbers(aclrtStream stream, aclrtEvent event)
{
    void *memory;
    int32_t reachable;

    INVALID(aclrtMalloc(&memory, 0, ACL_MEM_MALLOC_HUGE_FIRST));
    INVALID(aclrtMallocHost(&memory, 0));
    INVALID(aclrtPeekAtLastError((aclrtLastErrLevel)1));
    INVALID(aclrtSetStreamFailureMode(stream, 2));
    INVALID(aclrtSynchronizeStreamWithTimeout(stream, -2));
    INVALID(aclrtSynchronizeDeviceWithTimeout(-2));
    INVALID(aclrtSynchronizeEventWithTimeout(event, -2));
    INVALID(aclrtStreamWaitEventWithTimeout(stream, event, -1));
    REFUSED(aclrtSetDevice(-1), ACL_ERROR_RT_INVALID_DEVICEID);
    REFUSED(aclrtSetDevice(8), ACL_ERROR_RT_INVALID_DEVICEID);
    REFUSED(aclrtResetDevice(8), ACL_ERROR_RT_INVALID_DEVICEID);
    REFUSED(aclrtDeviceTaskAbort(8, 0), ACL_ERROR_RT_INVALID_DEVICEID);
    REFUSED(aclrtDeviceCanAccessPeer(&reachable, 0, 8), ACL_ERROR_RT_INVALID_DEVICEID);
    REFUSED(aclrtDeviceEnablePeerAccess(8, 0), ACL_ERROR_RT_INVALID_DEVICEID);
    REFUSED(aclrtDeviceDisablePeerAccess(8), ACL_ERROR_RT_INVALID_DEVICEID);
}

static void test_copies(aclrtStream stream)
{
    char to[4] = "";

    INVALID(aclrtMemcpy(NULL, 4, "abc", 4, ACL_MEMCPY_DEFAULT));
    INVALID(aclrtMemcpy(to, 4, NULL, 4, ACL_MEMCPY_DEFAULT));
    INVALID(aclrtMemcpy(to, 3, "abc", 4, ACL_MEMCPY_DEFAULT));
    INVALID(aclrtMemcpy(to, 4, "abc", 4, (aclrtMemcpyKind)8));
    INVALID(aclrtMemcpyAsync(to, 3, "abc", 4, ACL_MEMCPY_DEFAULT, stream));
    INVALID(aclrtMemset(NULL, 4, 1, 4));
    INVALID(aclrtMemset(to, 3, 1, 4));
    INVALID(aclrtMemsetAsync(to, 3, 1, 4, stream));
    MUST(aclrtSynchronizeStream(stream));
    tap_ok(is_filled(to, 0, sizeof to), "a refused copy or fill writes nothing");
}

static void test_stream_handle(aclrtStream bad, aclrtEvent event, const char *why)
{
    const aclError code = ACL_ERROR_RT_INVALID_HANDLE;
    aclrtStreamStatus status;
    int32_t id;

    circumstance = why;
    REFUSED(aclrtSynchronizeStream(bad), code);
    REFUSED(aclrtStreamQuery(bad, &status), code);
    REFUSED(aclrtStreamGetId(bad, &id), code);
    REFUSED(aclrtStreamAbort(bad), code);
    REFUSED(aclrtSetStreamFailureMode(bad, 0), code);
    REFUSED(aclrtMemsetAsync(&id, 4, 0, 4, bad), code);
    REFUSED(aclrtMemcpyAsync(&id, 4, "abc", 4, ACL_MEMCPY_DEFAULT, bad), code);
    REFUSED(aclrtRecordEvent(event, bad), code);
    REFUSED(aclrtStreamWaitEvent(bad, event), code);
    REFUSED(aclrtDestroyStream(bad), code);
}

static void test_event_handle(aclrtEvent bad, aclError code, const char *why)
{
    aclrtEventRecordedStatus status;
    uint64_t time;

    circumstance = why;
    REFUSED(aclrtRecordEvent(bad, NULL), code);
    REFUSED(aclrtResetEvent(bad, NULL), code);
    REFUSED(aclrtStreamWaitEvent(NULL, bad), code);
    REFUSED(aclrtSynchronizeEvent(bad), code);
    REFUSED(aclrtQueryEventStatus(bad, &status), code);
    REFUSED(aclrtEventGetTimestamp(bad, &time), code);
    REFUSED(aclrtDestroyEvent(bad), code);
}

static void do_nothing(void *unused)
{
    (void)unused;
}

static void test_callbacks_and_graphs(aclrtStream stream)
{
    aclmdlRICaptureMode mode = (aclmdlRICaptureMode)9;
    aclmdlRI graph;

    INVALID(aclrtLaunchCallback(NULL, NULL, ACL_CALLBACK_BLOCK, stream));
    INVALID(aclrtLaunchCallback(do_nothing, NULL, (aclrtCallbackBlockType)9, stream));
    INVALID(aclrtSubscribeReport(0, stream));
    INVALID(aclmdlRICaptureBegin(stream, mode));
    INVALID(aclmdlRICaptureThreadExchangeMode(&mode));
    INVALID(aclmdlRICaptureThreadExchangeMode(NULL));

    MUST(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    INVALID(aclmdlRICaptureGetInfo(stream, NULL, &graph));
    INVALID(aclmdlRICaptureEnd(stream, NULL));
    MUST(aclmdlRICaptureEnd(stream, &graph));
    INVALID(aclmdlRIDestroyRegisterCallback(graph, NULL, NULL));
    INVALID(aclmdlRISetName(graph, NULL));
    INVALID(aclmdlRIGetName(graph, 1, NULL));
    INVALID(aclmdlRIDebugJsonPrint(graph, NULL, 0));
    MUST(aclmdlRIDestroy(graph));
}

static void test_virtual_memory(void)
{
    const aclrtPhysicalMemProp nowhere = {.location = {UINT32_MAX, ACL_MEM_LOCATION_TYPE_DEVICE}};
    aclrtDrvMemHandle handle, again;
    void *range, *other;
    size_t granule;

    INVALID(aclrtMemGetAllocationGranularity(NULL, (aclrtMemGranularityOptions)9, &granule));
    MUST(aclrtMemGetAllocationGranularity(NULL, ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM, &granule));
    INVALID(aclrtReserveMemAddress(NULL, granule, 0, NULL, 0));
    INVALID(aclrtReserveMemAddress(&other, 0, 0, NULL, 0));
    INVALID(aclrtReserveMemAddress(&other, granule, 3, NULL, 0));
    INVALID(aclrtMallocPhysical(NULL, granule, NULL, 0));
    INVALID(aclrtMallocPhysical(&handle, 0, NULL, 0));
    REFUSED(aclrtMallocPhysical(&handle, granule, &nowhere, 0), ACL_ERROR_RT_INVALID_DEVICEID);

    MUST(aclrtReserveMemAddress(&range, granule, 0, NULL, 0));
    MUST(aclrtMallocPhysical(&handle, granule, NULL, 0));
    INVALID(aclrtMapMem(range, granule, 0, NULL, 0));
    INVALID(aclrtMapMem(range, granule, 1, handle, 0));
    INVALID(aclrtUnmapMem(range));
    INVALID(aclrtMemRetainAllocationHandle(range, &again));
    INVALID(aclrtReleaseMemAddress(&granule));
    MUST(aclrtFreePhysical(handle));
    MUST(aclrtReleaseMemAddress(range));
}

int main(void)
{
    unsetenv("TUTTI_DEVICES");
    aclrtStream old_stream = new_stream();
    aclrtEvent old_event = new_event();
    MUST(aclrtDestroyStream(old_stream));
    MUST(aclrtDestroyEvent(old_event));
    aclrtStream stream = new_stream(); /* these take the places of the old ones */
    aclrtEvent event = new_event();

    test_null_pointers(stream, event);
    test_numbers(stream, event);
    test_copies(stream);
    test_callbacks_and_graphs(stream);
    test_virtual_memory();
    test_stream_handle(old_stream, event, " for a destroyed stream");
    test_stream_handle(&stream, event, " for a made-up stream");
    test_stream_handle(event, event, " for an event");
    test_event_handle(old_event, ACL_ERROR_RT_INVALID_HANDLE, " for a destroyed event");
    test_event_handle(&event, ACL_ERROR_RT_INVALID_HANDLE, " for a made-up event");
    test_event_handle(stream, ACL_ERROR_RT_INVALID_HANDLE, " for a stream");
    test_event_handle(NULL, ACL_ERROR_INVALID_PARAM, " for NULL");

    MUST(aclrtRecordEvent(event, stream));
    tap_is(aclrtSynchronizeEvent(event), ACL_SUCCESS, "the live stream and event still work");
    return tap_done();
}
