/* Acquiring a communicator's channels, and what their ends tell each other. */
#include "channels.h"

#include <unistd.h>

static ChannelHandle acquire(const rank *self, CommEngine engine, HcclChannelDesc desc)
{
    ChannelHandle channel = 0;

    expect_success(HcclChannelAcquire(self->comm, engine, &desc, 1, &channel));
    return channel;
}

static void reuse(rank *self)
{
    HcclChannelDesc descs[3] = {channel_to(!self->id), channel_to(!self->id),
                                channel_to(!self->id)};
    ChannelHandle channels[3], found[3];

    expect_success(HcclChannelQuery(self->comm, COMM_ENGINE_CPU, descs, 1, found));
    expect(!found[0]);
    const ChannelHandle first = acquire(self, COMM_ENGINE_CPU, descs[0]);
    if (self->id == 0) /* needs no peer */
        expect(acquire(self, COMM_ENGINE_CPU, descs[0]) == first);
    expect(acquire(self, COMM_ENGINE_AICPU_TS, descs[0]) != first);

    /* The ranks list them in different orders. */
    descs[self->id ? 0 : 2].channelProtocol = COMM_PROTOCOL_ROCE;
    expect_success(HcclChannelAcquire(self->comm, COMM_ENGINE_CPU, descs, 3, channels));
    expect_success(HcclChannelQuery(self->comm, COMM_ENGINE_CPU, descs, 3, found));
    expect(channels[self->id] == first && memcmp(found, channels, sizeof found) == 0);
    for (uint32_t i = 0; i < 3; i++)
        expect_success(HcommChannelNotifyRecord(channels[(i + self->id) % 3], i));
    for (uint32_t i = 0; i < 3; i++)
        expect_success(HcommChannelNotifyWait(channels[(i + self->id) % 3], i, PATIENCE));

    expect_success(HcclChannelDestroy(self->comm, &first, 1));
    expect_failure(HcommChannelNotifyRecord(first, 0), HCCL_E_PARA, "destroyed");
    expect_failure(HcclChannelDestroy(self->comm, channels, 3), HCCL_E_NOT_FOUND,
                   "no live channel");
    expect_success(HcclChannelQuery(self->comm, COMM_ENGINE_CPU, descs, 3, found));
    expect(!found[0] && !found[1] && !found[2]);
    expect(acquire(self, COMM_ENGINE_CPU, descs[1]) != first);
}

static void separate_by_tag_and_place(rank *self)
{
    HcclChannelDesc desc = channel_to(!self->id);
    const ChannelHandle plain = acquire(self, COMM_ENGINE_AIV, desc);
    const HcclChannelConfigType shared = HCCL_CHANNEL_CONFIG_TYPE_IS_SHARED_QUEUE;
    const HcclChannelConfigType tag = HCCL_CHANNEL_CONFIG_TYPE_SHARED_QUEUE_TAG;
    ChannelHandle tagged, again;
    HcclChannelConfig config;

    expect_success(HcclChannelConfigCreate(&config));
    expect_success(HcclChannelConfigSetInt(config, shared, 1));
    expect_failure(
        HcclChannelAcquireWithConfig(self->comm, COMM_ENGINE_AIV, &desc, 1, config, &again),
        HCCL_E_PARA, "needs a tag");
    expect_failure(HcclChannelConfigSetInt(config, tag, 1), HCCL_E_PARA, "no number");
    expect_failure(HcclChannelConfigSetStr(config, shared, "x"), HCCL_E_PARA, "no string");
    expect_failure(HcclChannelConfigSetStr(config, tag, ""), HCCL_E_PARA, "empty");
    expect_success(HcclChannelConfigSetStr(config, tag, "x"));
    expect_success(
        HcclChannelAcquireWithConfig(self->comm, COMM_ENGINE_AIV, &desc, 1, config, &tagged));
    expect_success(
        HcclChannelAcquireWithConfig(self->comm, COMM_ENGINE_AIV, &desc, 1, config, &again));
    expect(tagged != plain && again == tagged);
    expect_success(HcclChannelConfigDestroy(config));
    expect_failure(HcclChannelConfigDestroy(config), HCCL_E_PARA, "destroyed");
    expect_success(HcclChannelConfigDestroy(NULL));

    desc.localEndpoint.loc.locType = self->id ? ENDPOINT_LOC_TYPE_HOST : ENDPOINT_LOC_TYPE_DEVICE;
    desc.remoteEndpoint.loc.locType = self->id ? ENDPOINT_LOC_TYPE_DEVICE : ENDPOINT_LOC_TYPE_HOST;
    again = acquire(self, self->id ? COMM_ENGINE_CPU : COMM_ENGINE_AICPU_TS, desc);
    expect(acquire(self, self->id ? COMM_ENGINE_CPU : COMM_ENGINE_AICPU_TS, desc) != again);
}

