/* The numbers, layouts and signatures that programs built for ACL 1.15 rely on. This only has to
 * compile, as C and as C++; headers.test sees to that. */
#include <acl/acl.h>
#include <acl/acl_prof.h>

#include <assert.h>

#define IS(name, value) static_assert((name) == (value), #name " is " #value)
#define MEMBER(type, name, offset, bytes) \
    IS(offsetof(type, name), offset);     \
    IS(sizeof(((type *)0)->name), bytes)

IS(ACL_MAJOR_VERSION, 1);
IS(ACL_MINOR_VERSION, 15);
IS(ACL_PATCH_VERSION, 0);
IS(ACL_SUCCESS, 0);
IS(ACL_ERROR_NONE, 0);
IS(ACL_RT_SUCCESS, 0);

IS(ACL_ERROR_INVALID_PARAM, 100000);
IS(ACL_ERROR_UNINITIALIZE, 100001);
IS(ACL_ERROR_REPEAT_INITIALIZE, 100002);
IS(ACL_ERROR_INVALID_FILE, 100003);
IS(ACL_ERROR_PARSE_FILE, 100006);
IS(ACL_ERROR_REPEAT_SUBSCRIBE, 100033);
IS(ACL_ERROR_STREAM_NOT_SUBSCRIBE, 100034);
IS(ACL_ERROR_THREAD_NOT_SUBSCRIBE, 100035);
IS(ACL_ERROR_WAIT_CALLBACK_TIMEOUT, 100036);
IS(ACL_ERROR_REPEAT_FINALIZE, 100037);
IS(ACL_ERROR_STREAM_CAPTURE_CONFLICT, 107032);

IS(ACL_ERROR_BAD_ALLOC, 200000);
IS(ACL_ERROR_API_NOT_SUPPORT, 200001);
IS(ACL_ERROR_INVALID_DEVICE, 200002);
IS(ACL_ERROR_MEMORY_ADDRESS_UNALIGNED, 200003);
IS(ACL_ERROR_RESOURCE_NOT_MATCH, 200004);
IS(ACL_ERROR_INVALID_RESOURCE_HANDLE, 200005);
IS(ACL_ERROR_FEATURE_UNSUPPORTED, 200006);
IS(ACL_ERROR_STORAGE_OVER_LIMIT, 300000);
IS(ACL_ERROR_INTERNAL_ERROR, 500000);
IS(ACL_ERROR_FAILURE, 500001);
IS(ACL_ERROR_RT_FAILURE, 500003);
IS(ACL_ERROR_DRV_FAILURE, 500004);

IS(ACL_ERROR_RT_PARAM_INVALID, 107000);
IS(ACL_ERROR_RT_INVALID_DEVICEID, 107001);
IS(ACL_ERROR_RT_CONTEXT_NULL, 107002);
IS(ACL_ERROR_RT_STREAM_CONTEXT, 107003);
IS(ACL_ERROR_RT_MODEL_CONTEXT, 107004);
IS(ACL_ERROR_RT_STREAM_MODEL, 107005);
IS(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, 107006);
IS(ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL, 107007);
IS(ACL_ERROR_RT_ADDR_UNALIGNED, 107008);
IS(ACL_ERROR_RT_STREAM_SUBSCRIBE, 107011);
IS(ACL_ERROR_RT_THREAD_SUBSCRIBE, 107012);
IS(ACL_ERROR_RT_STREAM_NO_CB_REG, 107015);
IS(ACL_ERROR_RT_INVALID_MEMORY_TYPE, 107016);
IS(ACL_ERROR_RT_INVALID_HANDLE, 107017);
IS(ACL_ERROR_RT_INVALID_MALLOC_TYPE, 107018);
IS(ACL_ERROR_RT_WAIT_TIMEOUT, 107019);
IS(ACL_ERROR_RT_TASK_TIMEOUT, 107020);
IS(ACL_ERROR_RT_DEVICE_TASK_ABORT, 107022);
IS(ACL_ERROR_RT_STREAM_ABORT, 107023);

