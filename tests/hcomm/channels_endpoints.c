/* Channels with no communicator. Rank 1 is the server. */
#include "channels.h"

#include <glob.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

enum { READY, CONNECTING, FAILED, TIMED_OUT };

static EndpointDesc loopback(void)
{
    EndpointDesc desc;

    expect_success(EndpointDescInit(&desc, 1));
    desc.protocol = COMM_PROTOCOL_ROCE;
    desc.commAddr.type = COMM_ADDR_TYPE_IP_V4;
    desc.commAddr.addr.s_addr = htonl(INADDR_LOOPBACK);
    desc.loc.locType = ENDPOINT_LOC_TYPE_HOST;
    return desc;
}

static EndpointHandle make_endpoint(EndpointDesc desc)
{
    EndpointHandle endpoint = NULL;

    expect_success(HcommEndpointCreate(&desc, &endpoint));
    return endpoint;
}

static uint16_t port_of(EndpointHandle endpoint)
{
    uint32_t port = 0;

    expect_success(HcommEndpointGetListenPort(endpoint, &port));
    return (uint16_t)port;
}

static HcommChannelDesc describe(bool is_server, uint16_t port, const char *name)
{
    HcommChannelDesc desc;

    expect_success(HcommChannelDescInit(&desc, 1));
    desc.remoteEndpoint = loopback();
    desc.role = is_server ? HCOMM_SOCKET_ROLE_SERVER : HCOMM_SOCKET_ROLE_CLIENT;
    desc.port = port;
    desc.notifyNum = NOTIFIES;
    desc.channelName = name;
    return desc;
}

static ChannelHandle create(EndpointHandle endpoint, CommEngine engine, HcommChannelDesc desc)
{
    ChannelHandle channel = 0;

    expect_success(HcommChannelCreate(endpoint, engine, &desc, 1, &channel));
    return channel;
}

static int32_t await_status(ChannelHandle channel)
{
    int32_t status;

    do
        expect_success(HcommChannelGetStatus(&channel, 1, &status));
    while (status == CONNECTING && usleep(200) == 0);
    return status;
}

static uint64_t servers(const rank *self, uint64_t value)
{
    uint64_t values[MOST_RANKS];

    exchange(self, value, values);
    return values[1];
}

static HcommMemHandle expose(EndpointHandle endpoint, void *memory, size_t bytes)
{
    HcommMemHandle handle = NULL;

    expect_success(
        HcommMemReg(endpoint, NULL, &(CommMem){COMM_MEM_TYPE_HOST, memory, bytes}, &handle));
    return handle;
}

/* The server writes the description of a second region into the client's first. */
static void export_and_import(rank *self)
{
    const size_t bytes = MIB / shrinkage() + 70001;
    char mailbox[KIB] = "", *data = calloc(1, bytes), *back = calloc(1, bytes);
    EndpointHandle endpoint = make_endpoint(loopback());
    HcommMemHandle named = expose(endpoint, mailbox, KIB), exported = expose(endpoint, data, bytes);
    HcommChannelDesc desc = describe(self->id, (uint16_t)servers(self, port_of(endpoint)), "one");
    uint64_t mailboxes[MOST_RANKS];
    uint32_t length;
    void *blob;
    CommMem peers;

    desc.memHandles = &named;
    desc.memHandleNum = 1;
    const ChannelHandle c = create(endpoint, COMM_ENGINE_CPU, desc);
    expect(await_status(c) == READY);
    exchange(self, (uintptr_t)mailbox, mailboxes);
    expect_success(HcommMemExport(endpoint, exported, &blob, &length));
    expect_success(HcommWriteWithNotifyNbi(c, (void *)mailboxes[!self->id], blob, length, 0));
    expect_success(HcommChannelNotifyWait(c, 0, PATIENCE));
    expect_success(HcommChannelFence(c));
    expect_success(HcommMemImport(endpoint, mailbox, length, &peers));
    expect(peers.size == bytes && peers.type == COMM_MEM_TYPE_HOST);

    if (self->id == 0) {
        fill(data, bytes, 5);
        expect_success(HcommWriteNbi(c, peers.addr, data, bytes));
        expect_success(HcommReadNbi(c, back, peers.addr, bytes));
        expect_success(HcommChannelFence(c));
        expect(is_filled(back, bytes, 5));
    } else {
        expect_success(HcommMemUnimport(endpoint, mailbox, length));
        expect_failure(HcommMemUnimport(endpoint, mailbox, length), HCCL_E_NOT_FOUND,
                       "not imported");
        expect_failure(HcommReadNbi(c, back, peers.addr, 1), HCCL_E_PARA, "outside");
    }
    meet();
    expect_success(HcommMemUnreg(endpoint, exported));
    meet();

    /* Only the target knows that the memory is gone. */
    if (self->id == 0) {
        expect_success(HcommWriteWithNotifyNbi(c, peers.addr, "late", 5, 1));
        expect_failure(HcommChannelFence(c), HCCL_E_NETWORK, "has not exposed");
    } else {
        expect_failure(HcommChannelNotifyWait(c, 1, PATIENCE), HCCL_E_PARA, "has not exposed");
    }
    meet();
    expect(is_filled(data, bytes, 5));
    expect_success(HcommChannelDestroy(&c, 1));
    expect_success(HcommEndpointDestroy(endpoint));
    free(back);
    free(data);
}

