#include "select/contest.h"

#include "select/offload.h"

#include <stdlib.h>

/* ---- Entering ---- */

static const char *ruled_out_by_settings(const tutti_contest *contest,
                                         const tutti_executor *executor)
{
    if (contest->is_flat && executor->algorithm->hierarchical)
        return "it is made for several hosts";
    if (contest->mode != TUTTI_MODE_AUTO && executor->engine != tutti_engine_of(contest->mode))
        return "the expansion mode names another engine";
    return contest->objection ? contest->objection(contest->context, executor) : NULL;
}

static tutti_status open_bid(tutti_contest *contest, const tutti_plugin *plugin, tutti_bid *bid)
{
    const tutti_algorithm *algorithm = bid->executor->algorithm;

    bid->obstacle = ruled_out_by_settings(contest, bid->executor);
    if (!bid->obstacle && contest->question.strict && !algorithm->strict)
        contest->obstacle = bid->obstacle =
            "it does not reduce in the order that strict mode demands";

    tutti_status status = tutti_ledger_find(contest->ledger, plugin, algorithm,
                                            contest->question.widening, &bid->candidate);
    if (status != TUTTI_OK || bid->obstacle)
        return status;
    status = tutti_candidate_sketch(bid->candidate, contest->machine);
    bid->estimate = tutti_least_cost(algorithm->op, &bid->candidate->sketch, contest->machine,
                                     contest->question.block_bytes);
    return status;
}

static bool has_entered(const tutti_contest *contest, const tutti_plugin *plugin)
{
    for (size_t i = 0; i < contest->bids.count; i++)
        if (contest->bids.at[i].candidate->plugin == plugin)
            return true;
    return false;
}

static void add_bid(tutti_contest *contest, const tutti_plugin *plugin,
                    const tutti_executor *executor)
{
    tutti_bid bid = {.executor = executor};

    contest->status = open_bid(contest, plugin, &bid);
    if (contest->status == TUTTI_OK && !tutti_array_push(&contest->bids, bid))
        contest->status = tutti_fail_memory("the list of algorithms");
}

void tutti_contest_enter_one(tutti_contest *contest, const tutti_plugin *plugin,
                             const tutti_executor *executor)
{
    for (size_t i = 0; i < contest->bids.count; i++)
        if (contest->bids.at[i].executor == executor)
            return;
    if (contest->status == TUTTI_OK && executor->algorithm->op == contest->question.op)
        add_bid(contest, plugin, executor);
}

void tutti_contest_enter(tutti_contest *contest, const tutti_plugin *plugin)
{
    if (has_entered(contest, plugin))
        return;
    for (size_t i = 0; contest->status == TUTTI_OK && i < plugin->executors.count; i++) {
        const tutti_executor *executor = &plugin->executors.at[i];

        if (executor->algorithm->op != contest->question.op)
            continue;
        if (tutti_is_offload(contest->mode)) {
            contest->status = tutti_offload(&executor, contest->mode);
            tutti_contest_enter_one(contest, plugin, executor);
        } else {
            add_bid(contest, plugin, executor);
        }
    }
}

/* ---- Deciding ---- */

/* Makes the bids of all the candidate's executors exact, or rules them out. */
static void update_bids(tutti_contest *contest, const tutti_candidate *c)
{
    for (tutti_bid *bid = contest->bids.at; bid < contest->bids.at + contest->bids.count; bid++) {
        if (bid->candidate != c || bid->obstacle)
            continue;
        bid->is_exact = true;
        if (c->unfit)
            contest->obstacle = bid->obstacle = c->unfit;
        else if (c->is_wrong && !contest->is_forced)
            bid->obstacle = "it fails `tutti check`";
        else
            bid->estimate = tutti_cost(bid->executor, &c->profile, contest->machine, c->tile_bytes,
                                       contest->question.block_bytes)
                                .total;
    }
}

static tutti_status work_out(tutti_contest *contest, tutti_candidate *c)
{
    const tutti_status status = tutti_candidate_profile(c, contest->machine);

    if (status == TUTTI_OK)
        update_bids(contest, c);
    return status;
}

