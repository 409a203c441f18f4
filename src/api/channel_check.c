#include "api/channel_check.h"

#include "remote/remote.h"

enum { MOST_CHANNELS_PER_CALL = 1 << 20 };

tutti_status tutti_check_channel_list(CommEngine engine, const void *descs, uint32_t count,
                                      const ChannelHandle *channels)
{
    if (!descs || !channels)
        return tutti_fail_null(descs ? "channels" : "channelDescs");
    if (count < 1 || count > MOST_CHANNELS_PER_CALL)
        return tutti_fail(HCCL_E_PARA, "channelNum is %u; pass 1 to %d", count,
                          MOST_CHANNELS_PER_CALL);
    if ((unsigned)engine > COMM_ENGINE_CCU)
        return tutti_fail(HCCL_E_PARA, "there is no engine %d; pass a COMM_ENGINE_ value",
                          (int)engine);
    return TUTTI_OK;
}

tutti_status tutti_check_protocol(CommProtocol protocol)
{
    if ((unsigned)protocol <= COMM_PROTOCOL_UB_RTP)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA, "there is no protocol %d; pass a COMM_PROTOCOL_ value",
                      (int)protocol);
}

tutti_status tutti_check_channel_needs(uint32_t notifies, const void *handles, uint32_t count)
{
    if (notifies > TUTTI_REMOTE_SIGNALS)
        return tutti_fail(HCCL_E_PARA, "notifyNum is %u; ask for 0 to %d", notifies,
                          TUTTI_REMOTE_SIGNALS);
    return count && !handles ? tutti_fail_null("memHandles") : TUTTI_OK;
}

tutti_status tutti_channel_desc_read(const void *descs, uint32_t index, size_t least_bytes,
                                     void *copy)
{
    const CommAbiHeader own = *(CommAbiHeader *)copy, first = *(const CommAbiHeader *)descs;
    const char *desc = (const char *)descs + (size_t)index * first.size;
    CommAbiHeader header;

    memcpy(&header, desc, sizeof header);
    if (header.magicWord != own.magicWord || header.size < least_bytes || header.size != first.size)
        return tutti_fail(HCCL_E_PARA,
                          "channel descriptor %u has the magic word %#x and size %u, not %#x and "
                          "%u; start it with its Init function",
                          index, header.magicWord, header.size, own.magicWord, own.size);
    if (header.version > own.version)
        tutti_warn_once("a channel descriptor has version %u; what is newer than %u is ignored",
                        header.version, own.version);
    memcpy(copy, desc, TUTTI_MIN(header.size, own.size));
    return TUTTI_OK;
}
