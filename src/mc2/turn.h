/* turn.h - one turn of an order, run as a collective call of the context's twin. For servers. */
#ifndef TUTTI_MC2_TURN_H
#define TUTTI_MC2_TURN_H

#include "engine/collective.h"
#include "mc2/context.h"

/* A zeroed one is not running. */
typedef struct tutti_mc2_turn {
    bool is_running;
    tutti_collective task;
} tutti_mc2_turn;

/* The order has been checked, and is not needed afterwards. */
tutti_status tutti_mc2_turn_begin(tutti_mc2_turn *turn, tutti_mc2_context *context,
                                  const tutti_mc2_entry *entry, const tutti_mc2_order *order,
                                  uint32_t number);

/* TUTTI_FINISHED only if it has succeeded. One that fails has stopped the twin. */
tutti_progress tutti_mc2_turn_advance(tutti_mc2_turn *turn);

/* Gives it up, if it is running. */
void tutti_mc2_turn_cancel(tutti_mc2_turn *turn);

#endif
