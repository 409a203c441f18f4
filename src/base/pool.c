#include "base/pool.h"

#include <stdlib.h>
#include <string.h>

/* Objects that different threads use must not share a pair of cache lines. */
enum { ALIGNMENT = 128 };

static tutti_pooled *add_object(tutti_pool *pool)
{
    const uint32_t index = atomic_load(&pool->count);
    const size_t bytes = (pool->object_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;

    if (index == TUTTI_POOL_CAPACITY)
        return tutti_fail(NULL, "a process can have %d %s at most; destroy some",
                          TUTTI_POOL_CAPACITY, pool->noun);
    if (!pool->objects && pool->in_child)
        pthread_atfork(NULL, NULL, pool->in_child);
    if (!pool->objects)
        pool->objects = calloc(TUTTI_POOL_CAPACITY, sizeof(tutti_pooled *));
    tutti_pooled *object = pool->objects ? aligned_alloc(ALIGNMENT, bytes) : NULL;
    if (!object) {
        (void)tutti_fail_memory(pool->noun);
        return NULL;
    }

    memset(object, 0, bytes);
    object->index = index;
    pool->objects[index] = object;
    atomic_store(&pool->count, index + 1);
    return object;
}

void *tutti_pool_take(tutti_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    tutti_pooled *object = pool->free;
    if (object)
        pool->free = object->next_free;
    else
        object = add_object(pool);
    pthread_mutex_unlock(&pool->lock);
    return object;
}

void *tutti_pool_publish(tutti_pooled *object)
{
    static _Atomic uintptr_t serial; /* one for all pools, so that a stream is never an event */

    atomic_store(&object->handle, ++serial * TUTTI_POOL_CAPACITY + object->index);
    return tutti_pool_handle(object);
}

void *tutti_pool_handle(const tutti_pooled *object)
{
    return (void *)atomic_load(&object->handle); /* NOLINT(performance-no-int-to-ptr) */
}

void *tutti_pool_next(const tutti_pool *pool, const tutti_pooled *previous)
{
    for (uint32_t i = previous ? previous->index + 1 : 0; i < atomic_load(&pool->count); i++)
        if (tutti_pool_handle(pool->objects[i]))
            return pool->objects[i];
    return NULL;
}

bool tutti_pool_revoke(tutti_pooled *object, const void *handle)
{
    uintptr_t live = (uintptr_t)handle;
    return atomic_compare_exchange_strong(&object->handle, &live, 0);
}

void tutti_pool_give_back(tutti_pool *pool, tutti_pooled *object)
{
    atomic_store(&object->handle, 0);
    pthread_mutex_lock(&pool->lock);
    object->next_free = pool->free;
    pool->free = object;
    pthread_mutex_unlock(&pool->lock);
}
