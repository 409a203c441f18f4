/* sim_state.h - a running simulation, for the files that make it up. Times are in picoseconds. */
#ifndef TUTTI_ANALYZE_SIM_STATE_H
#define TUTTI_ANALYZE_SIM_STATE_H

#include "analyze/sim_agenda.h"
#include "analyze/sim_cast.h"

enum { NOBODY = -1 };

enum { MOST_ROUNDS = 16 }; /* of a chore; a longer one moves several packets at a time */

/* What happens to a rank, or to a packet on a link. */
enum { GETS_CPU, ENDS_ROUND, REACHES_NIC, ARRIVES };

/* Of ranks or chores, each of which names the next. */
typedef struct queue {
    int first, last;
} queue;

/* One way between two ranks. Amounts are in elements. */
typedef struct sim_link {
    uint64_t unread, arrived; /* the first includes what is under way */
    int from, to;
    int sender, receiver; /* the chores that wait for it */
    int back;             /* the link the other way */
    uint8_t layer;
    bool has_loans;
} sim_link;

/* Of a chore in the current step. */
typedef struct progress {
    uint64_t done;
    uint32_t met; /* so many of its needs are known to be */
    int next;     /* in the queue that it is in */
    queue followers;
} progress;

typedef struct actor {
    const tutti_chores *chores; /* of the current pass; NULL after the last */
    uint64_t pass;
    int first, end, left; /* the chores of the current step, and how many have not ended */
    TUTTI_ARRAY(progress) progress;
    queue ready;
    bool is_awake; /* it has a CPU, or waits for one */
    int next;      /* in its host's queue */
    int first_link;
    int chore; /* this and the elements are of the round that it is in */
    uint64_t elements;
} actor;

typedef struct host {
    int idle_cpus;
    queue waiting;
    double out_until, in_until; /* its NIC is taken */
} host;

typedef struct world {
    const tutti_cast *cast;
    const tutti_machine *machine;
    uint64_t full_passes;
    bool is_observed, lacks_memory;
    double switching, signalling;

    actor *actors;
    host *hosts;
    sim_link *links;
    tutti_agenda agenda;
    double now, end;
} world;

#define EMPTY_QUEUE ((queue){NOBODY, NOBODY})

static inline void expect(world *w, tutti_sim_event event)
{
    tutti_agenda_add(&w->agenda, event);
}

static inline void observe(const world *w, tutti_sim_slice slice, double start, double length)
{
    slice.start = start / TUTTI_PICOSECONDS_PER_S;
    slice.end = (start + length) / TUTTI_PICOSECONDS_PER_S;
    w->cast->call->observe(w->cast->call->context, &slice);
}

/* Among many ranks packets are small, and to follow each would take minutes. */
enum { MANY_RANKS = 512, LEAST_ROUND_OF_MANY = 256 << 10 };

static inline uint64_t most_of_round(const tutti_machine *machine, const tutti_chore *chore)
{
    const size_t least = machine->ranks > MANY_RANKS ? LEAST_ROUND_OF_MANY : 0;

    if (chore->is_lent)
        return chore->elements;
    return TUTTI_MAX(TUTTI_MAX(machine->packet_bytes, least) / chore->element_bytes,
                     (chore->elements + MOST_ROUNDS - 1) / MOST_ROUNDS);
}

/* ---- sim_hosts.c ---- */

void tutti_sim_furnish_hosts(world *w);

/* A rank that has no CPU joins the queue for one. */
void tutti_sim_rouse(world *w, int rank);
void tutti_sim_give_up_cpu(world *w, int rank);

/* Queues a packet at one end's NIC, and returns when its turn comes. */
double tutti_sim_take_nic(world *w, const tutti_sim_event *packet, bool is_out, double *length);

/* ---- sim_links.c ---- */

/* Returns NOBODY, or a peer whose plan knows nothing of this rank. */
int tutti_sim_lay_links(world *w, int rank);

bool tutti_sim_has_room(const world *w, const sim_link *link, const tutti_chore *chore);
void tutti_sim_post(world *w, sim_link *link, const tutti_chore *chore, uint64_t elements);
void tutti_sim_reach_nic(world *w, tutti_sim_event packet);
void tutti_sim_consume(world *w, sim_link *link, uint64_t elements);

/* ---- sim_actors.c ---- */

void tutti_sim_enter(world *w, int rank);

/* A rank that has a CPU starts a round, or else gives the CPU up. */
void tutti_sim_carry_on(world *w, int rank);
void tutti_sim_end_round(world *w, int rank);
void tutti_sim_arrive(world *w, const tutti_sim_event *packet);

#endif
