/* acl_memory.c - the entry points that allocate, copy and fill memory. */
#include "api/acl_check.h"
#include "base/pedantic.h"
#include "channel/arena.h"
#include "channel/virtual.h"
#include "kernel/strings.h"
#include "stream/capture.h"
#include "stream/copy.h"
#include "stream/device.h"

#include <string.h>
#include <unistd.h>

/* In the arena, a device owns what aclrtMalloc gave, and this what aclrtMallocHost gave. */
enum { HOST = TUTTI_NO_DEVICE };

/* ---- Allocation ---- */

static aclError allocate(void **memory, size_t bytes, int owner)
{
    if (!memory)
        return tutti_acl_fail_null(owner == HOST ? "hostPtr" : "devPtr");
    if (!bytes)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM, "the size is 0; allocate 1 byte at least");
    if (owner == HOST || !tutti_is_pedantic())
        return tutti_acl_result(tutti_arena_allocate(bytes, owner, memory));

    const aclError error = tutti_acl_check_context();
    return error ? error : tutti_acl_result(tutti_arena_allocate_guarded(bytes, owner, memory));
}

static aclError release(void *memory, bool of_host)
{
    int owner;

    if (tutti_arena_owner(memory, &owner) && (owner == HOST) != of_host)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM, "%p is %s memory; free it with %s", memory,
                              of_host ? "device" : "host", of_host ? "aclrtFree" : "aclrtFreeHost");
    if (!tutti_arena_free(memory))
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "%p is not the start of an allocation; free what %s gave, and only "
                              "once",
                              memory, of_host ? "aclrtMallocHost" : "aclrtMalloc");
    return ACL_SUCCESS;
}

aclError aclrtMalloc(void **devPtr, size_t size, aclrtMemMallocPolicy policy)
{
    (void)policy;
    return allocate(devPtr, size, tutti_device_in_use());
}

aclError aclrtMallocAlign32(void **devPtr, size_t size, aclrtMemMallocPolicy policy)
{
    return aclrtMalloc(devPtr, size, policy);
}

aclError aclrtMallocCached(void **devPtr, size_t size, aclrtMemMallocPolicy policy)
{
    return aclrtMalloc(devPtr, size, policy);
}

aclError aclrtFree(void *devPtr)
{
    return devPtr ? release(devPtr, false) : tutti_acl_fail_null("devPtr");
}

aclError aclrtMallocHost(void **hostPtr, size_t size)
{
    return allocate(hostPtr, size, HOST);
}

aclError aclrtFreeHost(void *hostPtr)
{
    return hostPtr ? release(hostPtr, true) : tutti_acl_fail_null("hostPtr");
}

aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t *freeBytes, size_t *totalBytes)
{
    (void)attr;
    if (!freeBytes || !totalBytes)
        return tutti_acl_fail_null("freeBytes or totalBytes");

    const tutti_arena *arena;
    const tutti_status status = tutti_arena_get(&arena);
    if (status != TUTTI_OK)
        return tutti_acl_result(status);
    *freeBytes = arena->bytes - tutti_arena_bytes_in_use();
    *totalBytes = arena->bytes;
    return ACL_SUCCESS;
}

static aclrtMemLocation locate(const void *address)
{
    int owner;

    if (!tutti_arena_owner(address, &owner) && !tutti_virtual_owner(address, &owner))
        return (aclrtMemLocation){.type = ACL_MEM_LOCATION_TYPE_UNREGISTERED};
    if (owner == HOST)
        return (aclrtMemLocation){.type = ACL_MEM_LOCATION_TYPE_HOST};
    return (aclrtMemLocation){.type = ACL_MEM_LOCATION_TYPE_DEVICE, .id = (uint32_t)owner};
}

aclError aclrtPointerGetAttributes(const void *ptr, aclrtPtrAttributes *attributes)
{
    if (!ptr || !attributes)
        return tutti_acl_fail_null(ptr ? "attributes" : "ptr");
    *attributes =
        (aclrtPtrAttributes){.location = locate(ptr), .pageSize = (uint32_t)getpagesize()};
    return ACL_SUCCESS;
}

/* ---- Copies and fills. With a count of 0 they need no addresses. ---- */

static aclError check_destination(const void *to, size_t room, size_t count)
{
    if (count && !to)
        return tutti_acl_fail_null("the destination");
    if (count > room)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "%zu bytes do not fit a destination of %zu; pass its room first, and "
                              "then the count",
                              count, room);
    return ACL_SUCCESS;
}

