#include "engine/run.h"

#include "engine/round.h"

#include <stdlib.h>
#include <string.h>

enum { BYTES_PER_TURN = 256 << 10, ALIGNMENT = 64 };

static bool make_scratch(tutti_run *run)
{
    const size_t tile = TUTTI_MIN(run->job.tile, run->job.count) << run->shifts[1];

    run->slot_bytes = (tile + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    const size_t bytes = run->slot_bytes * (size_t)run->job.plan->scratch_slots;
    if (bytes <= run->scratch_bytes)
        return true;
    free(run->scratch);
    run->scratch = aligned_alloc(ALIGNMENT, bytes);
    run->scratch_bytes = run->scratch ? bytes : 0;
    return run->scratch != NULL;
}

static bool make_room(tutti_run *run)
{
    const tutti_plan *plan = run->job.plan;

    return tutti_array_reserve(&run->done, plan->tasks.count + 1) &&
           tutti_array_reserve(&run->sources, plan->most_sources) &&
           tutti_array_reserve(&run->sinks, plan->tasks.count) &&
           tutti_array_reserve(&run->senders, plan->peers.count) &&
           tutti_array_reserve(&run->peers, plan->peers.count) && make_scratch(run);
}

static void start_pass(tutti_run *run, uint64_t element)
{
    run->pass_start = element;
    run->first = 0;
    memset(run->done.at, 0, run->job.plan->tasks.count * sizeof *run->done.at);
}

tutti_status tutti_run_start(tutti_run *run, const tutti_job *job)
{
    const tutti_signature *signature = &job->signature;
    const tutti_type *type = tutti_type_of((HcclDataType)signature->type);

    run->job = *job;
    run->traits = &tutti_operators[signature->op];
    run->fold = run->kernels->fold[signature->type][signature->reduction];
    run->shifts[0] = (unsigned)__builtin_ctz(type->bytes);
    run->shifts[1] = (unsigned)__builtin_ctz(run->traits->reduces ? type->wide_bytes : type->bytes);
    run->tag = tutti_tag_of(signature);
    run->connected = 0;
    run->has_lent = false;
    if (!make_room(run))
        return tutti_fail_memory("the temporaries of a call");
    start_pass(run, 0);
    return TUTTI_OK;
}

/* Greets every peer before it waits for any. */
static bool connect_peers(tutti_run *run)
{
    const tutti_plan *plan = run->job.plan;

    for (size_t i = run->connected; i < plan->peers.count && run->channel->status == TUTTI_OK; i++)
        if (tutti_channel_connect(run->channel, plan->peers.at[i]) && i == run->connected)
            run->connected++;
    return run->connected == plan->peers.count;
}

/* Gives each task of the current step a round, and goes on to the next step if all have ended. */
static bool sweep(tutti_run *run)
{
    const tutti_task *tasks = run->job.plan->tasks.at;
    const size_t count = run->job.plan->tasks.count;
    bool moved = false;

    run->channel->awaited = TUTTI_NOBODY;
    for (size_t i = run->first; i < count && tasks[i].step == tasks[run->first].step; i++) {
        if (run->done.at[i] != TUTTI_ENDED)
            moved |= tutti_run_round(run, (int)i);
        if (run->channel->status != TUTTI_OK)
            return false;
        if (i == run->first && run->done.at[i] == TUTTI_ENDED) {
            run->first++;
            moved = true;
        }
    }
    return moved;
}

static bool is_repaid(tutti_run *run)
{
    for (size_t i = 0; run->has_lent && i < run->job.plan->peers.count; i++)
        if (!tutti_channel_is_repaid(run->channel, run->job.plan->peers.at[i]))
            return false;
    return true;
}

tutti_progress tutti_run_advance(tutti_run *run)
{
    tutti_progress progress = TUTTI_STALLED;

    if (!connect_peers(run))
        return TUTTI_STALLED;
    for (run->budget = BYTES_PER_TURN; run->budget; progress = TUTTI_MOVED) {
        if (run->first < run->job.plan->tasks.count) {
            if (!sweep(run))
                break;
        } else if (run->job.count - run->pass_start > run->job.tile) {
            start_pass(run, run->pass_start + run->job.tile);
        } else {
            return is_repaid(run) ? TUTTI_FINISHED : progress;
        }
    }
    return progress;
}

void tutti_run_free(tutti_run *run)
{
    free(run->done.at);
    free(run->scratch);
    free(run->sources.at);
    free(run->sinks.at);
    free(run->senders.at);
    free(run->peers.at);
}
