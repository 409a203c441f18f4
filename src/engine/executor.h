/* executor.h - an algorithm, with the engine that runs it and the way that its data takes. */
#ifndef TUTTI_ENGINE_EXECUTOR_H
#define TUTTI_ENGINE_EXECUTOR_H

#include "plan/schedule.h"

typedef struct tutti_executor {
    const tutti_algorithm *algorithm;
    bool fused;  /* AIV: a task and its riders are one kernel. Otherwise HOST */
    bool direct; /* Mem2Mem: peers read the caller's buffers in place, where they can */
    uint32_t id; /* in signatures; from the name, so that it is the same in every process */
    char name[TUTTI_TITLE_BYTES + 32];
} tutti_executor;

#endif
