// sharded.cpp - a step of sharded training: ReduceScatter the gradients, update this rank's shard
// of the weights, and AllGather the shards.
//
//     c++ sharded.cpp -o sharded $(pkg-config --cflags --libs tutti)
//     tutti run -n 4 ./sharded
#include <hccl/hccl.h>
#include <tutti/tutti.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

static void check(int status)
{
    if (status != 0) {
        std::fprintf(stderr, "sharded: %s\n", tutti_last_error());
        std::exit(EXIT_FAILURE);
    }
}

int main()
{
    HcclComm comm;
    aclrtStream stream;
    uint32_t rank, ranks;

    check(tutti_comm_init(&comm));
    check(HcclGetRankId(comm, &rank));
    check(HcclGetRankSize(comm, &ranks));
    check(aclrtCreateStream(&stream));

    const size_t shard_size = 1000;
    std::vector<float> weights(shard_size * ranks, 100);
    std::vector<float> gradients(weights.size(), static_cast<float>(rank + 1));
    std::vector<float> summed(shard_size);
    float *shard = &weights[shard_size * rank];

    // A call on a stream returns at once. Its result is there when the stream is synchronized.
    check(HcclReduceScatter(gradients.data(), summed.data(), shard_size, HCCL_DATA_TYPE_FP32,
                            HCCL_REDUCE_SUM, comm, stream));
    check(aclrtSynchronizeStream(stream));

    for (size_t i = 0; i < shard_size; i++)
        shard[i] -= summed[i] / static_cast<float>(ranks);

    check(HcclAllGather(shard, weights.data(), shard_size, HCCL_DATA_TYPE_FP32, comm, stream));
    check(aclrtSynchronizeStream(stream));
    std::printf("rank %u: weights %g to %g\n", rank, weights.front(), weights.back());

    check(aclrtDestroyStream(stream));
    check(HcclCommDestroy(comm));
}
