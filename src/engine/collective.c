#include "engine/collective.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static_assert(sizeof(tutti_collective) <= TUTTI_TASK_BYTES, "a stream must be able to hold it");

void tutti_collective_issue(tutti_engine *engine, tutti_collective *task)
{
    tutti_engine_hold(engine);
    task->job.signature.sequence = ++engine->sequence;
    task->engine = engine;
    task->ticket = engine->calls.issued++;
    task->has_started = false;
    task->input_copy = NULL;
    task->stall = (tutti_stall){0};
}

static tutti_progress finish(tutti_collective *task)
{
    free(task->input_copy);
    free(task->job.blocks);
    tutti_engine_release(task->engine);
    return TUTTI_FINISHED;
}

static tutti_status start(tutti_collective *task)
{
    task->has_started = true;
    if (task->bytes_to_copy) {
        task->input_copy = malloc(task->bytes_to_copy);
        if (!task->input_copy)
            return tutti_fail_memory("a copy of the input, which overlaps the output");
        task->job.input = memcpy(task->input_copy, task->job.input, task->bytes_to_copy);
    }
    return tutti_run_start(&task->engine->run, &task->job);
}

static tutti_progress advance(void *argument, tutti_status *status)
{
    tutti_collective *task = argument;
    tutti_engine *engine = task->engine;
    tutti_lane *lane = &engine->collectives;

    if (!tutti_engine_begin_turn(engine, lane, &engine->calls, task->ticket)) {
        *status = tutti_engine_status(engine);
        return *status == TUTTI_OK ? TUTTI_STALLED : finish(task);
    }
    if (!task->has_started)
        lane->channel.status = start(task);
    const tutti_progress progress =
        lane->channel.status == TUTTI_OK ? tutti_run_advance(&engine->run) : TUTTI_STALLED;

    *status = tutti_engine_end_turn(engine, lane, progress, &engine->run.job.signature, &task->stall);
    if (*status == TUTTI_OK && progress != TUTTI_FINISHED)
        return progress;
    tutti_queue_pass_on(&engine->calls, task->ticket);
    return finish(task);
}

static void cancel(void *argument)
{
    tutti_collective *task = argument;

    tutti_engine_cancel(task->engine, &task->job.signature);
    finish(task);
}

const tutti_task_kind tutti_collective_kind = {advance, cancel};
