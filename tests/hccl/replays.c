/* Operators in captured graphs. */
#include "harness/job.h"

#include <hccl/hccl_res.h>
#include <hcomm/hcomm_primitives.h>
#include <semaphore.h>

#define INT32 HCCL_DATA_TYPE_INT32

enum { LONG = 70001, ROUNDS = 4 };

typedef struct buffers {
    int32_t in[LONG], sums[LONG], shifted[LONG];
    int32_t small, own, exchanged[MOST_RANKS];
} buffers;

static buffers *new_buffers(void)
{
    void *memory;

    expect_success(aclrtMalloc(&memory, sizeof(buffers), ACL_MEM_MALLOC_HUGE_FIRST));
    return memory;
}

static int32_t value(int id, int round, int i)
{
    return 1000 * id + 7 * round + i + 1;
}

static int32_t sum(const rank *self, int round, int i)
{
    int32_t total = 0;

    for (int id = 0; id < self->size; id++)
        total += value(id, round, i);
    return total;
}

/* Everybody sends first, which only a group allows. */
static void shift(const rank *self, buffers *b)
{
    const int next = (self->id + 1) % self->size, last = (self->id + self->size - 1) % self->size;

    expect_success(HcclGroupStart());
    expect_success(HcclSend(b->in, LONG, INT32, next, self->comm, self->stream));
    expect_success(HcclRecv(b->shifted, LONG, INT32, last, self->comm, self->stream));
    expect_success(HcclSend(&b->sums[1], 1, INT32, self->id, self->comm, self->stream));
    expect_success(HcclRecv(&b->own, 1, INT32, self->id, self->comm, self->stream));
    expect_success(HcclGroupEnd());
}

static void step(const rank *self, buffers *b)
{
    uint64_t ones[MOST_RANKS], places[MOST_RANKS];

    for (int id = 0; id < self->size; id++) {
        ones[id] = 1;
        places[id] = id;
    }
    expect_success(
        HcclAllReduce(b->in, &b->small, 1, INT32, HCCL_REDUCE_SUM, self->comm, self->stream));
    expect_success(
        HcclAllReduce(b->in, b->sums, LONG, INT32, HCCL_REDUCE_SUM, self->comm, self->stream));
    expect_success(HcclBroadcast(NULL, 0, INT32, 0, self->comm, self->stream));
    shift(self, b);
    expect_success(HcclAlltoAllV(b->in, ones, places, INT32, b->exchanged, ones, places, INT32,
                                 self->comm, self->stream));
    expect_success(HcclBarrier(self->comm, self->stream));
}

static aclmdlRI capture_step(const rank *self, buffers *b)
{
    aclmdlRI graph;

    expect_success(aclmdlRICaptureBegin(self->stream, ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL));
    step(self, b);
    expect_success(aclmdlRICaptureEnd(self->stream, &graph));
    return graph;
}

/* With no graph, the rank makes the calls themselves. */
static void run_round(const rank *self, buffers *b, aclmdlRI graph, int round)
{
    doing("round %d", round);
    for (int i = 0; i < LONG; i++)
        b->in[i] = value(self->id, round, i);
    for (int twice = 0; twice < 2; twice++)
        if (graph)
            expect_success(aclmdlRIExecuteAsync(graph, self->stream));
        else
            step(self, b);
    expect_success(aclrtSynchronizeStream(self->stream));

    expect(b->small == sum(self, round, 0) && b->own == sum(self, round, 1));
    for (int i = 0; i < LONG; i++) {
        expect(b->sums[i] == sum(self, round, i));
        expect(b->shifted[i] == value((self->id + self->size - 1) % self->size, round, i));
    }
    for (int id = 0; id < self->size; id++)
        expect(b->exchanged[id] == value(id, round, self->id));
}

static void replay(rank *self)
{
    buffers *b = new_buffers();
    aclmdlRI graph = capture_step(self, b);

    for (int round = 0; round < ROUNDS; round++) /* in the last, rank 0 uses no graph */
        run_round(self, b, round == ROUNDS - 1 && self->id == 0 ? NULL : graph, round);
    expect_success(aclmdlRIDestroy(graph));
    expect_success(aclrtFree(b));
}

