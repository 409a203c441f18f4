#include "hcomm/channels.h"

#include "base/hash.h"
#include "base/wait.h"
#include "engine/one_sided.h"
#include "hcomm/buffer.h"

#include <stdlib.h>

typedef struct member {
    tutti_hchannel *channel; /* held */
    uint64_t key;
    uint64_t claimed_in; /* the latest round whose wishes it has served */
    bool is_reusable;
} member;

typedef TUTTI_ARRAY(member) members;

struct tutti_channels {
    tutti_resource resource;
    tutti_engine *engine;
    int device;
    members *by_peer;
    uint64_t round;
    tutti_hccl_buffer buffer;
    tutti_registrations registrations;
    void *note;
    uint32_t note_bytes;
};

static int size_of(const tutti_channels *channels)
{
    return channels->engine->spec.lane.size;
}

static bool is_live(const tutti_hchannel *channel)
{
    return tutti_pool_handle(&channel->pooled) != NULL;
}

static void forget_closed(members *list)
{
    size_t kept = 0;

    for (size_t i = 0; i < list->count; i++) {
        if (is_live(list->at[i].channel))
            list->at[kept++] = list->at[i];
        else
            tutti_hchannel_release(list->at[i].channel);
    }
    list->count = kept;
}

static void close_all(tutti_resource *resource)
{
    tutti_channels *channels = (tutti_channels *)resource;

    for (int peer = 0; peer < size_of(channels); peer++) {
        members *list = &channels->by_peer[peer];

        for (size_t i = 0; i < list->count; i++)
            tutti_hchannel_close(list->at[i].channel);
        forget_closed(list);
    }
}

static void destroy(tutti_resource *resource)
{
    tutti_channels *channels = (tutti_channels *)resource;

    for (int peer = 0; peer < size_of(channels); peer++)
        free(channels->by_peer[peer].at);
    free(channels->by_peer);
    tutti_hccl_buffer_free(&channels->buffer);
    tutti_registrations_free(&channels->registrations);
    free(channels->note);
    free(channels);
}

static void resume(tutti_resource *resource, tutti_engine *engine)
{
    close_all(resource);
    ((tutti_channels *)resource)->engine = engine;
}

tutti_status tutti_channels_of(tutti_resources *resources, tutti_engine *engine, int device,
                               tutti_channels **result)
{
    static const tutti_resource_kind kind = {destroy, close_all, resume};

    *result = tutti_resources_find(resources, &kind);
    if (*result)
        return TUTTI_OK;

    members *by_peer = calloc((size_t)engine->spec.lane.size, sizeof *by_peer);
    tutti_channels *channels = by_peer ? malloc(sizeof *channels) : NULL;
    if (!channels) {
        free(by_peer);
        return tutti_fail_memory("a communicator's channels");
    }
    *channels = (tutti_channels){.engine = engine, .device = device, .by_peer = by_peer};
    tutti_resources_add(resources, &channels->resource, &kind);
    *result = channels;
    return TUTTI_OK;
}

/* ---- Memory ---- */

tutti_status tutti_channels_buffer(tutti_channels *channels, bool clears, tutti_region *buffer)
{
    tutti_hccl_buffer *own = &channels->buffer;
    tutti_status status = TUTTI_OK;

    if (!own->data)
        status = tutti_hccl_buffer_make(own, 2 * channels->engine->spec.lane.most_bytes,
                                        channels->device);
    else if (clears)
        tutti_hccl_buffer_clear(own);
    *buffer = (tutti_region){(uintptr_t)own->data, own->bytes};
    return status;
}

tutti_status tutti_channels_register(tutti_channels *channels, const tutti_exhibit *exhibit,
                                     void **handle)
{
    if (strcmp(exhibit->tag, TUTTI_BUFFER_TAG) != 0 &&
        !tutti_registrations_have_tag(&channels->registrations, exhibit->tag))
        return tutti_registrations_add(&channels->registrations, exhibit, handle);
    return tutti_fail(HCCL_E_PARA, "memory with the tag \"%s\" is registered already; use another",
                      exhibit->tag);
}

/* ---- Acquiring ---- */

/* The engines of the two ends may differ, unless one is the CCU. */
static uint64_t key_of(const tutti_wishes *wishes, const HcclChannelDesc *desc)
{
    const uint8_t traits[] = {(uint8_t)desc->channelProtocol, wishes->engine == COMM_ENGINE_CCU};
    const uint64_t hash = tutti_hash(TUTTI_HASH_START, traits, sizeof traits);

    return tutti_hash_text(hash, wishes->queue_tag) | UINT64_C(1) << 63;
}

