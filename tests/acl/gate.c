#include "gate.h"

#include "api/acl_check.h"
#include "base/wait.h"

static _Thread_local bool watching;

static tutti_progress advance_gate(void *task, tutti_status *status)
{
    gate *self = *(gate **)task;

    if (watching)
        self->watched = true;
    if (!self->open)
        return TUTTI_STALLED;
    if (self->status != TUTTI_OK)
        *status = tutti_fail(self->status, GATE_MESSAGE);
    self->passed = true;
    return TUTTI_FINISHED;
}

static void cancel_gate(void *task)
{
    (*(gate **)task)->cancelled = true;
}

static tutti_progress advance_failure(void *task, tutti_status *status)
{
    *status = tutti_fail(*(tutti_status *)task, GATE_MESSAGE);
    return TUTTI_FINISHED;
}

static void submit(aclrtStream handle, const tutti_task_kind *kind, const void *task, size_t bytes)
{
    tutti_stream *stream;
    MUST(tutti_acl_find_stream(handle, &stream));
    MUST(tutti_acl_result(tutti_stream_submit(stream, kind, task, bytes)));
}

void gate_queue(gate *shut, aclrtStream stream)
{
    static const tutti_task_kind kind = {advance_gate, cancel_gate};
    submit(stream, &kind, &shut, sizeof(gate *));
}

void gate_open(gate *shut)
{
    shut->open = true;
    tutti_wake();
}

void queue_failure(aclrtStream stream, tutti_status status)
{
    static const tutti_task_kind kind = {advance_failure, NULL};
    submit(stream, &kind, &status, sizeof status);
}

void gate_watch(void)
{
    watching = true;
}

void await(const atomic_bool *flag)
{
    while (!*flag)
        usleep(200);
}
