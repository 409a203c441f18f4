/* Running the entries of an HCOMM thread. */
#include "hcomm/hthread_state.h"

#include <assert.h>
#include <stdlib.h>

static_assert(sizeof(tutti_ring_entry) == HCOMM_RESOURCE_RTSQ_SQE_SIZE, "an entry fills one slot");

/* A turn is short, so that it holds up neither other streams nor the next launch. */
enum { ENTRIES_PER_TURN = 16 };

static const tutti_ring_entry *oldest(const tutti_hthread *thread)
{
    return &thread->ring[thread->ended % TUTTI_RING_SLOTS];
}

static void end_oldest(tutti_hthread *thread)
{
    tutti_entry_release(oldest(thread));
    thread->has_begun = false;
    atomic_store_explicit(&thread->ended, thread->ended + 1, memory_order_release);
}

static void drop_news(tutti_hthread *thread)
{
    free(thread->news);
    thread->news = NULL;
}

void tutti_hthread_discard(tutti_hthread *thread, uint64_t end)
{
    while (thread->ended < end) {
        if (thread->has_begun && oldest(thread)->kind->abandon)
            oldest(thread)->kind->abandon(oldest(thread), &thread->turn);
        end_oldest(thread);
        thread->discarded = thread->ended;
    }
    thread->failure.status = TUTTI_OK;
    drop_news(thread);
}

/* Whoever waits for the thread's next record would work on bad data, so that tells of this. */
static void keep_failure(tutti_hthread *thread, tutti_status status)
{
    if (thread->failure.status == TUTTI_OK)
        tutti_failure_keep(&thread->failure, status);
    if (!thread->news && (thread->news = malloc(sizeof *thread->news)))
        tutti_failure_keep(thread->news, status);
}

static tutti_progress advance_oldest(tutti_hthread *thread)
{
    const tutti_ring_entry *entry = oldest(thread);
    tutti_status status = TUTTI_OK;

    if (!thread->has_begun)
        thread->turn = (tutti_turn){
            .engine = thread->spec.engine, .kernels = thread->spec.kernels, .news = &thread->news};
    thread->has_begun = true;

    const tutti_progress progress = entry->kind->advance(entry, &thread->turn, &status);
    if (progress != TUTTI_FINISHED)
        return progress;
    if (status != TUTTI_OK)
        keep_failure(thread, status);
    end_oldest(thread);
    return TUTTI_FINISHED;
}

static tutti_progress run_entries(const tutti_doorbell *bell, tutti_status *status)
{
    tutti_hthread *thread = bell->thread;

    if (thread->news && thread->failure.status == TUTTI_OK && !tutti_stream_failure(bell->stream))
        drop_news(thread); /* the program has heard of it */
    for (int count = 0; thread->ended < bell->end; count++) {
        if (count == ENTRIES_PER_TURN)
            return TUTTI_MOVED;
        const tutti_progress progress = advance_oldest(thread);
        if (progress != TUTTI_FINISHED)
            return count ? TUTTI_MOVED : progress;
    }
    if (thread->failure.status != TUTTI_OK)
        *status = tutti_failure_raise(&thread->failure);
    thread->failure.status = TUTTI_OK;
    return TUTTI_FINISHED;
}

static bool has_thread(const tutti_doorbell *bell)
{
    return tutti_pool_handle(&bell->thread->pooled) == bell->identity;
}

static tutti_progress take_turn(const tutti_doorbell *bell, tutti_status *status)
{
    if (!has_thread(bell) || bell->end <= bell->thread->discarded) {
        *status = tutti_fail_quietly(HCCL_E_SUSPENDING,
                                     "a thread's tasks were discarded, as their communicator was "
                                     "destroyed or suspended; synchronize its streams first");
        return TUTTI_FINISHED;
    }

    const tutti_engine *engine = bell->thread->spec.engine;
    if (!engine || !engine->is_stopping)
        return run_entries(bell, status);
    if (!engine->record->has_stopped)
        return TUTTI_STALLED;
    tutti_hthread_discard(bell->thread, bell->end);
    *status = tutti_engine_status(engine);
    return TUTTI_FINISHED;
}

static tutti_progress advance(void *task, tutti_status *status)
{
    const tutti_doorbell *bell = task;

    tutti_take_lock(&bell->thread->running);
    const tutti_progress progress = take_turn(bell, status);
    tutti_unlock(&bell->thread->running);
    return progress;
}

static void cancel(void *task)
{
    const tutti_doorbell *bell = task;

    tutti_take_lock(&bell->thread->running);
    if (has_thread(bell))
        tutti_hthread_discard(bell->thread, bell->end);
    tutti_unlock(&bell->thread->running);
}

const tutti_task_kind tutti_doorbell_kind = {advance, cancel};
