/* sim_agenda.h - the events of a simulation that are yet to happen. A zeroed agenda is empty. */
#ifndef TUTTI_ANALYZE_SIM_AGENDA_H
#define TUTTI_ANALYZE_SIM_AGENDA_H

#include "base/array.h"

#include <stdint.h>

typedef struct tutti_sim_event {
    double time;
    uint64_t number; /* the agenda's own: events of one time happen in the order of their adding */
    uint64_t elements;
    int subject;
    uint8_t kind, element_bytes;
} tutti_sim_event;

typedef struct tutti_agenda {
    TUTTI_ARRAY(tutti_sim_event) heap;
    uint64_t added;
} tutti_agenda;

/* False if memory ran out. */
bool tutti_agenda_add(tutti_agenda *agenda, tutti_sim_event event);

/* Takes the earliest out. False if there is none. */
bool tutti_agenda_take(tutti_agenda *agenda, tutti_sim_event *event);

#endif
