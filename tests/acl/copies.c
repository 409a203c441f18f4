/* Copies and fills in stream order. */
#include "gate.h"

#include <string.h>

enum { LONG = (3 << 20) + 5 }; /* takes several turns, the last a short one */

static aclrtStream stream;

static void test_order(void)
{
    char *first = new_memory(LONG + 1), *second = new_memory(LONG + 1);
    gate ahead = {0};

    gate_queue(&ahead, stream);
    MUST(aclrtMemsetAsync(first, LONG + 1, 1, LONG, stream));
    MUST(aclrtMemcpyAsync(second, LONG + 1, first, LONG, ACL_MEMCPY_DEVICE_TO_DEVICE, stream));
    MUST(aclrtMemsetAsync(first, LONG + 1, 2, LONG, stream));
    tap_ok(is_filled(first, 0, LONG), "nothing is written while the stream is held");
    gate_open(&ahead);
    MUST(aclrtSynchronizeStream(stream));
    tap_ok(is_filled(second, 1, LONG) && is_filled(first, 2, LONG), "then all is, in order");
    tap_ok(!first[LONG] && !second[LONG], "and nothing beyond the count");
}

static void test_overlap(size_t to, size_t from)
{
    static unsigned char want[LONG + 100];
    unsigned char *got = new_memory(sizeof want);

    for (size_t i = 0; i < sizeof want; i++)
        got[i] = want[i] = (unsigned char)(i % 251);
    memmove(want + to, want + from, LONG);
    MUST(aclrtMemcpyAsync(got + to, LONG, got + from, LONG, ACL_MEMCPY_DEFAULT, stream));
    MUST(aclrtSynchronizeStream(stream));
    tap_is(memcmp(got, want, sizeof want), 0, "a long copy from %zu to %zu may overlap", from, to);
}

static void test_sources(void)
{
    char ordinary[4] = "old", *device = new_memory(12);
    void *host;
    gate ahead = {0};

    MUST(aclrtMallocHost(&host, 4));
    MUST(aclrtMemcpyAsync(device, 4, ordinary, 4, ACL_MEMCPY_HOST_TO_DEVICE, stream));
    gate_queue(&ahead, stream);
    MUST(aclrtMemcpyAsync(device + 4, 4, ordinary, 4, ACL_MEMCPY_HOST_TO_DEVICE, stream));
    MUST(aclrtMemcpyAsync(device + 8, 4, host, 4, ACL_MEMCPY_HOST_TO_DEVICE, stream));
    tap_ok(is_filled(device + 4, 0, 4), "a copy from ordinary memory waits its turn to write");

    memcpy(ordinary, "new", 4);
    memcpy(host, "new", 4);
    gate_open(&ahead);
    MUST(aclrtSynchronizeStream(stream));
    tap_is(strcmp(device, "old"), 0, "ordinary memory is read during the call");
    tap_is(strcmp(device + 4, "old"), 0, "on a busy stream too");
    tap_is(strcmp(device + 8, "new"), 0, "aclrtMallocHost memory is read in stream order");
}

typedef struct copy {
    char *to, *from;
    aclrtMemcpyKind kind;
    aclError error;
    bool arrived; /* by the time that the call returned */
} copy;

static void *make_copy(void *argument)
{
    copy *job = argument;

    gate_watch();
    job->error = aclrtMemcpyAsync(job->to, 4, job->from, 4, job->kind, stream);
    job->arrived = is_filled(job->to, 7, 4);
    return NULL;
}

/* Makes the copy behind a fill of its source, which is held until the copying thread waits. */
static copy copy_behind_gate(copy job, bool aborting)
{
    gate ahead = {0};

    gate_queue(&ahead, stream);
    MUST(aclrtMemsetAsync(job.from, 4, 7, 4, stream));
    const pthread_t copier = start_thread(make_copy, &job);
    await(&ahead.watched);
    if (aborting)
        MUST(aclrtStreamAbort(stream));
    else
        gate_open(&ahead);
    pthread_join(copier, NULL);
    return job;
}

static void test_waiting_copies(void)
{
    char to[4] = "", from[4] = "", spared[4] = "";
    const copy down = {.to = to, .from = new_memory(4), .kind = ACL_MEMCPY_DEVICE_TO_HOST};
    const copy across = {.to = new_memory(4), .from = from, .kind = ACL_MEMCPY_DEVICE_TO_DEVICE};
    const copy lost = {.to = spared, .from = new_memory(4), .kind = ACL_MEMCPY_DEVICE_TO_HOST};

    tap_ok(copy_behind_gate(down, false).arrived,
           "a copy to ordinary memory is complete on return");
    tap_ok(copy_behind_gate(across, false).arrived,
           "ordinary memory that serves as a device's is read in stream order");
    tap_is(copy_behind_gate(lost, true).error, ACL_ERROR_RT_STREAM_ABORT,
           "a waiting copy says so if it is aborted");
}

static void test_discarded_snapshot(void)
{
    char *device = new_memory(4);
    gate ahead = {0};

    gate_queue(&ahead, stream);
    MUST(aclrtMemcpyAsync(device, 4, "abc", 4, ACL_MEMCPY_HOST_TO_DEVICE, stream));
    MUST(aclrtStreamAbort(stream));
    MUST(aclrtSynchronizeStream(stream));
    tap_ok(is_filled(device, 0, 4), "an aborted copy writes nothing");
}

int main(void)
{
    end_if_stuck();
    stream = new_stream();
    test_order();
    test_overlap(100, 0);
    test_overlap(0, 100);
    test_sources();
    test_waiting_copies();
    test_discarded_snapshot();
    return tap_done();
}
