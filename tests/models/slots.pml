/* slots.pml - two ranks send each other packets, through cells and slots that are used again.
 *
 * Promise: no two accesses to a cell or a slot race, whether a receipt comes from the board or in a
 * cell, and whether the reader keeps the slot or gives it back. Follows plugins/shm/fifo.c.
 */
#define THREADS 2
#define PLACES 12
#define DEPTH 4
#include "memory.pml"
#include "orders.pml"

#define CELLS 2
#define PACKETS (3 - _pid) /* rank 0 laps its cells */
#define PEER (1 - _pid)

#define FLAG(rank, n) (CELLS * rank + n % CELLS)
#define CELL(rank, n) (4 + FLAG(rank, n))
#define RECEIPT(rank) (8 + rank)
#define SLOT(i) (10 + i)

#define BIT(n) (1 << n % CELLS)
#define OWN_RECEIPT (kept << 4 | received)

byte slot_in[2 * CELLS], receipt_in[2 * CELLS]; /* the contents of the cells */

inline confirm() {
    d_step {
        do
        :: confirmed < (got & 15) ->
            free = free | (got >> 4 & BIT(confirmed) -> 0 : 1 << slot_in[FLAG(_pid, confirmed)]);
            confirmed++
        :: else -> break
        od;
        got = 0
    }
}

inline send(i) {
    access(SLOT(i));
    access(CELL(_pid, sent));
    free = free & ~(1 << i);
    slot_in[FLAG(_pid, sent)] = i;
    receipt_in[FLAG(_pid, sent)] = OWN_RECEIPT;
    store(FLAG(_pid, sent), sent + 1, FLAG_STORE);
    sent++
}

inline receive() {
    access(CELL(PEER, received));
    access(SLOT(slot_in[FLAG(PEER, received)]));
    got = receipt_in[FLAG(PEER, received)];
    confirm();
    if
    :: kept = kept & ~BIT(received)
    :: kept = kept | BIT(received); free = free | 1 << slot_in[FLAG(PEER, received)]
    fi;
    received++;
    store(RECEIPT(_pid), OWN_RECEIPT, RECEIPT_STORE)
}

/* A load may be stale anyway, so doing what follows it in the same step hides no outcome. */
active [2] proctype rank() {
    byte sent, confirmed, received, kept, got;
    byte free = 1 << _pid; /* a bit for each slot */

    do
    :: atomic {
        sent < PACKETS && sent - confirmed < CELLS && free ->
        if
        :: free & 1 -> send(0)
        :: free & 2 -> send(1)
        fi
    }
    :: atomic { confirmed < sent -> load(RECEIPT(PEER), RECEIPT_LOAD, got); confirm() }
    :: atomic {
        load(FLAG(PEER, received), FLAG_LOAD, got);
        if
        :: got == received + 1 -> receive()
        :: else -> got = 0
        fi
    }
    od
}
