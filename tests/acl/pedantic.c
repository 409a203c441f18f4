/* What TUTTI_PEDANTIC changes in ACL. */
#include "support.h"

#include <string.h>

/* The kernel answers with an error where the program would get a signal. */
static bool is_readable(const char *address)
{
    int ends[2];

    MUST(pipe(ends));
    const bool is_written = write(ends[1], address, 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return is_written;
}

static void test_guard(size_t bytes, size_t padded)
{
    char *block = new_memory(bytes), *next = new_memory(bytes);

    tap_ok((uintptr_t)block % 64 == 0 && is_filled(block, 0, bytes),
           "a block of %zu bytes is aligned and zeroed", bytes);
    memset(block, 1, bytes);
    tap_ok(is_readable(block + padded - 1) && !is_readable(block + padded), "a guard follows it");
    MUST(aclrtFree(block));
    tap_ok(is_readable(block + padded), "until it is freed");
    MUST(aclrtFree(next));
}

static void do_nothing(void *unused)
{
    (void)unused;
}

static void test_streams(void)
{
    aclrtStream stream = new_stream();
    char from = 0, to;

    tap_is(aclrtMemcpyAsync(&to, 1, &from, 1, ACL_MEMCPY_HOST_TO_HOST, stream),
           ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "a stream does not copy from host to host");
    MUST(aclrtSetStreamFailureMode(stream, ACL_STOP_ON_FAILURE));
    tap_is(aclrtSetStreamFailureMode(stream, ACL_STOP_ON_FAILURE), ACL_ERROR_INVALID_PARAM,
           "its failure mode is set once");
    MUST(aclrtLaunchHostFunc(stream, do_nothing, NULL));
    tap_is(aclrtSubscribeReport((uint64_t)pthread_self(), stream), ACL_ERROR_RT_STREAM_SUBSCRIBE,
           "it takes one style of callback");
    MUST(aclrtSynchronizeStream(stream));

    aclrtContext context;
    MUST(aclrtCreateContext(&context, 0));
    tap_is(aclrtDestroyStream(stream), ACL_ERROR_RT_STREAM_CONTEXT, "and only in its own context");
    tap_contains(aclGetRecentErrMsg(), "TUTTI_PEDANTIC", "the message names the setting");
}

int main(void)
{
    void *made;

    end_if_stuck();
    setenv("TUTTI_PEDANTIC", "1", 1);
    tap_is(aclrtMalloc(&made, 1, 0), ACL_ERROR_RT_CONTEXT_NULL, "memory needs a device");
    tap_is(aclrtCreateStream(&made), ACL_ERROR_RT_CONTEXT_NULL, "so does a stream");
    tap_is(aclrtCreateEvent(&made), ACL_ERROR_RT_CONTEXT_NULL, "and an event");
    MUST(aclrtSetDevice(0));
    test_guard(1, 64);
    test_guard(4096, 4096);
    test_guard(100000, 100032);
    test_streams();
    return tap_done();
}
