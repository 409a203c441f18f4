/* ccu_res_defs.h - the kinds of resource that a die of the CCU has. */
#ifndef CCU_RES_DEFS_H_
#define CCU_RES_DEFS_H_

#include <hcomm/ccu/ccu_types.h>

typedef enum {
    HCOMM_CCU_RES_TYPE_INVALID = -1,
    HCOMM_CCU_RES_TYPE_LOOP = 0,
    HCOMM_CCU_RES_TYPE_CCU_BUF = 1,
    HCOMM_CCU_RES_TYPE_VARIABLE = 2,
    HCOMM_CCU_RES_TYPE_ADDRESS = 3,
    HCOMM_CCU_RES_TYPE_EVENT = 4,
    HCOMM_CCU_RES_TYPE_CCU_THREAD = 5,
    HCOMM_CCU_RES_TYPE_INSTRUCTION = 6
} HcommCcuResType;

/* A descriptor: a count of each kind, for one die. */
typedef uint64_t HcommCcuResDescHandle;

#endif