/* A schedule that leaves work out is cheap, so a guest is checked before it may win. */
static bool needs_check(const tutti_contest *contest, const tutti_candidate *c)
{
    return !c->is_tried || (c->plugin->is_guest && !c->is_checked && !contest->is_forced);
}

static tutti_status check(tutti_contest *contest, tutti_candidate *c)
{
    const tutti_status status = c->is_tried ? tutti_candidate_check(c, contest->machine)
                                            : tutti_candidate_try(c, contest->machine);

    if (status == TUTTI_OK)
        update_bids(contest, c);
    return status;
}

static void take_advice(tutti_contest *contest)
{
    const tutti_adviser *adviser = contest->adviser;

    for (size_t i = 0; i < contest->bids.count; i++) {
        contest->bids.at[i].cost = contest->bids.at[i].estimate;
        contest->bids.at[i].is_barred = false;
    }
    if (adviser && adviser->adjust)
        adviser->adjust(adviser->context, &contest->question, contest->bids.at,
                        contest->bids.count);
}

static bool beats(const tutti_bid *a, const tutti_bid *b)
{
    if (a->obstacle || b->obstacle)
        return !a->obstacle;
    if (a->is_barred != b->is_barred)
        return b->is_barred;
    return a->cost != b->cost ? a->cost < b->cost : a->estimate < b->estimate;
}

/* The first, of equals. */
static const tutti_bid *lowest_bid(const tutti_bids *bids)
{
    const tutti_bid *best = bids->at;

    for (size_t i = 1; i < bids->count; i++)
        best = beats(&bids->at[i], best) ? &bids->at[i] : best;
    return best;
}

static tutti_status find_winner(tutti_contest *contest, tutti_choice *winner)
{
    tutti_status status = TUTTI_OK;

    while (status == TUTTI_OK && !winner->executor) {
        take_advice(contest);
        const tutti_bid *best = lowest_bid(&contest->bids);
        if (best->obstacle)
            break;
        if (!best->is_exact)
            status = work_out(contest, best->candidate);
        else if (needs_check(contest, best->candidate))
            status = check(contest, best->candidate);
        else
            *winner = (tutti_choice){best->executor, best->candidate};
    }
    return status;
}

static tutti_status work_out_all(tutti_contest *contest)
{
    tutti_status status = TUTTI_OK;

    for (size_t i = 0; status == TUTTI_OK && i < contest->bids.count; i++) {
        const tutti_bid *bid = &contest->bids.at[i];

        if (!bid->obstacle && !bid->is_exact)
            status = work_out(contest, bid->candidate);
        if (status == TUTTI_OK && !bid->obstacle && !bid->candidate->is_tried)
            status = check(contest, bid->candidate);
    }
    take_advice(contest);
    return status;
}

/* A forecast can fall below its own bound, so the winner need not be the cheapest. */
static bool goes_before(const tutti_bid *a, const tutti_bid *b, const tutti_executor *winner)
{
    return a->executor == winner || (b->executor != winner && beats(a, b));
}

/* Equals must keep their order, which qsort does not promise. */
static void sort(tutti_bids *bids, const tutti_executor *winner)
{
    for (size_t i = 1; i < bids->count; i++) {
        const tutti_bid bid = bids->at[i];
        size_t place = i;

        for (; place > 0 && goes_before(&bid, &bids->at[place - 1], winner); place--)
            bids->at[place] = bids->at[place - 1];
        bids->at[place] = bid;
    }
}

tutti_status tutti_contest_decide(tutti_contest *contest, tutti_choice *winner)
{
    *winner = (tutti_choice){0};
    if (contest->status == TUTTI_OK && contest->bids.count)
        contest->status = find_winner(contest, winner);
    if (contest->status == TUTTI_OK && contest->ranking && winner->executor)
        contest->status = work_out_all(contest);

    if (contest->ranking) {
        sort(&contest->bids, winner->executor);
        free(contest->ranking->at);
        *contest->ranking = contest->bids;
    } else {
        free(contest->bids.at);
    }
    contest->bids = (tutti_bids){0};
    return contest->status;
}
