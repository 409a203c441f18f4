#include "engine/run.h"

#include "base/paths.h"
#include "engine/linger.h"
#include "engine/round.h"
#include "engine/sprint.h"

#include <stdlib.h>

enum { BYTES_PER_TURN = 256 << 10, ALIGNMENT = 64 };
enum { LOOKS = 48 }; /* they take about a microsecond */

TUTTI_SLOW_PATH static bool make_scratch(tutti_run *run)
{
    const size_t tile = TUTTI_MIN(run->job->tile, run->job->count) << run->shifts[TUTTI_WIDE];

    run->slot_bytes = (tile + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    const size_t bytes = run->slot_bytes * (size_t)run->plan->scratch_slots;
    if (bytes <= run->scratch_bytes)
        return true;
    free(run->scratch);
    run->scratch = aligned_alloc(ALIGNMENT, bytes);
    run->scratch_bytes = run->scratch ? bytes : 0;
    return run->scratch != NULL;
}

TUTTI_SLOW_PATH static bool adopt_plan(tutti_run *run, const tutti_plan *plan)
{
    if (!tutti_array_reserve(&run->done, plan->tasks.count) ||
        !tutti_array_reserve(&run->sources, plan->most_sources) ||
        !tutti_array_reserve(&run->sinks, plan->tasks.count) ||
        !tutti_array_reserve(&run->senders, plan->peers.count) ||
        !tutti_array_reserve(&run->peers, plan->peers.count))
        return false;
    run->plan = plan;
    run->tasks = plan->tasks.at;
    run->operands = plan->sources.at;
    run->task_count = plan->tasks.count;
    run->connected = 0;
    return true;
}

/* The tasks before `first` have ended already. */
static void start_pass(tutti_run *run, uint64_t element, size_t first)
{
    run->pass_start = element;
    run->first = first;
    for (size_t i = 0; i < run->task_count; i++)
        run->done.at[i] = i < first ? TUTTI_ENDED : 0;
}

tutti_status tutti_run_start(tutti_run *run)
{
    const tutti_job *job = run->job;

    run->is_fused = job->executor->fused;
    run->is_direct = job->executor->direct;
    run->traits = &tutti_operators[job->signature.op];
    run->fold = run->kernels->fold[job->signature.type][job->signature.reduction];
    run->shifts[TUTTI_NARROW] = (unsigned)__builtin_ctz(job->type->bytes);
    run->shifts[TUTTI_WIDE] = run->shifts[TUTTI_NARROW];
    if (run->traits->reduces)
        run->shifts[TUTTI_WIDE] += tutti_widening_of(job->type, job->signature.reduction);
    run->tag = tutti_tag_of(&job->signature);
    run->has_set_out = false;
    run->first = 0;
    if ((run->plan != job->plan && !adopt_plan(run, job->plan)) ||
        (job->plan->scratch_slots && !make_scratch(run)))
        return tutti_fail_memory("the temporaries of a call");
    return TUTTI_OK;
}

/* Greets every peer before it waits for any. */
TUTTI_SLOW_PATH static bool connect_peers(tutti_run *run)
{
    const tutti_plan *plan = run->plan;

    for (size_t i = run->connected; i < plan->peers.count && run->channel->status == TUTTI_OK; i++)
        if (tutti_channel_connect(run->channel, plan->peers.at[i]) && i == run->connected)
            run->connected++;
    return run->connected == plan->peers.count;
}

/* Gives each task of the current step a round, and goes on to the next step if all have ended. */
static bool sweep(tutti_run *run)
{
    const tutti_task *tasks = run->tasks;
    const size_t count = run->task_count;
    bool moved = false;

    run->held_rider = TUTTI_NO_TASK;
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

/* Does whatever comes next: a sweep, a new pass, or collecting the loans. */
static tutti_progress proceed(tutti_run *run)
{
    run->channel->awaited = TUTTI_NOBODY;
    if (run->first < run->task_count) {
        const bool moved = sweep(run);
        if (run->first < run->task_count)
            return moved ? TUTTI_MOVED : TUTTI_STALLED;
    }
    if (run->job->count - run->pass_start > run->job->tile) {
        start_pass(run, run->pass_start + run->job->tile, 0);
        return TUTTI_MOVED;
    }
    return tutti_channel_settle(run->channel) ? TUTTI_FINISHED : TUTTI_STALLED;
}

static tutti_progress linger(tutti_run *run)
{
    tutti_progress progress = TUTTI_STALLED;
    const int looks = tutti_linger_begin(run, LOOKS);

    if (!looks)
        return progress;
    tutti_channel_flush(run->channel);
    for (int i = 0; i < looks && progress == TUTTI_STALLED && run->channel->status == TUTTI_OK;
         i++) {
        tutti_linger(run);
        progress = proceed(run);
    }
    tutti_linger_end(run, progress == TUTTI_STALLED);
    return progress;
}

TUTTI_SLOW_PATH static tutti_progress run_rounds(tutti_run *run)
{
    const uint64_t first_pass = run->pass_start;
    const size_t first_task = run->first;
    tutti_progress progress = TUTTI_MOVED;

    for (run->budget = BYTES_PER_TURN; run->budget && progress == TUTTI_MOVED;) {
        progress = proceed(run);
        if (progress == TUTTI_STALLED && run->channel->status == TUTTI_OK)
            progress = linger(run);
    }
    const bool has_moved =
        run->budget < BYTES_PER_TURN || run->first != first_task || run->pass_start != first_pass;
    return progress == TUTTI_STALLED && has_moved ? TUTTI_MOVED : progress;
}

/* A long local copy must not keep peers waiting. And data from or to a root goes in several pieces,
 * so that a running peer reads one while the next is written. */
static uint64_t bytes_for_round(const tutti_run *run)
{
    enum { LEAST_BYTES = 8 << 10, MOST_BYTES = 256 << 10, PIECES = 4 };

    if (!tutti_is_rooted(run->traits) || !tutti_channel_is_local(run->channel) || !tutti_may_spin())
        return MOST_BYTES;
    uint64_t bytes = LEAST_BYTES;
    while (bytes < MOST_BYTES && bytes * PIECES < run->job->count << run->shifts[TUTTI_NARROW])
        bytes *= 2;
    return bytes;
}

TUTTI_SLOW_PATH static tutti_progress drive(tutti_run *run, tutti_driver *driver)
{
    if (!run->has_set_out) {
        if (!connect_peers(run))
            return TUTTI_STALLED;
        driver->start(driver, run);
        run->has_set_out = true;
    }
    return driver->advance(driver, run);
}

tutti_progress tutti_run_advance(tutti_run *run)
{
    if (run->job->driver)
        return drive(run, run->job->driver);
    if (!run->has_set_out) {
        if (run->connected < run->plan->peers.count && !connect_peers(run))
            return TUTTI_STALLED;
        if (tutti_run_can_sprint(run))
            tutti_run_sprint(run);
        if (run->first == run->task_count && tutti_channel_settle(run->channel))
            return TUTTI_FINISHED;
        start_pass(run, 0, run->first);
        run->round_bytes = bytes_for_round(run);
        run->has_set_out = true;
    }
    return run->channel->status == TUTTI_OK ? run_rounds(run) : TUTTI_STALLED;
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
