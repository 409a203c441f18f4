/* acl_virtual.c - the entry points for virtual memory. */
#include "api/acl_check.h"
#include "channel/virtual.h"
#include "stream/device.h"

static aclError result_of(tutti_status status)
{
    if (status != HCCL_E_PARA && status != HCCL_E_NOT_FOUND)
        return tutti_acl_result(status);

    const aclError code =
        status == HCCL_E_PARA ? ACL_ERROR_INVALID_PARAM : ACL_ERROR_RT_INVALID_HANDLE;
    tutti_acl_keep_code(code);
    return code;
}

static aclError refuse_no_bytes(void)
{
    return tutti_acl_fail(ACL_ERROR_INVALID_PARAM, "the size is 0; pass a multiple of %d",
                          TUTTI_GRANULE_BYTES);
}

aclError aclrtMemGetAllocationGranularity(aclrtPhysicalMemProp *prop,
                                          aclrtMemGranularityOptions option, size_t *granularity)
{
    (void)prop;
    if (!granularity)
        return tutti_acl_fail_null("granularity");
    if ((unsigned)option > ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "there is no granularity %d; pass "
                              "ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM or _RECOMMENDED",
                              (int)option);
    *granularity = TUTTI_GRANULE_BYTES;
    return ACL_SUCCESS;
}

aclError aclrtReserveMemAddress(void **virPtr, size_t size, size_t alignment, void *expectPtr,
                                uint64_t flags)
{
    (void)flags;
    if (!virPtr)
        return tutti_acl_fail_null("virPtr");
    if (alignment && TUTTI_GRANULE_BYTES % alignment)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "the alignment is %zu; pass 0, which aligns to %d", alignment,
                              TUTTI_GRANULE_BYTES);
    return size ? result_of(tutti_virtual_reserve(size, expectPtr, virPtr)) : refuse_no_bytes();
}

aclError aclrtReleaseMemAddress(void *virPtr)
{
    return virPtr ? result_of(tutti_virtual_release(virPtr)) : tutti_acl_fail_null("virPtr");
}

static aclError find_owner(const aclrtPhysicalMemProp *prop, int *owner)
{
    uint32_t devices;

    *owner = prop ? TUTTI_NO_DEVICE : tutti_device_in_use();
    if (!prop || prop->location.type == ACL_MEM_LOCATION_TYPE_HOST)
        return ACL_SUCCESS;
    const aclError error = aclrtGetDeviceCount(&devices);
    if (error)
        return error;

    if (prop->location.id >= devices)
        return tutti_acl_fail(ACL_ERROR_RT_INVALID_DEVICEID,
                              "there is no device %u; pass 0 to %u, or raise TUTTI_DEVICES",
                              prop->location.id, devices - 1);
    *owner = (int)prop->location.id;
    return ACL_SUCCESS;
}

aclError aclrtMallocPhysical(aclrtDrvMemHandle *handle, size_t size,
                             const aclrtPhysicalMemProp *prop, uint64_t flags)
{
    int owner;

    (void)flags;
    if (!handle)
        return tutti_acl_fail_null("handle");
    const aclError error = size ? find_owner(prop, &owner) : refuse_no_bytes();
    return error ? error : result_of(tutti_physical_allocate(size, owner, handle));
}

aclError aclrtFreePhysical(aclrtDrvMemHandle handle)
{
    return handle ? result_of(tutti_physical_free(handle)) : tutti_acl_fail_null("handle");
}

aclError aclrtMapMem(void *virPtr, size_t size, size_t offset, aclrtDrvMemHandle handle,
                     uint64_t flags)
{
    (void)flags;
    if (!virPtr || !handle)
        return tutti_acl_fail_null(virPtr ? "handle" : "virPtr");
    if (offset)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "the offset is %zu; pass 0, as physical memory is mapped whole",
                              offset);
    return result_of(tutti_virtual_map(virPtr, size, handle));
}

aclError aclrtUnmapMem(void *virPtr)
{
    return virPtr ? result_of(tutti_virtual_unmap(virPtr)) : tutti_acl_fail_null("virPtr");
}

aclError aclrtMemRetainAllocationHandle(void *virPtr, aclrtDrvMemHandle *handle)
{
    if (!virPtr || !handle)
        return tutti_acl_fail_null(virPtr ? "handle" : "virPtr");
    return result_of(tutti_physical_retain(virPtr, handle));
}
