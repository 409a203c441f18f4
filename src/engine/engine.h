/* engine.h - the part of a communicator that its queued tasks need, and keep alive.
 *
 * Collectives share one lane and run in the order of issue, whatever their streams. Sends and
 * receives have a lane of their own. The first failure stops both for good. Making tasks is for one
 * thread at a time; any thread may run them, or stop the engine.
 */
#ifndef TUTTI_ENGINE_ENGINE_H
#define TUTTI_ENGINE_ENGINE_H

#include "base/lock.h"
#include "engine/run.h"
#include "plan/cache.h"

typedef struct tutti_engine_spec {
    const char *name;
    tutti_lane_spec lane;      /* the lanes' ids are made from this one */
    const tutti_route *routes; /* by rank */
    const tutti_kernels *kernels;
    tutti_executor_namer *namer;
    tutti_time timeout;
} tutti_engine_spec;

typedef struct tutti_lane {
    tutti_lock lock; /* held while a task advances */
    tutti_channel channel;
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
    atomic_bool is_stopping, has_stopped;
    tutti_failure failure; /* may be read once it has stopped */

    tutti_lane collectives;
    tutti_queue calls;
    uint32_t sequence; /* of the latest collective; empty ones count too */
    int32_t barrier_result;
    tutti_plan_cache plans;
    tutti_run run;
    uint64_t cached_bytes; /* how much of a call's data can stay in the processor's cache */

    tutti_lane transfers;
    tutti_queue *sends, *receives; /* by peer */
} tutti_engine;

/* A task that cannot go on keeps one of these, zeroed whenever it does. */
typedef struct tutti_stall {
    tutti_time since;
    bool is_long;
    const tutti_port *deserted; /* whose peer had left at the last look */
} tutti_stall;

/* The caller is its first user. Name and routes are copied, and the lane's network is held. */
tutti_status tutti_engine_create(const tutti_engine_spec *spec, tutti_engine **result);
void tutti_engine_hold(tutti_engine *engine);
void tutti_engine_release(tutti_engine *engine);

/* Stops it with the thread's latest message, unless it has stopped already. Afterwards no task
 * touches a buffer, and neither does a peer. The caller holds no lane. */
void tutti_engine_stop(tutti_engine *engine, tutti_status status);

/* TUTTI_OK, or the failure that has stopped it, which is raised. */
static inline tutti_status tutti_engine_status(const tutti_engine *engine)
{
    return atomic_load_explicit(&engine->has_stopped, memory_order_acquire)
               ? tutti_failure_raise(&engine->failure)
               : TUTTI_OK;
}

/* Locks the lane, if it is the ticket's turn and the engine is not stopping. */
bool tutti_engine_begin_turn(const tutti_engine *engine, tutti_lane *lane, const tutti_queue *queue,
                             uint64_t ticket);

/* Ends a task's turn on a lane that it has locked, and unlocks that. If the channel has failed, or
 * the task has waited in vain, this stops the engine and returns why. */
tutti_status tutti_engine_end_turn(tutti_engine *engine, tutti_lane *lane, tutti_progress progress,
                                   const tutti_signature *signature, tutti_stall *stall);

/* For a task that its stream discards: the peers will miss it, so the engine stops. */
void tutti_engine_cancel(tutti_engine *engine, const tutti_signature *signature);

static inline void tutti_queue_pass_on(tutti_queue *queue, uint64_t ticket)
{
    atomic_store_explicit(&queue->served, ticket + 1, memory_order_release);
}

uint64_t tutti_engine_traffic(const tutti_engine *engine, tutti_path path);

#endif
