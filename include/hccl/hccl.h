/* hccl.h - the operators.
 *
 * A call queues its work on the stream and returns; aclrtSynchronizeStream waits for the result.
 * With a NULL stream the call itself waits. Counts are in elements, and any memory will do. All
 * ranks make a communicator's collective calls in the same order, with the same count, type,
 * reduction and root. Below, n is the number of ranks.
 */
#ifndef HCCL_H_
#define HCCL_H_

#include <acl/acl.h>
#include <hccl/hccl_comm.h>
#include <hccl/hccl_types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Every rank gets the reduction of all inputs. sendBuf may be recvBuf. */
HcclResult HcclAllReduce(void *sendBuf, void *recvBuf, uint64_t count, HcclDataType dataType,
                         HcclReduceOp op, HcclComm comm, aclrtStream stream);

/* Block i of the n in recvBuf gets the input of rank i. sendBuf may lie inside recvBuf. */
HcclResult HcclAllGather(void *sendBuf, void *recvBuf, uint64_t sendCount, HcclDataType dataType,
                         HcclComm comm, aclrtStream stream);

/* Rank i gets the reduction of block i of the n in every sendBuf. recvBuf may lie inside it. */
HcclResult HcclReduceScatter(void *sendBuf, void *recvBuf, uint64_t recvCount,
                             HcclDataType dataType, HcclReduceOp op, HcclComm comm,
                             aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
