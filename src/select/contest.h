/* contest.h - finds the cheapest of some algorithms, for one call on one machine.
 *
 * Among many ranks it takes long to make an algorithm's plans. So each is first given a lower bound
 * from a single schedule, and only those that could still win are profiled.
 */
#ifndef TUTTI_SELECT_CONTEST_H
#define TUTTI_SELECT_CONTEST_H

#include "analyze/cost.h"
#include "base/settings.h"
#include "select/family.h"

typedef struct tutti_candidate {
    const tutti_plugin *plugin;
    const tutti_algorithm *algorithm;
    bool is_sketched, is_profiled, is_checked;
    bool is_wrong; /* it runs only if it is forced */
    char *unfit;   /* why it cannot serve these ranks */
    tutti_traffic sketch;
    tutti_profile profile;
    uint64_t tile_bytes[3]; /* where partial results are 1, 2 and 4 times as wide */
    struct tutti_candidate *next;
} tutti_candidate;

/* What the contests on one machine have found out. A zeroed one is empty. */
typedef struct tutti_ledger {
    tutti_candidate *candidates[TUTTI_OPERATORS];
} tutti_ledger;

void tutti_ledger_close(tutti_ledger *ledger);

/* The candidate lasts as long as its ledger. */
typedef struct tutti_choice {
    const tutti_executor *executor;
    const tutti_candidate *candidate;
} tutti_choice;

typedef struct tutti_entrant {
    tutti_candidate *candidate;
    size_t number; /* the lower one wins a tie */
    uint64_t least_cost;
} tutti_entrant;

/* Set the first group of members, and zero the rest. */
typedef struct tutti_contest {
    const tutti_machine *machine;
    tutti_ledger *ledger;
    tutti_operator op;
    uint64_t block_bytes;
    bool strict;
    tutti_mode mode;
    bool is_forced;
    const tutti_executor *only; /* or NULL */
    bool is_flat;               /* leaves out the algorithms that are made for several hosts */

    TUTTI_ARRAY(tutti_entrant) entrants;
    tutti_status status;
    const char *obstacle; /* to the latest algorithm that was passed over */
} tutti_contest;

/* Enters a family's algorithms for the operator. */
void tutti_contest_enter(tutti_contest *contest, const tutti_plugin *plugin);

/* Ends the contest. The winner has no executor if no entrant can run. Only a lack of memory fails:
 * that must not lead this rank to another choice than its peers. */
tutti_status tutti_contest_decide(tutti_contest *contest, tutti_choice *winner);

#endif
