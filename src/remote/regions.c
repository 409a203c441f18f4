#include "remote/regions.h"

#include "base/array.h"
#include "base/lock.h"

#include <stdlib.h>

struct tutti_regions {
    atomic_int users;
    tutti_lock lock;
    TUTTI_ARRAY(tutti_region) list;
};

tutti_regions *tutti_regions_create(void)
{
    tutti_regions *regions = calloc(1, sizeof *regions);

    if (regions)
        regions->users = 1;
    else
        (void)tutti_fail_memory("a list of memory regions");
    return regions;
}

void tutti_regions_hold(tutti_regions *regions)
{
    if (regions)
        regions->users++;
}

void tutti_regions_release(tutti_regions *regions)
{
    if (!regions || --regions->users)
        return;
    free(regions->list.at);
    free(regions);
}

tutti_status tutti_regions_add(tutti_regions *regions, tutti_region region)
{
    tutti_take_lock(&regions->lock);
    const bool is_added = tutti_array_push(&regions->list, region);
    tutti_unlock(&regions->lock);
    return is_added ? TUTTI_OK : tutti_fail_memory("one more memory region");
}

bool tutti_regions_remove(tutti_regions *regions, tutti_region region)
{
    bool found = false;

    tutti_take_lock(&regions->lock);
    for (size_t i = 0; i < regions->list.count && !found; i++) {
        tutti_region *listed = &regions->list.at[i];

        found = listed->address == region.address && listed->bytes == region.bytes;
        if (found)
            *listed = regions->list.at[--regions->list.count];
    }
    tutti_unlock(&regions->lock);
    return found;
}

bool tutti_regions_cover(tutti_regions *regions, uint64_t address, uint64_t bytes)
{
    bool found = false;

    tutti_take_lock(&regions->lock);
    for (size_t i = 0; i < regions->list.count && !found; i++)
        found = tutti_region_holds(regions->list.at[i], address, bytes);
    tutti_unlock(&regions->lock);
    return found;
}
