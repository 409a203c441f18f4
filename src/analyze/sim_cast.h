/* sim_cast.h - the chores of all ranks in one call. */
#ifndef TUTTI_ANALYZE_SIM_CAST_H
#define TUTTI_ANALYZE_SIM_CAST_H

#include "analyze/sim_chores.h"

typedef struct tutti_role {
    tutti_chores full, last; /* of a pass over a whole tile, and over a shorter one at the end */
    tutti_peers peers;
    int steps;
} tutti_role;

typedef struct tutti_cast {
    const tutti_machine *machine;
    const tutti_sim_call *call;
    uint64_t tile;        /* in elements; at most the count */
    uint64_t full_passes; /* at least 1 */
    uint64_t left_over;   /* the elements of a shorter pass, or 0 */
    tutti_role *roles;    /* by rank */
} tutti_cast;

/* Makes every rank's plan, on as many threads as there are CPUs. Fails as tutti_simulate does. Free
 * the cast in either case. */
tutti_status tutti_cast_make(const tutti_machine *machine, const tutti_sim_call *call,
                             tutti_cast *cast);
void tutti_cast_free(tutti_cast *cast);

static inline int tutti_host_of(const tutti_machine *machine, int rank)
{
    return machine->topology.layers > 1 ? tutti_instances_at(&machine->topology, 0)[rank] : 0;
}

static inline int tutti_host_count(const tutti_machine *machine)
{
    return machine->topology.layers > 1 ? machine->topology.counts[0] : 1;
}

#endif
