/* mc2.h - the client of MC2: collectives that a resident server runs while the caller computes.
 *
 * A client prepares a collective of several turns, commits each turn once its input is ready, and
 * waits for it once its output is needed:
 *
 *     tutti_mc2_handle h = tutti_mc2_prepare_all_reduce(context, c, sums, count, type, op, tiles);
 *     for (int i = 0; i < tiles; i++) {
 *         compute(c + i * count);
 *         tutti_mc2_commit(context, h);
 *     }
 *     tutti_mc2_finalize(context);
 *
 * The context comes from <hccl/hccl_mc2.h>, and one thread at a time uses it. The server runs turns
 * in the order of preparing, which must be the same on all ranks. Only waiting and finalizing
 * block. A call that fails returns -1, and tutti_last_error() says why.
 */
#ifndef TUTTI_MC2_H
#define TUTTI_MC2_H

#include <hccl/hccl_mc2.h>
#include <tutti/tutti.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Tilings, for HcclAllocComResourceByTiling ----
 *
 * These have the layouts of Mc2InitTilingInner, Mc2CcTilingInner and OpResCtx. Programs declare
 * those themselves, so the names here are others.
 */

enum { TUTTI_MC2_AICPU_VERSION = 100, TUTTI_MC2_CCU_VERSION = 101 };
enum { TUTTI_MC2_AICPU = 2, TUTTI_MC2_CCU = 6 }; /* an entry's engine: no CommEngine */

typedef struct tutti_mc2_tiling {
    uint32_t version;
    uint32_t mc2HcommCnt; /* of entries: 1 to 3 */
    uint32_t offset[8];   /* of each entry, in bytes from the start of this */
    uint8_t debugMode, preparePosition;
    uint16_t queueNum, commBlockNum;
    uint8_t devType;
    char reserved[17];
} tutti_mc2_tiling;

typedef struct tutti_mc2_tiling_entry {
    uint8_t skipLocalRankCopy, skipBufferWindowCopy, stepSize, version;
    char reserved[9];
    uint8_t commEngine;
    uint8_t srcDataType, dstDataType;
    char groupName[128];
    char algConfig[128]; /* an algorithm to force, or "" */
    uint32_t opType;     /* an HcclCMDType */
    uint32_t reduceType;
} tutti_mc2_tiling_entry;

/* What a context points to. It is for reading only. */
typedef struct tutti_mc2_resources {
    uint64_t version, workSpace, workSpaceSize, rankId, rankSize;
    struct {
        uint64_t offset, opParam;
    } algInfo[8];
    uint64_t xnAddr, ckeAddr, sprAddr, res[8], resCtx;
    uint32_t opType[8], algorithmType[8];
    bool isKfc[8];
} tutti_mc2_resources;

/* Of several entries for one operator the first is used, until this names another by its offset. */
int32_t tutti_mc2_use_entry(void *context, uint64_t offset);

/* ---- Preparing ----
 *
 * Each stands for `repeat` turns, 1 to 255. Turn i has both buffers i x count elements further on.
 * Counts and strides are in elements, and a stride of 0 means the count. So a tensor of N elements
 * for each rank, in t tiles, has the count N / t, the stride N and the repeat t.
 */

typedef int8_t tutti_mc2_handle;
enum { TUTTI_MC2_MOST_HANDLES = 63 }; /* between two calls of tutti_mc2_finalize */

tutti_mc2_handle tutti_mc2_prepare_all_reduce(void *context, const void *sendBuf, void *recvBuf,
                                              uint64_t count, HcclDataType dataType,
                                              HcclReduceOp op, uint32_t repeat);

/* The block from rank r lies at recvBuf + r x stride. */
tutti_mc2_handle tutti_mc2_prepare_all_gather(void *context, const void *sendBuf, void *recvBuf,
                                              uint64_t sendCount, HcclDataType dataType,
                                              uint64_t stride, uint32_t repeat);

/* The block for rank r lies at sendBuf + r x stride. */
tutti_mc2_handle tutti_mc2_prepare_reduce_scatter(void *context, const void *sendBuf, void *recvBuf,
                                                  uint64_t recvCount, HcclDataType dataType,
                                                  HcclReduceOp op, uint64_t stride,
                                                  uint32_t repeat);

/* The blocks for and from rank r lie at r x stride in their buffers. */
tutti_mc2_handle tutti_mc2_prepare_all_to_all(void *context, const void *sendBuf, void *recvBuf,
                                              uint64_t count, HcclDataType dataType,
                                              uint64_t stride, uint32_t repeat);

/* With each turn, every displacement grows by its own count. The arrays are copied. The two types
 * must be equal, and there may be 256 ranks. */
tutti_mc2_handle tutti_mc2_prepare_all_to_all_v(void *context, const void *sendBuf,
                                                const uint64_t *sendCounts, const uint64_t *sdispls,
                                                HcclDataType sendType, void *recvBuf,
                                                const uint64_t *recvCounts, const uint64_t *rdispls,
                                                HcclDataType recvType, uint32_t repeat);

/* ---- Running ---- */

/* Release one more turn, or all that are left. The input of a turn is not read before it is
 * released. Surplus calls do nothing. */
int32_t tutti_mc2_commit(void *context, tutti_mc2_handle handle);
int32_t tutti_mc2_commit_all(void *context, tutti_mc2_handle handle);

/* Waits for the next turn that has not been waited for. That turn must have been committed, and so
 * must all turns of earlier handles. */
int32_t tutti_mc2_wait(void *context, tutti_mc2_handle handle);

/* How many turns have finished. */
int32_t tutti_mc2_query(void *context, tutti_mc2_handle handle);

/* Waits for all turns, which must have been committed, and ends the handles. The context can then
 * be used anew. */
int32_t tutti_mc2_finalize(void *context);

/* The executor of the latest turn that the server has begun, or "". */
const char *tutti_mc2_last_algorithm(void *context);

#ifdef __cplusplus
}
#endif

#endif
