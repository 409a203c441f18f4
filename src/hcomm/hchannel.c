#include "hcomm/hchannel.h"

#include "hcomm/channel.h"
#include "hcomm/entity.h"

#include <inttypes.h>
#include <stdlib.h>

static void disown_channels(void);
static tutti_pool channels = TUTTI_POOL(tutti_hchannel, "channels", disown_channels);

static void disown_channels(void)
{
    pthread_mutex_init(&channels.lock, NULL);
    for (tutti_hchannel *channel; (channel = tutti_pool_next(&channels, NULL));)
        tutti_pool_revoke(&channel->pooled, tutti_pool_handle(&channel->pooled));
}

/* Leaves it as a new one is, but for the lock, which a late lookup may hold. */
static void empty(tutti_hchannel *channel)
{
    const size_t kept = offsetof(tutti_hchannel, told);

    tutti_remote_release(channel->remote);
    tutti_regions_release(channel->spec.exposed);
    tutti_regions_release(channel->spec.imported);
    for (size_t i = 0; i < channel->views.count; i++)
        free(channel->views.at[i].tag);
    free(channel->views.at);
    free(channel->shown.at);
    free(channel->note.data);
    free(channel->lists.memories);
    free((void *)channel->lists.tags);
    memset((char *)channel + kept, 0, sizeof *channel - kept);
    channel->remote = NULL;
    channel->notifies = channel->peer_notifies = 0;
    channel->is_ready = false;
}

tutti_status tutti_hchannel_create(const tutti_hchannel_spec *spec, tutti_hchannel **result)
{
    tutti_hchannel *channel = tutti_pool_take(&channels);
    if (!channel)
        return HCCL_E_OOM;

    channel->users = 1;
    channel->spec = *spec;
    channel->has_own_regions = !spec->exposed;
    tutti_regions_hold(spec->exposed);
    tutti_regions_hold(spec->imported);
    if (!spec->exposed)
        channel->spec.exposed = tutti_regions_create();

    const tutti_status status =
        channel->spec.exposed
            ? tutti_entity_create(TUTTI_ENTITY_CHANNEL, tutti_pool_publish(&channel->pooled),
                                  &channel->handle)
            : HCCL_E_OOM;
    if (status == TUTTI_OK)
        *result = channel;
    else
        tutti_hchannel_release(channel);
    return status;
}

/* A CCU kernel reaches any memory of the peer's, by its token. */
tutti_status tutti_hchannel_attach(tutti_hchannel *channel, tutti_hub *hub, int peer, uint64_t key)
{
    const bool is_ccu = channel->spec.engine == COMM_ENGINE_CCU;
    const tutti_remote_spec spec = {peer, key, is_ccu ? NULL : channel->spec.exposed};
    tutti_remote *remote;
    const tutti_status status = tutti_remote_open(hub, &spec, &remote);

    if (status == TUTTI_OK)
        channel->remote = remote;
    return status;
}

void tutti_hchannel_linger(const tutti_hchannel *channel)
{
    tutti_remote *remote = channel->remote;

    if (channel->is_ready && !tutti_remote_has_failed(remote) &&
        !tutti_remote_is_sent(remote, tutti_remote_last_ticket(remote)))
        tutti_hub_linger(tutti_remote_hub(remote));
}

bool tutti_hchannel_close(tutti_hchannel *channel)
{
    tutti_take_lock(&channel->lock);
    void *identity = tutti_pool_handle(&channel->pooled);
    if (identity)
        tutti_pool_revoke(&channel->pooled, identity);
    tutti_unlock(&channel->lock);
    if (!identity)
        return false;

    tutti_entity_destroy(channel->handle);
    if (channel->remote)
        tutti_remote_close(channel->remote);
    return true;
}

bool tutti_hchannel_is_sound(const tutti_hchannel *channel)
{
    return channel->remote && !tutti_remote_has_failed(channel->remote);
}

tutti_status tutti_hchannel_find(ChannelHandle handle, tutti_hchannel **result)
{
    void *identity;
    const tutti_status status = tutti_entity_find(TUTTI_ENTITY_CHANNEL, handle, &identity);
    if (status != TUTTI_OK)
        return status;

    tutti_hchannel *channel = tutti_pool_find(&channels, identity);
    if (channel) {
        tutti_take_lock(&channel->lock);
        *result = tutti_pool_find(&channels, identity); /* or another has closed it meanwhile */
        if (*result)
            tutti_hchannel_hold(channel);
        tutti_unlock(&channel->lock);
    }
    if (channel && *result)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA,
                      "the channel %#" PRIx64 " has been destroyed, or was made before a fork; "
                      "pass a live one",
                      handle);
}

void tutti_hchannel_hold(tutti_hchannel *channel)
{
    channel->users++;
}

void tutti_hchannel_release(tutti_hchannel *channel)
{
    if (--channel->users)
        return;
    empty(channel);
    tutti_pool_give_back(&channels, &channel->pooled);
}

tutti_status tutti_ccu_channel_remote(ChannelHandle handle, tutti_remote **remote)
{
    tutti_hchannel *channel;
    if (tutti_hchannel_find(handle, &channel) != TUTTI_OK)
        return HCCL_E_PTR;

    tutti_status status = TUTTI_OK;
    *remote = channel->remote;
    if (channel->spec.engine == COMM_ENGINE_CCU && *remote && tutti_remote_is_open(*remote))
        tutti_remote_hold(*remote);
    else
        status = tutti_fail(HCCL_E_PARA,
                            "the channel %#" PRIx64 " is not an open one of COMM_ENGINE_CCU; "
                            "acquire one for that engine",
                            handle);
    tutti_hchannel_release(channel);
    return status;
}
