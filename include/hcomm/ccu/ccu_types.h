/* ccu_types.h - the types and constants of the CCU interface. */
#ifndef CCU_TYPES_H_
#define CCU_TYPES_H_

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    CCU_SUCCESS = 0,
    CCU_E_PARA = 1,
    CCU_E_PTR = 2,
    CCU_E_INTERNAL = 4,
    CCU_E_NOT_SUPPORT = 5,
    CCU_E_NOT_FOUND = 6,
    CCU_E_UNAVAIL = 7,
    CCU_E_RUNTIME = 15,
    CCU_E_DRV_START = 4096, /* Tutti has no driver, and returns none of these */
    CCU_E_DRV_INIT_FAILED = 4097,
    CCU_E_DRV_BUSY = 4098,
    CCU_E_DRV_END = 4224,
    CCU_E_RESERVED = 9216
} CcuResult;

/* Comparisons are unsigned. */
typedef enum {
    CCU_CONDITION_EQ = 0,
    CCU_CONDITION_NE = 1,
    CCU_CONDITION_LT = 2,
    CCU_CONDITION_LE = 3,
    CCU_CONDITION_GT = 4,
    CCU_CONDITION_GE = 5
} CcuConditionType;

typedef uint64_t CcuInsHandle;
typedef uint64_t CcuKernelHandle;
typedef void *CcuKernelArg;

/* These belong to one kernel, and each kind counts from 0. */
typedef uint64_t CcuVariableHandle;   /* a 64-bit register */
typedef uint64_t CcuAddressHandle;    /* an address register */
typedef uint64_t CcuEventHandle;      /* 16 flags */
typedef uint64_t CcuBufferHandle;     /* 4096 bytes of scratch */
typedef uint64_t CcuLocalAddrHandle;  /* an address register, and a variable for a token */
typedef uint64_t CcuRemoteAddrHandle; /* the same, for a peer's memory */
typedef uint64_t CcuLoop;
typedef uint64_t CcuLoopGroup;
typedef uint64_t CcuLoopExecutors;

/* A loop runs iterNum times, each with its addresses addrOffset higher. */
typedef struct {
    uint64_t addrOffset, iterNum;
} CcuLoopConfig;

/* The loops from index cloneLoopOffset on have cloneNum more copies, each with its addresses,
 * buffers and events that much higher. */
typedef struct {
    uint32_t cloneNum, cloneLoopOffset, addrOffset, ccuBufferOffset, eventOffset;
} CcuLoopGroupConfig;

/* The same two with a header, which their Init functions stamp. */

#define CCU_CFG_MAGIC_WORD 0xCC0CF000U
#define CCU_LOOP_CFG_VERSION 1U
#define CCU_LOOPGROUP_CFG_VERSION 1U

typedef struct {
    uint32_t magic, version, size, reserved;
} CcuCfgHeader;

typedef struct {
    CcuCfgHeader header;
    uint64_t addrOffset, iterNum;
    uint64_t reserved[4];
} CcuLoopCfg;

typedef struct {
    CcuCfgHeader header;
    uint32_t cloneNum, cloneLoopOffset, addrOffset, ccuBufferOffset, eventOffset;
    uint32_t varOffset; /* has no effect */
    uint32_t reserved[8];
} CcuLoopGroupCfg;

static inline void CcuLoopCfgInit(CcuLoopCfg *cfg)
{
    const CcuCfgHeader header = {CCU_CFG_MAGIC_WORD, CCU_LOOP_CFG_VERSION, sizeof *cfg, 0};

    if (cfg)
        cfg->header = header;
}

static inline void CcuLoopGroupCfgInit(CcuLoopGroupCfg *cfg)
{
    const CcuCfgHeader header = {CCU_CFG_MAGIC_WORD, CCU_LOOPGROUP_CFG_VERSION, sizeof *cfg, 0};

    if (cfg)
        cfg->header = header;
}

#endif
