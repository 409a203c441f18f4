/* hccl_launch.h - running a function of a shared object as a kernel of the AICPU engine. */
#ifndef HCCL_LAUNCH_H_
#define HCCL_LAUNCH_H_

#include <hccl/hccl_types.h>
#include <hcomm/hcomm_res_defs.h>

#ifdef __cplusplus
extern "C" {
#endif

#define P2P_MAX_ARG_SIZE 8192U
#define HCCL_OPDESC_MAGIC_WORD 0x0f0f0f0fU
#define HCCL_OPDESC_VERSION 1U
#define HCCL_KERNEL_LAUNCH_CFG_MAGIC_WORD 0x0f0f0f0fU
#define HCCL_KERNEL_LAUNCH_CFG_VERSION 1U

typedef struct {
    void *buffer;
    uint8_t reserved[8];
    HcclCMDType cmdType;
    HcclDataType dataType;
    uint64_t count;
    uint32_t remoteRank;
    void *unfoldStream;
} HcclOpP2pDesc;

typedef struct {
    CommAbiHeader header;
    uint32_t opDescType;
    char opName[256];
    union {
        uint8_t raws[76];
        HcclOpP2pDesc p2p;
    };
} HcclOpDesc;

typedef struct {
    char kernelSoName[256], kernelFuncName[256];
    void *args;
    uint32_t argSize;
} HcclKernelFuncInfo;

typedef struct {
    CommAbiHeader header;
    uint64_t timeOut; /* in seconds; 0 is no limit, and all ones HCCL_EXEC_TIMEOUT */
    uint8_t reserved[104];
} HcclKernelLaunchCfg;

/* A kernel is `uint32_t kernel(HcclP2pKernelParam *)`, and returns 0 or an HcclResult. */
typedef struct {
    ThreadHandle sendRecvThread;        /* on which it is to queue its tasks */
    uint8_t opParams[P2P_MAX_ARG_SIZE]; /* a copy of `args` */
} HcclP2pKernelParam;

static inline HcclResult HcclOpDescInit(HcclOpDesc *opDesc)
{
    const CommAbiHeader header = {HCCL_OPDESC_VERSION, HCCL_OPDESC_MAGIC_WORD, sizeof *opDesc, 0};

    if (!opDesc)
        return HCCL_E_PTR;
    memset(opDesc, 0xFF, sizeof *opDesc);
    opDesc->header = header;
    return HCCL_SUCCESS;
}

static inline HcclResult HcclKernelLaunchCfgInit(HcclKernelLaunchCfg *cfg)
{
    const CommAbiHeader header = {HCCL_KERNEL_LAUNCH_CFG_VERSION, HCCL_KERNEL_LAUNCH_CFG_MAGIC_WORD,
                                  sizeof *cfg, 0};

    if (!cfg)
        return HCCL_E_PTR;
    memset(cfg, 0xFF, sizeof *cfg);
    cfg->header = header;
    return HCCL_SUCCESS;
}

/* Runs the kernel when `userStream` gets to it. The stream goes on once the kernel has returned and
 * its thread has run its tasks.
 *
 * The kernels of a group start together at HcclGroupEnd. So that no send waits for a receive behind
 * it, they get a thread for each cmdType and remoteRank, in place of `aicpuThreadHandle`. */
HcclResult HcclAicpuKernelLaunch(HcclComm comm, const HcclOpDesc *opInfo,
                                 const HcclKernelFuncInfo *funcInfo, ThreadHandle aicpuThreadHandle,
                                 aclrtStream userStream,
                                 const HcclKernelLaunchCfg *kernelLaunchCfg);

#ifdef __cplusplus
}
#endif

#endif
