/* The rank graph's queries. */
#include "api/hccl_check.h"
#include "comm/graph.h"

/* Locks the communicator, if it has that layer and instance. Most never need a graph, so it is made
 * only now. Every graph has a layer 0, and every layer an instance 0. */
static tutti_status ask(HcclComm handle, uint32_t layer, uint32_t instance, tutti_comm **comm)
{
    tutti_status status = tutti_comm_lock(handle, comm);
    if (status != TUTTI_OK)
        return status;

    tutti_comm *c = *comm;
    const tutti_topology *topology = &c->selector.machine.topology;
    if (layer >= (uint32_t)topology->layers)
        status = tutti_fail(HCCL_E_PARA,
                            "there is no layer %u, as the communicator's last is %d; pass one from "
                            "HcclRankGraphGetLayers",
                            layer, topology->layers - 1);
    else if (instance >= (uint32_t)topology->counts[layer])
        status = tutti_fail(HCCL_E_PARA,
                            "topoInstId is %u, but the last of layer %u is %d; pass one from "
                            "HcclRankGraphGetTopoInstsByLayer",
                            instance, layer, topology->counts[layer] - 1);
    else if (!c->graph)
        status = tutti_graph_make(topology, &c->roster, c->rank, &c->graph);
    if (status != TUTTI_OK)
        tutti_comm_unlock(c);
    return status;
}

HcclResult HcclRankGraphGetLayers(HcclComm comm, uint32_t **netLayers, uint32_t *netLayerNum)
{
    if (!netLayers || !netLayerNum)
        return tutti_fail_null(netLayers ? "netLayerNum" : "netLayers");
    tutti_comm *c;
    const tutti_status status = ask(comm, 0, 0, &c);
    if (status != TUTTI_OK)
        return status;

    *netLayers = c->graph->layer_numbers;
    *netLayerNum = c->graph->layer_count;
    tutti_comm_unlock(c);
    return HCCL_SUCCESS;
}

HcclResult HcclRankGraphGetInstSizeListByLayer(HcclComm comm, uint32_t netLayer,
                                               uint32_t **instSizeList, uint32_t *listSize)
{
    if (!instSizeList || !listSize)
        return tutti_fail_null(instSizeList ? "listSize" : "instSizeList");
    tutti_comm *c;
    const tutti_status status = ask(comm, netLayer, 0, &c);
    if (status != TUTTI_OK)
        return status;

    *instSizeList = c->graph->layers[netLayer].sizes;
    *listSize = c->graph->layers[netLayer].instances;
    tutti_comm_unlock(c);
    return HCCL_SUCCESS;
}

HcclResult HcclRankGraphGetTopoInstsByLayer(HcclComm comm, uint32_t netLayer, uint32_t **topoInsts,
                                            uint32_t *topoInstNum)
{
    if (!topoInsts || !topoInstNum)
        return tutti_fail_null(topoInsts ? "topoInstNum" : "topoInsts");
    tutti_comm *c;
    const tutti_status status = ask(comm, netLayer, 0, &c);
    if (status != TUTTI_OK)
        return status;

    *topoInsts = &c->graph->layers[netLayer].own_instance;
    *topoInstNum = 1;
    tutti_comm_unlock(c);
    return HCCL_SUCCESS;
}

HcclResult HcclRankGraphGetRanksByTopoInst(HcclComm comm, uint32_t netLayer, uint32_t topoInstId,
                                           uint32_t **ranks, uint32_t *rankNum)
{
    if (!ranks || !rankNum)
        return tutti_fail_null(ranks ? "rankNum" : "ranks");
    tutti_comm *c;
    const tutti_status status = ask(comm, netLayer, topoInstId, &c);
    if (status != TUTTI_OK)
        return status;

    const tutti_graph_layer *layer = &c->graph->layers[netLayer];
    *ranks = layer->ranks + layer->starts[topoInstId];
    *rankNum = layer->sizes[topoInstId];
    tutti_comm_unlock(c);
    return HCCL_SUCCESS;
}

HcclResult HcclRankGraphGetRanksByLayer(HcclComm comm, uint32_t netLayer, uint32_t **ranks,
                                        uint32_t *rankNum)
{
    uint32_t *own, count;
    const tutti_status status = HcclRankGraphGetTopoInstsByLayer(comm, netLayer, &own, &count);

    return status == TUTTI_OK
               ? HcclRankGraphGetRanksByTopoInst(comm, netLayer, *own, ranks, rankNum)
               : status;
}

HcclResult HcclRankGraphGetRankSizeByLayer(HcclComm comm, uint32_t netLayer, uint32_t *rankNum)
{
    uint32_t *ranks;
    return HcclRankGraphGetRanksByLayer(comm, netLayer, &ranks, rankNum);
}

HcclResult HcclRankGraphGetTopoType(HcclComm comm, uint32_t netLayer, uint32_t topoInstId,
                                    CommTopo *topoType)
{
    if (!topoType)
        return tutti_fail_null("topoType");
    tutti_comm *c;
    const tutti_status status = ask(comm, netLayer, topoInstId, &c);
    if (status != TUTTI_OK)
        return status;

    *topoType = netLayer == 0 ? COMM_TOPO_1DMESH : COMM_TOPO_CLOS;
    tutti_comm_unlock(c);
    return HCCL_SUCCESS;
}

