/* matmul_reduce_scatter.c - a matrix product that is summed across the ranks while it is computed.
 *
 * C = A x B is split along the inner dimension, so every rank computes a partial sum of all of C,
 * and a ReduceScatter leaves it with ROWS rows of the total. The rows go in tiles: while the
 * resident server sums one tile, the rank multiplies the next.
 *
 *     cc matmul_reduce_scatter.c -o matmul_reduce_scatter $(pkg-config --cflags --libs tutti)
 *     tutti run -n 4 ./matmul_reduce_scatter [aicpu | ccu]
 */
#include <tutti/mc2.h>

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 64, DEPTH = 32, COLUMNS = 128 }; /* the first two are each rank's share */
enum { TILES = 8, TILE_ROWS = ROWS / TILES };

typedef float row[COLUMNS];

static void check(int status)
{
    if (status != 0) {
        fprintf(stderr, "matmul_reduce_scatter: %s\n", tutti_last_error());
        exit(EXIT_FAILURE);
    }
}

/* The operands are small whole numbers, so that every sum is exact. */
static float a_at(uint32_t i, uint32_t k)
{
    return (float)((i + 2 * k) % 7);
}

static float b_at(uint32_t k, uint32_t j)
{
    return (float)((3 * k + j) % 5);
}

/* The terms from `first` to before `end` of row i of C. */
static void multiply(row c, uint32_t i, uint32_t first, uint32_t end)
{
    memset(c, 0, sizeof(row));
    for (uint32_t k = first; k < end; k++)
        for (uint32_t j = 0; j < COLUMNS; j++)
            c[j] += a_at(i, k) * b_at(k, j);
}

static void *make_context(HcclComm comm, aclrtStream stream, bool on_ccu)
{
    struct tiling {
        tutti_mc2_tiling head;
        tutti_mc2_tiling_entry entry;
    } tiling = {
        .head = {.version = on_ccu ? TUTTI_MC2_CCU_VERSION : TUTTI_MC2_AICPU_VERSION,
                 .mc2HcommCnt = 1,
                 .offset = {offsetof(struct tiling, entry)}},
        .entry = {.commEngine = on_ccu ? TUTTI_MC2_CCU : TUTTI_MC2_AICPU,
                  .srcDataType = HCCL_DATA_TYPE_FP32,
                  .dstDataType = HCCL_DATA_TYPE_FP32,
                  .opType = HCCL_CMD_REDUCE_SCATTER,
                  .reduceType = HCCL_REDUCE_SUM},
    };
    void *context;

    check(HcclAllocComResourceByTiling(comm, stream, &tiling, &context));
    if (on_ccu)
        check(CcuKernelLaunch(comm, context));
    return context;
}

static void multiply_and_scatter(void *context, uint32_t rank, uint32_t ranks, row *partial,
                                 row *result)
{
    const tutti_mc2_handle handle = tutti_mc2_prepare_reduce_scatter(
        context, partial, result, (uint64_t)TILE_ROWS * COLUMNS, HCCL_DATA_TYPE_FP32,
        HCCL_REDUCE_SUM, (uint64_t)ROWS * COLUMNS, TILES);
    check(handle < 0);

    /* A turn takes one tile from the rows of every rank. */
    for (uint32_t tile = 0; tile < TILES; tile++) {
        for (uint32_t owner = 0; owner < ranks; owner++) {
            const uint32_t first = owner * ROWS + tile * TILE_ROWS;

            for (uint32_t i = first; i < first + TILE_ROWS; i++)
                multiply(partial[i], i, rank * DEPTH, (rank + 1) * DEPTH);
        }
        check(tutti_mc2_commit(context, handle));
    }
    check(tutti_mc2_finalize(context));
}

/* Against the product as one rank alone computes it. */
static unsigned count_wrong(row *result, uint32_t rank, uint32_t ranks)
{
    unsigned wrong = 0;
    row whole;

    for (uint32_t i = 0; i < ROWS; i++) {
        multiply(whole, rank * ROWS + i, 0, ranks * DEPTH);
        for (uint32_t j = 0; j < COLUMNS; j++)
            wrong += result[i][j] != whole[j];
    }
    return wrong;
}

int main(int argc, char **argv)
{
    const bool on_ccu = argc > 1 && strcmp(argv[1], "ccu") == 0;
    HcclComm comm;
    aclrtStream stream;
    uint32_t rank, ranks;

    if (argc > 2 || (argc > 1 && !on_ccu && strcmp(argv[1], "aicpu") != 0)) {
        fputs("Usage: matmul_reduce_scatter [aicpu | ccu]\n", stderr);
        return EXIT_FAILURE;
    }
    check(tutti_comm_init(&comm));
    check(HcclGetRankId(comm, &rank));
    check(HcclGetRankSize(comm, &ranks));
    check(aclrtCreateStream(&stream));

    static row result[ROWS];
    void *partial, *context = make_context(comm, stream, on_ccu);

    check(aclrtMalloc(&partial, sizeof(row) * ROWS * ranks, ACL_MEM_MALLOC_HUGE_FIRST));
    multiply_and_scatter(context, rank, ranks, partial, result);

    const unsigned wrong = count_wrong(result, rank, ranks);
    printf("rank %u: C[%u][0] is %g, and %u of %d elements are wrong, by %s\n", rank, rank * ROWS,
           result[0][0], wrong, ROWS * COLUMNS, tutti_mc2_last_algorithm(context));

    check(aclrtFree(partial));
    check(aclrtDestroyStream(stream));
    check(HcclCommDestroy(comm));
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
