/* hccl_channel.h - channels between the ranks of a communicator, and the memory that they reach.
 *
 * A channel joins two ranks, and has notifies at each end. Through it a rank reaches the peer's
 * HCCL buffer and the memory that the peer named when it acquired the channel. The communicator
 * owns whatever these calls return, until it is destroyed.
 */
#ifndef HCCL_CHANNEL_H_
#define HCCL_CHANNEL_H_

#include <hccl/hccl_types.h>
#include <hcomm/hcomm_res_defs.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HCCL_CHANNEL_MAGIC_WORD 0x0f0f0f0fU
#define HCCL_CHANNEL_VERSION 1U
#define HCCL_CHANNEL_DESC_RAW_MAX_LEN 128U
#define HCCL_CHANNEL_CONFIG_SHARED_QUEUE_TAG_MAX_LEN 255U

/* The communicator chooses the transport, so endpoints and attributes may be left as they are. With
 * HCCS, HCCS_ONLY or UB_MEM within a host, the peer's addresses can be dereferenced, if its memory
 * is the HCCL buffer or comes from aclrtMalloc. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the layout is fixed */
typedef struct {
    CommAbiHeader header;
    uint32_t remoteRank;
    CommProtocol channelProtocol;
    EndpointDesc localEndpoint, remoteEndpoint;
    uint32_t notifyNum; /* up to 64 */
    HcclMemHandle *memHandles;
    uint32_t memHandleNum;
    __extension__ union {
        uint8_t raws[HCCL_CHANNEL_DESC_RAW_MAX_LEN];
        struct {
            uint32_t queueNum, retryCnt, retryInterval;
            uint8_t tc, sl;
        } roceAttr;
        struct {
            uint8_t pathMode;
        } ubMemAttr;
    };
} HcclChannelDesc;

/* Leaves rank, protocol and endpoints unset, and asks for no notifies and no memory. */
static inline HcclResult HcclChannelDescInit(HcclChannelDesc *channelDesc, uint32_t descNum)
{
    const CommAbiHeader header = {HCCL_CHANNEL_VERSION, HCCL_CHANNEL_MAGIC_WORD,
                                  sizeof *channelDesc, 0};

    if (!channelDesc)
        return HCCL_E_PTR;
    memset(channelDesc, 0xFF, descNum * sizeof *channelDesc);
    for (uint32_t i = 0; i < descNum; i++) {
        channelDesc[i].header = header;
        channelDesc[i].notifyNum = 0;
        channelDesc[i].memHandles = NULL;
        channelDesc[i].memHandleNum = 0;
    }
    return HCCL_SUCCESS;
}

/* ---- Channels. Acquire, Query and Destroy are for one thread at a time. ---- */

/* Waits for the peers to call it too. The same engine, rank and protocol give the same channel
 * again; equal descriptors within one call give several, which pair up in order. */
HcclResult HcclChannelAcquire(HcclComm comm, CommEngine engine, const HcclChannelDesc *channelDescs,
                              uint32_t channelNum, ChannelHandle *channels);

/* Gives what Acquire would reuse, or 0. */
HcclResult HcclChannelQuery(HcclComm comm, CommEngine engine, const HcclChannelDesc *channelDescs,
                            uint32_t channelNum, ChannelHandle *channels);

/* Tries all, and returns the first error. A stale handle is HCCL_E_NOT_FOUND. */
HcclResult HcclChannelDestroy(HcclComm comm, const ChannelHandle *channels, uint32_t channelNum);

typedef void *HcclChannelConfig;

typedef enum {
    HCCL_CHANNEL_CONFIG_TYPE_INVALID = -1,
    HCCL_CHANNEL_CONFIG_TYPE_IS_SHARED_QUEUE = 0, /* a number */
    HCCL_CHANNEL_CONFIG_TYPE_SHARED_QUEUE_TAG = 1 /* a string */
} HcclChannelConfigType;

HcclResult HcclChannelConfigCreate(HcclChannelConfig *config);
HcclResult HcclChannelConfigDestroy(HcclChannelConfig config);
HcclResult HcclChannelConfigSetInt(HcclChannelConfig config, HcclChannelConfigType type,
                                   uint32_t value);
HcclResult HcclChannelConfigSetStr(HcclChannelConfig config, HcclChannelConfigType type,
                                   const char *value);

/* With a shared queue, each tag has channels of its own. `config` may be NULL. */
HcclResult HcclChannelAcquireWithConfig(HcclComm comm, CommEngine engine,
                                        const HcclChannelDesc *channelDescs, uint32_t channelNum,
                                        HcclChannelConfig config, ChannelHandle *channels);

/* ---- This rank's memory ---- */

/* The staging buffer, of twice HCCL_BUFFSIZE. Only pages that are written take memory. */
HcclResult HcclGetHcclBuffer(HcclComm comm, void **buffer, uint64_t *size);
HcclResult HcclGetHcclBufferCleared(HcclComm comm, void **buffer, uint64_t *size);

/* Any memory, for `memHandles`. Each tag is for one region, and regions may overlap. */
HcclResult HcclCommMemReg(HcclComm comm, const char *memTag, const CommMem *mem,
                          HcclMemHandle *memHandle);

/* ---- The peer's memory ---- */

HcclResult HcclChannelGetHcclBuffer(HcclComm comm, ChannelHandle channel, void **buffer,
                                    uint64_t *size);

/* The first is its HCCL buffer, with the tag "HcclBuffer". The lists are the library's, and last
 * until the channel is next acquired or asked. */
HcclResult HcclChannelGetRemoteMems(HcclComm comm, ChannelHandle channel, uint32_t *memNum,
                                    CommMem **remoteMems, char ***memTags);

/* The mapped HCCL buffer of a rank of this host, once there is a channel to it. */
HcclResult HcclGetRemoteIpcHcclBuf(HcclComm comm, uint64_t remoteRank, void **addr, uint64_t *size);

/* ---- Bytes that go to the peers of the next Acquire. Each can be got once. ---- */

HcclResult HcclCommAddExchangeInfo(HcclComm comm, const void *data, uint32_t length);

/* `length` is the room in `data`. If that rank sent nothing, *actualLength is 0. */
HcclResult HcclCommGetExchangeInfo(HcclComm comm, uint32_t remoteRank, uint32_t length, void *data,
                                   uint32_t *actualLength);
HcclResult HcclCommResetExchangeInfo(HcclComm comm);

#ifdef __cplusplus
}
#endif

#endif
