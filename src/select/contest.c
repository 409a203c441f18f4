#include "select/contest.h"

#include "analyze/check.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CHECKED_RANKS = 128 }; /* beyond which a check would hold up the job */

typedef struct leader {
    tutti_choice choice;
    uint64_t cost;
    size_t number;
} leader;

void tutti_ledger_close(tutti_ledger *ledger)
{
    for (int op = 0; op < TUTTI_OPERATORS; op++) {
        for (tutti_candidate *c = ledger->candidates[op], *next; c; c = next) {
            next = c->next;
            free(c->unfit);
            free(c);
        }
    }
    *ledger = (tutti_ledger){0};
}

/* NULL if memory ran out. */
static tutti_candidate *look_up(tutti_ledger *ledger, const tutti_plugin *plugin,
                                const tutti_algorithm *algorithm)
{
    tutti_candidate **list = &ledger->candidates[algorithm->op], *c = *list;

    while (c && c->algorithm != algorithm)
        c = c->next;
    if (!c && (c = malloc(sizeof *c))) {
        *c = (tutti_candidate){plugin, algorithm, .next = *list};
        *list = c;
    }
    return c;
}

/* Turns any failure but a lack of memory into the reason why the candidate is unfit. */
static tutti_status note_outcome(tutti_candidate *c, tutti_status status)
{
    if (status == TUTTI_OK || status == HCCL_E_OOM)
        return status;
    c->unfit = strdup(tutti_error_message());
    if (!c->unfit)
        return tutti_fail_memory("the reason why an algorithm is unfit");
    if (status != HCCL_E_NOT_SUPPORT)
        tutti_log(TUTTI_LOG_WARN, "the %s of %s is not used: %s; `tutti check` tells more",
                  tutti_operators[c->algorithm->op].name, c->plugin->file, c->unfit);
    return TUTTI_OK;
}

static tutti_status sketch(tutti_candidate *c, const tutti_machine *machine)
{
    const tutti_status status =
        note_outcome(c, tutti_sketch_make(c->algorithm, machine, &c->sketch));

    c->is_sketched = status == TUTTI_OK;
    return status;
}

static tutti_status profile(tutti_candidate *c, const tutti_machine *machine)
{
    const tutti_status status =
        note_outcome(c, tutti_profile_make(c->algorithm, machine, &c->profile));

    c->is_profiled = status == TUTTI_OK;
    for (size_t i = 0; i < TUTTI_COUNT(c->tile_bytes); i++)
        c->tile_bytes[i] = tutti_tile_bytes(&c->profile, machine, 1U << i);
    return status;
}

static tutti_status enter(tutti_contest *contest, const tutti_plugin *plugin,
                          const tutti_algorithm *algorithm)
{
    tutti_candidate *c = look_up(contest->ledger, plugin, algorithm);
    if (!c)
        return tutti_fail_memory("the list of algorithms");
    const tutti_status status = c->is_sketched ? TUTTI_OK : sketch(c, contest->machine);
    if (status != TUTTI_OK)
        return status;

    const tutti_entrant entrant = {
        c, contest->entrants.count,
        tutti_least_cost(&c->sketch, contest->machine, contest->block_bytes)};
    return tutti_array_push(&contest->entrants, entrant)
               ? TUTTI_OK
               : tutti_fail_memory("the list of algorithms");
}

void tutti_contest_enter(tutti_contest *contest, const tutti_plugin *plugin)
{
    for (size_t i = 0; contest->status == TUTTI_OK && i < plugin->algorithms.count; i++) {
        const tutti_algorithm *algorithm = &plugin->algorithms.at[i];

        if (algorithm->op != contest->op || (contest->is_flat && algorithm->hierarchical) ||
            (contest->only && contest->only->algorithm != algorithm))
            continue;
        if (contest->strict && !algorithm->strict)
            contest->obstacle = "it does not reduce in the order that strict mode demands";
        else
            contest->status = enter(contest, plugin, algorithm);
    }
}

