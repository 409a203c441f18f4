/* meeting.h - where the ranks of a future communicator swap cards.
 *
 * A meeting is a local socket with a thread behind it. It ends when all ranks have come, or as soon
 * as it is clear that they will not, and then tells everybody who is there.
 */
#ifndef TUTTI_COMM_MEETING_H
#define TUTTI_COMM_MEETING_H

#include "comm/card.h"
#include "net/address.h"
#include "net/handshake.h"
#include "net/local.h"
#include "plan/topology.h"

typedef struct tutti_venue {
    char name[TUTTI_LOCAL_NAME_BYTES];
    bool opens_on_demand; /* by whichever rank comes first */
    tutti_secret secret;

    /* Where ranks of other hosts find it: at the first of `ports` ports, from address.port up, that
     * was free. With no ports it is local only. */
    tutti_ip address;
    int ports;
    bool is_host; /* this rank opens it, where that is not done on demand or already */

    /* What a rank table says of this rank. Otherwise zeros, and the rank finds out for itself. */
    bool is_placed;
    tutti_place place;
    tutti_ip own_address; /* at which other hosts reach it; maybe none, and maybe without a port */
    uint64_t table;       /* a hash of the table's meaning, which all ranks must share */
} tutti_venue;

/* Changes with any of these messages, the card, or the layout of shared memory. */
#define TUTTI_MEETING_VERSION UINT64_C(0x7475747469000001)

typedef struct tutti_arrival {
    uint64_t version;
    int32_t rank, size;
    tutti_time patience;
    tutti_card card;
} tutti_arrival;

/* If it is no failure, a file with all the cards is attached. */
typedef struct tutti_outcome {
    tutti_failure failure;
    uint64_t id[2];
} tutti_outcome;

/* HCCL_E_AGAIN, with no message, if there is one at this venue already. */
tutti_status tutti_meeting_open(const tutti_venue *venue);

/* A rank hands in its card, which waits for nobody, and later collects everybody's. */
typedef struct tutti_visit {
    int socket, size;
    tutti_time deadline;
} tutti_visit;

tutti_status tutti_visit_begin(tutti_visit *visit, const tutti_venue *venue,
                               const tutti_arrival *arrival);

/* `cards` has room for all ranks. `id` becomes a number that no other communicator has. */
tutti_status tutti_visit_end(tutti_visit *visit, tutti_card *cards, uint64_t id[2]);

#endif
