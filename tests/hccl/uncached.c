/* Calls whose results bypass the cache. hwloc is told of a small one, so they need not be long. */
#include "harness/draw.h"
#include "harness/executors.h"
#include "harness/trial.h"

#include <dlfcn.h>
#include <stdlib.h>

static _Thread_local bool has_asked_hwloc;

/* Stands before hwloc's own. */
__attribute__((visibility("default"))) int hwloc_topology_init(void *topology);
int hwloc_topology_init(void *topology)
{
    int (*init)(void *);

    *(void **)&init = dlsym(RTLD_NEXT, __func__);
    has_asked_hwloc = true;
    return init(topology);
}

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

/* It reads the environment and loads plugins, which must not race with the program's own thread. */
static void receiver_asks_hwloc_itself(rank *self)
{
    const call what = draw_buffers(
        self, (call){&sending, 2 * (size_t)MIB, .type = type_of(HCCL_DATA_TYPE_UINT8)});

    run(self, self->id == 0 ? send_to(1, what) : receive_from(0, what));
    expect(has_asked_hwloc == (self->id == 1));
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
    test_job((job){receiver_asks_hwloc_itself, 2, .setting = {"HCCL_OP_EXPANSION_MODE", "AI_CPU"}},
             "a Recv asks hwloc in the caller's thread, though another runs it");
    return tap_done();
}