IS(ACL_ERROR_RT_CAPTURE_DEPENDENCY, 107024);
IS(ACL_ERROR_RT_STREAM_UNJOINED, 107025);
IS(ACL_ERROR_RT_MODEL_CAPTURED, 107026);
IS(ACL_ERROR_RT_STREAM_CAPTURED, 107027);
IS(ACL_ERROR_RT_EVENT_CAPTURED, 107028);
IS(ACL_ERROR_RT_STREAM_NOT_CAPTURED, 107029);
IS(ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT, 107030);
IS(ACL_ERROR_RT_STREAM_CAPTURE_IMPLICIT, 107031);
IS(ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED, 107036);
IS(ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED, 507903);

IS(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, 207000);
IS(ACL_ERROR_RT_MEMORY_ALLOCATION, 207001);
IS(ACL_ERROR_RT_MEMORY_FREE, 207002);
IS(ACL_ERROR_RT_NO_DEVICE, 207004);
IS(ACL_ERROR_RT_RESOURCE_ALLOC_FAIL, 207005);
IS(ACL_ERROR_RT_NO_PERMISSION, 207006);
IS(ACL_ERROR_RT_NO_EVENT_RESOURCE, 207007);
IS(ACL_ERROR_RT_NO_STREAM_RESOURCE, 207008);
IS(ACL_ERROR_RT_NO_NOTIFY_RESOURCE, 207009);
IS(ACL_ERROR_RT_NO_MODEL_RESOURCE, 207010);
IS(ACL_ERROR_RT_OVER_LIMIT, 207012);
IS(ACL_ERROR_RT_DEVICE_OOM, 207018);

IS(ACL_ERROR_RT_INTERNAL_ERROR, 507000);
IS(ACL_ERROR_RT_TS_ERROR, 507001);
IS(ACL_ERROR_RT_STREAM_TASK_FULL, 507002);
IS(ACL_ERROR_RT_STREAM_NOT_COMPLETE, 507004);
IS(ACL_ERROR_RT_EVENT_NOT_COMPLETE, 507006);
IS(ACL_ERROR_RT_CONTEXT_RELEASE_ERROR, 507007);
IS(ACL_ERROR_RT_TASK_TYPE_NOT_SUPPORT, 507009);
IS(ACL_ERROR_RT_LOST_HEARTBEAT, 507010);
IS(ACL_ERROR_RT_MODEL_EXECUTE, 507011);
IS(ACL_ERROR_RT_REPORT_TIMEOUT, 507012);
IS(ACL_ERROR_RT_AICPU_TIMEOUT, 507017);
IS(ACL_ERROR_RT_AICPU_EXCEPTION, 507018);
IS(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, 507046);
IS(ACL_ERROR_RT_EVENT_SYNC_TIMEOUT, 507047);
IS(ACL_ERROR_RT_DEVICE_MEM_ERROR, 507053);
IS(ACL_ERROR_RT_LINK_ERROR, 507056);
IS(ACL_ERROR_RT_SUSPECT_REMOTE_ERROR, 507057);
IS(ACL_ERROR_RT_DRV_INTERNAL_ERROR, 507899);
IS(ACL_ERROR_RT_SOCKET_CLOSE, 507901);
IS(ACL_ERROR_RT_COMM_OP_RETRY_FAIL, 507904);

IS(sizeof(aclrtRunMode), 4);
IS(ACL_DEVICE, 0);
IS(ACL_HOST, 1);

IS(sizeof(aclrtLastErrLevel), 4);
IS(ACL_RT_THREAD_LEVEL, 0);

IS(sizeof(aclrtMemcpyKind), 4);
IS(ACL_MEMCPY_HOST_TO_HOST, 0);
IS(ACL_MEMCPY_HOST_TO_DEVICE, 1);
IS(ACL_MEMCPY_DEVICE_TO_HOST, 2);
IS(ACL_MEMCPY_DEVICE_TO_DEVICE, 3);
IS(ACL_MEMCPY_DEFAULT, 4);
IS(ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE, 5);
IS(ACL_MEMCPY_INNER_DEVICE_TO_DEVICE, 6);
IS(ACL_MEMCPY_INTER_DEVICE_TO_DEVICE, 7);

