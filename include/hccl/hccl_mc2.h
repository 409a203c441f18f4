/* hccl_mc2.h - the host's part in MC2, which overlaps computation with communication.
 *
 * These calls make a context. <tutti/mc2.h> has the client that posts collectives to its server,
 * and the layouts of a tiling. Any NULL gives HCCL_E_PTR.
 */
#ifndef HCCL_MC2_H_
#define HCCL_MC2_H_

#include <hccl/hccl_types.h>
#include <hcomm/ccu/ccu_types.h>
#include <hcomm/hcomm_res_defs.h>

#ifdef __cplusplus
extern "C" {
#endif

/* New arguments have no algConfig, and COMM_ENGINE_AICPU. Types, reduction and count are checked,
 * but a context serves any. */
HcclResult HcclKfcAllocOpArgs(void **opArgs);
HcclResult HcclKfcFreeOpArgs(void *opArgs);

HcclResult HcclKfcOpArgsSetSrcDataType(void *opArgs, uint8_t srcDataType);
HcclResult HcclKfcOpArgsSetDstDataType(void *opArgs, uint8_t dstDataType);
HcclResult HcclKfcOpArgsSetReduceType(void *opArgs, uint32_t reduceType);
HcclResult HcclKfcOpArgsSetCount(void *opArgs, uint64_t count);
HcclResult HcclKfcOpArgsSetAlgConfig(void *opArgs, char *algConfig);     /* up to 127 characters */
HcclResult HcclKfcOpArgsSetCommEngine(void *opArgs, uint8_t commEngine); /* AICPU or AIV */

/* Every rank calls these two in the same order. The communicator owns the context, and gives the
 * same one for the same operators, algConfigs and engine. `opType` is an HcclCMDType. */
HcclResult HcclCreateOpResCtx(HcclComm comm, uint8_t opType, void *opArgs, void **opResCtx);
HcclResult HcclAllocComResourceByTiling(HcclComm comm, void *stream, void *mc2Tiling,
                                        void **opResCtx);

/* Another name for the one above. */
HcclResult HcclAllocComResourceByTilingA5Mc2(HcclComm comm, void *stream, void *mc2Tiling,
                                             void **opResCtx);

/* Starts the server of a context for the CCU, which stays until its client finalizes. */
CcuResult CcuKernelLaunch(HcclComm comm, void *opResCtx);

#ifdef __cplusplus
}
#endif

#endif
