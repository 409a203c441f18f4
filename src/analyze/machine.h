/* machine.h - what the ranks of a communicator run on, as far as costs depend on it. */
#ifndef TUTTI_ANALYZE_MACHINE_H
#define TUTTI_ANALYZE_MACHINE_H

#include "plan/topology.h"

#define TUTTI_PICOSECONDS_PER_US 1e6
#define TUTTI_PICOSECONDS_PER_S 1e12

/* What it costs, in picoseconds, to use the links of one layer. */
typedef struct tutti_tariff {
    bool is_network;
    uint64_t latency;            /* of a step, beyond that between the nearest of cores */
    uint64_t sending, receiving; /* of the CPU, for each message */
    uint64_t writing, reading;   /* of the CPU, for each KiB */
    uint64_t wire;               /* of a host's NIC, which its ranks share, for each KiB each way */
} tutti_tariff;

/* All ranks have agreed on it. */
typedef struct tutti_machine {
    int ranks, cpus;
    size_t packet_bytes, window_bytes; /* of a link of the outermost layer */
    tutti_topology topology;           /* with no layers, one host */
    tutti_tariff tariffs[TUTTI_MOST_NET_LAYERS];
} tutti_machine;

/* Fills in the tariffs of ordinary hardware. Ranks of one host share memory, or else use TCP. */
void tutti_machine_assume(tutti_machine *machine, bool shares_memory);

static inline int tutti_layer_of_link(const tutti_machine *machine, int a, int b)
{
    return machine->topology.layers > 1 ? tutti_layer_between(&machine->topology, a, b) : 0;
}

/* The share of the CPUs that so many of the ranks have. */
static inline int tutti_cpus_for(const tutti_machine *machine, int ranks)
{
    const int64_t cpus = (int64_t)machine->cpus * ranks / machine->ranks;
    return cpus ? (int)cpus : 1;
}

static inline int tutti_outermost_layer(const tutti_machine *machine)
{
    return machine->topology.layers > 1 ? machine->topology.layers - 1 : 0;
}

#endif
