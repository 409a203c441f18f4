/* No wait of a client outlasts its communicator. Unless a test sets a timeout, one that did would
 * meet the watchdog. */
#include "support.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static void *set_up(rank *self)
{
    self->comm = join(self, NULL);
    return context_for(self, *(const int *)self->subject, HCCL_CMD_ALLREDUCE);
}

static void start_sum(void *context, uint64_t count)
{
    static _Thread_local int32_t terms[2];

    expect_success(tutti_mc2_prepare_all_reduce(context, terms, terms, count, HCCL_DATA_TYPE_INT32,
                                                HCCL_REDUCE_SUM, 1));
    expect_success(tutti_mc2_commit(context, 0));
}

static void expect_working(rank *self, void *context)
{
    run_series(self, context, (series){HCCL_CMD_ALLREDUCE, 5000, .turns = 2});
}

static void lose_a_rank(rank *self)
{
    void *context = set_up(self);
    HcclComm survivors;

    expect_working(self, context);
    if (self->id < 2)
        start_sum(context, 1);
    meet();
    if (self->id == 2)
        raise(SIGKILL);
    expect_refusal(tutti_mc2_wait(context, 0), "rank 2");
    expect_refusal(tutti_mc2_query(context, 0), "rank 2");
    expect_refusal(tutti_mc2_finalize(context), "rank 2");

    expect_success(tutti_comm_shrink(self->comm, &survivors));
    expect_success(HcclCommDestroy(self->comm));
    self->comm = survivors;
    self->size = 2;
    expect_working(self, context_for(self, *(const int *)self->subject, HCCL_CMD_ALLREDUCE));
    expect_success(HcclCommDestroy(self->comm));
}

static void disagree(rank *self)
{
    void *context = set_up(self);

    start_sum(context, 1 + self->id);
    expect_refusal(tutti_mc2_wait(context, 0), "count");
    expect(HcclBarrier(self->comm, NULL) != HCCL_SUCCESS);
    meet();
    expect_success(HcclCommDestroy(self->comm));
}

static void time_out(rank *self)
{
    void *context = set_up(self);

    usleep(300000); /* an idle server has no deadline */
    meet();
    if (self->id == 0) {
        start_sum(context, 1);
        expect_refusal(tutti_mc2_wait(context, 0), "HCCL_EXEC_TIMEOUT");
        expect_failure(HcclBarrier(self->comm, NULL), HCCL_E_TIMEOUT, "rank 1");
    }
    meet();
    expect_success(HcclCommDestroy(self->comm));
}

static void *abort_soon(void *comm)
{
    usleep(20000);
    expect_success(tutti_comm_abort(comm));
    return NULL;
}

static void abort_and_resume(rank *self)
{
    void *context = set_up(self);
    pthread_t thread;

    meet();
    if (self->id == 0) {
        start_sum(context, 1);
        expect_success(pthread_create(&thread, NULL, abort_soon, self->comm));
        expect_refusal(tutti_mc2_wait(context, 0), "aborted");
        pthread_join(thread, NULL);
    }
    meet();
    expect_success(HcclCommSuspend(self->comm));
    expect_success(HcclCommResume(self->comm));
    expect_refusal(tutti_mc2_finalize(context), "resumed");
    expect_working(self, context_for(self, *(const int *)self->subject, HCCL_CMD_ALLREDUCE));
    meet();
    expect_success(HcclCommDestroy(self->comm));
}

static void destroy_in_a_turn(rank *self)
{
    void *context = set_up(self);

    expect_working(self, context);
    if (self->id < 2)
        start_sum(context, 1);
    meet();
    if (self->id == 1)
        expect_refusal(tutti_mc2_wait(context, 0), "rank");
    expect_success(HcclCommDestroy(self->comm));
    expect_refusal(tutti_mc2_wait(context, 0), "destroyed");
    meet();
}

/* The ranks do not meet before they destroy, so one may leave while the other finalizes. */
static void come_and_go(rank *self)
{
    for (int i = 0; i < 5; i++) {
        tutti_mc2_resources *context = set_up(self);
        void *workspace = (void *)(uintptr_t)context->workSpace;

        expect_working(self, context);
        expect_success(HcclCommDestroy(self->comm));
        expect(aclrtFree(workspace) != ACL_SUCCESS);
    }
}

void test_faults(void)
{
    static const int engines[] = {TUTTI_MC2_AICPU, TUTTI_MC2_CCU};

    for (const int *e = engines; e < engines + LENGTH(engines); e++) {
        const char *name = name_of_engine(*e);

        test_job((job){lose_a_rank, 3, .bare = true, .has_deaths = true, .subject = e},
                 "%s: a death fails the wait, and the survivors can go on", name);
        test_job((job){disagree, 2, .bare = true, .subject = e},
                 "%s: counts that differ stop the communicator", name);
        test_job(
            (job){time_out, 2, .bare = true, .subject = e, .setting = {"HCCL_EXEC_TIMEOUT", "0.2"}},
            "%s: a turn that a peer never commits times out", name);
        test_job((job){abort_and_resume, 2, .bare = true, .subject = e},
                 "%s: an abort ends the wait, and resuming ends the context", name);
        test_job((job){destroy_in_a_turn, 3, .bare = true, .subject = e},
                 "%s: destroying the communicator gives up the turn under way", name);
        test_job((job){come_and_go, 2, .bare = true, .subject = e},
                 "%s: a context's workspace goes with its communicator", name);
    }
}
