#include "mc2/turn.h"

#include "mc2/forcing.h"

#include <stdlib.h>

/* An AlltoAllV moves bytes. */
static void list_uneven_blocks(const tutti_mc2_order *order, uint32_t number, int ranks,
                               tutti_call *call)
{
    call->type = HCCL_DATA_TYPE_UINT8;
    call->count = 0;
    for (int i = 0; i < 2 * ranks; i++) {
        const tutti_mc2_side side = i < ranks ? TUTTI_MC2_SENT : TUTTI_MC2_RECEIVED;

        call->blocks[i] = tutti_mc2_block(order, side, number, i % ranks);
        call->count = TUTTI_MAX(call->count, call->blocks[i].count);
    }
}

static tutti_status describe(const tutti_mc2_order *order, uint32_t number, int ranks,
                             tutti_call *call)
{
    const bool is_uneven = tutti_operators[order->op].uneven;

    /* Where blocks are even, a turn is the first one on buffers that start further on. */
    const uint32_t like = is_uneven ? number : 0;
    const size_t start = is_uneven ? 0 : tutti_mc2_block(order, TUTTI_MC2_SENT, number, 0).offset;

    *call = (tutti_call){
        .op = order->op,
        .type = order->type,
        .reduction = order->reduction,
        .input = order->buffers[TUTTI_MC2_SENT] + start,
        .output = order->buffers[TUTTI_MC2_RECEIVED] + start,
        .count = order->count,
        .input_bytes = tutti_mc2_extent(order, TUTTI_MC2_SENT, like, ranks),
        .output_bytes = tutti_mc2_extent(order, TUTTI_MC2_RECEIVED, like, ranks),
    };
    if (!is_uneven && (order->stride <= order->count || order->op == TUTTI_ALL_REDUCE))
        return TUTTI_OK;

    call->blocks = calloc(2 * (size_t)ranks, sizeof *call->blocks);
    if (!call->blocks)
        return tutti_fail_memory("the blocks of a turn");
    if (is_uneven)
        list_uneven_blocks(order, number, ranks, call);
    for (int i = 0; !is_uneven && i < ranks; i++)
        call->blocks[i] = (tutti_block){order->count, (uint64_t)i * order->stride};
    return TUTTI_OK;
}

static tutti_status issue(tutti_comm *twin, const tutti_mc2_entry *entry, const tutti_call *call,
                          tutti_collective *task)
{
    tutti_status status = tutti_mc2_follow_entry(twin, entry);
    if (status == TUTTI_OK)
        status = tutti_call_prepare(twin, call);
    if (status != TUTTI_OK)
        return status;

    tutti_collective_issue(twin->engine, &twin->memos[call->op].job, task);
    tutti_collective_detach(task);
    return TUTTI_OK;
}

/* Nobody else uses the twin, so its lock is always free. */
tutti_status tutti_mc2_turn_begin(tutti_mc2_turn *turn, tutti_mc2_context *context,
                                  const tutti_mc2_entry *entry, const tutti_mc2_order *order,
                                  uint32_t number)
{
    tutti_call call;
    tutti_comm *twin;

    tutti_status status = describe(order, number, context->size, &call);
    if (status == TUTTI_OK)
        status = tutti_comm_lock(context->twin, &twin);
    if (status == TUTTI_OK) {
        status = issue(twin, entry, &call, &turn->task);
        tutti_comm_unlock(twin);
    }
    turn->is_running = status == TUTTI_OK;
    if (turn->is_running)
        context->last_algorithm = turn->task.job.executor->name;
    else
        free(call.blocks);
    return status;
}

tutti_progress tutti_mc2_turn_advance(tutti_mc2_turn *turn)
{
    tutti_status status = TUTTI_OK;
    const tutti_progress progress = tutti_collective_kind.advance(&turn->task, &status);

    turn->is_running = progress != TUTTI_FINISHED;
    return status == TUTTI_OK ? progress : TUTTI_MOVED;
}

void tutti_mc2_turn_cancel(tutti_mc2_turn *turn)
{
    if (turn->is_running)
        tutti_collective_kind.cancel(&turn->task);
    turn->is_running = false;
}
