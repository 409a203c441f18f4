#include "mc2/context.h"

#include "channel/arena.h"
#include "comm/derive.h"
#include "mc2/forcing.h"
#include "stream/aicpu.h"

#include <string.h>

static void disown_contexts(void);
static tutti_pool contexts = TUTTI_POOL(tutti_mc2_context, "MC2 contexts", disown_contexts);
static pthread_mutex_t users_lock = PTHREAD_MUTEX_INITIALIZER;

/* A forked child has no servers. */
static void disown_contexts(void)
{
    pthread_mutex_init(&contexts.lock, NULL);
    pthread_mutex_init(&users_lock, NULL);
    for (tutti_mc2_context *c; (c = tutti_pool_next(&contexts, NULL));)
        tutti_pool_revoke(&c->pooled, tutti_pool_handle(&c->pooled));
}

/* A pool's memory is never freed, so a stale opResCtx can still be read. */
tutti_status tutti_mc2_context_hold(const void *opResCtx, tutti_mc2_context **context)
{
    const tutti_mc2_resources *shown = opResCtx;

    pthread_mutex_lock(&users_lock);
    *context = shown->workSpace && shown->algInfo[0].opParam
                   ? tutti_pool_find(&contexts, (void *)(uintptr_t)shown->resCtx)
                   : NULL;
    if (*context)
        (*context)->users++;
    pthread_mutex_unlock(&users_lock);
    if (*context)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA,
                      "%p is no MC2 context, or its communicator has been destroyed or resumed; "
                      "get one from HcclAllocComResourceByTiling or HcclCreateOpResCtx",
                      opResCtx);
}

void tutti_mc2_context_release(tutti_mc2_context *context)
{
    pthread_mutex_lock(&users_lock);
    const bool is_last = --context->users == 0;
    if (is_last)
        context->shown = (tutti_mc2_resources){0};
    pthread_mutex_unlock(&users_lock);
    if (!is_last)
        return;

    if (context->engine)
        tutti_engine_release(context->engine);
    if (context->workspace)
        tutti_arena_free(context->workspace);
    tutti_pool_give_back(&contexts, &context->pooled);
}

/* ---- Entries ---- */

int tutti_mc2_find_entry(const tutti_mc2_context *context, tutti_operator op, uint64_t offset)
{
    int found = TUTTI_MC2_NO_ENTRY;

    for (int i = 0; i < (int)context->menu.count; i++)
        if (context->menu.entries[i].op == op &&
            (found == TUTTI_MC2_NO_ENTRY || context->offsets[i] == offset))
            found = i;
    return found;
}

tutti_status tutti_mc2_fail_no_entry(tutti_operator op)
{
    return tutti_fail(HCCL_E_PARA,
                      "the context was not made for %s; add an entry for that to its tiling",
                      tutti_operators[op].name);
}

/* ---- Ending ---- */

static tutti_mc2_context *context_of(tutti_resource *resource)
{
    return (tutti_mc2_context *)((char *)resource - offsetof(tutti_mc2_context, resource));
}

static void stop(tutti_resource *resource)
{
    tutti_mc2_context *context = context_of(resource);

    tutti_engine_stop(context->engine, tutti_failure_raise(&context->comm_engine->record->failure));
    tutti_aicpu_wake();
}

static void destroy(tutti_resource *resource)
{
    tutti_mc2_context *context = context_of(resource);
    const tutti_saved_message saved = tutti_message_save();
    const tutti_speaker *speaker = tutti_log_speak_as(NULL);

    tutti_pool_revoke(&context->pooled, tutti_pool_handle(&context->pooled));
    tutti_mc2_server_evict(context);
    if (context->twin)
        (void)tutti_comm_destroy(context->twin);
    tutti_mc2_context_release(context);
    tutti_log_speak_as(speaker);
    tutti_message_restore(&saved);
}

static const tutti_resource_kind resource_kind = {.destroy = destroy, .stop = stop};

/* ---- Making ---- */

static tutti_status open_server(tutti_mc2_context *context)
{
    const tutti_speaker *speaker = tutti_log_speak_as(NULL);
    tutti_comm *twin;

    tutti_status status = tutti_comm_lock(context->twin, &twin);
    if (status == TUTTI_OK) {
        context->engine = twin->engine;
        tutti_engine_hold(context->engine);
        status = tutti_mc2_vet_choices(twin, &context->menu);
        tutti_comm_unlock(twin);
    }
    tutti_log_speak_as(speaker);
    if (status == TUTTI_OK)
        status = context->kind->open(context);
    if (status == TUTTI_OK)
        return tutti_mc2_server_settle(context);
    context->kind->close(context);
    return status;
}

