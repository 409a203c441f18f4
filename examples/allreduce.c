/* allreduce.c - every rank gives some numbers, and every rank gets their sums.
 *
 *     cc allreduce.c -o allreduce $(pkg-config --cflags --libs tutti)
 *     tutti run -n 4 ./allreduce
 */
#include <hccl/hccl.h>
#include <tutti/tutti.h>

#include <stdio.h>
#include <stdlib.h>

static void check(int status)
{
    if (status != 0) {
        fprintf(stderr, "allreduce: %s\n", tutti_last_error());
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    HcclComm comm;
    uint32_t rank;

    check(tutti_comm_init(&comm));
    check(HcclGetRankId(comm, &rank));

    float mine[3] = {1, (float)rank, (float)(rank * rank)};
    float sums[3];

    /* With no stream, the call returns when the result is there. */
    check(HcclAllReduce(mine, sums, 3, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, comm, NULL));
    printf("rank %u: sums %g %g %g by %s\n", rank, sums[0], sums[1], sums[2],
           tutti_comm_last_algorithm(comm));

    check(HcclCommDestroy(comm));
    return 0;
}
