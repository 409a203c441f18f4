/* sim_agenda.h - the events of a simulation that are yet to happen. A zeroed agenda is empty.
 *
 * It is a radix heap. Thousands of ranks do the same at the same time, and their events then pass
 * through it in bulk. Events of one time happen in the order of their adding.
 */
#ifndef TUTTI_ANALYZE_SIM_AGENDA_H
#define TUTTI_ANALYZE_SIM_AGENDA_H

#include "base/array.h"

#include <stdint.h>

typedef struct tutti_sim_event {
    double time;
    uint64_t elements;
    int subject;
    uint8_t kind, element_bytes;
} tutti_sim_event;

typedef TUTTI_ARRAY(tutti_sim_event) tutti_sim_events;

typedef struct tutti_agenda {
    double now;
    tutti_sim_events due;       /* now */
    size_t taken;               /* of those */
    tutti_sim_events later[64]; /* by the highest bit in which their time differs from now */
    uint64_t in_use;            /* a bit for each of those */
    bool lacks_memory;          /* and so has lost an event */
} tutti_agenda;

/* Its time is not before that of the latest one taken. */
void tutti_agenda_add(tutti_agenda *agenda, tutti_sim_event event);

/* Takes the earliest out. False if there is none, or memory has run out. */
bool tutti_agenda_take(tutti_agenda *agenda, tutti_sim_event *event);

/* The event that comes so many after the next, if that is known already. Otherwise NULL. */
static inline const tutti_sim_event *tutti_agenda_peek(const tutti_agenda *agenda, size_t ahead)
{
    return agenda->taken + ahead < agenda->due.count ? &agenda->due.at[agenda->taken + ahead]
                                                     : NULL;
}

void tutti_agenda_free(tutti_agenda *agenda);

#endif
