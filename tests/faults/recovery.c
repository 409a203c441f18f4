/* Aborting, shrinking, suspending and resuming. */
#include "support.h"

#include "../hccl/harness/random.h"
#include "../hccl/harness/trial.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

enum { RANKS = 6 };

/* ---- Aborting ---- */

static void *abort_soon(void *comm)
{
    pause_for(0.05);
    expect_success(tutti_comm_abort(comm));
    return NULL;
}

/* No peer makes a call, or hears of the abort, before rank 0's call is over. */
static void abort_a_blocked_call(rank *self)
{
    pthread_t thread;
    int32_t total;

    if (self->id == 0) {
        expect(pthread_create(&thread, NULL, abort_soon, self->comm) == 0);
        expect_failure(sum(self->comm, 1, &total), HCCL_E_SUSPENDING, "was aborted");
        pthread_join(thread, NULL);
    }
    meet();
    if (self->id != 0)
        expect_failure(await_failure(self->comm), HCCL_E_REMOTE, "has aborted");
    expect_success(tutti_comm_abort(self->comm));
    expect(sum(self->comm, 1, &total) != HCCL_SUCCESS);
    meet();
}

/* ---- Shrinking ---- */

static void replace_by_survivors(HcclComm *comm)
{
    HcclComm survivors;

    expect_success(tutti_comm_shrink(*comm, &survivors));
    expect_success(HcclCommDestroy(*comm));
    *comm = survivors;
}

static void expect_departed(HcclComm comm, unsigned wanted)
{
    uint32_t ranks[MOST_RANKS], count;
    unsigned departed = 0;

    expect_success(tutti_comm_departed(comm, ranks, MOST_RANKS, &count));
    for (uint32_t i = 0; i < count; i++)
        departed |= 1U << ranks[i];
    expect(departed == wanted && count == (uint32_t)__builtin_popcount(wanted));
}

/* The subject has a bit for each rank that dies. */
static void lose_ranks(rank *self)
{
    const unsigned victims = *(const unsigned *)self->subject;
    uint32_t id, size;

    self->comm = join(self, NULL);
    expect_success(tutti_comm_set_algorithm(self->comm, "ring"));
    expect_sum(self->comm, 1, self->size);
    meet();
    if (victims >> self->id & 1)
        die();
    expect(sum_until_failure(self->comm) == HCCL_E_REMOTE);
    replace_by_survivors(&self->comm);

    expect_departed(self->comm, victims);
    expect_success(HcclGetRankId(self->comm, &id));
    expect_success(HcclGetRankSize(self->comm, &size));
    expect((int)id == self->id - __builtin_popcount(victims & ((1U << self->id) - 1)));
    expect((int)size == self->size - __builtin_popcount(victims));
    expect_sum(self->comm, 1 << self->id, (int32_t)(~victims & ((1U << self->size) - 1)));
    expect(strstr(tutti_comm_last_algorithm(self->comm), "Ring"));

    rank survivor = *self;
    survivor.id = (int)id;
    survivor.size = (int)size;
    expect_working(&survivor);
    expect_success(HcclCommDestroy(self->comm));
}

static void die_on_signal(int signal)
{
    (void)signal;
    raise(SIGKILL);
}

/* Rank 0 is dead. The next two leaders die at random moments, maybe with a decision half told. */
static void lose_leaders(rank *self)
{
    const struct itimerval soon = {.it_value.tv_usec = 1 + (long)draw_below(&self->own_dice, 6000)};
    int32_t total = 0;

    self->comm = join(self, NULL);
    meet();
    if (self->id == 0)
        die();
    if (self->id <= 2) {
        signal(SIGALRM, die_on_signal);
        setitimer(ITIMER_REAL, &soon, NULL);
    }
    do {
        replace_by_survivors(&self->comm);
        while (sum(self->comm, 1 << self->id, &total) == HCCL_SUCCESS && total & 0x6)
            expect((total & 0x39) == 0x38);
    } while (total != 0x38);
    expect_success(HcclCommDestroy(self->comm));
}

/* With no call after it, a leader is gone almost before its decision is out. */
static void leave_in_good_order(rank *self)
{
    self->comm = join(self, NULL);
    if (self->id != 2) {
        replace_by_survivors(&self->comm);
        expect_departed(self->comm, 1U << 2);
    }
    expect_success(HcclCommDestroy(self->comm));
}

static void shrink_after_abort(rank *self)
{
    HcclComm old = self->comm, again;

    expect_success(tutti_comm_abort(old));
    expect_success(tutti_comm_shrink(old, &self->comm));
    expect_departed(self->comm, 0);
    expect_failure(tutti_comm_shrink(old, &again), HCCL_E_PARA, "only once");
    expect_failure(tutti_comm_shrink(self->comm, NULL), HCCL_E_PTR, "survivors");
    expect_success(HcclCommDestroy(old));
    expect_working(self);
}

static void shrink_often(rank *self)
{
    for (int i = 0; i < 30; i++)
        replace_by_survivors(&self->comm);
    expect_working(self);
}

static void shrink_alone(rank *self)
{
    const bool *aborts = self->subject;
    pthread_t thread;
    HcclComm survivors;

    if (self->id == 0 && *aborts) {
        expect(pthread_create(&thread, NULL, abort_soon, self->comm) == 0);
        pthread_detach(thread);
    }
    if (self->id == 0 && *aborts)
        expect_failure(tutti_comm_shrink(self->comm, &survivors), HCCL_E_SUSPENDING, "aborted");
    else if (self->id == 0)
        expect_failure(tutti_comm_shrink(self->comm, &survivors), HCCL_E_TIMEOUT, "rank 1 (host");
    meet();
}