HcclResult HcclRankGraphGetTopoTypeByLayer(HcclComm comm, uint32_t netLayer, CommTopo *topoType)
{
    return HcclRankGraphGetTopoType(comm, netLayer, 0, topoType);
}

static tutti_status check_pair(const tutti_comm *comm, uint32_t from, uint32_t to)
{
    tutti_status status = tutti_check_rank(comm, "srcRank", from);

    if (status == TUTTI_OK)
        status = tutti_check_rank(comm, "dstRank", to);
    if (status == TUTTI_OK && from == to)
        return tutti_fail(HCCL_E_PARA, "srcRank and dstRank are both %u; pass two ranks", from);
    return status;
}

HcclResult HcclRankGraphGetLinks(HcclComm comm, uint32_t netLayer, uint32_t srcRank,
                                 uint32_t dstRank, CommLink **links, uint32_t *linkNum)
{
    if (!links || !linkNum)
        return tutti_fail_null(links ? "linkNum" : "links");
    tutti_comm *c;
    tutti_status status = ask(comm, netLayer, 0, &c);
    if (status != TUTTI_OK)
        return status;

    status = check_pair(c, srcRank, dstRank);
    if (status == TUTTI_OK) {
        *links = tutti_graph_link(c->graph, netLayer, srcRank, dstRank);
        *linkNum = *links ? 1 : 0;
    }
    tutti_comm_unlock(c);
    return status;
}

HcclResult HcclRankGraphGetEndpointDesc(HcclComm comm, uint32_t layer, uint32_t topoInstId,
                                        uint32_t *descNum, EndpointDesc *endpointDesc)
{
    if (!descNum || (*descNum && !endpointDesc))
        return tutti_fail_null(descNum ? "endpointDesc" : "descNum");
    tutti_comm *c;
    tutti_status status = ask(comm, layer, topoInstId, &c);
    if (status != TUTTI_OK)
        return status;

    if (topoInstId != c->graph->layers[layer].own_instance) {
        *descNum = 0;
    } else if (*descNum == 0) {
        status = tutti_fail(HCCL_E_PARA, "*descNum is 0, but there is an endpoint; make room for "
                                         "as many as HcclRankGraphGetEndpointNum says");
    } else {
        *endpointDesc = tutti_graph_endpoint(c->graph, layer, (uint32_t)c->rank);
        *descNum = 1;
    }
    tutti_comm_unlock(c);
    return status;
}

HcclResult HcclRankGraphGetEndpointNum(HcclComm comm, uint32_t layer, uint32_t topoInstId,
                                       uint32_t *num)
{
    if (!num)
        return tutti_fail_null("num");
    tutti_comm *c;
    const tutti_status status = ask(comm, layer, topoInstId, &c);
    if (status != TUTTI_OK)
        return status;

    *num = topoInstId == c->graph->layers[layer].own_instance ? 1 : 0;
    tutti_comm_unlock(c);
    return HCCL_SUCCESS;
}

static tutti_status check_endpoint(HcclComm handle, uint32_t rank, const EndpointDesc *endpoint)
{
    tutti_comm *c;
    tutti_status status = ask(handle, 0, 0, &c);
    if (status != TUTTI_OK)
        return status;

    status = tutti_check_rank(c, "rankId", rank);
    if (status == TUTTI_OK && !tutti_graph_has_endpoint(c->graph, rank, endpoint))
        status = tutti_fail(HCCL_E_NOT_FOUND,
                            "endpointDesc is no endpoint of rank %u; pass one that this "
                            "communicator's rank graph gave for that rank",
                            rank);
    tutti_comm_unlock(c);
    return status;
}

HcclResult HcclRankGraphGetEndpointInfo(HcclComm comm, uint32_t rankId,
                                        const EndpointDesc *endpointDesc, EndpointAttr endpointAttr,
                                        uint32_t infoLen, void *info)
{
    /* Every endpoint is as wide as any other, and a device has one die. */
    static const uint32_t values[] = {
        [ENDPOINT_ATTR_BW_COEFF] = 1,
        [ENDPOINT_ATTR_DIE_ID] = 0,
        [ENDPOINT_ATTR_LOCATION] = ENDPOINT_LOC_TYPE_DEVICE,
    };

    if (!endpointDesc || !info)
        return tutti_fail_null(info ? "endpointDesc" : "info");
    if ((unsigned)endpointAttr >= TUTTI_COUNT(values))
        return tutti_fail(HCCL_E_PARA, "there is no attribute %d; pass an ENDPOINT_ATTR_ value",
                          (int)endpointAttr);
    if (infoLen != sizeof *values)
        return tutti_fail(HCCL_E_PARA, "infoLen is %u, but must be %zu, the attribute's size",
                          infoLen, sizeof *values);

    const tutti_status status = check_endpoint(comm, rankId, endpointDesc);
    if (status == TUTTI_OK)
        memcpy(info, &values[endpointAttr], sizeof *values);
    return status;
}

HcclResult HcclGetHeterogMode(HcclComm comm, HcclHeterogMode *mode)
{
    if (!mode)
        return tutti_fail_null("mode");
    tutti_comm *c;
    const tutti_status status = tutti_comm_lock(comm, &c);
    if (status != TUTTI_OK)
        return status;

    *mode = HCCL_HETEROG_MODE_HOMOGENEOUS;
    tutti_comm_unlock(c);
    return HCCL_SUCCESS;
}
