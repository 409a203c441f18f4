/* effort.h - what a plan costs the CPU of its rank. The selector and the simulator share this.
 *
 * Times are in picoseconds.
 */
#ifndef TUTTI_ANALYZE_EFFORT_H
#define TUTTI_ANALYZE_EFFORT_H

#include "analyze/machine.h"
#include "plan/plan.h"

/* How a plan is run. */
typedef struct tutti_way {
    bool fused;        /* by the AIV engine */
    bool lends;        /* by a Mem2Mem executor, on buffers that peers can read */
    unsigned widening; /* as tutti_widening_of has it */
    bool is_rooted;
} tutti_way;

/* For one pass. */
typedef struct tutti_effort {
    uint64_t fixed;
    uint64_t per_gib; /* of a block */
} tutti_effort;

/* A rank sends what it has, and does the rest as data arrives. */
typedef struct tutti_step_effort {
    tutti_effort sending, rest;
    unsigned senders; /* from which it receives */
} tutti_step_effort;

/* Whether a send could offer its data in place. A network sends from where the data lies on either
 * data path, and its tariff includes that. */
static inline bool tutti_can_lend(const tutti_tariff *tariff, const tutti_plan *plan,
                                  const tutti_task *send)
{
    return !tariff->is_network && tutti_sources_of(plan, send)->space != TUTTI_SCRATCH;
}

/* Fills in plan->steps + 1 steps, as a call in place may have one more than its schedule. */
tutti_status tutti_weigh_plan(const tutti_machine *machine, int rank, const tutti_plan *plan,
                              tutti_way way, tutti_step_effort *steps);

/* What a call takes longer because its buffers do not fit in the cache, whatever runs it. */
uint64_t tutti_time_of_memory(tutti_operator op, int ranks, uint64_t block_bytes);

/* Until a peer that waits acts on a message, besides the latency of the link. */
uint64_t tutti_time_of_signal(const tutti_machine *machine);

/* a * b / c. What would take weeks is all the same, and so sums of these cannot overflow. */
static inline uint64_t tutti_scaled(uint64_t a, uint64_t b, uint64_t c)
{
    const unsigned __int128 result = (unsigned __int128)a * b / c;
    return (uint64_t)TUTTI_MIN(result, UINT64_MAX / 16);
}

#endif