IS(sizeof(aclrtMemMallocPolicy), 4);
IS(ACL_MEM_MALLOC_HUGE_FIRST, 0);
IS(ACL_MEM_MALLOC_HUGE_ONLY, 1);
IS(ACL_MEM_MALLOC_NORMAL_ONLY, 2);
IS(ACL_MEM_MALLOC_HUGE_FIRST_P2P, 3);
IS(ACL_MEM_MALLOC_HUGE_ONLY_P2P, 4);
IS(ACL_MEM_MALLOC_NORMAL_ONLY_P2P, 5);
IS(ACL_MEM_MALLOC_HUGE1G_ONLY, 6);
IS(ACL_MEM_MALLOC_HUGE1G_ONLY_P2P, 7);
IS(ACL_MEM_TYPE_LOW_BAND_WIDTH, 0x100);
IS(ACL_MEM_TYPE_HIGH_BAND_WIDTH, 0x1000);
IS(ACL_MEM_ACCESS_USER_SPACE_READONLY, 0x100000);

IS(sizeof(aclrtMemAttr), 4);
IS(ACL_DDR_MEM, 0);
IS(ACL_HBM_MEM, 1);
IS(ACL_DDR_MEM_HUGE, 2);
IS(ACL_DDR_MEM_NORMAL, 3);
IS(ACL_HBM_MEM_HUGE, 4);
IS(ACL_HBM_MEM_NORMAL, 5);
IS(ACL_DDR_MEM_P2P_HUGE, 6);
IS(ACL_DDR_MEM_P2P_NORMAL, 7);
IS(ACL_HBM_MEM_P2P_HUGE, 8);
IS(ACL_HBM_MEM_P2P_NORMAL, 9);
IS(ACL_HBM_MEM_HUGE1G, 10);
IS(ACL_HBM_MEM_P2P_HUGE1G, 11);

IS(sizeof(aclrtMemLocationType), 4);
IS(ACL_MEM_LOCATION_TYPE_HOST, 0);
IS(ACL_MEM_LOCATION_TYPE_DEVICE, 1);
IS(ACL_MEM_LOCATION_TYPE_UNREGISTERED, 2);

IS(sizeof(aclrtMemAllocationType), 4);
IS(ACL_MEM_ALLOCATION_TYPE_PINNED, 0);

IS(sizeof(aclrtMemHandleType), 4);
IS(ACL_MEM_HANDLE_TYPE_NONE, 0);

IS(sizeof(aclrtMemGranularityOptions), 4);
IS(ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM, 0);
IS(ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED, 1);
IS(ACL_RT_MEM_ALLOC_GRANULARITY_UNDEF, 0xFFFF);

IS(sizeof(aclrtStreamStatus), 4);
IS(ACL_STREAM_STATUS_COMPLETE, 0);
IS(ACL_STREAM_STATUS_NOT_READY, 1);
IS(ACL_STREAM_STATUS_RESERVED, 0xFFFF);

IS(sizeof(aclrtEventRecordedStatus), 4);
IS(ACL_EVENT_RECORDED_STATUS_NOT_READY, 0);
IS(ACL_EVENT_RECORDED_STATUS_COMPLETE, 1);

IS(sizeof(aclrtEventStatus), 4);
IS(ACL_EVENT_STATUS_COMPLETE, 0);
IS(ACL_EVENT_STATUS_NOT_READY, 1);
IS(ACL_EVENT_STATUS_RESERVED, 2);

IS(sizeof(aclrtEventWaitStatus), 4);
IS(ACL_EVENT_WAIT_STATUS_COMPLETE, 0);
IS(ACL_EVENT_WAIT_STATUS_NOT_READY, 1);
IS(ACL_EVENT_WAIT_STATUS_RESERVED, 0xFFFF);

IS(sizeof(aclrtCallbackBlockType), 4);
IS(ACL_CALLBACK_NO_BLOCK, 0);
IS(ACL_CALLBACK_BLOCK, 1);

