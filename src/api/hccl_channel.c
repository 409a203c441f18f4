/* A communicator's channels, and the memory that they reach. */
#include "api/channel_check.h"
#include "hcomm/channels.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_NOTE_BYTES = 32 << 20 };

static tutti_status unlock(tutti_comm *comm, tutti_status status)
{
    tutti_comm_unlock(comm);
    return status;
}

static tutti_status lock(HcclComm handle, tutti_comm **comm, tutti_channels **channels)
{
    tutti_status status = tutti_comm_lock(handle, comm);
    if (status != TUTTI_OK)
        return status;

    status = tutti_channels_of(&(*comm)->resources, (*comm)->engine, (*comm)->device, channels);
    return status == TUTTI_OK ? status : unlock(*comm, status);
}

/* ---- Channels ---- */

static tutti_status read_desc(const tutti_comm *comm, CommEngine engine, const void *given,
                              uint32_t index, HcclChannelDesc *desc)
{
    HcclChannelDescInit(desc, 1);
    tutti_status status =
        tutti_channel_desc_read(given, index, offsetof(HcclChannelDesc, localEndpoint), desc);

    if (engine == COMM_ENGINE_CCU)
        desc->notifyNum = desc->memHandleNum = 0;
    if (status == TUTTI_OK)
        status = tutti_check_rank(comm, "remoteRank", desc->remoteRank);
    if (status == TUTTI_OK && desc->remoteRank == (uint32_t)comm->rank)
        status = tutti_fail(
            HCCL_E_PARA, "remoteRank is %d, this rank's own; use HcommLocalCopyOnThread for that",
            comm->rank);
    if (status == TUTTI_OK)
        status = tutti_check_protocol(desc->channelProtocol);
    if (status == TUTTI_OK)
        status = tutti_check_channel_needs(desc->notifyNum, desc->memHandles, desc->memHandleNum);
    return status;
}

/* Replaces the descriptors by checked copies, which the caller frees even after a failure. */
static tutti_status read_descs(const tutti_comm *comm, tutti_wishes *wishes)
{
    const HcclChannelDesc *given = wishes->descs;
    HcclChannelDesc *copies = calloc(wishes->count, sizeof *copies);
    tutti_status status = copies ? TUTTI_OK : tutti_fail_memory("the channels' descriptors");

    for (uint32_t i = 0; i < wishes->count && status == TUTTI_OK; i++)
        status = read_desc(comm, wishes->engine, given, i, &copies[i]);
    wishes->descs = copies;
    return status;
}

static tutti_status acquire(HcclComm handle, tutti_wishes *wishes, tutti_acquisition *list,
                            ChannelHandle *handles)
{
    tutti_comm *comm;
    tutti_channels *channels;
    tutti_status status = lock(handle, &comm, &channels);
    if (status != TUTTI_OK)
        return status;

    const tutti_time patience = comm->patience.meeting;
    status = read_descs(comm, wishes);
    if (status == TUTTI_OK)
        status = tutti_comm_status(comm);
    if (status == TUTTI_OK)
        status = tutti_channels_acquire(channels, wishes, list);
    tutti_comm_unlock(comm);
    free((void *)wishes->descs);
    return tutti_acquisitions_end(list, wishes->count, status, patience, handles);
}

HcclResult HcclChannelAcquireWithConfig(HcclComm comm, CommEngine engine,
                                        const HcclChannelDesc *channelDescs, uint32_t channelNum,
                                        HcclChannelConfig config, ChannelHandle *channels)
{
    tutti_channel_config settings;
    tutti_status status = comm
                              ? tutti_check_channel_list(engine, channelDescs, channelNum, channels)
                              : tutti_fail_null("comm");
    if (status == TUTTI_OK)
        status = tutti_channel_config_read(config, &settings);
    if (status != TUTTI_OK)
        return status;
    if (settings.shares_queue && !*settings.tag)
        return tutti_fail(HCCL_E_PARA, "a shared queue needs a tag; call HcclChannelConfigSetStr");

    tutti_wishes wishes = {engine, settings.shares_queue ? settings.tag : "", channelDescs,
                           channelNum};
    tutti_acquisition *list = calloc(channelNum, sizeof *list);
    status = list ? acquire(comm, &wishes, list, channels) : tutti_fail_memory("the channels");
    free(list);
    return status;
}

HcclResult HcclChannelAcquire(HcclComm comm, CommEngine engine, const HcclChannelDesc *channelDescs,
                              uint32_t channelNum, ChannelHandle *channels)
{
    return HcclChannelAcquireWithConfig(comm, engine, channelDescs, channelNum, NULL, channels);
}

