/* meeting.h - where the ranks of a future communicator swap cards.
 *
 * A meeting is a local socket with a thread behind it. It ends when all ranks have come, or as soon
 * as it is clear that they will not, and then tells everybody who is there.
 */
#ifndef TUTTI_COMM_MEETING_H
#define TUTTI_COMM_MEETING_H

#include "comm/card.h"
#include "net/local.h"

typedef struct tutti_venue {
    char name[TUTTI_LOCAL_NAME_BYTES];
    bool opens_on_demand; /* by whichever rank comes first */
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
