#include "mc2/client.h"

#include "mc2/context.h"

#include <inttypes.h>

tutti_status tutti_mc2_client_use_entry(tutti_mc2_context *context, uint64_t offset)
{
    for (size_t i = 0; i < context->menu.count; i++) {
        if (context->offsets[i] == offset) {
            context->client.offsets[context->menu.entries[i].op] = offset;
            return TUTTI_OK;
        }
    }
    return tutti_fail(HCCL_E_PARA,
                      "the context's tiling has no entry at offset %" PRIu64
                      "; pass one of its offset[]",
                      offset);
}

tutti_status tutti_mc2_client_prepare(tutti_mc2_context *context, const tutti_mc2_order *order,
                                      int *handle)
{
    tutti_mc2_client *client = &context->client;

    tutti_status status = tutti_mc2_context_status(context);
    if (status == TUTTI_OK)
        status = tutti_engine_status(context->engine);
    if (status == TUTTI_OK)
        status = tutti_mc2_order_check(order, context->rank, context->size);
    if (status != TUTTI_OK)
        return status;
    if (tutti_mc2_find_entry(context, order->op, 0) == TUTTI_MC2_NO_ENTRY)
        return tutti_mc2_fail_no_entry(order->op);
    if (client->prepared == TUTTI_MC2_MOST_HANDLES)
        return tutti_fail(HCCL_E_UNAVAIL,
                          "all %d handles are in use; call tutti_mc2_finalize, or prepare several "
                          "turns as one",
                          TUTTI_MC2_MOST_HANDLES);

    client->tickets[client->prepared] = (tutti_mc2_ticket){.order = *order};
    context->kind->protocol->prepare(context, client->prepared);
    *handle = client->prepared++;
    return TUTTI_OK;
}

static tutti_status check_handle(const tutti_mc2_context *context, int handle)
{
    if (handle >= 0 && handle < context->client.prepared)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA,
                      "%d is no handle; pass one that has been prepared with success since the "
                      "last tutti_mc2_finalize",
                      handle);
}

tutti_status tutti_mc2_client_commit(tutti_mc2_context *context, int handle, uint32_t turns)
{
    tutti_status status = check_handle(context, handle);
    if (status == TUTTI_OK)
        status = tutti_mc2_context_status(context);
    if (status != TUTTI_OK)
        return status;

    tutti_mc2_ticket *ticket = &context->client.tickets[handle];
    if (ticket->committed < ticket->order.turns) {
        ticket->committed = TUTTI_MIN(ticket->committed + turns, ticket->order.turns);
        context->kind->protocol->commit(context, handle);
    }
    return TUTTI_OK;
}

tutti_status tutti_mc2_client_query(tutti_mc2_context *context, int handle, uint32_t *finished)
{
    const tutti_status status = check_handle(context, handle);
    if (status != TUTTI_OK)
        return status;

    *finished = context->kind->protocol->count_finished(context, handle);
    return *finished < context->client.tickets[handle].committed ? tutti_mc2_context_status(context)
                                                                 : TUTTI_OK;
}

/* ---- Waiting. It needs no deadline, as the server has one for each turn ---- */

/* The server never gets past a turn that is not committed, so waiting behind one would not end. */
static tutti_status check_all_committed(const tutti_mc2_client *client, int handles)
{
    for (int i = 0; i < handles; i++) {
        const tutti_mc2_ticket *ticket = &client->tickets[i];

        if (ticket->committed < ticket->order.turns)
            return tutti_fail(HCCL_E_PARA,
                              "only %" PRIu32 " of the %" PRIu32 " turns of handle %d are "
                              "committed, which holds up all that follows; commit the rest first",
                              ticket->committed, ticket->order.turns, i);
    }
    return TUTTI_OK;
}

typedef struct goal {
    tutti_mc2_context *context;
    int handle;
    uint32_t turns;
} goal;

static bool is_reached(const goal *g)
{
    return g->context->kind->protocol->count_finished(g->context, g->handle) >= g->turns;
}

static bool is_reached_or_lost(const void *subject)
{
    const goal *g = subject;
    return is_reached(g) || g->context->has_failed;
}

static tutti_status await_turns(const goal *g)
{
    tutti_streams_wait(is_reached_or_lost, g, TUTTI_FOREVER);
    return is_reached(g) ? TUTTI_OK : tutti_mc2_context_status(g->context);
}

tutti_status tutti_mc2_client_wait(tutti_mc2_context *context, int handle)
{
    tutti_status status = check_handle(context, handle);
    if (status != TUTTI_OK)
        return status;

    tutti_mc2_ticket *ticket = &context->client.tickets[handle];
    if (ticket->waited == ticket->committed)
        return tutti_fail(HCCL_E_PARA,
                          "all %" PRIu32 " committed turns of handle %d have been waited for; "
                          "commit a turn before waiting for it",
                          ticket->committed, handle);
    status = check_all_committed(&context->client, handle);
    if (status == TUTTI_OK)
        status = await_turns(&(goal){context, handle, ticket->waited + 1});
    ticket->waited += status == TUTTI_OK;
    return status;
}

static bool has_left_or_failed(const void *subject)
{
    tutti_mc2_context *context = ((const goal *)subject)->context;
    return context->kind->protocol->has_left(context) || context->has_failed;
}

tutti_status tutti_mc2_client_finalize(tutti_mc2_context *context)
{
    tutti_mc2_client *client = &context->client;
    const int last = client->prepared - 1;

    tutti_status status = check_all_committed(client, client->prepared);
    if (status == TUTTI_OK && client->prepared)
        status = await_turns(&(goal){context, last, client->tickets[last].order.turns});
    if (status != TUTTI_OK)
        return status;

    /* A server that fails now has still done all that it was given. */
    context->kind->protocol->dismiss(context);
    tutti_streams_wait(has_left_or_failed, &(goal){.context = context}, TUTTI_FOREVER);
    client->prepared = 0;
    return TUTTI_OK;
}
