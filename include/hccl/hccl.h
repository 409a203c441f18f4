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

/* Every rank's buf gets the root's, which is only read. */
HcclResult HcclBroadcast(void *buf, uint64_t count, HcclDataType dataType, uint32_t root,
                         HcclComm comm, aclrtStream stream);

/* The root gets the reduction of all inputs. Elsewhere recvBuf is not touched, and may be NULL. */
HcclResult HcclReduce(void *sendBuf, void *recvBuf, uint64_t count, HcclDataType dataType,
                      HcclReduceOp op, uint32_t root, HcclComm comm, aclrtStream stream);

/* Rank i gets block i of the n in the root's sendBuf. Elsewhere sendBuf may be NULL. */
HcclResult HcclScatter(void *sendBuf, void *recvBuf, uint64_t recvCount, HcclDataType dataType,
                       uint32_t root, HcclComm comm, aclrtStream stream);

/* Block j of the n in the sendBuf of rank i becomes block i in the recvBuf of rank j. Both counts
 * are those of one block, and must be equal, as must the types. sendBuf must not be recvBuf. */
HcclResult HcclAlltoAll(const void *sendBuf, uint64_t sendCount, HcclDataType sendType,
                        const void *recvBuf, uint64_t recvCount, HcclDataType recvType,
                        HcclComm comm, aclrtStream stream);

/* In the next four, counts and displacements are arrays of n uint64_t, which are read before the
 * call returns. A buffer whose counts are all 0 may be NULL. */

/* The input of rank i lands at recvDispls[i]. sendCount must be the rank's own recvCounts[i]. */
HcclResult HcclAllGatherV(void *sendBuf, uint64_t sendCount, void *recvBuf, const void *recvCounts,
                          const void *recvDispls, HcclDataType dataType, HcclComm comm,
                          aclrtStream stream);

/* Rank i gets the reduction of what lies at sendDispls[i]. recvCount must be its sendCounts[i]. */
HcclResult HcclReduceScatterV(void *sendBuf, const void *sendCounts, const void *sendDispls,
                              void *recvBuf, uint64_t recvCount, HcclDataType dataType,
                              HcclReduceOp op, HcclComm comm, aclrtStream stream);

/* What lies at sdispls[j] on rank i lands at rdispls[i] on rank j. The two must agree on its size
 * in bytes. sendBuf must not be recvBuf. */
HcclResult HcclAlltoAllV(const void *sendBuf, const void *sendCounts, const void *sdispls,
                         HcclDataType sendType, const void *recvBuf, const void *recvCounts,
                         const void *rdispls, HcclDataType recvType, HcclComm comm,
                         aclrtStream stream);

/* The same with blocks side by side: rank i sends sendCountMatrix[i * n + j] elements to rank j. */
HcclResult HcclAlltoAllVC(const void *sendBuf, const void *sendCountMatrix, HcclDataType sendType,
                          const void *recvBuf, HcclDataType recvType, HcclComm comm,
                          aclrtStream stream);

/* A rank's sends to another pair up, in order, with that rank's receives from it, whatever
 * collectives lie between. A send may hold its stream until it is received: to exchange data, use
 * two streams, a group or a batch. Only in those two can a rank be its own peer. */
HcclResult HcclSend(void *sendBuf, uint64_t count, HcclDataType dataType, uint32_t destRank,
                    HcclComm comm, aclrtStream stream);
HcclResult HcclRecv(void *recvBuf, uint64_t count, HcclDataType dataType, uint32_t srcRank,
                    HcclComm comm, aclrtStream stream);

/* All items advance together. Those for one peer pair up by falling count, type and order. */
HcclResult HcclBatchSendRecv(HcclSendRecvItem *sendRecvInfo, uint32_t itemNum, HcclComm comm,
                             aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
