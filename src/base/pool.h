/* pool.h - objects that users hold by handle.
 *
 * A handle is a number, not an address, so a destroyed, foreign or made-up one is recognised
 * without touching memory that is not ours. Objects never move and their memory is never freed,
 * only used again: looking one up or walking the pool needs no lock.
 */
#ifndef TUTTI_BASE_POOL_H
#define TUTTI_BASE_POOL_H

#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>

enum { TUTTI_POOL_CAPACITY = 1 << 18 };

/* The first member of every pooled object. */
typedef struct tutti_pooled {
    _Atomic uintptr_t handle; /* 0 while no user holds it */
    uint32_t index;
    struct tutti_pooled *next_free;
} tutti_pooled;

/* Define one statically, with TUTTI_POOL. */
typedef struct tutti_pool {
    const char *noun;
    size_t object_bytes;
    pthread_mutex_t lock;
    tutti_pooled *free;
    tutti_pooled **objects;
    _Atomic uint32_t count; /* objects[0..count) exist, in use or not */
    void (*in_child)(void); /* if not NULL, runs in a forked child once the pool has been used */
} tutti_pool;

#define TUTTI_POOL(type, plural_noun, after_fork)                                      \
    {                                                                                  \
        .noun = (plural_noun), .object_bytes = sizeof(type), .in_child = (after_fork), \
        .lock = PTHREAD_MUTEX_INITIALIZER                                              \
    }

/* A new object is all zeros; a used one is as it was left. NULL, with a message, if none is left.
 */
void *tutti_pool_take(tutti_pool *pool);

/* Gives the object, now ready for use, a handle that has never been seen before. */
void *tutti_pool_publish(tutti_pooled *object);

/* Ends the handle. Of several threads that try, one gets true. */
bool tutti_pool_revoke(tutti_pooled *object, const void *handle);

void tutti_pool_give_back(tutti_pool *pool, tutti_pooled *object);

/* NULL if the object has none. */
void *tutti_pool_handle(const tutti_pooled *object);

/* Walks the objects that have a handle, starting from NULL. */
void *tutti_pool_next(const tutti_pool *pool, const tutti_pooled *previous);

/* The object of a live handle, or NULL. */
static inline void *tutti_pool_find(const tutti_pool *pool, const void *handle)
{
    const uintptr_t index = (uintptr_t)handle % TUTTI_POOL_CAPACITY;

    if (!handle || index >= atomic_load_explicit(&pool->count, memory_order_acquire))
        return NULL;
    tutti_pooled *object = pool->objects[index];
    if (atomic_load_explicit(&object->handle, memory_order_acquire) != (uintptr_t)handle)
        return NULL;
    return object;
}

#endif
