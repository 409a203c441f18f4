/* Host functions, and callbacks on a subscribed thread. */
#include "support.h"

#include <semaphore.h>

typedef struct sighting {
    const char *byte;
    char seen;
    pthread_t thread;
} sighting;

static void look(void *argument)
{
    sighting *s = argument;

    usleep(2000); /* a task that wrongly overtakes this has time to */
    s->seen = *s->byte;
    s->thread = pthread_self();
}

static void block(void *semaphore)
{
    sem_wait(semaphore);
}

static void unblock(void *semaphore)
{
    sem_post(semaphore);
}

static void synchronize_default(void *result)
{
    *(aclError *)result = aclrtSynchronizeStream(NULL);
}

static void test_host_functions(void)
{
    aclrtStream stream = new_stream(), other = new_stream();
    char *byte = new_memory(1);
    sighting s = {.byte = byte};

    MUST(aclrtMemsetAsync(byte, 1, 1, 1, stream));
    MUST(aclrtLaunchHostFunc(stream, look, &s));
    MUST(aclrtMemsetAsync(byte, 1, 2, 1, stream));
    MUST(aclrtSynchronizeStream(stream));
    tap_ok(s.seen == 1 && *byte == 2, "a host function runs in stream order");
    tap_ok(!pthread_equal(s.thread, pthread_self()), "on a thread of the library");

    static sem_t semaphore;
    sem_init(&semaphore, 0, 0);
    MUST(aclrtLaunchHostFunc(stream, block, &semaphore));
    tap_is(aclrtSynchronizeStreamWithTimeout(stream, 1), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT,
           "one that blocks holds its stream");
    MUST(aclrtLaunchHostFunc(other, unblock, &semaphore));
    tap_is(aclrtSynchronizeStream(stream), ACL_SUCCESS, "but not another stream's function");

    aclError result = 0;
    MUST(aclrtLaunchHostFunc(NULL, synchronize_default, &result));
    MUST(aclrtSynchronizeStream(NULL));
    tap_is(result, ACL_ERROR_RT_NO_PERMISSION, "one that waits for its own stream gets an error");
    tap_is(aclrtLaunchHostFunc(stream, NULL, NULL), ACL_ERROR_INVALID_PARAM, "NULL is no function");
}

static void test_subscriber(void)
{
    const uint64_t self = (uint64_t)pthread_self();
    aclrtStream stream = new_stream();
    char *byte = new_memory(1);
    sighting s = {.byte = byte};

    tap_is(aclrtLaunchCallback(look, &s, ACL_CALLBACK_BLOCK, stream), ACL_ERROR_RT_STREAM_NO_CB_REG,
           "a callback needs a subscriber");
    tap_is(aclrtProcessReport(1), ACL_ERROR_RT_THREAD_SUBSCRIBE, "and serving a subscription");
    MUST(aclrtSubscribeReport(self, stream));
    tap_is(aclrtSubscribeReport(self + 1, stream), ACL_ERROR_RT_STREAM_SUBSCRIBE,
           "a stream has one subscriber");
    tap_is(aclrtProcessReport(1), ACL_ERROR_RT_REPORT_TIMEOUT, "serving nothing times out");

    MUST(aclrtMemsetAsync(byte, 1, 1, 1, stream));
    MUST(aclrtLaunchCallback(look, &s, ACL_CALLBACK_BLOCK, stream));
    MUST(aclrtMemsetAsync(byte, 1, 2, 1, stream));
    MUST(aclrtProcessReport(-1));
    MUST(aclrtSynchronizeStream(stream));
    tap_ok(s.seen == 1 && *byte == 2, "a blocking callback holds later tasks");
    tap_ok(pthread_equal(s.thread, pthread_self()), "it runs on the subscriber");

    MUST(aclrtLaunchCallback(look, &s, ACL_CALLBACK_NO_BLOCK, stream));
    MUST(aclrtMemsetAsync(byte, 1, 3, 1, stream));
    MUST(aclrtSynchronizeStream(stream));
    MUST(aclrtProcessReport(-1));
    tap_is(s.seen, 3, "one that does not block lets them pass");

    MUST(aclrtLaunchCallback(look, &s, ACL_CALLBACK_BLOCK, stream));
    tap_is(aclrtUnSubscribeReport(self + 1, stream), ACL_ERROR_RT_STREAM_SUBSCRIBE,
           "only the subscriber can be unsubscribed");
    MUST(aclrtUnSubscribeReport(self, stream));
    tap_is(aclrtSynchronizeStream(stream), ACL_ERROR_RT_STREAM_NO_CB_REG,
           "a callback that loses its subscriber fails, and does not hang");
}

