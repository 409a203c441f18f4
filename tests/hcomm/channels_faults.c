/* What goes wrong on a channel ends in an error, and never in a hang or in success. */
#include "channels.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void reach_outside(rank *self)
{
    char data[KIB];

    fill(data, KIB, 1);
    for (memory_kind kind = DEVICE_MEMORY; kind <= PLAIN_MEMORY; kind++) {
        const end e = open_end(self->comm, !self->id, COMM_ENGINE_CPU_TS, kind, KIB);
        const ThreadHandle t = e.thread;
        const ChannelHandle c = e.channel;

        expect_failure(HcommWriteOnThread(t, c, e.peers + 1, data, KIB), HCCL_E_PARA, "outside");
        expect_failure(HcommWriteOnThread(t, c, e.peers + KIB, data, 1), HCCL_E_PARA, "outside");
        expect_failure(HcommReadOnThread(t, c, data, e.peers + 1, KIB), HCCL_E_PARA, "outside");
        expect_failure(HcommReadOnThread(t, c, data, data, 1), HCCL_E_PARA, "outside");
        expect_failure(HcommWriteReduceOnThread(t, c, e.peers, data, KIB / 4 + 1,
                                                HCOMM_DATA_TYPE_FP32, HCOMM_REDUCE_SUM),
                       HCCL_E_PARA, "outside");
        expect_success(HcommWriteWithNotifyOnThread(t, c, e.peers + KIB - 1, data, 1, 0));
        expect_success(HcommChannelNotifyWaitOnThread(t, c, 0, PATIENCE));
        settle(&e);
        expect(is_zero(e.own, KIB - 1) && e.own[KIB - 1] == data[0]);
        free_memory_of(&e);
    }
}

/* The timeouts run at once, to save time. */
static void time_out(rank *self)
{
    const end doomed = open_end(self->comm, !self->id, COMM_ENGINE_CPU_TS, HCCL_BUFFER, 0);
    const end e = open_end(self->comm, !self->id, COMM_ENGINE_CPU, HCCL_BUFFER, 0);

    if (self->id == 0) {
        expect_success(HcommSetNotifyWaitTimeOut(1));
        expect_success(
            HcommChannelNotifyWaitOnThreadWithDefaultTimeout(doomed.thread, doomed.channel, 2));
        expect_success(HcommChannelNotifyRecordOnThread(doomed.thread, doomed.channel, 0));
    } else {
        expect_success(HcommChannelNotifyWaitOnThread(doomed.thread, doomed.channel, 0, 0));
    }
    expect_failure(HcommChannelNotifyWait(e.channel, 1, 1), HCCL_E_TIMEOUT, "notify 1");
    expect_failure(HcommThreadJoin(doomed.thread, PATIENCE),
                   self->id ? HCCL_E_REMOTE : HCCL_E_TIMEOUT, self->id ? "rank 0" : "notify 2");
    meet();
    expect_success(HcommChannelNotifyRecord(e.channel, 1));
    expect_success(HcommChannelNotifyWait(e.channel, 1, PATIENCE));

    const end anew = open_end(self->comm, !self->id, COMM_ENGINE_CPU_TS, HCCL_BUFFER, 0);
    expect(anew.channel != doomed.channel);
}

static void give_up_on_a_stopped_peer(rank *self)
{
    setenv("HCCL_EXEC_TIMEOUT", "0.2", 1);
    HcclComm comm = join(self, NULL);
    const end e = open_end(comm, !self->id, COMM_ENGINE_CPU, PLAIN_MEMORY, KIB);
    char data[KIB] = "";

    fill(e.own, KIB, 1);
    const int target = freeze_rank_1(self);
    if (self->id == 0) {
        expect_success(HcommReadNbi(e.channel, data, e.peers, KIB));
        expect_failure(HcommChannelFence(e.channel), HCCL_E_TIMEOUT, "has not moved");
        thaw(target);
    } else {
        expect_failure(HcommChannelNotifyWait(e.channel, 0, PATIENCE), HCCL_E_REMOTE, "rank 0");
    }
    meet();
    expect_success(HcclCommDestroy(comm));
    expect(is_zero(data, KIB)); /* the late reply has gone nowhere */
    free_memory_of(&e);
}

