/* profile.h - what an algorithm asks of a machine, read from its plans. cost.h makes a time of it.
 *
 * Every rank must come to the same choice. So the plans are those of a few fixed ranks, nothing
 * that differs between ranks is looked at, and the arithmetic is in integers.
 */
#ifndef TUTTI_ANALYZE_PROFILE_H
#define TUTTI_ANALYZE_PROFILE_H

#include "analyze/traffic.h"

enum { TUTTI_SAMPLES = 4, TUTTI_ONE_WAIT = 1 << 10 };

/* Picoseconds of a CPU. */
typedef struct tutti_load {
    uint64_t upkeep;     /* for each pass */
    uint64_t work[2][2]; /* for each GiB of a block: [fused][lends] */
} tutti_load;

/* For one pass. It holds only numbers that grow steadily with the ranks: see forecast.h. */
typedef struct tutti_profile {
    uint64_t steps;
    uint64_t waits; /* TUTTI_ONE_WAIT for a step with one peer, and up to twice that with many */
    uint64_t scratch_slots;
    tutti_network_use network;

    tutti_load root, busiest;
    tutti_load others; /* the mean of the samples but the root */
    tutti_load chain;  /* in each step, the busiest sender and then the busiest receiver */

    /* Of all samples together. */
    uint64_t peers, messages, loans;
    uint64_t sent;   /* in blocks of TUTTI_WHOLE */
    uint64_t delays; /* tasks that come before the first sends */
} tutti_profile;

/* `widening` is as tutti_widening_of has it. Fails as tutti_plan_make does. */
tutti_status tutti_profile_make(const tutti_algorithm *algorithm, const tutti_machine *machine,
                                unsigned widening, tutti_profile *profile);

#endif
