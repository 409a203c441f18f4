#include "cli/binding.h"

#include <err.h>
#include <hwloc.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>

struct cli_binding {
    hwloc_topology_t topology;
    int ranks;
    hwloc_cpuset_t shares[];
};

/* Loads the part of the machine that cgroups and taskset leave to this process. */
static bool load_allowed(hwloc_topology_t *topology)
{
    hwloc_cpuset_t allowed = hwloc_bitmap_alloc();
    const bool loaded = allowed && hwloc_topology_init(topology) == 0 &&
                        hwloc_topology_load(*topology) == 0 &&
                        hwloc_get_cpubind(*topology, allowed, HWLOC_CPUBIND_PROCESS) == 0 &&
                        hwloc_topology_restrict(*topology, allowed, 0) == 0;

    hwloc_bitmap_free(allowed);
    return loaded;
}

cli_binding *cli_binding_plan(int ranks)
{
    cli_binding *binding = calloc(1, sizeof *binding + ranks * sizeof(hwloc_cpuset_t));
    if (!binding || !load_allowed(&binding->topology))
        err(EXIT_FAILURE, "cannot find this machine's cores (--bind none does without)");

    hwloc_obj_t machine = hwloc_get_root_obj(binding->topology);
    hwloc_distrib(binding->topology, &machine, 1, binding->shares, ranks, INT_MAX, 0);
    binding->ranks = ranks;
    return binding;
}

void cli_binding_apply(const cli_binding *binding, int rank)
{
    if (hwloc_set_cpubind(binding->topology, binding->shares[rank], HWLOC_CPUBIND_THREAD) != 0)
        warn("rank %d runs unbound (--bind none silences this)", rank);
}

void cli_binding_free(cli_binding *binding)
{
    if (!binding)
        return;
    for (int rank = 0; rank < binding->ranks; rank++)
        hwloc_bitmap_free(binding->shares[rank]);
    hwloc_topology_destroy(binding->topology);
    free(binding);
}
