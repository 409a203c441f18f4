/* hosts.h - topologies as users write them. A bad one ends the program with a message. */
#ifndef TUTTI_CLI_HOSTS_H
#define TUTTI_CLI_HOSTS_H

#include "plan/topology.h"

#define CLI_HOSTS_HELP                                                                             \
    "HOSTS is the number of ranks on each host, as in 3,2,1, or the name of each rank's host,\n"   \
    "as in a,b,a,b. A slash in place of a comma starts another pod: 2,2/2,2. A named host stays\n" \
    "in the pod in which it first appears. 64x8 is 64 hosts of 8 ranks, and 4x16x8 is the same\n"  \
    "in 4 pods.\n"

tutti_topology cli_parse_hosts(const char *text, int most_ranks);

#endif
