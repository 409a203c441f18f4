#include "api/hccl_group.h"

#include "api/hccl_check.h"
#include "api/hccl_state.h"
#include "stream/aicpu.h"
#include "stream/bundle.h"
#include "stream/capture.h"
#include "stream/copy.h"

#include <hccl/hccl.h>

#include <inttypes.h>
#include <stdlib.h>

/* All that goes to one stream. That is kept by handle, as it may be destroyed before the end. */
typedef struct batch {
    void *stream;
    bool is_blocking;
    bool on_aicpu; /* as one of its tasks wants */
    tutti_bundle bundle;
} batch;

typedef struct own_item {
    HcclSendRecvItem item;
    const tutti_comm *comm; /* only to be compared */
    size_t batch;
    bool is_paired;
} own_item;

typedef struct newcomer {
    tutti_joining *joining;
    HcclComm *handle;
} newcomer;

typedef struct group {
    TUTTI_ARRAY(batch) batches;
    TUTTI_ARRAY(own_item) own_items;
    TUTTI_ARRAY(newcomer) newcomers;
    TUTTI_ARRAY(HcclComm) doomed;
} group;

static _Thread_local unsigned depth;
static _Thread_local group pending;

#define fail_memory() tutti_fail_memory("one more call in the group")

bool tutti_group_is_open(void)
{
    return depth > 0;
}

static batch *batch_for(const tutti_target *target)
{
    const batch fresh = {.stream = tutti_stream_handle(target->stream),
                         .is_blocking = target->is_blocking};

    for (size_t i = 0; i < pending.batches.count; i++)
        if (pending.batches.at[i].stream == fresh.stream)
            return &pending.batches.at[i];
    return tutti_array_push(&pending.batches, fresh)
               ? &pending.batches.at[pending.batches.count - 1]
               : NULL;
}

tutti_status tutti_group_add_task(const tutti_target *target, const tutti_task_kind *kind,
                                  const void *task, size_t bytes)
{
    batch *b = batch_for(target);
    if (b) {
        b->on_aicpu |= target->on_aicpu;
        return tutti_bundle_add(&b->bundle, kind, task, bytes);
    }

    tutti_bundle stray = {0};
    tutti_bundle_add(&stray, kind, task, bytes);
    tutti_bundle_kind.cancel(&stray);
    return fail_memory();
}

tutti_status tutti_group_capture(const tutti_target *target, tutti_task_recipe recipe)
{
    const tutti_status status = tutti_capture_add(target->stream, recipe, true);

    /* The batch stays empty. It has the group's end gather the stream's nodes. */
    return status != TUTTI_OK || batch_for(target) ? status : fail_memory();
}

tutti_status tutti_group_add_own_item(const tutti_target *target, const HcclSendRecvItem *item)
{
    const batch *b = batch_for(target);

    if (b &&
        tutti_array_push(&pending.own_items,
                         (own_item){*item, target->comm, (size_t)(b - pending.batches.at), false}))
        return TUTTI_OK;
    return fail_memory();
}

tutti_status tutti_group_expect_joining(void)
{
    return tutti_array_reserve(&pending.newcomers, pending.newcomers.count + 1) ? TUTTI_OK
                                                                                : fail_memory();
}

void tutti_group_add_joining(tutti_joining *joining, HcclComm *handle)
{
    pending.newcomers.at[pending.newcomers.count++] = (newcomer){joining, handle};
}

tutti_status tutti_group_add_destruction(HcclComm handle)
{
    return tutti_array_push(&pending.doomed, handle) ? TUTTI_OK : fail_memory();
}

/* ---- The end. It does all that it can, and returns the first failure. ---- */

static void note(tutti_failure *first, tutti_status status)
{
    if (first->status == TUTTI_OK && status != TUTTI_OK)
        tutti_failure_keep(first, status);
}

static own_item *find_partner(const group *g, const own_item *one)
{
    for (size_t i = 0; i < g->own_items.count; i++) {
        own_item *other = &g->own_items.at[i];
        if (!other->is_paired && other->comm == one->comm &&
            other->item.sendRecvType != one->item.sendRecvType)
            return other;
    }
    return NULL;
}

