/* cost.h - how long a call will take, estimated from its algorithm's profile. */
#ifndef TUTTI_ANALYZE_COST_H
#define TUTTI_ANALYZE_COST_H

#include "analyze/profile.h"
#include "engine/executor.h"
#include "kernel/kernel.h"

/* The bytes of each block that one pass covers. `widening` is that of the profile. */
uint64_t tutti_tile_bytes(const tutti_profile *profile, const tutti_machine *machine,
                          unsigned widening);

/* In picoseconds. The parts add up to the total. */
typedef struct tutti_estimate {
    uint64_t total;
    uint64_t waiting;   /* for peers, and for the latency of links */
    uint64_t messaging; /* what CPUs do for messages and tasks, whatever their sizes */
    uint64_t moving;    /* and to copy and reduce bytes */
    uint64_t wire;
} tutti_estimate;

tutti_estimate tutti_cost(const tutti_executor *executor, const tutti_profile *profile,
                          const tutti_machine *machine, uint64_t tile_bytes, uint64_t block_bytes);

/* No executor of the algorithm costs less. */
uint64_t tutti_least_cost(tutti_operator op, const tutti_traffic *sketch,
                          const tutti_machine *machine, uint64_t block_bytes);

#endif