HcclResult HcclChannelQuery(HcclComm comm, CommEngine engine, const HcclChannelDesc *channelDescs,
                            uint32_t channelNum, ChannelHandle *channels)
{
    tutti_wishes wishes = {engine, "", channelDescs, channelNum};
    tutti_comm *c;
    tutti_channels *own;
    tutti_status status = comm
                              ? tutti_check_channel_list(engine, channelDescs, channelNum, channels)
                              : tutti_fail_null("comm");
    if (status == TUTTI_OK)
        status = lock(comm, &c, &own);
    if (status != TUTTI_OK)
        return status;

    status = read_descs(c, &wishes);
    if (status == TUTTI_OK)
        tutti_channels_query(own, &wishes, channels);
    free((void *)wishes.descs);
    return unlock(c, status);
}

/* The caller becomes a user of the channel. */
static tutti_status find(HcclComm handle, ChannelHandle channel, tutti_hchannel **found)
{
    tutti_comm *comm;
    tutti_channels *channels;
    const tutti_status status = lock(handle, &comm, &channels);
    if (status != TUTTI_OK)
        return status;

    *found = tutti_channels_find(channels, channel);
    if (!*found)
        return unlock(comm, tutti_fail(channel ? HCCL_E_NOT_FOUND : HCCL_E_PTR,
                                       "%#" PRIx64 " is no live channel of this communicator; pass "
                                       "what HcclChannelAcquire gave",
                                       channel));
    tutti_hchannel_hold(*found);
    return unlock(comm, TUTTI_OK);
}

static tutti_status destroy(HcclComm comm, ChannelHandle handle)
{
    tutti_hchannel *channel;
    const tutti_status status = find(comm, handle, &channel);
    if (status != TUTTI_OK)
        return status;

    tutti_hchannel_linger(channel);
    tutti_hchannel_close(channel);
    tutti_hchannel_release(channel);
    return TUTTI_OK;
}

HcclResult HcclChannelDestroy(HcclComm comm, const ChannelHandle *channels, uint32_t channelNum)
{
    tutti_failure first = {0};

    if (!comm || !channels)
        return tutti_fail_null(comm ? "channels" : "comm");
    if (!channelNum)
        return tutti_fail(HCCL_E_PARA, "channelNum is 0; pass 1 or more");
    for (uint32_t i = 0; i < channelNum; i++) {
        const tutti_status status = destroy(comm, channels[i]);
        if (status != TUTTI_OK && first.status == TUTTI_OK)
            tutti_failure_keep(&first, status);
    }
    return first.status == TUTTI_OK ? TUTTI_OK : tutti_failure_raise(&first);
}

/* ---- This rank's memory ---- */

static tutti_status give_buffer(tutti_channels *channels, bool clears, void **buffer,
                                uint64_t *size)
{
    tutti_region region;
    const tutti_status status = tutti_channels_buffer(channels, clears, &region);

    *buffer = (void *)region.address;
    *size = region.bytes;
    return status;
}

static tutti_status get_buffer(HcclComm handle, bool clears, void **buffer, uint64_t *size)
{
    tutti_comm *comm;
    tutti_channels *channels;
    const tutti_status status = buffer && size ? lock(handle, &comm, &channels)
                                               : tutti_fail_null(buffer ? "size" : "buffer");
    return status == TUTTI_OK ? unlock(comm, give_buffer(channels, clears, buffer, size)) : status;
}

HcclResult HcclGetHcclBuffer(HcclComm comm, void **buffer, uint64_t *size)
{
    return get_buffer(comm, false, buffer, size);
}

HcclResult HcclGetHcclBufferCleared(HcclComm comm, void **buffer, uint64_t *size)
{
    return get_buffer(comm, true, buffer, size);
}

HcclResult HcclCommMemReg(HcclComm comm, const char *memTag, const CommMem *mem,
                          HcclMemHandle *memHandle)
{
    tutti_exhibit exhibit;
    tutti_comm *c;
    tutti_channels *channels;

    if (!memTag || !mem || !memHandle)
        return tutti_fail_null(!memTag ? "memTag" : !mem ? "mem" : "memHandle");
    tutti_status status = tutti_exhibit_make(memTag, mem, &exhibit);
    if (status == TUTTI_OK)
        status = lock(comm, &c, &channels);
    return status == TUTTI_OK ? unlock(c, tutti_channels_register(channels, &exhibit, memHandle))
                              : status;
}

/* ---- The peer's memory ---- */