typedef struct interruption {
    bool reads, stalls;
} interruption;

/* Rank 0 takes its memory away once rank 1's transfer has begun. Any later access would crash. */
static void unregister_in_transfer(rank *self)
{
    const interruption *how = self->subject;
    const size_t bytes = 32 * MIB / shrinkage(); /* more than sockets and slots hold */
    char *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EndpointHandle endpoint = make_endpoint(loopback());
    HcommMemHandle handle = expose(endpoint, data, bytes);
    HcommChannelDesc desc = describe(self->id, (uint16_t)servers(self, port_of(endpoint)), NULL);
    const int process = (int)servers(self, (uint64_t)getpid());
    uint64_t addresses[MOST_RANKS];

    desc.exchangeAllMems = true;
    const ChannelHandle c = create(endpoint, COMM_ENGINE_CPU, desc);
    expect(await_status(c) == READY);
    *data = (char)(self->id != how->reads);
    exchange(self, (uintptr_t)data, addresses);
    if (self->id == 1)
        expect_success(how->reads ? HcommReadNbi(c, data, (void *)addresses[0], bytes)
                                  : HcommWriteNbi(c, (void *)addresses[0], data, bytes));
    while (self->id == how->reads && !*(volatile char *)data)
        sched_yield();
    if (how->stalls)
        freeze_rank_1(self);
    else
        meet();

    if (self->id == 0) {
        expect_success(HcommMemUnreg(endpoint, handle));
        expect(munmap(data, bytes) == 0);
        thaw(process);
    } else {
        expect(HcommChannelFence(c) == HCCL_SUCCESS || how->stalls);
    }
    meet();
    expect_success(HcommChannelDestroy(&c, 1));
    expect_success(HcommEndpointDestroy(endpoint));
}

static void pair_by_name_and_order(rank *self)
{
    static const char *const names[][3] = {{NULL, NULL, "named"}, {"named", NULL, NULL}};
    int32_t slots[3] = {0}, numbers[3] = {10, 11, 12};
    EndpointHandle endpoint = make_endpoint(loopback());
    const uint16_t port = (uint16_t)servers(self, port_of(endpoint));
    int32_t *peers = (int32_t *)servers(self, (uintptr_t)slots);
    HcommChannelDesc descs[3];
    ChannelHandle channels[3];
    ThreadHandle thread;

    expose(endpoint, slots, sizeof slots);
    for (int i = 0; i < 3; i++) {
        descs[i] = describe(self->id, port, names[self->id][i]);
        descs[i].exchangeAllMems = true;
    }
    expect_success(HcommChannelCreate(endpoint, COMM_ENGINE_AICPU_TS, descs, 3, channels));
    expect_success(HcommThreadAlloc(COMM_ENGINE_AICPU_TS, 1, &(uint32_t){0}, &thread));
    for (uint32_t i = 0; i < 3; i++) {
        const ChannelHandle c = channels[(i + self->id) % 3];

        expect(await_status(c) == READY);
        expect_success(self->id
                           ? HcommChannelNotifyWaitOnThread(thread, c, i, PATIENCE)
                           : HcommWriteWithNotifyOnThread(thread, c, peers + i, numbers + i, 4, i));
    }
    expect_success(HcommThreadJoin(thread, PATIENCE));
    expect(self->id == 0 || memcmp(slots, numbers, sizeof slots) == 0);
    expect_success(HcommThreadFree(&thread, 1));
    expect_success(HcommEndpointDestroy(endpoint));
    expect_success(HcommChannelDestroy(channels, 3));
}

