/* lock.h - a lock for the hot path: one atomic operation to take, and a plain store to give back.
 *
 * It is for locks that are seldom contended, and held for a bounded piece of work. A zeroed one is
 * free.
 */
#ifndef TUTTI_BASE_LOCK_H
#define TUTTI_BASE_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>

typedef struct tutti_lock {
    atomic_bool is_held;
} tutti_lock;

static inline bool tutti_try_lock(tutti_lock *lock)
{
    return !atomic_exchange_explicit(&lock->is_held, true, memory_order_acquire);
}

void tutti_contend_for_lock(tutti_lock *lock);

static inline void tutti_take_lock(tutti_lock *lock)
{
    if (!tutti_try_lock(lock))
        tutti_contend_for_lock(lock);
}

static inline void tutti_unlock(tutti_lock *lock)
{
    atomic_store_explicit(&lock->is_held, false, memory_order_release);
}

#endif
