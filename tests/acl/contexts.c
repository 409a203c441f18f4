/* Contexts, the default device of aclInit's file, and the settings for an NPU's kernels. */
#include "support.h"

#include <string.h>

static int current_device(void)
{
    int32_t id;
    return aclrtGetDevice(&id) == ACL_SUCCESS ? id : -1;
}

static aclrtStream default_stream(void)
{
    aclrtStream stream;
    MUST(aclrtCtxGetCurrentDefaultStream(&stream));
    return stream;
}

static void *enter(void *context)
{
    MUST(aclrtSetCurrentContext(context));
    return default_stream();
}

static void test_switching(void)
{
    aclrtContext own, created, found;

    tap_is(aclrtGetCurrentContext(&found), ACL_ERROR_RT_CONTEXT_NULL,
           "there is no context at first");
    MUST(aclrtCreateContext(&created, 3));
    MUST(aclrtGetCurrentContext(&found));
    tap_ok(found == created && current_device() == 3, "a new context is current, with its device");
    aclrtStream first = default_stream();
    void *other_threads;
    MUST(pthread_join(start_thread(enter, created), &other_threads));
    tap_ok(other_threads == first, "threads in one context share its default stream");

    MUST(aclrtSetDevice(3));
    MUST(aclrtGetCurrentContext(&own));
    tap_ok(own != created && default_stream() != first, "a device's own context is another");
    tap_is(aclrtDestroyContext(own), ACL_ERROR_INVALID_PARAM, "and cannot be destroyed");
    tap_is(aclrtDestroyStream(first), ACL_ERROR_INVALID_PARAM, "nor can a default stream");
    MUST(aclrtSetDevice(1));
    MUST(aclrtSetCurrentContext(own));
    tap_is(current_device(), 3, "setting a context sets its device");
    MUST(aclrtDestroyContext(created));
}

static void set_flag(void *flag)
{
    usleep(10000);
    *(bool *)flag = true;
}

static void test_destruction(void)
{
    aclrtContext context;
    bool has_run = false;

    MUST(aclrtCreateContext(&context, 2));
    aclrtStream stream = default_stream();
    MUST(aclrtLaunchHostFunc(NULL, set_flag, &has_run));
    MUST(aclrtDestroyContext(context));
    tap_ok(has_run, "destroying a context waits for its work");
    tap_is(current_device(), -1, "it leaves the thread with no device");
    tap_is(aclrtSynchronizeStream(stream), ACL_ERROR_RT_INVALID_HANDLE, "its default stream goes");
    tap_is(aclrtSetCurrentContext(context), ACL_ERROR_RT_INVALID_HANDLE, "it cannot be set again");
    tap_is(aclrtDestroyContext(context), ACL_ERROR_RT_INVALID_HANDLE, "or be destroyed twice");
    tap_is(aclrtSetCurrentContext(NULL), ACL_ERROR_INVALID_PARAM, "NULL is no context");
    tap_is(aclrtCreateContext(&context, -1), ACL_ERROR_RT_INVALID_DEVICEID, "-1 is no device");
}

static aclError init_with(const char *text)
{
    char path[] = "acl-config-XXXXXX";
    const int fd = mkstemp(path);

    MUST(write(fd, text, strlen(text)) != (ssize_t)strlen(text));
    close(fd);
    const aclError error = aclInit(path);
    unlink(path);
    return error;
}

static void test_config(void)
{
    tap_is(init_with("{"), ACL_ERROR_PARSE_FILE, "aclInit refuses broken JSON");
    tap_is(init_with("{\"defaultDevice\": {\"default_device\": \"x\"}}"), ACL_ERROR_PARSE_FILE,
           "and a default device that is no number");
    tap_is(init_with("{\"defaultDevice\": {\"default_device\": \"99999\"}}"),
           ACL_ERROR_RT_INVALID_DEVICEID, "or does not exist");
    MUST(init_with("{\"dump\": {}, \"defaultDevice\": {\"default_device\": \"5\"}}"));
    tap_is(current_device(), 5, "a thread that has set no device has the default one");
    MUST(aclFinalize());
    MUST(init_with("{}"));
    tap_is(current_device(), -1, "until aclFinalize");
    MUST(aclFinalize());
}

static void test_usual_configs(void)
{
    static const struct {
        const char *what, *text;
        int device;
    } files[] = {
        {"nothing", "", -1},
        {"CRLF", "{\r\n}\r\n", -1},
        {"only a byte order mark", "\xEF\xBB\xBF\r\n", -1},
        {"a byte order mark", "\xEF\xBB\xBF{\"defaultDevice\": {\"default_device\": \"2\"}}", 2},
        {"an unquoted device", "{\"defaultDevice\": {\"default_device\": 3}}", 3},
        {"settings for dumps",
         "{\"dump\": {\"dump_list\": [{\"model_name\": \"m\"}], \"dump_path\": \"out\"}}", -1},
        {"settings for the profiler", "{\"profiler\": {\"switch\": \"on\", \"output\": \"out\"}}",
         -1},
        {"a repeated key and a huge number", "{\"a\": 1, \"a\": 18446744073709551615}", -1},
    };

    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        tap_ok(!init_with(files[i].text) && current_device() == files[i].device,
               "aclInit takes a file with %s", files[i].what);
        aclFinalize();
    }
}

static void test_abandoned_captures(void)
{
    aclrtContext context;
    aclmdlRI graph;
    char byte;

    MUST(aclrtCreateContext(&context, 4));
    MUST(aclmdlRICaptureBegin(new_stream(), ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    MUST(aclrtDestroyContext(context));
    tap_is(aclrtMemset(&byte, 1, 0, 1), ACL_SUCCESS, "a capture goes with its context");

    MUST(aclrtSetDevice(4));
    aclrtStream stream = new_stream();
    MUST(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    MUST(aclrtResetDevice(4));
    tap_is(aclmdlRICaptureEnd(stream, &graph), ACL_ERROR_RT_STREAM_NOT_CAPTURED,
           "and with a reset of its device");
}

static void test_kernel_settings(void)
{
    uint64_t interval = 0;

    tap_ok(!aclrtGetOpTimeOutInterval(&interval) && interval > 0, "the timer has a step");
    tap_is(aclrtSetDeviceSatMode(ACL_RT_OVERFLOW_MODE_INFNAN), 0, "an overflow mode is accepted");
    tap_is(aclrtSetDeviceSatMode(ACL_RT_OVERFLOW_MODE_UNDEF), ACL_ERROR_INVALID_PARAM,
           "unless it is undefined");
}

int main(void)
{
    end_if_stuck();
    test_switching();
    test_destruction();
    test_config();
    test_usual_configs();
    test_abandoned_captures();
    test_kernel_settings();
    return tap_done();
}
