#include "base/interval.h"

#include <stdint.h>

tutti_interval *tutti_intervals_find_overlap(const tutti_intervals *list, const void *start,
                                             size_t bytes)
{
    for (size_t i = 0; i < list->count; i++) {
        const uintptr_t own = (uintptr_t)list->at[i].start;
        if ((uintptr_t)start - own < list->at[i].bytes || own - (uintptr_t)start < bytes)
            return &list->at[i];
    }
    return NULL;
}

tutti_interval *tutti_intervals_find_start(const tutti_intervals *list, const void *start)
{
    tutti_interval *found = tutti_intervals_find_overlap(list, start, 1);
    return found && found->start == start ? found : NULL;
}

void tutti_intervals_remove(tutti_intervals *list, tutti_interval *gone)
{
    *gone = list->at[--list->count];
}
