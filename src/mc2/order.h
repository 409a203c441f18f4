/* order.h - a prepared collective, and where the blocks of each of its turns lie. */
#ifndef TUTTI_MC2_ORDER_H
#define TUTTI_MC2_ORDER_H

#include "engine/run.h"

enum { TUTTI_MC2_MOST_TURNS = 255, TUTTI_MC2_MOST_UNEVEN_RANKS = 256 };

typedef enum tutti_mc2_side { TUTTI_MC2_SENT, TUTTI_MC2_RECEIVED } tutti_mc2_side;

/* One buffer's blocks in the first turn of an AlltoAllV, in elements. */
typedef struct tutti_mc2_shares {
    uint64_t counts[TUTTI_MC2_MOST_UNEVEN_RANKS];
    uint64_t offsets[TUTTI_MC2_MOST_UNEVEN_RANKS];
} tutti_mc2_shares;

typedef struct tutti_mc2_order {
    tutti_operator op;
    HcclDataType type;
    HcclReduceOp reduction; /* 0 if there is none */
    char *buffers[2];       /* by side */
    uint64_t count, stride; /* a stride of 0 means the count */
    uint32_t turns;
    const tutti_mc2_shares *shares; /* by side, for an AlltoAllV; not the order's */
} tutti_mc2_order;

/* Each reports what it refuses. What follows them is only for orders that have passed. */
tutti_status tutti_mc2_check_uneven_ranks(int ranks);
tutti_status tutti_mc2_order_check(const tutti_mc2_order *order, int rank, int ranks);

/* The block for or from a peer, in bytes from the start of that side's buffer. A buffer of one
 * block gives that for every peer. */
tutti_block tutti_mc2_block(const tutti_mc2_order *order, tutti_mc2_side side, uint32_t turn,
                            int peer);

/* From the start of that side's buffer to the end of its last block in that turn. */
size_t tutti_mc2_extent(const tutti_mc2_order *order, tutti_mc2_side side, uint32_t turn,
                        int ranks);

static inline bool tutti_mc2_overlap(const char *a, size_t a_bytes, const char *b, size_t b_bytes)
{
    return (uintptr_t)a < (uintptr_t)b + b_bytes && (uintptr_t)b < (uintptr_t)a + a_bytes;
}

#endif
