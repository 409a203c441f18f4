#include "analyze/sim_world.h"

#include "analyze/sim_state.h"

#include <stdlib.h>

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

static tutti_status fail_as_faulty(const world *w, int rank, const char *fault, int number)
{
    const tutti_executor *executor = w->cast->call->executor;

    return tutti_fail_quietly(HCCL_E_INTERNAL,
                              "%s is faulty: rank %d %s %d; `tutti check %s` tells more",
                              executor->name, rank, fault, number, executor->name);
}

static tutti_status open_world(world *w)
{
    const int ranks = w->machine->ranks;
    size_t links = 0;

    w->hosts = calloc((size_t)tutti_host_count(w->machine), sizeof *w->hosts);
    w->actors = calloc((size_t)ranks, sizeof *w->actors);
    for (int rank = 0; w->actors && rank < ranks; rank++) {
        w->actors[rank].first_link = (int)links;
        links += w->cast->roles[rank].peers.count;
    }
    w->links = calloc(links + 1, sizeof *w->links);
    if (!w->hosts || !w->actors || !w->links)
        return tutti_fail_memory("a simulation");

    tutti_sim_furnish_hosts(w);
    for (int rank = 0; rank < ranks; rank++) {
        const int stranger = tutti_sim_lay_links(w, rank);
        if (stranger != NOBODY)
            return fail_as_faulty(w, rank, "gets no answer from rank", stranger);
    }
    return TUTTI_OK;
}

/* Each event is another rank's, whose state has long left the cache. */
static void look_ahead(const world *w)
{
    const tutti_sim_event *far = tutti_agenda_peek(&w->agenda, 8);
    const tutti_sim_event *near = tutti_agenda_peek(&w->agenda, 3);

    if (far && (far->kind == REACHES_NIC || far->kind == ARRIVES))
        __builtin_prefetch(&w->links[far->subject]);
    else if (far)
        __builtin_prefetch(&w->actors[far->subject]);
    if (near && near->kind == ENDS_ROUND) {
        const actor *a = &w->actors[near->subject];
        __builtin_prefetch(&a->chores->list.at[a->chore]);
        __builtin_prefetch(&a->progress.at[a->chore - a->first]);
    }
}

static void run(world *w)
{
    for (int rank = 0; rank < w->machine->ranks; rank++)
        tutti_sim_enter(w, rank);
    for (tutti_sim_event event; !w->lacks_memory && tutti_agenda_take(&w->agenda, &event);) {
        w->now = event.time;
        look_ahead(w);
        if (event.kind == ENDS_ROUND)
            tutti_sim_end_round(w, event.subject);
        if (event.kind == ENDS_ROUND || event.kind == GETS_CPU)
            tutti_sim_carry_on(w, event.subject);
        else if (event.kind == REACHES_NIC)
            tutti_sim_reach_nic(w, event);
        else
            tutti_sim_arrive(w, &event);
    }
}

static tutti_status check_end(const world *w)
{
    if (w->lacks_memory || w->agenda.lacks_memory)
        return tutti_fail_memory("a simulation");
    for (int rank = 0; rank < w->machine->ranks; rank++) {
        const actor *a = &w->actors[rank];
        if (a->chores)
            return fail_as_faulty(w, rank, "waits for ever in step",
                                  a->chores->list.at[a->first].step);
    }
    for (int rank = 0; rank < w->machine->ranks; rank++) {
        const sim_link *links = &w->links[w->actors[rank].first_link];
        for (size_t i = 0; i < w->cast->roles[rank].peers.count; i++)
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
    *seconds = w.end / TUTTI_PICOSECONDS_PER_S;
    for (int rank = 0; w.actors && rank < w.machine->ranks; rank++)
        free(w.actors[rank].progress.at);
    tutti_agenda_free(&w.agenda);
    free(w.links);
    free(w.actors);
    free(w.hosts);
    return status;
}