static aclError check_copy(const void *to, size_t room, const void *from, size_t count,
                           aclrtMemcpyKind kind)
{
    if (count && !from)
        return tutti_acl_fail_null("the source");
    if ((unsigned)kind > ACL_MEMCPY_INTER_DEVICE_TO_DEVICE)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "there is no kind of copy %d; pass an ACL_MEMCPY_ value", (int)kind);
    return check_destination(to, room, count);
}

/* Such a copy would be made once, now, and be missing from every replay. */
static aclError check_no_capture(void)
{
    if (!tutti_capture_bans_copies())
        return ACL_SUCCESS;
    return tutti_acl_fail(ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT,
                          "a capture is open, and its graph cannot hold this call; use the Async "
                          "form on memory from aclrtMalloc or aclrtMallocHost, or "
                          "ACL_MODEL_RI_CAPTURE_MODE_RELAXED");
}

aclError aclrtMemcpy(void *dst, size_t destMax, const void *src, size_t count, aclrtMemcpyKind kind)
{
    aclError error = check_copy(dst, destMax, src, count, kind);
    if (!error)
        error = check_no_capture();
    if (!error && count)
        tutti_memmove(dst, src, count);
    return error;
}

aclError aclrtMemset(void *devPtr, size_t maxCount, int32_t value, size_t count)
{
    aclError error = check_destination(devPtr, maxCount, count);
    if (!error)
        error = check_no_capture();
    if (!error && count)
        memset(devPtr, value, count);
    return error;
}

static bool is_ordinary(const void *address)
{
    return locate(address).type == ACL_MEM_LOCATION_TYPE_UNREGISTERED;
}

static bool reads_a_device(aclrtMemcpyKind kind)
{
    return kind == ACL_MEMCPY_DEVICE_TO_HOST || kind == ACL_MEMCPY_DEVICE_TO_DEVICE ||
           kind == ACL_MEMCPY_INNER_DEVICE_TO_DEVICE || kind == ACL_MEMCPY_INTER_DEVICE_TO_DEVICE;
}

/* Failures of earlier tasks are left for the next synchronization. */
static aclError copy_and_wait(tutti_stream *stream, void *to, const void *from, size_t bytes)
{
    const aclError error = tutti_acl_check_waiter();
    if (error)
        return error;

    const unsigned aborts = tutti_stream_aborts(stream);
    const tutti_status status = tutti_stream_copy(stream, to, from, bytes);
    if (status != TUTTI_OK)
        return tutti_acl_result(status);

    tutti_stream_wait(stream, TUTTI_FOREVER);
    if (tutti_stream_aborts(stream) != aborts)
        return tutti_acl_fail(ACL_ERROR_RT_STREAM_ABORT,
                              "the stream was aborted or stopped during the copy; copy again");
    return ACL_SUCCESS;
}

/* For a copy with ordinary memory on at least one side. A graph can only keep its addresses. */
static aclError copy_ordinary(tutti_stream *stream, void *to, const void *from, size_t bytes,
                              aclrtMemcpyKind kind)
{
    const aclError error = check_no_capture();
    if (error)
        return error;
    if (tutti_stream_is_capturing(stream))
        return tutti_acl_result(tutti_stream_copy(stream, to, from, bytes));

    /* Ordinary memory that serves as a device's may yet be written by the tasks ahead. */
    if (is_ordinary(to) || reads_a_device(kind))
        return copy_and_wait(stream, to, from, bytes);
    return tutti_acl_result(tutti_stream_copy_snapshot(stream, to, from, bytes));
}

aclError aclrtMemcpyAsync(void *dst, size_t destMax, const void *src, size_t count,
                          aclrtMemcpyKind kind, aclrtStream stream)
{
    tutti_stream *found;
    aclError error = check_copy(dst, destMax, src, count, kind);
    if (!error)
        error = tutti_acl_find_stream(stream, &found);
    if (error || !count)
        return error;

    if (kind == ACL_MEMCPY_HOST_TO_HOST && tutti_is_pedantic())
        return tutti_acl_fail_pedantically(
            ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
            "a stream cannot copy from host to host; use aclrtMemcpy");
    if (is_ordinary(dst) || is_ordinary(src))
        return copy_ordinary(found, dst, src, count, kind);
    return tutti_acl_result(tutti_stream_copy(found, dst, src, count));
}

aclError aclrtMemsetAsync(void *devPtr, size_t maxCount, int32_t value, size_t count,
                          aclrtStream stream)
{
    tutti_stream *found;
    aclError error = check_destination(devPtr, maxCount, count);
    if (!error)
        error = tutti_acl_find_stream(stream, &found);
    if (error || !count)
        return error;
    return tutti_acl_result(tutti_stream_fill(found, devPtr, value, count));
}
