/* window.h - a peer's arena, mapped for writing, and the gate by which the peer keeps visitors out.
 *
 * Each side sends its card, drops its arena's file at the door that the other's card names, and
 * says so. Whatever fails on the way only leaves the window shut. One thread at a time uses a
 * window.
 */
#ifndef TUTTI_REMOTE_WINDOW_H
#define TUTTI_REMOTE_WINDOW_H

#include "base/error.h"
#include "net/local.h"

#include <stdatomic.h>

/* Lies in its owner's arena. Only the owner writes it, so a visitor that dies leaves no lock. */
typedef struct tutti_gate {
    _Atomic uint64_t number;   /* random, or 0 once it is closed */
    _Atomic uint64_t visiting; /* the number of the gate that the owner has gone in by */
} tutti_gate;

typedef struct tutti_window_card {
    char door[TUTTI_LOCAL_NAME_BYTES]; /* empty if it offers no window */
    uint64_t arena, gate, gate_number;
} tutti_window_card;

/* A zeroed one is shut. */
typedef struct tutti_window {
    bool has_door;
    int door;
    tutti_window_card card;            /* the peer's */
    struct tutti_neighbour *neighbour; /* NULL while it is shut */
    const tutti_gate *gate;            /* the peer's */
} tutti_window;

/* Opens a used gate again, or else a new one. Gates are never freed, as peers may still look at
 * them. NULL if this process shares no memory. */
tutti_gate *tutti_gate_open(tutti_gate *used);

/* Returns its number, for tutti_window_see_out. */
uint64_t tutti_gate_close(tutti_gate *gate);

/* The three steps. The gate may be NULL. */
void tutti_window_offer(tutti_window *window, const tutti_gate *own, tutti_window_card *card);
void tutti_window_answer(tutti_window *window, const tutti_window_card *card);
void tutti_window_open(tutti_window *window);

void tutti_window_close(tutti_window *window);

/* Where a range of the peer's lies in this process, or NULL. A peer of this process shows all. */
void *tutti_window_find(const tutti_window *window, uint64_t address, uint64_t bytes);

/* The peer's memory may be touched between these. False if its gate is closed. */
bool tutti_window_enter(const tutti_window *window, tutti_gate *own);
void tutti_window_leave(tutti_gate *own);

/* Waits a moment for the peer to leave by the own gate, which was closed with that number. */
void tutti_window_see_out(const tutti_window *window, uint64_t number);

#endif