static void *serve_once(void *unused)
{
    while (aclrtProcessReport(-1) != ACL_SUCCESS)
        continue;
    return unused;
}

static void test_ended_subscriber(void)
{
    aclrtStream stream = new_stream();
    sighting s = {.byte = ""};

    for (int round = 0; round < 2; round++) {
        const pthread_t thread = start_thread(serve_once, NULL);

        tap_is(aclrtSubscribeReport((uint64_t)thread, stream), ACL_SUCCESS,
               "a stream with no live subscriber takes one");
        MUST(aclrtLaunchCallback(look, &s, ACL_CALLBACK_BLOCK, stream));
        MUST(aclrtLaunchCallback(look, &s, ACL_CALLBACK_BLOCK, stream));
        tap_is(aclrtSynchronizeStream(stream), ACL_ERROR_RT_STREAM_NO_CB_REG,
               "a callback fails if that thread ends");
        MUST(pthread_join(thread, NULL));
        MUST(aclrtLaunchCallback(look, &s, ACL_CALLBACK_BLOCK, stream));
        tap_is(aclrtSynchronizeStream(stream), ACL_ERROR_RT_STREAM_NO_CB_REG, "or has ended");
        if (round == 1)
            tap_is(aclrtUnSubscribeReport((uint64_t)thread, stream), ACL_SUCCESS,
                   "which can still be unsubscribed");
    }
}

static void count(void *calls)
{
    ++*(int *)calls;
}

static void test_two_subscribers(void)
{
    const uint64_t self = (uint64_t)pthread_self();
    aclrtStream own = new_stream(), idle = new_stream();
    int own_calls = 0, idle_calls = 0;

    MUST(aclrtSubscribeReport(self + 1, idle));
    MUST(aclrtSubscribeReport(self, own));
    MUST(aclrtLaunchCallback(count, &idle_calls, ACL_CALLBACK_NO_BLOCK, idle));
    MUST(aclrtSynchronizeStream(idle));
    for (int i = 0; i < 2; i++)
        MUST(aclrtLaunchCallback(count, &own_calls, ACL_CALLBACK_NO_BLOCK, own));
    MUST(aclrtSynchronizeStream(own));
    MUST(aclrtProcessReport(-1));
    tap_ok(own_calls == 1 && idle_calls == 0, "a subscriber passes over another's callbacks");
    MUST(aclrtUnSubscribeReport(self + 1, idle));
    tap_ok(aclrtProcessReport(1) == ACL_SUCCESS && own_calls == 2 && idle_calls == 0,
           "and keeps its own when the other leaves");

    MUST(aclrtLaunchCallback(count, &own_calls, ACL_CALLBACK_BLOCK, own));
    MUST(aclrtSynchronizeStreamWithTimeout(own, 5) != ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
    MUST(aclrtStreamAbort(own));
    tap_ok(aclrtProcessReport(1) == ACL_ERROR_RT_REPORT_TIMEOUT && own_calls == 2,
           "a callback that is aborted before it has begun never runs");
    MUST(aclrtUnSubscribeReport(self, own));
}

static void test_replayed_callback(void)
{
    const uint64_t self = (uint64_t)pthread_self();
    aclrtStream captor = new_stream(), player = new_stream();
    aclmdlRI graph;
    int calls = 0;

    MUST(aclrtSubscribeReport(self, captor));
    MUST(aclmdlRICaptureBegin(captor, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    MUST(aclrtLaunchCallback(count, &calls, ACL_CALLBACK_NO_BLOCK, captor));
    MUST(aclmdlRICaptureEnd(captor, &graph));
    MUST(aclmdlRIExecute(graph, -1));
    tap_ok(aclrtProcessReport(1) == ACL_SUCCESS && calls == 1,
           "a replay's callback goes to the subscriber of the stream that captured it");

    MUST(aclrtUnSubscribeReport(self, captor));
    MUST(aclrtSubscribeReport(self, player));
    MUST(aclmdlRIExecuteAsync(graph, player));
    MUST(aclrtSynchronizeStream(player));
    tap_ok(aclrtProcessReport(1) == ACL_SUCCESS && calls == 2,
           "or else of the one that replays it");
    tap_is(aclmdlRIExecute(graph, -1), ACL_ERROR_RT_STREAM_NO_CB_REG, "with neither, it fails");
    MUST(aclrtUnSubscribeReport(self, player));
    MUST(aclmdlRIDestroy(graph));
}

int main(void)
{
    end_if_stuck();
    test_host_functions();
    test_subscriber();
    test_ended_subscriber();
    test_two_subscribers();
    test_replayed_callback();
    return tap_done();
}
