/* acl_init.c - the process as a whole. Nothing needs setting up but a default device. */
#include "api/acl_check.h"
#include "base/field.h"
#include "base/file.h"
#include "base/settings.h"
#include "stream/device.h"

#include <jansson.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for both below */
static uint64_t references;
static bool finalized;

/* The number may be in quotes. Negative if the value is none. */
static int device_named_by(const json_t *value)
{
    if (json_is_number(value)) {
        const double number = json_number_value(value);
        return number >= 0 && number <= INT_MAX && number == (int)number ? (int)number : -1;
    }
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    const size_t digits = strspn(text, "0123456789");
    return digits == 0 || digits > 9 || text[digits] ? -1 : (int)strtol(text, NULL, 10);
}

static aclError read_default_device(const json_t *config, int *device)
{
    const json_t *value =
        json_object_get(json_object_get(config, "defaultDevice"), "default_device");
    if (!value)
        return ACL_SUCCESS;

    *device = device_named_by(value);
    if (*device < 0)
        return tutti_acl_fail(ACL_ERROR_PARSE_FILE,
                              "default_device is no device; give it a number, such as \"0\"");
    return tutti_acl_check_device(*device);
}

static aclError parse_config(const char *path, const char *text, size_t bytes, int *device)
{
    if (strspn(text, " \t\r\n") == bytes)
        return ACL_SUCCESS;

    /* As reals, so that no number under another key is too large. */
    json_error_t fault;
    json_t *config = json_loadb(text, bytes, JSON_DECODE_INT_AS_REAL, &fault);
    if (!config)
        return tutti_acl_fail(ACL_ERROR_PARSE_FILE,
                              "\"%.500s\" is not JSON, at line %d: %s; mend it, or pass NULL", path,
                              fault.line, fault.text);

    const aclError error = read_default_device(config, device);
    json_decref(config);
    return error;
}

static aclError read_config(const char *path, int *device)
{
    static const tutti_file_kind kind = {"ACL configuration", "the caller of aclInit", 1};
    char *text;
    size_t bytes;
    struct stat file;

    if (stat(path, &file) == 0 && S_ISCHR(file.st_mode)) /* such as /dev/null */
        return ACL_SUCCESS;
    if (tutti_file_read(&kind, path, &text, &bytes) != TUTTI_OK)
        return tutti_acl_fail(ACL_ERROR_INVALID_FILE, "%s", tutti_error_message());
    const size_t mark = tutti_byte_order_mark_bytes(text, bytes);
    const aclError error = parse_config(path, text + mark, bytes - mark, device);
    free(text);
    return error;
}

aclError aclInit(const char *configPath)
{
    tutti_settings settings;
    const tutti_status status = tutti_settings_read(&settings);
    if (status != TUTTI_OK)
        return tutti_acl_result(status);

    int device = TUTTI_NO_DEVICE;
    const aclError error =
        configPath && *configPath ? read_config(configPath, &device) : ACL_SUCCESS;
    if (error)
        return error;

    pthread_mutex_lock(&lock);
    const bool repeated = references++ > 0;
    finalized = false;
    if (!repeated)
        tutti_device_set_fallback(device);
    pthread_mutex_unlock(&lock);

    if (repeated)
        return tutti_acl_fail_quietly(ACL_ERROR_REPEAT_INITIALIZE,
                                      "aclInit was called before; this code may be ignored");
    return ACL_SUCCESS;
}

/* As aclInit is optional, a program that never called it may still finalize once. */
static aclError finalize(bool all, uint64_t *remaining)
{
    pthread_mutex_lock(&lock);
    const bool repeated = finalized;
    references = all || !references ? 0 : references - 1;
    finalized = !references;
    if (finalized)
        tutti_device_set_fallback(TUTTI_NO_DEVICE);
    if (remaining)
        *remaining = references;
    pthread_mutex_unlock(&lock);

    if (repeated)
        return tutti_acl_fail_quietly(ACL_ERROR_REPEAT_FINALIZE,
                                      "ACL is finalized already; this code may be ignored");
    return ACL_SUCCESS;
}

aclError aclFinalize(void)
{
    return finalize(true, NULL);
}

aclError aclFinalizeReference(uint64_t *refCount)
{
    return finalize(false, refCount);
}

aclError aclrtGetVersion(int32_t *majorVersion, int32_t *minorVersion, int32_t *patchVersion)
{
    if (!majorVersion || !minorVersion || !patchVersion)
        return tutti_acl_fail_null("majorVersion, minorVersion or patchVersion");
    *majorVersion = ACL_MAJOR_VERSION;
    *minorVersion = ACL_MINOR_VERSION;
    *patchVersion = ACL_PATCH_VERSION;
    return ACL_SUCCESS;
}

const char *aclrtGetSocName(void)
{
    tutti_settings settings;
    const aclError error = tutti_acl_result(tutti_settings_read(&settings));
    return error == ACL_SUCCESS ? settings.soc_name : NULL;
}

aclError aclrtGetRunMode(aclrtRunMode *runMode)
{
    if (!runMode)
        return tutti_acl_fail_null("runMode");
    *runMode = ACL_HOST;
    return ACL_SUCCESS;
}
