/* ccu_allgather.c - an AllGather of one's own, as a CCU kernel in C.
 *
 * The ranks tell each other where their outputs are, and each writes its block straight into them.
 * The kernel is recorded once; addresses and length are arguments of every launch.
 *
 *     cc ccu_allgather.c -o ccu_allgather $(pkg-config --cflags --libs tutti)
 *     tutti run -n 4 ./ccu_allgather [COUNT]
 */
#include <hccl/hccl.h>
#include <hccl/hccl_ccu_res.h>
#include <hccl/hccl_res.h>
#include <hcomm/ccu/ccu_control_flow_macro.h>
#include <hcomm/ccu/ccu_launch.h>
#include <tutti/tutti.h>

#include <stdio.h>
#include <stdlib.h>

enum { MOST_RANKS = 16 }; /* an event has a flag for each */
enum { INPUT, OUTPUT, TOKEN, OFFSET, BYTES, ARGUMENTS };

/* A channel's variables, and the flags of its notify 0. */
enum { OUTPUT_VARIABLE, TOKEN_VARIABLE };
enum { HAS_OUTPUT = 1, HAS_TOKEN = 2, HAS_WRITTEN = 4 };

typedef struct peers {
    uint32_t count;
    ChannelHandle channels[MOST_RANKS];
} peers;

static void check(int status)
{
    if (status != 0) {
        fprintf(stderr, "ccu_allgather: %s\n", tutti_last_error());
        exit(EXIT_FAILURE);
    }
}

/* ---- The kernel. These calls move nothing: they record instructions. ---- */

static CcuLocalAddrHandle local_address(CcuVariableHandle base, CcuVariableHandle base_token,
                                        CcuAddressHandle *address)
{
    CcuLocalAddrHandle local;
    CcuVariableHandle token;

    check(CcuLocalAddrAlloc(&local, address, &token));
    check(CcuAddressAssignVar(*address, base));
    check(CcuVariableAssignVar(token, base_token));
    return local;
}

/* Where this rank's block goes in a peer's output, from what the peer has written here. */
static CcuRemoteAddrHandle remote_block(ChannelHandle channel, CcuVariableHandle offset)
{
    CcuVariableHandle peer_output, peer_token, token;
    CcuRemoteAddrHandle remote;
    CcuAddressHandle address;

    check(CcuVariableCreateByChannel(channel, OUTPUT_VARIABLE, &peer_output));
    check(CcuVariableCreateByChannel(channel, TOKEN_VARIABLE, &peer_token));
    check(CcuRemoteAddrAlloc(&remote, &address, &token));
    check(CcuAddressAssignVar(address, peer_output));
    check(CcuAddressAddAssignVar(address, offset));
    check(CcuVariableAssignVar(token, peer_token));
    return remote;
}

static void send_blocks(const peers *p, const CcuVariableHandle *args)
{
    CcuAddressHandle from, to;
    CcuEventHandle done;
    const CcuLocalAddrHandle input = local_address(args[INPUT], args[TOKEN], &from);
    const CcuLocalAddrHandle own_block = local_address(args[OUTPUT], args[TOKEN], &to);

    check(CcuEventAlloc(&done));
    for (uint32_t i = 0; i < p->count; i++)
        check(CcuWriteMemToMem(p->channels[i], remote_block(p->channels[i], args[OFFSET]), input,
                               args[BYTES], done, 1U << i));
    check(CcuAddressAddAssignVar(to, args[OFFSET]));
    check(CcuLocalCopyMemToMem(own_block, input, args[BYTES], done, 1U << p->count));
    check(CcuEventWait(done, (2U << p->count) - 1));
}

static CcuResult all_gather_kernel(CcuKernelArg argument)
{
    const peers *p = argument;
    const ChannelHandle *end = p->channels + p->count;
    CcuVariableHandle args[ARGUMENTS];

    check(CcuBlockVariableAlloc(args, ARGUMENTS));
    for (uint32_t i = 0; i < ARGUMENTS; i++)
        check(CcuLoadArg(args[i], i));

    for (const ChannelHandle *c = p->channels; c < end; c++) {
        check(CcuWriteVariableWithNotify(*c, args[OUTPUT], OUTPUT_VARIABLE, 0, HAS_OUTPUT));
        check(CcuWriteVariableWithNotify(*c, args[TOKEN], TOKEN_VARIABLE, 0, HAS_TOKEN));
    }
    for (const ChannelHandle *c = p->channels; c < end; c++)
        check(CcuNotifyWait(*c, 0, HAS_OUTPUT | HAS_TOKEN));

    /* The host's loops unroll. This test is made in every run. */
    CCU_IF (args[BYTES], CCU_CONDITION_NE, 0) {
        send_blocks(p, args);
    }

    for (const ChannelHandle *c = p->channels; c < end; c++)
        check(CcuNotifyRecord(*c, 0, HAS_WRITTEN));
    for (const ChannelHandle *c = p->channels; c < end; c++)
        check(CcuNotifyWait(*c, 0, HAS_WRITTEN));
    return CCU_SUCCESS;
}

