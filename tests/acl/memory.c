/* Allocation, virtual memory, and the copies and fills that act at once. */
#include "support.h"

#include <string.h>

enum { MIB = 1 << 20 };

static aclrtMemLocation location_of(const void *address)
{
    aclrtPtrAttributes attributes;
    MUST(aclrtPointerGetAttributes(address, &attributes));
    return attributes.location;
}

static size_t free_bytes(void)
{
    size_t available, total;
    MUST(aclrtGetMemInfo(ACL_HBM_MEM, &available, &total));
    return available;
}

static void test_allocator(const char *name,
                           aclError (*allocate)(void **, size_t, aclrtMemMallocPolicy))
{
    void *memory;

    MUST(allocate(&memory, 100, ACL_MEM_MALLOC_HUGE_ONLY));
    tap_ok((uintptr_t)memory % 64 == 0 && is_filled(memory, 0, 128),
           "%s gives aligned zeros, rounded up to 32 bytes", name);
    memset(memory, 1, 128);
    tap_is(aclrtFree(memory), ACL_SUCCESS, "aclrtFree takes them back");
}

static void test_accounts(void)
{
    const size_t before = free_bytes();
    void *memory = new_memory(MIB), *refused = NULL;

    tap_is((long long)(before - free_bytes()), MIB, "an allocation lessens the free memory");
    tap_is(aclrtMalloc(&refused, before, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_MEMORY_ALLOCATION,
           "more than is free is refused");
    tap_is(aclrtMallocHost(&refused, SIZE_MAX), ACL_ERROR_RT_MEMORY_ALLOCATION,
           "so is a size that overflows when rounded");
    tap_ok(!refused, "the pointer is then left alone");
    MUST(aclrtFree(memory));
    tap_ok(free_bytes() == before, "freeing restores the free memory");
}

static void test_locations(void)
{
    void *host;

    MUST(aclrtSetDevice(5));
    MUST(aclrtMallocHost(&host, 10));
    char *device = new_memory(MIB);
    tap_is(location_of(device).type, ACL_MEM_LOCATION_TYPE_DEVICE, "device memory is known");
    tap_is(location_of(device + MIB - 1).id, 5, "with its device, up to the last byte");
    tap_is(location_of(host).type, ACL_MEM_LOCATION_TYPE_HOST, "host memory is known");
    tap_is(location_of(&host).type, ACL_MEM_LOCATION_TYPE_UNREGISTERED, "the stack is neither");

    tap_is(aclrtFree(host), ACL_ERROR_INVALID_PARAM, "aclrtFree refuses host memory");
    tap_contains(aclGetRecentErrMsg(), "aclrtFreeHost", "and names the right call");
    tap_is(aclrtFreeHost(device), ACL_ERROR_INVALID_PARAM, "aclrtFreeHost refuses device memory");
    tap_is(aclrtFree(device + 1), ACL_ERROR_INVALID_PARAM, "the inside cannot be freed");
    MUST(aclrtResetDevice(5));
    tap_is(aclrtFreeHost(host), ACL_SUCCESS, "host memory outlasts the device");
    tap_is(aclrtFree(device), ACL_SUCCESS, "so does device memory");
    tap_is(aclrtFree(device), ACL_ERROR_INVALID_PARAM, "nothing is freed twice");
}

static void test_copies(void)
{
    char *device = new_memory(8), back[8] = "";

    MUST(aclrtMemcpy(device, 8, "abcdefg", 8, ACL_MEMCPY_HOST_TO_DEVICE));
    MUST(aclrtMemcpy(back, 8, device, 8, ACL_MEMCPY_DEVICE_TO_HOST));
    tap_is(strcmp(back, "abcdefg"), 0, "data goes to the device and back");
    MUST(aclrtMemcpy(device + 1, 7, device, 4, ACL_MEMCPY_DEVICE_TO_DEVICE));
    tap_is(strcmp(device, "aabcdfg"), 0, "a copy may overlap");
    MUST(aclrtMemset(device, 8, 0x100 + 'x', 3));
    tap_is(strcmp(device, "xxxcdfg"), 0, "a fill writes the low byte, `count` times");
    tap_is(aclrtMemcpy(NULL, 0, NULL, 0, ACL_MEMCPY_DEFAULT), ACL_SUCCESS, "a copy may be empty");
    tap_is(aclrtMemset(NULL, 0, 1, 0), ACL_SUCCESS, "so may a fill");
    MUST(aclrtFree(device));
}

static void test_virtual_memory(void)
{
    const aclrtPhysicalMemProp prop = {.location = {.id = 3, .type = ACL_MEM_LOCATION_TYPE_DEVICE}};
    const size_t before = free_bytes();
    aclrtDrvMemHandle physical, retained;
    size_t granule;
    void *start, *again;

    MUST(aclrtMemGetAllocationGranularity(NULL, ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM, &granule));
    MUST(aclrtReserveMemAddress(&start, 3 * granule, 0, NULL, 0));
    tap_ok(granule == 2 << 20 && (uintptr_t)start % granule == 0 && free_bytes() == before,
           "a reservation is aligned to 2 MiB, and takes no memory");
    tap_is(aclrtReserveMemAddress(&again, granule, 0, start, 0), ACL_ERROR_INVALID_PARAM,
           "its addresses are taken");

    char *first = start, *third = first + 2 * granule;
    MUST(aclrtMallocPhysical(&physical, granule, &prop, 0));
    MUST(aclrtMapMem(first, granule, 0, physical, 0));
    MUST(aclrtMapMem(third, granule, 0, physical, 0));
    tap_ok(is_filled(first, 0, granule) && location_of(third + 1).id == 3,
           "physical memory is zeroed, and belongs to its device");
    memset(first, 7, granule);
    tap_ok(is_filled(third, 7, granule), "two mappings show the same bytes");
    tap_is(aclrtMapMem(first, granule, 0, physical, 0), ACL_ERROR_INVALID_PARAM,
           "mappings do not overlap");
    tap_is(aclrtMapMem(third + granule, granule, 0, physical, 0), ACL_ERROR_INVALID_PARAM,
           "or leave the reservation");
    tap_is(aclrtMapMem(first + granule, granule / 2, 0, physical, 0), ACL_ERROR_INVALID_PARAM,
           "or take a part");
    tap_is(aclrtReleaseMemAddress(start), ACL_ERROR_INVALID_PARAM, "they keep the reservation");

    MUST(aclrtMemRetainAllocationHandle(third + 5, &retained));
    tap_ok(retained == physical, "an address leads to its handle");
    MUST(aclrtFreePhysical(retained));
    MUST(aclrtFreePhysical(physical));
    tap_is(aclrtFreePhysical(physical), ACL_ERROR_RT_INVALID_HANDLE, "each is freed once");
    MUST(aclrtUnmapMem(first));
    tap_ok(is_filled(third, 7, granule), "freed memory lasts while it is mapped");
    MUST(aclrtUnmapMem(third));
    tap_ok(free_bytes() == before, "and no longer");

    MUST(aclrtReleaseMemAddress(start));
    tap_ok(aclrtReserveMemAddress(&again, granule, 0, start, 0) == 0 && again == start,
           "released addresses can be asked for");
    MUST(aclrtReleaseMemAddress(again));
}

int main(void)
{
    unsetenv("TUTTI_DEVICES");
    test_allocator("aclrtMalloc", aclrtMalloc);
    test_allocator("aclrtMallocAlign32", aclrtMallocAlign32);
    test_allocator("aclrtMallocCached", aclrtMallocCached);
    test_accounts();
    test_locations();
    test_copies();
    test_virtual_memory();
    return tap_done();
}