static void capture_a_repeated_call(rank *self)
{
    int32_t in = 1, out = 0;
    aclmdlRI graph;

    expect_success(HcclAllReduce(&in, &out, 1, INT32, HCCL_REDUCE_SUM, self->comm, NULL));
    in = 2;
    expect_success(aclmdlRICaptureBegin(self->stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    expect_success(HcclAllReduce(&in, &out, 1, INT32, HCCL_REDUCE_SUM, self->comm, self->stream));
    expect_success(aclmdlRICaptureEnd(self->stream, &graph));
    expect_success(aclrtSynchronizeStream(self->stream));
    expect(out == self->size);
    expect_success(aclmdlRIExecute(graph, -1));
    expect(out == 2 * self->size);
    expect_success(aclmdlRIDestroy(graph));
}

static void capture_a_primitive(rank *self)
{
    buffers *b = new_buffers();
    ThreadHandle thread;
    aclmdlRI graph;

    b->small = 1;
    expect_success(
        HcclThreadAcquireWithStream(self->comm, COMM_ENGINE_CPU_TS, self->stream, 1, &thread));
    expect_success(aclmdlRICaptureBegin(self->stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    expect_failure(HcommLocalCopyOnThread(thread, &b->own, &b->small, sizeof b->own),
                   HCCL_E_NOT_SUPPORT, "capturing");
    expect_failure(aclmdlRICaptureEnd(self->stream, &graph),
                   ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED, "lost a task");
    expect_success(aclrtSynchronizeStream(self->stream));
    expect(b->own == 0);
    expect_success(aclrtFree(b));
}

static void replay_in_a_group(rank *self)
{
    buffers *b = new_buffers();
    aclmdlRI graph = capture_step(self, b);

    expect_success(HcclGroupStart());
    expect_success(HcclBarrier(self->comm, self->stream));
    expect_failure(aclmdlRIExecuteAsync(graph, self->stream), ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                   "inside a group");
    expect_success(HcclGroupEnd());
    run_round(self, b, graph, 0);
    expect_success(aclmdlRIDestroy(graph));
    expect_success(aclrtFree(b));
}

static void end_capture_in_a_group(rank *self)
{
    aclmdlRI graph;

    expect_success(aclmdlRICaptureBegin(self->stream, ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL));
    expect_success(HcclGroupStart());
    expect_success(HcclBarrier(self->comm, self->stream));
    expect_failure(aclmdlRICaptureEnd(self->stream, &graph),
                   ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED, "inside a group");
    (void)HcclGroupEnd(); /* its call is lost with the capture */

    buffers *b = new_buffers();
    run_round(self, b, NULL, 0);
    expect_success(aclrtFree(b));
}

typedef struct intruder {
    HcclComm comm;
    sem_t go;
    HcclResult result;
} intruder;

static void intrude(void *argument)
{
    intruder *i = argument;

    sem_wait(&i->go);
    i->result = HcclBarrier(i->comm, NULL);
}

static void block_in_a_callback(rank *self)
{
    buffers *b = new_buffers();
    aclmdlRI graph = capture_step(self, b);
    intruder i = {.comm = self->comm};

    sem_init(&i.go, 0, 0);
    for (int has_replay = 1; has_replay >= 0; has_replay--) {
        expect_success(aclrtLaunchHostFunc(self->stream, intrude, &i));
        if (has_replay)
            expect_success(aclmdlRIExecuteAsync(graph, self->stream));
        sem_post(&i.go);
        expect_success(aclrtSynchronizeStream(self->stream));
        expect(i.result == (has_replay ? HCCL_E_NOT_SUPPORT : HCCL_SUCCESS));
    }
    expect_success(aclmdlRIDestroy(graph));
    expect_success(aclrtFree(b));
}

static void outlive(rank *self)
{
    buffers *b = new_buffers();

    self->comm = join(self, NULL);
    aclmdlRI graph = capture_step(self, b);
    run_round(self, b, graph, 0);
    meet();
    expect_success(HcclCommSuspend(self->comm));
    expect_failure(aclmdlRIExecuteAsync(graph, self->stream), ACL_ERROR_RT_STREAM_ABORT,
                   "suspended");
    expect_success(HcclCommResume(self->comm));
    run_round(self, b, graph, 1);
    meet();
    expect_success(HcclCommDestroy(self->comm));
    expect_failure(aclmdlRIExecute(graph, -1), ACL_ERROR_RT_PARAM_INVALID, "destroyed");
    expect_success(aclmdlRIDestroy(graph));
    expect_success(aclrtFree(b));
}

int main(void)
{
    static const char *const modes[] = {"AI_CPU", "AIV", "CCU_SCHED"};

    for (int size = 1; size <= 3; size++)
        for (int threads = 0; threads < 2; threads++)
            test_job((job){replay, size, .threads = threads},
                     "%d %s replay operators and groups on new data, and match plain calls", size,
                     kind_of_ranks(threads));
    for (size_t i = 0; i < LENGTH(modes); i++)
        test_job((job){replay, 2, .setting = {"HCCL_OP_EXPANSION_MODE", modes[i]}},
                 "so they do in mode %s", modes[i]);
    test_job((job){capture_a_repeated_call, .size = 2}, "a repeated call is captured, not run");
    test_job((job){capture_a_primitive, .size = 1}, "an HCOMM primitive spoils a capture");
    test_job((job){replay_in_a_group, .size = 2}, "a replay inside a group is refused");
    test_job((job){end_capture_in_a_group, .size = 2}, "and so is the end of a capture");
    test_job((job){block_in_a_callback, .size = 2},
             "a callback's blocking call is refused if a replay behind it has the turn");
    test_job((job){outlive, 2, .bare = true},
             "a graph outlasts resuming, and is refused once its communicator is gone");
    return tap_done();
}