/* ---- Suspending ---- */

static void expect_status(HcclComm comm, HcclCommStatus wanted)
{
    char name[COMM_NAME_MAX_LENGTH];
    HcclCommStatus status;

    expect_success(HcclGetCommName(comm, name));
    expect_success(HcclCommGetStatus(name, &status));
    expect(status == wanted);
}

/* Rank 0 has a call queued that the others never make. */
static void suspend_and_resume(rank *self)
{
    int32_t value = 1, total;

    for (int round = 0; round < 3; round++) {
        expect_status(self->comm, HCCL_COMM_STATUS_READY);
        expect_working(self);
        if (self->id == 0)
            expect_success(HcclAllReduce(&value, &total, 1, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM,
                                         self->comm, self->stream));
        expect_success(HcclCommSuspend(self->comm));
        expect_status(self->comm, HCCL_COMM_STATUS_SUSPENDING);
        expect_failure(sum(self->comm, 1, &total), HCCL_E_SUSPENDING, "HcclCommResume");
        expect((aclrtSynchronizeStream(self->stream) == ACL_SUCCESS) == (self->id != 0));
        expect_success(HcclCommResume(self->comm));
    }
    meet();
    expect_success(tutti_comm_abort(self->comm));
    expect_status(self->comm, HCCL_COMM_STATUS_INVALID);
    expect_success(HcclCommSuspend(self->comm));
    expect_success(HcclCommResume(self->comm));
    expect_working(self);
}

static void destroy_while_suspended(rank *self)
{
    self->comm = join(self, NULL);
    expect_success(HcclCommSuspend(self->comm));
    if (self->id != 2) {
        expect_success(HcclCommResume(self->comm));
        expect(sum_until_failure(self->comm) == HCCL_E_REMOTE);
        replace_by_survivors(&self->comm);
        expect_departed(self->comm, 1U << 2);
    }
    expect_success(HcclCommDestroy(self->comm));
    meet();
}

static char heard[64];

static HcclResult note_phase(HcclComm comm, HcclCommStatePhase phase, void *name)
{
    uint32_t size;
    const bool is_live = HcclGetRankSize(comm, &size) == HCCL_SUCCESS;

    expect(is_live == (phase != HCCL_COMM_STATE_PHASE_DESTROY_POST));
    snprintf(heard + strlen(heard), 4, "%s%d ", (const char *)name, phase);
    return *(const char *)name == 'x' ? HCCL_E_INTERNAL : HCCL_SUCCESS;
}

static void hear_of_states(rank *self)
{
    char long_name[161] = "";
    HcclCommStatus status;

    self->comm = join(self, NULL);
    expect_success(HcclCommRegCommStateCallback("second", note_phase, "?"));
    expect_success(HcclCommRegCommStateCallback("first", note_phase, "a"));
    expect_success(HcclCommRegCommStateCallback("second", note_phase, "b"));
    expect_success(HcclCommSuspend(self->comm));
    expect_success(HcclCommResume(self->comm));
    expect_success(HcclCommRegCommStateCallback("first", note_phase, "x"));
    expect_failure(HcclCommDestroy(self->comm), HCCL_E_INTERNAL, "first");
    expect(strcmp(heard, "a2 b2 a3 b3 x0 b0 x1 b1 ") == 0);

    memset(long_name, 'n', 160);
    expect_failure(HcclCommRegCommStateCallback(long_name, note_phase, NULL), HCCL_E_PARA, "159");
    expect_failure(HcclCommRegCommStateCallback("", note_phase, NULL), HCCL_E_PARA, "empty");
    expect_failure(HcclCommGetStatus("nobody", &status), HCCL_E_NOT_FOUND, "nobody");
}

static job mortal(void (*body)(rank *), const void *subject)
{
    return (job){body, RANKS, .bare = true, .has_deaths = true, .subject = subject};
}

int main(void)
{
    static const unsigned victims[] = {0x08, 0x01, 0x23, 0x1f};

    for (int threads = 0; threads <= 1; threads++) {
        const char *kind = kind_of_ranks(threads);
        test_job((job){abort_a_blocked_call, 3, .threads = threads},
                 "an abort ends a blocked call, and reaches the other %s", kind);
        test_job((job){shrink_after_abort, 3, .threads = threads}, "%s shrink after an abort",
                 kind);
    }
    for (size_t i = 0; i < LENGTH(victims); i++)
        test_job(mortal(lose_ranks, &victims[i]), "survivors go on without ranks %#x", victims[i]);
    for (int i = 0; i < 8; i++) {
        test_job(mortal(lose_leaders, NULL), "survivors agree while their leaders die (%d)", i);
        test_job(mortal(leave_in_good_order, NULL), "all leave out the same one that left (%d)", i);
    }
    test_job((job){shrink_alone, 2, .subject = &(bool){true}}, "an abort ends a shrink");
    test_job(
        (job){shrink_alone, 2, .subject = &(bool){false}, .setting = {"HCCL_CONNECT_TIMEOUT", "2"}},
        "a shrink times out, and names the rank that held it up");
    test_job((job){suspend_and_resume, .size = 3}, "a suspended communicator can be resumed");
    test_job((job){destroy_while_suspended, 3, .bare = true},
             "a rank that destroys it instead is not waited for");
    test_job((job){shrink_often, .size = 3}, "a communicator can be shrunk again and again");
    test_job((job){hear_of_states, 1, .bare = true}, "state callbacks fire in the order of names");
    return tap_done();
}
