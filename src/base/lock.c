#include "base/lock.h"

#include "base/paths.h"
#include "base/wait.h"

TUTTI_SLOW_PATH void tutti_contend_for_lock(tutti_lock *lock)
{
    tutti_waiter waiter = {.longest = 100 * TUTTI_MICROSECOND}; /* giving it back rings no bell */

    do
        tutti_wait(&waiter, TUTTI_FOREVER);
    while (atomic_load_explicit(&lock->is_held, memory_order_relaxed) || !tutti_try_lock(lock));
}