IS(sizeof(aclmdlRICaptureMode), 4);
IS(ACL_MODEL_RI_CAPTURE_MODE_GLOBAL, 0);
IS(ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL, 1);
IS(ACL_MODEL_RI_CAPTURE_MODE_RELAXED, 2);

IS(sizeof(aclmdlRICaptureStatus), 4);
IS(ACL_MODEL_RI_CAPTURE_STATUS_NONE, 0);
IS(ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE, 1);
IS(ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED, 2);

IS(ACL_STREAM_FAST_LAUNCH, 0x1);
IS(ACL_STREAM_FAST_SYNC, 0x2);
IS(ACL_STREAM_PERSISTENT, 0x4);
IS(ACL_STREAM_HUGE, 0x8);
IS(ACL_STREAM_CPU_SCHEDULE, 0x10);
IS(ACL_STREAM_DEVICE_USE_ONLY, 0x20);

IS(ACL_CONTINUE_ON_FAILURE, 0);
IS(ACL_STOP_ON_FAILURE, 1);

IS(ACL_EVENT_SYNC, 0x1);
IS(ACL_EVENT_CAPTURE_STREAM_PROGRESS, 0x2);
IS(ACL_EVENT_TIME_LINE, 0x8);
IS(ACL_EVENT_DEVICE_USE_ONLY, 0x10);
IS(ACL_EVENT_EXTERNAL, 0x20);

IS(ACL_NOTIFY_DEFAULT, 0);
IS(ACL_NOTIFY_DEVICE_USE_ONLY, 1);

IS(ACL_PROF_ACL_API, 0x1);
IS(ACL_PROF_TASK_TIME, 0x2);
IS(ACL_PROF_AICORE_METRICS, 0x4);
IS(ACL_PROF_AICPU, 0x8);
IS(ACL_PROF_L2CACHE, 0x10);
IS(ACL_PROF_HCCL_TRACE, 0x20);
IS(ACL_PROF_TRAINING_TRACE, 0x40);
IS(ACL_PROF_MSPROFTX, 0x80);
IS(ACL_PROF_RUNTIME_API, 0x100);

IS(sizeof(aclprofAicoreMetrics), 4);
IS(ACL_AICORE_ARITHMETIC_UTILIZATION, 0);
IS(ACL_AICORE_PIPE_UTILIZATION, 1);
IS(ACL_AICORE_MEMORY_BANDWIDTH, 2);
IS(ACL_AICORE_L0B_AND_WIDTH, 3);
IS(ACL_AICORE_RESOURCE_CONFLICT_RATIO, 4);
IS(ACL_AICORE_MEMORY_UB, 5);
IS(ACL_AICORE_L2_CACHE, 6);
IS(ACL_AICORE_NONE, 0xFF);

IS(sizeof(aclrtFloatOverflowMode), 4);
IS(ACL_RT_OVERFLOW_MODE_SATURATION, 0);
IS(ACL_RT_OVERFLOW_MODE_INFNAN, 1);
IS(ACL_RT_OVERFLOW_MODE_UNDEF, 2);

IS(sizeof(aclrtMemLocation), 8);
MEMBER(aclrtMemLocation, id, 0, 4);
MEMBER(aclrtMemLocation, type, 4, 4);

IS(sizeof(aclrtPtrAttributes), 28);
MEMBER(aclrtPtrAttributes, location, 0, 8);
MEMBER(aclrtPtrAttributes, pageSize, 8, 4);
MEMBER(aclrtPtrAttributes, rsv, 12, 16);

#ifdef __LP64__
IS(sizeof(aclrtPhysicalMemProp), 32);
MEMBER(aclrtPhysicalMemProp, handleType, 0, 4);
MEMBER(aclrtPhysicalMemProp, allocationType, 4, 4);
MEMBER(aclrtPhysicalMemProp, memAttr, 8, 4);
MEMBER(aclrtPhysicalMemProp, location, 12, 8);
MEMBER(aclrtPhysicalMemProp, reserve, 24, 8);
#endif

