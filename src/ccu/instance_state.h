/* instance_state.h - the inside of an instance. Whoever uses it holds the lock of handles.h. */
#ifndef TUTTI_CCU_INSTANCE_STATE_H
#define TUTTI_CCU_INSTANCE_STATE_H

#include "ccu/handles.h"
#include "ccu/instance.h"

typedef enum tutti_ccu_round {
    TUTTI_CCU_ROUND_CLOSED,
    TUTTI_CCU_ROUND_OPEN,
    TUTTI_CCU_ROUND_ABORTED
} tutti_ccu_round;

typedef struct tutti_ccu_member {
    uint64_t handle;
    void *object;
} tutti_ccu_member;

typedef TUTTI_ARRAY(tutti_ccu_member) tutti_ccu_members;

typedef struct tutti_ccu_instance {
    int device;
    bool is_apart, has_owner;

    /* It holds instructions from the end of the round that has used them. */
    tutti_ccu_amounts held[TUTTI_CCU_DIES], used[TUTTI_CCU_DIES];

    tutti_ccu_members reservations;
    tutti_ccu_members kernels;
    tutti_ccu_members newcomers; /* the kernels of the open round */
    tutti_ccu_round round;
} tutti_ccu_instance;

/* instance.c. `missing` is the failure for an unknown handle. The lock is held after a success. */
tutti_status tutti_ccu_lock_instance(tutti_ccu_name name, tutti_status missing,
                                     tutti_ccu_instance **instance);

/* HCCL_E_UNAVAIL unless it has that much unused, or for instructions, its die has. */
tutti_status tutti_ccu_check_room(const tutti_ccu_instance *instance, int die, HcommCcuResType type,
                                  uint32_t count, const char *who);

/* Gives the object a handle, and puts it on the list. */
tutti_status tutti_ccu_enrol(tutti_ccu_handles *table, int device, tutti_ccu_members *members,
                             void *object, uint64_t *handle);

/* rounds.c. Kernels lose their handles with the lock held, and are dropped without. */
void tutti_ccu_forget_kernels(int device, const tutti_ccu_members *members);
void tutti_ccu_drop_kernels(const tutti_ccu_members *members);

#endif
