/* excerpts.c - the fragments of C that the docs show, each with what it needs to run on 2 ranks.
 *
 * They ignore results, as pages.test demands an empty log.
 */
#include <acl/acl.h>
#include <acl/acl_prof.h>
#include <hccl/hccl.h>
#include <hccl/hccl_launch.h>
#include <hccl/hccl_mc2.h>
#include <hccl/hccl_res.h>
#include <hccl/hccl_sym_win.h>
#include <hcomm/hcomm_primitives.h>
#include <hcomm/hcomm_primitives_expt.h>
#include <hcomm/hcomm_res.h>
#include <tutti/mc2.h>
#include <tutti/tutti.h>

#include <arpa/inet.h>
#include <glob.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static HcclComm comm;
static aclrtStream stream;
static uint32_t rank, peer;

static void expect(bool holds, const char *promise)
{
    if (!holds) {
        fprintf(stderr, "rank %u: it is not so that %s\n", rank, promise);
        exit(EXIT_FAILURE);
    }
}

/* ---- channels.md ---- */

static void write_to_peer(void)
{
    const uint32_t data[] = {100 + rank};
    uint64_t size, bytes = sizeof data;
    void *peers_buffer, *own_buffer;
    ChannelHandle channel;
    ThreadHandle thread;

    HcclChannelDesc desc;
    HcclChannelDescInit(&desc, 1);
    desc.remoteRank = peer;
    desc.channelProtocol = COMM_PROTOCOL_HCCS;
    desc.notifyNum = 1;

    HcclChannelAcquire(comm, COMM_ENGINE_CPU_TS, &desc, 1, &channel); /* the peer does the same */
    HcclChannelGetHcclBuffer(comm, channel, &peers_buffer, &size);
    HcclThreadAcquireWithStream(comm, COMM_ENGINE_CPU_TS, stream, 0, &thread);

    HcommWriteWithNotifyOnThread(thread, channel, peers_buffer, data, bytes, 0);
    HcommChannelNotifyWaitOnThread(thread, channel, 0, 60);
    aclrtSynchronizeStream(stream); /* the peer's data is in this rank's HCCL buffer */

    HcclGetHcclBuffer(comm, &own_buffer, &size);
    expect(*(uint32_t *)own_buffer == 100 + peer, "the peer's write has landed");
}

static EndpointDesc loopback(void)
{
    EndpointDesc desc;

    EndpointDescInit(&desc, 1);
    desc.protocol = COMM_PROTOCOL_ROCE;
    desc.commAddr.type = COMM_ADDR_TYPE_IP_V4;
    desc.commAddr.addr.s_addr = htonl(INADDR_LOOPBACK);
    desc.loc.locType = ENDPOINT_LOC_TYPE_HOST;
    return desc;
}

typedef struct card {
    uint32_t port, length;
    char blob[1024];
} card;

static void swap_cards(EndpointHandle endpoint, const void *blob, uint32_t length, card cards[2])
{
    card mine = {.length = length};

    expect(length <= sizeof mine.blob, "a description fits on a card");
    memcpy(mine.blob, blob, length);
    HcommEndpointGetListenPort(endpoint, &mine.port);
    HcclAllGather(&mine, cards, sizeof mine, HCCL_DATA_TYPE_UINT8, comm, NULL);
}

static void read_between_endpoints(void)
{
    const EndpointDesc own = loopback(), peers = loopback();
    const bool is_server = rank == 0;
    uint32_t weight = 100 + rank, local[1] = {0}, length;
    CommMem memory = {.type = COMM_MEM_TYPE_HOST, .addr = &weight, .size = sizeof weight}, remote;
    EndpointHandle endpoint;
    HcommMemHandle handle;
    HcommChannelDesc desc;
    ChannelHandle channel;
    card cards[2];
    int32_t status;
    void *blob;

    HcommEndpointCreate(&own, &endpoint);
    HcommMemReg(endpoint, "weights", &memory, &handle);
    HcommMemExport(endpoint, handle, &blob, &length); /* the program carries this to the peer */

    swap_cards(endpoint, blob, length, cards);
    const uint16_t port = (uint16_t)cards[0].port;
    const void *peers_blob = cards[peer].blob;
    const uint32_t peers_length = cards[peer].length;

    HcommChannelDescInit(&desc, 1);
    desc.remoteEndpoint = peers;
    desc.role = is_server ? HCOMM_SOCKET_ROLE_SERVER : HCOMM_SOCKET_ROLE_CLIENT;
    desc.port = port;
    HcommChannelCreate(endpoint, COMM_ENGINE_CPU, &desc, 1, &channel);
    do
        HcommChannelGetStatus(&channel, 1, &status);
    while (status == 1);

    HcommMemImport(endpoint, peers_blob, peers_length, &remote);
    HcommReadNbi(channel, local, remote.addr, remote.size);
    HcommChannelFence(channel);

    expect(local[0] == 100 + peer, "a read brings the peer's memory");
    HcclBarrier(comm, NULL);
    HcommChannelDestroy(&channel, 1);
    HcommEndpointDestroy(endpoint);
}

