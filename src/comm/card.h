/* card.h - what a rank tells the others when a communicator is made, and what they agree on. */
#ifndef TUTTI_COMM_CARD_H
#define TUTTI_COMM_CARD_H

#include "comm/options.h"
#include "select/registry.h"

#include <tutti/transport.h>

#include <sched.h>

typedef struct tutti_card {
    tutti_address address;
    cpu_set_t cpus;
    int32_t buffer_mib, mode, is_strict;
    uint32_t family_count;
    uint64_t families[TUTTI_MOST_FAMILIES]; /* fingerprints */
    uint64_t forced;                        /* a hash of what its algorithm setting means */
} tutti_card;

typedef struct tutti_agreement {
    int cpus;       /* that the ranks may use, all together */
    int buffer_mib; /* the smallest of theirs */
} tutti_agreement;

void tutti_card_fill(tutti_card *card, const tutti_address *address, const tutti_options *options,
                     const tutti_registry *registry, const tutti_meaning *forced);

/* Drops from the registry what some rank lacks. Settings that must be equal, and are not, fail
 * alike on every rank. */
tutti_status tutti_cards_agree(const tutti_card *cards, int size, tutti_registry *registry,
                               tutti_agreement *agreement);

#endif
