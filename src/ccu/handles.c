#include "ccu/handles.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void unlock_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
}

static void prepare_for_forks(void)
{
    pthread_atfork(NULL, NULL, unlock_in_child);
}

void tutti_ccu_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, prepare_for_forks);
    pthread_mutex_lock(&lock);
}

tutti_status tutti_ccu_unlock(tutti_status status)
{
    pthread_mutex_unlock(&lock);
    return status;
}

tutti_status tutti_ccu_handle_add(tutti_ccu_handles *table, int device, void *object,
                                  uint64_t *number)
{
    if (!tutti_array_push(&table->live, (tutti_ccu_handle){table->latest + 1, device, object}))
        return tutti_fail_memory("a CCU handle");
    *number = ++table->latest;
    return TUTTI_OK;
}

static int compare(const void *key, const void *item)
{
    const uint64_t wanted = *(const uint64_t *)key;
    const tutti_ccu_handle *handle = item;

    return (wanted > handle->number) - (wanted < handle->number);
}

static tutti_ccu_handle *search(const tutti_ccu_handles *table, int device, uint64_t number)
{
    if (!table->live.count)
        return NULL;

    tutti_ccu_handle *found =
        bsearch(&number, table->live.at, table->live.count, sizeof *found, compare);
    return found && found->device == device ? found : NULL;
}

void *tutti_ccu_handle_find(const tutti_ccu_handles *table, int device, uint64_t number)
{
    const tutti_ccu_handle *found = search(table, device, number);

    return found ? found->object : NULL;
}

void *tutti_ccu_handle_remove(tutti_ccu_handles *table, int device, uint64_t number)
{
    tutti_ccu_handle *found = search(table, device, number);
    if (!found)
        return NULL;

    void *object = found->object;
    const tutti_ccu_handle *last = &table->live.at[--table->live.count];
    memmove(found, found + 1, (size_t)(last - found) * sizeof *found);
    return object;
}