static tutti_status add_copy(batch *b, tutti_copy_task copy)
{
    tutti_stream *stream = tutti_stream_find(b->stream);

    if (stream && tutti_stream_is_capturing(stream))
        return tutti_capture_add(stream, TUTTI_RECIPE(tutti_copy_recipe, copy), true);
    return tutti_bundle_add(&b->bundle, &tutti_copy_kind, &copy, sizeof copy);
}

static tutti_status pair_up(const group *g, own_item *one)
{
    own_item *other = find_partner(g, one);

    one->is_paired = true;
    if (other)
        other->is_paired = true;
    if (!other || other->item.count != one->item.count ||
        other->item.dataType != one->item.dataType || other->batch != one->batch)
        return tutti_fail(HCCL_E_PARA,
                          "rank %u is its own peer for %" PRIu64 " elements, but the group lacks "
                          "the other half; add it, with the same count, type and stream",
                          one->item.remoteRank, one->item.count);

    const bool sends = one->item.sendRecvType == HCCL_SEND;
    const tutti_copy_task copy = {
        .to = (sends ? other : one)->item.buf,
        .from = (sends ? one : other)->item.buf,
        .bytes = one->item.count * tutti_type_of(one->item.dataType)->bytes,
    };
    return add_copy(&g->batches.at[one->batch], copy);
}

static tutti_status launch(batch *b)
{
    tutti_stream *stream = tutti_stream_find(b->stream);

    if (stream && tutti_stream_is_capturing(stream) && !b->bundle.strands.count)
        return tutti_capture_gather(stream);
    if (stream)
        return (b->on_aicpu ? tutti_aicpu_submit : tutti_stream_submit)(
            stream, &tutti_bundle_kind, &b->bundle, sizeof b->bundle);
    tutti_bundle_kind.cancel(&b->bundle);
    return tutti_fail(HCCL_E_PARA, "a stream of the group was destroyed before HcclGroupEnd; keep "
                                   "it until its calls have ended");
}

static tutti_status await(const batch *b)
{
    tutti_stream *stream = tutti_stream_find(b->stream);

    if (!b->is_blocking || !stream)
        return TUTTI_OK;
    tutti_stream_wait(stream, TUTTI_FOREVER);
    return tutti_stream_take_failure(stream);
}

static tutti_status carry_out(const group *g)
{
    tutti_failure first;

    first.status = TUTTI_OK;
    for (size_t i = 0; i < g->own_items.count; i++)
        if (!g->own_items.at[i].is_paired)
            note(&first, pair_up(g, &g->own_items.at[i]));
    for (size_t i = 0; i < g->batches.count; i++)
        note(&first, launch(&g->batches.at[i]));
    for (size_t i = 0; i < g->newcomers.count; i++)
        tutti_join_arrive(g->newcomers.at[i].joining);
    for (size_t i = 0; i < g->newcomers.count; i++)
        note(&first, tutti_join_end(g->newcomers.at[i].joining, g->newcomers.at[i].handle));
    for (size_t i = 0; i < g->batches.count; i++)
        note(&first, await(&g->batches.at[i]));
    for (size_t i = 0; i < g->doomed.count; i++)
        note(&first, tutti_state_destroy(g->doomed.at[i]));
    return first.status == TUTTI_OK ? TUTTI_OK : tutti_failure_raise(&first);
}

HcclResult HcclGroupStart(void)
{
    depth++;
    return HCCL_SUCCESS;
}

HcclResult HcclGroupEnd(void)
{
    if (depth == 0)
        return tutti_fail(HCCL_E_NOT_SUPPORT,
                          "this thread has no group to end; call HcclGroupStart first");
    if (--depth > 0)
        return HCCL_SUCCESS;

    const tutti_status status = carry_out(&pending);
    free(pending.batches.at);
    free(pending.own_items.at);
    free(pending.newcomers.at);
    free((void *)pending.doomed.at);
    pending = (group){0};
    return status;
}

HcclResult HcclGroupStatusGet(bool *isGroupEnabled)
{
    if (!isGroupEnabled)
        return tutti_fail_null("isGroupEnabled");
    *isGroupEnabled = tutti_group_is_open();
    return HCCL_SUCCESS;
}
