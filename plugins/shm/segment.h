/* segment.h - the shared memory of one endpoint: a sparse memfd that its peers map.
 *
 *     | common slots | half for rank 0 | half for rank 1 | ...
 *
 * A link is two halves, one in each rank's segment. A half is a board, which only its owner writes,
 * and some slots, which change hands. Pages are reserved when they are first needed.
 * docs/memory-order.md says which order each atomic needs.
 */
#ifndef TUTTI_SHM_SEGMENT_H
#define TUTTI_SHM_SEGMENT_H

#include <tutti/transport.h>

#include <stdalign.h>
#include <stdatomic.h>

enum {
    CELLS = 32,
    INLINE_BYTES = 224,
    MOST_SLOTS = 8, /* in a half; the common part has twice as many */
    APART = 128     /* processors fetch cache lines in pairs */
};

typedef enum cargo { IN_CELL, IN_SLOT, IN_COMMON_SLOT, LENT } cargo;

/* The low half counts the cells that a rank has released. In the high half, bit n % CELLS is set
 * if it kept the slot of cell n. */
typedef uint64_t receipt;

/* Announces one packet. The first 32 bytes of an inline one share the flag's cache line. */
typedef struct cell {
    _Atomic uint32_t flag; /* the cell's number, from 1; written last */
    uint8_t cargo, slot;
    uint16_t inline_bytes;
    receipt receipt; /* for the other direction, which saves the peer a look at the board */
    tutti_tag tag;
    union {
        char payload[INLINE_BYTES];
        struct {
            uint64_t bytes;
            uint64_t place; /* of a loan: an offset in the arena, or within a process an address */
        };
    };
} cell;

typedef enum greeting { NOT_YET, WITHOUT_LOANS, WITH_LOANS } greeting;

typedef struct board {
    alignas(APART) _Atomic uint32_t greeting; /* whether the owner can read the peer's buffers */
    _Atomic uint32_t has_left;
    alignas(APART) _Atomic receipt receipt;
    alignas(APART) _Atomic uint32_t reads_loan;
    alignas(APART) cell cells[CELLS];
} board;

typedef struct geometry {
    int slots;
    size_t slot_bytes, common_bytes, board_bytes, half_bytes, segment_bytes;
} geometry;

static inline size_t half_offset(const geometry *g, int peer)
{
    return g->common_bytes + (size_t)peer * g->half_bytes;
}

#endif
