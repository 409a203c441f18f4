/* regions.h - a set of address ranges, which may overlap. Any thread may call these functions. */
#ifndef TUTTI_REMOTE_REGIONS_H
#define TUTTI_REMOTE_REGIONS_H

#include "base/error.h"

typedef struct tutti_regions tutti_regions;

typedef struct tutti_region {
    uint64_t address, bytes;
} tutti_region;

static inline bool tutti_region_holds(tutti_region region, uint64_t address, uint64_t bytes)
{
    const uint64_t offset = address - region.address; /* what lies below wraps to far beyond */
    return offset <= region.bytes && bytes <= region.bytes - offset;
}

/* The caller is its first user. NULL, with a message, if memory ran out. */
tutti_regions *tutti_regions_create(void);

/* Both accept NULL. */
void tutti_regions_hold(tutti_regions *regions);
void tutti_regions_release(tutti_regions *regions);

/* One that is added twice must be removed twice. Removing is false if it is not there. */
tutti_status tutti_regions_add(tutti_regions *regions, tutti_region region);
bool tutti_regions_remove(tutti_regions *regions, tutti_region region);

/* Whether one of them holds the whole range. */
bool tutti_regions_cover(tutti_regions *regions, uint64_t address, uint64_t bytes);

#endif
