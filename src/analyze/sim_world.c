#include "analyze/sim_world.h"

#include "analyze/effort.h"
#include "analyze/sim_agenda.h"

#include <stdlib.h>

/* Times are in picoseconds here. */
#define SECOND 1e12

enum { NOBODY = -1 };

enum {
    MOST_ROUNDS = 16,       /* of a chore; a longer one moves several packets at a time */
    LEAST_WINDOW = 4,       /* rounds, so that the two CPUs and the NICs can all be at work */
    SOCKET_BYTES = 4 << 20, /* what Linux lets a sender buffer */
};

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

static const queue empty = {NOBODY, NOBODY};

static void expect(world *w, tutti_sim_event event)
{
    w->lacks_memory |= !tutti_agenda_add(&w->agenda, event);
}

static void observe(const world *w, tutti_sim_slice slice, double start, double length)
{
    slice.start = start / SECOND;
    slice.end = (start + length) / SECOND;
    w->cast->call->observe(w->cast->call->context, &slice);
}

static host *host_of(const world *w, int rank)
{
    return &w->hosts[tutti_host_of(w->machine, rank)];
}

static progress *progress_of(const actor *a, int chore)
{
    return &a->progress.at[chore - a->first];
}

/* A rank's links are those on which it sends. */
static sim_link *link_for(const world *w, const actor *a, tutti_need need)
{
    sim_link *out = &w->links[a->first_link + need.index];

    return need.kind == TUTTI_NEEDS_ROOM ? out : &w->links[out->back];
}

/* ---- CPUs ---- */

static void hand_out_cpus(world *w, host *h)
{
    for (; h->idle_cpus > 0 && h->waiting.first != NOBODY; h->idle_cpus--) {
        const int rank = h->waiting.first;

        h->waiting.first = w->actors[rank].next;
        expect(w, (tutti_sim_event){w->now + w->switching, .subject = rank, .kind = GETS_CPU});
    }
}

static void rouse(world *w, int rank)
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

static void give_up_cpu(world *w, int rank)
{
    host *h = host_of(w, rank);

    w->actors[rank].is_awake = false;
    h->idle_cpus++;
    hand_out_cpus(w, h);
}

/* ---- Steps ---- */

static void enqueue(const actor *a, queue *q, int chore)
{
    progress_of(a, chore)->next = NOBODY;
    *(q->first == NOBODY ? &q->first : &progress_of(a, q->last)->next) = chore;
    q->last = chore;
}

static int dequeue(const actor *a, queue *q)
{
    const int chore = q->first;

    q->first = progress_of(a, chore)->next;
    return chore;
}

static void wake(world *w, int rank, int *waiter)
{
    if (*waiter == NOBODY)
        return;
    enqueue(&w->actors[rank], &w->actors[rank].ready, *waiter);
    *waiter = NOBODY;
    rouse(w, rank);
}

static const tutti_chores *chores_of_pass(const world *w, int rank, uint64_t pass)
{
    const tutti_role *role = &w->cast->roles[rank];

    if (pass < w->full_passes)
        return &role->full;
    return pass == w->full_passes && w->cast->left_over ? &role->last : NULL;
}

static void begin_step(world *w, int rank)
{
    actor *a = &w->actors[rank];

    while (a->chores && (size_t)a->end == a->chores->list.count) {
        a->chores = chores_of_pass(w, rank, ++a->pass);
        a->end = 0;
    }
    if (!a->chores)
        return;

    const tutti_chore *list = a->chores->list.at;
    a->first = a->end;
    while ((size_t)a->end < a->chores->list.count && list[a->end].step == list[a->first].step)
        a->end++;
    a->left = a->end - a->first;
    w->lacks_memory |= !tutti_array_reserve(&a->progress, (size_t)a->left);
    for (int chore = a->first; chore < a->end && !w->lacks_memory; chore++) {
        *progress_of(a, chore) = (progress){.followers = empty};
        enqueue(a, &a->ready, chore);
    }
}