static bool joins_host_to_device(const HcclChannelDesc *desc)
{
    const EndpointLocType own = desc->localEndpoint.loc.locType;
    const EndpointLocType peers = desc->remoteEndpoint.loc.locType;

    return (own == ENDPOINT_LOC_TYPE_HOST && peers == ENDPOINT_LOC_TYPE_DEVICE) ||
           (own == ENDPOINT_LOC_TYPE_DEVICE && peers == ENDPOINT_LOC_TYPE_HOST);
}

static tutti_hchannel *claim(tutti_channels *channels, const tutti_wishes *wishes,
                             const HcclChannelDesc *desc)
{
    const members *list = &channels->by_peer[desc->remoteRank];
    const uint64_t key = key_of(wishes, desc);

    for (size_t i = 0; i < list->count && !joins_host_to_device(desc); i++) {
        member *m = &list->at[i];

        if (m->claimed_in != channels->round && m->key == key && m->is_reusable &&
            m->channel->spec.engine == wishes->engine && tutti_hchannel_is_sound(m->channel)) {
            m->claimed_in = channels->round;
            return m->channel;
        }
    }
    return NULL;
}

void tutti_channels_query(tutti_channels *channels, const tutti_wishes *wishes,
                          ChannelHandle *handles)
{
    channels->round++;
    for (uint32_t i = 0; i < wishes->count; i++) {
        const tutti_hchannel *channel = claim(channels, wishes, &wishes->descs[i]);
        handles[i] = channel ? channel->handle : 0;
    }
}

static bool has_memory_semantics(CommProtocol protocol)
{
    return protocol == COMM_PROTOCOL_HCCS || protocol == COMM_PROTOCOL_HCCS_ONLY ||
           protocol == COMM_PROTOCOL_UB_MEM || protocol == COMM_PROTOCOL_PCIE ||
           protocol == COMM_PROTOCOL_SIO;
}

static tutti_status add(tutti_channels *channels, const tutti_wishes *wishes,
                        const HcclChannelDesc *desc, tutti_hchannel **channel)
{
    const tutti_hchannel_spec spec = {.engine = wishes->engine,
                                      .maps = has_memory_semantics(desc->channelProtocol) &&
                                              wishes->engine != COMM_ENGINE_CCU,
                                      .patience = channels->engine->spec.timeout};
    const uint64_t key = key_of(wishes, desc);
    members *list = &channels->by_peer[desc->remoteRank];
    tutti_hub *hub;

    if (!tutti_array_reserve(list, list->count + 1))
        return tutti_fail_memory("a channel");
    tutti_status status = tutti_engine_hub(channels->engine, &hub);
    if (status == TUTTI_OK)
        status = tutti_hchannel_create(&spec, channel);
    if (status != TUTTI_OK)
        return status;

    list->at[list->count++] = (member){*channel, key, channels->round, !joins_host_to_device(desc)};
    return tutti_hchannel_attach(*channel, hub, (int)desc->remoteRank, key);
}

static tutti_status list_exhibits(tutti_channels *channels, const HcclChannelDesc *desc,
                                  tutti_exhibit *list)
{
    const CommMem buffer = {COMM_MEM_TYPE_DEVICE, channels->buffer.data, channels->buffer.bytes};
    tutti_status status = tutti_exhibit_make(TUTTI_BUFFER_TAG, &buffer, list++);

    for (uint32_t i = 0; i < desc->memHandleNum && status == TUTTI_OK; i++) {
        tutti_exhibit *found;
        status = tutti_registrations_find(&channels->registrations, desc->memHandles[i], &found);
        if (status == TUTTI_OK)
            list[i] = *found;
    }
    return status;
}

static tutti_status tell(tutti_channels *channels, const HcclChannelDesc *desc,
                         tutti_hchannel *channel)
{
    const size_t count = 1 + (size_t)desc->memHandleNum;
    tutti_exhibit *list = calloc(count, sizeof *list);
    tutti_status status =
        list ? list_exhibits(channels, desc, list) : tutti_fail_memory("a list of memory");

    if (status == TUTTI_OK)
        status =
            tutti_hchannel_tell(channel, &(tutti_showing){desc->notifyNum, list, count,
                                                          channels->note, channels->note_bytes});
    free(list);
    return status;
}

/* A refused call must not have told any peer. */
static tutti_status check_handles(const tutti_channels *channels, const tutti_wishes *wishes)
{
    tutti_status status = TUTTI_OK;
    tutti_exhibit *found;

    for (const HcclChannelDesc *d = wishes->descs; d < wishes->descs + wishes->count; d++)
        for (uint32_t i = 0; i < d->memHandleNum && status == TUTTI_OK; i++)
            status = tutti_registrations_find(&channels->registrations, d->memHandles[i], &found);
    return status;
}

