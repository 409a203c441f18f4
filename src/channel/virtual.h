/* virtual.h - addresses and memory that are got apart, and joined by mapping.
 *
 * Physical memory is a block of the arena, which a mapping shows at a second address. It lasts
 * while it is mapped or its handle is held. Any thread may call these functions.
 */
#ifndef TUTTI_CHANNEL_VIRTUAL_H
#define TUTTI_CHANNEL_VIRTUAL_H

#include "base/error.h"

enum { TUTTI_GRANULE_BYTES = 2 << 20 };

/* What no memory could hold stays too large, for the system to refuse. */
size_t tutti_round_up_to_granules(size_t bytes);

/* The start is `wanted`, unless that is NULL, and else a multiple of the granule. */
tutti_status tutti_virtual_reserve(size_t bytes, void *wanted, void **start);
tutti_status tutti_virtual_release(void *start);

/* Zeroed, and rounded up to granules. `owner` is as in the arena. */
tutti_status tutti_physical_allocate(size_t bytes, int owner, void **handle);

/* Gives the handle of what is mapped at the address, to be freed once more. */
tutti_status tutti_physical_retain(const void *address, void **handle);
tutti_status tutti_physical_free(const void *handle);

/* Maps the whole of the physical memory, which has `bytes`. */
tutti_status tutti_virtual_map(void *start, size_t bytes, const void *handle);
tutti_status tutti_virtual_unmap(void *start);

/* As tutti_arena_owner, for an address inside a mapping. */
bool tutti_virtual_owner(const void *address, int *owner);

/* Whether a range lies in one reservation; and whether in one mapping of that physical memory. */
bool tutti_virtual_is_reserved(const void *start, size_t bytes);
bool tutti_virtual_shows(const void *start, size_t bytes, const void *handle);

/* Where a range that lies in one mapping is in the arena, which peers can reach. Else `start`. */
const void *tutti_virtual_home(const void *start, size_t bytes);

/* Whether a range has reserved addresses at which nothing is mapped. Touching one is a fault. */
bool tutti_virtual_has_gap(const void *start, size_t bytes);

#endif
