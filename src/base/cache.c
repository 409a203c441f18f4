#include "base/cache.h"

#include "base/array.h"

#include <hwloc.h>
#include <pthread.h>

enum {
    LEAST_BYTES = 1 << 20, /* so much is taken to fit, which spares small jobs the question */
    MOST_BYTES = 32 << 20, /* a larger cache serves many other cores too */
};

static uint64_t last_level_bytes = MOST_BYTES; /* stays, if hwloc knows no cache */

static void ask_hwloc(void)
{
    hwloc_topology_t topology;

    if (hwloc_topology_init(&topology) != 0)
        return;
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    if (hwloc_topology_load(topology) == 0) {
        for (hwloc_obj_t at = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0); at; at = at->parent)
            if (hwloc_obj_type_is_dcache(at->type) && at->attr->cache.size)
                last_level_bytes = TUTTI_MIN(at->attr->cache.size, (uint64_t)MOST_BYTES);
    }
    hwloc_topology_destroy(topology);
}

bool tutti_outgrows_cache(uint64_t bytes)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (bytes <= LEAST_BYTES)
        return false;
    pthread_once(&once, ask_hwloc);
    return bytes >= last_level_bytes / 2;
}
