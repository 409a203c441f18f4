/* Streams: order, waiting, failures, aborts and destruction. */
#include "base/array.h"
#include "gate.h"

static aclrtStreamStatus status_of(aclrtStream stream)
{
    aclrtStreamStatus status;
    MUST(aclrtStreamQuery(stream, &status));
    return status;
}

static void test_waiting(aclrtStream stream, const char *name)
{
    aclrtStream other = new_stream();
    gate ahead = {0};

    tap_is(status_of(stream), ACL_STREAM_STATUS_COMPLETE, "%s starts complete", name);
    gate_queue(&ahead, stream);
    tap_is(status_of(stream), ACL_STREAM_STATUS_NOT_READY, "it is not ready while a task is held");
    tap_is(aclrtSynchronizeStreamWithTimeout(stream, 0), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT,
           "a timeout of 0 only looks");
    tap_is(aclrtSynchronizeStreamWithTimeout(stream, 5), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT,
           "a longer one expires");
    tap_is(aclrtSynchronizeStream(other), ACL_SUCCESS, "another stream is not held");
    gate_open(&ahead);
    tap_ok(aclrtSynchronizeStreamWithTimeout(stream, -1) == ACL_SUCCESS && ahead.passed,
           "the task goes on after the timeouts");
    tap_is(status_of(stream), ACL_STREAM_STATUS_COMPLETE, "the stream is complete again");
}

/* Each copy hands a byte on to the next cell, so the last gets it only if all run in order. */
static void test_long_queue(void)
{
    enum { TASKS = 1000 };
    aclrtStream stream = new_stream();
    char *cells = new_memory(TASKS + 1);
    gate ahead = {0};

    MUST(aclrtMemsetAsync(cells, 1, 42, 1, stream));
    gate_queue(&ahead, stream);
    for (int i = 0; i < TASKS; i++)
        MUST(aclrtMemcpyAsync(&cells[i + 1], 1, &cells[i], 1, ACL_MEMCPY_DEFAULT, stream));
    gate_open(&ahead);
    MUST(aclrtSynchronizeStream(stream));
    tap_is(cells[TASKS], 42, "a queue keeps its order as it grows");
}

static void test_codes(void)
{
    static const struct {
        tutti_status status;
        aclError code;
    } cases[] = {
        {HCCL_E_TIMEOUT, ACL_ERROR_RT_TASK_TIMEOUT},
        {HCCL_E_PARA, ACL_ERROR_RT_PARAM_INVALID},
        {HCCL_E_OOM, ACL_ERROR_RT_MEMORY_ALLOCATION},
        {HCCL_E_NOT_SUPPORT, ACL_ERROR_RT_FEATURE_NOT_SUPPORT},
        {HCCL_E_NETWORK, ACL_ERROR_RT_LINK_ERROR},
        {HCCL_E_REMOTE, ACL_ERROR_RT_SUSPECT_REMOTE_ERROR},
        {HCCL_E_INTERNAL, ACL_ERROR_RT_INTERNAL_ERROR},
    };

    for (size_t i = 0; i < TUTTI_COUNT(cases); i++) {
        queue_failure(NULL, cases[i].status);
        tap_is(aclrtSynchronizeStream(NULL), cases[i].code, "a task's failure %d becomes %d",
               cases[i].status, cases[i].code);
    }
}

static void test_going_on(void)
{
    aclrtStream stream = new_stream();
    gate failing = {.status = HCCL_E_TIMEOUT}, later = {.open = true};

    gate_queue(&failing, stream);
    queue_failure(stream, HCCL_E_PARA);
    gate_queue(&later, stream);
    aclrtSetDevice(-1); /* leaves another message in this thread */
    gate_open(&failing);
    await(&later.passed);
    tap_is(aclrtSynchronizeStream(stream), ACL_ERROR_RT_TASK_TIMEOUT,
           "later tasks run after a failure, and the first failure is returned");
    tap_contains(aclGetRecentErrMsg(), GATE_MESSAGE,
                 "its message comes from the thread that ran it");
    tap_is(aclrtSynchronizeStream(stream), ACL_SUCCESS, "it is returned once");
}

