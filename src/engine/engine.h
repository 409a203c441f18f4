/* engine.h - the part of a communicator that its queued tasks need, and keep alive.
 *
 * Collectives share one lane and run in the order of issue, whatever their streams. Sends and
 * receives have a lane of their own. The first failure stops both for good. Making tasks is for one
 * thread at a time; any thread may run them, or stop the engine.
 */
#ifndef TUTTI_ENGINE_ENGINE_H
#define TUTTI_ENGINE_ENGINE_H

#include "base/lock.h"
#include "engine/recorder.h"
#include "engine/resource.h"
#include "engine/run.h"
#include "engine/trace.h"
#include "plan/cache.h"

struct tutti_engine;

/* Told of a failure, with the thread's latest message, and with no lane held. The peer is the one
 * that was waited for in vain, or whose link has failed, if any. It is to stop the engine, at once
 * or as soon as it has found the cause. Meanwhile the lane lies still. */
typedef void tutti_alarm(struct tutti_engine *engine, tutti_status status,
                         const tutti_wait_note *wait);

typedef struct tutti_engine_spec {
    const char *name;
    int job_rank; /* for traces */
    tutti_alarm *alarm;
    tutti_lane_spec lane;      /* the lanes' ids are made from this one */
    const tutti_route *routes; /* by rank */
    const tutti_kernels *kernels;
    tutti_executor_namer *namer;
    tutti_time timeout;
} tutti_engine_spec;

typedef struct tutti_lane {
    tutti_lock lock; /* held while a task advances */
    tutti_channel channel;
    tutti_lane_record *record;
} tutti_lane;

/* Tasks take tickets, and run when their number comes up. */
typedef struct tutti_queue {
    uint64_t issued;
    _Atomic uint64_t served;
} tutti_queue;

typedef struct tutti_engine {
    tutti_engine_spec spec;
    char name[COMM_NAME_MAX_LENGTH];
    atomic_int users;
    atomic_bool is_stopping;
    tutti_record *record;
    tutti_speaker speaker;
    tutti_resources resources;

    tutti_lane collectives;
    tutti_queue calls;
    int32_t barrier_result;
    tutti_plan_cache plans;
    tutti_run run;

    tutti_lane transfers;
    tutti_queue *sends, *receives; /* by peer */
} tutti_engine;

/* A task that cannot go on keeps one of these, zeroed whenever it does. */
typedef struct tutti_stall {
    tutti_time since;
    bool is_long;
    const tutti_port *deserted; /* whose peer had left at the last look */
    size_t owed;                /* to the awaited peer, then */
} tutti_stall;

/* The caller is its first user. Name and routes are copied, and the lane's network is held. */
tutti_status tutti_engine_create(const tutti_engine_spec *spec, tutti_engine **result);
void tutti_engine_hold(tutti_engine *engine);
void tutti_engine_release(tutti_engine *engine);

/* Stops it with the thread's latest message, unless it has stopped already. Afterwards no task
 * touches a buffer, and neither does a peer. The caller holds no lane, and is the only one. */
void tutti_engine_stop(tutti_engine *engine, tutti_status status);

/* TUTTI_OK, or the failure that has stopped it, which is raised. */
static inline tutti_status tutti_engine_status(const tutti_engine *engine)
{
    return atomic_load_explicit(&engine->record->has_stopped, memory_order_acquire)
               ? tutti_failure_raise(&engine->record->failure)
               : TUTTI_OK;
}

/* Locks the lane, if it is the ticket's turn and the engine is not stopping. */
bool tutti_engine_begin_turn(const tutti_engine *engine, tutti_lane *lane, const tutti_queue *queue,
                             uint64_t ticket);

/* Ends a task's turn on a lane that it has locked, and unlocks that. If the channel has failed, or
 * the task has waited in vain, this raises the alarm, and the task stalls until the engine stops.
 */
tutti_status tutti_engine_end_turn(tutti_engine *engine, tutti_lane *lane, tutti_progress *progress,
                                   const tutti_signature *signature, tutti_stall *stall);

/* Numbers a collective, an empty one too, and records it. */
static inline void tutti_engine_count_call(tutti_engine *engine, tutti_signature *call)
{
    tutti_lane_record *record = engine->collectives.record;

    call->sequence = (uint32_t)atomic_load_explicit(&record->issued, memory_order_relaxed) + 1;
    tutti_record_call(record, call);
}

/* For a call that has ended, if tutti_trace_begin gave it a start. */
void tutti_engine_trace(const tutti_engine *engine, const tutti_signature *call,
                        const char *executor, tutti_time start, tutti_status status);

/* For a task that its stream discards: the peers will miss it, so this raises the alarm. */
void tutti_engine_cancel(tutti_engine *engine, const tutti_signature *signature);

static inline void tutti_queue_pass_on(tutti_queue *queue, uint64_t ticket)
{
    atomic_store_explicit(&queue->served, ticket + 1, memory_order_release);
}

uint64_t tutti_engine_traffic(const tutti_engine *engine, tutti_path path);

#endif
