/* Events: marks, waits across streams, failures and times. Also notifies. */
#include "gate.h"

#include <time.h>

static aclrtStream producer, consumer;

static bool is_complete(aclrtEvent event)
{
    aclrtEventRecordedStatus status;
    MUST(aclrtQueryEventStatus(event, &status));
    return status == ACL_EVENT_RECORDED_STATUS_COMPLETE;
}

static aclrtEventStatus old_status_of(aclrtEvent event)
{
    aclrtEventStatus status;
    MUST(aclrtQueryEvent(event, &status));
    return status;
}

static bool is_awaited(aclrtEvent event)
{
    aclrtEventWaitStatus status;
    MUST(aclrtQueryEventWaitStatus(event, &status));
    return status == ACL_EVENT_WAIT_STATUS_NOT_READY;
}

static bool is_held(aclrtStream stream)
{
    return aclrtSynchronizeStreamWithTimeout(stream, 5) == ACL_ERROR_RT_STREAM_SYNC_TIMEOUT;
}

static aclrtEvent record_behind(gate *ahead)
{
    aclrtEvent event = new_event();
    gate_queue(ahead, producer);
    MUST(aclrtRecordEvent(event, producer));
    return event;
}

static void test_unrecorded(void)
{
    aclrtEvent event;
    uint64_t time;

    MUST(aclrtCreateEventExWithFlag(&event, ACL_EVENT_SYNC));
    tap_ok(is_complete(event), "an event with no mark is complete");
    tap_is(aclrtSynchronizeEvent(event), ACL_SUCCESS, "it holds no thread");
    MUST(aclrtStreamWaitEvent(consumer, event));
    tap_is(aclrtSynchronizeStream(consumer), ACL_SUCCESS, "nor a stream");
    tap_is(aclrtEventGetTimestamp(event, &time), ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
           "it has no time");
}

static void test_mark(void)
{
    gate before = {0}, after = {0};
    aclrtEvent event = record_behind(&before);
    uint64_t time;

    gate_queue(&after, producer);
    tap_ok(!is_complete(event), "an event is incomplete while earlier tasks are");
    tap_is(old_status_of(event), ACL_EVENT_STATUS_NOT_READY, "the older query agrees");
    tap_is(aclrtSynchronizeEventWithTimeout(event, 5), ACL_ERROR_RT_EVENT_SYNC_TIMEOUT,
           "a wait for it expires");
    tap_is(aclrtEventGetTimestamp(event, &time), ACL_ERROR_RT_EVENT_NOT_COMPLETE,
           "it has no time yet");
    gate_open(&before);
    tap_ok(aclrtSynchronizeEvent(event) == ACL_SUCCESS && before.passed && is_complete(event),
           "it completes with them, whatever comes later");
    tap_is(old_status_of(event), ACL_EVENT_STATUS_COMPLETE, "the older query agrees");
    gate_open(&after);
    MUST(aclrtSynchronizeStream(producer));
}

static void test_across_streams(void)
{
    aclrtStream third = new_stream();
    aclrtEvent event = new_event();
    char *cells = new_memory(3);
    gate ahead = {0};

    gate_queue(&ahead, producer);
    MUST(aclrtMemsetAsync(&cells[0], 1, 42, 1, producer));
    MUST(aclrtRecordEvent(event, producer));
    MUST(aclrtStreamWaitEvent(consumer, event));
    MUST(aclrtStreamWaitEvent(third, event));
    MUST(aclrtMemcpyAsync(&cells[1], 1, cells, 1, ACL_MEMCPY_DEFAULT, consumer));
    MUST(aclrtMemcpyAsync(&cells[2], 1, cells, 1, ACL_MEMCPY_DEFAULT, third));
    tap_ok(is_held(consumer) && is_held(third), "an event holds the streams that wait for it");
    tap_ok(is_awaited(event), "and knows it");

    gate_open(&ahead);
    MUST(aclrtSynchronizeStream(consumer));
    MUST(aclrtSynchronizeStream(third));
    tap_ok(is_filled(cells, 42, 3), "they see what was written before the mark");
    tap_ok(!is_awaited(event), "the waits are then over");
}

static void test_replaced_and_destroyed(void)
{
    gate ahead = {0};
    aclrtEvent event = record_behind(&ahead);

    MUST(aclrtStreamWaitEvent(consumer, event));
    MUST(aclrtRecordEvent(event, NULL));
    tap_ok(is_complete(event), "recording again replaces the mark");
    tap_ok(is_held(consumer), "a queued wait keeps the old one");
    MUST(aclrtDestroyEvent(event));
    tap_ok(is_held(consumer), "even when the event is destroyed");
    tap_ok(!is_awaited(new_event()), "the next event does not inherit the wait");
    gate_open(&ahead);
    tap_is(aclrtSynchronizeStream(consumer), ACL_SUCCESS, "which ends at the old mark");
}

