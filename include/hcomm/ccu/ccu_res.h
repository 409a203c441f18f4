/* ccu_res.h - CCU instances: shares of a device's registers and buffers, on which kernels draw.
 *
 * Every object belongs to the device of the thread that made it. A device has the dies 0 and 1, and
 * all channels are on die 0. After a failure, tutti_last_error gives cause and cure.
 */
#ifndef CCU_RES_H_
#define CCU_RES_H_

#include <hcomm/ccu/ccu_res_defs.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A new descriptor's counts are 0. */
CcuResult HcommCcuInsResDescCreate(uint32_t dieId, HcommCcuResDescHandle *resDesc);
CcuResult HcommCcuInsResDescDestroy(HcommCcuResDescHandle resDesc);
CcuResult HcommCcuInsResDescQueryDieId(HcommCcuResDescHandle resDesc, uint32_t *dieId);
CcuResult HcommCcuInsResDescSetNum(HcommCcuResDescHandle resDesc, HcommCcuResType resType,
                                   uint32_t resNum);
CcuResult HcommCcuInsResDescQueryNum(HcommCcuResDescHandle resDesc, HcommCcuResType resType,
                                     uint32_t *resNum);

/* These write to the descriptor: what is free on its die; what a kernel needs, which is found by
 * recording it; and what an instance holds on its die. */
CcuResult HcommCcuQueryRemainResDesc(HcommCcuResDescHandle resDesc);
CcuResult HcommCcuKernelQueryResReq(const void *kernelFunc, const void **kernelArgs,
                                    uint32_t argNum, HcommCcuResDescHandle resDesc);
CcuResult HcommCcuInsQueryResDesc(CcuInsHandle insHandle, HcommCcuResDescHandle resDesc);

/* From one descriptor, or two of different dies. Instructions are not counted until they exist. */
CcuResult HcommCcuInsCreate(const HcommCcuResDescHandle *resDescs, uint32_t resDescNum,
                            CcuInsHandle *insHandle);

/* Takes all that is free on both dies, whatever the first two arguments are. */
CcuResult HcommCcuInsCreateDefault(const uint32_t *dieIds, uint32_t dieNum,
                                   CcuInsHandle *insHandle);

/* Its kernels and reservations end with it, and a launch that has not finished fails. */
CcuResult HcommCcuInsDestroy(CcuInsHandle insHandle);

/* Reserve consecutive registers, which kernels name with CcuVariableGetByIndex and
 * CcuEventGetByIndex, and which the host reaches as 64-bit words at their addresses. */
CcuResult HcommCcuVariableAlloc(CcuInsHandle insHandle, uint8_t dieId, uint32_t num,
                                CcuVariableHandle *acqHandle);
CcuResult HcommCcuEventAlloc(CcuInsHandle insHandle, uint8_t dieId, uint32_t num,
                             CcuEventHandle *acqHandle);
CcuResult HcommCcuVariableGetAddr(CcuVariableHandle acqHandle, uint32_t index, uint64_t *va);
CcuResult HcommCcuEventGetAddr(CcuEventHandle acqHandle, uint32_t index, uint64_t *va);

/* The key with which a peer's kernel reaches this memory, and any other of this process. */
CcuResult HcommCcuGetMemToken(uint64_t srcVa, uint64_t size, uint64_t *tokenInfo);

#ifdef __cplusplus
}
#endif

#endif
