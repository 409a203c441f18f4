/* acl_init.c - the process as a whole. Nothing needs setting up, so this only counts references. */
#include "api/acl_error.h"
#include "base/settings.h"

#include <errno.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for both below */
static uint64_t references;
static bool finalized;

/* Sets errno if not. */
static bool is_readable_file(const char *path)
{
    struct stat file;

    if (stat(path, &file) != 0 || access(path, R_OK) != 0)
        return false;
    errno = S_ISDIR(file.st_mode) ? EISDIR : 0;
    return errno == 0;
}

aclError aclInit(const char *configPath)
{
    tutti_settings settings;
    const tutti_status status = tutti_settings_read(&settings);
    if (status != TUTTI_OK)
        return tutti_acl_result(status);
    if (configPath && *configPath && !is_readable_file(configPath))
        return tutti_acl_fail(ACL_ERROR_INVALID_FILE,
                              "cannot read \"%.500s\": %m; give aclInit a file, or NULL",
                              configPath);

    pthread_mutex_lock(&lock);
    const bool repeated = references++ > 0;
    finalized = false;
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
