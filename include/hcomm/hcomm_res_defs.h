/* hcomm_res_defs.h - the base types of the HCOMM interface. */
#ifndef HCOMM_RES_DEFS_H_
#define HCOMM_RES_DEFS_H_

#include <acl/acl_rt.h>
#include <hccl/hccl_types.h>
#include <securec.h>

#include <arpa/inet.h>
#include <string.h>

#ifndef LIKELY
#define LIKELY(x) (__builtin_expect(!!(x), 1))
#endif
#ifndef UNLIKELY
#define UNLIKELY(x) (__builtin_expect(!!(x), 0))
#endif

#define COMM_ADDR_EID_LEN 16U

typedef int32_t HcommResult; /* has the values of HcclResult */

typedef uint64_t ThreadHandle;  /* 0 is none */
typedef uint64_t ChannelHandle; /* 0 is none */
typedef void *EndpointHandle;
typedef void *HcommMemHandle;
typedef void *HcclMemHandle;
typedef void *HcommSocket;

typedef struct {
    uint32_t version, magicWord, size, reserved;
} CommAbiHeader;

typedef enum {
    COMM_ENGINE_RESERVED = -1,
    COMM_ENGINE_CPU = 0,
    COMM_ENGINE_CPU_TS = 1,
    COMM_ENGINE_AICPU = 2,
    COMM_ENGINE_AICPU_TS = 3,
    COMM_ENGINE_AIV = 4,
    COMM_ENGINE_CCU = 5
} CommEngine;

/* ---- Memory ---- */

typedef enum {
    COMM_MEM_TYPE_INVALID = -1,
    COMM_MEM_TYPE_DEVICE = 0,
    COMM_MEM_TYPE_HOST = 1
} CommMemType;

typedef struct {
    CommMemType type;
    void *addr;
    uint64_t size;
} CommMem;

/* ---- Threads: queues of tasks, each with its notifies. They are not the system's threads. ---- */

#define HCOMM_THREAD_CONFIG_MAGIC_WORD 0x0f0f0f2fU
#define HCOMM_THREAD_CONFIG_VERSION 1U

typedef enum { THREAD_TYPE_INVALID = -1, THREAD_TYPE_TS = 0 } ThreadType;
typedef enum { THREAD_RES_TYPE_INVALID = -1, THREAD_RES_TYPE_STREAM = 0 } ThreadResType;
typedef aclrtStream ThreadResTypeStream;

typedef struct {
    CommAbiHeader header;
    uint16_t notifyNumPerThread;
    uint8_t reserved[14];
} ThreadConfig;

static inline HcommResult ThreadConfigInit(ThreadConfig *config, uint32_t num)
{
    const CommAbiHeader header = {HCOMM_THREAD_CONFIG_VERSION, HCOMM_THREAD_CONFIG_MAGIC_WORD,
                                  sizeof *config, 0};

    if (!config)
        return HCCL_E_PTR;
    memset(config, 0, num * sizeof *config);
    for (uint32_t i = 0; i < num; i++)
        config[i].header = header;
    return HCCL_SUCCESS;
}

/* ---- Endpoints ---- */

typedef enum {
    COMM_PROTOCOL_RESERVED = -1,
    COMM_PROTOCOL_HCCS = 0, /* in Tutti, shared memory */
    COMM_PROTOCOL_ROCE = 1, /* in Tutti, any network */
    COMM_PROTOCOL_PCIE = 2,
    COMM_PROTOCOL_SIO = 3,
    COMM_PROTOCOL_UB_CTP = 4,
    COMM_PROTOCOL_UBC_CTP = COMM_PROTOCOL_UB_CTP,
    COMM_PROTOCOL_UBC_TP = 5,
    COMM_PROTOCOL_UB_MEM = 6,
    COMM_PROTOCOL_UBOE = 7,
    COMM_PROTOCOL_HCCS_ONLY = 8,
    COMM_PROTOCOL_UB_RTP = 9,
    COMM_PROTOCOL_UBG = COMM_PROTOCOL_UB_RTP
} CommProtocol;

typedef enum {
    COMM_ADDR_TYPE_RESERVED = -1,
    COMM_ADDR_TYPE_IP_V4 = 0,
    COMM_ADDR_TYPE_IP_V6 = 1,
    COMM_ADDR_TYPE_ID = 2,
    COMM_ADDR_TYPE_EID = 3
} CommAddrType;

typedef struct {
    CommAddrType type;
    union {
        uint8_t raws[36];
        struct in_addr addr;
        struct in6_addr addr6;
        uint32_t id;
        uint8_t eid[COMM_ADDR_EID_LEN];
    };
} CommAddr;

typedef enum {
    ENDPOINT_LOC_TYPE_RESERVED = -1,
    ENDPOINT_LOC_TYPE_DEVICE = 0,
    ENDPOINT_LOC_TYPE_HOST = 1
} EndpointLocType;

typedef struct {
    EndpointLocType locType;
    __extension__ union {
        uint8_t raws[60];
        struct {
            uint32_t devPhyId, superDevId, serverIdx, superPodIdx;
        } device;
        struct {
            uint32_t id;
        } host;
    };
} EndpointLoc;

typedef struct {
    CommProtocol protocol;
    CommAddr commAddr;
    EndpointLoc loc;
    union {
        uint8_t raws[52];
    };
} EndpointDesc;

/* Sets every bit, which makes the protocol and both types RESERVED. */
static inline HcommResult EndpointDescInit(EndpointDesc *endpoint, uint32_t num)
{
    if (!endpoint)
        return HCCL_E_PTR;
    memset(endpoint, 0xFF, num * sizeof *endpoint);
    return HCCL_SUCCESS;
}

#endif
