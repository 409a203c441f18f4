/* from_table.c - joins a job through a rank table, and asks who is near.
 *
 *     cc from_table.c -o from_table $(pkg-config --cflags --libs tutti)
 *     tutti run --rank-table tables/1.2.json ./from_table
 */
#include <hccl/hccl.h>
#include <hccl/hccl_rank_graph.h>
#include <tutti/tutti.h>

#include <stdio.h>
#include <stdlib.h>

static void check(int status)
{
    if (status != 0) {
        fprintf(stderr, "from_table: %s\n", tutti_last_error());
        exit(EXIT_FAILURE);
    }
}

static void print_neighbours(HcclComm comm, uint32_t layer)
{
    uint32_t *ranks, count;

    check(HcclRankGraphGetRanksByLayer(comm, layer, &ranks, &count));
    for (uint32_t i = 0; i < count; i++)
        printf("%s%u", i ? " " : " {", ranks[i]);
    printf("}");
}

int main(void)
{
    const char *table = getenv("RANK_TABLE_FILE"), *id = getenv("RANK_ID");
    if (!table || !id) {
        fputs("from_table: set RANK_TABLE_FILE and RANK_ID, or use tutti run --rank-table\n",
              stderr);
        return EXIT_FAILURE;
    }

    uint32_t rank = (uint32_t)strtoul(id, NULL, 10), sum, *layers, count;
    HcclComm comm;

    check(HcclCommInitClusterInfo(table, rank, &comm));
    check(HcclAllReduce(&rank, &sum, 1, HCCL_DATA_TYPE_UINT32, HCCL_REDUCE_SUM, comm, NULL));
    check(HcclRankGraphGetLayers(comm, &layers, &count));

    printf("rank %u: sum %u, layers", rank, sum);
    for (uint32_t i = 0; i < count; i++)
        print_neighbours(comm, layers[i]);
    printf("\n");

    check(HcclCommDestroy(comm));
    return 0;
}
