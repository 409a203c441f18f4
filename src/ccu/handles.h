/* handles.h - objects of one kind that users hold by a number, which counts from 1.
 *
 * A number is never used again, and is known only on the device of its object. A zeroed table is
 * empty. The caller does the locking.
 */
#ifndef TUTTI_CCU_HANDLES_H
#define TUTTI_CCU_HANDLES_H

#include "base/array.h"
#include "base/error.h"

typedef struct tutti_ccu_handle {
    uint64_t number;
    int device;
    void *object;
} tutti_ccu_handle;

typedef struct tutti_ccu_handles {
    TUTTI_ARRAY(tutti_ccu_handle) live; /* in rising order */
    uint64_t latest;
} tutti_ccu_handles;

tutti_status tutti_ccu_handle_add(tutti_ccu_handles *table, int device, void *object,
                                  uint64_t *number);

/* Both give the object, or NULL. */
void *tutti_ccu_handle_find(const tutti_ccu_handles *table, int device, uint64_t number);
void *tutti_ccu_handle_remove(tutti_ccu_handles *table, int device, uint64_t number);

/* The one lock for all such tables, and for what their objects count. */
void tutti_ccu_lock(void);
tutti_status tutti_ccu_unlock(tutti_status status); /* passes it on */

#endif