/* ---- faults.md ---- */

static void profile(void)
{
    glob_t found;

    aclprofInit("traces", strlen("traces"));
    aclprofConfig *config =
        aclprofCreateConfig(NULL, 0, ACL_AICORE_NONE, NULL, ACL_PROF_HCCL_TRACE);
    aclprofStart(config);
    HcclBarrier(comm, NULL); /* any calls; synchronize their streams before stopping */
    aclprofStop(config);
    aclprofDestroyConfig(config);
    aclprofFinalize();

    HcclBarrier(comm, NULL);
    expect(glob("traces/*.json", 0, NULL, &found) == 0 && found.gl_pathc == 2,
           "each process has a trace");
    globfree(&found);
}

/* ---- hcomm.md ---- */

static void reduce_on_helper(void)
{
    float dst[] = {1}, src[] = {2};
    const uint64_t count = 1;

    ThreadHandle lead, helper;
    HcclThreadAcquireWithStream(comm, COMM_ENGINE_CPU_TS, stream, 1, &lead);
    HcclThreadAcquire(comm, COMM_ENGINE_AICPU_TS, 1, 1, &helper);

    HcommThreadNotifyRecordOnThread(lead, helper, 0); /* after the stream's earlier work, */
    HcommThreadNotifyWaitOnThread(helper, 0, 60);
    HcommLocalReduceOnThread(helper, dst, src, count, HCOMM_DATA_TYPE_FP32, HCOMM_REDUCE_SUM);
    HcommThreadNotifyRecordOnThread(helper, lead, 0);
    HcommThreadNotifyWaitOnThread(lead, 0, 60); /* and before its later work */

    aclrtSynchronizeStream(stream);

    expect(dst[0] == 3, "the stream waits for the helper");
}

static void copy_through_cache(ThreadHandle thread, int *output, int *input)
{
    const uint64_t input_bytes = sizeof *input, output_bytes = sizeof *output;
    const char *tag = "copy";

    void *buffers[] = {input, output};
    uint64_t sizes[] = {input_bytes, output_bytes};
    bool hit;

    HcommAicpuTsTaskCacheLookup(tag, &hit);
    if (hit) {
        HcommAicpuTsTaskCacheExecute(tag, buffers, sizes, 2);
    } else {
        HcommAicpuTsTaskCacheStart(tag, buffers, sizes, 2);
        HcommLocalCopyOnThread(thread, output, input, input_bytes); /* the operator's tasks */
        HcommAicpuTsTaskCacheEnd(tag);
    }
}

static void replay_from_cache(void)
{
    int inputs[] = {5, 7}, outputs[] = {0, 0};
    ThreadHandle thread;

    HcclThreadAcquire(comm, COMM_ENGINE_AICPU_TS, 1, 0, &thread);
    for (int i = 0; i < 2; i++)
        copy_through_cache(thread, &outputs[i], &inputs[i]);
    HcommThreadJoin(thread, 60);
    expect(outputs[0] == 5 && outputs[1] == 7, "a recording serves other buffers");
}

uint32_t my_copy(HcclP2pKernelParam *p);

uint32_t my_copy(HcclP2pKernelParam *p)
{
    struct {
        void *dst, *src;
        uint64_t bytes;
    } args;

    memcpy(&args, p->opParams, sizeof args);
    return HcommLocalCopyOnThread(p->sendRecvThread, args.dst, args.src, args.bytes);
}

static void launch_kernel(void)
{
    int from = 5, to = 0;
    struct {
        void *dst, *src;
        uint64_t bytes;
    } args = {&to, &from, sizeof from};
    const HcclKernelFuncInfo function = {"", "my_copy", &args, sizeof args};
    HcclKernelLaunchCfg config;
    ThreadHandle thread;
    HcclOpDesc op;

    HcclOpDescInit(&op);
    HcclKernelLaunchCfgInit(&config);
    HcclThreadAcquire(comm, COMM_ENGINE_AICPU_TS, 1, 1, &thread);
    HcclAicpuKernelLaunch(comm, &op, &function, thread, stream, &config);
    aclrtSynchronizeStream(stream);
    expect(to == 5, "the kernel copies");
}

/* ---- mc2.md ---- */

static void compute(float *tile)
{
    *tile = (float)rank + 1;
}

