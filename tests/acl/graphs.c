/* Capture and replay of ACL's own tasks. tests/hccl/replays.c has the operators. */
#include "support.h"

#include <semaphore.h>
#include <string.h>
#include <sys/wait.h>

#define GLOBAL ACL_MODEL_RI_CAPTURE_MODE_GLOBAL
#define THREAD_LOCAL ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL
#define RELAXED ACL_MODEL_RI_CAPTURE_MODE_RELAXED
#define BANNED ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT

static void increment(void *byte)
{
    ++*(char *)byte;
}

static void copy_byte(char *to, const char *from, aclrtStream stream)
{
    MUST(aclrtMemcpyAsync(to, 1, from, 1, ACL_MEMCPY_DEVICE_TO_DEVICE, stream));
}

static aclmdlRI end(aclrtStream stream)
{
    aclmdlRI graph;
    MUST(aclmdlRICaptureEnd(stream, &graph));
    return graph;
}

static aclmdlRICaptureStatus status_of(aclrtStream stream)
{
    aclmdlRICaptureStatus status;
    MUST(aclmdlRICaptureGetInfo(stream, &status, NULL));
    return status;
}

static void follow(aclrtStream later, aclrtStream earlier)
{
    aclrtEvent event = new_event();

    MUST(aclrtRecordEvent(event, earlier));
    MUST(aclrtStreamWaitEvent(later, event));
    MUST(aclrtDestroyEvent(event));
}

static void test_replay(void)
{
    aclrtStream stream = new_stream();
    char *bytes = new_memory(4);

    MUST(aclmdlRICaptureBegin(stream, GLOBAL));
    tap_is(status_of(stream), ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE, "a capture is active");
    MUST(aclrtLaunchHostFunc(stream, increment, bytes));
    copy_byte(bytes + 1, bytes, stream);
    MUST(aclrtMemsetAsync(bytes + 2, 1, 9, 1, stream));
    aclmdlRI graph = end(stream);
    tap_is(status_of(stream), ACL_MODEL_RI_CAPTURE_STATUS_NONE, "until its end");
    MUST(aclrtSynchronizeStream(stream));
    tap_ok(is_filled(bytes, 0, 4), "it runs nothing");

    bytes[0] = 10;
    MUST(aclmdlRIExecute(graph, -1));
    tap_ok(bytes[1] == 11 && bytes[2] == 9, "a replay runs its tasks in order, on today's data");

    MUST(aclmdlRICaptureBegin(stream, GLOBAL));
    MUST(aclmdlRIExecuteAsync(graph, stream));
    MUST(aclmdlRIExecuteAsync(graph, stream));
    aclmdlRI twice = end(stream);
    MUST(aclmdlRIExecute(twice, -1));
    tap_is(bytes[1], 13, "replays can be captured");

    for (int i = 0; i < 50; i++)
        MUST(aclmdlRIExecuteAsync(graph, NULL));
    MUST(aclmdlRIDestroyRegisterCallback(graph, increment, bytes + 1));
    MUST(aclmdlRIDestroy(graph));
    tap_is(bytes[1], 64, "a graph's callback runs at its destruction, after the queued replays");
    tap_is(aclmdlRIExecute(graph, -1), ACL_ERROR_RT_INVALID_HANDLE, "the graph is then gone");
    tap_is(aclmdlRIExecute(twice, -1), ACL_ERROR_RT_PARAM_INVALID, "also for one that holds it");
    MUST(aclmdlRIDestroy(twice));
}

/* The origin waits for a notify that only the other branch records, so they must run abreast. */
static void test_branches(void)
{
    aclrtStream origin = new_stream(), side = new_stream();
    char *bytes = new_memory(3);
    aclrtNotify notify;
    aclmdlRI graph;

    MUST(aclrtCreateNotify(&notify, ACL_NOTIFY_DEFAULT));
    MUST(aclmdlRICaptureBegin(origin, GLOBAL));
    MUST(aclrtLaunchHostFunc(origin, increment, bytes));
    follow(side, origin);
    MUST(aclrtWaitAndResetNotify(notify, origin, 0));
    MUST(aclrtRecordNotify(notify, side));
    copy_byte(bytes + 1, bytes, side);
    MUST(aclrtLaunchHostFunc(side, increment, bytes + 1));
    follow(origin, side);
    copy_byte(bytes + 2, bytes + 1, origin);
    tap_is(aclmdlRICaptureEnd(side, &graph), ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED,
           "a stream that has joined cannot end the capture");
    graph = end(origin);
    MUST(aclmdlRIExecute(graph, -1));
    MUST(aclmdlRIExecute(graph, -1));
    tap_is(bytes[2], 3, "branches fork, run side by side and join");
    MUST(aclmdlRIDestroy(graph));

    MUST(aclmdlRICaptureBegin(origin, GLOBAL));
    follow(side, origin);
    tap_is(aclmdlRICaptureEnd(origin, &graph), ACL_ERROR_RT_STREAM_UNJOINED, "a branch must join");
    tap_is(status_of(side), ACL_MODEL_RI_CAPTURE_STATUS_NONE, "the failed end frees the streams");

    MUST(aclmdlRICaptureBegin(origin, GLOBAL));
    follow(side, origin);
    MUST(aclrtDestroyStream(side));
    tap_is(status_of(origin), ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED, "losing one spoils it");
    tap_is(aclmdlRICaptureEnd(origin, &graph), ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED,
           "and there is no graph");
}

