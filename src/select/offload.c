#include "select/offload.h"

#include "kernel/kernel.h"
#include "select/family.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct twin {
    tutti_executor executor;
    struct twin *next;
} twin;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static twin *twins[TUTTI_OPERATORS];

static tutti_executor describe_twin(const tutti_executor *executor, tutti_mode engine)
{
    const bool has_data = executor->algorithm->op != TUTTI_BARRIER;

    return tutti_executor_of(executor->algorithm, engine,
                             tutti_is_ccu(engine) ? has_data : executor->direct);
}

static bool are_same(const tutti_executor *a, const tutti_executor *b)
{
    return a->algorithm == b->algorithm && a->id == b->id;
}

/* NULL if memory ran out. */
static const tutti_executor *keep(const tutti_executor *wanted)
{
    twin **list = &twins[wanted->algorithm->op];

    pthread_mutex_lock(&lock);
    twin *t = *list;
    while (t && !are_same(&t->executor, wanted))
        t = t->next;
    if (!t && (t = malloc(sizeof *t))) {
        *t = (twin){*wanted, *list};
        *list = t;
    }
    pthread_mutex_unlock(&lock);
    return t ? &t->executor : NULL;
}

tutti_status tutti_offload(const tutti_executor **executor, tutti_mode mode)
{
    if (!tutti_is_offload(mode))
        return TUTTI_OK;

    const tutti_executor wanted = describe_twin(*executor, tutti_engine_of(mode));
    const tutti_executor *kept = keep(&wanted);
    if (!kept)
        return tutti_fail_memory("an executor");
    *executor = kept;
    return TUTTI_OK;
}

const char *tutti_offload_limit(const tutti_executor *executor, HcclDataType type,
                                HcclReduceOp reduction)
{
    if (!tutti_is_ccu(executor->engine) || !tutti_operators[executor->algorithm->op].reduces)
        return NULL;
    if (reduction == HCCL_REDUCE_PROD)
        return "the CCU makes no products";
    if (tutti_type_of(type)->bytes >= sizeof(uint64_t))
        return "the CCU reduces no 64-bit types";
    if (type == HCCL_DATA_TYPE_INT8 && executor->engine == TUTTI_MODE_CCU_MS)
        return "CCU_MS does not reduce int8";
    return NULL;
}

tutti_status tutti_offload_fall_back(const tutti_executor **executor, HcclDataType type,
                                     HcclReduceOp reduction)
{
    if (!tutti_offload_limit(*executor, type, reduction))
        return TUTTI_OK;

    tutti_status status = tutti_offload(executor, TUTTI_MODE_CCU_SCHED);
    if (status == TUTTI_OK && tutti_offload_limit(*executor, type, reduction))
        status = tutti_offload(executor, TUTTI_MODE_AI_CPU);
    return status;
}

const char *tutti_offload_name(const tutti_executor *executor, uint32_t id)
{
    static const tutti_mode engines[] = {TUTTI_MODE_AI_CPU, TUTTI_MODE_CCU_MS,
                                         TUTTI_MODE_CCU_SCHED};

    for (size_t i = 0; i < TUTTI_COUNT(engines); i++) {
        const tutti_executor candidate = describe_twin(executor, engines[i]);
        const tutti_executor *kept = candidate.id == id ? keep(&candidate) : NULL;
        if (kept)
            return kept->name;
    }
    return NULL;
}
