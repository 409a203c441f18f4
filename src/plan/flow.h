/* flow.h - the first half of lowering: where each value of a schedule comes from, and lives.
 *
 * The schedule's cuts divide every block into atoms. Whatever an atom holds is a value, made once
 * and never changed, so a copy only gives a value another name. A value that ends in the output is
 * made there; any other gets a slot of scratch until its last reader's step is over.
 */
#ifndef TUTTI_PLAN_FLOW_H
#define TUTTI_PLAN_FLOW_H

#include "plan/cuts.h"
#include "plan/plan.h"

/* In place of a value's number, as a source or as a result. */
#define TUTTI_PEER_VALUE(peer) (-1 - (peer))
#define TUTTI_PEER_OF(value) (-1 - (value))

typedef struct tutti_value {
    tutti_operand home;
    int maker;                  /* an action, or -1 for the input */
    int last_step, last_reader; /* the reader is -1 if that step has several, or there is none */
} tutti_value;

/* One verb on one atom. */
typedef struct tutti_action {
    int step, block, atom;
    int result;
    uint32_t first_source, source_count; /* a copy that turned out needless has no source */
} tutti_action;

typedef struct tutti_flow {
    tutti_cuts cuts;
    TUTTI_ARRAY(tutti_value) values;
    TUTTI_ARRAY(tutti_action) actions;
    TUTTI_ARRAY(int) sources;
    int scratch_slots;
} tutti_flow;

/* Free the flow whether or not this fails. */
tutti_status tutti_flow_trace(const tutti_script *script, int alias, tutti_flow *flow);

void tutti_flow_free(tutti_flow *flow);

#endif
