/* ledger.h - what has been found out about algorithms on one machine, so that it is done once.
 *
 * Only a lack of memory fails here. Any other trouble is noted in the candidate.
 */
#ifndef TUTTI_SELECT_LEDGER_H
#define TUTTI_SELECT_LEDGER_H

#include "analyze/cost.h"
#include "select/family.h"

typedef struct tutti_candidate {
    const tutti_plugin *plugin;
    const tutti_algorithm *algorithm;
    unsigned widening; /* as tutti_widening_of has it */
    bool is_sketched, is_profiled, is_tried, is_checked;
    bool is_wrong; /* it runs only if it is forced */
    char *unfit;   /* why it cannot serve these ranks */
    tutti_traffic sketch;
    tutti_profile profile;
    uint64_t tile_bytes;
    struct tutti_candidate *next;
} tutti_candidate;

/* A zeroed one is empty. */
typedef struct tutti_ledger {
    tutti_candidate *candidates[TUTTI_OPERATORS];
} tutti_ledger;

void tutti_ledger_close(tutti_ledger *ledger);

/* Finds or adds a candidate, which lasts as long as the ledger. */
tutti_status tutti_ledger_find(tutti_ledger *ledger, const tutti_plugin *plugin,
                               const tutti_algorithm *algorithm, unsigned widening,
                               tutti_candidate **candidate);

tutti_status tutti_candidate_sketch(tutti_candidate *c, const tutti_machine *machine);
tutti_status tutti_candidate_profile(tutti_candidate *c, const tutti_machine *machine);

/* What must be known before it wins: that it accepts the ranks, which a forecast leaves open, and
 * that a guest is right. */
tutti_status tutti_candidate_try(tutti_candidate *c, const tutti_machine *machine);
tutti_status tutti_candidate_check(tutti_candidate *c, const tutti_machine *machine);

#endif
