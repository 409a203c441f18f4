/* executor.h - an algorithm, with the engine that runs it and the way that its data takes. */
#ifndef TUTTI_ENGINE_EXECUTOR_H
#define TUTTI_ENGINE_EXECUTOR_H

#include "base/settings.h"
#include "plan/schedule.h"

typedef struct tutti_executor {
    const tutti_algorithm *algorithm;
    tutti_mode engine; /* HOST, AIV, AI_CPU, CCU_MS or CCU_SCHED */
    bool fused;        /* AIV: a task and its riders are one kernel */
    bool direct;       /* Mem2Mem: peers read the caller's buffers in place, where they can */
    uint32_t id;       /* in signatures; from the name, so that it is the same in every process */
    char name[TUTTI_TITLE_BYTES + 40];
} tutti_executor;

/* Several modes are other spellings of one engine. */
static inline tutti_mode tutti_engine_of(tutti_mode mode)
{
    if (mode == TUTTI_MODE_AICPU_TS || mode == TUTTI_MODE_AICPU_CACHE_DISABLE)
        return TUTTI_MODE_AI_CPU;
    return mode == TUTTI_MODE_HOST_TS ? TUTTI_MODE_HOST : mode;
}

/* AICPU and the CCU, which run only when they are asked for. */
static inline bool tutti_is_offload(tutti_mode mode)
{
    return mode > TUTTI_MODE_AIV;
}

static inline bool tutti_is_ccu(tutti_mode mode)
{
    return mode == TUTTI_MODE_CCU_MS || mode == TUTTI_MODE_CCU_SCHED;
}

#endif
