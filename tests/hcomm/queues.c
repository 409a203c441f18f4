/* HCOMM threads: who runs them, their local primitives, and their notifies. */
#include "queues.h"

#include "../hccl/harness/random.h"
#include "hcomm/submit.h"
#include "stream/aicpu.h"

#include <sys/wait.h>

typedef struct witness {
    atomic_bool has_run;
    bool ran_on_aicpu;
} witness;

static tutti_progress testify(const tutti_ring_entry *entry, tutti_turn *turn, tutti_status *status)
{
    witness *w = entry->subject;

    (void)turn, (void)status;
    w->ran_on_aicpu = tutti_aicpu_is_caller();
    w->has_run = true;
    return TUTTI_FINISHED;
}

static void queue_witness(ThreadHandle thread, witness *w)
{
    static const tutti_entry_kind kind = {.advance = testify};
    MUST(tutti_submit(thread, &(tutti_ring_entry){.kind = &kind, .subject = w}));
}

static void test_runner(CommEngine engine, const char *name)
{
    const ThreadHandle thread = new_thread(engine);
    const bool is_aicpu = engine == COMM_ENGINE_AICPU_TS;
    witness joined = {0}, unattended = {0};
    gate shut = {0};

    queue_witness(thread, &joined);
    tap_ok(join(thread) == 0 && joined.has_run && joined.ran_on_aicpu == is_aicpu,
           "%s: the AICPU thread runs %s task", name, is_aicpu ? "the" : "no");

    gate_queue(&shut, stream_of(thread));
    queue_witness(thread, &unattended);
    tap_ok(is_held(thread) && !unattended.has_run, "%s: a task keeps its place in the stream",
           name);
    gate_open(&shut);
    await(&unattended.has_run);
    tap_is(unattended.ran_on_aicpu, is_aicpu, "%s: it runs while the program makes no call", name);
    free_thread(thread);
}

/* Longer than one turn, and at odd addresses. */
static void test_copy(ThreadHandle thread)
{
    enum { BYTES = (3 << 20) + 5 };
    char *source = malloc(BYTES), *copy = calloc(1, BYTES + 3);

    for (size_t i = 0; i < BYTES; i++)
        source[i] = (char)mix(1, i);
    MUST(HcommLocalCopyOnThread(thread, copy + 1, source, BYTES));
    MUST(join(thread));
    tap_ok(!memcmp(copy + 1, source, BYTES) && !copy[0] && !copy[BYTES + 1],
           "a copy moves its bytes and no others");
    MUST(HcommLocalCopyOnThread(thread, copy + 2, copy + 1, BYTES));
    MUST(join(thread));
    tap_ok(!memcmp(copy + 2, source, BYTES), "it may overlap");
    tap_is(HcommLocalCopyOnThread(thread, NULL, NULL, 0), 0, "or be empty");
    free(source);
    free(copy);
}

static int32_t fold(HcommReduceOp op, int32_t a, int32_t b)
{
    if (op == HCOMM_REDUCE_SUM || op == HCOMM_REDUCE_PROD)
        return op == HCOMM_REDUCE_SUM ? a + b : a * b;
    return (a > b) == (op == HCOMM_REDUCE_MAX) ? a : b;
}

static int32_t term(uint64_t seed, size_t i)
{
    return (int32_t)(mix(seed, i) % 2001) - 1000;
}

static void test_reduction(ThreadHandle thread, HcommReduceOp op, const char *name)
{
    enum { COUNT = (1 << 18) + 3 };
    static int32_t dst[COUNT + 1], src[COUNT + 1];
    size_t wrong = 0;

    for (size_t i = 0; i <= COUNT; i++) {
        dst[i] = term(1, i);
        src[i] = term(2, i);
    }
    MUST(HcommLocalReduceOnThread(thread, dst, src, COUNT, HCOMM_DATA_TYPE_INT32, op));
    MUST(join(thread));
    for (size_t i = 0; i < COUNT; i++)
        wrong += dst[i] != fold(op, term(1, i), term(2, i));
    tap_ok(!wrong && dst[COUNT] == term(1, COUNT), "%s folds `count` elements into dst", name);
}

