/* hccl_rank_graph.h - which ranks of a communicator are near each other, and what joins them.
 *
 * Each layer divides the ranks into instances. Those of layer 0 are the hosts, each further layer
 * joins some of them (into pods, say), and the last has one instance. Instances are numbered in the
 * order of their lowest ranks.
 *
 * No query talks to another rank. Lists are the library's: do not change or free them. They last as
 * long as the communicator, but links only until its next HcclRankGraphGetLinks.
 */
#ifndef HCCL_RANK_GRAPH_H_
#define HCCL_RANK_GRAPH_H_

#include <hccl/hccl_types.h>
#include <hcomm/hcomm_res_defs.h>

#ifdef __cplusplus
extern "C" {
#endif

#define COMM_LINK_MAGIC_WORD 0x0f0e0f0fU
#define COMM_LINK_VERSION 1U

typedef enum {
    COMM_TOPO_RESERVED = -1,
    COMM_TOPO_CLOS = 0,
    COMM_TOPO_1DMESH = 1,
    COMM_TOPO_910_93 = 2,
    COMM_TOPO_310P = 3,
    COMM_TOPO_A2AXSERVER = 4,
    COMM_TOPO_CUSTOM = 5
} CommTopo;

typedef enum {
    HCCL_HETEROG_MODE_INVALID = -1,
    HCCL_HETEROG_MODE_HOMOGENEOUS = 0,
    HCCL_HETEROG_MODE_MIX_A2_A3 = 1
} HcclHeterogMode;

typedef enum {
    ENDPOINT_ATTR_INVALID = -1,
    ENDPOINT_ATTR_BW_COEFF = 0,
    ENDPOINT_ATTR_DIE_ID = 1,
    ENDPOINT_ATTR_LOCATION = 2
} EndpointAttr;

typedef uint32_t EndpointAttrBwCoeff;
typedef uint32_t EndpointAttrDieId;
typedef uint32_t EndpointAttrLocation;

typedef struct {
    CommAbiHeader header;
    EndpointDesc srcEndpointDesc, dstEndpointDesc;
    union {
        uint8_t raws[128];
        __extension__ struct {
            CommProtocol linkProtocol;
            uint8_t hop;
        };
    } linkAttr;
} CommLink;

/* Leaves the protocol and both endpoints RESERVED. */
static inline HcclResult CommLinkInit(CommLink *commLink, uint32_t linkNum)
{
    const CommAbiHeader header = {COMM_LINK_VERSION, COMM_LINK_MAGIC_WORD, sizeof *commLink, 0};

    if (!commLink)
        return HCCL_E_PTR;
    memset(commLink, 0xFF, linkNum * sizeof *commLink);
    for (uint32_t i = 0; i < linkNum; i++) {
        commLink[i].header = header;
        commLink[i].linkAttr.hop = 1;
    }
    return HCCL_SUCCESS;
}

/* 0, 1 and so on. */
HcclResult HcclRankGraphGetLayers(HcclComm comm, uint32_t **netLayers, uint32_t *netLayerNum);

/* The ranks of the caller's instance, in ascending order. */
HcclResult HcclRankGraphGetRanksByLayer(HcclComm comm, uint32_t netLayer, uint32_t **ranks,
                                        uint32_t *rankNum);
HcclResult HcclRankGraphGetRankSizeByLayer(HcclComm comm, uint32_t netLayer, uint32_t *rankNum);

/* 1DMESH at layer 0, and CLOS above. */
HcclResult HcclRankGraphGetTopoTypeByLayer(HcclComm comm, uint32_t netLayer, CommTopo *topoType);

HcclResult HcclRankGraphGetInstSizeListByLayer(HcclComm comm, uint32_t netLayer,
                                               uint32_t **instSizeList, uint32_t *listSize);

/* Two ranks have one link, at the lowest layer at which they share an instance. */
HcclResult HcclRankGraphGetLinks(HcclComm comm, uint32_t netLayer, uint32_t srcRank,
                                 uint32_t dstRank, CommLink **links, uint32_t *linkNum);

/* The number of the caller's instance, as a list of one. */
HcclResult HcclRankGraphGetTopoInstsByLayer(HcclComm comm, uint32_t netLayer, uint32_t **topoInsts,
                                            uint32_t *topoInstNum);

/* These take the number of any instance. */
HcclResult HcclRankGraphGetTopoType(HcclComm comm, uint32_t netLayer, uint32_t topoInstId,
                                    CommTopo *topoType);
HcclResult HcclRankGraphGetRanksByTopoInst(HcclComm comm, uint32_t netLayer, uint32_t topoInstId,
                                           uint32_t **ranks, uint32_t *rankNum);

/* The caller has one endpoint in its own instance, and none in others. `descNum` brings the room
 * in `endpointDesc`, and returns how much of it was filled. */
HcclResult HcclRankGraphGetEndpointNum(HcclComm comm, uint32_t layer, uint32_t topoInstId,
                                       uint32_t *num);
HcclResult HcclRankGraphGetEndpointDesc(HcclComm comm, uint32_t layer, uint32_t topoInstId,
                                        uint32_t *descNum, EndpointDesc *endpointDesc);

/* HCCL_E_NOT_FOUND if the endpoint is not that rank's. */
HcclResult HcclRankGraphGetEndpointInfo(HcclComm comm, uint32_t rankId,
                                        const EndpointDesc *endpointDesc, EndpointAttr endpointAttr,
                                        uint32_t infoLen, void *info);

HcclResult HcclGetHeterogMode(HcclComm comm, HcclHeterogMode *mode);

#ifdef __cplusplus
}
#endif

#endif
