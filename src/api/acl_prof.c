/* ACL's profiler, which switches a trace on and off. */
#include "api/acl_error.h"
#include "base/pool.h"
#include "engine/trace.h"

#include <acl/acl_prof.h>

#include <limits.h>
#include <stdio.h>

typedef struct config {
    tutti_pooled pooled;
    bool is_started;
} config;

static tutti_pool configs = TUTTI_POOL(config, "profiler configs", NULL);
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for these, and for the configs */
static int users, started;

static aclError fail_uninitialized(void)
{
    return tutti_acl_fail(ACL_ERROR_UNINITIALIZE,
                          "the profiler has no folder; call aclprofInit first");
}

static aclError fail_handle(const aclprofConfig *handle)
{
    return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                          "profilerConfig %p is none, or has been destroyed; pass a live one",
                          (const void *)handle);
}

aclError aclprofInit(const char *profilerResultPath, size_t length)
{
    char folder[PATH_MAX];

    if (!profilerResultPath)
        return tutti_acl_fail_null("profilerResultPath");
    if (length == 0 || length >= sizeof folder || !*profilerResultPath)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "the path is empty or too long; give it 1 to %d bytes", PATH_MAX - 1);
    snprintf(folder, sizeof folder, "%.*s", (int)length, profilerResultPath);

    pthread_mutex_lock(&lock);
    const bool is_open = tutti_trace_open(TUTTI_BY_PROFILER, folder) == TUTTI_OK;
    users += is_open;
    pthread_mutex_unlock(&lock);
    return is_open ? ACL_SUCCESS
                   : tutti_acl_fail_quietly(ACL_ERROR_INVALID_FILE, "%s", tutti_error_message());
}

aclError aclprofFinalize(void)
{
    pthread_mutex_lock(&lock);
    const aclError result = users ? ACL_SUCCESS : fail_uninitialized();
    if (users && --users == 0)
        tutti_trace_close(TUTTI_BY_PROFILER);
    pthread_mutex_unlock(&lock);
    return result;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the interface is not ours
aclprofConfig *aclprofCreateConfig(uint32_t *deviceIdList, uint32_t deviceNums,
                                   aclprofAicoreMetrics aicoreMetrics,
                                   const aclprofAicoreEvents *aicoreEvents, uint64_t dataTypeConfig)
{
    config *c = tutti_pool_take(&configs);

    (void)deviceIdList;
    (void)deviceNums;
    (void)aicoreMetrics;
    (void)aicoreEvents;
    (void)dataTypeConfig;
    return c ? tutti_pool_publish(&c->pooled) : NULL;
}

static void set_started(config *c, bool is_started)
{
    started += is_started - c->is_started;
    c->is_started = is_started;
    tutti_trace_switch(TUTTI_BY_PROFILER, started > 0);
}

aclError aclprofDestroyConfig(const aclprofConfig *profilerConfig)
{
    pthread_mutex_lock(&lock);
    config *c = tutti_pool_find(&configs, profilerConfig);
    if (c) {
        set_started(c, false);
        tutti_pool_revoke(&c->pooled, profilerConfig);
        tutti_pool_give_back(&configs, &c->pooled);
    }
    pthread_mutex_unlock(&lock);
    return c ? ACL_SUCCESS : fail_handle(profilerConfig);
}

static aclError start_or_stop(const aclprofConfig *handle, bool is_started)
{
    aclError result = ACL_SUCCESS;

    pthread_mutex_lock(&lock);
    config *c = tutti_pool_find(&configs, handle);
    if (!c)
        result = fail_handle(handle);
    else if (!users)
        result = fail_uninitialized();
    else
        set_started(c, is_started);
    pthread_mutex_unlock(&lock);
    return result;
}

aclError aclprofStart(const aclprofConfig *profilerConfig)
{
    return start_or_stop(profilerConfig, true);
}

aclError aclprofStop(const aclprofConfig *profilerConfig)
{
    return start_or_stop(profilerConfig, false);
}
