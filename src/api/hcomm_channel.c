/* Channels between endpoints. */
#include "api/channel_check.h"
#include "comm/connection.h"

#include <inttypes.h>
#include <sched.h>

enum { READY, CONNECTING, FAILED, TIMED_OUT, SHORT_OF_RESOURCES };

static tutti_status check_desc(const HcommChannelDesc *desc)
{
    if (desc->socket)
        return tutti_fail(HCCL_E_NOT_SUPPORT,
                          "a channel makes its own connection; leave socket NULL, and set role "
                          "and port");
    if (desc->role != HCOMM_SOCKET_ROLE_CLIENT && desc->role != HCOMM_SOCKET_ROLE_SERVER)
        return tutti_fail(HCCL_E_PARA,
                          "role is %d; set HCOMM_SOCKET_ROLE_SERVER at one end and _CLIENT at the "
                          "other",
                          (int)desc->role);
    if (desc->role == HCOMM_SOCKET_ROLE_CLIENT && !desc->port)
        return tutti_fail(HCCL_E_PARA, "a client's port is 0; set the server's, which "
                                       "HcommEndpointGetListenPort gives there");
    if (desc->channelName &&
        strnlen(desc->channelName, HCOMM_CHANNEL_NAME_MAX_LEN + 1) > HCOMM_CHANNEL_NAME_MAX_LEN)
        return tutti_fail(HCCL_E_PARA, "channelName is too long; give it up to %u bytes",
                          HCOMM_CHANNEL_NAME_MAX_LEN);
    return tutti_check_channel_needs(desc->notifyNum, desc->memHandles,
                                     desc->exchangeAllMems ? 0 : desc->memHandleNum);
}

static tutti_status create(EndpointHandle handle, CommEngine engine, const HcommChannelDesc *descs,
                           uint32_t index, ChannelHandle *channel)
{
    tutti_hendpoint *endpoint;
    HcommChannelDesc desc;

    HcommChannelDescInit(&desc, 1);
    tutti_status status =
        tutti_channel_desc_read(descs, index, HCOMM_CHANNEL_DESC_ABI_V1_SIZE, &desc);
    if (status == TUTTI_OK)
        status = check_desc(&desc);
    if (status != TUTTI_OK)
        return status;

    tutti_hendpoints_lock();
    status = tutti_hendpoint_find(handle, &endpoint);
    if (status == TUTTI_OK)
        status = tutti_connection_begin(endpoint, engine, &desc, channel);
    return tutti_hendpoints_unlock(status);
}

/* Sharing a queue only saves an NPU its resources, so a config changes nothing. */
HcommResult HcommChannelCreateWithConfig(EndpointHandle endpointHandle, CommEngine engine,
                                         HcommChannelDesc *channelDescs, uint32_t channelNum,
                                         HcommChannelConfig config, ChannelHandle *channels)
{
    tutti_channel_config settings;
    tutti_status status = endpointHandle
                              ? tutti_check_channel_list(engine, channelDescs, channelNum, channels)
                              : tutti_fail_null("endpointHandle");
    uint32_t made = 0;

    if (status == TUTTI_OK)
        status = tutti_channel_config_read(config, &settings);
    while (status == TUTTI_OK && made < channelNum) {
        status = create(endpointHandle, engine, channelDescs, made, &channels[made]);
        made += status == TUTTI_OK;
    }
    if (status != TUTTI_OK && made)
        HcommChannelDestroy(channels, made);
    return status;
}

HcommResult HcommChannelCreate(EndpointHandle endpointHandle, CommEngine engine,
                               HcommChannelDesc *channelDescs, uint32_t channelNum,
                               ChannelHandle *channels)
{
    return HcommChannelCreateWithConfig(endpointHandle, engine, channelDescs, channelNum, NULL,
                                        channels);
}

static int32_t state_of(tutti_status status)
{
    switch (status) {
    case TUTTI_OK:
        return READY;
    case HCCL_E_AGAIN:
        return CONNECTING;
    case HCCL_E_TIMEOUT:
        return TIMED_OUT;
    case HCCL_E_OOM:
        return SHORT_OF_RESOURCES;
    default:
        return FAILED;
    }
}

static tutti_status get_state(ChannelHandle handle, int32_t *state)
{
    tutti_hchannel *channel;
    const tutti_status status = tutti_hchannel_find(handle, &channel);
    if (status != TUTTI_OK)
        return status;

    const tutti_connection *connection = channel->spec.connection;
    *state = connection ? state_of(tutti_connection_status(connection)) : READY;
    tutti_hchannel_release(channel);
    return TUTTI_OK;
}

HcommResult HcommChannelGetStatus(const ChannelHandle *channelList, uint32_t listNum,
                                  int32_t *statusList)
{
    tutti_status status = TUTTI_OK;
    bool is_waiting = false;

    if (!channelList || !statusList)
        return tutti_fail_null(channelList ? "statusList" : "channelList");
    if (!listNum)
        return tutti_fail(HCCL_E_PARA, "listNum is 0; pass 1 or more");
    tutti_hendpoints_lock();
    tutti_connections_advance();
    for (uint32_t i = 0; i < listNum && status == TUTTI_OK; i++) {
        status = get_state(channelList[i], &statusList[i]);
        is_waiting |= status == TUTTI_OK && statusList[i] == CONNECTING;
    }
    tutti_hendpoints_unlock(status);
    if (is_waiting)
        sched_yield(); /* the peer, or the thread that answers it, may need this core */
    return status;
}

static tutti_status destroy(ChannelHandle handle)
{
    tutti_hchannel *channel;
    tutti_status status = tutti_hchannel_find(handle, &channel);
    if (status != TUTTI_OK)
        return status;

    if (channel->spec.connection)
        tutti_connection_end(channel);
    else
        status = tutti_fail(HCCL_E_PARA,
                            "the channel %#" PRIx64 " is a communicator's; use HcclChannelDestroy",
                            handle);
    tutti_hchannel_release(channel);
    return status;
}

HcommResult HcommChannelDestroy(const ChannelHandle *channels, uint32_t channelNum)
{
    tutti_status status = channels ? TUTTI_OK : tutti_fail_null("channels");

    if (channels && !channelNum)
        return tutti_fail(HCCL_E_PARA, "channelNum is 0; pass 1 or more");
    for (uint32_t i = 0; i < channelNum && status == TUTTI_OK; i++)
        status = destroy(channels[i]);
    return status;
}
