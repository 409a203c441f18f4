/* The server that reads messages, and runs each committed turn as a collective call of the twin. */
#include "base/wait.h"
#include "mc2/message_area.h"
#include "mc2/turn.h"

#include <inttypes.h>
#include <stdlib.h>

/* A program that copies a whole message into its slot may be caught halfway, but not for long. */
#define MENDING_TIME (200 * TUTTI_MILLISECOND)

typedef struct server {
    tutti_mc2_context *context;
    tutti_mc2_area *area;
    int slot;
    tutti_time damaged_since; /* or 0 */

    tutti_mc2_order order; /* of that slot; it has no turns until the message has been read */
    const tutti_mc2_entry *entry;
    uint32_t finished; /* of its turns */
    tutti_mc2_turn turn;
} server;

/* ---- Messages ---- */

static tutti_status take_order(server *s, const tutti_mc2_message *message)
{
    const tutti_mc2_context *context = s->context;
    tutti_mc2_order order = {
        .type = (HcclDataType)message->type,
        .buffers = {(char *)(uintptr_t)message->sent, (char *)(uintptr_t)message->received},
        .count = message->count,
        .stride = message->stride,
        .turns = message->turns,
        .shares = s->area->extensions[s->slot].shares,
    };

    if (!tutti_mc2_operator_of(message->command, &order.op))
        return tutti_fail(HCCL_E_PARA,
                          "the MC2 message in slot %d has commType %" PRIu32
                          ", which the server does not run; send only the five operators",
                          s->slot, message->command);
    if (tutti_operators[order.op].reduces)
        order.reduction = (HcclReduceOp)message->reduction;

    const int entry = tutti_mc2_find_entry(context, order.op, message->entry);
    if (entry == TUTTI_MC2_NO_ENTRY)
        return tutti_mc2_fail_no_entry(order.op);
    const tutti_status status = tutti_mc2_order_check(&order, context->rank, context->size);
    if (status == TUTTI_OK) {
        s->order = order;
        s->entry = &context->menu.entries[entry];
        s->finished = 0;
    }
    return status;
}

static tutti_progress endure_damage(server *s)
{
    if (!s->damaged_since)
        s->damaged_since = tutti_now();
    if (tutti_now() - s->damaged_since < MENDING_TIME)
        return TUTTI_STALLED;
    tutti_report_quietly(
        "the MC2 message in slot %d has a wrong xorCheck; make that the XOR of the "
        "15 words before it, and write `valid` last",
        s->slot);
    return tutti_mc2_server_fail(s->context, HCCL_E_PARA);
}

static tutti_progress read_message(server *s)
{
    tutti_mc2_message *message = &s->area->messages[s->slot];

    if (message->valid != TUTTI_MC2_VALID_MESSAGE)
        return tutti_mc2_server_doze();
    if (message->checksum != tutti_mc2_checksum(message))
        return endure_damage(s);
    s->damaged_since = 0;

    const bool is_last = message->command == HCCL_CMD_FINALIZE;
    const tutti_status status = is_last ? TUTTI_OK : take_order(s, message);
    message->valid = 0;
    if (status != TUTTI_OK)
        return tutti_mc2_server_fail(s->context, status);
    if (is_last) {
        s->area->finished[s->slot].turns = TUTTI_MC2_FAREWELL;
        s->slot = 0;
        tutti_wake();
    }
    return TUTTI_MOVED;
}

/* ---- Turns ---- */

static tutti_progress begin_turn(server *s)
{
    const tutti_mc2_counter *committed = &s->area->committed[s->slot];

    if (committed->valid != TUTTI_MC2_VALID_COUNTER || committed->turns <= s->finished)
        return tutti_mc2_server_doze();

    const tutti_status status =
        tutti_mc2_turn_begin(&s->turn, s->context, s->entry, &s->order, s->finished);
    return status == TUTTI_OK ? TUTTI_MOVED : tutti_mc2_server_fail(s->context, status);
}

static tutti_progress run_turn(server *s)
{
    const int slot = s->slot;
    const tutti_progress progress = tutti_mc2_turn_advance(&s->turn);

    if (progress != TUTTI_FINISHED)
        return progress;
    if (++s->finished == s->order.turns) {
        s->area->committed[slot].valid = 0;
        s->area->committed[slot].turns = 0;
        s->order.turns = 0;
        s->slot = (slot + 1) % TUTTI_MC2_MESSAGES;
    }
    s->area->finished[slot].turns = s->finished;
    tutti_wake();
    return TUTTI_MOVED;
}

/* ---- The server ---- */

static tutti_progress serve(tutti_mc2_context *context)
{
    server *s = context->server;

    if (s->turn.is_running)
        return run_turn(s);
    return s->order.turns ? begin_turn(s) : read_message(s);
}

static tutti_status open_server(tutti_mc2_context *context)
{
    server *s = calloc(1, sizeof *s);
    if (!s)
        return tutti_fail_memory("an MC2 server");

    s->context = context;
    s->area = tutti_mc2_area_of(context);
    context->server = s;
    return TUTTI_OK;
}

static void close_server(tutti_mc2_context *context)
{
    server *s = context->server;

    if (s)
        tutti_mc2_turn_cancel(&s->turn);
    free(s);
    context->server = NULL;
}

const tutti_mc2_server_kind tutti_mc2_message_server = {
    .workspace_bytes = 20 << 20,
    .protocol = &tutti_mc2_message_protocol,
    .open = open_server,
    .serve = serve,
    .close = close_server,
};
