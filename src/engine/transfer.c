#include "engine/transfer.h"

#include "base/cache.h"

enum { BYTES_PER_TURN = 256 << 10 };

static tutti_queue *queue_of(const tutti_transfer *task)
{
    return &(task->sends ? task->engine->sends : task->engine->receives)[task->peer];
}

static tutti_signature signature_of(const tutti_transfer *task)
{
    return (tutti_signature){.count = task->count,
                             .sequence = (uint32_t)task->ticket + 1,
                             .op = TUTTI_TRANSFER,
                             .type = (uint8_t)task->type};
}

/* A record also tells the peer and the direction, in two fields that a transfer leaves free. */
static tutti_signature signature_to_record(const tutti_transfer *task)
{
    tutti_signature signature = signature_of(task);

    signature.root = (uint32_t)task->peer;
    signature.reduction = task->sends;
    return signature;
}

void tutti_transfer_issue(tutti_engine *engine, tutti_transfer *task)
{
    tutti_engine_hold(engine);
    task->engine = engine;
    task->ticket = queue_of(task)->issued++;
    task->bytes = task->count * tutti_type_of(task->type)->bytes;
    task->done = 0;
    task->bypass_cache = !task->sends && tutti_outgrows_cache(task->bytes);
    task->stall = (tutti_stall){0};
    task->traced_since = 0;

    const tutti_signature recorded = signature_to_record(task);
    tutti_record_call(engine->transfers.record, &recorded);
}

static bool send_some(tutti_transfer *task, tutti_channel *channel, const tutti_tag *tag)
{
    const char *data = task->data + task->done;
    size_t bytes = task->bytes - task->done;
    tutti_view view = {0};

    if (tutti_channel_can_lend(channel, task->peer, data, bytes, true, false)) {
        if (!tutti_channel_lend(channel, task->peer, tag, data, bytes))
            return false;
    } else {
        if (!tutti_channel_reserve(channel, task->peer, tag, bytes, &view))
            return false;
        bytes = TUTTI_MIN(bytes, view.bytes);
        task->engine->spec.kernels->copy(&(tutti_sink){.data = view.data}, 1, data, bytes);
        tutti_channel_commit(channel, task->peer, bytes, false);
    }
    task->done += bytes;
    return true;
}

static bool receive_some(tutti_transfer *task, tutti_channel *channel, const tutti_tag *tag)
{
    const tutti_sink sink = {.data = task->data + task->done, .bypass_cache = task->bypass_cache};
    tutti_view view;
    size_t got;

    const tutti_status in_place =
        tutti_channel_read(channel, task->peer, tag, sink.data, task->bytes - task->done, &got);
    if (in_place == TUTTI_OK)
        task->done += got;
    if (in_place != HCCL_E_NOT_FOUND)
        return in_place == TUTTI_OK;
    if (!tutti_channel_peek(channel, task->peer, tag, &view))
        return false;
    const size_t bytes = TUTTI_MIN(TUTTI_MIN(task->bytes - task->done, view.bytes), BYTES_PER_TURN);
    task->engine->spec.kernels->copy(&sink, 1, view.data, bytes);
    tutti_channel_consume(channel, task->peer, bytes);
    task->done += bytes;
    return true;
}

static tutti_progress move(tutti_transfer *task, tutti_channel *channel, const tutti_tag *tag)
{
    const size_t before = task->done;
    bool goes_on = tutti_channel_connect(channel, task->peer);

    while (goes_on && task->done < task->bytes && task->done - before < BYTES_PER_TURN)
        goes_on = task->sends ? send_some(task, channel, tag) : receive_some(task, channel, tag);
    if (task->done == task->bytes && (!task->sends || tutti_channel_is_repaid(channel, task->peer)))
        return TUTTI_FINISHED;
    return task->done > before ? TUTTI_MOVED : TUTTI_STALLED;
}

static tutti_progress finish(tutti_transfer *task, tutti_status status)
{
    if (task->traced_since) {
        const tutti_signature recorded = signature_to_record(task);
        tutti_engine_trace(task->engine, &recorded, NULL, task->traced_since, status);
    }
    tutti_engine_release(task->engine);
    return TUTTI_FINISHED;
}

static tutti_progress advance(void *argument, tutti_status *status)
{
    tutti_transfer *task = argument;
    tutti_engine *engine = task->engine;
    tutti_lane *lane = &engine->transfers;

    if (!tutti_engine_begin_turn(engine, lane, queue_of(task), task->ticket)) {
        *status = tutti_engine_status(engine);
        return *status == TUTTI_OK ? TUTTI_STALLED : finish(task, *status);
    }
    if (!task->traced_since)
        task->traced_since = tutti_trace_begin();
    const tutti_signature signature = signature_of(task);
    const tutti_tag tag = tutti_tag_of(&signature);
    tutti_progress progress = move(task, &lane->channel, &tag);

    *status = tutti_engine_end_turn(engine, lane, &progress, &signature, &task->stall);
    if (*status == TUTTI_OK && progress != TUTTI_FINISHED)
        return progress;
    tutti_queue_pass_on(queue_of(task), task->ticket);
    return finish(task, *status);
}

static void cancel(void *argument)
{
    tutti_transfer *task = argument;
    const tutti_signature signature = signature_of(task);

    tutti_engine_cancel(task->engine, &signature);
    finish(task, HCCL_E_SUSPENDING);
}

const tutti_task_kind tutti_transfer_kind = {advance, cancel};