static void test_reset(void)
{
    gate first = {0}, second = {0};
    aclrtEvent event = record_behind(&first);
    uint64_t time;

    MUST(aclrtResetEvent(event, producer));
    tap_ok(!is_complete(event), "a reset waits its turn");
    gate_open(&first);
    MUST(aclrtSynchronizeStream(producer));
    tap_is(aclrtEventGetTimestamp(event, &time), ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
           "then it removes the mark");

    event = record_behind(&second);
    MUST(aclrtResetEvent(event, producer));
    MUST(aclrtRecordEvent(event, producer));
    gate_open(&second);
    MUST(aclrtSynchronizeStream(producer));
    tap_is(aclrtEventGetTimestamp(event, &time), ACL_SUCCESS, "it spares a later mark");
}

static void test_failures(void)
{
    gate failing = {.status = HCCL_E_TIMEOUT, .open = true}, doomed = {0};

    tap_is(aclrtSynchronizeEvent(record_behind(&failing)), ACL_ERROR_RT_TASK_TIMEOUT,
           "an event returns the failure before its mark");
    tap_is(aclrtSynchronizeStream(producer), ACL_ERROR_RT_TASK_TIMEOUT, "so does its stream");

    aclrtEvent event = record_behind(&doomed);
    MUST(aclrtStreamWaitEvent(consumer, event));
    MUST(aclrtStreamAbort(producer));
    tap_is(aclrtSynchronizeEvent(event), ACL_ERROR_RT_STREAM_ABORT, "an aborted mark says so");
    tap_is(aclrtSynchronizeStream(consumer), ACL_ERROR_RT_STREAM_ABORT, "to a waiting stream too");
}

static void test_wait_timeouts(void)
{
    gate shut = {0}, later = {.open = true};
    aclrtEvent event = record_behind(&shut);

    MUST(aclrtStreamWaitEventWithTimeout(consumer, event, 1));
    gate_queue(&later, consumer);
    MUST(aclrtSetOpWaitTimeout(1));
    MUST(aclrtStreamWaitEvent(NULL, event));
    MUST(aclrtSetOpWaitTimeout(0));
    tap_is(aclrtSynchronizeStream(consumer), ACL_ERROR_RT_WAIT_TIMEOUT, "a stream's wait expires");
    tap_ok(later.passed, "the stream then goes on");
    tap_is(aclrtSynchronizeStream(NULL), ACL_ERROR_RT_WAIT_TIMEOUT, "the process's timeout counts");
    MUST(aclrtStreamAbort(producer));
}

static uint64_t microseconds_since_boot(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

/* The clock is read around the marks, so the bounds hold however slow the machine is. */
static void test_times(void)
{
    const uint64_t begun = microseconds_since_boot();
    gate open = {.open = true}, shut = {0};
    aclrtEvent start = record_behind(&open), end = record_behind(&shut);
    uint64_t stamp;
    float ms;

    MUST(aclrtSynchronizeEvent(start));
    usleep(3000);
    const uint64_t opened = microseconds_since_boot();
    gate_open(&shut);
    MUST(aclrtSynchronizeEvent(end));
    const uint64_t ended = microseconds_since_boot();

    MUST(aclrtEventGetTimestamp(end, &stamp));
    tap_ok(opened <= stamp && stamp <= ended, "a timestamp is when the stream got to the mark");
    MUST(aclrtEventElapsedTime(&ms, start, end));
    tap_ok(ms >= 3 && ms <= (double)(ended - begun) / 1000 + 1, "elapsed time is in milliseconds");
    tap_is(aclrtEventElapsedTime(&ms, end, start), ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL,
           "it does not run backwards");
}

static void test_notifies(void)
{
    gate shut = {0};
    aclrtNotify notify;

    MUST(aclrtCreateNotify(&notify, ACL_NOTIFY_DEFAULT));
    MUST(aclrtWaitAndResetNotify(notify, consumer, 0));
    gate_queue(&shut, producer);
    MUST(aclrtRecordNotify(notify, producer));
    tap_ok(is_held(consumer), "a wait for a notify holds its stream, even if queued first");
    gate_open(&shut);
    tap_is(aclrtSynchronizeStream(consumer), ACL_SUCCESS, "until the record has run");

    MUST(aclrtWaitAndResetNotify(notify, consumer, 1));
    tap_is(aclrtSynchronizeStream(consumer), ACL_ERROR_RT_WAIT_TIMEOUT,
           "it clears the notify, so a second wait expires");

    MUST(aclrtRecordNotify(notify, producer));
    MUST(aclrtWaitAndResetNotify(notify, consumer, 0));
    MUST(aclrtDestroyNotify(notify));
    tap_is(aclrtSynchronizeStream(consumer), ACL_SUCCESS, "queued tasks outlast the handle");
    tap_is(aclrtRecordNotify(notify, producer), ACL_ERROR_RT_INVALID_HANDLE,
           "new ones are refused");
    tap_is(aclrtDestroyNotify(NULL), ACL_ERROR_INVALID_PARAM, "so is NULL");
}

int main(void)
{
    end_if_stuck();
    producer = new_stream();
    consumer = new_stream();
    test_unrecorded();
    test_mark();
    test_across_streams();
    test_replaced_and_destroyed();
    test_reset();
    test_failures();
    test_wait_timeouts();
    test_times();
    test_notifies();
    return tap_done();
}
