/* The client of a CCU server. A turn gets a slot once it and all before it are committed, and the
 * ring has room. Committing never blocks, so the server also refills the ring as it makes room. */
#include "base/wait.h"
#include "mc2/ring.h"
#include "stream/aicpu.h"

#include <string.h>

static void post(tutti_mc2_ring *ring, tutti_mc2_backlog *backlog,
                 const uint64_t words[static TUTTI_MC2_PARAMETERS])
{
    const uint32_t slot = backlog->posted++ % TUTTI_MC2_SLOTS;

    memcpy(ring->parameters[slot], words, TUTTI_MC2_PARAMETERS * sizeof *words);
    ring->start[slot] = 1;
}

static void post_next_turn(tutti_mc2_ring *ring, tutti_mc2_client *client)
{
    tutti_mc2_backlog *backlog = &client->backlog;
    const tutti_mc2_order *order = &client->tickets[backlog->handle].order;
    const uint64_t words[TUTTI_MC2_PARAMETERS] = {
        [TUTTI_MC2_COMMAND_WORD] = tutti_mc2_command_of(order->op),
        [TUTTI_MC2_SENT_WORD] = (uintptr_t)order->buffers[TUTTI_MC2_SENT],
        [TUTTI_MC2_RECEIVED_WORD] = (uintptr_t)order->buffers[TUTTI_MC2_RECEIVED],
        [TUTTI_MC2_COUNT_WORD] = order->count,
        [TUTTI_MC2_STRIDE_WORD] = order->stride,
        [TUTTI_MC2_TYPE_WORD] = order->type,
        [TUTTI_MC2_REDUCTION_WORD] = order->reduction,
        [TUTTI_MC2_HANDLE_WORD] = backlog->handle,
        [TUTTI_MC2_TURN_WORD] = backlog->turn,
    };

    post(ring, backlog, words);
    if (++backlog->turn == order->turns) {
        backlog->handle++;
        backlog->turn = 0;
    }
}

/* The caller holds the lock. */
static void refill(tutti_mc2_context *context)
{
    tutti_mc2_ring *ring = tutti_mc2_ring_of(context);
    tutti_mc2_backlog *backlog = &context->client.backlog;

    while (backlog->collected < backlog->posted &&
           atomic_exchange(&ring->done[backlog->collected % TUTTI_MC2_SLOTS], 0))
        backlog->collected++;
    while (backlog->posted - backlog->collected < TUTTI_MC2_SLOTS &&
           backlog->turn < backlog->committed[backlog->handle])
        post_next_turn(ring, &context->client);
}

void tutti_mc2_ring_refill(tutti_mc2_context *context)
{
    tutti_take_lock(&context->client.lock);
    refill(context);
    tutti_unlock(&context->client.lock);
    tutti_wake();
}

void tutti_mc2_ring_rewind(tutti_mc2_context *context)
{
    tutti_mc2_client *client = &context->client;

    tutti_take_lock(&client->lock);
    if (client->is_leaving)
        memset(&client->backlog, 0, sizeof client->backlog);
    client->is_leaving = false;
    tutti_unlock(&client->lock);
    tutti_wake();
}

static void launch_if_forgotten(tutti_mc2_context *context)
{
    atomic_compare_exchange_strong(&context->launches, &(unsigned){0}, 1);
    tutti_aicpu_wake();
}

static void prepare(tutti_mc2_context *context, int handle)
{
    tutti_mc2_ring *ring = tutti_mc2_ring_of(context);
    tutti_mc2_order *order = &context->client.tickets[handle].order;

    if (order->shares)
        order->shares = memcpy(ring->shares[handle], order->shares, sizeof ring->shares[handle]);
}

static void commit(tutti_mc2_context *context, int handle)
{
    tutti_mc2_client *client = &context->client;

    tutti_take_lock(&client->lock);
    client->backlog.committed[handle] = client->tickets[handle].committed;
    refill(context);
    tutti_unlock(&client->lock);
    launch_if_forgotten(context);
}

static uint32_t count_finished(tutti_mc2_context *context, int handle)
{
    const tutti_mc2_client *client = &context->client;
    uint32_t turns = client->backlog.collected;

    for (int earlier = 0; earlier < handle; earlier++)
        turns -= TUTTI_MIN(turns, client->tickets[earlier].order.turns);
    return TUTTI_MIN(turns, client->tickets[handle].order.turns);
}

static void dismiss(tutti_mc2_context *context)
{
    tutti_mc2_client *client = &context->client;

    tutti_take_lock(&client->lock);
    client->is_leaving = true;
    post(tutti_mc2_ring_of(context), &client->backlog,
         (uint64_t[TUTTI_MC2_PARAMETERS]){TUTTI_MC2_EXIT});
    tutti_unlock(&client->lock);
    launch_if_forgotten(context);
}

static bool has_left(tutti_mc2_context *context)
{
    return !context->client.is_leaving;
}

const tutti_mc2_protocol tutti_mc2_ring_protocol = {prepare, commit, count_finished, dismiss,
                                                    has_left};
