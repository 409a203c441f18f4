#include "stream/device.h"

#include "base/settings.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct device {
    int id;
    uint64_t references;
    tutti_stream *_Atomic default_stream;
    struct device *next;
} device;

/* The devices that have been used. The list only grows, so finding one needs no lock. */
static device *_Atomic devices;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* to change the list or a device */
static _Thread_local int current = TUTTI_NO_DEVICE;

static device *find(int id)
{
    device *found = devices;
    while (found && found->id != id)
        found = found->next;
    return found;
}

static device *find_or_add(int id)
{
    device *found = find(id);
    if (found)
        return found;

    device *added = malloc(sizeof *added);
    if (!added)
        return NULL;
    *added = (device){.id = id, .next = devices};
    devices = added;
    return added;
}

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
    return current;
}

int tutti_device_in_use(void)
{
    return current == TUTTI_NO_DEVICE ? 0 : current;
}

tutti_status tutti_device_set(int id)
{
    pthread_mutex_lock(&lock);
    device *chosen = find_or_add(id);
    if (chosen)
        chosen->references++;
    pthread_mutex_unlock(&lock);

    if (!chosen)
        return tutti_fail_memory("a device");
    current = id;
    return TUTTI_OK;
}

void tutti_device_borrow(int id)
{
    current = id;
}

/* Nobody synchronizes with a released device, and its next user must not inherit a failure. */
static void drain(const device *released)
{
    const int id = released->id;

    for (tutti_stream *s = NULL; (s = tutti_device_next_stream(id, s));)
        tutti_stream_wait(s, TUTTI_FOREVER);
    if (released->default_stream)
        (void)tutti_stream_take_failure(released->default_stream);
}

bool tutti_device_release(int id, bool all)
{
    device *released = find(id);
    if (!released)
        return false;

    pthread_mutex_lock(&lock);
    const uint64_t before = released->references, after = all || !before ? 0 : before - 1;
    released->references = after;
    pthread_mutex_unlock(&lock);

    /* A thread that shares the device may have dropped this thread's reference with its own. */
    if (!before && current != id)
        return false;
    if (!after) {
        drain(released);
        if (current == id)
            current = TUTTI_NO_DEVICE;
    }
    return true;
}

tutti_stream *tutti_device_next_stream(int id, const tutti_stream *previous)
{
    tutti_stream *stream = tutti_stream_next(previous);
    while (stream && tutti_stream_owner(stream) != id)
        stream = tutti_stream_next(stream);
    return stream;
}

static tutti_status make_default_stream(tutti_stream **stream)
{
    device *owner = find_or_add(tutti_device_in_use());
    if (!owner)
        return tutti_fail_memory("a device");

    *stream = owner->default_stream;
    if (*stream)
        return TUTTI_OK; /* another thread came first */
    const tutti_status status = tutti_stream_create(owner->id, stream);
    if (status == TUTTI_OK)
        owner->default_stream = *stream;
    return status;
}

tutti_status tutti_device_default_stream(tutti_stream **stream)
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
    const device *owner = find(tutti_device_in_use());
    return owner ? owner->default_stream : NULL;
}
