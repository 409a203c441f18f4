/* acl_rt.h - devices, contexts, memory, streams, events, notifies, callbacks and graphs.
 *
 * A device is only a name for a group of streams: the work runs on the CPU, and device memory is
 * memory that the program can also read and write directly.
 */
#ifndef TUTTI_ACL_RT_H
#define TUTTI_ACL_RT_H

#include "acl_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The process ---- */

typedef enum aclrtRunMode { ACL_DEVICE = 0, ACL_HOST = 1 } aclrtRunMode;
typedef enum aclrtLastErrLevel { ACL_RT_THREAD_LEVEL = 0 } aclrtLastErrLevel;

/* Always ACL_HOST. */
aclError aclrtGetRunMode(aclrtRunMode *runMode);

/* The code of this thread's latest failed ACL call. Get clears it, and Peek does not. */
aclError aclrtGetLastError(aclrtLastErrLevel level);
aclError aclrtPeekAtLastError(aclrtLastErrLevel level);

/* ---- Devices ---- */

/* TUTTI_DEVICES, by default 8. */
aclError aclrtGetDeviceCount(uint32_t *count);

/* Sets this thread's device and adds a reference to it. Ranks may share a device. A thread that
 * has set none works on device 0, though aclrtGetDevice fails there. */
aclError aclrtSetDevice(int32_t deviceId);
aclError aclrtGetDevice(int32_t *deviceId);

/* Drop one reference, or all. Whoever drops the last waits for the device's streams and is left
 * with no device. Streams, events and memory stay usable. */
aclError aclrtResetDevice(int32_t deviceId);
aclError aclrtResetDeviceForce(int32_t deviceId);

/* Synchronize every stream of this thread's device, those of other threads too. The timeout is in
 * milliseconds; -1 is no limit. */
aclError aclrtSynchronizeDevice(void);
aclError aclrtSynchronizeDeviceWithTimeout(int32_t timeout);

/* Aborts all the device's streams; whoever synchronizes the device meanwhile gets
 * ACL_ERROR_RT_DEVICE_TASK_ABORT. That needs no waiting, so `timeout` is unused. */
aclError aclrtDeviceTaskAbort(int32_t deviceId, uint32_t timeout);

/* Every device can always reach every other, so these only check their arguments. */
aclError aclrtDeviceCanAccessPeer(int32_t *canAccessPeer, int32_t deviceId, int32_t peerDeviceId);
aclError aclrtDeviceEnablePeerAccess(int32_t peerDeviceId, uint32_t flags);
aclError aclrtDeviceDisablePeerAccess(int32_t peerDeviceId);

typedef enum aclrtFloatOverflowMode {
    ACL_RT_OVERFLOW_MODE_SATURATION = 0,
    ACL_RT_OVERFLOW_MODE_INFNAN = 1,
    ACL_RT_OVERFLOW_MODE_UNDEF = 2
} aclrtFloatOverflowMode;

/* These concern an NPU's kernels, and have no effect. Floats overflow as IEEE 754 says, and the
 * interval is 1 microsecond. */
aclError aclrtSetDeviceSatMode(aclrtFloatOverflowMode mode);
aclError aclrtSetOpExecuteTimeOut(uint32_t timeout);
aclError aclrtGetOpTimeOutInterval(uint64_t *interval);

/* ---- Contexts ----
 *
 * A context is a device and a default stream. aclrtSetDevice selects the device's own. */

/* Also makes it this thread's. */
aclError aclrtCreateContext(aclrtContext *context, int32_t deviceId);

/* Only for a created one. Waits for its streams, and leaves its threads with no device. */
aclError aclrtDestroyContext(aclrtContext context);

aclError aclrtSetCurrentContext(aclrtContext context);
aclError aclrtGetCurrentContext(aclrtContext *context);
aclError aclrtCtxGetCurrentDefaultStream(aclrtStream *stream);

/* ---- Memory ---- */

