/* Calls whose results bypass the cache. hwloc is told of a small one, so they need not be long. */
#include "harness/draw.h"
#include "harness/executors.h"
#include "harness/trial.h"

#include <stdlib.h>

/* With an odd count, so that blocks begin amid cache lines. */
static void run_large(rank *self, const operation *op)
{
    const size_t bytes = (size_t)1200 * KIB / (counts_one_block(op) ? self->size : 1);
    call what = call_with_blocks(op, self, bytes);

    what.count |= 1;
    what.keeps_count = true;
    run(self, draw_buffers(self, what));
}

static void every_algorithm(rank *self)
{
    for (const executor *forced = NULL; next_algorithm(&self->common_dice, NULL, &forced);) {
        force(self, forced->name);
        if (forced->operation->has_data)
            run_large(self, forced->operation);
    }
    expect_same_digest(self);
}

static void every_operator(rank *self)
{
    for (const operation *op = operations; op < operations + OPERATION_COUNT; op++)
        if (op->has_data)
            run_large(self, op);
    expect_same_digest(self);
}

int main(void)
{
    static const char *const modes[] = {"AI_CPU", "AIV", "CCU_MS", "CCU_SCHED"};

    setenv("HWLOC_SYNTHETIC", "l2:1(size=1048576) pu:1", 1);
    load_executors();
    test_job((job){every_algorithm, .size = 3}, "every algorithm is right beyond the cache");
    for (size_t i = 0; i < LENGTH(modes); i++)
        test_job((job){every_operator, 3, .setting = {"HCCL_OP_EXPANSION_MODE", modes[i]}},
                 "so is every operator in mode %s", modes[i]);
    return tap_done();
}
