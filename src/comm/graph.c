#include "comm/graph.h"

#include <stdlib.h>

enum { LISTS_PER_LAYER = 3, IPV4_OFFSET = 12 };

/* A counting sort. Filling each instance from its end leaves `starts` right. */
static void sort_ranks(const int *instances, int size, tutti_graph_layer *layer)
{
    for (int rank = 0; rank < size; rank++)
        layer->sizes[instances[rank]]++;
    for (uint32_t i = 0, end = 0; i < layer->instances; i++)
        layer->starts[i] = end += layer->sizes[i];
    for (int rank = size - 1; rank >= 0; rank--)
        layer->ranks[--layer->starts[instances[rank]]] = (uint32_t)rank;
}

tutti_status tutti_graph_make(const tutti_topology *topology, const tutti_roster *roster, int rank,
                              tutti_graph **result)
{
    const size_t size = (size_t)topology->size, room = LISTS_PER_LAYER * size;
    tutti_graph *graph = calloc(1, sizeof *graph + topology->layers * room * sizeof *graph->lists);
    if (!graph)
        return tutti_fail_memory("the rank graph");

    graph->topology = topology;
    graph->roster = roster;
    graph->layer_count = (uint32_t)topology->layers;
    for (int i = 0; i < topology->layers; i++) {
        uint32_t *lists = graph->lists + i * room;

        graph->layer_numbers[i] = (uint32_t)i;
        graph->layers[i] = (tutti_graph_layer){
            .instances = (uint32_t)topology->counts[i],
            .own_instance = (uint32_t)tutti_instances_at(topology, i)[rank],
            .ranks = lists,
            .starts = lists + size,
            .sizes = lists + 2 * size,
        };
        sort_ranks(tutti_instances_at(topology, i), topology->size, &graph->layers[i]);
    }
    *result = graph;
    return TUTTI_OK;
}

void tutti_graph_write_address(const tutti_ip *ip, CommAddr *address)
{
    if (tutti_ip_is_ipv4(ip)) {
        address->type = COMM_ADDR_TYPE_IP_V4;
        memcpy(&address->addr, ip->bytes + IPV4_OFFSET, sizeof address->addr);
    } else {
        address->type = COMM_ADDR_TYPE_IP_V6;
        memcpy(&address->addr6, ip->bytes, sizeof address->addr6);
    }
}

/* Ranks may share an address and a device, so superDevId is the rank, to tell them apart. */
EndpointDesc tutti_graph_endpoint(const tutti_graph *graph, uint32_t layer, uint32_t rank)
{
    const tutti_topology *topology = graph->topology;
    EndpointDesc endpoint = {.loc.locType = ENDPOINT_LOC_TYPE_DEVICE};

    endpoint.loc.device.devPhyId = (uint32_t)graph->roster->devices[rank];
    endpoint.loc.device.superDevId = rank;
    endpoint.loc.device.serverIdx = (uint32_t)tutti_instances_at(topology, 0)[rank];
    if (topology->layers > 1)
        endpoint.loc.device.superPodIdx = (uint32_t)tutti_instances_at(topology, 1)[rank];

    if (layer == 0 && graph->roster->local) {
        endpoint.protocol = COMM_PROTOCOL_HCCS;
        endpoint.commAddr.type = COMM_ADDR_TYPE_ID;
        endpoint.commAddr.id = rank;
    } else {
        endpoint.protocol = COMM_PROTOCOL_ROCE;
        tutti_graph_write_address(&graph->roster->ips[rank], &endpoint.commAddr);
    }
    return endpoint;
}

/* A program may have copied it field by field, so unused bytes do not count. */
static bool is_same_endpoint(const EndpointDesc *a, const EndpointDesc *b)
{
    const size_t address_bytes =
        a->commAddr.type == COMM_ADDR_TYPE_IP_V6 ? sizeof a->commAddr.addr6 : sizeof a->commAddr.id;

    return a->protocol == b->protocol && a->commAddr.type == b->commAddr.type &&
           memcmp(a->commAddr.raws, b->commAddr.raws, address_bytes) == 0 &&
           a->loc.locType == b->loc.locType &&
           memcmp(&a->loc.device, &b->loc.device, sizeof a->loc.device) == 0;
}

bool tutti_graph_has_endpoint(const tutti_graph *graph, uint32_t rank, const EndpointDesc *wanted)
{
    for (uint32_t layer = 0; layer < graph->layer_count; layer++) {
        const EndpointDesc endpoint = tutti_graph_endpoint(graph, layer, rank);
        if (is_same_endpoint(&endpoint, wanted))
            return true;
    }
    return false;
}

CommLink *tutti_graph_link(tutti_graph *graph, uint32_t layer, uint32_t from, uint32_t to)
{
    CommLink *link = &graph->link;

    if (tutti_layer_between(graph->topology, (int)from, (int)to) != (int)layer)
        return NULL;
    CommLinkInit(link, 1);
    link->srcEndpointDesc = tutti_graph_endpoint(graph, layer, from);
    link->dstEndpointDesc = tutti_graph_endpoint(graph, layer, to);
    link->linkAttr.linkProtocol = link->srcEndpointDesc.protocol;
    return link;
}
