#include "engine/engine.h"

#include "base/paths.h"
#include "base/wait.h"
#include "engine/one_sided.h"
#include "net/switchboard.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A job that has waited this long may be killed, and its last calls are the ones to see. */
#define TRACE_LAG (100 * TUTTI_MILLISECOND)

static void init_lane(const tutti_engine *engine, tutti_lane *lane, uint64_t number)
{
    tutti_lane_spec own = engine->spec.lane;

    own.id[1] += number;
    tutti_channel_init(&lane->channel, &own, engine->spec.routes);
    lane->record = &engine->record->lanes[number];
}

tutti_status tutti_engine_create(const tutti_engine_spec *spec, tutti_engine **result)
{
    const size_t size = (size_t)spec->lane.size;
    tutti_record *record =
        tutti_record_open(spec->name, spec->lane.id[0], spec->lane.rank, spec->lane.size);
    if (!record)
        return HCCL_E_SYSCALL;

    tutti_engine *engine = calloc(1, sizeof *engine);
    tutti_route *routes = calloc(size, sizeof *routes);
    tutti_queue *queues = calloc(2 * size, sizeof *queues);

    if (!engine || !routes || !queues) {
        free(queues);
        free(routes);
        free(engine);
        tutti_record_close(record);
        return tutti_fail_memory("a communicator");
    }
    snprintf(engine->name, sizeof engine->name, "%s", spec->name);
    engine->spec = *spec;
    engine->spec.name = engine->name;
    engine->spec.routes = memcpy(routes, spec->routes, size * sizeof *routes);
    engine->users = 1;
    engine->record = record;
    engine->speaker = (tutti_speaker){spec->lane.rank, engine->name};
    tutti_switchboard_hold(spec->lane.network);
    init_lane(engine, &engine->collectives, TUTTI_COLLECTIVES);
    init_lane(engine, &engine->transfers, TUTTI_TRANSFERS);
    engine->run = (tutti_run){.channel = &engine->collectives.channel, .kernels = spec->kernels};
    engine->sends = queues;
    engine->receives = queues + size;
    *result = engine;
    return TUTTI_OK;
}

void tutti_engine_hold(tutti_engine *engine)
{
    atomic_fetch_add_explicit(&engine->users, 1, memory_order_relaxed);
}

void tutti_engine_release(tutti_engine *engine)
{
    if (atomic_fetch_sub_explicit(&engine->users, 1, memory_order_acq_rel) > 1)
        return;
    tutti_trace_flush();
    tutti_resources_destroy(&engine->resources);
    tutti_channel_close(&engine->collectives.channel);
    tutti_channel_close(&engine->transfers.channel);
    tutti_switchboard_release(engine->spec.lane.network);
    tutti_run_free(&engine->run);
    tutti_plan_cache_clear(&engine->plans);
    tutti_record_close(engine->record);
    free(engine->sends);
    free((void *)engine->spec.routes);
    free(engine);
}

static void leave_lane(tutti_lane *lane)
{
    tutti_take_lock(&lane->lock);
    tutti_channel_leave(&lane->channel);
    tutti_unlock(&lane->lock);
}

/* Tasks lie still while it is stopping, and fail only once their loans have been called back. */
void tutti_engine_stop(tutti_engine *engine, tutti_status status)
{
    if (atomic_exchange(&engine->is_stopping, true))
        return;
    tutti_failure_keep(&engine->record->failure, status);
    leave_lane(&engine->collectives);
    leave_lane(&engine->transfers);
    tutti_engine_leave_unused_lane(engine);
    tutti_resources_stop(&engine->resources);
    engine->record->has_stopped = true;
    tutti_wake();
}

/* Reports a mismatch, if that is the failure. Returns the peer that may know more of it, if any. */
static int explain_failure(const tutti_engine *engine, const tutti_channel *channel,
                           const tutti_signature *signature)
{
    if (channel->stranger.peer == TUTTI_NOBODY)
        return channel->failed_peer;

    const tutti_tag tag = tutti_tag_of(signature); /* cuts the count as the peer's was */
    const tutti_signature own = tutti_signature_of(&tag);
    const tutti_signature peers = tutti_signature_of(&channel->stranger.tag);
    tutti_report_mismatch(engine->name, channel->spec.rank, &own, channel->stranger.peer, &peers,
                          engine->spec.namer);
    return own.sequence == peers.sequence ? TUTTI_NOBODY : channel->stranger.peer;
}

static void fail_link(tutti_channel *channel, int peer, tutti_status status)
{
    channel->status = status;
    channel->failed_peer = peer;
}