static void test_misuse(void)
{
    aclrtStream stream = new_stream(), rival = new_stream();
    aclrtEvent event = new_event();
    aclmdlRICaptureStatus status;
    aclmdlRI graph;

    tap_is(aclmdlRICaptureEnd(stream, &graph), ACL_ERROR_RT_STREAM_NOT_CAPTURED,
           "an end needs a beginning");
    tap_is(aclmdlRICaptureBegin(NULL, GLOBAL), ACL_ERROR_INVALID_PARAM,
           "a default stream cannot capture");
    MUST(aclmdlRICaptureBegin(stream, GLOBAL));
    MUST(aclrtRecordEvent(event, stream));
    MUST(aclmdlRICaptureGetInfo(stream, &status, &graph));
    tap_is(aclmdlRICaptureBegin(stream, GLOBAL), ACL_ERROR_RT_STREAM_CAPTURED,
           "a capturing stream cannot begin again");
    tap_is(aclrtSynchronizeStream(stream), ACL_ERROR_RT_STREAM_CAPTURED, "or be synchronized");
    tap_is(aclrtSynchronizeEvent(event), ACL_ERROR_RT_EVENT_CAPTURED, "nor can its event");
    tap_is(aclmdlRIExecute(graph, -1), ACL_ERROR_RT_MODEL_CAPTURED, "its graph cannot run yet");
    tap_is(aclrtStreamWaitEvent(NULL, event), ACL_ERROR_RT_STREAM_CAPTURE_IMPLICIT,
           "a default stream cannot join");
    MUST(aclmdlRICaptureBegin(rival, GLOBAL));
    tap_is(aclrtStreamWaitEvent(rival, event), ACL_ERROR_RT_CAPTURE_DEPENDENCY,
           "nor can another capture");
    MUST(aclrtDestroyStream(rival));
    tap_ok(end(stream) == graph, "none of this harms the capture");

    uint64_t time;
    MUST(aclmdlRIExecute(graph, -1));
    tap_is(aclrtEventGetTimestamp(event, &time), ACL_SUCCESS, "a replay records the event");
    MUST(aclmdlRIDestroy(graph));
}

static aclError fill(void)
{
    char byte;
    return aclrtMemset(&byte, 1, 0, 1);
}

static void *fill_elsewhere(void *result)
{
    *(aclError *)result = fill();
    return NULL;
}

static void test_mode(aclmdlRICaptureMode mode, aclError here, aclError elsewhere)
{
    aclrtStream stream = new_stream();
    aclmdlRICaptureMode own = RELAXED;
    char *device = new_memory(1);
    aclError result;

    MUST(aclmdlRICaptureBegin(stream, mode));
    tap_is(fill(), here, "mode %d rules on a fill in the capturing thread", mode);
    tap_is(aclrtMemcpyAsync(device, 1, "x", 1, ACL_MEMCPY_HOST_TO_DEVICE, stream), here,
           "and on a copy of ordinary memory");
    MUST(pthread_join(start_thread(fill_elsewhere, &result), NULL));
    tap_is(result, elsewhere, "and on a fill in another thread");
    MUST(aclmdlRICaptureThreadExchangeMode(&own));
    tap_ok(own == GLOBAL && fill() == ACL_SUCCESS, "a relaxed thread is exempt");
    MUST(aclmdlRICaptureThreadExchangeMode(&own));
    MUST(aclmdlRIDestroy(end(stream)));
}

