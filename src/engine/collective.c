#include "engine/collective.h"

#include "base/paths.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static_assert(sizeof(tutti_collective) <= TUTTI_TASK_BYTES, "a stream must be able to hold it");

void tutti_collective_issue(tutti_engine *engine, const tutti_job *job, tutti_collective *task)
{
    task->job = *job;
    tutti_engine_count_call(engine, &task->job.signature);
    task->engine = engine;
    task->ticket = engine->calls.issued++;
    task->has_started = false;
    task->input_copy = NULL;
    task->traced_since = 0;
    task->stall = (tutti_stall){0};
}

void tutti_collective_detach(tutti_collective *task)
{
    tutti_engine_hold(task->engine);
}

static void conclude(const tutti_collective *task, tutti_status status)
{
    if (task->traced_since)
        tutti_engine_trace(task->engine, &task->job.signature, task->job.executor->name,
                           task->traced_since, status);
    if (task->input_copy || task->job.blocks) {
        free(task->input_copy);
        free(task->job.blocks);
    }
}

static void finish(const tutti_collective *task, tutti_status status)
{
    conclude(task, status);
    tutti_engine_release(task->engine);
}

/* Returns the blocks side by side. What lies between them may not be readable. */
static char *pack_blocks(tutti_job *job, int count)
{
    const size_t unit = job->type->bytes;
    size_t total = 0;

    for (int i = 0; i < count; i++)
        total += job->blocks[i].count;
    char *copy = malloc(TUTTI_MAX(total * unit, 1));
    for (size_t i = 0, offset = 0; copy && i < (size_t)count; i++) {
        tutti_block *block = &job->blocks[i];
        memcpy(copy + offset * unit, job->input + block->offset * unit, block->count * unit);
        block->offset = offset;
        offset += block->count;
    }
    return copy;
}

TUTTI_SLOW_PATH static char *copy_input(tutti_job *job, int ranks)
{
    if (job->blocks && tutti_operators[job->signature.op].input_per_rank)
        return pack_blocks(job, ranks);

    char *copy = malloc(job->bytes_to_copy);
    return copy ? memcpy(copy, job->input, job->bytes_to_copy) : NULL;
}

static tutti_status start(tutti_collective *task)
{
    task->has_started = true;
    task->traced_since = tutti_trace_begin();
    if (task->job.bytes_to_copy) {
        task->input_copy = copy_input(&task->job, task->engine->run.channel->spec.size);
        if (!task->input_copy)
            return tutti_fail_memory("a copy of the input, which overlaps the output");
        task->job.input = task->input_copy;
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

    *status = tutti_engine_end_turn(engine, lane, &progress, &task->job.signature, &task->stall);
    if (*status == TUTTI_OK && progress == TUTTI_FINISHED)
        tutti_queue_pass_on(&engine->calls, task->ticket);
    return progress;
}

bool tutti_collective_try(tutti_collective *task)
{
    tutti_status status;

    if (take_turn(task, &status) != TUTTI_FINISHED || status != TUTTI_OK)
        return false;
    conclude(task, TUTTI_OK);
    return true;
}

static tutti_progress advance(void *task, tutti_status *status)
{
    const tutti_progress progress = take_turn(task, status);

    if (*status == TUTTI_OK && progress != TUTTI_FINISHED)
        return progress;
    finish(task, *status);
    return TUTTI_FINISHED;
}

static void cancel(void *argument)
{
    tutti_collective *task = argument;

    tutti_engine_cancel(task->engine, &task->job.signature);
    finish(task, HCCL_E_SUSPENDING);
}

const tutti_task_kind tutti_collective_kind = {advance, cancel};
