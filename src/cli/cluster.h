/* cluster.h - options that describe a cluster. A bad one ends the program with a message.
 *
 * A command puts CLI_CLUSTER_OPTIONS among its long options and "n:" among its letters, offers each
 * option to cli_cluster_take, and then calls cli_cluster_machine and cli_cluster_state_links.
 */
#ifndef TUTTI_CLI_CLUSTER_H
#define TUTTI_CLI_CLUSTER_H

#include "analyze/machine.h"

#include <getopt.h>

enum { CLI_CLUSTER_MOST_RANKS = 1 << 16 };

enum {
    CLI_CLUSTER_HOSTS = 0x100,
    CLI_CLUSTER_TABLE,
    CLI_CLUSTER_CPUS,
    CLI_CLUSTER_TRANSPORT,
    CLI_CLUSTER_LATENCY,
    CLI_CLUSTER_BANDWIDTH,
    CLI_CLUSTER_OVERHEAD,
    CLI_CLUSTER_NICS
};

/* clang-format off */
#define CLI_CLUSTER_OPTIONS                                          \
    {"ranks", required_argument, NULL, 'n'},                         \
    {"hosts", required_argument, NULL, CLI_CLUSTER_HOSTS},           \
    {"rank-table", required_argument, NULL, CLI_CLUSTER_TABLE},      \
    {"cpus", required_argument, NULL, CLI_CLUSTER_CPUS},             \
    {"transport", required_argument, NULL, CLI_CLUSTER_TRANSPORT},   \
    {"latency", required_argument, NULL, CLI_CLUSTER_LATENCY},       \
    {"bandwidth", required_argument, NULL, CLI_CLUSTER_BANDWIDTH},   \
    {"overhead", required_argument, NULL, CLI_CLUSTER_OVERHEAD},     \
    {"nics", required_argument, NULL, CLI_CLUSTER_NICS}
/* clang-format on */

#define CLI_CLUSTER_HELP                                                                  \
    "  -n, --ranks N            so many ranks on one host\n"                              \
    "      --hosts HOSTS        the ranks of several hosts\n"                             \
    "      --rank-table FILE    the ranks of a rank table\n"                              \
    "      --cpus N             the CPUs of each host (one for each rank)\n"              \
    "      --transport shm|tcp  within a host (shm)\n"                                    \
    "      --latency TIMES      of a link, such as 10us\n"                                \
    "      --bandwidth RATES    of a NIC each way, such as 25Gbit, 100Gb/s or 12.5GB/s\n" \
    "      --overhead TIMES     of the CPUs for each message, both ends together\n"       \
    "      --nics N             the NICs of each host, which its ranks share (1)\n"

/* Follows CLI_HOSTS_HELP. */
#define CLI_LAYERS_HELP                                                                            \
    "One time or rate is for all links between hosts, or for those of the only host. A list has\n" \
    "one for each layer, from the host outwards, and may leave gaps: --latency ,5us,20us. A\n"     \
    "stated bandwidth replaces the CPU's cost of moving bytes over TCP, as RDMA would.\n"

/* Starts zeroed. */
typedef struct cli_cluster {
    int ranks, cpus, nics; /* or 0 */
    bool uses_tcp;
    const char *hosts, *table, *latency, *bandwidth, *overhead;
} cli_cluster;

/* False if the option is none of these. */
bool cli_cluster_take(cli_cluster *cluster, int option, const char *value);

/* With the links of ordinary hardware. The caller frees its topology, which has at least one layer.
 * HCCL_BUFFSIZE counts. */
tutti_machine cli_cluster_machine(const cli_cluster *cluster, int most_ranks);

/* Puts what the options say of links in place of what the machine had. Call it once. */
void cli_cluster_state_links(const cli_cluster *cluster, tutti_machine *machine);

/* "host", "pod", "layer3" ... and last "cluster". */
const char *cli_layer_name(const tutti_topology *topology, int layer);

#endif