/* The source is unmapped, so any later use of it would crash. */
static void abort_a_write(rank *self)
{
    const size_t bytes = 32 * MIB / shrinkage(); /* more than sockets and slots hold */
    HcclComm comm = join(self, NULL);
    end e = open_end(comm, !self->id, COMM_ENGINE_CPU_TS, PLAIN_MEMORY, bytes);

    expect_success(
        HcclThreadAcquireWithStream(comm, COMM_ENGINE_CPU_TS, self->stream, 0, &e.thread));
    const int target = freeze_rank_1(self);
    if (self->id == 0) {
        void *source =
            mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

        expect_success(
            HcommWriteWithNotifyOnThread(e.thread, e.channel, e.peers, source, bytes, 0));
        expect_success(aclrtStreamAbort(self->stream));
        expect(munmap(source, bytes) == 0);
        thaw(target);
    }
    expect_success(HcommChannelNotifyWaitOnThread(e.thread, e.channel, 0, 0));
    expect(HcommThreadJoin(e.thread, PATIENCE) != HCCL_SUCCESS);
    expect(strstr(tutti_last_error(), self->id ? "rank 0" : "given up"));
    meet();
    expect_success(HcclCommDestroy(comm));
    free_memory_of(&e);
}

static void use_after_fork(rank *self)
{
    const end e = open_end(self->comm, !self->id, COMM_ENGINE_CPU, HCCL_BUFFER, 0);
    const pid_t child = fork();
    int status;

    if (child == 0)
        _exit(HcommWriteOnThread(0, e.channel, e.peers, "child", 6) != HCCL_E_PARA);
    expect(waitpid(child, &status, 0) == child && status == 0);
    expect_success(HcommChannelNotifyRecord(e.channel, 0));
    expect_success(HcommChannelNotifyWait(e.channel, 0, PATIENCE));
    expect(is_zero(e.own, 6));
}

static void acquire_alone(rank *self)
{
    const HcclChannelDesc desc = channel_to(!self->id);
    HcclComm comm = join(self, NULL);
    ChannelHandle channel;

    if (self->id == 0)
        expect_failure(HcclChannelAcquire(comm, COMM_ENGINE_CPU, &desc, 1, &channel),
                       HCCL_E_TIMEOUT, "rank 1 has not acquired");
    meet();
    expect_success(HcclCommDestroy(comm));
}

static void acquire_after_departure(rank *self)
{
    const HcclChannelDesc desc = channel_to(!self->id);
    HcclComm comm = join(self, NULL);
    ChannelHandle channel;

    if (self->id == 0)
        expect_failure(HcclChannelAcquire(comm, COMM_ENGINE_CPU, &desc, 1, &channel), HCCL_E_REMOTE,
                       "rank 1");
    expect_success(HcclCommDestroy(comm));
    meet();
}

static void lose_the_peer(rank *self)
{
    HcclComm comm = join(self, NULL);
    const end e = open_end(comm, !self->id, COMM_ENGINE_AICPU_TS, HCCL_BUFFER, 0);

    expect_success(HcommChannelNotifyWaitOnThread(e.thread, e.channel, 0, 0));
    meet();
    if (self->id == 1)
        raise(SIGKILL);
    expect_failure(HcommThreadJoin(e.thread, PATIENCE), HCCL_E_REMOTE, "rank 1");
    expect_success(HcclCommDestroy(comm));
}

