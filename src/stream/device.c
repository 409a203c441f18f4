#include "stream/device.h"

#include "base/paths.h"
#include "base/pool.h"
#include "base/settings.h"
#include "stream/callback.h"
#include "stream/capture.h"

typedef struct context {
    tutti_pooled pooled;
    int device;
    bool is_created;
    tutti_stream *_Atomic default_stream;

    /* Of a device's own. */
    uint64_t references;
    struct context *next;
} context;

/* Which context a thread or a stream has. */
typedef struct home {
    int device;
    const void *created; /* its handle, or NULL for the device's own */
} home;

static tutti_pool contexts = TUTTI_POOL(context, "contexts", NULL);

/* Those of the devices that have been used. The list only grows, so finding one needs no lock. */
static context *_Atomic devices;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* to change the list or a context */
static atomic_int fallback = TUTTI_NO_DEVICE;
static _Thread_local home current = {TUTTI_NO_DEVICE, NULL};

static context *make(int device, bool is_created)
{
    context *made = tutti_pool_take(&contexts);
    if (!made)
        return NULL;

    made->device = device;
    made->is_created = is_created;
    made->default_stream = NULL;
    made->references = 0;
    tutti_pool_publish(&made->pooled);
    return made;
}

static context *find(int id)
{
    context *found = devices;
    while (found && found->device != id)
        found = found->next;
    return found;
}

static context *find_or_add(int id)
{
    context *found = find(id);
    if (found)
        return found;

    context *added = make(id, false);
    if (!added)
        return NULL;
    added->next = devices;
    devices = added;
    return added;
}

static home home_of(const context *c)
{
    return (home){c->device, c->is_created ? tutti_pool_handle(&c->pooled) : NULL};
}

/* NULL if the thread is in none, or some thread has destroyed it. */
static context *created_context(void)
{
    context *found = tutti_pool_find(&contexts, current.created);

    if (current.created && !found)
        current = (home){TUTTI_NO_DEVICE, NULL};
    return found;
}

/* The caller holds the lock. */
static context *context_in_use(void)
{
    context *created = created_context();
    return created ? created : find_or_add(tutti_device_in_use());
}

/* ---- Devices ---- */

tutti_status tutti_device_count(int *count)
{
    static atomic_int known;

    if (!known) {
        tutti_settings settings;
        const tutti_status status = tutti_settings_read(&settings);
        if (status != TUTTI_OK)
            return status;
        known = settings.devices;
    }
    *count = known;
    return TUTTI_OK;
}

int tutti_device_current(void)
{
    created_context();
    return current.device == TUTTI_NO_DEVICE ? fallback : current.device;
}

void tutti_device_set_fallback(int id)
{
    fallback = id;
}

int tutti_device_in_use(void)
{
    const int id = tutti_device_current();
    return id == TUTTI_NO_DEVICE ? 0 : id;
}

tutti_status tutti_device_set(int id)
{
    pthread_mutex_lock(&lock);
    context *chosen = find_or_add(id);
    if (chosen)
        chosen->references++;
    pthread_mutex_unlock(&lock);

    if (!chosen)
        return HCCL_E_OOM;
    current = home_of(chosen);
    return TUTTI_OK;
}

void tutti_device_borrow(int id)
{
    current = (home){id, NULL};
}

static bool lives_in(tutti_stream *stream, home h)
{
    return tutti_stream_owner(stream) == h.device &&
           tutti_stream_role_of(stream)->context == h.created;
}

/* A capture that stayed open would ban copies for good. */
static void drain(home h)
{
    for (tutti_stream *s = NULL; (s = tutti_stream_next(s));)
        if (lives_in(s, h)) {
            tutti_capture_leave(s);
            tutti_stream_wait(s, TUTTI_FOREVER);
        }
}