static void end_stall(tutti_lane *lane, tutti_stall *stall)
{
    if (stall->is_long)
        tutti_record_wait_over(lane->record, stall->since);
    *stall = (tutti_stall){0};
}

/* For a task that has stalled: records a long wait, and fails the link if the peer has left or the
 * time is up. A peer may send its last packet and leave between two looks, so it takes one more to
 * be sure. */
TUTTI_SLOW_PATH static void endure(const tutti_engine *engine, tutti_lane *lane,
                                   const tutti_signature *signature, tutti_stall *stall)
{
    tutti_channel *channel = &lane->channel;
    const tutti_time now = tutti_now_roughly();
    const int peer = channel->awaited;

    if (!stall->since)
        stall->since = now;
    stall->is_long = now > stall->since;
    if (!stall->is_long || peer == TUTTI_NOBODY)
        return;

    const size_t owed = tutti_channel_owed(channel, peer);
    if (owed < stall->owed) { /* a loan is on its way, which is progress */
        end_stall(lane, stall);
        return;
    }
    stall->owed = owed;
    if (now - stall->since > TRACE_LAG)
        tutti_trace_flush();
    tutti_record_wait(lane->record, &(tutti_wait_note){stall->since, peer, *signature});
    if (stall->deserted == &channel->ports[peer]) {
        tutti_report_quietly("rank %d awaits rank %d in call %" PRIu32 " (%s) of communicator "
                             "\"%s\", but that rank has left it; its own output may say why",
                             channel->spec.rank, peer, signature->sequence,
                             tutti_signature_operator(signature), engine->name);
        fail_link(channel, peer, HCCL_E_REMOTE);
    } else if (tutti_channel_has_left(channel, peer)) {
        stall->deserted = &channel->ports[peer];
    } else if (now - stall->since > engine->spec.timeout) {
        fail_link(channel, peer, HCCL_E_TIMEOUT);
    }
}

bool tutti_engine_begin_turn(const tutti_engine *engine, tutti_lane *lane, const tutti_queue *queue,
                             uint64_t ticket)
{
    if (atomic_load_explicit(&queue->served, memory_order_acquire) != ticket)
        return false;
    tutti_take_lock(&lane->lock);
    if (lane->channel.status == TUTTI_OK &&
        !atomic_load_explicit(&engine->is_stopping, memory_order_relaxed))
        return true;
    tutti_unlock(&lane->lock);
    return false;
}

TUTTI_SLOW_PATH static tutti_status unlock_and_alarm(tutti_engine *engine, tutti_lane *lane,
                                                     const tutti_signature *signature)
{
    const tutti_status status = lane->channel.status;
    const tutti_wait_note wait = {.peer = explain_failure(engine, &lane->channel, signature),
                                  .call = *signature};

    tutti_unlock(&lane->lock);
    engine->spec.alarm(engine, status, &wait);
    return tutti_engine_status(engine);
}

tutti_status tutti_engine_end_turn(tutti_engine *engine, tutti_lane *lane, tutti_progress *progress,
                                   const tutti_signature *signature, tutti_stall *stall)
{
    tutti_channel *channel = &lane->channel;

    tutti_channel_flush(channel);
    if (channel->status == TUTTI_OK && *progress == TUTTI_STALLED)
        endure(engine, lane, signature, stall);
    if (channel->status != TUTTI_OK) {
        *progress = TUTTI_STALLED;
        return unlock_and_alarm(engine, lane, signature);
    }
    if (*progress != TUTTI_STALLED)
        end_stall(lane, stall);
    channel->awaited = TUTTI_NOBODY;
    channel->has_waited_long = stall->is_long;
    tutti_unlock(&lane->lock);
    return TUTTI_OK;
}

TUTTI_SLOW_PATH void tutti_engine_trace(const tutti_engine *engine, const tutti_signature *call,
                                        const char *executor, tutti_time start, tutti_status status)
{
    tutti_trace_add(&(tutti_traced_call){engine->name, engine->spec.lane.id[0],
                                         engine->spec.job_rank, executor, *call, start, tutti_now(),
                                         status});
}

void tutti_engine_cancel(tutti_engine *engine, const tutti_signature *signature)
{
    tutti_report_quietly("communicator \"%s\" has stopped, as the stream of its call %" PRIu32
                         " (%s) discarded that call; destroy it and make another",
                         engine->name, signature->sequence, tutti_signature_operator(signature));
    engine->spec.alarm(engine, HCCL_E_SUSPENDING, &(tutti_wait_note){.peer = TUTTI_NOBODY});
}

uint64_t tutti_engine_traffic(const tutti_engine *engine, tutti_path path)
{
    return engine->collectives.channel.traffic[path] + engine->transfers.channel.traffic[path];
}
