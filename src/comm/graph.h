/* graph.h - a communicator's topology, in the lists and endpoints that the rank graph hands out.
 *
 * The communicator's lock guards it.
 */
#ifndef TUTTI_COMM_GRAPH_H
#define TUTTI_COMM_GRAPH_H

#include "comm/roster.h"

#include <hccl/hccl_rank_graph.h>

typedef struct tutti_graph_layer {
    uint32_t instances, own_instance;
    uint32_t *ranks;          /* all of them, instance by instance */
    uint32_t *starts, *sizes; /* of each instance in that list */
} tutti_graph_layer;

typedef struct tutti_graph {
    const tutti_topology *topology;
    const tutti_roster *roster;
    uint32_t layer_count, layer_numbers[TUTTI_MOST_NET_LAYERS];
    tutti_graph_layer layers[TUTTI_MOST_NET_LAYERS];
    CommLink link; /* the latest that was asked for */
    uint32_t lists[];
} tutti_graph;

/* The graph borrows topology and roster, and is one block to free. */
tutti_status tutti_graph_make(const tutti_topology *topology, const tutti_roster *roster, int rank,
                              tutti_graph **result);

EndpointDesc tutti_graph_endpoint(const tutti_graph *graph, uint32_t layer, uint32_t rank);
bool tutti_graph_has_endpoint(const tutti_graph *graph, uint32_t rank, const EndpointDesc *wanted);

/* NULL if the two are joined at another layer. */
CommLink *tutti_graph_link(tutti_graph *graph, uint32_t layer, uint32_t from, uint32_t to);

void tutti_graph_write_address(const tutti_ip *ip, CommAddr *address);

#endif