static void test_description(void)
{
    aclrtStream stream = new_stream();
    char text[1024] = "?", path[] = "acl-graph-XXXXXX";
    const int fd = mkstemp(path);

    MUST(aclmdlRICaptureBegin(stream, GLOBAL));
    MUST(aclrtMemsetAsync(new_memory(1), 1, 1, 1, stream));
    aclmdlRI graph = end(stream);
    tap_ok(!aclmdlRIGetName(graph, 1, text) && !*text, "a graph has an empty name at first");
    MUST(aclmdlRISetName(graph, "step"));
    tap_ok(!aclmdlRIGetName(graph, 5, text) && !strcmp(text, "step"), "it keeps the one given");
    tap_is(aclmdlRIGetName(graph, 4, text), ACL_ERROR_INVALID_PARAM, "which needs room");

    MUST(aclmdlRIDebugJsonPrint(graph, path, 0));
    MUST(read(fd, text, sizeof text - 1) <= 0);
    close(fd);
    unlink(path);
    tap_contains(text, "\"task\": \"fill\"", "its JSON lists its tasks");
    tap_is(aclmdlRIDebugJsonPrint(graph, ".", 0), ACL_ERROR_INVALID_FILE, "a folder is no file");
    MUST(aclmdlRIDestroy(graph));
}

static void block(void *semaphore)
{
    sem_wait(semaphore);
}

static void test_fork(void)
{
    aclrtStream stream = new_stream();
    aclrtEvent event = new_event();
    static sem_t semaphore;
    char farewells = 0;
    int status;

    sem_init(&semaphore, 0, 0);
    MUST(aclmdlRICaptureBegin(stream, GLOBAL));
    MUST(aclrtLaunchHostFunc(stream, block, &semaphore));
    MUST(aclrtRecordEvent(event, stream));
    aclmdlRI graph = end(stream);
    MUST(aclmdlRIDestroyRegisterCallback(graph, increment, &farewells));
    MUST(aclmdlRIExecuteAsync(graph, stream));

    const pid_t child = fork();
    if (child == 0) {
        end_if_stuck();
        _exit(!aclrtSynchronizeEvent(event) || aclmdlRIDestroy(graph) || farewells != 1);
    }
    tap_ok(waitpid(child, &status, 0) == child && status == 0,
           "a forked child waits for no replay or record that its parent has queued");
    sem_post(&semaphore);
    tap_is(aclrtSynchronizeEvent(event), ACL_SUCCESS, "the parent's go on");
    MUST(aclmdlRIDestroy(graph));
}

static void test_timeout(void)
{
    aclrtStream stream = new_stream();
    static sem_t semaphore;
    char runs = 0;

    sem_init(&semaphore, 0, 0);
    MUST(aclmdlRICaptureBegin(stream, GLOBAL));
    MUST(aclrtLaunchHostFunc(stream, block, &semaphore));
    MUST(aclrtLaunchHostFunc(stream, increment, &runs));
    aclmdlRI graph = end(stream);
    tap_is(aclmdlRIExecute(graph, 1), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, "a replay can time out");
    sem_post(&semaphore);
    MUST(aclrtSynchronizeDevice());
    tap_is(runs, 1, "it runs on, and the device waits for it");

    MUST(aclmdlRIExecute(graph, 1) != ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
    MUST(aclmdlRIDestroy(graph));
    sem_post(&semaphore);
    MUST(aclrtSynchronizeDevice());
    tap_is(runs, 1, "unless its graph is destroyed");
}

static void *end_capture(void *stream)
{
    aclmdlRI graph;
    const aclError error = aclmdlRICaptureEnd(stream, &graph);

    return (void *)(intptr_t)(error ? error : aclmdlRIDestroy(graph));
}

static aclError end_elsewhere(aclrtStream stream)
{
    void *error;

    MUST(pthread_join(start_thread(end_capture, stream), &error));
    return (aclError)(intptr_t)error;
}

static void test_foreign_end(void)
{
    aclrtStream stream = new_stream(), other = new_stream();

    MUST(aclmdlRICaptureBegin(stream, THREAD_LOCAL));
    MUST(aclmdlRICaptureBegin(other, RELAXED));
    tap_is(end_elsewhere(stream), BANNED, "another thread cannot end a capture");
    MUST(aclmdlRIDestroy(end(stream)));
    tap_is(end_elsewhere(other), ACL_SUCCESS, "unless that is relaxed");
}

int main(void)
{
    end_if_stuck();
    test_replay();
    test_branches();
    test_misuse();
    test_mode(GLOBAL, BANNED, BANNED);
    test_mode(THREAD_LOCAL, BANNED, ACL_SUCCESS);
    test_mode(RELAXED, ACL_SUCCESS, ACL_SUCCESS);
    test_description();
    test_fork();
    test_timeout();
    test_foreign_end();
    return tap_done();
}
