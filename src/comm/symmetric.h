/* symmetric.h - symmetric windows: a range of equal size on every rank of a communicator.
 *
 * A window keeps a remote to each peer of its host, and with that the mapping of the peer's arena.
 * Any thread may call these functions, with no communicator locked.
 */
#ifndef TUTTI_COMM_SYMMETRIC_H
#define TUTTI_COMM_SYMMETRIC_H

#include "base/error.h"

/* What a rank tells the others of its range. */
typedef struct tutti_symmetric_card {
    uint64_t address, bytes;
    uint64_t home; /* where mapped memory lies in the arena; else the address again */
} tutti_symmetric_card;

tutti_symmetric_card tutti_symmetric_card_of(const void *start, size_t bytes);

/* Every rank passes the cards of all. It waits for the peers of its host. */
tutti_status tutti_symmetric_open(HcclComm comm, const tutti_symmetric_card *cards,
                                  HcclCommSymWindow *handle);
tutti_status tutti_symmetric_close(HcclCommSymWindow handle);

/* NULL if no window of the communicator holds the range. */
HcclCommSymWindow tutti_symmetric_find(HcclComm comm, const void *start, size_t bytes,
                                       size_t *offset);

tutti_status tutti_symmetric_reach(HcclCommSymWindow handle, uint32_t rank, size_t offset,
                                   void **address);

#endif
