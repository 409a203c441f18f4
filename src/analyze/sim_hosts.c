/* The CPUs and the NIC of a simulated host, for which its ranks queue. */
#include "analyze/effort.h"
#include "analyze/sim_state.h"

static host *host_of(const world *w, int rank)
{
    return &w->hosts[tutti_host_of(w->machine, rank)];
}

/* The machine counts CPUs as if every host were as crowded as the fullest. Of the time that a
 * crowded rank takes to notice a message, one turn's share is spent on getting it a CPU. */
void tutti_sim_furnish_hosts(world *w)
{
    const tutti_machine *machine = w->machine;
    const int turns = (machine->ranks + machine->cpus - 1) / machine->cpus;
    int fullest = 0;

    for (int rank = 0; rank < machine->ranks; rank++) {
        const int ranks = ++host_of(w, rank)->idle_cpus;
        fullest = TUTTI_MAX(fullest, ranks);
    }
    const int64_t cpus = ((int64_t)machine->cpus * fullest + machine->ranks - 1) / machine->ranks;
    for (int i = 0; i < tutti_host_count(machine); i++)
        w->hosts[i] = (host){(int)TUTTI_MIN(cpus, fullest), .waiting = EMPTY_QUEUE};

    w->switching = turns > 1 ? (double)tutti_time_of_signal(machine) / turns : 0;
    w->signalling = (double)tutti_time_of_signal(machine) - w->switching;
}

static void hand_out_cpus(world *w, host *h)
{
    for (; h->idle_cpus > 0 && h->waiting.first != NOBODY; h->idle_cpus--) {
        const int rank = h->waiting.first;

        h->waiting.first = w->actors[rank].next;
        expect(w, (tutti_sim_event){w->now + w->switching, .subject = rank, .kind = GETS_CPU});
    }
}

void tutti_sim_rouse(world *w, int rank)
{
    host *h = host_of(w, rank);
    actor *a = &w->actors[rank];

    if (a->is_awake)
        return;
    a->is_awake = true;
    a->next = NOBODY;
    *(h->waiting.first == NOBODY ? &h->waiting.first : &w->actors[h->waiting.last].next) = rank;
    h->waiting.last = rank;
    hand_out_cpus(w, h);
}

void tutti_sim_give_up_cpu(world *w, int rank)
{
    host *h = host_of(w, rank);

    w->actors[rank].is_awake = false;
    h->idle_cpus++;
    hand_out_cpus(w, h);
}

double tutti_sim_take_nic(world *w, const tutti_sim_event *packet, bool is_out, double *length)
{
    const sim_link *link = &w->links[packet->subject];
    const int rank = is_out ? link->from : link->to;
    const uint64_t bytes = packet->elements * packet->element_bytes;
    double *until = is_out ? &host_of(w, rank)->out_until : &host_of(w, rank)->in_until;
    const double start = TUTTI_MAX(w->now, *until);

    *length = (double)bytes * (double)w->machine->tariffs[link->layer].wire / 1024;
    *until = start + *length;
    if (w->is_observed) {
        const tutti_sim_slice slice = {is_out ? TUTTI_SIM_NIC_OUT : TUTTI_SIM_NIC_IN, rank,
                                       is_out ? link->to : link->from, 1, .bytes = bytes};
        observe(w, slice, start, *length);
    }
    return start;
}
