/* collective.h - a collective call, as a task for a stream. */
#ifndef TUTTI_ENGINE_COLLECTIVE_H
#define TUTTI_ENGINE_COLLECTIVE_H

#include "engine/engine.h"

typedef struct tutti_collective {
    tutti_job job;
    tutti_engine *engine;
    uint64_t ticket;
    bool has_started;
    char *input_copy;
    tutti_stall stall;
    tutti_time traced_since;
} tutti_collective;

extern const tutti_task_kind tutti_collective_kind;

/* Makes a task of a job, whose blocks it then owns, and gives it its place in line.
 * While the caller still keeps the engine alive, it may try to run the task on the spot, which
 * spares a small call the stream. Unless that ends it, it must be detached and go to a stream,
 * which also reports any failure. */
void tutti_collective_issue(tutti_engine *engine, const tutti_job *job, tutti_collective *task);
bool tutti_collective_try(tutti_collective *task);
void tutti_collective_detach(tutti_collective *task);

#endif