/* In C, a second declaration must agree with the first. */
#ifndef __cplusplus
typedef int aclError;
typedef uint16_t aclFloat16;
typedef void *aclrtStream, *aclrtEvent, *aclrtContext, *aclrtNotify, *aclrtDrvMemHandle;
typedef void *aclmdlRI, *aclrtTaskGrp;
typedef void (*aclrtCallback)(void *), (*aclrtHostFunc)(void *);

aclError aclInit(const char *);
aclError aclFinalize(void);
aclError aclFinalizeReference(uint64_t *);
const char *aclGetRecentErrMsg(void);
aclError aclrtGetLastError(aclrtLastErrLevel);
aclError aclrtPeekAtLastError(aclrtLastErrLevel);
aclError aclrtGetVersion(int32_t *, int32_t *, int32_t *);
const char *aclrtGetSocName(void);
aclError aclrtGetRunMode(aclrtRunMode *);
aclError aclrtGetDeviceCount(uint32_t *);
aclError aclrtSetDevice(int32_t);
aclError aclrtGetDevice(int32_t *);
aclError aclrtResetDevice(int32_t);
aclError aclrtResetDeviceForce(int32_t);
aclError aclrtSynchronizeDevice(void);
aclError aclrtSynchronizeDeviceWithTimeout(int32_t);
aclError aclrtDeviceTaskAbort(int32_t, uint32_t);
aclError aclrtDeviceCanAccessPeer(int32_t *, int32_t, int32_t);
aclError aclrtDeviceEnablePeerAccess(int32_t, uint32_t);
aclError aclrtDeviceDisablePeerAccess(int32_t);
aclError aclrtGetOpTimeOutInterval(uint64_t *);
aclError aclrtSetOpExecuteTimeOut(uint32_t);
aclError aclrtCreateContext(aclrtContext *, int32_t);
aclError aclrtDestroyContext(aclrtContext);
aclError aclrtSetCurrentContext(aclrtContext);
aclError aclrtGetCurrentContext(aclrtContext *);
aclError aclrtCtxGetCurrentDefaultStream(aclrtStream *);
aclError aclrtMalloc(void **, size_t, aclrtMemMallocPolicy);
aclError aclrtMallocAlign32(void **, size_t, aclrtMemMallocPolicy);
aclError aclrtMallocCached(void **, size_t, aclrtMemMallocPolicy);
aclError aclrtFree(void *);
aclError aclrtMallocHost(void **, size_t);
aclError aclrtFreeHost(void *);
aclError aclrtGetMemInfo(aclrtMemAttr, size_t *, size_t *);
aclError aclrtPointerGetAttributes(const void *, aclrtPtrAttributes *);
aclError aclrtMemcpy(void *, size_t, const void *, size_t, aclrtMemcpyKind);
aclError aclrtMemcpyAsync(void *, size_t, const void *, size_t, aclrtMemcpyKind, aclrtStream);
aclError aclrtMemset(void *, size_t, int32_t, size_t);
aclError aclrtMemsetAsync(void *, size_t, int32_t, size_t, aclrtStream);
aclError aclrtCreateStream(aclrtStream *);
aclError aclrtCreateStreamWithConfig(aclrtStream *, uint32_t, uint32_t);
aclError aclrtDestroyStream(aclrtStream);
aclError aclrtDestroyStreamForce(aclrtStream);
aclError aclrtSynchronizeStream(aclrtStream);
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream, int32_t);
aclError aclrtStreamQuery(aclrtStream, aclrtStreamStatus *);
aclError aclrtStreamAbort(aclrtStream);
aclError aclrtStreamGetId(aclrtStream, int32_t *);
aclError aclrtSetStreamFailureMode(aclrtStream, uint64_t);
aclError aclrtCreateEvent(aclrtEvent *);
aclError aclrtCreateEventWithFlag(aclrtEvent *, uint32_t);
aclError aclrtCreateEventExWithFlag(aclrtEvent *, uint32_t);
aclError aclrtDestroyEvent(aclrtEvent);
aclError aclrtRecordEvent(aclrtEvent, aclrtStream);
aclError aclrtResetEvent(aclrtEvent, aclrtStream);
aclError aclrtStreamWaitEvent(aclrtStream, aclrtEvent);
aclError aclrtStreamWaitEventWithTimeout(aclrtStream, aclrtEvent, int32_t);
aclError aclrtSetOpWaitTimeout(uint32_t);
aclError aclrtSynchronizeEvent(aclrtEvent);
aclError aclrtSynchronizeEventWithTimeout(aclrtEvent, int32_t);
aclError aclrtQueryEventStatus(aclrtEvent, aclrtEventRecordedStatus *);
aclError aclrtQueryEvent(aclrtEvent, aclrtEventStatus *);
aclError aclrtQueryEventWaitStatus(aclrtEvent, aclrtEventWaitStatus *);
aclError aclrtEventElapsedTime(float *, aclrtEvent, aclrtEvent);
aclError aclrtEventGetTimestamp(aclrtEvent, uint64_t *);
aclError aclrtCreateNotify(aclrtNotify *, uint64_t);
aclError aclrtDestroyNotify(aclrtNotify);
aclError aclrtRecordNotify(aclrtNotify, aclrtStream);
aclError aclrtWaitAndResetNotify(aclrtNotify, aclrtStream, uint32_t);
aclError aclrtGetNotifyId(aclrtNotify, uint32_t *);
aclError aclrtLaunchHostFunc(aclrtStream, aclrtHostFunc, void *);
aclError aclrtLaunchCallback(aclrtCallback, void *, aclrtCallbackBlockType, aclrtStream);
aclError aclrtSubscribeReport(uint64_t, aclrtStream);
aclError aclrtProcessReport(int32_t);
aclError aclrtUnSubscribeReport(uint64_t, aclrtStream);
aclError aclrtMemGetAllocationGranularity(aclrtPhysicalMemProp *, aclrtMemGranularityOptions,
                                          size_t *);