/* Upstream numbers the algorithms of each operator from a multiple of 50. */
static uint32_t algorithm_type(tutti_operator op, int engine)
{
    const uint32_t variant = engine == TUTTI_MC2_CCU;

    switch (op) {
    case TUTTI_ALL_GATHER:
        return variant;
    case TUTTI_REDUCE_SCATTER:
        return 50 + variant;
    case TUTTI_ALL_REDUCE:
        return 100 + variant;
    default:
        return 0;
    }
}

static void show(tutti_mc2_context *context)
{
    tutti_mc2_resources *shown = &context->shown;

    shown->workSpace = (uintptr_t)context->workspace;
    shown->workSpaceSize = context->kind->workspace_bytes;
    shown->rankId = (uint64_t)context->rank;
    shown->rankSize = (uint64_t)context->size;
    shown->resCtx = (uintptr_t)tutti_pool_handle(&context->pooled);
    for (size_t i = 0; i < context->menu.count; i++) {
        const tutti_mc2_entry *entry = &context->menu.entries[i];

        shown->algInfo[i].offset = context->offsets[i];
        shown->algInfo[i].opParam = (uintptr_t)entry;
        shown->opType[i] = tutti_mc2_command_of(entry->op);
        shown->algorithmType[i] = algorithm_type(entry->op, context->menu.engine);
        shown->isKfc[i] = true;
    }
}

/* The ranks' n-th contexts belong together, so ones that differ fail at their first turn. Names
 * are vetted before there is a twin, or peers would take its end for that of the next n-th one. */
static tutti_status set_up(tutti_mc2_context *context, const tutti_comm *comm, uint64_t number)
{
    const size_t bytes = context->kind->workspace_bytes + context->kind->scratch_bytes;
    const tutti_saved_message saved = tutti_message_save();
    void *workspace = NULL;

    tutti_status status = tutti_mc2_vet_names(&comm->selector.registry, &context->menu);
    if (status == TUTTI_OK)
        status = tutti_arena_allocate(bytes, comm->device, &workspace);
    context->workspace = workspace;
    if (status == TUTTI_OK)
        status = tutti_derive_twin(comm, "mc2", number, tutti_mc2_mode_of(&context->menu),
                                   &context->twin);
    if (status == TUTTI_OK)
        status = open_server(context);
    if (status == TUTTI_OK)
        tutti_message_restore(&saved);
    return status;
}

static tutti_status make(tutti_comm *comm, const tutti_mc2_menu *menu, uint64_t number,
                         tutti_mc2_context **result)
{
    tutti_mc2_context *context = tutti_pool_take(&contexts);
    if (!context)
        return HCCL_E_OOM;

    memset(&context->resource, 0, sizeof *context - offsetof(tutti_mc2_context, resource));
    context->users = 1;
    context->menu = *menu;
    context->rank = comm->rank;
    context->size = comm->size;
    context->comm = tutti_pool_handle(&comm->pooled);
    context->comm_engine = comm->engine;
    context->kind =
        menu->engine == TUTTI_MC2_CCU ? &tutti_mc2_ccu_server : &tutti_mc2_message_server;
    context->last_algorithm = "";

    const tutti_status status = set_up(context, comm, number);
    if (status != TUTTI_OK) {
        destroy(&context->resource);
        return status;
    }
    tutti_pool_publish(&context->pooled);
    tutti_resources_add(&comm->engine->resources, &context->resource, &resource_kind);
    *result = context;
    return TUTTI_OK;
}

tutti_status tutti_mc2_context_get(tutti_comm *comm, const tutti_mc2_menu *menu, void **opResCtx)
{
    tutti_mc2_context *context = NULL;
    uint64_t made = 0;

    for (tutti_resource *r = comm->engine->resources.newest; r && !context; r = r->older) {
        made += r->kind == &resource_kind;
        if (r->kind == &resource_kind && tutti_mc2_menus_match(&context_of(r)->menu, menu))
            context = context_of(r);
    }
    const tutti_status status = context ? TUTTI_OK : make(comm, menu, made, &context);
    if (status != TUTTI_OK)
        return status;

    for (size_t i = 0; i < menu->count; i++)
        context->offsets[i] = menu->entries[i].offset;
    pthread_mutex_lock(&users_lock);
    show(context);
    pthread_mutex_unlock(&users_lock);
    *opResCtx = &context->shown;
    return TUTTI_OK;
}
