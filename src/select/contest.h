/* contest.h - finds the cheapest of some executors, for one call on one machine.
 *
 * Among many ranks it takes long to make an algorithm's plans. So each executor first bids a lower
 * bound of its cost, and only the lowest bid is worked out, until that is one which is exact.
 */
#ifndef TUTTI_SELECT_CONTEST_H
#define TUTTI_SELECT_CONTEST_H

#include "base/settings.h"
#include "select/ledger.h"

/* Ranks know only their own counts in a pairwise operator, so all choose as if for this one. */
enum { TUTTI_USUAL_PAIRWISE_BYTES = 64 << 10 };

/* All that a choice depends on in a call. */
typedef struct tutti_question {
    tutti_operator op;
    uint64_t block_bytes;
    unsigned widening; /* as tutti_widening_of has it; 0 if nothing is reduced */
    bool strict;
} tutti_question;

/* Costs are in picoseconds. */
typedef struct tutti_bid {
    const tutti_executor *executor;
    tutti_candidate *candidate;
    const char *obstacle; /* why it may not run, or NULL */
    uint64_t estimate;    /* by the cost model */
    bool is_exact;        /* and not just a lower bound */

    uint64_t cost; /* the estimate, unless an adviser changes it */
    bool is_barred;
} tutti_bid;

typedef TUTTI_ARRAY(tutti_bid) tutti_bids;

/* What a tuner has to say. Both functions are pure, and either may be NULL. */
typedef struct tutti_adviser {
    void *context;

    /* The name of an executor that is to take part, or NULL. */
    const char *(*propose)(void *context, const tutti_question *question);

    /* May set `cost` and `is_barred`. To bar all that can run is to bar none. */
    void (*adjust)(void *context, const tutti_question *question, tutti_bid *bids, size_t count);
} tutti_adviser;

typedef struct tutti_choice {
    const tutti_executor *executor;
    const tutti_candidate *candidate;
} tutti_choice;

/* Set the first group of members, and zero the rest. */
typedef struct tutti_contest {
    const tutti_machine *machine;
    tutti_ledger *ledger;
    tutti_question question;
    tutti_mode mode;
    bool is_forced;
    bool is_flat; /* leaves out the algorithms that are made for several hosts */
    const char *(*objection)(const void *context, const tutti_executor *executor); /* or NULL */
    const void *context;
    const tutti_adviser *adviser; /* or NULL */
    tutti_bids *ranking; /* if not NULL, is replaced by all bids, exact and the best first */

    tutti_bids bids;
    tutti_status status;
    const char *obstacle; /* to the latest executor that only the call or the ranks rule out */
} tutti_contest;

/* Enters a family's executors for the operator, unless that has been done: those of HOST and AIV,
 * or else those of the mode's engine. The second enters one more, of a family that has entered. */
void tutti_contest_enter(tutti_contest *contest, const tutti_plugin *plugin);
void tutti_contest_enter_one(tutti_contest *contest, const tutti_plugin *plugin,
                             const tutti_executor *executor);

/* Ends the contest. The winner has no executor if no entrant can run. Only a lack of memory fails:
 * that must not lead this rank to another choice than its peers. */
tutti_status tutti_contest_decide(tutti_contest *contest, tutti_choice *winner);

#endif
