/* hcomm_allgather.c - an AllGather of one's own, on the HCOMM primitives.
 *
 * Each rank writes its block into a slot of every peer's HCCL buffer, and the peer copies it out.
 * A block that is larger than a slot goes in rounds.
 *
 *     cc hcomm_allgather.c -o hcomm_allgather $(pkg-config --cflags --libs tutti)
 *     tutti run -n 4 ./hcomm_allgather [COUNT]
 */
#include <hccl/hccl.h>
#include <hccl/hccl_res.h>
#include <hcomm/hcomm_primitives.h>
#include <tutti/tutti.h>

#include <stdio.h>
#include <stdlib.h>

enum { SLOT_IS_FREE, SLOT_IS_FULL, NOTIFIES };
enum { TIMEOUT_SECONDS = 60 };

typedef struct peer {
    uint32_t rank;
    ChannelHandle channel;
    char *buffer; /* its HCCL buffer */
} peer;

/* What the operator keeps from one call to the next. */
typedef struct resources {
    char *buffer;
    uint64_t slot_bytes;
    uint32_t rank, peer_count;
    peer peers[];
} resources;

static void check(int status)
{
    if (status != 0) {
        fprintf(stderr, "hcomm_allgather: %s\n", tutti_last_error());
        exit(EXIT_FAILURE);
    }
}

static void *allocate(size_t count, size_t bytes)
{
    void *memory = calloc(count ? count : 1, bytes);

    if (!memory) {
        perror("hcomm_allgather");
        exit(EXIT_FAILURE);
    }
    return memory;
}

/* One call asks for all channels, as it waits for the peers. */
static void connect_to_peers(HcclComm comm, resources *r)
{
    HcclChannelDesc *descs = allocate(r->peer_count, sizeof *descs);
    ChannelHandle *channels = allocate(r->peer_count, sizeof *channels);

    check(HcclChannelDescInit(descs, r->peer_count));
    for (uint32_t i = 0; i < r->peer_count; i++) {
        descs[i].remoteRank = (r->rank + 1 + i) % (r->peer_count + 1);
        descs[i].channelProtocol =
            COMM_PROTOCOL_HCCS; /* between hosts the network is used anyway */
        descs[i].notifyNum = NOTIFIES;
    }
    check(HcclChannelAcquire(comm, COMM_ENGINE_CPU_TS, descs, r->peer_count, channels));

    for (uint32_t i = 0; i < r->peer_count; i++) {
        void *buffer;
        uint64_t bytes;

        check(HcclChannelGetHcclBuffer(comm, channels[i], &buffer, &bytes));
        r->peers[i] = (peer){descs[i].remoteRank, channels[i], buffer};
    }
    free(channels);
    free(descs);
}

static const resources *find_resources(HcclComm comm)
{
    static const char tag[] = "example_allgather";
    void *context, *buffer;
    uint64_t bytes;
    uint32_t size;

    if (HcclEngineCtxGet(comm, tag, COMM_ENGINE_CPU_TS, &context, &bytes) == HCCL_SUCCESS)
        return context;

    check(HcclGetRankSize(comm, &size));
    check(HcclEngineCtxCreate(comm, tag, COMM_ENGINE_CPU_TS,
                              sizeof(resources) + size * sizeof(peer), &context));
    check(HcclGetHcclBuffer(comm, &buffer, &bytes));

    resources *r = context;
    check(HcclGetRankId(comm, &r->rank));
    r->buffer = buffer;
    r->slot_bytes = bytes / size;
    r->peer_count = size - 1;
    if (r->peer_count)
        connect_to_peers(comm, r);
    return r;
}

/* Every record comes before the wait that it releases, so one thread serves all peers. */
static void queue_round(const resources *r, ThreadHandle thread, const char *input, char *output,
                        uint64_t block_bytes, uint64_t bytes)
{
    const peer *end = r->peers + r->peer_count;

    for (const peer *p = r->peers; p < end; p++)
        check(HcommChannelNotifyRecordOnThread(thread, p->channel, SLOT_IS_FREE));
    for (const peer *p = r->peers; p < end; p++) {
        check(HcommChannelNotifyWaitOnThread(thread, p->channel, SLOT_IS_FREE, TIMEOUT_SECONDS));
        check(HcommWriteWithNotifyOnThread(thread, p->channel, p->buffer + r->rank * r->slot_bytes,
                                           input, bytes, SLOT_IS_FULL));
    }
    check(HcommLocalCopyOnThread(thread, output + r->rank * block_bytes, input, bytes));
    for (const peer *p = r->peers; p < end; p++) {
        check(HcommChannelNotifyWaitOnThread(thread, p->channel, SLOT_IS_FULL, TIMEOUT_SECONDS));
        check(HcommLocalCopyOnThread(thread, output + p->rank * block_bytes,
                                     r->buffer + p->rank * r->slot_bytes, bytes));
    }
}

/* Like HcclAllGather, it queues the work on the stream and returns. */
static void all_gather(const void *input, void *output, uint64_t block_bytes, HcclComm comm,
                       aclrtStream stream)
{
    const resources *r = find_resources(comm);
    ThreadHandle thread;

    check(HcclThreadAcquireWithStream(comm, COMM_ENGINE_CPU_TS, stream, 0, &thread));
    for (uint64_t done = 0; done < block_bytes; done += r->slot_bytes) {
        const uint64_t left = block_bytes - done;
        queue_round(r, thread, (const char *)input + done, (char *)output + done, block_bytes,
                    left < r->slot_bytes ? left : r->slot_bytes);
    }
}

int main(int argc, char **argv)
{
    const size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 1000;
    HcclComm comm;
    aclrtStream stream;
    uint32_t rank, size;

    check(tutti_comm_init(&comm));
    check(HcclGetRankId(comm, &rank));
    check(HcclGetRankSize(comm, &size));
    check(aclrtCreateStream(&stream));

    uint32_t *mine = allocate(count, sizeof *mine), *all = allocate(count, size * sizeof *all);
    for (size_t i = 0; i < count; i++)
        mine[i] = (uint32_t)(rank * count + i + 1);
    all_gather(mine, all, count * sizeof *mine, comm, stream);
    check(aclrtSynchronizeStream(stream));

    size_t in_order = 0;
    while (in_order < size * count && all[in_order] == in_order + 1)
        in_order++;
    printf("rank %u: has the numbers 1 to %zu\n", rank, in_order);

    free(all);
    free(mine);
    check(aclrtDestroyStream(stream));
    check(HcclCommDestroy(comm));
    return in_order == size * count ? EXIT_SUCCESS : EXIT_FAILURE;
}
