/* The client of a message server. A handle has the slot of its number, and the message that
 * finalizes has the next one. */
#include "mc2/message_area.h"
#include "stream/aicpu.h"

static_assert((int)TUTTI_MC2_MOST_HANDLES < TUTTI_MC2_MESSAGES, "no slot is used twice in a run");

/* The server may be looking at `valid`, so that is not written with the rest. */
static void post(tutti_mc2_area *area, int slot, const tutti_mc2_order *order, HcclCMDType command,
                 uint64_t entry)
{
    tutti_mc2_message *message = &area->messages[slot];

    message->command = command;
    message->reduction = order->reduction;
    message->sent = (uintptr_t)order->buffers[TUTTI_MC2_SENT];
    message->received = (uintptr_t)order->buffers[TUTTI_MC2_RECEIVED];
    message->count = order->count;
    message->stride = order->stride;
    message->entry = entry;
    message->type = order->type;
    message->turns = (uint8_t)order->turns;
    message->handle = (int8_t)slot;
    message->sequence = (uint8_t)slot;
    message->version = TUTTI_MC2_NAMES_OFFSET;
    message->checksum = tutti_mc2_checksum(message);
    message->valid = TUTTI_MC2_VALID_MESSAGE;
}

static void prepare(tutti_mc2_context *context, int handle)
{
    tutti_mc2_area *area = tutti_mc2_area_of(context);
    tutti_mc2_extension *extension = &area->extensions[handle];
    tutti_mc2_order *order = &context->client.tickets[handle].order;
    const int entry = tutti_mc2_find_entry(context, order->op, context->client.offsets[order->op]);

    if (order->shares)
        order->shares = memcpy(extension->shares, order->shares, sizeof extension->shares);
    post(area, handle, order, tutti_mc2_command_of(order->op), context->offsets[entry]);
}

/* The counter is made valid only once, as the server resets it when it has seen the last turn. */
static void commit(tutti_mc2_context *context, int handle)
{
    tutti_mc2_counter *counter = &tutti_mc2_area_of(context)->committed[handle];

    if (atomic_exchange(&counter->turns, context->client.tickets[handle].committed) == 0)
        counter->valid = TUTTI_MC2_VALID_COUNTER;
    tutti_aicpu_wake();
}

static uint32_t count_finished(tutti_mc2_context *context, int handle)
{
    return (uint32_t)tutti_mc2_area_of(context)->finished[handle].turns;
}

static void dismiss(tutti_mc2_context *context)
{
    post(tutti_mc2_area_of(context), context->client.prepared, &(tutti_mc2_order){0},
         HCCL_CMD_FINALIZE, 0);
    tutti_aicpu_wake();
}

static bool has_left(tutti_mc2_context *context)
{
    tutti_mc2_area *area = tutti_mc2_area_of(context);

    if (area->finished[context->client.prepared].turns != TUTTI_MC2_FAREWELL)
        return false;
    for (int slot = 0; slot <= context->client.prepared; slot++)
        area->finished[slot].turns = 0;
    return true;
}

const tutti_mc2_protocol tutti_mc2_message_protocol = {prepare, commit, count_finished, dismiss,
                                                       has_left};