/* 1.5 + 2 = 3.5, by the definitions of the formats. */
static void test_types(ThreadHandle thread)
{
    static const struct {
        HcommDataType type;
        uint64_t dst, src, sum;
    } sums[] = {
        {HCOMM_DATA_TYPE_INT8, 0x7f, 1, 0x80},
        {HCOMM_DATA_TYPE_UINT16, 0xffff, 2, 1},
        {HCOMM_DATA_TYPE_INT64, 0xffffffff, 1, 0x100000000},
        {HCOMM_DATA_TYPE_FP8E4M3, 0x3c, 0x40, 0x46},
        {HCOMM_DATA_TYPE_FP16, 0x3e00, 0x4000, 0x4300},
        {HCOMM_DATA_TYPE_BFP16, 0x3fc0, 0x4000, 0x4060},
        {HCOMM_DATA_TYPE_FP32, 0x3fc00000, 0x40000000, 0x40600000},
        {HCOMM_DATA_TYPE_FP64, 0x3ff8000000000000, 0x4000000000000000, 0x400c000000000000},
    };

    for (size_t i = 0; i < sizeof sums / sizeof *sums; i++) {
        uint64_t dst = sums[i].dst;
        MUST(HcommLocalReduceOnThread(thread, &dst, &sums[i].src, 1, sums[i].type,
                                      HCOMM_REDUCE_SUM));
        MUST(join(thread));
        tap_is((long long)dst, (long long)sums[i].sum, "type %d is summed", sums[i].type);
    }
}

static void test_notifies(ThreadHandle one, ThreadHandle other)
{
    int32_t counter = 0;

    MUST(HcommThreadNotifyWaitOnThread(one, 1, PATIENCE));
    MUST(add_one(one, &counter));
    tap_ok(is_held(one) && counter == 0, "a wait holds up its thread, and not the caller");
    tap_is(HcommThreadJoin(one, 0), HCCL_E_TIMEOUT, "a join of 0 s only looks");
    MUST(HcommThreadNotifyRecordOnThread(other, one, 2));
    MUST(HcommThreadNotifyRecordOnThread(other, one, 2));
    MUST(join(other));
    tap_ok(is_held(one), "a record of another notify does not end it");
    MUST(HcommThreadNotifyRecordOnThread(other, one, 1));
    tap_ok(join(one) == 0 && counter == 1, "one of its own does");

    MUST(HcommThreadNotifyWaitOnThread(one, 2, 0));
    tap_is(join(one), 0, "a record may come before its wait");
    MUST(HcommThreadNotifyWaitOnThread(one, 2, 0));
    tap_ok(is_held(one), "two records before a wait count once");
    MUST(HcommThreadNotifyRecordOnThread(other, one, 2));
    MUST(join(one));
}

/* Multiplying and adding do not commute, so any change of order shows. */
static void test_relay(ThreadHandle multiplier, ThreadHandle adder)
{
    static const uint32_t three = 3;
    uint32_t value = 1, wanted = 1;

    for (int round = 0; round < 3000; round++) {
        MUST(HcommThreadNotifyWaitOnThread(adder, 0, PATIENCE));
        MUST(add_one(adder, (int32_t *)&value));
        MUST(HcommThreadNotifyRecordOnThread(adder, multiplier, 0));
        MUST(HcommLocalReduceOnThread(multiplier, &value, &three, 1, HCOMM_DATA_TYPE_UINT32,
                                      HCOMM_REDUCE_PROD));
        MUST(HcommThreadNotifyRecordOnThread(multiplier, adder, 0));
        MUST(HcommThreadNotifyWaitOnThread(multiplier, 0, PATIENCE));
        wanted = 3 * wanted + 1;
    }
    MUST(join(multiplier));
    tap_is(value, wanted, "threads of two engines take turns by notifies");
}

static void test_acl_notifies(ThreadHandle thread)
{
    aclrtStream stream = new_stream();
    aclrtNotify there, back;
    uint32_t there_id, back_id;
    int32_t counter = 0;

    MUST(aclrtCreateNotify(&there, ACL_NOTIFY_DEFAULT));
    MUST(aclrtCreateNotify(&back, ACL_NOTIFY_DEVICE_USE_ONLY));
    MUST(aclrtGetNotifyId(there, &there_id));
    MUST(aclrtGetNotifyId(back, &back_id));
    MUST(HcommAclrtNotifyWaitOnThread(thread, there_id, PATIENCE));
    MUST(add_one(thread, &counter));
    MUST(HcommAclrtNotifyRecordOnThread(thread, back_id));
    tap_ok(is_held(thread) && counter == 0, "a thread waits for an ACL notify");
    MUST(aclrtRecordNotify(there, stream));
    MUST(aclrtWaitAndResetNotify(back, stream, PATIENCE));
    tap_ok(aclrtSynchronizeStream(stream) == 0 && counter == 1, "and a stream for the thread's");

    MUST(aclrtDestroyNotify(there));
    MUST(aclrtDestroyNotify(back));
    tap_fails(HcommAclrtNotifyRecordOnThread(thread, back_id), HCCL_E_PARA, "aclrtGetNotifyId",
              "the id of a destroyed notify is refused");
    MUST(aclrtDestroyStream(stream));
}

