/* collective.h - a collective call, as a task for a stream. */
#ifndef TUTTI_ENGINE_COLLECTIVE_H
#define TUTTI_ENGINE_COLLECTIVE_H

#include "engine/engine.h"

typedef struct tutti_collective {
    tutti_job job;
    size_t bytes_to_copy; /* of an input that overlaps the output in a way that no plan covers */

    tutti_engine *engine;
    uint64_t ticket;
    bool has_started;
    char *input_copy;
    tutti_stall stall;
} tutti_collective;

extern const tutti_task_kind tutti_collective_kind;

/* Gives a task whose first two members are set its place in line. It then owns the job's blocks,
 * and must go to a stream. */
void tutti_collective_issue(tutti_engine *engine, tutti_collective *task);

#endif
