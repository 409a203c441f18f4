/* arena.h - memory that the other processes of this host can read in place.
 *
 * The arena is one sparse memfd, made on first use, which a peer maps once. Only pages that were
 * written take memory, and freeing gives them back. Any thread may call these functions.
 */
#ifndef TUTTI_CHANNEL_ARENA_H
#define TUTTI_CHANNEL_ARENA_H

#include "base/error.h"

typedef struct tutti_arena {
    int fd;
    char *base;
    size_t bytes;
} tutti_arena;

/* The arena lasts as long as the process. If it cannot be made, the failure is quiet. */
tutti_status tutti_arena_get(const tutti_arena **result);

/* NULL if this process should neither share its own arena nor map its peers'. */
const tutti_arena *tutti_arena_to_share(void);

/* Zeroed memory, aligned to 64 bytes at least. `owner` is kept for tutti_arena_owner. */
tutti_status tutti_arena_allocate(size_t bytes, int owner, void **memory);

/* The same, but it ends less than 64 bytes before a page that this process cannot touch. */
tutti_status tutti_arena_allocate_guarded(size_t bytes, int owner, void **memory);

/* False if `memory` is not the start of a live allocation. */
bool tutti_arena_free(void *memory);

/* False if `address` is not inside a live allocation. */
bool tutti_arena_owner(const void *address, int *owner);

/* Whether a range of 1 byte or more lies in one live allocation. */
bool tutti_arena_holds(const void *start, size_t bytes);

/* Whether `address` is inside the arena, which is all mapped, but not inside a live allocation. */
bool tutti_arena_is_vacant(const void *address);

size_t tutti_arena_bytes_in_use(void);

#endif
