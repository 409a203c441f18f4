/* hcomm_res.h - endpoints, memory and threads, with no communicator.
 *
 * The caller owns what these calls return, and carries addresses and descriptions of memory to its
 * peers by itself. Results have the values of HcclResult.
 */
#ifndef HCOMM_RES_H_
#define HCOMM_RES_H_

#include <hcomm/hcomm_channel.h>
#include <hcomm/hcomm_res_defs.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Endpoints ---- */

typedef enum {
    HCOMM_ENDPOINT_FEATURE_INVALID = -1,
    HCOMM_ENDPOINT_FEATURE_NDA = 0 /* RDMA that an accelerator drives; never present */
} HcommEndpointFeatureType;

/* An IP address must be this host's. Endpoints with any other kind of address meet on loopback. */
HcommResult HcommEndpointCreate(const EndpointDesc *endpoint, EndpointHandle *endpointHandle);

/* Unregisters its memory. Its channels live on until they are destroyed. */
HcommResult HcommEndpointDestroy(EndpointHandle endpointHandle);

/* The port on which it listens. If there is none yet, the system chooses one. */
HcommResult HcommEndpointGetListenPort(EndpointHandle endpointHandle, uint32_t *port);

/* A device's endpoints are this host's addresses. *descNum is first the room, then the count. */
HcommResult HcommEndpointGetDescNum(int32_t deviceLogicId, uint32_t *descNum);
HcommResult HcommEndpointGetDescs(int32_t deviceLogicId, uint32_t *descNum,
                                  EndpointDesc *endpointDescs);

HcommResult HcommEndpointCheckFeature(HcommEndpointFeatureType featureType,
                                      const EndpointDesc *endpointDesc, bool *value);

/* ---- Memory ---- */

/* Lets the peers of the endpoint's channels reach any memory. `memTag` may be NULL. */
HcommResult HcommMemReg(EndpointHandle endpointHandle, const char *memTag, const CommMem *mem,
                        HcommMemHandle *memHandle);
HcommResult HcommMemUnreg(EndpointHandle endpointHandle, HcommMemHandle memHandle);

/* The description lasts as long as the registration. */
HcommResult HcommMemExport(EndpointHandle endpointHandle, HcommMemHandle memHandle, void **memDesc,
                           uint32_t *memDescLen);

/* `outMem` is the peer's range, for use in transfers. */
HcommResult HcommMemImport(EndpointHandle endpointHandle, const void *memDesc, uint32_t descLen,
                           CommMem *outMem);
HcommResult HcommMemUnimport(EndpointHandle endpointHandle, const void *memDesc, uint32_t descLen);

/* Memory like aclrtMalloc's, in whole granules of 2 MiB. Freeing NULL does nothing. */
HcommResult HcommMemAlloc(void **ptr, size_t size);
HcommResult HcommMemFree(void *ptr);

/* ---- Threads ---- */

/* Up to 1000 threads, each with notifyNumPerThread[0] notifies, up to 64. */
HcommResult HcommThreadAlloc(CommEngine engine, uint32_t threadNum,
                             const uint32_t *notifyNumPerThread, ThreadHandle *threads);
HcommResult HcommThreadFree(const ThreadHandle *threads, uint32_t threadNum);

/* Stores the thread's stream in *info. `infoLen` is sizeof(aclrtStream). */
HcommResult HcommThreadResGetInfo(ThreadHandle thread, ThreadResType resType, uint32_t infoLen,
                                  void **info);

#ifdef __cplusplus
}
#endif

#endif
