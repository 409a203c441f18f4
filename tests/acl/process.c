/* Initialization, settings and the latest error. */
#include "support.h"

#include <string.h>

static void test_settings(void)
{
    uint32_t count = 0;

    setenv("TUTTI_DEVICES", "many", 1);
    tap_is(aclInit(NULL), ACL_ERROR_RT_PARAM_INVALID, "aclInit refuses a malformed setting");
    tap_contains(aclGetRecentErrMsg(), "TUTTI_DEVICES", "and names it");
    tap_is(aclrtGetDeviceCount(&count), ACL_ERROR_RT_PARAM_INVALID, "there is no count then");
    tap_ok(!aclrtGetSocName(), "nor a chip name");

    setenv("TUTTI_DEVICES", "3", 1);
    MUST(aclrtGetDeviceCount(&count));
    tap_is(count, 3, "TUTTI_DEVICES is the number of devices");
    unsetenv("TUTTI_SOC_NAME");
    tap_is(strcmp(aclrtGetSocName(), "Tutti"), 0, "the chip is called Tutti");
    setenv("TUTTI_SOC_NAME", "Ascend950", 1);
    tap_is(strcmp(aclrtGetSocName(), "Ascend950"), 0, "unless TUTTI_SOC_NAME says otherwise");
}

static void test_references(void)
{
    uint64_t left = 9;

    tap_is(aclFinalize(), ACL_SUCCESS, "a program may finalize without aclInit");
    tap_is(aclInit("/dev/null/acl.json"), ACL_ERROR_INVALID_FILE, "a missing file is refused");
    tap_is(aclInit("/"), ACL_ERROR_INVALID_FILE, "so is a folder");
    tap_is(aclInit("/dev/null"), ACL_SUCCESS, "a readable file is accepted");
    tap_is(aclInit(NULL), ACL_ERROR_REPEAT_INITIALIZE, "a second aclInit says so");
    tap_ok(aclFinalizeReference(&left) == ACL_SUCCESS && left == 1, "yet it adds a reference");
    tap_ok(aclFinalizeReference(&left) == ACL_SUCCESS && left == 0, "the last can be dropped");
    tap_is(aclFinalizeReference(NULL), ACL_ERROR_REPEAT_FINALIZE, "but no more");
    tap_is(aclInit(""), ACL_SUCCESS, "aclInit may follow finalizing");
    aclInit(NULL);
    MUST(aclFinalize());
    tap_is(aclFinalize(), ACL_ERROR_REPEAT_FINALIZE, "aclFinalize drops all references");
}

static void *look_for_errors(void *clean)
{
    *(bool *)clean = !aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL) && !*aclGetRecentErrMsg();
    return NULL;
}

static void test_last_error(void)
{
    const aclError code = ACL_ERROR_RT_INVALID_DEVICEID;
    bool clean = false;

    aclrtSetDevice(3);
    MUST(aclrtSetDevice(2));
    pthread_join(start_thread(look_for_errors, &clean), NULL);
    tap_ok(clean, "a failure is its thread's own");
    tap_contains(aclGetRecentErrMsg(), "no device 3", "its message outlasts a success");
    tap_is(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL), code, "so does its code");
    tap_is(aclrtGetLastError(ACL_RT_THREAD_LEVEL), code, "peeking leaves the code");
    tap_is(aclrtGetLastError(ACL_RT_THREAD_LEVEL), ACL_SUCCESS, "getting clears it");
}

int main(void)
{
    int32_t major, minor, patch;
    aclrtRunMode mode;

    MUST(aclrtGetVersion(&major, &minor, &patch));
    tap_ok(major == 1 && minor == 15 && patch == 0, "the interface is version 1.15.0");
    MUST(aclrtGetRunMode(&mode));
    tap_is(mode, ACL_HOST, "programs run on the host");
    test_settings();
    test_references();
    test_last_error();
    return tap_done();
}
