/* Endpoints and their memory. */
#include "api/channel_check.h"
#include "channel/arena.h"
#include "channel/virtual.h"
#include "comm/graph.h"
#include "comm/hendpoint.h"
#include "net/interface.h"
#include "stream/device.h"

#include <hcomm/hcomm_res.h>

enum { MOST_ADDRESSES = 64 };

static tutti_status lock(EndpointHandle handle, tutti_hendpoint **endpoint)
{
    tutti_hendpoints_lock();
    const tutti_status status = tutti_hendpoint_find(handle, endpoint);
    return status == TUTTI_OK ? status : tutti_hendpoints_unlock(status);
}

/* ---- Endpoints ---- */

HcommResult HcommEndpointCreate(const EndpointDesc *endpoint, EndpointHandle *endpointHandle)
{
    if (!endpoint || !endpointHandle)
        return tutti_fail_null(endpoint ? "endpointHandle" : "endpoint");
    const tutti_status status = tutti_check_protocol(endpoint->protocol);
    if (status != TUTTI_OK)
        return status;
    if ((unsigned)endpoint->loc.locType > ENDPOINT_LOC_TYPE_HOST)
        return tutti_fail(HCCL_E_PARA, "loc.locType is %d; set ENDPOINT_LOC_TYPE_DEVICE or _HOST",
                          (int)endpoint->loc.locType);

    tutti_hendpoints_lock();
    return tutti_hendpoints_unlock(tutti_hendpoint_create(endpoint, endpointHandle));
}

HcommResult HcommEndpointDestroy(EndpointHandle endpointHandle)
{
    tutti_hendpoint *endpoint;
    const tutti_status status = lock(endpointHandle, &endpoint);
    if (status != TUTTI_OK)
        return status;

    tutti_hendpoint_destroy(endpoint);
    return tutti_hendpoints_unlock(TUTTI_OK);
}

HcommResult HcommEndpointGetListenPort(EndpointHandle endpointHandle, uint32_t *port)
{
    tutti_hendpoint *endpoint;
    tutti_listener listener;
    tutti_status status = port ? lock(endpointHandle, &endpoint) : tutti_fail_null("port");
    if (status != TUTTI_OK)
        return status;

    status = tutti_hendpoint_listen(endpoint, 0, &listener);
    if (status == TUTTI_OK)
        *port = listener.port;
    return tutti_hendpoints_unlock(status);
}

/* The first is the one that a communicator would use. */
static tutti_status list_addresses(int32_t device, tutti_ip list[MOST_ADDRESSES], uint32_t *count)
{
    tutti_settings settings;
    int devices;
    tutti_status status = tutti_device_count(&devices);

    if (status == TUTTI_OK && (device < 0 || device >= devices))
        return tutti_fail(HCCL_E_PARA,
                          "there is no device %d; pass 0 to %d, or raise TUTTI_DEVICES", device,
                          devices - 1);
    if (status == TUTTI_OK)
        status = tutti_settings_read(&settings);
    if (status == TUTTI_OK)
        status = tutti_interface_choose(&settings, &list[0]);
    if (status != TUTTI_OK)
        return status;

    tutti_interface_list_others(&settings, &list[0], &list[1], MOST_ADDRESSES - 1);
    for (*count = 1; *count < MOST_ADDRESSES && tutti_ip_is_set(&list[*count]);)
        ++*count;
    return TUTTI_OK;
}

HcommResult HcommEndpointGetDescNum(int32_t deviceLogicId, uint32_t *descNum)
{
    tutti_ip list[MOST_ADDRESSES] = {0};

    if (!descNum)
        return tutti_fail_null("descNum");
    *descNum = 0;
    return list_addresses(deviceLogicId, list, descNum);
}

HcommResult HcommEndpointGetDescs(int32_t deviceLogicId, uint32_t *descNum,
                                  EndpointDesc *endpointDescs)
{
    tutti_ip list[MOST_ADDRESSES] = {0};
    uint32_t count;
    const tutti_status status = descNum && endpointDescs
                                    ? list_addresses(deviceLogicId, list, &count)
                                    : tutti_fail_null(descNum ? "endpointDescs" : "descNum");
    if (status != TUTTI_OK)
        return status;
    if (*descNum < count)
        return tutti_fail(HCCL_E_PARA, "*descNum is %u, but there are %u endpoints; make more room",
                          *descNum, count);

    for (uint32_t i = 0; i < count; i++) {
        endpointDescs[i] =
            (EndpointDesc){.protocol = COMM_PROTOCOL_ROCE, .loc.locType = ENDPOINT_LOC_TYPE_DEVICE};
        endpointDescs[i].loc.device.devPhyId = (uint32_t)deviceLogicId;
        tutti_graph_write_address(&list[i], &endpointDescs[i].commAddr);
    }
    *descNum = count;
    return HCCL_SUCCESS;
}