static void overlap(void)
{
    enum { tiles = 3 };
    const uint64_t count = 1;
    float partial[tiles] = {0}, sums[tiles] = {0};

    struct {
        tutti_mc2_tiling head;
        tutti_mc2_tiling_entry entry;
    } tiling = {
        {.version = TUTTI_MC2_AICPU_VERSION, .mc2HcommCnt = 1, .offset = {sizeof tiling.head}},
        {.commEngine = TUTTI_MC2_AICPU,
         .srcDataType = HCCL_DATA_TYPE_FP32,
         .opType = HCCL_CMD_ALLREDUCE},
    };
    void *context;
    HcclAllocComResourceByTiling(comm, stream, &tiling, &context);

    tutti_mc2_handle h = tutti_mc2_prepare_all_reduce(context, partial, sums, count,
                                                      HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, tiles);
    for (int i = 0; i < tiles; i++) {
        compute(partial + i * count);
        tutti_mc2_commit(context, h);
    }
    tutti_mc2_finalize(context);

    expect(sums[0] == 3 && sums[1] == 3 && sums[2] == 3, "every tile is summed");
}

static void make_context_from_arguments(void)
{
    int all[2] = {0}, mine = (int)rank + 1;

    void *args, *context;
    HcclKfcAllocOpArgs(&args);
    HcclKfcOpArgsSetAlgConfig(args, "AllGather=level0:ring");
    HcclCreateOpResCtx(comm, HCCL_CMD_ALLGATHER, args, &context);
    HcclKfcFreeOpArgs(args);

    tutti_mc2_commit(
        context, tutti_mc2_prepare_all_gather(context, &mine, all, 1, HCCL_DATA_TYPE_INT32, 0, 1));
    tutti_mc2_finalize(context);
    expect(all[0] == 1 && all[1] == 2, "the context gathers");
    expect(strstr(tutti_mc2_last_algorithm(context), "Ring"), "it does so by Ring");
}

/* ---- runtime.md ---- */

static void replay_graph(void)
{
    float in[] = {(float)rank + 1}, out[] = {0};
    const int count = 1, steps = 3;

    aclmdlRI graph;
    aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL);
    HcclAllReduce(in, out, count, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, comm, stream);
    aclmdlRICaptureEnd(stream, &graph);

    for (int step = 0; step < steps; step++)
        aclmdlRIExecuteAsync(graph, stream);
    aclrtSynchronizeStream(stream);
    aclmdlRIDestroy(graph);

    expect(out[0] == 3, "a replay sums");
}

/* ---- windows.md ---- */

static void reduce_in_range(void)
{
    const size_t bytes = 2 << 20, count = 1024;
    aclrtDrvMemHandle handle;
    void *base;

    aclrtReserveMemAddress(&base, bytes, 0, NULL, 0);
    HcclCommSetMemoryRange(comm, base, bytes, 0, 0);
    aclrtMallocPhysical(&handle, bytes, NULL, 0);
    aclrtMapMem(base, bytes, 0, handle, 0);
    HcclCommActivateCommMemory(comm, base, bytes, 0, handle, 0);
    HcclAllReduce(base, base, count, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, comm, NULL);
    HcclCommDeactivateCommMemory(comm, base);
    HcclCommUnsetMemoryRange(comm, base);

    expect(aclrtUnmapMem(base) == ACL_SUCCESS, "the range was mapped");
    aclrtFreePhysical(handle);
    aclrtReleaseMemAddress(base);
}

static void write_through_window(void)
{
    const size_t bytes = 4096;
    const uint32_t size = 2;
    void *buffer;

    aclrtMalloc(&buffer, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    *(int *)buffer = -1;

    HcclCommSymWindow window;
    void *next;

    HcclCommSymWinRegister(comm, buffer, bytes, &window, 1);
    HcclSymWinGetPeerPointer(window, 0, (rank + 1) % size, &next);
    *(int *)next = rank;
    HcclBarrier(comm, NULL); /* now `buffer` starts with the previous rank's number */
    HcclCommSymWinDeregister(window);

    expect(*(int *)buffer == (int)peer, "the previous rank has written its number");
    aclrtFree(buffer);
}

int main(void)
{
    aclInit(NULL);
    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
    expect(tutti_comm_init(&comm) == HCCL_SUCCESS, "the ranks meet");
    HcclGetRankId(comm, &rank);
    peer = 1 - rank;

    write_to_peer();
    read_between_endpoints();
    profile();
    reduce_on_helper();
    replay_from_cache();
    launch_kernel();
    overlap();
    make_context_from_arguments();
    replay_graph();
    reduce_in_range();
    write_through_window();

    HcclCommDestroy(comm);
    aclrtDestroyStream(stream);
    aclrtResetDevice(0);
    return aclFinalize();
}