/* Both ends are one thread's, and have addresses that are not IP. */
static void dial_early(rank *self)
{
    EndpointDesc places[2] = {loopback(), loopback()};
    EndpointHandle ends[2];
    HcommChannelDesc descs[2];
    ChannelHandle channels[2];
    int32_t status = READY;

    (void)self;
    for (uint32_t i = 0; i < 2; i++) {
        places[i].commAddr = (CommAddr){COMM_ADDR_TYPE_ID, .id = i};
        ends[i] = make_endpoint(places[i]);
    }
    const uint16_t port = port_of(ends[1]);
    for (int i = 0; i < 2; i++) {
        descs[i] = describe(i, port, NULL);
        descs[i].remoteEndpoint = places[!i];
    }
    for (int attempt = 0; attempt < 2; attempt++) { /* the first caller gives up */
        if (attempt)
            expect_success(HcommChannelDestroy(channels, 1));
        channels[0] = create(ends[0], COMM_ENGINE_CPU, descs[0]);
        for (int i = 0; i < 10 && usleep(2000) == 0; i++)
            expect_success(HcommChannelGetStatus(channels, 1, &status));
        expect(status == CONNECTING);
    }
    expect_failure(HcommChannelNotifyRecord(channels[0], 0), HCCL_E_UNAVAIL, "not connected");

    channels[1] = create(ends[1], COMM_ENGINE_CPU, descs[1]);
    expect(await_status(channels[0]) == READY && await_status(channels[1]) == READY);
    expect_success(HcommChannelNotifyRecord(channels[0], 3));
    expect_success(HcommChannelDestroy(channels, 1));
    expect_success(HcommChannelNotifyWait(channels[1], 3, PATIENCE));
    expect_failure(HcommChannelNotifyWait(channels[1], 3, PATIENCE), HCCL_E_REMOTE, "destroyed");
    expect_failure(HcommChannelDestroy(channels, 2), HCCL_E_PARA, "destroyed");
    expect_success(HcommChannelDestroy(&channels[1], 1));
    for (int i = 0; i < 2; i++)
        expect_success(HcommEndpointDestroy(ends[i]));
}

static size_t count_descriptors(void)
{
    glob_t files;

    expect(glob("/proc/self/fd/*", 0, NULL, &files) == 0);
    const size_t count = files.gl_pathc;
    globfree(&files);
    return count;
}

static void connect_once(void)
{
    EndpointHandle ends[2] = {make_endpoint(loopback()), make_endpoint(loopback())};
    const uint16_t port = port_of(ends[1]);
    ChannelHandle channels[2];

    for (int i = 0; i < 2; i++)
        channels[i] = create(ends[i], COMM_ENGINE_CPU, describe(i, port, NULL));
    expect(await_status(channels[0]) == READY && await_status(channels[1]) == READY);
    expect_success(HcommChannelDestroy(channels, 2));
    for (int i = 0; i < 2; i++)
        expect_success(HcommEndpointDestroy(ends[i]));
}

/* The library's threads may still hold a few. */
static void cycle(rank *self)
{
    (void)self;
    connect_once();
    const size_t before = count_descriptors();
    for (int i = 0; i < 20; i++)
        connect_once();
    expect(count_descriptors() < before + 10);
}

static void fail_to_meet(rank *self)
{
    EndpointHandle server = make_endpoint(loopback()), client = make_endpoint(loopback());
    const uint16_t port = port_of(server);
    ChannelHandle channels[3] = {create(server, COMM_ENGINE_CPU, describe(true, port, "this")),
                                 create(client, COMM_ENGINE_CPU, describe(false, port, "that"))};
    HcommChannelDesc same_port = describe(true, port, NULL);

    (void)self;
    expect(await_status(channels[0]) == TIMED_OUT && await_status(channels[1]) == TIMED_OUT);
    expect(strstr(tutti_last_error(), "channelName"));
    expect_failure(HcommChannelCreate(client, COMM_ENGINE_CPU, &same_port, 1, &channels[2]),
                   HCCL_E_UNAVAIL, "taken");

    setenv("HCCL_CONNECT_TIMEOUT", "100", 1);
    setenv("TUTTI_JOB_KEY", "another job", 1);
    EndpointHandle other = make_endpoint(loopback());
    channels[2] = create(other, COMM_ENGINE_CPU, describe(false, port, "this"));
    expect(await_status(channels[2]) == FAILED);
    expect_success(HcommChannelDestroy(channels, 3));
}

