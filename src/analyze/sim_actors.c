/* Simulated ranks, which work through the chores of each step in rounds. */
#include "analyze/sim_state.h"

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
    tutti_sim_rouse(w, rank);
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
        *progress_of(a, chore) = (progress){.followers = EMPTY_QUEUE};
        enqueue(a, &a->ready, chore);
    }
}

void tutti_sim_enter(world *w, int rank)
{
    w->actors[rank].ready = EMPTY_QUEUE;
    w->actors[rank].chores = chores_of_pass(w, rank, 0);
    begin_step(w, rank);
    tutti_sim_rouse(w, rank);
}

void tutti_sim_arrive(world *w, const tutti_sim_event *packet)
{
    sim_link *link = &w->links[packet->subject];

    link->arrived += packet->elements;
    wake(w, link->to, &link->receiver);
}

/* ---- Rounds ---- */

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
    if (sends ? tutti_sim_has_room(w, link, &a->chores->list.at[chore]) : link->arrived > 0)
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
    slice.peer = slice.peers ? w->cast->roles[rank].peers.at[needs->index] : NOBODY;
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

void tutti_sim_carry_on(world *w, int rank)
{
    actor *a = &w->actors[rank];

    while (a->ready.first != NOBODY) {
        const int chore = dequeue(a, &a->ready);
        if (may_start(w, a, chore)) {
            start_round(w, rank, chore);
            return;
        }
    }
    tutti_sim_give_up_cpu(w, rank);
}

static void take_in(world *w, sim_link *link, uint64_t elements)
{
    tutti_sim_consume(w, link, elements);
    wake(w, link->from, &link->sender);
}

void tutti_sim_end_round(world *w, int rank)
{
    actor *a = &w->actors[rank];
    const tutti_chore *chore = &a->chores->list.at[a->chore];
    const tutti_need *needs = tutti_needs_of(a->chores, chore);
    progress *p = progress_of(a, a->chore);

    for (uint32_t i = 0; i < chore->need_count; i++) {
        if (needs[i].kind == TUTTI_NEEDS_DATA)
            take_in(w, link_for(w, a, needs[i]), a->elements);
        if (needs[i].kind == TUTTI_NEEDS_ROOM)
            tutti_sim_post(w, link_for(w, a, needs[i]), chore, a->elements);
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
