/* setting.h - the built families, and made-up topologies, for tests that move no data. */
#ifndef TESTS_TEAMS_SETTING_H
#define TESTS_TEAMS_SETTING_H

#include "../tap.h"
#include "plan/topology.h"
#include "select/registry.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static inline void require(tutti_status status)
{
    if (status == TUTTI_OK)
        return;
    printf("Bail out! %s\n", tutti_error_message());
    exit(EXIT_FAILURE);
}

static inline tutti_registry built_families(void)
{
    const char *top = getenv("top_builddir");
    char folder[PATH_MAX];
    tutti_registry registry;

    snprintf(folder, sizeof folder, "%s/lib/tutti/.libs", top ? top : ".");
    require(tutti_registry_open(&registry, folder));
    return registry;
}

/* `hosts` gives each rank's host. So many hosts in turn make up a pod. */
static inline tutti_topology topology_of(const int *hosts, int size, int hosts_in_pod)
{
    tutti_place places[size];
    tutti_topology topology;

    for (int rank = 0; rank < size; rank++)
        places[rank] = (tutti_place){{hosts[rank], hosts[rank] / hosts_in_pod}};
    require(tutti_topology_make(places, size, &topology));
    return topology;
}

#endif
