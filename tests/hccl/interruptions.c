/* Queued transfers that are aborted or fail: by themselves, in a group and in a replay. */
#include "harness/trial.h"

typedef enum wrapping { PLAIN, GROUPED, REPLAYED, WRAPPING_COUNT } wrapping;

enum { LONG_BYTES = 3 * MIB }; /* more than a link holds */

static call message(size_t bytes)
{
    return (call){&sending,
                  bytes,
                  type_of(HCCL_DATA_TYPE_UINT8),
                  .seed = 1,
                  .keeps_count = true,
                  .input.device = true};
}

/* Wraps the call as the job says. Returns the graph, if there is one. */
static aclmdlRI queue(trial *t)
{
    const wrapping how = *(const wrapping *)t->rank->subject;
    aclrtStream stream = t->rank->stream;
    aclmdlRI graph = NULL;

    if (how == GROUPED)
        expect_success(HcclGroupStart());
    if (how == REPLAYED)
        expect_success(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL));
    expect_success(trial_issue(t));
    if (how == GROUPED)
        expect_success(HcclGroupEnd());
    if (how == REPLAYED) {
        expect_success(aclmdlRICaptureEnd(stream, &graph));
        expect_success(aclmdlRIExecuteAsync(graph, stream));
    }
    return graph;
}

/* Nothing of the interrupted transfer may be left over for the next. */
static void recover(rank *self, aclmdlRI graph)
{
    call next = message(LONG_BYTES);

    if (graph)
        expect_success(aclmdlRIDestroy(graph));
    meet();
    expect_success(HcclCommSuspend(self->comm));
    expect_success(HcclCommResume(self->comm));
    next.seed = 2;
    run(self, self->id == 0 ? send_to(1, next) : receive_from(0, next));
    expect_working(self);
}

/* The peer waits meanwhile, in a barrier that the quitter never comes to. */
static void abort_transfer(rank *self, int quitter, call what)
{
    aclmdlRI graph = NULL;

    if (self->id == quitter) {
        trial t = trial_prepare(self, what);
        graph = queue(&t);
        expect_failure(aclrtSynchronizeStreamWithTimeout(self->stream, 5),
                       ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, "");
        expect_success(aclrtStreamAbort(self->stream));
        expect_failure(HcclBarrier(self->comm, NULL), HCCL_E_SUSPENDING, "discarded that call");
        trial_verify_untouched(&t);
    } else {
        expect_failure(HcclBarrier(self->comm, NULL), HCCL_E_REMOTE, quitter ? "rank 1" : "rank 0");
    }
    recover(self, graph);
}

static void abort_both_halves(rank *self)
{
    abort_transfer(self, 0, send_to(1, message(LONG_BYTES)));
    abort_transfer(self, 1, receive_from(0, message(LONG_BYTES)));
}

static void differ_in_count(rank *self)
{
    trial t = trial_prepare(self, self->id == 0 ? send_to(1, message(LONG_BYTES))
                                                : receive_from(0, message(LONG_BYTES - 1)));
    aclmdlRI graph = queue(&t);

    if (self->id == 1)
        expect_failure(aclrtSynchronizeStream(self->stream), ACL_ERROR_RT_PARAM_INVALID, "count");
    else
        expect(aclrtSynchronizeStream(self->stream) != ACL_SUCCESS);
    trial_verify_untouched(&t);
    recover(self, graph);
}

int main(void)
{
    static const char *const words[] = {"by itself", "in a group", "in a replay"};

    for (wrapping how = PLAIN; how < WRAPPING_COUNT; how++) {
        test_job((job){abort_both_halves, 2, .subject = &how},
                 "aborting a Send or Recv %s stops both ranks until they resume", words[how]);
        test_job((job){differ_in_count, 2, .subject = &how},
                 "a transfer %s that fails tells its stream why", words[how]);
    }
    return tap_done();
}