tutti_status tutti_channels_acquire(tutti_channels *channels, const tutti_wishes *wishes,
                                    tutti_acquisition *list)
{
    tutti_region buffer;
    tutti_status status = check_handles(channels, wishes);
    if (status == TUTTI_OK)
        status = tutti_channels_buffer(channels, false, &buffer);
    if (status != TUTTI_OK)
        return status;

    channels->round++;
    for (int peer = 0; peer < size_of(channels); peer++)
        forget_closed(&channels->by_peer[peer]);
    for (uint32_t i = 0; i < wishes->count && status == TUTTI_OK; i++) {
        list[i].channel = claim(channels, wishes, &wishes->descs[i]);
        list[i].is_new = !list[i].channel;
        if (list[i].is_new)
            status = add(channels, wishes, &wishes->descs[i], &list[i].channel);
        if (list[i].channel)
            tutti_hchannel_hold(list[i].channel);
        if (status == TUTTI_OK)
            status = tell(channels, &wishes->descs[i], list[i].channel);
    }
    (void)tutti_channels_set_note(channels, NULL, 0);
    return status;
}

static tutti_status await_answer(tutti_hchannel *channel, tutti_time deadline, tutti_time patience)
{
    tutti_waiter waiter = {0};
    tutti_status status;

    while ((status = tutti_hchannel_listen(channel)) == HCCL_E_AGAIN)
        if (!tutti_hub_wait(tutti_remote_hub(channel->remote), &waiter, deadline))
            return tutti_fail(HCCL_E_TIMEOUT,
                              "rank %d has not acquired its end of a channel in %g s; see that it "
                              "asks for as many with this rank, of the same protocol, or raise "
                              "HCCL_CONNECT_TIMEOUT",
                              tutti_remote_peer(channel->remote), tutti_seconds(patience));
    return status;
}

tutti_status tutti_acquisitions_end(tutti_acquisition *list, uint32_t count, tutti_status status,
                                    tutti_time patience, ChannelHandle *handles)
{
    const tutti_time deadline = tutti_deadline(patience);

    for (uint32_t i = 0; i < count && status == TUTTI_OK; i++)
        status = await_answer(list[i].channel, deadline, patience);
    for (uint32_t i = 0; i < count && list[i].channel; i++) {
        if (status == TUTTI_OK)
            handles[i] = list[i].channel->handle;
        else if (list[i].is_new)
            tutti_hchannel_close(list[i].channel);
        tutti_hchannel_release(list[i].channel);
    }
    return status;
}

/* ---- Looking ---- */

tutti_hchannel *tutti_channels_find(const tutti_channels *channels, ChannelHandle handle)
{
    for (int peer = 0; peer < size_of(channels); peer++) {
        const members *list = &channels->by_peer[peer];

        for (size_t i = 0; i < list->count; i++)
            if (list->at[i].channel->handle == handle && is_live(list->at[i].channel))
                return list->at[i].channel;
    }
    return NULL;
}

tutti_hchannel *tutti_channels_to(tutti_channels *channels, int peer, size_t index)
{
    members *list = &channels->by_peer[peer];

    if (index == 0)
        forget_closed(list);
    return index < list->count ? list->at[index].channel : NULL;
}

/* ---- Exchange info ---- */

tutti_status tutti_channels_set_note(tutti_channels *channels, const void *data, uint32_t bytes)
{
    void *copy = bytes ? malloc(bytes) : NULL;
    if (bytes && !copy)
        return tutti_fail_memory("the exchange info");

    free(channels->note);
    channels->note = bytes ? memcpy(copy, data, bytes) : NULL;
    channels->note_bytes = bytes;
    return TUTTI_OK;
}

tutti_status tutti_channels_take_note(tutti_channels *channels, int peer, void *into, uint32_t room,
                                      uint32_t *bytes)
{
    tutti_hchannel *channel, *latest = NULL;
    uint32_t dropped;

    for (size_t i = 0; (channel = tutti_channels_to(channels, peer, i)); i++)
        if (!latest || tutti_hchannel_note_serial(channel) > tutti_hchannel_note_serial(latest))
            latest = channel;

    *bytes = 0;
    const tutti_status status =
        latest ? tutti_hchannel_take_note(latest, into, room, bytes) : TUTTI_OK;
    for (size_t i = 0; status == TUTTI_OK && (channel = tutti_channels_to(channels, peer, i)); i++)
        (void)tutti_hchannel_take_note(channel, NULL, 0, &dropped);
    return status;
}
