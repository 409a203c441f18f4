/* sim_chores.h - what one rank does in a pass of a given length, boiled down for the simulator.
 *
 * A chore is those tasks of a step that have the same peers: a message to send, one to receive, a
 * fold of several, or local work. So a plan that moves thousands of pieces has only a few.
 */
#ifndef TUTTI_ANALYZE_SIM_CHORES_H
#define TUTTI_ANALYZE_SIM_CHORES_H

#include "analyze/sim.h"
#include "analyze/sim_fit.h"

/* Something that a chore may have to wait for. */
typedef struct tutti_need {
    enum { TUTTI_NEEDS_CHORE, TUTTI_NEEDS_DATA, TUTTI_NEEDS_ROOM } kind;
    int index; /* an earlier chore of the step, or a place in the rank's list of peers */
} tutti_need;

typedef struct tutti_chore {
    uint64_t elements; /* on each of its links */
    uint64_t time;     /* of the CPU, in picoseconds */
    int step;
    uint32_t first_need, need_count; /* the links come first */
    uint8_t activity;                /* a tutti_sim_activity */
    uint8_t element_bytes;           /* as they are sent */
    bool is_lent;
} tutti_chore;

typedef struct tutti_chores {
    TUTTI_ARRAY(tutti_chore) list; /* in the order of their steps */
    TUTTI_ARRAY(tutti_need) needs;
} tutti_chores;

/* For a pass over `tile` elements of each block, to which the plan has been fitted. Free the chores
 * whether or not this fails. */
tutti_status tutti_chores_make(const tutti_machine *machine, const tutti_sim_call *call, int rank,
                               const tutti_plan *plan, const tutti_peers *peers, uint64_t tile,
                               tutti_chores *chores);
void tutti_chores_free(tutti_chores *chores);

static inline const tutti_need *tutti_needs_of(const tutti_chores *chores, const tutti_chore *chore)
{
    return &chores->needs.at[chore->first_need];
}

#endif
