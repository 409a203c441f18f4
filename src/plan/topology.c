#include "plan/topology.h"

#include <stdlib.h>
#include <string.h>

static bool agree_from(const tutti_place *a, const tutti_place *b, int key)
{
    return memcmp(a->keys + key, b->keys + key,
                  (size_t)(TUTTI_PLACE_KEYS - key) * sizeof *a->keys) == 0;
}

/* The lowest rank of each instance, by the hash of its keys. At most half the slots are taken. */
typedef struct directory {
    int *firsts; /* one more than the rank, or 0 */
    size_t slots;
} directory;

static int first_like(const directory *d, const tutti_place *places, int rank, int key)
{
    uint64_t hash = 0;

    for (int k = key; k < TUTTI_PLACE_KEYS; k++) {
        hash = (hash ^ places[rank].keys[k]) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    size_t slot = hash % d->slots;
    while (d->firsts[slot] && !agree_from(&places[d->firsts[slot] - 1], &places[rank], key))
        slot = (slot + 1) % d->slots;
    if (!d->firsts[slot])
        d->firsts[slot] = rank + 1;
    return d->firsts[slot] - 1;
}

/* Returns the number of instances. */
static int number_instances(const tutti_place *places, int size, int key, int *instances,
                            const directory *d)
{
    int count = 0;

    memset(d->firsts, 0, d->slots * sizeof *d->firsts);
    for (int rank = 0; rank < size; rank++) {
        const bool is_as_before = rank > 0 && agree_from(&places[rank - 1], &places[rank], key);
        const int like = is_as_before ? rank - 1 : first_like(d, places, rank, key);

        instances[rank] = like == rank ? count++ : instances[like];
    }
    return count;
}

tutti_status tutti_topology_make(const tutti_place *places, int size, tutti_topology *topology)
{
    *topology = (tutti_topology){.size = size};
    topology->instances = calloc((size_t)size * (TUTTI_MOST_NET_LAYERS + 2), sizeof(int));
    if (!topology->instances)
        return tutti_fail_memory("the topology");

    const directory d = {topology->instances + TUTTI_MOST_NET_LAYERS * size, 2 * (size_t)size};
    for (int key = 0, below = size + 1; below > 1; key++) {
        const int count =
            number_instances(places, size, key, topology->instances + topology->layers * size, &d);
        if (count < below)
            topology->counts[topology->layers++] = below = count;
    }
    return TUTTI_OK;
}

void tutti_topology_free(tutti_topology *topology)
{
    free(topology->instances);
    *topology = (tutti_topology){0};
}

int tutti_layer_between(const tutti_topology *topology, int a, int b)
{
    int layer = 0;

    while (tutti_instances_at(topology, layer)[a] != tutti_instances_at(topology, layer)[b])
        layer++;
    return layer;
}

tutti_shape tutti_shape_in(const tutti_topology *topology, int rank, int size, int root)
{
    tutti_shape shape = {rank, size, root, .hosts = 1, .pods = 1};

    if (topology->layers > 1) {
        shape.hosts = topology->counts[0];
        shape.host_of = tutti_instances_at(topology, 0);
        shape.pods = topology->counts[1];
        shape.pod_of = tutti_instances_at(topology, 1);
    }
    return shape;
}

int *tutti_shape_complete(tutti_shape *shape)
{
    const size_t size = (size_t)shape->size;
    int *zeros = calloc(4 * size + 1, sizeof *zeros);
    if (!zeros)
        return NULL;

    int *places = zeros + size, *ranks = places + size, *starts = ranks + size;
    shape->hosts = shape->host_of ? shape->hosts : 1;
    shape->host_of = shape->host_of ? shape->host_of : zeros;
    shape->pods = shape->pod_of ? shape->pods : 1;
    shape->pod_of = shape->pod_of ? shape->pod_of : zeros;
    for (int rank = 0; rank < shape->size; rank++)
        places[rank] = starts[shape->host_of[rank] + 1]++;
    for (int host = 0; host < shape->hosts; host++)
        starts[host + 1] += starts[host];
    for (int rank = 0; rank < shape->size; rank++)
        ranks[starts[shape->host_of[rank]] + places[rank]] = rank;
    shape->place_of = places;
    shape->host_starts = starts;
    shape->host_ranks = ranks;
    return zeros;
}
