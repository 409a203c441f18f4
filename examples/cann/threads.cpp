// threads.cpp - one process, with a thread for each device. Usage: threads [RANKS]
#include "step.h"

#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

int main(int argc, char **argv)
{
    uint32_t devices;
    HcclRootInfo rootInfo;

    Check(aclInit(nullptr));
    Check(aclrtGetDeviceCount(&devices));
    const unsigned long ranks = argc > 1 ? std::strtoul(argv[1], nullptr, 10) : devices;
    if (ranks < 1 || ranks > devices) {
        std::fprintf(stderr, "the number of ranks must be from 1 to %u\n", devices);
        return EXIT_FAILURE;
    }

    Check(aclrtSetDevice(0));
    Check(HcclGetRootInfo(&rootInfo));
    std::vector<std::thread> threads(ranks);
    for (uint32_t rank = 0; rank < ranks; rank++)
        threads[rank] = std::thread(RunRank, rank, ranks, rank, &rootInfo);
    for (std::thread &thread : threads)
        thread.join();

    Check(aclrtResetDevice(0));
    Check(aclFinalize());
}