typedef enum aclrtMemMallocPolicy {
    ACL_MEM_MALLOC_HUGE_FIRST = 0,
    ACL_MEM_MALLOC_HUGE_ONLY = 1,
    ACL_MEM_MALLOC_NORMAL_ONLY = 2,
    ACL_MEM_MALLOC_HUGE_FIRST_P2P = 3,
    ACL_MEM_MALLOC_HUGE_ONLY_P2P = 4,
    ACL_MEM_MALLOC_NORMAL_ONLY_P2P = 5,
    ACL_MEM_MALLOC_HUGE1G_ONLY = 6,
    ACL_MEM_MALLOC_HUGE1G_ONLY_P2P = 7,
    ACL_MEM_TYPE_LOW_BAND_WIDTH = 0x100,
    ACL_MEM_TYPE_HIGH_BAND_WIDTH = 0x1000,
    ACL_MEM_ACCESS_USER_SPACE_READONLY = 0x100000
} aclrtMemMallocPolicy;

typedef enum aclrtMemAttr {
    ACL_DDR_MEM = 0,
    ACL_HBM_MEM = 1,
    ACL_DDR_MEM_HUGE = 2,
    ACL_DDR_MEM_NORMAL = 3,
    ACL_HBM_MEM_HUGE = 4,
    ACL_HBM_MEM_NORMAL = 5,
    ACL_DDR_MEM_P2P_HUGE = 6,
    ACL_DDR_MEM_P2P_NORMAL = 7,
    ACL_HBM_MEM_P2P_HUGE = 8,
    ACL_HBM_MEM_P2P_NORMAL = 9,
    ACL_HBM_MEM_HUGE1G = 10,
    ACL_HBM_MEM_P2P_HUGE1G = 11
} aclrtMemAttr;

typedef enum aclrtMemcpyKind {
    ACL_MEMCPY_HOST_TO_HOST = 0,
    ACL_MEMCPY_HOST_TO_DEVICE = 1,
    ACL_MEMCPY_DEVICE_TO_HOST = 2,
    ACL_MEMCPY_DEVICE_TO_DEVICE = 3,
    ACL_MEMCPY_DEFAULT = 4,
    ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE = 5,
    ACL_MEMCPY_INNER_DEVICE_TO_DEVICE = 6,
    ACL_MEMCPY_INTER_DEVICE_TO_DEVICE = 7
} aclrtMemcpyKind;

typedef enum aclrtMemLocationType {
    ACL_MEM_LOCATION_TYPE_HOST = 0,
    ACL_MEM_LOCATION_TYPE_DEVICE = 1,
    ACL_MEM_LOCATION_TYPE_UNREGISTERED = 2
} aclrtMemLocationType;

typedef struct aclrtMemLocation {
    uint32_t id;
    aclrtMemLocationType type;
} aclrtMemLocation;

typedef struct aclrtPtrAttributes {
    aclrtMemLocation location;
    uint32_t pageSize;
    uint32_t rsv[4];
} aclrtPtrAttributes;

/* Zeroed whole pages that other ranks of this host can reach in place, which makes large
 * collectives faster. The three are the same, and `policy` has no effect. Under TUTTI_PEDANTIC a
 * block ends at a guard page, once its size is rounded up to 64 bytes, and starts accordingly. */
aclError aclrtMalloc(void **devPtr, size_t size, aclrtMemMallocPolicy policy);
aclError aclrtMallocAlign32(void **devPtr, size_t size, aclrtMemMallocPolicy policy);
aclError aclrtMallocCached(void **devPtr, size_t size, aclrtMemMallocPolicy policy);

/* Gives the pages back to the system. It does not wait for queued work. */
aclError aclrtFree(void *devPtr);

/* The same kind of memory, belonging to no device. */
aclError aclrtMallocHost(void **hostPtr, size_t size);
aclError aclrtFreeHost(void *hostPtr);

/* What this process may allocate, for all devices together and whatever `attr` is. */
aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t *freeBytes, size_t *totalBytes);

/* `ptr` may point into an allocation. Ordinary memory is UNREGISTERED. */
aclError aclrtPointerGetAttributes(const void *ptr, aclrtPtrAttributes *attributes);

/* These act at once and wait for no stream. `destMax` and `maxCount` are the room for `count`
 * bytes. Source and destination may overlap; only the low byte of `value` counts. */
aclError aclrtMemcpy(void *dst, size_t destMax, const void *src, size_t count,
                     aclrtMemcpyKind kind);