/* Only rank 1 has news, and is late with it. */
static void add_to_a_channel(rank *self)
{
    HcclChannelDesc desc = channel_to(!self->id);
    const ChannelHandle channel = acquire(self, COMM_ENGINE_CPU, desc);
    char memory[100] = "", info[8], **tags;
    HcclMemHandle handle;
    CommMem *regions;
    uint32_t count, bytes;

    if (self->id == 1) {
        expect_success(HcclCommMemReg(self->comm, "late",
                                      &(CommMem){COMM_MEM_TYPE_HOST, memory, 100}, &handle));
        expect_success(HcclCommAddExchangeInfo(self->comm, "hello", 6));
        desc.memHandles = &handle;
        desc.memHandleNum = 1;
        desc.notifyNum = 64;
        usleep(10000);
    }
    expect(acquire(self, COMM_ENGINE_CPU, desc) == channel);
    expect_success(HcclChannelGetRemoteMems(self->comm, channel, &count, &regions, &tags));
    expect(count == (self->id ? 1 : 2) && strcmp(tags[0], "HcclBuffer") == 0);
    if (self->id == 0) {
        expect(!strcmp(tags[1], "late") && regions[1].size == 100 &&
               regions[1].type == COMM_MEM_TYPE_HOST);
        expect_failure(HcclCommGetExchangeInfo(self->comm, 1, 5, info, &bytes), HCCL_E_PARA,
                       "6 bytes");
        expect_success(HcclCommGetExchangeInfo(self->comm, 1, sizeof info, info, &bytes));
        expect_success(HcommWriteWithNotifyOnThread(0, channel, regions[1].addr, info, bytes, 63));
    } else {
        expect_success(HcommChannelNotifyWait(channel, 63, PATIENCE));
        expect(strcmp(memory, "hello") == 0);
    }
    expect_success(HcclCommGetExchangeInfo(self->comm, !self->id, sizeof info, info, &bytes));
    expect(bytes == 0);

    expect_success(HcclCommAddExchangeInfo(self->comm, "dropped", 8));
    expect_success(HcclCommResetExchangeInfo(self->comm));
    acquire(self, COMM_ENGINE_CPU_TS, channel_to(!self->id));
    expect_success(HcclCommGetExchangeInfo(self->comm, !self->id, sizeof info, info, &bytes));
    expect(bytes == 0);
}

/* Rank 1 looks at each round's news when rank 0 has sent those of the next. */
static void acquire_ahead(rank *self)
{
    static const char *const names[] = {"a", "b", "c"};
    HcclChannelDesc desc = channel_to(!self->id);
    HcclMemHandle handle;
    CommMem *regions;
    uint32_t info, count, bytes;
    char memory[8], **tags;

    desc.memHandles = &handle;
    desc.memHandleNum = 1;
    for (uint32_t round = 0; round < LENGTH(names); round++) {
        expect_success(HcclCommMemReg(self->comm, names[round],
                                      &(CommMem){COMM_MEM_TYPE_HOST, memory, 8}, &handle));
        expect_success(HcclCommAddExchangeInfo(self->comm, &round, sizeof round));
        const ChannelHandle channel = acquire(self, COMM_ENGINE_CPU, desc);
        if (self->id == 1)
            usleep(20000);
        expect_success(HcclCommGetExchangeInfo(self->comm, !self->id, sizeof info, &info, &bytes));
        expect_success(HcclChannelGetRemoteMems(self->comm, channel, &count, &regions, &tags));
        expect(bytes == sizeof info && info == round && count == round + 2);
    }
}

