#include "analyze/sim_agenda.h"

#include <stdlib.h>
#include <string.h>

/* Times are not negative, so their bits sort as they do. */
static uint64_t bits_of(double time)
{
    uint64_t bits;

    memcpy(&bits, &time, sizeof bits);
    return bits;
}

void tutti_agenda_add(tutti_agenda *agenda, tutti_sim_event event)
{
    const uint64_t difference = bits_of(event.time) ^ bits_of(agenda->now);
    tutti_sim_events *events = &agenda->due;

    if (difference) {
        const int bit = 63 - __builtin_clzll(difference);
        events = &agenda->later[bit];
        agenda->in_use |= UINT64_C(1) << bit;
    }
    agenda->lacks_memory |= !tutti_array_push(events, event);
}

/* The nearest events differ from the new time only in lower bits, and the others as they did. */
static void advance(tutti_agenda *agenda)
{
    tutti_sim_events *nearest = &agenda->later[__builtin_ctzll(agenda->in_use)];

    agenda->in_use &= agenda->in_use - 1;
    agenda->due.count = agenda->taken = 0;
    agenda->now = nearest->at[0].time;
    for (size_t i = 1; i < nearest->count; i++)
        agenda->now = TUTTI_MIN(agenda->now, nearest->at[i].time);
    for (size_t i = 0; i < nearest->count; i++)
        tutti_agenda_add(agenda, nearest->at[i]);
    nearest->count = 0;
}

bool tutti_agenda_take(tutti_agenda *agenda, tutti_sim_event *event)
{
    if (agenda->taken == agenda->due.count && agenda->in_use && !agenda->lacks_memory)
        advance(agenda);
    if (agenda->taken == agenda->due.count || agenda->lacks_memory)
        return false;
    *event = agenda->due.at[agenda->taken++];
    return true;
}

void tutti_agenda_free(tutti_agenda *agenda)
{
    free(agenda->due.at);
    for (size_t i = 0; i < TUTTI_COUNT(agenda->later); i++)
        free(agenda->later[i].at);
}