aclError aclrtReserveMemAddress(void **, size_t, size_t, void *, uint64_t);
aclError aclrtReleaseMemAddress(void *);
aclError aclrtMallocPhysical(aclrtDrvMemHandle *, size_t, const aclrtPhysicalMemProp *, uint64_t);
aclError aclrtFreePhysical(aclrtDrvMemHandle);
aclError aclrtMapMem(void *, size_t, size_t, aclrtDrvMemHandle, uint64_t);
aclError aclrtUnmapMem(void *);
aclError aclrtMemRetainAllocationHandle(void *, aclrtDrvMemHandle *);
aclError aclmdlRICaptureBegin(aclrtStream, aclmdlRICaptureMode);
aclError aclmdlRICaptureEnd(aclrtStream, aclmdlRI *);
aclError aclmdlRICaptureGetInfo(aclrtStream, aclmdlRICaptureStatus *, aclmdlRI *);
aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode *);
aclError aclmdlRIExecuteAsync(aclmdlRI, aclrtStream);
aclError aclmdlRIExecute(aclmdlRI, int32_t);
aclError aclmdlRIDestroy(aclmdlRI);
aclError aclmdlRIDestroyRegisterCallback(aclmdlRI, aclrtCallback, void *);
aclError aclmdlRISetName(aclmdlRI, const char *);
aclError aclmdlRIGetName(aclmdlRI, uint32_t, char *);
aclError aclmdlRIDebugJsonPrint(aclmdlRI, const char *, uint32_t);
aclError aclprofInit(const char *, size_t);
aclprofConfig *aclprofCreateConfig(uint32_t *, uint32_t, aclprofAicoreMetrics,
                                   const aclprofAicoreEvents *, uint64_t);
aclError aclprofStart(const aclprofConfig *);
aclError aclprofStop(const aclprofConfig *);
aclError aclprofDestroyConfig(const aclprofConfig *);
aclError aclprofFinalize(void);
aclError aclrtSetDeviceSatMode(aclrtFloatOverflowMode);
#endif