static void map_the_buffer(rank *self)
{
    HcclChannelDesc desc = channel_to(!self->id);
    void *own, *peers, *again;
    uint64_t bytes;
    char got[KIB];

    expect_failure(HcclGetRemoteIpcHcclBuf(self->comm, !self->id, &again, &bytes), HCCL_E_PARA,
                   "no channel");
    expect_success(HcclGetHcclBuffer(self->comm, &own, &bytes));
    expect(bytes == 6 * MIB);
    desc.channelProtocol = COMM_PROTOCOL_HCCS;
    const ChannelHandle channel = acquire(self, COMM_ENGINE_CPU, desc);
    expect_success(HcclChannelGetHcclBuffer(self->comm, channel, &peers, &bytes));
    expect_success(HcclGetRemoteIpcHcclBuf(self->comm, !self->id, &again, &bytes));
    expect(again == peers && bytes == 6 * MIB);

    char *tail = (char *)peers + bytes - KIB;
    fill(tail, KIB, self->id);
    expect_success(HcommReadOnThread(0, channel, got, tail, KIB));
    meet();
    expect(is_filled(got, KIB, self->id) && is_filled((char *)own + bytes - KIB, KIB, !self->id));
    expect_success(HcclGetHcclBufferCleared(self->comm, &again, &bytes));
    expect(again == own && is_zero(own, bytes));
}

/* A program for HCCS may copy locally from any address of its peer's. */
static void copy_what_is_not_mapped(rank *self)
{
    HcclChannelDesc desc = channel_to(!self->id);
    static char own[KIB];
    char got[KIB], **tags;
    HcclMemHandle handle;
    ThreadHandle t;
    CommMem *regions;
    uint32_t count;

    fill(own, KIB, self->id);
    expect_success(
        HcclCommMemReg(self->comm, "own", &(CommMem){COMM_MEM_TYPE_HOST, own, KIB}, &handle));
    desc.channelProtocol = COMM_PROTOCOL_HCCS;
    desc.memHandles = &handle;
    desc.memHandleNum = 1;
    const ChannelHandle c = acquire(self, COMM_ENGINE_CPU, desc);
    expect_success(HcclChannelGetRemoteMems(self->comm, c, &count, &regions, &tags));
    expect_success(HcclThreadAcquire(self->comm, COMM_ENGINE_CPU_TS, 1, 0, &t));

    void *peers = regions[1].addr;
    expect_failure(HcommLocalCopyOnThread(t, got, peers, KIB), HCCL_E_PARA, "cannot map");
    expect_failure(HcommLocalReduceOnThread(t, peers, got, KIB, 0, 0), HCCL_E_PARA, "cannot map");
    expect_failure(HcommWriteOnThread(0, c, peers, peers, KIB), HCCL_E_PARA, "cannot map");
    expect_success(HcommReadOnThread(0, c, got, peers, KIB));
    expect(is_filled(got, KIB, !self->id));
    meet();
}

