#include "hcomm/local.h"

#include "base/array.h"
#include "stream/copy.h"

enum { BYTES_PER_TURN = 1 << 20 };

/* ---- Copying and reducing ---- */

static tutti_progress advance_copy(const tutti_ring_entry *entry, tutti_turn *turn,
                                   tutti_status *status)
{
    tutti_copy_task *copy = (tutti_copy_task *)turn->state;

    if (!copy->to)
        *copy = (tutti_copy_task){.to = entry->dst, .from = entry->src, .bytes = entry->bytes};
    return tutti_copy_kind.advance(copy, status);
}

tutti_status tutti_submit_copy(ThreadHandle thread, void *dst, const void *src, uint64_t bytes)
{
    static const tutti_entry_kind kind = {.advance = advance_copy};

    if (!bytes)
        return tutti_submit_nothing(thread);
    return tutti_submit(thread,
                        &(tutti_ring_entry){.kind = &kind, .dst = dst, .src = src, .bytes = bytes});
}

static tutti_progress advance_reduce(const tutti_ring_entry *entry, tutti_turn *turn,
                                     tutti_status *status)
{
    uint64_t *done = (uint64_t *)turn->state;
    const size_t part = TUTTI_MIN(entry->bytes - *done, BYTES_PER_TURN);
    const tutti_sink sink = {.data = (char *)entry->dst + *done};
    const tutti_source sources[] = {{.data = sink.data},
                                    {.data = (const char *)entry->src + *done}};

    (void)status;
    turn->kernels->fold[entry->type][entry->reduction](&sink, 1, sources, TUTTI_COUNT(sources),
                                                       part / tutti_type_of(entry->type)->bytes);
    *done += part;
    return *done < entry->bytes ? TUTTI_MOVED : TUTTI_FINISHED;
}

tutti_status tutti_submit_reduce(ThreadHandle thread, void *dst, const void *src, uint64_t bytes,
                                 HcclDataType type, HcclReduceOp reduction)
{
    static const tutti_entry_kind kind = {.advance = advance_reduce};

    if (!bytes)
        return tutti_submit_nothing(thread);
    return tutti_submit(thread, &(tutti_ring_entry){.kind = &kind,
                                                    .dst = dst,
                                                    .src = src,
                                                    .bytes = bytes,
                                                    .type = (uint8_t)type,
                                                    .reduction = (uint8_t)reduction});
}

/* ---- Notifies ---- */

static void hold(void *notify)
{
    tutti_notify_hold(notify);
}

static void release(void *notify)
{
    tutti_notify_release(notify);
}

static tutti_progress advance_record(const tutti_ring_entry *entry, tutti_turn *turn,
                                     tutti_status *status)
{
    (void)status;
    tutti_notify_set(entry->subject, *turn->news);
    *turn->news = NULL;
    return TUTTI_FINISHED;
}

tutti_status tutti_submit_record(ThreadHandle thread, tutti_notify *notify)
{
    static const tutti_entry_kind kind = {advance_record, NULL, hold, release};
    return tutti_submit(thread, &(tutti_ring_entry){.kind = &kind, .subject = notify});
}

static tutti_progress advance_wait(const tutti_ring_entry *entry, tutti_turn *turn,
                                   tutti_status *status)
{
    if (tutti_notify_take(entry->subject, status))
        return TUTTI_FINISHED;
    if (!tutti_turn_is_overdue(turn, entry))
        return TUTTI_STALLED;
    *status = tutti_fail(HCCL_E_TIMEOUT,
                         "a thread has waited %u s for %s %u; see that it is recorded once for "
                         "each wait, or allow more time",
                         entry->timeout, entry->flags ? "the ACL notify with id" : "its notify",
                         entry->index);
    return TUTTI_FINISHED;
}

tutti_status tutti_submit_wait(ThreadHandle thread, tutti_notify *notify, tutti_notify_name name,
                               uint32_t seconds)
{
    static const tutti_entry_kind kind = {advance_wait, NULL, hold, release};
    return tutti_submit(thread, &(tutti_ring_entry){.kind = &kind,
                                                    .subject = notify,
                                                    .index = name.number,
                                                    .flags = name.is_id,
                                                    .timeout = seconds});
}