aclError aclrtMemset(void *devPtr, size_t maxCount, int32_t value, size_t count);

/* Copies in stream order. Ordinary memory (not from aclrtMalloc or aclrtMallocHost) is the
 * caller's again on return: such a source is read during the call, unless `kind` calls it a
 * device's; in that case, and for such a destination, the call waits for the stream. */
aclError aclrtMemcpyAsync(void *dst, size_t destMax, const void *src, size_t count,
                          aclrtMemcpyKind kind, aclrtStream stream);
aclError aclrtMemsetAsync(void *devPtr, size_t maxCount, int32_t value, size_t count,
                          aclrtStream stream);

/* ---- Virtual memory ----
 *
 * Addresses are reserved, and physical memory is mapped into them. Both come in granules of 2 MiB,
 * to which sizes are rounded up. `flags` have no effect. */

typedef enum aclrtMemAllocationType { ACL_MEM_ALLOCATION_TYPE_PINNED = 0 } aclrtMemAllocationType;
typedef enum aclrtMemHandleType { ACL_MEM_HANDLE_TYPE_NONE = 0 } aclrtMemHandleType;

typedef enum aclrtMemGranularityOptions {
    ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM = 0,
    ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED = 1,
    ACL_RT_MEM_ALLOC_GRANULARITY_UNDEF = 0xFFFF
} aclrtMemGranularityOptions;

/* Only `location` counts. NULL in place of one stands for this thread's device. */
typedef struct aclrtPhysicalMemProp {
    aclrtMemHandleType handleType;
    aclrtMemAllocationType allocationType;
    aclrtMemAttr memAttr;
    aclrtMemLocation location;
    uint64_t reserve;
} aclrtPhysicalMemProp;

aclError aclrtMemGetAllocationGranularity(aclrtPhysicalMemProp *prop,
                                          aclrtMemGranularityOptions option, size_t *granularity);

/* `expectPtr` is NULL, or the start that the range must have. To release it, unmap all in it. */
aclError aclrtReserveMemAddress(void **virPtr, size_t size, size_t alignment, void *expectPtr,
                                uint64_t flags);
aclError aclrtReleaseMemAddress(void *virPtr);

/* The memory is zeroed. Once freed, it lasts as long as it is mapped. */
aclError aclrtMallocPhysical(aclrtDrvMemHandle *handle, size_t size,
                             const aclrtPhysicalMemProp *prop, uint64_t flags);
aclError aclrtFreePhysical(aclrtDrvMemHandle handle);

/* Physical memory is mapped whole, so `offset` is 0, and may be mapped at several addresses. */
aclError aclrtMapMem(void *virPtr, size_t size, size_t offset, aclrtDrvMemHandle handle,
                     uint64_t flags);
aclError aclrtUnmapMem(void *virPtr);

/* The handle of what is mapped at or around `virPtr`. It is then to be freed once more. */
aclError aclrtMemRetainAllocationHandle(void *virPtr, aclrtDrvMemHandle *handle);

/* ---- Streams ----
 *
 * A stream's tasks run in order, whether or not the program waits for them. NULL stands for the
 * default stream of this thread's context. */

#define ACL_STREAM_FAST_LAUNCH 0x1U
#define ACL_STREAM_FAST_SYNC 0x2U
#define ACL_STREAM_PERSISTENT 0x4U
#define ACL_STREAM_HUGE 0x8U
#define ACL_STREAM_CPU_SCHEDULE 0x10U
#define ACL_STREAM_DEVICE_USE_ONLY 0x20U

#define ACL_CONTINUE_ON_FAILURE 0U
#define ACL_STOP_ON_FAILURE 1U

typedef enum aclrtStreamStatus {
    ACL_STREAM_STATUS_COMPLETE = 0,
    ACL_STREAM_STATUS_NOT_READY = 1,
    ACL_STREAM_STATUS_RESERVED = 0xFFFF
} aclrtStreamStatus;

/* `priority` and `flag` have no effect. */
aclError aclrtCreateStream(aclrtStream *stream);
aclError aclrtCreateStreamWithConfig(aclrtStream *stream, uint32_t priority, uint32_t flag);

