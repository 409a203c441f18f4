/* roster.h - where each rank of a communicator is, and how it is reached.
 *
 * Ranks of one host use the local transport, and all others the network transport. Each is the
 * first of its kind that every rank offers, so all come to the same result.
 */
#ifndef TUTTI_COMM_ROSTER_H
#define TUTTI_COMM_ROSTER_H

#include "channel/channel.h"
#include "channel/transports.h"
#include "net/grapevine.h"
#include "plan/topology.h"

/* A rank's process. Host and pid are its own word, and serve only in messages. */
typedef struct tutti_person {
    tutti_contact contact;
    char host[64];
    int32_t pid;
} tutti_person;

/* A rank's own account, for its card. */
typedef struct tutti_whereabouts {
    uint64_t kernel;  /* ranks with the same share their CPUs */
    uint64_t network; /* and these a loopback interface, and so their local sockets */
    tutti_place place;
    tutti_address local;
    tutti_person person;
    uint64_t transports[TUTTI_MOST_TRANSPORTS]; /* hashes of their names */
    int32_t device;
    uint8_t listens_everywhere; /* no bool, as any byte may come off the wire */
} tutti_whereabouts;

/* Each array has an entry for each rank. A zeroed one is empty. */
typedef struct tutti_roster {
    tutti_place *places;
    int *devices;
    tutti_ip *ips;
    tutti_route *routes;
    tutti_person *people;
    const tutti_transport *local, *network; /* either may be NULL */
} tutti_roster;

/* `given` is the place from a rank table, or NULL. */
void tutti_whereabouts_find(const tutti_settings *settings, const tutti_place *given,
                            const tutti_offer *offer, tutti_whereabouts *own);

/* Free a roster whether or not these fail. With NULL for `members`, a copy has all ranks. */
struct tutti_card;
tutti_status tutti_roster_make(tutti_roster *roster, const struct tutti_card *cards, int size,
                               int rank, const tutti_offer *offer);
tutti_status tutti_roster_copy(tutti_roster *copy, const tutti_roster *roster,
                               const uint32_t *members, int size);
void tutti_roster_free(tutti_roster *roster);

#endif
