/* cells.h - registers that belong to no one kernel: the host's reservations, and tags.
 *
 * They start as zero and last while they have a user. Any thread may call these functions; all but
 * the first take the lock of handles.h, which also guards `users`.
 */
#ifndef TUTTI_CCU_CELLS_H
#define TUTTI_CCU_CELLS_H

#include "base/error.h"

#include <hcomm/ccu/ccu_res_defs.h>

#include <stdatomic.h>

typedef struct tutti_ccu_cells {
    int users;

    HcommCcuResType type; /* of a reservation */
    int die;

    char *tag; /* or NULL */
    int device;
    struct tutti_ccu_cells *next_tag;

    uint32_t count;
    _Atomic uint64_t at[];
} tutti_ccu_cells;

/* Each makes the caller a user. The second finds the one event of that tag, or makes it. */
tutti_status tutti_ccu_cells_create(uint32_t count, tutti_ccu_cells **result);
tutti_status tutti_ccu_cells_of_tag(int device, const char *tag, tutti_ccu_cells **result);

void tutti_ccu_cells_release(tutti_ccu_cells *cells);

#endif
