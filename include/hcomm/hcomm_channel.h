/* hcomm_channel.h - channels between endpoints, with no communicator.
 *
 * One end is the server and listens on a port, which the client dials. Creating a channel does not
 * wait for that: poll its status. One thread at a time polls, uses or destroys a channel.
 */
#ifndef HCOMM_CHANNEL_H_
#define HCOMM_CHANNEL_H_

#include <hcomm/hcomm_res_defs.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HCOMM_CHANNEL_MAGIC_WORD 0x0fcf0f0fU
#define HCOMM_CHANNEL_VERSION 4U
#define HCOMM_CHANNEL_VERSION_ONE 1U
#define HCOMM_CHANNEL_DESC_ABI_V1_SIZE 344U
#define HCOMM_CHANNEL_DESC_RAW_MAX_LEN 128U
#define HCOMM_CHANNEL_NAME_MAX_LEN 191U

typedef enum {
    HCOMM_SOCKET_ROLE_RESERVED = -1,
    HCOMM_SOCKET_ROLE_CLIENT = 0,
    HCOMM_SOCKET_ROLE_SERVER = 1
} HcommSocketRole;

/* An attribute with all bits set has its default. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the layout is fixed */
typedef struct {
    CommAbiHeader header;
    EndpointDesc remoteEndpoint;
    uint32_t notifyNum;   /* up to 64 */
    bool exchangeAllMems; /* expose all of the endpoint's memory, rather than memHandles */
    HcommMemHandle *memHandles;
    uint32_t memHandleNum;
    HcommSocket socket; /* NULL */
    HcommSocketRole role;
    uint16_t port; /* the server's */
    __extension__ union {
        uint8_t raws[HCOMM_CHANNEL_DESC_RAW_MAX_LEN];
        struct {
            uint32_t queueNum, retryCnt, retryInterval;
            uint8_t tc, sl;
            uint32_t qpThreshold, cqAttrFlags;
            uint16_t *srcPortList;
        } roceAttr;
        struct {
            uint32_t qos;
        } hccsAttr;
        struct {
            uint32_t sqDepth;
        } ubAttr;
        struct {
            uint8_t pathMode;
        } ubMemAttr;
    };
    uint32_t qos;
    const char *channelName; /* the same at both ends; may be NULL */
} HcommChannelDesc;

/* Leaves endpoint and role unset, and asks for no notifies and no memory. */
static inline HcommResult HcommChannelDescInit(HcommChannelDesc *channelDesc, uint32_t descNum)
{
    const CommAbiHeader header = {HCOMM_CHANNEL_VERSION, HCOMM_CHANNEL_MAGIC_WORD,
                                  sizeof *channelDesc, 0};

    if (!channelDesc)
        return HCCL_E_PTR;
    memset(channelDesc, 0xFF, descNum * sizeof *channelDesc);
    for (HcommChannelDesc *desc = channelDesc; desc < channelDesc + descNum; desc++) {
        desc->header = header;
        desc->notifyNum = 0;
        desc->exchangeAllMems = false;
        desc->memHandles = NULL;
        desc->memHandleNum = 0;
        desc->socket = NULL;
        desc->port = 0;
        desc->roceAttr.srcPortList = NULL;
        desc->channelName = NULL;
    }
    return HCCL_SUCCESS;
}

HcommResult HcommChannelCreate(EndpointHandle endpointHandle, CommEngine engine,
                               HcommChannelDesc *channelDescs, uint32_t channelNum,
                               ChannelHandle *channels);

/* Takes each connection a step further. A status is 0 for ready, 1 for connecting, 2 for failed, 3
 * for timed out, and 4 or 5 if this end or the other is short of resources. */
HcommResult HcommChannelGetStatus(const ChannelHandle *channelList, uint32_t listNum,
                                  int32_t *statusList);

/* Stops at the first failure. */
HcommResult HcommChannelDestroy(const ChannelHandle *channels, uint32_t channelNum);

typedef void *HcommChannelConfig;

typedef enum {
    HCOMM_CHANNEL_CONFIG_TYPE_INVALID = -1,
    HCOMM_CHANNEL_CONFIG_TYPE_IS_SHARED_QUEUE = 0
} HcommChannelConfigType;

HcommResult HcommChannelConfigCreate(HcommChannelConfig *config);
HcommResult HcommChannelConfigDestroy(HcommChannelConfig config);
HcommResult HcommChannelConfigSetInt(HcommChannelConfig config, HcommChannelConfigType type,
                                     uint32_t value);

/* `config` may be NULL. */
HcommResult HcommChannelCreateWithConfig(EndpointHandle endpointHandle, CommEngine engine,
                                         HcommChannelDesc *channelDescs, uint32_t channelNum,
                                         HcommChannelConfig config, ChannelHandle *channels);

#ifdef __cplusplus
}
#endif

#endif
