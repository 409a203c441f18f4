#include "ccu/driver.h"

#include "ccu/compile.h"
#include "ccu/courier.h"
#include "ccu/machine.h"

#include <inttypes.h>
#include <stdlib.h>

/* A compiled plan. */
typedef struct kernel {
    tutti_driver driver;
    tutti_ccu_source source;
    const char *name; /* of its executor */
    uint64_t runs;    /* that have come to their end */
    tutti_ccu_program program;
    tutti_ccu_machine *machine;
    struct kernel *next;
} kernel;

/* All of an engine's. They run one at a time, and so share a courier. */
typedef struct library {
    tutti_resource resource;
    int rank;
    kernel *kernels;
    tutti_ccu_courier courier;
    tutti_ccu_tally tallies[];
} library;

static void start(tutti_driver *driver, const tutti_run *run)
{
    const tutti_job *job = run->job;
    const uint64_t arguments[TUTTI_CCU_CALL_ARGUMENTS] = {
        [TUTTI_CCU_INPUT_ADDRESS] = (uintptr_t)job->input,
        [TUTTI_CCU_OUTPUT_ADDRESS] = (uintptr_t)job->output,
        [TUTTI_CCU_SCRATCH_ADDRESS] = (uintptr_t)run->scratch,
        [TUTTI_CCU_SLOT_BYTES] = run->slot_bytes,
        [TUTTI_CCU_COUNT] = job->count,
        [TUTTI_CCU_TILE] = job->tile,
        [TUTTI_CCU_SHIFT] = run->shifts[TUTTI_NARROW],
        [TUTTI_CCU_WIDENING] = run->shifts[TUTTI_WIDE] - run->shifts[TUTTI_NARROW],
        [TUTTI_CCU_TYPE] = job->signature.type,
        [TUTTI_CCU_REDUCTION] = job->signature.reduction,
        [TUTTI_CCU_BLOCKS_ADDRESS] = (uintptr_t)job->blocks,
    };

    tutti_ccu_start(((kernel *)driver)->machine, arguments);
}

static tutti_progress advance(tutti_driver *driver, const tutti_run *run)
{
    kernel *k = (kernel *)driver;
    tutti_status status = TUTTI_OK;
    const tutti_progress progress = tutti_ccu_advance(k->machine, &status);

    k->runs += progress == TUTTI_FINISHED && status == TUTTI_OK;
    if (run->channel->status == TUTTI_OK)
        run->channel->status = status;
    return progress;
}

static void free_kernel(kernel *k)
{
    tutti_ccu_machine_destroy(k->machine);
    tutti_ccu_program_free(&k->program);
    free(k);
}

static void destroy_library(tutti_resource *resource)
{
    library *l = (library *)resource;

    for (kernel *k = l->kernels, *next; k; k = next) {
        next = k->next;
        tutti_log(TUTTI_LOG_INFO,
                  "rank %d ran %s on the CCU %" PRIu64
                  " times, with %zu instructions and %u buffers",
                  l->rank, k->name, k->runs, k->program.instructions.count, k->program.buffers);
        free_kernel(k);
    }
    free(l);
}

/* NULL if memory ran out. */
static library *library_of(tutti_engine *engine)
{
    static const tutti_resource_kind kind = {.destroy = destroy_library};
    library *l = tutti_resources_find(&engine->resources, &kind);
    if (l)
        return l;

    l = calloc(1, sizeof *l + (size_t)engine->spec.lane.size * sizeof *l->tallies);
    if (l) {
        l->rank = engine->spec.lane.rank;
        l->courier = (tutti_ccu_courier){&engine->run, .tallies = l->tallies};
        tutti_resources_add(&engine->resources, &l->resource, &kind);
    }
    return l;
}

static tutti_status add_kernel(library *l, const tutti_engine *engine, tutti_ccu_source source)
{
    kernel *k = malloc(sizeof *k);
    if (!k)
        return tutti_fail_memory("a CCU program");

    *k = (kernel){{start, advance}, source, .next = l->kernels};
    tutti_status status = tutti_ccu_compile(&source, &k->program);
    if (status == TUTTI_OK)
        status = tutti_ccu_machine_create(&k->program, NULL, engine->spec.kernels, &k->machine);
    if (status != TUTTI_OK) {
        free_kernel(k);
        return status;
    }
    tutti_ccu_hire_courier(k->machine, &l->courier);
    l->kernels = k;
    return TUTTI_OK;
}

static bool are_same(const tutti_ccu_source *a, const tutti_ccu_source *b)
{
    return a->plan == b->plan && a->engine == b->engine && a->has_blocks == b->has_blocks;
}

tutti_status tutti_ccu_find_driver(tutti_engine *engine, const tutti_executor *executor,
                                   const tutti_plan *plan, bool has_blocks, tutti_driver **driver)
{
    const tutti_ccu_source source = {plan, executor->algorithm->op, engine->spec.lane.size,
                                     executor->engine, has_blocks};
    library *l = library_of(engine);
    if (!l)
        return tutti_fail_memory("a CCU program");

    kernel *k = l->kernels;
    while (k && !are_same(&k->source, &source))
        k = k->next;
    if (!k) {
        const tutti_status status = add_kernel(l, engine, source);
        if (status != TUTTI_OK)
            return status;
        k = l->kernels;
        k->name = executor->name;
    }
    *driver = &k->driver;
    return TUTTI_OK;
}
