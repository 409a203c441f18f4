/* ring.h - the workspace of a CCU server: a ring of slots, each for one turn.
 *
 * A client fills the parameters of a slot, and then sets its start word. The server clears that,
 * and sets the slot's done word when the turn has finished.
 */
#ifndef TUTTI_MC2_RING_H
#define TUTTI_MC2_RING_H

#include "mc2/context.h"

enum { TUTTI_MC2_SLOTS = 64, TUTTI_MC2_SLOT_WORDS = 64 };

/* As the first parameter, this ends the server's program. */
#define TUTTI_MC2_EXIT UINT64_MAX

typedef enum tutti_mc2_parameter {
    TUTTI_MC2_COMMAND_WORD,
    TUTTI_MC2_SENT_WORD,
    TUTTI_MC2_RECEIVED_WORD,
    TUTTI_MC2_COUNT_WORD,
    TUTTI_MC2_STRIDE_WORD,
    TUTTI_MC2_TYPE_WORD,
    TUTTI_MC2_REDUCTION_WORD,
    TUTTI_MC2_HANDLE_WORD, /* for the shares of an AlltoAllV */
    TUTTI_MC2_TURN_WORD,
    TUTTI_MC2_PARAMETERS
} tutti_mc2_parameter;

typedef struct tutti_mc2_ring {
    uint64_t parameters[TUTTI_MC2_SLOTS][TUTTI_MC2_SLOT_WORDS];     /* xnAddr */
    _Atomic uint64_t start[TUTTI_MC2_SLOTS], done[TUTTI_MC2_SLOTS]; /* ckeAddr */
    tutti_mc2_shares shares[TUTTI_MC2_MOST_HANDLES][2];
} tutti_mc2_ring;

static inline tutti_mc2_ring *tutti_mc2_ring_of(const tutti_mc2_context *context)
{
    return (tutti_mc2_ring *)context->workspace;
}

/* The server calls these, after a turn and after its program has ended. */
void tutti_mc2_ring_refill(tutti_mc2_context *context);
void tutti_mc2_ring_rewind(tutti_mc2_context *context);

#endif
