/* cuts.h - the places at which spans begin and end. Atom a lies between cuts a and a + 1. */
#ifndef TUTTI_PLAN_CUTS_H
#define TUTTI_PLAN_CUTS_H

#include "plan/schedule.h"

/* Start with a zeroed one, add spans, and finish. Then they are in rising order, each once. */
typedef TUTTI_ARRAY(uint32_t) tutti_cuts;

static inline bool tutti_cuts_add(tutti_cuts *cuts, uint32_t cut)
{
    const bool is_known =
        cut == 0 || cut == TUTTI_WHOLE || (cuts->count && cuts->at[cuts->count - 1] == cut);

    return is_known || tutti_array_push(cuts, cut);
}

/* These return false if memory ran out. */
static inline bool tutti_cuts_add_span(tutti_cuts *cuts, tutti_span span)
{
    return tutti_cuts_add(cuts, span.from) && tutti_cuts_add(cuts, span.to);
}

bool tutti_cuts_finish(tutti_cuts *cuts);

/* The number of cuts below this one, and so the atom that starts at it. */
static inline int tutti_cuts_find(const tutti_cuts *cuts, uint32_t cut)
{
    size_t low = 0;

    for (size_t left = cuts->count; left > 1; left -= left / 2)
        low += cuts->at[low + left / 2 - 1] < cut ? left / 2 : 0;
    return (int)low;
}

/* Schedules go through their blocks in strides, so the next place is mostly as far on as the last
 * was. A walk starts zeroed. */
typedef struct tutti_cuts_walk {
    int place, stride;
} tutti_cuts_walk;

/* As tutti_cuts_find. */
static inline int tutti_cuts_walk_to(const tutti_cuts *cuts, tutti_cuts_walk *walk, uint32_t cut)
{
    const int guess = walk->place + walk->stride;
    const bool is_right = (size_t)guess < cuts->count && cuts->at[guess] == cut;
    const int place = is_right ? guess : tutti_cuts_find(cuts, cut);

    *walk = (tutti_cuts_walk){place, place - walk->place};
    return place;
}

#endif
