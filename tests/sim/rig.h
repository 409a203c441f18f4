/* rig.h - machines whose links cost nothing until a test says so, and calls of fp32 on them. */
#ifndef TESTS_SIM_RIG_H
#define TESTS_SIM_RIG_H

#include "../teams/setting.h"
#include "analyze/sim.h"

#include <hccl/hccl_types.h>
#include <string.h>

enum { PACKET = 1 << 16 };

/* `hosts` gives each rank's host. Free its topology. */
static inline tutti_machine machine_on(const int *hosts, int ranks, int hosts_in_pod)
{
    tutti_machine machine = {ranks, .cpus = ranks, .packet_bytes = PACKET, .window_bytes = 8 << 16,
                             .topology = topology_of(hosts, ranks, hosts_in_pod)};

    for (int layer = 1; layer < TUTTI_MOST_NET_LAYERS; layer++)
        machine.tariffs[layer].is_network = true;
    return machine;
}

static inline tutti_machine machine_of(int pods, int hosts_in_pod, int ranks_on_host)
{
    const int ranks = pods * hosts_in_pod * ranks_on_host;
    int hosts[ranks];

    for (int rank = 0; rank < ranks; rank++)
        hosts[rank] = rank / ranks_on_host;
    return machine_on(hosts, ranks, hosts_in_pod);
}

static inline const tutti_executor *executor_named(const char *name)
{
    static tutti_registry families;
    tutti_meaning meaning;

    if (!families.plugins.count)
        families = built_families();
    require(tutti_registry_find(&families, name, &meaning));
    return meaning.executor;
}

/* In one pass. `bytes` are those of the whole vector. */
static inline tutti_sim_call call_of(const char *name, const tutti_machine *machine, double bytes)
{
    const tutti_executor *executor = executor_named(name);
    const tutti_traits *traits = &tutti_operators[executor->algorithm->op];
    const int blocks = traits->input_per_rank || traits->output_per_rank ? machine->ranks : 1;

    return (tutti_sim_call){executor, tutti_type_of(HCCL_DATA_TYPE_FP32),
                            (uint64_t)bytes / sizeof(float) / (uint64_t)blocks,
                            .tile_bytes = (uint64_t)bytes};
}

static inline tutti_sim_result result_of(const tutti_machine *machine, tutti_sim_call call)
{
    tutti_sim_result result;

    require(tutti_simulate(machine, &call, &result));
    return result;
}

#endif
