/* Streams that many threads use at once, and streams that no thread attends. */
#include "gate.h"

#include <sys/wait.h>

enum { THREADS = 4, ROUNDS = 300, BYTES = 5000 };

static atomic_int mistakes, refusals;
static pthread_barrier_t together;
static aclrtStream common_stream;
static aclrtEvent common_event;

static void run_threads(void *(*run)(void *))
{
    pthread_t threads[THREADS];
    int numbers[THREADS];

    mistakes = 0;
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = i;
        threads[i] = start_thread(run, &numbers[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* Fills on one stream and copies on another, with everything made anew. */
static bool relay(unsigned char value)
{
    aclrtStream producer = new_stream(), consumer = new_stream();
    aclrtEvent filled = new_event();
    char *from = new_memory(BYTES), *to = new_memory(BYTES);
    gate ahead = {0};

    gate_queue(&ahead, producer);
    MUST(aclrtMemsetAsync(from, BYTES, value, BYTES, producer));
    MUST(aclrtRecordEvent(filled, producer));
    MUST(aclrtStreamWaitEvent(consumer, filled));
    MUST(aclrtDestroyEvent(filled));
    MUST(aclrtMemcpyAsync(to, BYTES, from, BYTES, ACL_MEMCPY_DEFAULT, consumer));
    gate_open(&ahead);
    MUST(aclrtSynchronizeStream(consumer));

    const bool arrived = is_filled(to, value, BYTES);
    MUST(aclrtDestroyStream(producer));
    MUST(aclrtDestroyStream(consumer));
    MUST(aclrtFree(from));
    MUST(aclrtFree(to));
    return arrived;
}

static void *relay_often(void *number)
{
    for (int round = 0; round < ROUNDS; round++) {
        mistakes += !relay((unsigned char)(1 + *(int *)number + round % 50 * THREADS));
        MUST(aclrtSynchronizeDevice());
    }
    return NULL;
}

static void *share_stream_and_event(void *unused)
{
    int *cell = new_memory(sizeof *cell);

    for (int round = 1; round <= ROUNDS; round++) {
        MUST(aclrtMemcpyAsync(cell, sizeof *cell, &round, sizeof round, ACL_MEMCPY_HOST_TO_DEVICE,
                              common_stream));
        MUST(aclrtRecordEvent(common_event, common_stream));
        MUST(aclrtStreamWaitEvent(NULL, common_event));
        MUST(aclrtResetEvent(common_event, NULL));
        MUST(aclrtSynchronizeEvent(common_event));
        MUST(aclrtSynchronizeStream(common_stream));
        mistakes += *cell != round;
    }
    return unused;
}

static void *destroy_common(void *unused)
{
    pthread_barrier_wait(&together);
    refusals += aclrtDestroyStream(common_stream) == ACL_ERROR_RT_INVALID_HANDLE;
    refusals += aclrtDestroyEvent(common_event) == ACL_ERROR_RT_INVALID_HANDLE;
    return unused;
}

/* It returns only if the progress thread runs both streams. */
static bool finishes_unattended(void)
{
    aclrtStream producer = new_stream(), consumer = new_stream();
    aclrtEvent filled = new_event();
    char *cell = new_memory(1);
    gate first = {0}, last = {.open = true};

    gate_queue(&first, producer);
    MUST(aclrtMemsetAsync(cell, 1, 42, 1, producer));
    MUST(aclrtRecordEvent(filled, producer));
    MUST(aclrtStreamWaitEvent(consumer, filled));
    gate_queue(&last, consumer);
    gate_open(&first);
    await(&last.passed);
    return *cell == 42;
}

static void test_forked_child(void)
{
    const char *promise = "a forked child's unattended work finishes too";
#ifdef __SANITIZE_THREAD__
    tap_skip(promise, "ThreadSanitizer allows no new thread after a fork");
#else
    const pid_t child = fork();
    int status;

    if (child == 0) {
        end_if_stuck();
        _exit(!finishes_unattended());
    }
    tap_ok(waitpid(child, &status, 0) == child && status == 0, "%s", promise);
#endif
}

int main(void)
{
    end_if_stuck();
    common_stream = new_stream();
    common_event = new_event();
    MUST(pthread_barrier_init(&together, NULL, THREADS));

    tap_ok(finishes_unattended(), "work finishes though no thread waits for it");
    usleep(200000); /* lets the progress thread park */
    test_forked_child();
    tap_ok(finishes_unattended(), "work that comes after a pause finishes too");

    run_threads(relay_often);
    tap_is(mistakes, 0, "threads make, use and destroy streams, events and memory at once");
    run_threads(share_stream_and_event);
    tap_is(mistakes, 0, "threads share a stream and an event");
    run_threads(destroy_common);
    tap_is(refusals, 2LL * (THREADS - 1), "of threads that destroy one handle, only one succeeds");
    return tap_done();
}
