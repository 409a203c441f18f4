/* courier.h - the instructions by which a compiled collective talks to its peers.
 *
 * They use the lane of the communicator's collectives, as the interpreter does. So they have its
 * flow control and its loans, every packet is signed, and a failure shows in its channel. The
 * caller holds the lane.
 */
#ifndef TUTTI_CCU_COURIER_H
#define TUTTI_CCU_COURIER_H

#include "ccu/machine.h"
#include "engine/run.h"

/* How far the one message to a peer, and the one from it, have come. In elements. */
typedef struct tutti_ccu_tally {
    uint64_t sent, received;
} tutti_ccu_tally;

typedef struct tutti_ccu_courier {
    tutti_run *run;           /* has the call, and room for the operands of a round */
    tutti_ccu_tally *tallies; /* by rank; zero between messages */
    uint64_t work;            /* bytes that it has copied or folded, since this was zeroed */
} tutti_ccu_courier;

/* A message, with what the registers make of it. */
typedef struct tutti_ccu_parcel {
    const tutti_ccu_message *message;
    const tutti_ccu_place *places; /* its own stretch of the program's sources */
    const tutti_source *sources;   /* where those lie that are not peers */
    char *own;
    uint64_t bytes, signed_bytes;
    bool bypass_cache;
} tutti_ccu_parcel;

/* A machine needs one before it runs a compiled collective. */
void tutti_ccu_hire_courier(tutti_ccu_machine *machine, tutti_ccu_courier *courier);

/* Each does a bounded amount of work, and is called again until it has finished. */
tutti_progress tutti_ccu_send(tutti_ccu_courier *courier, const tutti_ccu_parcel *parcel);
tutti_progress tutti_ccu_receive(tutti_ccu_courier *courier, const tutti_ccu_parcel *parcel);
tutti_progress tutti_ccu_settle(tutti_ccu_courier *courier);

#endif