/* The first waits for the stream's tasks, and the second discards them. */
aclError aclrtDestroyStream(aclrtStream stream);
aclError aclrtDestroyStreamForce(aclrtStream stream);

/* Wait for the tasks queued so far, and return the first failure since the last synchronization.
 * The timeout is in milliseconds; -1 is no limit. The tasks go on after it has expired. */
aclError aclrtSynchronizeStream(aclrtStream stream);
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout);

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus *status);
aclError aclrtStreamGetId(aclrtStream stream, int32_t *streamId);

/* Discards the tasks; whoever waits for them gets ACL_ERROR_RT_STREAM_ABORT. */
aclError aclrtStreamAbort(aclrtStream stream);

/* With ACL_STOP_ON_FAILURE, a failed task ends the stream for good: the queued tasks are discarded
 * and new ones refused. Other streams go on. A default stream has no failure mode. */
aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode);

/* ---- Events ----
 *
 * An event marks a point in a stream. Recording again replaces the mark, a wait is for the mark
 * that stood when it was queued, and an event with no mark counts as complete. */

#define ACL_EVENT_SYNC 0x1U
#define ACL_EVENT_CAPTURE_STREAM_PROGRESS 0x2U
#define ACL_EVENT_TIME_LINE 0x8U
#define ACL_EVENT_DEVICE_USE_ONLY 0x10U
#define ACL_EVENT_EXTERNAL 0x20U

typedef enum aclrtEventRecordedStatus {
    ACL_EVENT_RECORDED_STATUS_NOT_READY = 0,
    ACL_EVENT_RECORDED_STATUS_COMPLETE = 1
} aclrtEventRecordedStatus;

typedef enum aclrtEventStatus {
    ACL_EVENT_STATUS_COMPLETE = 0,
    ACL_EVENT_STATUS_NOT_READY = 1,
    ACL_EVENT_STATUS_RESERVED = 2
} aclrtEventStatus;

typedef enum aclrtEventWaitStatus {
    ACL_EVENT_WAIT_STATUS_COMPLETE = 0,
    ACL_EVENT_WAIT_STATUS_NOT_READY = 1,
    ACL_EVENT_WAIT_STATUS_RESERVED = 0xFFFF
} aclrtEventWaitStatus;

/* Every event can both time and order streams, so `flag` has no effect. */
aclError aclrtCreateEvent(aclrtEvent *event);
aclError aclrtCreateEventWithFlag(aclrtEvent *event, uint32_t flag);
aclError aclrtCreateEventExWithFlag(aclrtEvent *event, uint32_t flag);

/* Does not block. Queued records and waits still take effect. */
aclError aclrtDestroyEvent(aclrtEvent event);

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream);

/* Queues the removal of the present mark. */
aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream);

/* Hold the stream's later tasks until the event is complete. These timeouts are in seconds, and 0
 * is no limit; aclrtSetOpWaitTimeout sets that of aclrtStreamWaitEvent for the whole process. On
 * expiry the stream goes on, and synchronizing it gives ACL_ERROR_RT_WAIT_TIMEOUT. */
aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event);
aclError aclrtStreamWaitEventWithTimeout(aclrtStream stream, aclrtEvent event, int32_t timeout);
aclError aclrtSetOpWaitTimeout(uint32_t timeout);

/* Wait for the event, and return the failure that its stream had at the mark, if any. The timeout
 * is in milliseconds; -1 is no limit. */
aclError aclrtSynchronizeEvent(aclrtEvent event);
aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t timeout);

/* The first two tell whether the event is complete, the third whether all waits for it are over. */
aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus *status);
aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus *status);
aclError aclrtQueryEventWaitStatus(aclrtEvent event, aclrtEventWaitStatus *status);

/* For events that are recorded and complete. A timestamp is in microseconds since boot. */
aclError aclrtEventElapsedTime(float *ms, aclrtEvent startEvent, aclrtEvent endEvent);
aclError aclrtEventGetTimestamp(aclrtEvent event, uint64_t *timestamp);

/* ---- Notifies ----
 *
 * A notify is a flag. A record sets it, and a wait holds its stream until it can clear it. */

#define ACL_NOTIFY_DEFAULT 0U
#define ACL_NOTIFY_DEVICE_USE_ONLY 1U

