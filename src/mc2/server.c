/* What both kinds of server have in common: the task that stays on the AICPU thread. */
#include "mc2/server.h"

#include "base/wait.h"
#include "mc2/context.h"
#include "stream/aicpu.h"
#include "stream/device.h"

typedef struct resident {
    tutti_mc2_context *context;
} resident;

/* The client hears of a failure last, when its buffers are free and the communicator knows. A task
 * that could not even be queued is cancelled too, and leaves the communicator as it was. */
static void leave(void *task)
{
    tutti_mc2_context *context = ((resident *)task)->context;

    context->kind->close(context);
    if (context->engine->record->has_stopped)
        tutti_watch_relay(context->comm_engine, tutti_engine_status(context->engine));
    tutti_failure_keep(&context->failure, tutti_engine_status(context->comm_engine));
    context->has_failed = true;
    tutti_wake();
}

static tutti_progress reside(void *task, tutti_status *status)
{
    tutti_mc2_context *context = ((resident *)task)->context;

    (void)status; /* nobody synchronizes this stream */
    if (context->engine->record->has_stopped || context->comm_engine->record->has_stopped) {
        leave(task);
        return TUTTI_FINISHED;
    }
    return context->engine->is_stopping ? TUTTI_STALLED : context->kind->serve(context);
}

tutti_status tutti_mc2_server_settle(tutti_mc2_context *context)
{
    static const tutti_task_kind kind = {reside, leave};
    const resident task = {context};

    const tutti_status status = tutti_stream_create(TUTTI_NO_DEVICE, &context->stream);
    if (status == TUTTI_OK)
        return tutti_aicpu_submit(context->stream, &kind, &task, sizeof task);
    context->kind->close(context);
    return status;
}

void tutti_mc2_server_evict(tutti_mc2_context *context)
{
    tutti_stream *stream = context->stream;

    if (stream && tutti_stream_revoke(stream, tutti_stream_handle(stream)))
        tutti_stream_destroy(stream);
    context->stream = NULL;
}

tutti_progress tutti_mc2_server_fail(tutti_mc2_context *context, tutti_status status)
{
    context->engine->spec.alarm(context->engine, status, &(tutti_wait_note){.peer = TUTTI_NOBODY});
    return TUTTI_MOVED;
}

tutti_progress tutti_mc2_server_doze(void)
{
    tutti_aicpu_doze();
    return TUTTI_STALLED;
}

tutti_status tutti_mc2_server_launch(tutti_mc2_context *context)
{
    if (context->kind != &tutti_mc2_ccu_server)
        return tutti_fail(HCCL_E_PARA,
                          "the context has no CCU kernel, and its server needs no launch; for the "
                          "CCU, give the tiling version %d and commEngine %d",
                          TUTTI_MC2_CCU_VERSION, TUTTI_MC2_CCU);

    const tutti_status status = tutti_engine_status(context->engine);
    if (status == TUTTI_OK) {
        context->launches++;
        tutti_aicpu_wake();
    }
    return status;
}