HcommResult HcommEndpointCheckFeature(HcommEndpointFeatureType featureType,
                                      const EndpointDesc *endpointDesc, bool *value)
{
    if (!endpointDesc || !value)
        return tutti_fail_null(value ? "endpointDesc" : "value");
    if (featureType != HCOMM_ENDPOINT_FEATURE_NDA)
        return tutti_fail(HCCL_E_PARA, "there is no feature %d; pass HCOMM_ENDPOINT_FEATURE_NDA",
                          (int)featureType);
    *value = false;
    return HCCL_SUCCESS;
}

/* ---- Memory ---- */

HcommResult HcommMemReg(EndpointHandle endpointHandle, const char *memTag, const CommMem *mem,
                        HcommMemHandle *memHandle)
{
    tutti_hendpoint *endpoint;
    tutti_exhibit exhibit;
    tutti_status status = mem && memHandle ? tutti_exhibit_make(memTag ? memTag : "", mem, &exhibit)
                                           : tutti_fail_null(mem ? "memHandle" : "mem");
    if (status == TUTTI_OK)
        status = lock(endpointHandle, &endpoint);
    if (status != TUTTI_OK)
        return status;
    return tutti_hendpoints_unlock(tutti_hendpoint_register(endpoint, &exhibit, memHandle));
}

HcommResult HcommMemUnreg(EndpointHandle endpointHandle, HcommMemHandle memHandle)
{
    tutti_hendpoint *endpoint;
    const tutti_status status = lock(endpointHandle, &endpoint);
    if (status != TUTTI_OK)
        return status;
    return tutti_hendpoints_unlock(tutti_hendpoint_unregister(endpoint, memHandle));
}

HcommResult HcommMemExport(EndpointHandle endpointHandle, HcommMemHandle memHandle, void **memDesc,
                           uint32_t *memDescLen)
{
    tutti_hendpoint *endpoint;
    tutti_exhibit *exhibit;
    tutti_status status = memDesc && memDescLen
                              ? lock(endpointHandle, &endpoint)
                              : tutti_fail_null(memDesc ? "memDescLen" : "memDesc");
    if (status != TUTTI_OK)
        return status;

    status = tutti_registrations_find(&endpoint->registrations, memHandle, &exhibit);
    if (status == TUTTI_OK) {
        *memDesc = exhibit;
        *memDescLen = sizeof *exhibit;
    }
    return tutti_hendpoints_unlock(status);
}

static tutti_status read_and_lock(EndpointHandle handle, const void *desc, uint32_t bytes,
                                  tutti_exhibit *exhibit, tutti_hendpoint **endpoint)
{
    const tutti_status status = handle && desc
                                    ? tutti_exhibit_read(desc, bytes, exhibit)
                                    : tutti_fail_null(handle ? "memDesc" : "endpointHandle");
    return status == TUTTI_OK ? lock(handle, endpoint) : status;
}

HcommResult HcommMemImport(EndpointHandle endpointHandle, const void *memDesc, uint32_t descLen,
                           CommMem *outMem)
{
    tutti_hendpoint *endpoint;
    tutti_exhibit exhibit;
    const tutti_status status =
        outMem ? read_and_lock(endpointHandle, memDesc, descLen, &exhibit, &endpoint)
               : tutti_fail_null("outMem");
    if (status != TUTTI_OK)
        return status;

    *outMem = (CommMem){exhibit.type, (void *)exhibit.region.address, exhibit.region.bytes};
    return tutti_hendpoints_unlock(tutti_regions_add(endpoint->imported, exhibit.region));
}

HcommResult HcommMemUnimport(EndpointHandle endpointHandle, const void *memDesc, uint32_t descLen)
{
    tutti_hendpoint *endpoint;
    tutti_exhibit exhibit;
    tutti_status status = read_and_lock(endpointHandle, memDesc, descLen, &exhibit, &endpoint);
    if (status != TUTTI_OK)
        return status;

    if (!tutti_regions_remove(endpoint->imported, exhibit.region))
        status = tutti_fail(HCCL_E_NOT_FOUND, "this endpoint has not imported that memory; call "
                                              "HcommMemUnimport once for each HcommMemImport");
    return tutti_hendpoints_unlock(status);
}

HcommResult HcommMemAlloc(void **ptr, size_t size)
{
    if (!ptr)
        return tutti_fail(HCCL_E_PARA, "ptr is NULL; pass a place for the address");
    if (!size)
        return tutti_fail(HCCL_E_PARA, "the size is 0; allocate 1 byte at least");

    const size_t bytes = tutti_round_up_to_granules(size);
    return tutti_arena_allocate(bytes, tutti_device_in_use(), ptr) == TUTTI_OK ? HCCL_SUCCESS
                                                                               : HCCL_E_RUNTIME;
}

HcommResult HcommMemFree(void *ptr)
{
    if (!ptr || tutti_arena_free(ptr))
        return HCCL_SUCCESS;
    return tutti_fail(
        HCCL_E_PARA,
        "%p is not the start of an allocation; free what HcommMemAlloc gave, and only "
        "once",
        ptr);
}