static bool is_allowed(const tutti_contest *contest, const tutti_executor *executor)
{
    if (contest->only)
        return executor == contest->only;
    if (contest->mode == TUTTI_MODE_HOST || contest->mode == TUTTI_MODE_HOST_TS)
        return !executor->fused;
    return contest->mode != TUTTI_MODE_AIV || executor->fused;
}

static void weigh(const tutti_contest *contest, const tutti_entrant *entrant, leader *best)
{
    const tutti_candidate *c = entrant->candidate;

    for (size_t i = 0; i < c->plugin->executors.count; i++) {
        const tutti_executor *executor = &c->plugin->executors.at[i];
        if (executor->algorithm != c->algorithm || !is_allowed(contest, executor))
            continue;
        const uint64_t cost =
            tutti_cost(executor, &c->profile, contest->machine, contest->block_bytes);
        if (cost < best->cost || (cost == best->cost && entrant->number < best->number))
            *best = (leader){{executor, c}, cost, entrant->number};
    }
}

static int by_promise(const void *left, const void *right)
{
    const tutti_entrant *a = left, *b = right;

    if (a->least_cost != b->least_cost)
        return a->least_cost < b->least_cost ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

/* A schedule that leaves work out is cheap, so a guest is checked before it may win. */
static tutti_status check(tutti_candidate *c, const tutti_machine *machine)
{
    const int size = TUTTI_MIN(machine->ranks, MOST_CHECKED_RANKS);
    tutti_verdict verdict = {0};

    if (size == machine->ranks && machine->topology.layers > 1)
        tutti_check_topology(c->algorithm, &machine->topology, "these hosts", &verdict);
    else
        tutti_check_algorithm(c->algorithm, &size, 1, &verdict);
    if (verdict.failure.status == HCCL_E_OOM)
        return HCCL_E_OOM;

    c->is_checked = true;
    c->is_wrong = verdict.failure.status != TUTTI_OK;
    if (c->is_wrong)
        tutti_log(TUTTI_LOG_WARN, "the %s of %s runs only if it is forced, as it fails on %s",
                  tutti_operators[c->algorithm->op].name, c->plugin->file, verdict.failure.message);
    return TUTTI_OK;
}

static tutti_status challenge(const tutti_contest *contest, const tutti_entrant *entrant,
                              leader *best)
{
    tutti_candidate *c = entrant->candidate;
    leader next = *best;
    tutti_status status = TUTTI_OK;

    weigh(contest, entrant, &next);
    if (next.choice.candidate == c && c->plugin->is_guest && !c->is_checked && !contest->is_forced)
        status = check(c, contest->machine);
    if (contest->is_forced || !c->is_wrong)
        *best = next;
    return status;
}

static tutti_status find_winner(tutti_contest *contest, leader *best)
{
    tutti_entrant *entrants = contest->entrants.at;
    const size_t count = contest->entrants.count;

    qsort(entrants, count, sizeof *entrants, by_promise);
    for (size_t i = 0; i < count && entrants[i].least_cost <= best->cost; i++) {
        tutti_candidate *c = entrants[i].candidate;
        tutti_status status = c->unfit || c->is_profiled ? TUTTI_OK : profile(c, contest->machine);

        if (c->unfit)
            contest->obstacle = c->unfit;
        else if (status == TUTTI_OK)
            status = challenge(contest, &entrants[i], best);
        if (status != TUTTI_OK)
            return status;
    }
    return TUTTI_OK;
}

tutti_status tutti_contest_decide(tutti_contest *contest, tutti_choice *winner)
{
    leader best = {.cost = UINT64_MAX};

    if (contest->status == TUTTI_OK && contest->entrants.count)
        contest->status = find_winner(contest, &best);
    free(contest->entrants.at);
    memset(&contest->entrants, 0, sizeof contest->entrants);
    *winner = best.choice;
    return contest->status;
}