static void refuse_descriptors(rank *self)
{
    const HcclChannelDesc good = channel_to(!self->id);
    HcclChannelDesc bad[8] = {good, good, good, good, good, good, good, good};
    static const char *const words[] = {"magic",    "size",      "ranks 0 to 1",   "own",
                                        "protocol", "notifyNum", "not registered", "memHandles"};
    HcclMemHandle stranger = self;
    ChannelHandle channel;

    bad[0].header.magicWord++;
    bad[1].header.size = 8;
    bad[2].remoteRank = 2;
    bad[3].remoteRank = (uint32_t)self->id;
    bad[4].channelProtocol = COMM_PROTOCOL_RESERVED;
    bad[5].notifyNum = 65;
    bad[6].memHandles = &stranger;
    bad[6].memHandleNum = bad[7].memHandleNum = 1;
    for (size_t i = 0; i < LENGTH(bad); i++)
        expect_failure(HcclChannelAcquire(self->comm, COMM_ENGINE_CPU, &bad[i], 1, &channel),
                       i == 7 ? HCCL_E_PTR : HCCL_E_PARA, words[i]);
    expect_failure(HcclChannelAcquire(self->comm, 6, &good, 1, &channel), HCCL_E_PARA, "engine");
    expect_failure(HcclChannelAcquire(self->comm, 0, &good, 0, &channel), HCCL_E_PARA,
                   "channelNum");
    expect_failure(HcclChannelAcquire(self->comm, 0, NULL, 1, &channel), HCCL_E_PTR,
                   "channelDescs");
    expect_failure(HcclChannelAcquire(NULL, 0, &good, 1, &channel), HCCL_E_PTR, "comm");

    struct {
        HcclChannelDesc desc;
        char newer[24];
    } larger[2] = {{good, ""}, {good, ""}};
    ChannelHandle two[2];
    larger[0].desc.header.size = larger[1].desc.header.size = sizeof *larger;
    expect_success(HcclChannelAcquire(self->comm, COMM_ENGINE_CPU, &larger->desc, 2, two));
}

static void refuse_memory(rank *self)
{
    char memory[8], long_tag[257] = "";
    const CommMem good = {COMM_MEM_TYPE_DEVICE, memory, sizeof memory};
    HcclMemHandle handle;
    HcclComm comm = self->comm;

    memset(long_tag, 'x', 256);
    expect_failure(HcclCommMemReg(comm, long_tag, &good, &handle), HCCL_E_PARA, "too long");
    expect_success(HcclCommMemReg(comm, long_tag + 1, &good, &handle));
    expect_failure(HcclCommMemReg(comm, long_tag + 1, &good, &handle), HCCL_E_PARA, "already");
    expect_failure(HcclCommMemReg(comm, NULL, &good, &handle), HCCL_E_PTR, "memTag");
    expect_failure(HcclCommMemReg(comm, "a", &(CommMem){0, NULL, 8}, &handle), HCCL_E_PTR, "addr");
    expect_failure(HcclCommMemReg(comm, "a", &(CommMem){2, memory, 8}, &handle), HCCL_E_PARA,
                   "type");
    expect_failure(HcclCommMemReg(comm, "a", &(CommMem){0, memory, 0}, &handle), HCCL_E_PARA,
                   "0 bytes");
    expect_failure(HcclCommMemReg(comm, "a", &(CommMem){0, memory, UINT64_C(1) << 50}, &handle),
                   HCCL_E_PARA, "allocated");
}

