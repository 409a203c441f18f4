/* kernel.h - a user's CCU kernel: its recorded program, and what that needs in order to run.
 *
 * A kernel has one set of registers, so its launches take turns. Any thread may call these
 * functions, though not with the lock of handles.h.
 */
#ifndef TUTTI_CCU_KERNEL_H
#define TUTTI_CCU_KERNEL_H

#include "base/clock.h"
#include "base/lock.h"
#include "ccu/cells.h"
#include "ccu/machine.h"

#include <hcomm/hcomm_res_defs.h>

enum { TUTTI_CCU_DIES = 2, TUTTI_CCU_ANY_DIE = -1 };
enum { TUTTI_CCU_RESOURCE_TYPES = HCOMM_CCU_RES_TYPE_INSTRUCTION + 1 };

/* By HcommCcuResType. */
typedef struct tutti_ccu_amounts {
    uint32_t of[TUTTI_CCU_RESOURCE_TYPES];
} tutti_ccu_amounts;

typedef struct tutti_ccu_kernel {
    atomic_int users;
    char name[128 + 1];

    /* From the recording. It holds the channels and shares, by the program's numbers for them. */
    tutti_ccu_program program;
    TUTTI_ARRAY(struct tutti_remote *) channels;
    TUTTI_ARRAY(tutti_ccu_cells *) shares;
    tutti_ccu_amounts needs;
    int die;

    uint32_t arguments;     /* the highest id that it loads, plus 1 */
    uint32_t first_skipped; /* the lowest id that it does not load */
    tutti_time timeout;     /* on a thread of no communicator */
    atomic_bool is_launchable;

    tutti_lock lock; /* for all below */
    tutti_ccu_machine *machine;
    bool is_running, is_dropped;
} tutti_ccu_kernel;

/* An empty one, to be recorded. The caller is its first user. The name may be NULL. */
tutti_status tutti_ccu_kernel_create(const char *name, tutti_ccu_kernel **result);

/* Gives a recorded one its machine. */
tutti_status tutti_ccu_kernel_prepare(tutti_ccu_kernel *kernel);

void tutti_ccu_kernel_release(tutti_ccu_kernel *kernel);

/* Releases it too. Its unfinished launches fail, and touch no memory after the return. */
void tutti_ccu_kernel_drop(tutti_ccu_kernel *kernel);

/* launch.c. Queues a run, with a copy of the 64-bit arguments. */
tutti_status tutti_ccu_launch(ThreadHandle thread, tutti_ccu_kernel *kernel, const void *arguments,
                              uint32_t count);

#endif
