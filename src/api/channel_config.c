/* The configs of channels. Those of HCCL and of HCOMM are one thing. */
#include "api/channel_check.h"

#include <hcomm/hcomm_channel.h>

typedef struct stored {
    tutti_pooled pooled;
    tutti_channel_config config;
} stored;

static tutti_pool configs = TUTTI_POOL(stored, "channel configs", NULL);

static tutti_status find(const void *handle, stored **found)
{
    *found = tutti_pool_find(&configs, handle);
    if (*found)
        return TUTTI_OK;
    if (!handle)
        return tutti_fail_null("config");
    return tutti_fail(HCCL_E_PARA,
                      "%p is no channel config, or has been destroyed; pass a live one", handle);
}

tutti_status tutti_channel_config_read(const void *handle, tutti_channel_config *config)
{
    stored *found = NULL;
    const tutti_status status = handle ? find(handle, &found) : TUTTI_OK;

    *config = found ? found->config : (tutti_channel_config){0};
    return status;
}

HcclResult HcclChannelConfigCreate(HcclChannelConfig *config)
{
    if (!config)
        return tutti_fail_null("config");
    stored *made = tutti_pool_take(&configs);
    if (!made)
        return HCCL_E_OOM;

    made->config = (tutti_channel_config){0};
    *config = tutti_pool_publish(&made->pooled);
    return HCCL_SUCCESS;
}

HcclResult HcclChannelConfigDestroy(HcclChannelConfig config)
{
    stored *found = NULL;
    const tutti_status status = config ? find(config, &found) : TUTTI_OK;

    if (found && tutti_pool_revoke(&found->pooled, config))
        tutti_pool_give_back(&configs, &found->pooled);
    return status;
}

HcclResult HcclChannelConfigSetInt(HcclChannelConfig config, HcclChannelConfigType type,
                                   uint32_t value)
{
    stored *found;
    const tutti_status status = find(config, &found);
    if (status != TUTTI_OK)
        return status;

    if (type != HCCL_CHANNEL_CONFIG_TYPE_IS_SHARED_QUEUE)
        return tutti_fail(HCCL_E_PARA, "config type %d takes no number; only IS_SHARED_QUEUE does",
                          (int)type);
    found->config.shares_queue = value != 0;
    return HCCL_SUCCESS;
}

HcclResult HcclChannelConfigSetStr(HcclChannelConfig config, HcclChannelConfigType type,
                                   const char *value)
{
    stored *found;
    const tutti_status status = value ? find(config, &found) : tutti_fail_null("value");
    if (status != TUTTI_OK)
        return status;

    const size_t length = strnlen(value, sizeof found->config.tag);
    if (type != HCCL_CHANNEL_CONFIG_TYPE_SHARED_QUEUE_TAG)
        return tutti_fail(HCCL_E_PARA, "config type %d takes no string; only SHARED_QUEUE_TAG does",
                          (int)type);
    if (!length || length == sizeof found->config.tag)
        return tutti_fail(HCCL_E_PARA, "the tag is empty or too long; give it 1 to %u bytes",
                          HCCL_CHANNEL_CONFIG_SHARED_QUEUE_TAG_MAX_LEN);
    memcpy(found->config.tag, value, length + 1);
    return HCCL_SUCCESS;
}

HcommResult HcommChannelConfigCreate(HcommChannelConfig *config)
{
    return HcclChannelConfigCreate(config);
}

HcommResult HcommChannelConfigDestroy(HcommChannelConfig config)
{
    return HcclChannelConfigDestroy(config);
}

HcommResult HcommChannelConfigSetInt(HcommChannelConfig config, HcommChannelConfigType type,
                                     uint32_t value)
{
    return HcclChannelConfigSetInt(config, (HcclChannelConfigType)type, value);
}
