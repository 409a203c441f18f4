/* card.h - what a rank tells the others when a communicator is made, and what they agree on. */
#ifndef TUTTI_COMM_CARD_H
#define TUTTI_COMM_CARD_H

#include "comm/options.h"
#include "comm/roster.h"
#include "select/algconfig.h"

#include <sched.h>

typedef struct tutti_card {
    tutti_whereabouts where;
    tutti_ip ip;         /* at which it listens for other hosts */
    uint8_t ip_is_guess; /* no setting and no table has named it, so the meeting may show better */
    uint8_t ip_family;   /* that the settings ask for */
    tutti_ip detours[TUTTI_MOST_DETOURS]; /* its further addresses, as far as they are set */
    cpu_set_t cpus;
    int32_t buffer_mib, mode, is_strict, wants_detours;
    uint32_t family_count;
    uint64_t families[TUTTI_MOST_FAMILIES]; /* fingerprints */
    uint64_t forced[TUTTI_OPERATORS];       /* hashes of what its algorithm setting means */
    char forced_text[64];                   /* the setting's start, for messages */
    struct {
        uint64_t fingerprint; /* of the user's, or 0 */
        uint8_t has_trouble, reads_tables;
    } tuners;
} tutti_card;

typedef struct tutti_agreement {
    int cpus;       /* that the ranks would have, were all machines as crowded as the worst */
    int buffer_mib; /* the smallest of theirs */
    int detours;
} tutti_agreement;

/* Fills in `cpus` and what follows, but for `wants_detours` and `tuners`. */
void tutti_card_fill(tutti_card *card, const tutti_options *options, const tutti_registry *registry,
                     const tutti_algconfig *forced);

/* A card comes off the wire. Only a sound one may be used. */
bool tutti_card_is_sound(const tutti_card *card);

/* Replaces a guess by an address that is known to lead to the rank's host. */
void tutti_card_settle_ip(tutti_card *card, const tutti_ip *proven);

/* Drops from the registry what some rank lacks. Settings that must be equal, and are not, fail
 * alike on every rank. */
tutti_status tutti_cards_agree(const tutti_card *cards, int size, tutti_registry *registry,
                               tutti_agreement *agreement);

#endif
