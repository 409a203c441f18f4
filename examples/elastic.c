/* elastic.c - a training loop that loses a rank, and finishes all the same.
 *
 *     cc elastic.c -o elastic $(pkg-config --cflags --libs tutti)
 *     tutti run -n 4 --keep-going ./elastic
 *
 * The ranks fit y = wx to points on y = 3x. Rank 0 is killed half way.
 */
#include <hccl/hccl.h>
#include <tutti/tutti.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 200, POINTS = 64 };

typedef struct model {
    double weight, step;
} model;

static HcclComm comm;
static uint32_t rank, size;

static void check(HcclResult result)
{
    if (result != HCCL_SUCCESS) {
        fprintf(stderr, "elastic: %s\n", tutti_last_error());
        exit(EXIT_FAILURE);
    }
}

static void find_place(void)
{
    check(HcclGetRankId(comm, &rank));
    check(HcclGetRankSize(comm, &size));
}

/* The points are dealt out among whatever ranks there are. */
static HcclResult train(model *m)
{
    double gradient = 0;

    for (uint32_t i = rank; i < POINTS; i += size) {
        const double x = (double)i / POINTS;
        gradient += 2 * (m->weight * x - 3 * x) * x / POINTS;
    }
    const HcclResult result =
        HcclAllReduce(&gradient, &gradient, 1, HCCL_DATA_TYPE_FP64, HCCL_REDUCE_SUM, comm, NULL);
    if (result == HCCL_SUCCESS)
        *m = (model){m->weight - 0.5 * gradient, m->step + 1};
    return result;
}

/* Some survivors may have finished the step that failed on others, so all take one rank's model. */
static HcclResult recover(model *m)
{
    HcclComm survivors;
    uint32_t first, count;
    model agreed = *m;

    check(tutti_comm_shrink(comm, &survivors));
    check(HcclCommDestroy(comm));
    comm = survivors;
    find_place();
    check(tutti_comm_departed(comm, &first, 1, &count));
    if (rank == 0 && count)
        printf("going on with %u ranks, without rank %u\n", size, first);

    const HcclResult result = HcclBroadcast(&agreed, 2, HCCL_DATA_TYPE_FP64, 0, comm, NULL);
    if (result == HCCL_SUCCESS)
        *m = agreed;
    return result;
}

int main(void)
{
    model m = {0};
    int recoveries_left = 10;

    check(tutti_comm_init(&comm));
    find_place();
    const int is_doomed = rank == 0 && size > 1;

    while (m.step < STEPS) {
        if (is_doomed && 2 * m.step == STEPS)
            raise(SIGKILL);
        HcclResult result = train(&m);
        /* Shrinking does not mend a network, so the tries are counted. */
        while (result != HCCL_SUCCESS && recoveries_left-- > 0)
            result = recover(&m);
        check(result);
    }
    if (rank == 0)
        printf("after %d steps the weight is %.6f\n", STEPS, m.weight);
    check(HcclCommDestroy(comm));
    return 0;
}