/* `flag` has no effect. Destroying does not block, and queued records and waits still take effect.
 */
aclError aclrtCreateNotify(aclrtNotify *notify, uint64_t flag);
aclError aclrtDestroyNotify(aclrtNotify notify);

/* The timeout is as that of aclrtStreamWaitEventWithTimeout. */
aclError aclrtRecordNotify(aclrtNotify notify, aclrtStream stream);
aclError aclrtWaitAndResetNotify(aclrtNotify notify, aclrtStream stream, uint32_t timeout);

/* The number by which HCOMM threads reach it. */
aclError aclrtGetNotifyId(aclrtNotify notify, uint32_t *notifyId);

/* ---- Host callbacks ----
 *
 * A function that holds its stream must not wait for a stream, an event or a device; such a call
 * fails with ACL_ERROR_RT_NO_PERMISSION. */

typedef void (*aclrtCallback)(void *userData);
typedef void (*aclrtHostFunc)(void *args);

typedef enum aclrtCallbackBlockType {
    ACL_CALLBACK_NO_BLOCK = 0,
    ACL_CALLBACK_BLOCK = 1
} aclrtCallbackBlockType;

/* Runs `fn` in stream order on a thread of the library. Later tasks wait for it. */
aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc fn, void *args);

/* The same on the thread that is subscribed to the stream, when it calls aclrtProcessReport. */
aclError aclrtLaunchCallback(aclrtCallback fn, void *userData, aclrtCallbackBlockType blockType,
                             aclrtStream stream);

/* `threadId` is a pthread_t, or what gettid gives. Unsubscribing drops the callbacks not begun. */
aclError aclrtSubscribeReport(uint64_t threadId, aclrtStream stream);
aclError aclrtUnSubscribeReport(uint64_t threadId, aclrtStream stream);

/* Waits for one callback, and runs it. The timeout is in milliseconds; -1 is no limit. */
aclError aclrtProcessReport(int32_t timeout);

/* ---- Graphs ----
 *
 * A capturing stream stores its tasks, HCCL's operators too, and runs none. A replay uses the
 * addresses and counts of the capture, and the data that it then finds. */

typedef enum aclmdlRICaptureMode {
    ACL_MODEL_RI_CAPTURE_MODE_GLOBAL = 0,
    ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL = 1,
    ACL_MODEL_RI_CAPTURE_MODE_RELAXED = 2
} aclmdlRICaptureMode;

typedef enum aclmdlRICaptureStatus {
    ACL_MODEL_RI_CAPTURE_STATUS_NONE = 0,
    ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE = 1,
    ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED = 2
} aclmdlRICaptureStatus;

/* `mode` says where aclrtMemcpy, aclrtMemset and copies of ordinary memory are refused meanwhile:
 * in all threads, in this one, or nowhere. Another stream joins by waiting for an event of the
 * capture, and must end with a record for which the capture waits. */
aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode);
aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI *modelRI);

/* `modelRI` may be NULL. */
aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus *status,
                                aclmdlRI *modelRI);

/* Swaps *mode with this thread's. RELAXED exempts it from every capture's refusals, and
 * THREAD_LOCAL from those of other threads. */
aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode *mode);

/* One replay. The second waits for it; its timeout is in milliseconds, and -1 is no limit. */
aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream stream);
aclError aclmdlRIExecute(aclmdlRI modelRI, int32_t timeout);

/* Replays that are queued on a stream still run. The callbacks follow them, before it returns. */
aclError aclmdlRIDestroy(aclmdlRI modelRI);
aclError aclmdlRIDestroyRegisterCallback(aclmdlRI modelRI, aclrtCallback func, void *userData);

/* The name is "" at first. `maxLen` is the room for it and its final zero. */
aclError aclmdlRISetName(aclmdlRI modelRI, const char *name);
aclError aclmdlRIGetName(aclmdlRI modelRI, uint32_t maxLen, char *name);

/* Writes the tasks and their order to a file. `flags` has no effect. */
aclError aclmdlRIDebugJsonPrint(aclmdlRI modelRI, const char *path, uint32_t flags);

#ifdef __cplusplus
}
#endif

#endif
