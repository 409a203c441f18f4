/* Simulated links, and the packets on them. */
#include "analyze/sim_state.h"

#include <stdlib.h>

enum {
    LEAST_WINDOW = 4,       /* rounds, so that the two CPUs and the NICs can all be at work */
    SOCKET_BYTES = 4 << 20, /* what Linux lets a sender buffer */
};

static int by_value(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

int tutti_sim_lay_links(world *w, int rank)
{
    const tutti_role *roles = w->cast->roles;

    for (size_t i = 0; i < roles[rank].peers.count; i++) {
        const int peer = roles[rank].peers.at[i];
        const int *back = roles[peer].peers.count
                              ? bsearch(&rank, roles[peer].peers.at, roles[peer].peers.count,
                                        sizeof rank, by_value)
                              : NULL;
        if (!back)
            return peer;
        w->links[(size_t)w->actors[rank].first_link + i] = (sim_link){
            .from = rank,
            .to = peer,
            .sender = NOBODY,
            .receiver = NOBODY,
            .back = w->actors[peer].first_link + (int)(back - roles[peer].peers.at),
            .layer = (uint8_t)tutti_layer_of_link(w->machine, rank, peer),
        };
    }
    return NOBODY;
}

bool tutti_sim_has_room(const world *w, const sim_link *link, const tutti_chore *chore)
{
    const uint64_t round = most_of_round(w->machine, chore);
    const uint64_t window =
        w->machine->tariffs[link->layer].is_network ? SOCKET_BYTES : w->machine->window_bytes;

    return link->unread + round <= TUTTI_MAX(window / chore->element_bytes, LEAST_WINDOW * round);
}

/* Its head reaches the far NIC while its tail is still leaving, so the wire counts once. */
void tutti_sim_post(world *w, sim_link *link, const tutti_chore *chore, uint64_t elements)
{
    const tutti_tariff *tariff = &w->machine->tariffs[link->layer];
    tutti_sim_event packet = {.elements = elements,
                              .subject = (int)(link - w->links),
                              .kind = tariff->wire ? REACHES_NIC : ARRIVES,
                              .element_bytes = chore->element_bytes};
    double length;

    link->unread += elements;
    link->has_loans |= chore->is_lent;
    packet.time =
        tariff->wire ? tutti_sim_take_nic(w, &packet, true, &length) : w->now + w->signalling;
    packet.time += (double)tariff->latency;
    expect(w, packet);
}

void tutti_sim_reach_nic(world *w, tutti_sim_event packet)
{
    double length;
    const double start = tutti_sim_take_nic(w, &packet, false, &length);

    packet.time = start + length + w->signalling;
    packet.kind = ARRIVES;
    expect(w, packet);
}

/* The call of a rank that has lent its buffer lasts until it hears that the peer has read it. */
void tutti_sim_consume(world *w, sim_link *link, uint64_t elements)
{
    link->arrived -= elements;
    link->unread -= elements;
    if (link->has_loans)
        w->end = TUTTI_MAX(w->end, w->now + w->signalling);
}