static void refuse_calls(rank *self)
{
    const end queued = open_end(self->comm, !self->id, COMM_ENGINE_CPU_TS, HCCL_BUFFER, 0);
    const end e = open_end(self->comm, !self->id, COMM_ENGINE_CPU, HCCL_BUFFER, 0);
    const ChannelHandle c = e.channel,
                        of_ccu = acquire(self, COMM_ENGINE_CCU, channel_to(!self->id));
    char data[16] = "not to be sent";
    const HcommBatchTransferDesc descs[] = {
        {HCOMM_TRANSFER_TYPE_WRITE, .transferInfo.write = {16, e.peers, data}}, {.transType = 7}};

    expect_failure(HcommWriteOnThread(0, 0, e.peers, data, 1), HCCL_E_PTR, "channel handle is 0");
    expect_failure(HcommWriteOnThread(0, queued.thread, e.peers, data, 1), HCCL_E_PARA, "magic");
    expect_failure(HcommChannelFenceOnThread(0, queued.channel), HCCL_E_PTR, "thread handle is 0");
    expect_failure(HcommWriteOnThread(0, c, NULL, data, 1), HCCL_E_PTR, "dst");
    expect_failure(HcommWriteOnThread(0, c, e.peers, NULL, 1), HCCL_E_PTR, "src");
    expect_failure(HcommWriteNbi(c, e.peers, data, 0), HCCL_E_PARA, "len is 0");
    expect_failure(HcommWriteNbi(queued.channel, e.peers, data, 1), HCCL_E_NOT_SUPPORT, "Nbi");
    expect_failure(HcommChannelFence(queued.channel), HCCL_E_NOT_SUPPORT, "without a thread");
    expect_failure(HcommChannelDrainOnThread(queued.thread, of_ccu), HCCL_E_NOT_SUPPORT, "CCU");
    expect_failure(HcommChannelNotifyRecord(c, NOTIFIES), HCCL_E_PARA, "peer's end");
    expect_failure(HcommWriteWithNotifyNbi(c, e.peers, data, 1, 256), HCCL_E_PARA, "notify 256");
    expect_failure(HcommChannelNotifyWait(c, NOTIFIES, 1), HCCL_E_PARA, "this end");
    expect_failure(HcommChannelNotifyWait(c, 0, 0), HCCL_E_PARA, "timeout is 0");
    expect_failure(HcommReadReduceOnThread(0, c, data, e.peers, 1, HCOMM_DATA_TYPE_INT128, 0),
                   HCCL_E_NOT_SUPPORT, "not reduced");
    expect_failure(HcommWriteReduceOnThread(0, c, e.peers, data, 1, 0, HCOMM_REDUCE_RESERVED),
                   HCCL_E_NOT_SUPPORT, "reduction");
    expect_failure(
        HcommWriteReduceOnThread(0, c, e.peers, data, UINT64_C(1) << 62, HCOMM_DATA_TYPE_FP32, 0),
        HCCL_E_PARA, "count");
    expect_failure(HcommBatchTransferOnThread(0, c, descs, 0), HCCL_E_PARA, "transferDescNum");
    expect_failure(HcommBatchTransferOnThread(0, c, descs, 2), HCCL_E_PARA, "transType");
    expect_failure(HcommChannelDestroy(&c, 1), HCCL_E_PARA, "HcclChannelDestroy");
    expect_success(HcommWriteOnThread(queued.thread, queued.channel, NULL, NULL, 0));
    settle(&queued);
    expect_success(HcommChannelFence(c));
    meet();
    expect(is_zero(e.own, sizeof data));
}

static void refuse(rank *self)
{
    refuse_descriptors(self);
    refuse_memory(self);
    refuse_calls(self);
}

void test_setup(void)
{
    test_on_transports((job){reuse, .size = 2}, "channels are reused, pair up in order, and end");
    test_on_transports((job){add_to_a_channel, .size = 2},
                       "acquiring again adds memory, notifies and exchange info");
    test_on_processes((job){copy_what_is_not_mapped, .size = 2},
                      "a local copy refuses a peer's memory that is not mapped");
    if (getenv("TUTTI_TEST_CLUSTER"))
        return;
    test_job((job){acquire_ahead, .size = 2}, "a rank sees nothing of its peer's next acquisition");
    test_job((job){separate_by_tag_and_place, .size = 2},
             "a queue's tag, or ends on host and device, give other channels");
    for (int threads = 0; threads < 2; threads++)
        test_job((job){map_the_buffer, 2, threads, .setting = {"HCCL_BUFFSIZE", "3"}},
                 "the HCCL buffer is mapped with HCCS, between %s", kind_of_ranks(threads));
    test_job((job){refuse, .size = 2}, "bad arguments are refused, and leave all as it was");
}
