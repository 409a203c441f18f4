/* A thread's ring: batches, and what happens when it is full. */
#include "queues.h"

/* As docs/hcomm.md has them. */
enum { ROOM = 4095, BATCH = 128 };

static void add_many(ThreadHandle thread, int32_t *counter, int count)
{
    for (int i = 0; i < count; i++)
        MUST(add_one(thread, counter));
}

/* A stream knows only the tasks that have been launched. */
static int32_t launched(ThreadHandle thread, const int32_t *counter)
{
    MUST(aclrtSynchronizeStream(stream_of(thread)));
    return *counter;
}

static void test_batches(ThreadHandle one, ThreadHandle other)
{
    int32_t counter = 0, others = 0;

    MUST(HcommBatchModeStart("tag"));
    add_many(other, &others, 1);
    add_many(one, &counter, BATCH - 1);
    tap_is(launched(one, &counter), 0, "a batch holds tasks back");
    add_many(one, &counter, 2);
    tap_is(launched(one, &counter), BATCH, "until %d have gathered", BATCH);
    tap_fails(HcommBatchModeStart("tag"), HCCL_E_PARA, "nest", "batches do not nest");
    tap_fails(HcommBatchModeEnd("other"), HCCL_E_PARA, "other", "another tag does not end one");
    MUST(HcommThreadNotifyWaitOnThread(one, 0, 0));
    tap_ok(HcommBatchModeEnd("tag") == 0 && is_held(one), "the end does not wait");
    MUST(HcommThreadNotifyRecordOnThread(other, one, 0));
    tap_ok(launched(one, &counter) == BATCH + 1 && launched(other, &others) == 1,
           "it launches the rest, on every thread");
    tap_fails(HcommBatchModeEnd("tag"), HCCL_E_PARA, "Start", "a batch ends once");

    MUST(HcommBatchModeStart(NULL));
    add_many(other, &others, 1);
    tap_ok(join(other) == 0 && others == 2, "a join launches what is held back");
    tap_is(HcommBatchModeEnd(""), 0, "NULL and \"\" are one tag");
}

static void test_full(ThreadHandle one, ThreadHandle other)
{
    int32_t counter = 0, result = 0;
    int taken = 1;

    MUST(HcommThreadResAcquireTimeOut(1));
    MUST(HcommThreadNotifyWaitOnThread(one, 0, 0));
    while (taken <= 2 * ROOM && (result = add_one(one, &counter)) == 0)
        taken++;
    tap_fails(result, HCCL_E_TIMEOUT, "HcommThreadResAcquireTimeOut", "a full ring times out");
    tap_is(taken, ROOM, "it holds %d tasks", ROOM);
    MUST(HcommThreadResAcquireTimeOut(PATIENCE));

    MUST(HcommThreadNotifyRecordOnThread(other, one, 0));
    MUST(join(one));
    tap_is(counter, ROOM, "the task that timed out stays pending, and runs later");
}

static void test_full_in_batch(ThreadHandle one, ThreadHandle other)
{
    int32_t counter = 0;

    MUST(HcommBatchModeStart(NULL));
    MUST(HcommThreadNotifyRecordOnThread(other, one, 0));
    MUST(HcommThreadNotifyWaitOnThread(one, 0, 0));
    add_many(one, &counter, 3 * ROOM);
    MUST(HcommBatchModeEnd(NULL));
    tap_is(launched(one, &counter), 3LL * ROOM,
           "a full ring gets the record that the batch holds back on another thread");
}

typedef struct producer {
    ThreadHandle thread;
    int32_t *counter;
    bool in_batch;
    int32_t result;
} producer;

static void *produce(void *argument)
{
    producer *p = argument;

    if (p->in_batch)
        MUST(HcommBatchModeStart(NULL));
    for (int i = 0; i < 2 * ROOM && !p->result; i++)
        p->result = add_one(p->thread, p->counter);
    if (p->in_batch)
        MUST(HcommBatchModeEnd(NULL));
    return NULL;
}

static void test_producers(ThreadHandle thread)
{
    int32_t counter = 0;
    producer producers[] = {{thread, &counter, true, 0}, {thread, &counter, false, 0}};
    const pthread_t helper = start_thread(produce, &producers[0]);

    produce(&producers[1]);
    MUST(pthread_join(helper, NULL));
    tap_is(launched(thread, &counter), 4LL * ROOM, "two producers share a ring and lose nothing");
}

static void test_freed_while_full(void)
{
    int32_t counter = 0;
    producer p = {new_thread(COMM_ENGINE_AICPU_TS), &counter, false, 0};

    MUST(HcommThreadNotifyWaitOnThread(p.thread, 0, 0));
    add_many(p.thread, &counter, ROOM - 1);
    const pthread_t helper = start_thread(produce, &p);
    usleep(10000); /* the result is the same if it has not begun to wait */
    free_thread(p.thread);
    MUST(pthread_join(helper, NULL));
    tap_ok(p.result == HCCL_E_PARA && counter == 0,
           "freeing a thread ends the wait for room in it");
}

void test_ring(void)
{
    const ThreadHandle aicpu = new_thread(COMM_ENGINE_AICPU_TS),
                       cpu = new_thread(COMM_ENGINE_CPU_TS);

    test_batches(aicpu, cpu);
    test_full(aicpu, cpu);
    test_full_in_batch(aicpu, cpu);
    test_full_in_batch(cpu, aicpu);
    test_producers(aicpu);
    test_freed_while_full();
    free_thread(aicpu);
    free_thread(cpu);
}