/* ---- Packets ---- */

/* Queues a packet at one end's NIC, and returns when its turn comes. */
static double take_nic(world *w, const tutti_sim_event *packet, bool is_out, double *length)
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

/* Its head reaches the far NIC while its tail is still leaving, so the wire counts once. */
static void post(world *w, sim_link *link, const tutti_chore *chore, uint64_t elements)
{
    const tutti_tariff *tariff = &w->machine->tariffs[link->layer];
    tutti_sim_event packet = {.elements = elements,
                              .subject = (int)(link - w->links),
                              .kind = tariff->wire ? REACHES_NIC : ARRIVES,
                              .element_bytes = chore->element_bytes};
    double length;

    link->unread += elements;
    link->has_loans |= chore->is_lent;
    packet.time = tariff->wire ? take_nic(w, &packet, true, &length) : w->now + w->signalling;
    packet.time += (double)tariff->latency;
    expect(w, packet);
}

static void reach_nic(world *w, tutti_sim_event packet)
{
    double length;
    const double start = take_nic(w, &packet, false, &length);

    packet.time = start + length + w->signalling;
    packet.kind = ARRIVES;
    expect(w, packet);
}

static void arrive(world *w, const tutti_sim_event *packet)
{
    sim_link *link = &w->links[packet->subject];

    link->arrived += packet->elements;
    wake(w, link->to, &link->receiver);
}

/* The call of a rank that has lent its buffer lasts until it hears that the peer has read it. */
static void consume(world *w, sim_link *link, uint64_t elements)
{
    link->arrived -= elements;
    link->unread -= elements;
    if (link->has_loans)
        w->end = TUTTI_MAX(w->end, w->now + w->signalling);
    wake(w, link->from, &link->sender);
}

/* ---- Rounds ---- */

static uint64_t most_of_round(const tutti_machine *machine, const tutti_chore *chore)
{
    if (chore->is_lent)
        return chore->elements;
    return TUTTI_MAX(machine->packet_bytes / chore->element_bytes,
                     (chore->elements + MOST_ROUNDS - 1) / MOST_ROUNDS);
}

uint64_t tutti_rounds_of_pass(const tutti_cast *cast)
{
    uint64_t rounds = 0;

    for (int rank = 0; rank < cast->machine->ranks; rank++) {
        const tutti_chores *chores = &cast->roles[rank].full;
        for (size_t i = 0; i < chores->list.count; i++)
            rounds += 1 + (chores->list.at[i].elements - 1) /
                              most_of_round(cast->machine, &chores->list.at[i]);
    }
    return rounds;
}

static bool has_room(const world *w, const sim_link *link, const tutti_chore *chore)
{
    const uint64_t round = most_of_round(w->machine, chore);
    const uint64_t window =
        w->machine->tariffs[link->layer].is_network ? SOCKET_BYTES : w->machine->window_bytes;

    return link->unread + round <= TUTTI_MAX(window / chore->element_bytes, LEAST_WINDOW * round);
}

/* If not, the chore is left where whatever meets the need will find it. */
static bool is_met(const world *w, const actor *a, int chore, tutti_need need)
{
    if (need.kind == TUTTI_NEEDS_CHORE) {
        progress *leader = progress_of(a, need.index);
        if (leader->done == a->chores->list.at[need.index].elements)
            return true;
        enqueue(a, &leader->followers, chore);
        return false;
    }
    sim_link *link = link_for(w, a, need);
    const bool sends = need.kind == TUTTI_NEEDS_ROOM;
    if (sends ? has_room(w, link, &a->chores->list.at[chore]) : link->arrived > 0)
        return true;
    *(sends ? &link->sender : &link->receiver) = chore;
    return false;
}

/* Links are looked at last, so that only the chore whose turn it is there can wait for one. */
static bool may_start(const world *w, const actor *a, int number)
{
    const tutti_chore *chore = &a->chores->list.at[number];
    const tutti_need *needs = tutti_needs_of(a->chores, chore);
    progress *p = progress_of(a, number);

    for (; p->met < chore->need_count; p->met++)
        if (!is_met(w, a, number, needs[chore->need_count - 1 - p->met]))
            return false;
    return true;
}