static void test_stopping(void)
{
    const aclError code = ACL_ERROR_RT_TASK_TIMEOUT;
    aclrtStream stream = new_stream();
    char *byte = new_memory(1);
    gate failing = {.status = HCCL_E_TIMEOUT}, later = {.open = true};

    MUST(aclrtSetStreamFailureMode(stream, ACL_STOP_ON_FAILURE));
    gate_queue(&failing, stream);
    gate_queue(&later, stream);
    gate_open(&failing);
    tap_is(aclrtSynchronizeStream(stream), code, "a stream that stops returns its failure");
    tap_ok(later.cancelled && !later.passed, "it discards the queued tasks");
    tap_is(aclrtMemsetAsync(byte, 1, 1, 1, stream), code, "it refuses a fill");
    tap_is(aclrtMemcpyAsync(byte, 1, "x", 1, ACL_MEMCPY_HOST_TO_DEVICE, stream), code,
           "and a copy");
    tap_is(aclrtRecordEvent(new_event(), stream), code, "and a record");
    tap_is(aclrtSynchronizeStream(stream), code, "it keeps its failure");
    MUST(aclrtDestroyStream(stream));

    stream = new_stream();
    queue_failure(stream, HCCL_E_PARA);
    MUST(aclrtMemsetAsync(byte, 1, 1, 1, stream));
    tap_is(aclrtSynchronizeStream(stream), ACL_ERROR_RT_PARAM_INVALID,
           "the stream that takes its place inherits neither mode nor failure");
}

typedef struct call {
    aclError (*function)(aclrtStream);
    aclrtStream stream;
    aclError result;
    gate ahead;
    pthread_t thread;
} call;

static void *make_call(void *argument)
{
    call *blocked = argument;
    gate_watch();
    blocked->result = blocked->function(blocked->stream);
    return NULL;
}

/* Returns once another thread is inside the function, waiting at the gate of a new stream. */
static void block_in(call *blocked, aclError (*function)(aclrtStream))
{
    *blocked = (call){.function = function, .stream = new_stream()};
    gate_queue(&blocked->ahead, blocked->stream);
    blocked->thread = start_thread(make_call, blocked);
    await(&blocked->ahead.watched);
}

static aclError result_of(call *blocked)
{
    pthread_join(blocked->thread, NULL);
    return blocked->result;
}

static void test_endings(void)
{
    gate later = {.open = true};
    call blocked;

    block_in(&blocked, aclrtSynchronizeStream);
    MUST(aclrtStreamAbort(blocked.stream));
    tap_is(result_of(&blocked), ACL_ERROR_RT_STREAM_ABORT, "an abort ends another thread's wait");
    tap_ok(blocked.ahead.cancelled, "it cancels the task");
    gate_queue(&later, blocked.stream);
    tap_ok(aclrtSynchronizeStream(blocked.stream) == ACL_SUCCESS && later.passed,
           "the stream works afterwards");

    block_in(&blocked, aclrtSynchronizeStream);
    MUST(aclrtDestroyStreamForce(blocked.stream));
    tap_is(result_of(&blocked), ACL_ERROR_RT_STREAM_ABORT, "so does destruction by force");

    block_in(&blocked, aclrtDestroyStream);
    gate_open(&blocked.ahead);
    tap_ok(result_of(&blocked) == ACL_SUCCESS && blocked.ahead.passed,
           "plain destruction waits for the tasks");
}

static void test_ids(void)
{
    aclrtStream configured;
    int32_t first, second;

    MUST(aclrtCreateStreamWithConfig(&configured, 7, ACL_STREAM_FAST_SYNC | 0x8000));
    MUST(aclrtStreamGetId(configured, &first));
    MUST(aclrtStreamGetId(NULL, &second));
    tap_ok(first != second, "streams have different ids");
}

int main(void)
{
    end_if_stuck();
    test_waiting(new_stream(), "a new stream");
    test_waiting(NULL, "the default stream");
    test_long_queue();
    test_codes();
    test_going_on();
    test_stopping();
    test_endings();
    test_ids();
    return tap_done();
}
