#include "engine/collective.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static_assert(sizeof(tutti_collective) <= TUTTI_TASK_BYTES, "a stream must be able to hold it");

void tutti_collective_issue(tutti_engine *engine, const tutti_job *job, tutti_collective *task)
{
    task->job = *job;
    task->job.signature.sequence = ++engine->sequence;
    task->engine = engine;
    task->ticket = engine->calls.issued++;
    task->has_started = false;
    task->input_copy = NULL;
    task->stall = (tutti_stall){0};
}

void tutti_collective_detach(tutti_collective *task)
{
    tutti_engine_hold(task->engine);
}

static void free_memory(const tutti_collective *task)
{
    if (task->input_copy || task->job.blocks) {
        free(task->input_copy);
        free(task->job.blocks);
    }
}

static void finish(const tutti_collective *task)
{
    free_memory(task);
    tutti_engine_release(task->engine);
}

static tutti_status start(tutti_collective *task)
{
    task->has_started = true;
    if (task->job.bytes_to_copy) {
        task->input_copy = malloc(task->job.bytes_to_copy);
        if (!task->input_copy)
            return tutti_fail_memory("a copy of the input, which overlaps the output");
        task->job.input = memcpy(task->input_copy, task->job.input, task->job.bytes_to_copy);
    }
    return tutti_run_start(&task->engine->run);
}

static tutti_progress take_turn(tutti_collective *task, tutti_status *status)
{
    tutti_engine *engine = task->engine;
    tutti_lane *lane = &engine->collectives;
    tutti_progress progress = TUTTI_STALLED;

    if (!tutti_engine_begin_turn(engine, lane, &engine->calls, task->ticket)) {
        *status = tutti_engine_status(engine);
        return progress;
    }
    engine->run.job = &task->job;
    if (!task->has_started)
        lane->channel.status = start(task);
    if (lane->channel.status == TUTTI_OK)
        progress = tutti_run_advance(&engine->run);

    *status = tutti_engine_end_turn(engine, lane, progress, &task->job.signature, &task->stall);
    if (*status == TUTTI_OK && progress == TUTTI_FINISHED)
        tutti_queue_pass_on(&engine->calls, task->ticket);
    return progress;
}

bool tutti_collective_try(tutti_collective *task)
{
    tutti_status status;

    if (take_turn(task, &status) != TUTTI_FINISHED || status != TUTTI_OK)
        return false;
    free_memory(task);
    return true;
}

static tutti_progress advance(void *task, tutti_status *status)
{
    const tutti_progress progress = take_turn(task, status);

    if (*status == TUTTI_OK && progress != TUTTI_FINISHED)
        return progress;
    finish(task);
    return TUTTI_FINISHED;
}

static void cancel(void *argument)
{
    tutti_collective *task = argument;

    tutti_engine_cancel(task->engine, &task->job.signature);
    finish(task);
}

const tutti_task_kind tutti_collective_kind = {advance, cancel};
