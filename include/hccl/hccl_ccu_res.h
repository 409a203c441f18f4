/* hccl_ccu_res.h - CCU instances that a communicator owns, and destroys when it is destroyed. */
#ifndef HCCL_CCU_RES_H_
#define HCCL_CCU_RES_H_

#include <hccl/hccl_types.h>
#include <hcomm/ccu/ccu_types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Hands an instance over. A communicator takes one. */
HcclResult HcclCommAssignCcuIns(HcclComm comm, CcuInsHandle insHandle);

/* That instance, and a count of 1; HCCL_E_UNAVAIL if there is none. */
HcclResult HcclCommQueryAssignedCcuIns(HcclComm comm, CcuInsHandle *insHandles, uint32_t *insNum);

/* Another, which the communicator makes on first use; HCCL_E_UNAVAIL unless its expansion mode is
 * CCU_MS or CCU_SCHED. */
HcclResult HcclCommQueryCcuIns(HcclComm comm, CcuInsHandle *insHandles, uint32_t *insNum);

#ifdef __cplusplus
}
#endif

#endif
