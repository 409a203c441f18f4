/* topology.h - which ranks are near each other.
 *
 * Layer 0 is the hosts. Each further layer joins instances of the one below (into pods, say), and
 * the last has a single instance. So ranks on one host have one layer.
 */
#ifndef TUTTI_PLAN_TOPOLOGY_H
#define TUTTI_PLAN_TOPOLOGY_H

#include "base/error.h"

#include <tutti/algorithm.h>

enum { TUTTI_PLACE_KEYS = 8, TUTTI_MOST_NET_LAYERS = TUTTI_PLACE_KEYS + 1 };

/* Where a rank is: hashes of the names of its host, its pod and so on; 0 where there is none. Two
 * ranks share an instance of a layer if their keys agree from that layer up. */
typedef struct tutti_place {
    uint64_t keys[TUTTI_PLACE_KEYS];
} tutti_place;

typedef struct tutti_topology {
    int size, layers;
    int counts[TUTTI_MOST_NET_LAYERS]; /* of each layer's instances */
    int *instances; /* [layer * size + rank], numbered in the order of their lowest ranks */
} tutti_topology;

/* A layer that joins nothing is left out. A failure leaves nothing to free. */
tutti_status tutti_topology_make(const tutti_place *places, int size, tutti_topology *topology);
void tutti_topology_free(tutti_topology *topology);

static inline const int *tutti_instances_at(const tutti_topology *topology, int layer)
{
    return &topology->instances[layer * topology->size];
}

/* The lowest layer at which two ranks share an instance. */
int tutti_layer_between(const tutti_topology *topology, int a, int b);

/* The shape borrows from the topology. One with no instances stands for a single host. */
tutti_shape tutti_shape_in(const tutti_topology *topology, int rank, int size, int root);

/* Fills in all that plugins may read. The shape then borrows from the result, which the caller
 * frees. NULL if memory ran out. */
int *tutti_shape_complete(tutti_shape *shape);

#endif