bool tutti_device_release(int id, bool all)
{
    context *released = find(id);
    uint64_t before = 0, after = 0;

    if (released) {
        pthread_mutex_lock(&lock);
        before = released->references;
        released->references = after = all || !before ? 0 : before - 1;
        pthread_mutex_unlock(&lock);
    }

    /* A thread that shares the device may have dropped this thread's reference with its own. */
    if (!before && tutti_device_current() != id)
        return false;
    if (after)
        return true;

    /* Nobody synchronizes with a released device, and its next user must not inherit a failure. */
    drain((home){id, NULL});
    if (released && released->default_stream)
        (void)tutti_stream_take_failure(released->default_stream);
    if (current.device == id && !current.created)
        current.device = TUTTI_NO_DEVICE;
    return true;
}

/* ---- Streams ---- */

tutti_stream *tutti_device_next_stream(int id, const tutti_stream *previous)
{
    tutti_stream *stream = tutti_stream_next(previous);
    while (stream && tutti_stream_owner(stream) != id)
        stream = tutti_stream_next(stream);
    return stream;
}

tutti_status tutti_device_create_stream(tutti_stream **stream)
{
    const tutti_status status = tutti_stream_create(tutti_device_in_use(), stream);

    if (status == TUTTI_OK)
        tutti_stream_role_of(*stream)->context = (void *)current.created;
    return status;
}

bool tutti_device_destroy_stream(const void *handle)
{
    tutti_stream *stream = tutti_stream_find(handle);

    if (!stream || !tutti_stream_revoke(stream, handle))
        return false;
    tutti_capture_leave(stream);
    tutti_stream_destroy(stream);
    tutti_unsubscribe(handle);
    return true;
}

bool tutti_device_has_stream(tutti_stream *stream)
{
    const int id = tutti_device_in_use();
    return lives_in(stream, (home){id, current.created});
}

static tutti_status make_default_stream(tutti_stream **stream)
{
    context *owner = context_in_use();
    if (!owner)
        return HCCL_E_OOM;

    *stream = owner->default_stream;
    if (*stream)
        return TUTTI_OK; /* another thread came first */
    const tutti_status status = tutti_device_create_stream(stream);
    if (status != TUTTI_OK)
        return status;
    tutti_stream_role_of(*stream)->is_default = true;
    owner->default_stream = *stream;
    return TUTTI_OK;
}

TUTTI_SLOW_PATH tutti_status tutti_device_default_stream(tutti_stream **stream)
{
    *stream = tutti_device_default_stream_if_any();
    if (*stream)
        return TUTTI_OK;

    pthread_mutex_lock(&lock);
    const tutti_status status = make_default_stream(stream);
    pthread_mutex_unlock(&lock);
    return status;
}

tutti_stream *tutti_device_default_stream_if_any(void)
{
    const context *owner = created_context();

    if (!owner && devices)
        owner = find(tutti_device_in_use());
    return owner ? owner->default_stream : NULL;
}

/* ---- Contexts ---- */

tutti_status tutti_device_context_create(int device, void **handle)
{
    const context *created = make(device, true);
    if (!created)
        return HCCL_E_OOM;

    current = home_of(created);
    *handle = tutti_pool_handle(&created->pooled);
    return TUTTI_OK;
}

bool tutti_device_context_describe(const void *handle, bool *is_created)
{
    const context *found = tutti_pool_find(&contexts, handle);

    if (found)
        *is_created = found->is_created;
    return found != NULL;
}

bool tutti_device_context_enter(const void *handle)
{
    const context *found = tutti_pool_find(&contexts, handle);

    if (found)
        current = home_of(found);
    return found != NULL;
}

bool tutti_device_context_destroy(const void *handle)
{
    pthread_mutex_lock(&lock);
    context *doomed = tutti_pool_find(&contexts, handle);
    if (doomed)
        tutti_pool_revoke(&doomed->pooled, handle);
    pthread_mutex_unlock(&lock);
    if (!doomed)
        return false;

    drain((home){doomed->device, handle});
    if (doomed->default_stream)
        tutti_device_destroy_stream(tutti_stream_handle(doomed->default_stream));
    tutti_pool_give_back(&contexts, &doomed->pooled);
    return true;
}

tutti_status tutti_device_context_current(void **handle)
{
    pthread_mutex_lock(&lock);
    const context *found = context_in_use();
    if (found)
        *handle = tutti_pool_handle(&found->pooled);
    pthread_mutex_unlock(&lock);
    return found ? TUTTI_OK : HCCL_E_OOM;
}