HcclResult HcclChannelGetHcclBuffer(HcclComm comm, ChannelHandle channel, void **buffer,
                                    uint64_t *size)
{
    tutti_hchannel *found;
    const tutti_status status =
        buffer && size ? find(comm, channel, &found) : tutti_fail_null(buffer ? "size" : "buffer");
    if (status != TUTTI_OK)
        return status;

    const tutti_view_of_peer view = tutti_hchannel_first_view(found);
    *buffer = (void *)view.seen_at;
    *size = view.region.bytes;
    tutti_hchannel_release(found);
    return HCCL_SUCCESS;
}

HcclResult HcclChannelGetRemoteMems(HcclComm comm, ChannelHandle channel, uint32_t *memNum,
                                    CommMem **remoteMems, char ***memTags)
{
    tutti_hchannel *found;

    if (!memNum || !remoteMems || !memTags)
        return tutti_fail_null(!memNum ? "memNum" : !remoteMems ? "remoteMems" : "memTags");
    tutti_status status = find(comm, channel, &found);
    if (status != TUTTI_OK)
        return status;

    tutti_hchannel_catch_up(found);
    status = tutti_hchannel_list(found, memNum, remoteMems, memTags);
    tutti_hchannel_release(found);
    return status;
}

static tutti_status map_buffer(tutti_channels *channels, int peer, void **address, uint64_t *size)
{
    tutti_hchannel *channel = tutti_channels_to(channels, peer, 0);
    if (!channel || !channel->is_ready)
        return tutti_fail(HCCL_E_PARA, "there is no channel to rank %d; acquire one first", peer);

    const tutti_region buffer = tutti_hchannel_first_view(channel).region;
    *address = tutti_remote_map(channel->remote, buffer.address, buffer.bytes);
    *size = buffer.bytes;
    if (*address)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PTR,
                      "rank %d shares no memory with this one; reach its buffer through a channel",
                      peer);
}

HcclResult HcclGetRemoteIpcHcclBuf(HcclComm comm, uint64_t remoteRank, void **addr, uint64_t *size)
{
    tutti_comm *c;
    tutti_channels *channels;
    tutti_status status =
        addr && size ? lock(comm, &c, &channels) : tutti_fail_null(addr ? "size" : "addr");
    if (status != TUTTI_OK)
        return status;

    status = tutti_check_rank(c, "remoteRank", (uint32_t)TUTTI_MIN(remoteRank, UINT32_MAX));
    if (status == TUTTI_OK)
        status = (int)remoteRank == c->rank ? give_buffer(channels, false, addr, size)
                                            : map_buffer(channels, (int)remoteRank, addr, size);
    return unlock(c, status);
}

/* ---- Exchange info ---- */

HcclResult HcclCommAddExchangeInfo(HcclComm comm, const void *data, uint32_t length)
{
    tutti_comm *c;
    tutti_channels *channels;

    if (!comm || !data)
        return tutti_fail_null(comm ? "data" : "comm");
    if (!length || length > MOST_NOTE_BYTES)
        return tutti_fail(HCCL_E_PARA, "length is %u; pass 1 to %d bytes", length, MOST_NOTE_BYTES);
    const tutti_status status = lock(comm, &c, &channels);
    return status == TUTTI_OK ? unlock(c, tutti_channels_set_note(channels, data, length)) : status;
}

HcclResult HcclCommGetExchangeInfo(HcclComm comm, uint32_t remoteRank, uint32_t length, void *data,
                                   uint32_t *actualLength)
{
    tutti_comm *c;
    tutti_channels *channels;
    tutti_hchannel *channel;
    tutti_status status = data && actualLength ? lock(comm, &c, &channels)
                                               : tutti_fail_null(data ? "actualLength" : "data");
    if (status == TUTTI_OK && (status = tutti_check_rank(c, "remoteRank", remoteRank)) != TUTTI_OK)
        tutti_comm_unlock(c);
    if (status != TUTTI_OK)
        return status;

    for (size_t i = 0; (channel = tutti_channels_to(channels, (int)remoteRank, i)); i++)
        if (channel->is_ready && !tutti_hchannel_catch_up(channel))
            break;
    return unlock(c,
                  tutti_channels_take_note(channels, (int)remoteRank, data, length, actualLength));
}

HcclResult HcclCommResetExchangeInfo(HcclComm comm)
{
    tutti_comm *c;
    tutti_channels *channels;
    uint32_t dropped;
    const tutti_status status = lock(comm, &c, &channels);
    if (status != TUTTI_OK)
        return status;

    for (int peer = 0; peer < c->size; peer++)
        (void)tutti_channels_take_note(channels, peer, NULL, 0, &dropped);
    return unlock(c, tutti_channels_set_note(channels, NULL, 0));
}
