#include "stream/bundle.h"

#include "base/wait.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

typedef struct tutti_strand {
    const tutti_task_kind *kind; /* NULL once it has ended */
    alignas(max_align_t) char task[TUTTI_TASK_BYTES];
} strand;

static void cancel_strand(strand *s)
{
    if (s->kind && s->kind->cancel)
        s->kind->cancel(s->task);
}

tutti_status tutti_bundle_add(tutti_bundle *bundle, const tutti_task_kind *kind, const void *task,
                              size_t bytes)
{
    strand s = {.kind = kind};

    memcpy(s.task, task, bytes);
    if (!bundle->failure)
        bundle->failure = calloc(1, sizeof *bundle->failure);
    if (bundle->failure && tutti_array_push(&bundle->strands, s))
        return TUTTI_OK;
    cancel_strand(&s);
    return tutti_fail_memory("one more call in the group");
}

static void cancel(void *task)
{
    tutti_bundle *bundle = task;

    for (size_t i = 0; i < bundle->strands.count; i++)
        cancel_strand(&bundle->strands.at[i]);
    free(bundle->strands.at);
    free(bundle->failure);
}

static tutti_progress advance_strand(tutti_bundle *bundle, strand *s)
{
    tutti_status status = TUTTI_OK;
    const tutti_progress progress = s->kind->advance(s->task, &status);

    if (status != TUTTI_OK && bundle->failure->status == TUTTI_OK)
        tutti_failure_keep(bundle->failure, status);
    if (progress == TUTTI_FINISHED)
        s->kind = NULL;
    return progress;
}

/* Most tasks of a long bundle only wait for earlier ones. So while tasks end, a turn stays near the
 * front; it looks at all as soon as none does. */
enum { LOOKAHEAD = 256 };

static tutti_progress advance(void *task, tutti_status *status)
{
    tutti_bundle *bundle = task;
    bool moved = false, has_ended_one = false;

    for (size_t i = bundle->first; i < bundle->strands.count; i++) {
        strand *s = &bundle->strands.at[i];
        const tutti_progress progress = s->kind ? advance_strand(bundle, s) : TUTTI_STALLED;

        moved |= progress != TUTTI_STALLED;
        has_ended_one |= progress == TUTTI_FINISHED;
        bundle->first += i == bundle->first && !s->kind;
        if (has_ended_one && s->kind && i >= bundle->first + LOOKAHEAD)
            break;
    }
    if (has_ended_one)
        tutti_wake(); /* a task of another stream may have waited for it */
    if (bundle->first < bundle->strands.count)
        return moved ? TUTTI_MOVED : TUTTI_STALLED;

    if (bundle->failure && bundle->failure->status != TUTTI_OK)
        *status = tutti_failure_raise(bundle->failure);
    cancel(bundle);
    return TUTTI_FINISHED;
}

const tutti_task_kind tutti_bundle_kind = {advance, cancel};
