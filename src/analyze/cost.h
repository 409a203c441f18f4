/* cost.h - how long an algorithm will take, estimated from its plans alone.
 *
 * Every rank must come to the same choice. So the plans are those of a few fixed ranks, nothing
 * that differs between ranks is looked at, and the arithmetic is in integers.
 */
#ifndef TUTTI_ANALYZE_COST_H
#define TUTTI_ANALYZE_COST_H

#include "analyze/traffic.h"
#include "engine/executor.h"
#include "kernel/kernel.h"

/* Picoseconds for each KiB of a block: [fused][direct]. */
typedef uint64_t tutti_work[2][2];

/* What one rank does in one pass. */
typedef struct tutti_load {
    uint64_t tasks, messages, loans;
    tutti_traffic traffic;
    tutti_work work;
} tutti_load;

enum { TUTTI_SAMPLES = 4 };

typedef struct tutti_profile {
    uint64_t steps;
    uint64_t sent;   /* by all samples, in blocks of TUTTI_WHOLE */
    uint64_t delays; /* tasks that the samples do before their first sends */
    tutti_network_use network;
    int scratch_slots;
    tutti_work chain; /* in each step, the busiest sender and then the busiest receiver */
    tutti_load samples[TUTTI_SAMPLES]; /* the first is the root */
} tutti_profile;

/* Fails as tutti_plan_make does. */
tutti_status tutti_profile_make(const tutti_algorithm *algorithm, const tutti_machine *machine,
                                tutti_profile *profile);

/* Far cheaper than a profile, and enough for tutti_least_cost. Fails as tutti_script_write does. */
tutti_status tutti_sketch_make(const tutti_algorithm *algorithm, const tutti_machine *machine,
                               tutti_traffic *sketch);

/* The bytes of each block that one pass covers, if partial results are `widening` times as wide. */
uint64_t tutti_tile_bytes(const tutti_profile *profile, const tutti_machine *machine,
                          unsigned widening);

/* In picoseconds. */
uint64_t tutti_cost(const tutti_executor *executor, const tutti_profile *profile,
                    const tutti_machine *machine, uint64_t block_bytes);

/* No executor of the algorithm costs less. */
uint64_t tutti_least_cost(const tutti_traffic *sketch, const tutti_machine *machine,
                          uint64_t block_bytes);

#endif