/* All expire in the same second. */
static void test_timeouts(ThreadHandle one, ThreadHandle other)
{
    const ThreadHandle follower = new_thread(COMM_ENGINE_CPU_TS),
                       endless = new_thread(COMM_ENGINE_AICPU_TS);

    MUST(HcommSetNotifyWaitTimeOut(0.5F));
    MUST(HcommThreadNotifyWaitOnThreadWithDefaultTimeout(endless, 0));
    MUST(HcommSetNotifyWaitTimeOut(1.9F));
    MUST(HcommThreadNotifyWaitOnThreadWithDefaultTimeout(other, 2));
    MUST(HcommThreadNotifyWaitOnThread(one, 3, 1));
    MUST(HcommThreadNotifyRecordOnThread(one, follower, 0));
    MUST(HcommThreadNotifyWaitOnThread(follower, 0, PATIENCE));

    tap_fails(join(follower), HCCL_E_TIMEOUT, "1 s for its notify 3",
              "a failure reaches the thread that waits for the next record");
    tap_fails(join(one), HCCL_E_TIMEOUT, "1 s for its notify 3", "a wait expires");
    tap_fails(join(other), HCCL_E_TIMEOUT, "1 s for its notify 2", "so does one by the default");
    tap_ok(is_held(endless), "a default of 0.5 s is no limit");

    MUST(HcommThreadNotifyRecordOnThread(other, follower, 0));
    MUST(HcommThreadNotifyWaitOnThread(follower, 0, PATIENCE));
    tap_is(join(follower), 0, "a failure that has been reported is over");
    free_thread(follower);
    free_thread(endless);
}

static void test_discarding(void)
{
    const ThreadHandle thread = new_thread(COMM_ENGINE_AICPU_TS);
    int32_t counter = 0;

    MUST(HcommThreadNotifyWaitOnThread(thread, 0, 0));
    MUST(add_one(thread, &counter));
    MUST(aclrtStreamAbort(stream_of(thread)));
    MUST(add_one(thread, &counter));
    tap_ok(join(thread) == 0 && counter == 1, "aborting the stream discards the tasks so far");

    MUST(HcommThreadNotifyWaitOnThread(thread, 0, 0));
    MUST(add_one(thread, &counter));
    free_thread(thread);
    tap_ok(aclrtSynchronizeDevice() == 0 && counter == 1, "so does freeing the thread");
}

/* A freed handle rests behind 1024 others, and then serves again. */
static void test_turnover(void)
{
    enum { THREADS = 2500 };
    int32_t counter = 0;

    for (int i = 0; i < THREADS; i++) {
        const ThreadHandle thread = new_thread(COMM_ENGINE_CPU_TS);
        MUST(add_one(thread, &counter));
        MUST(join(thread));
        free_thread(thread);
    }
    tap_is(counter, THREADS, "thousands of threads can come and go");
}

static void test_fork(ThreadHandle thread)
{
    int32_t counter = 0;
    int status;

    fflush(stdout);
    const pid_t child = fork();
    if (!child)
        _exit(add_one(thread, &counter) != HCCL_E_PARA);
    tap_ok(waitpid(child, &status, 0) == child && status == 0,
           "a forked child is refused its parent's thread");
    MUST(add_one(thread, &counter));
    tap_ok(join(thread) == 0 && counter == 1, "the parent goes on");
}

int main(void)
{
    end_if_stuck();
    const ThreadHandle aicpu = new_thread(COMM_ENGINE_AICPU_TS),
                       cpu = new_thread(COMM_ENGINE_CPU_TS);

    test_runner(COMM_ENGINE_AICPU_TS, "AICPU_TS");
    test_runner(COMM_ENGINE_CPU_TS, "CPU_TS");
    test_copy(aicpu);
    test_reduction(aicpu, HCOMM_REDUCE_SUM, "SUM");
    test_reduction(cpu, HCOMM_REDUCE_PROD, "PROD");
    test_reduction(aicpu, HCOMM_REDUCE_MAX, "MAX");
    test_reduction(cpu, HCOMM_REDUCE_MIN, "MIN");
    test_types(aicpu);
    test_notifies(aicpu, cpu);
    test_relay(aicpu, cpu);
    test_acl_notifies(aicpu);
    test_timeouts(aicpu, cpu);
    test_discarding();
    test_turnover();
    test_fork(aicpu);
    free_thread(aicpu);
    free_thread(cpu);

    test_ring();
    test_task_cache();
    test_bad_input();
    return tap_done();
}
