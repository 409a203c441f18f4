/* ccu_allgather.cpp - the AllGather of ccu_allgather.c, as a CCU kernel in C++.
 *
 *     c++ ccu_allgather.cpp -o ccu_allgather $(pkg-config --cflags --libs tutti)
 *     tutti run -n 4 ./ccu_allgather [COUNT]
 */
#include <hccl/hccl.h>
#include <hccl/hccl_ccu_res.h>
#include <hccl/hccl_res.h>
#include <hcomm/ccu/ccu_launch.h>
#include <hcomm/ccu/ccu_primitives.hpp>
#include <tutti/tutti.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace ccu = AscendC::ccu;
using Channels = std::vector<ChannelHandle>;

enum { MOST_RANKS = 16 }; /* an event has a flag for each */
enum { INPUT, OUTPUT, TOKEN, OFFSET, BYTES, ARGUMENTS };

/* A channel's variables, and the flags of its notify 0. */
enum { OUTPUT_VARIABLE, TOKEN_VARIABLE };
enum { HAS_OUTPUT = 1, HAS_TOKEN = 2, HAS_WRITTEN = 4 };

static void check(int status)
{
    if (status != 0) {
        std::fprintf(stderr, "ccu_allgather: %s\n", tutti_last_error());
        std::exit(EXIT_FAILURE);
    }
}

/* ---- The kernel. Assignments and calls move nothing: they record instructions. ---- */

static void send_blocks(const Channels &channels, const ccu::Array<ccu::Variable> &args)
{
    ccu::LocalAddr input, own_block;
    ccu::Event done;
    unsigned flag = 1;

    input.addr = args[INPUT];
    input.token = args[TOKEN];
    for (const ChannelHandle channel : channels) {
        const auto peer_output = ccu::GetResByChannel<ccu::Variable>(channel, OUTPUT_VARIABLE);
        const auto peer_token = ccu::GetResByChannel<ccu::Variable>(channel, TOKEN_VARIABLE);
        ccu::RemoteAddr block;

        block.addr = peer_output;
        block.addr += args[OFFSET];
        block.token = peer_token;
        check(ccu::Write(channel, block, input, args[BYTES], done, flag));
        flag <<= 1;
    }
    own_block.addr = args[OUTPUT];
    own_block.addr += args[OFFSET];
    own_block.token = args[TOKEN];
    check(ccu::LocalCopy(own_block, input, args[BYTES], done, flag));
    check(ccu::EventWait(done, 2 * flag - 1));
}

static CcuResult all_gather_kernel(CcuKernelArg argument)
{
    const Channels &channels = *static_cast<const Channels *>(argument);
    ccu::Array<ccu::Variable> args(ARGUMENTS);

    for (uint32_t i = 0; i < ARGUMENTS; i++)
        check(ccu::LoadArg(args[i], i));

    for (const ChannelHandle channel : channels) {
        check(ccu::WriteVariableWithNotify(channel, args[OUTPUT], OUTPUT_VARIABLE, 0, HAS_OUTPUT));
        check(ccu::WriteVariableWithNotify(channel, args[TOKEN], TOKEN_VARIABLE, 0, HAS_TOKEN));
    }
    for (const ChannelHandle channel : channels)
        check(ccu::NotifyWait(channel, 0, HAS_OUTPUT | HAS_TOKEN));

    /* The host's loops unroll. This test is made in every run. */
    CCU_IF (args[BYTES] != 0) {
        send_blocks(channels, args);
    }

    for (const ChannelHandle channel : channels)
        check(ccu::NotifyRecord(channel, 0, HAS_WRITTEN));
    for (const ChannelHandle channel : channels)
        check(ccu::NotifyWait(channel, 0, HAS_WRITTEN));
    return CCU_SUCCESS;
}

/* ---- The host ---- */

static Channels connect_to_peers(HcclComm comm, uint32_t rank, uint32_t size)
{
    std::vector<HcclChannelDesc> descs(size - 1);
    Channels channels(size - 1);

    for (uint32_t i = 0; i < size - 1; i++) {
        check(HcclChannelDescInit(&descs[i], 1));
        descs[i].remoteRank = (rank + 1 + i) % size;
        descs[i].channelProtocol = COMM_PROTOCOL_UB_CTP;
    }
    if (size > 1)
        check(HcclChannelAcquire(comm, COMM_ENGINE_CCU, descs.data(), size - 1, channels.data()));
    return channels;
}

/* The instance has all of the device's resources, and the communicator destroys it. */
static CcuKernelHandle register_kernel(HcclComm comm, const Channels &channels)
{
    const void *function = reinterpret_cast<const void *>(all_gather_kernel), *argument = &channels;
    CcuInsHandle instance;
    CcuKernelHandle kernel;

    check(HcommCcuInsCreateDefault(nullptr, 0, &instance));
    check(HcclCommAssignCcuIns(comm, instance));
    check(HcommCcuKernelRegisterStart(instance));
    check(HcommCcuKernelRegister(instance, 0, "all_gather", function, &argument, 1, &kernel));
    check(HcommCcuKernelRegisterEnd(instance));
    return kernel;
}

int main(int argc, char **argv)
{
    const uint64_t count = argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 1000;
    HcclComm comm;
    aclrtStream stream;
    ThreadHandle thread;
    uint32_t rank, size;

    check(tutti_comm_init(&comm));
    check(HcclGetRankId(comm, &rank));
    check(HcclGetRankSize(comm, &size));
    if (size > MOST_RANKS) {
        std::fprintf(stderr, "ccu_allgather: run it with at most %d ranks\n", MOST_RANKS);
        return EXIT_FAILURE;
    }
    check(aclrtCreateStream(&stream));
    check(HcclThreadAcquireWithStream(comm, COMM_ENGINE_CCU, stream, 0, &thread));
    const CcuKernelHandle kernel = register_kernel(comm, connect_to_peers(comm, rank, size));

    /* Any memory will do. The spare element is for a count of 0. */
    std::vector<uint32_t> mine(count + 1), all(size * count + 1);
    for (uint64_t i = 0; i < count; i++)
        mine[i] = static_cast<uint32_t>(rank * count + i + 1);

    uint64_t args[ARGUMENTS];
    args[INPUT] = reinterpret_cast<uintptr_t>(mine.data());
    args[OUTPUT] = reinterpret_cast<uintptr_t>(all.data());
    args[BYTES] = count * sizeof(uint32_t);
    args[OFFSET] = rank * args[BYTES];
    check(HcommCcuGetMemToken(args[OUTPUT], all.size() * sizeof(uint32_t), &args[TOKEN]));
    check(HcommCcuKernelLaunch(thread, kernel, args, ARGUMENTS));
    check(aclrtSynchronizeStream(stream));

    size_t in_order = 0;
    while (all[in_order] == in_order + 1)
        in_order++;
    std::printf("rank %u: has the numbers 1 to %zu\n", rank, in_order);

    check(aclrtDestroyStream(stream));
    check(HcclCommDestroy(comm));
    return in_order == size * count ? EXIT_SUCCESS : EXIT_FAILURE;
}