static void observe_round(const world *w, int rank, double length)
{
    const actor *a = &w->actors[rank];
    const tutti_chore *chore = &a->chores->list.at[a->chore];
    const tutti_need *needs = tutti_needs_of(a->chores, chore);
    tutti_sim_slice slice = {chore->activity, rank, .step = chore->step, .pass = a->pass,
                             .bytes = a->elements * chore->element_bytes};

    for (uint32_t i = 0; i < chore->need_count; i++)
        slice.peers += needs[i].kind != TUTTI_NEEDS_CHORE;
    slice.peer = slice.peers ? w->cast->roles[rank].peers[needs->index] : NOBODY;
    observe(w, slice, w->now, length);
}

static void start_round(world *w, int rank, int number)
{
    actor *a = &w->actors[rank];
    const tutti_chore *chore = &a->chores->list.at[number];
    const tutti_need *needs = tutti_needs_of(a->chores, chore);

    a->chore = number;
    a->elements =
        TUTTI_MIN(chore->elements - progress_of(a, number)->done, most_of_round(w->machine, chore));
    for (uint32_t i = 0; i < chore->need_count && needs[i].kind == TUTTI_NEEDS_DATA; i++)
        a->elements = TUTTI_MIN(a->elements, link_for(w, a, needs[i])->arrived);

    const double length = (double)chore->time * (double)a->elements / (double)chore->elements;
    if (w->is_observed)
        observe_round(w, rank, length);
    expect(w, (tutti_sim_event){w->now + length, .subject = rank, .kind = ENDS_ROUND});
}

static void carry_on(world *w, int rank)
{
    actor *a = &w->actors[rank];

    while (a->ready.first != NOBODY) {
        const int chore = dequeue(a, &a->ready);
        if (may_start(w, a, chore)) {
            start_round(w, rank, chore);
            return;
        }
    }
    give_up_cpu(w, rank);
}

static void end_round(world *w, int rank)
{
    actor *a = &w->actors[rank];
    const tutti_chore *chore = &a->chores->list.at[a->chore];
    const tutti_need *needs = tutti_needs_of(a->chores, chore);
    progress *p = progress_of(a, a->chore);

    for (uint32_t i = 0; i < chore->need_count; i++) {
        if (needs[i].kind == TUTTI_NEEDS_DATA)
            consume(w, link_for(w, a, needs[i]), a->elements);
        if (needs[i].kind == TUTTI_NEEDS_ROOM)
            post(w, link_for(w, a, needs[i]), chore, a->elements);
    }
    w->end = TUTTI_MAX(w->end, w->now);
    p->done += a->elements;
    p->met = 0;
    if (p->done < chore->elements) {
        enqueue(a, &a->ready, a->chore);
        return;
    }
    while (p->followers.first != NOBODY)
        enqueue(a, &a->ready, dequeue(a, &p->followers));
    if (--a->left == 0)
        begin_step(w, rank);
}

static void run(world *w)
{
    for (int rank = 0; rank < w->machine->ranks; rank++) {
        w->actors[rank].ready = empty;
        w->actors[rank].chores = chores_of_pass(w, rank, 0);
        begin_step(w, rank);
        rouse(w, rank);
    }
    for (tutti_sim_event event; !w->lacks_memory && tutti_agenda_take(&w->agenda, &event);) {
        w->now = event.time;
        if (event.kind == ENDS_ROUND)
            end_round(w, event.subject);
        if (event.kind == ENDS_ROUND || event.kind == GETS_CPU)
            carry_on(w, event.subject);
        else if (event.kind == REACHES_NIC)
            reach_nic(w, event);
        else
            arrive(w, &event);
    }
}

/* ---- Setting up ---- */