static void refuse_channels(EndpointHandle endpoint)
{
    const HcommChannelDesc good = describe(true, 0, NULL);
    HcommChannelDesc bad[6] = {good, good, good, good, good, good}, two[2] = {good};
    static const char *const words[] = {"magic",          "role",     "port",
                                        "remoteEndpoint", "too long", "socket"};
    char name[193] = "";
    ChannelHandle channels[2];

    bad[0].header.magicWord = HCCL_CHANNEL_MAGIC_WORD;
    bad[1].role = HCOMM_SOCKET_ROLE_RESERVED;
    bad[2].role = HCOMM_SOCKET_ROLE_CLIENT;
    bad[3].remoteEndpoint.commAddr.type = COMM_ADDR_TYPE_RESERVED;
    bad[4].channelName = memset(name, 'x', 192);
    bad[5].socket = name;
    for (size_t i = 0; i < LENGTH(bad); i++) {
        two[1] = bad[i];
        expect_failure(HcommChannelCreate(endpoint, COMM_ENGINE_CPU, two, 2, channels),
                       i == 5 ? HCCL_E_NOT_SUPPORT : HCCL_E_PARA, words[i]);
        expect_failure(HcommChannelDestroy(channels, 1), HCCL_E_PARA, "destroyed");
    }

    /* The first version ends before the name, which so is not looked at. */
    HcommChannelConfig config;
    bad[4].header = (CommAbiHeader){1, HCOMM_CHANNEL_MAGIC_WORD, HCOMM_CHANNEL_DESC_ABI_V1_SIZE, 0};
    expect_success(HcommChannelConfigCreate(&config));
    expect_success(HcommChannelConfigSetInt(config, HCOMM_CHANNEL_CONFIG_TYPE_IS_SHARED_QUEUE, 1));
    expect_success(HcommChannelCreateWithConfig(endpoint, 0, &bad[4], 1, config, channels));
    expect_success(HcommChannelConfigDestroy(config));
    expect_success(HcommChannelDestroy(channels, 1));
}

static void describe_and_refuse(rank *self)
{
    EndpointDesc descs[8], unset;
    EndpointHandle endpoint;
    uint32_t count = 9, room = 0;
    bool has_feature = true;
    char junk[280] = "";
    CommMem memory;

    expect_failure(HcommEndpointGetDescNum(-1, &count), HCCL_E_PARA, "no device");
    expect(count == 0);
    expect_success(HcommEndpointGetDescNum(0, &count));
    expect_failure(HcommEndpointGetDescs(0, &room, descs), HCCL_E_PARA, "more room");
    expect(room == 0);
    room = LENGTH(descs);
    expect_success(HcommEndpointGetDescs(0, &room, descs));
    expect(room == count && descs[0].commAddr.addr.s_addr == htonl(INADDR_LOOPBACK));
    expect_success(HcommEndpointCheckFeature(HCOMM_ENDPOINT_FEATURE_NDA, descs, &has_feature));
    expect(!has_feature);

    expect_success(EndpointDescInit(&unset, 1));
    expect_failure(HcommEndpointCreate(&unset, &endpoint), HCCL_E_PARA, "protocol");
    unset = loopback();
    unset.commAddr.addr.s_addr = INADDR_ANY;
    expect_failure(HcommEndpointCreate(&unset, &endpoint), HCCL_E_PARA, "names no host");
    endpoint = make_endpoint(descs[0]);
    expect_failure(HcommMemUnreg(endpoint, self), HCCL_E_PARA, "not registered");
    expect_failure(HcommMemImport(endpoint, junk, sizeof junk, &memory), HCCL_E_PARA, "no memory");
    expect_failure(HcommMemAlloc(&memory.addr, 0), HCCL_E_PARA, "size is 0");
    expect_failure(HcommMemFree(junk), HCCL_E_PARA, "not the start");
    refuse_channels(endpoint);
    expect_success(HcommEndpointDestroy(endpoint));
    expect_failure(HcommEndpointDestroy(endpoint), HCCL_E_PARA, "destroyed");
    expect_failure(HcommEndpointDestroy(NULL), HCCL_E_PTR, "no endpoint");
}

void test_endpoints(void)
{
    test_on_transports((job){export_and_import, 2, .bare = true},
                       "endpoints reach imported memory, until it is unregistered");
    test_on_processes((job){unregister_in_transfer, 2, .bare = true, .subject = &(interruption){0}},
                      "unregistering lets a write end that has begun");
    test_on_processes(
        (job){unregister_in_transfer, 2, .bare = true, .subject = &(interruption){.reads = true}},
        "unregistering lets a read end that has begun");
    test_on_processes(
        (job){unregister_in_transfer, 2, .bare = true, .subject = &(interruption){true, true}},
        "unregistering cuts off a read that is stuck");
    test_on_transports((job){pair_by_name_and_order, 2, .bare = true},
                       "endpoints pair their channels by name and order");
    test_on_transports((job){dial_early, 1, .bare = true}, "a client may come before its server");
    test_on_transports((job){cycle, 1, .bare = true},
                       "endpoints and channels leave no descriptors");
    test_job((job){fail_to_meet, 1, .bare = true, .setting = {"HCCL_CONNECT_TIMEOUT", "0.2"}},
             "ends with other names time out, and one of another job fails");
    test_job((job){describe_and_refuse, 1, .bare = true},
             "a host lists its endpoints, and bad arguments are refused");
}
