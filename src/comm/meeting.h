/* meeting.h - where the ranks of a future communicator swap cards.
 *
 * A meeting is a local socket, and maybe a TCP one, with a thread behind them. A guest passes the
 * handshake and sends a tutti_arrival. The meeting ends when all ranks have come, or as soon as it
 * is clear that they will not, and then sends a tutti_outcome to everybody who is there.
 */
#ifndef TUTTI_COMM_MEETING_H
#define TUTTI_COMM_MEETING_H

#include "comm/card.h"
#include "net/address.h"
#include "net/handshake.h"
#include "net/local.h"
#include "plan/topology.h"

enum { TUTTI_OTHER_ADDRESSES = 7 };

typedef struct tutti_venue {
    char name[TUTTI_LOCAL_NAME_BYTES];
    bool opens_on_demand; /* by whichever rank comes first */
    tutti_secret secret;

    /* Where ranks of other hosts find it: at the first of `ports` ports, from address.port up, that
     * was free. With no ports it is local only. */
    tutti_ip address;
    int ports;
    tutti_ip other_addresses[TUTTI_OTHER_ADDRESSES]; /* of the same host, as far as they are set */
    bool was_opened; /* before any rank knew of it; so if it is not there, it is over */
    bool is_host;    /* this rank opens it, where that is not done on demand or already */

    /* What a rank table says of this rank. Otherwise zeros, and the rank finds out for itself. */
    bool is_placed;
    tutti_place place;
    tutti_ip own_address; /* at which other hosts reach it; maybe none, and with no port */
    uint64_t table;       /* a hash of the table's meaning, which all ranks must share */
} tutti_venue;

/* Changes with any of these messages, the card, or the layout of shared memory. */
#define TUTTI_MEETING_VERSION UINT64_C(0x7475747469000004)

/* The purpose that a guest states in the handshake. */
typedef struct tutti_dialect {
    uint64_t version, arrival_bytes;
} tutti_dialect;

#define TUTTI_OWN_DIALECT ((tutti_dialect){TUTTI_MEETING_VERSION, sizeof(tutti_arrival)})

/* What rank 0 has for all ranks. It is too large for a card, and the meeting does not look in. */
typedef struct tutti_parcel {
    void *data; /* NULL if it is empty */
    size_t bytes;
} tutti_parcel;

enum { TUTTI_PARCEL_MOST_BYTES = 4 << 20 };

typedef struct tutti_arrival {
    uint64_t version;
    int32_t rank, size;
    tutti_time patience;
    uint64_t table; /* taken from the venue */
    tutti_card card;
    uint64_t parcel_bytes; /* which follow, from rank 0 */
} tutti_arrival;

/* If it is no failure, all the cards follow, and then the parcel. */
typedef struct tutti_outcome {
    tutti_failure failure;
    uint64_t id[2];
    uint64_t parcel_bytes;
} tutti_outcome;

/* HCCL_E_AGAIN, with no message, if there is one at this venue already. */
tutti_status tutti_meeting_open(const tutti_venue *venue);

/* Opens one with a new name and secret, on a port that the settings allow. */
tutti_status tutti_meeting_open_anywhere(tutti_venue *venue);

/* A rank hands in its card, which waits only for the meeting to open, and later collects
 * everybody's. A visit starts zeroed, but for rank 0's parcel. It ends with that parcel on every
 * rank, and the caller frees what is there even after a failure. */
typedef struct tutti_visit {
    int socket, size;
    tutti_ip host; /* where it has reached the meeting, if that is on another host */
    tutti_time deadline;
    tutti_parcel parcel;
} tutti_visit;

tutti_status tutti_visit_begin(tutti_visit *visit, const tutti_venue *venue,
                               const tutti_arrival *arrival);

/* `cards` has room for all ranks. `id` becomes a number that no other communicator has. */
tutti_status tutti_visit_end(tutti_visit *visit, tutti_card *cards, uint64_t id[2]);

#endif
