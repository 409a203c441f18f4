/* channel_check.h - arguments that channels take, with a communicator or without. */
#ifndef TUTTI_API_CHANNEL_CHECK_H
#define TUTTI_API_CHANNEL_CHECK_H

#include "api/hccl_check.h"

#include <hccl/hccl_channel.h>

typedef struct tutti_channel_config {
    bool shares_queue;
    char tag[HCCL_CHANNEL_CONFIG_SHARED_QUEUE_TAG_MAX_LEN + 1];
} tutti_channel_config;

/* NULL gives the defaults. */
tutti_status tutti_channel_config_read(const void *handle, tutti_channel_config *config);

tutti_status tutti_check_channel_list(CommEngine engine, const void *descs, uint32_t count,
                                      const ChannelHandle *channels);
tutti_status tutti_check_protocol(CommProtocol protocol);
tutti_status tutti_check_channel_needs(uint32_t notifies, const void *handles, uint32_t count);

/* Copies one of an array of descriptors over `copy`, which has been initialised. Their size is that
 * of the caller's headers, which may be older or newer, but not below `least_bytes`. */
tutti_status tutti_channel_desc_read(const void *descs, uint32_t index, size_t least_bytes,
                                     void *copy);

#endif