/* ---- The host ---- */

static peers connect_to_peers(HcclComm comm, uint32_t rank, uint32_t size)
{
    HcclChannelDesc descs[MOST_RANKS];
    peers p = {.count = size - 1};

    check(HcclChannelDescInit(descs, p.count));
    for (uint32_t i = 0; i < p.count; i++) {
        descs[i].remoteRank = (rank + 1 + i) % size;
        descs[i].channelProtocol = COMM_PROTOCOL_UB_CTP;
    }
    if (p.count)
        check(HcclChannelAcquire(comm, COMM_ENGINE_CCU, descs, p.count, p.channels));
    return p;
}

/* The instance is just large enough, and the communicator destroys it. */
static CcuKernelHandle register_kernel(HcclComm comm, const peers *p)
{
    const void *function = (const void *)all_gather_kernel, *argument = p;
    HcommCcuResDescHandle needs;
    CcuInsHandle instance;
    CcuKernelHandle kernel;

    check(HcommCcuInsResDescCreate(0, &needs));
    check(HcommCcuKernelQueryResReq(function, &argument, 1, needs));
    check(HcommCcuInsCreate(&needs, 1, &instance));
    check(HcommCcuInsResDescDestroy(needs));
    check(HcclCommAssignCcuIns(comm, instance));

    check(HcommCcuKernelRegisterStart(instance));
    check(HcommCcuKernelRegister(instance, 0, "all_gather", function, &argument, 1, &kernel));
    check(HcommCcuKernelRegisterEnd(instance));
    return kernel;
}

int main(int argc, char **argv)
{
    const uint64_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 1000;
    const uint64_t bytes = count * sizeof(uint32_t);
    HcclComm comm;
    aclrtStream stream;
    ThreadHandle thread;
    uint32_t rank, size, *mine, *all;

    check(tutti_comm_init(&comm));
    check(HcclGetRankId(comm, &rank));
    check(HcclGetRankSize(comm, &size));
    if (size > MOST_RANKS) {
        fprintf(stderr, "ccu_allgather: run it with at most %d ranks\n", MOST_RANKS);
        return EXIT_FAILURE;
    }
    check(aclrtCreateStream(&stream));
    check(HcclThreadAcquireWithStream(comm, COMM_ENGINE_CCU, stream, 0, &thread));
    const peers p = connect_to_peers(comm, rank, size);
    const CcuKernelHandle kernel = register_kernel(comm, &p);

    check(aclrtMalloc((void **)&mine, bytes + 1, ACL_MEM_MALLOC_HUGE_FIRST));
    check(aclrtMalloc((void **)&all, size * bytes + 1, ACL_MEM_MALLOC_HUGE_FIRST));
    for (uint64_t i = 0; i < count; i++)
        mine[i] = (uint32_t)(rank * count + i + 1);

    uint64_t args[ARGUMENTS] = {[INPUT] = (uintptr_t)mine,
                                [OUTPUT] = (uintptr_t)all,
                                [OFFSET] = rank * bytes,
                                [BYTES] = bytes};
    check(HcommCcuGetMemToken(args[OUTPUT], size * bytes + 1, &args[TOKEN]));
    check(HcommCcuKernelLaunch(thread, kernel, args, ARGUMENTS));
    check(aclrtSynchronizeStream(stream));

    size_t in_order = 0;
    while (in_order < size * count && all[in_order] == in_order + 1)
        in_order++;
    printf("rank %u: has the numbers 1 to %zu\n", rank, in_order);

    check(aclrtFree(all));
    check(aclrtFree(mine));
    check(aclrtDestroyStream(stream));
    check(HcclCommDestroy(comm));
    return in_order == size * count ? EXIT_SUCCESS : EXIT_FAILURE;
}