static tutti_status fail_as_faulty(const world *w, int rank, const char *fault, int number)
{
    const tutti_executor *executor = w->cast->call->executor;

    return tutti_fail_quietly(HCCL_E_INTERNAL,
                              "%s is faulty: rank %d %s %d; `tutti check %s` tells more",
                              executor->name, rank, fault, number, executor->name);
}

static int by_value(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static tutti_status lay_links(world *w, int rank)
{
    const tutti_role *roles = w->cast->roles;

    for (size_t i = 0; i < roles[rank].peer_count; i++) {
        const int peer = roles[rank].peers[i];
        const int *back =
            roles[peer].peer_count
                ? bsearch(&rank, roles[peer].peers, roles[peer].peer_count, sizeof rank, by_value)
                : NULL;
        if (!back)
            return fail_as_faulty(w, rank, "gets no answer from rank", peer);
        w->links[(size_t)w->actors[rank].first_link + i] = (sim_link){
            .from = rank,
            .to = peer,
            .sender = NOBODY,
            .receiver = NOBODY,
            .back = w->actors[peer].first_link + (int)(back - roles[peer].peers),
            .layer = (uint8_t)tutti_layer_of_link(w->machine, rank, peer),
        };
    }
    return TUTTI_OK;
}

/* The machine counts CPUs as if every host were as crowded as the fullest. Of the time that a
 * crowded rank takes to notice a message, one turn's share is spent on getting it a CPU. */
static void furnish_hosts(world *w)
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
        w->hosts[i] = (host){(int)TUTTI_MIN(cpus, fullest), .waiting = empty};

    w->switching = turns > 1 ? (double)tutti_time_of_signal(machine) / turns : 0;
    w->signalling = (double)tutti_time_of_signal(machine) - w->switching;
}

static tutti_status open_world(world *w)
{
    const int ranks = w->machine->ranks;
    size_t links = 0;

    w->hosts = calloc((size_t)tutti_host_count(w->machine), sizeof *w->hosts);
    w->actors = calloc((size_t)ranks, sizeof *w->actors);
    for (int rank = 0; w->actors && rank < ranks; rank++) {
        w->actors[rank].first_link = (int)links;
        links += w->cast->roles[rank].peer_count;
    }
    w->links = calloc(links + 1, sizeof *w->links);
    if (!w->hosts || !w->actors || !w->links)
        return tutti_fail_memory("a simulation");

    tutti_status status = TUTTI_OK;
    furnish_hosts(w);
    for (int rank = 0; status == TUTTI_OK && rank < ranks; rank++)
        status = lay_links(w, rank);
    return status;
}

static tutti_status check_end(const world *w)
{
    if (w->lacks_memory)
        return tutti_fail_memory("a simulation");
    for (int rank = 0; rank < w->machine->ranks; rank++) {
        const actor *a = &w->actors[rank];
        if (a->chores)
            return fail_as_faulty(w, rank, "waits for ever in step",
                                  a->chores->list.at[a->first].step);
    }
    for (int rank = 0; rank < w->machine->ranks; rank++) {
        const sim_link *links = &w->links[w->actors[rank].first_link];
        for (size_t i = 0; i < w->cast->roles[rank].peer_count; i++)
            if (links[i].unread)
                return fail_as_faulty(w, rank, "sends more than is read by rank", links[i].to);
    }
    return TUTTI_OK;
}

tutti_status tutti_world_run(const tutti_cast *cast, uint64_t full_passes, bool is_observed,
                             double *seconds)
{
    world w = {cast, cast->machine, full_passes, .is_observed = is_observed};
    tutti_status status = open_world(&w);

    if (status == TUTTI_OK) {
        run(&w);
        status = check_end(&w);
    }
    *seconds = w.end / SECOND;
    for (int rank = 0; w.actors && rank < w.machine->ranks; rank++)
        free(w.actors[rank].progress.at);
    free(w.agenda.heap.at);
    free(w.links);
    free(w.actors);
    free(w.hosts);
    return status;
}