static void write_and_leave(rank *self)
{
    const size_t bytes = 4 * MIB / shrinkage();
    HcclComm comm = join(self, NULL);
    const end e = open_end(comm, !self->id, COMM_ENGINE_CPU, PLAIN_MEMORY, bytes);

    if (self->id == 0) {
        fill(e.own, bytes, 1);
        expect_success(HcommWriteWithNotifyNbi(e.channel, e.peers, e.own, bytes, 0));
        expect_success(HcclCommDestroy(comm));
    }
    meet();
    if (self->id == 1) {
        expect_success(HcommChannelNotifyWait(e.channel, 0, PATIENCE));
        expect(is_filled(e.own, bytes, 1));
        expect_failure(HcommChannelNotifyWait(e.channel, 0, PATIENCE), HCCL_E_REMOTE, "rank 0");
        expect_failure(HcommWriteOnThread(0, e.channel, e.peers, e.own, 1), HCCL_E_REMOTE,
                       "rank 0");
        expect_success(HcclCommDestroy(comm));
    }
    expect_failure(HcommChannelNotifyRecord(e.channel, 0), HCCL_E_PARA, "destroyed");
    free_memory_of(&e);
}

static void *abort_soon(void *comm)
{
    usleep(20000);
    expect_success(tutti_comm_abort(comm));
    return NULL;
}

static void abort_a_wait(rank *self)
{
    HcclComm comm = join(self, NULL);
    const end e = open_end(comm, !self->id, COMM_ENGINE_CPU, HCCL_BUFFER, 0);
    pthread_t helper;

    meet();
    if (self->id == 0) {
        expect(pthread_create(&helper, NULL, abort_soon, comm) == 0);
        expect_failure(HcommChannelNotifyWait(e.channel, 0, PATIENCE), HCCL_E_SUSPENDING, "abort");
        pthread_join(helper, NULL);
    } else {
        expect_failure(HcommChannelNotifyWait(e.channel, 0, PATIENCE), HCCL_E_REMOTE, "rank 0");
    }
    expect_success(HcclCommDestroy(comm));
}

static void resume(rank *self)
{
    const end before = open_end(self->comm, !self->id, COMM_ENGINE_CPU, HCCL_BUFFER, 0);

    meet();
    expect_success(HcclCommSuspend(self->comm));
    meet();
    expect_success(HcclCommResume(self->comm));
    expect_failure(HcommChannelNotifyRecord(before.channel, 0), HCCL_E_PARA, "destroyed");

    const end e = open_end(self->comm, !self->id, COMM_ENGINE_CPU, HCCL_BUFFER, 0);
    expect_success(HcommWriteWithNotifyOnThread(0, e.channel, e.peers, "again", 6, 0));
    expect_success(HcommChannelNotifyWait(e.channel, 0, PATIENCE));
    expect(strcmp(before.own, "again") == 0);
}

void test_faults(void)
{
    test_on_transports((job){reach_outside, .size = 2},
                       "an access outside what the peer has exposed is refused");
    test_on_transports((job){time_out, .size = 2},
                       "waits time out, and the record after one fails the peer");
    test_on_processes((job){give_up_on_a_stopped_peer, 2, .bare = true},
                      "a transfer that does not move times out, and lets go of its buffer");
    test_on_processes((job){abort_a_write, 2, .bare = true},
                      "aborting a stream lets go of a write that is half sent");
    test_on_transports((job){acquire_after_departure, 2, .bare = true},
                       "acquiring fails if the peer leaves");
    test_on_processes((job){lose_the_peer, 2, .bare = true, .has_deaths = true},
                      "a wait with no timeout ends when the peer dies");
    test_on_transports((job){write_and_leave, 2, .bare = true},
                       "what a rank has posted arrives though it leaves");
    test_on_transports((job){abort_a_wait, 2, .bare = true},
                       "an abort ends the waits at both ends");
    test_on_transports((job){resume, .size = 2}, "a resumed communicator needs new channels");
    if (getenv("TUTTI_TEST_CLUSTER"))
        return;
    test_job((job){use_after_fork, .size = 2}, "a forked child cannot use its parent's channels");
    test_job((job){acquire_alone, 2, .bare = true, .setting = {"HCCL_CONNECT_TIMEOUT", "2"}},
             "acquiring times out if the peer does not");
}
