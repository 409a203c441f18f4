/* interval.h - short lists of address ranges, in no order. The caller does the locking. */
#ifndef TUTTI_BASE_INTERVAL_H
#define TUTTI_BASE_INTERVAL_H

#include "base/array.h"

typedef struct tutti_interval {
    char *start;
    size_t bytes;
    void *data; /* means what the list's user wants */
} tutti_interval;

typedef TUTTI_ARRAY(tutti_interval) tutti_intervals;

/* Both give NULL if there is none. What they give lasts until the list changes. */
tutti_interval *tutti_intervals_find_overlap(const tutti_intervals *list, const void *start,
                                             size_t bytes);
tutti_interval *tutti_intervals_find_start(const tutti_intervals *list, const void *start);

void tutti_intervals_remove(tutti_intervals *list, tutti_interval *gone);

#endif
