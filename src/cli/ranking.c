#include "cli/ranking.h"

#include "analyze/forecast.h"
#include "cli/args.h"
#include "cli/failure.h"
#include "cli/subject.h"
#include "select/offload.h"

#include <err.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct ranking {
    const cli_ranking_request *request;
    const tutti_machine *machine;
    uint64_t block_bytes; /* for which the choice is made */
    size_t from, below;   /* the sizes that get it */
    tutti_bids bids;
} ranking;

static double in_us(uint64_t picoseconds)
{
    return (double)picoseconds / 1e6;
}

static tutti_estimate estimate_of(const ranking *r, const tutti_bid *bid)
{
    return tutti_cost(bid->executor, &bid->candidate->profile, r->machine,
                      bid->candidate->tile_bytes, r->block_bytes);
}

/* ---- Reasons ---- */

typedef struct reason {
    char text[512];
} reason;

#define REASON(r, ...) (snprintf((r).text, sizeof(r).text, __VA_ARGS__), (r))

/* Names the part of its time in which a loser falls furthest behind. */
static reason where_it_loses(const ranking *r, const tutti_bid *bid)
{
    const tutti_estimate own = estimate_of(r, bid), best = estimate_of(r, r->bids.at);
    const struct {
        double us;
        const char *words;
    } gaps[] = {
        {in_us(own.waiting) - in_us(best.waiting), "waiting for peers"},
        {in_us(own.messaging) - in_us(best.messaging), "handling messages"},
        {in_us(own.moving) - in_us(best.moving), "copying and reducing"},
        {in_us(own.wire) - in_us(best.wire), "on the wire"},
    };
    size_t widest = 0;
    reason why;

    for (size_t i = 1; i < TUTTI_COUNT(gaps); i++)
        widest = gaps[i].us > gaps[widest].us ? i : widest;
    return REASON(why, "%.*f us more %s", gaps[widest].us < 10 ? 3 : 0, gaps[widest].us,
                  gaps[widest].words);
}

static reason reason_for(const ranking *r, const tutti_bid *bid)
{
    const tutti_bid *winner = r->bids.at;
    reason why;

    if (bid->obstacle)
        return REASON(why, "%s", bid->obstacle);
    if (bid == winner)
        return REASON(why, "chosen%s", bid->cost != bid->estimate ? " by the tuning" : "");
    if (bid->is_barred)
        return REASON(why, "a tuner bars it");
    if (bid->estimate < winner->estimate && bid->cost != bid->estimate)
        return REASON(why, "a tuner makes it cost %.3f us", in_us(bid->cost));
    if (bid->estimate < winner->estimate)
        return REASON(why, "the tuning prefers the first");
    if (bid->estimate == winner->estimate)
        return REASON(why, "a tie, which the first wins");
    return where_it_loses(r, bid);
}

/* ---- The table ---- */

static bool is_listed(const ranking *r, const tutti_bid *bid)
{
    for (const tutti_bid *better = r->bids.at; !r->request->lists_all && better < bid; better++)
        if (better->candidate == bid->candidate)
            return false;
    return true;
}

static void print_heading(const ranking *r)
{
    const tutti_traits *traits = &tutti_operators[r->request->op];
    const tutti_machine *machine = r->machine;
    const int hosts = machine->topology.counts[0];

    printf("%s on %d rank%s of %d host%s, with %d CPU%s\n", traits->name, machine->ranks,
           machine->ranks == 1 ? "" : "s", hosts, hosts == 1 ? "" : "s", machine->cpus,
           machine->cpus == 1 ? "" : "s");
    if (traits->pairwise)
        printf("Ranks know only their own counts, so the choice is always made for %s a block.\n",
               cli_format_size(r->block_bytes).text);
    else if (r->request->op != TUTTI_BARRIER)
        printf("The choice is made for %s of %s, and holds below %s.\n",
               cli_format_size(r->from).text, r->request->type->name,
               cli_format_size(r->below).text);
    if (tutti_needs_forecast(machine))
        printf("Times are extrapolated from smaller clusters; `tutti sim` runs the real plans.\n");
}

static void print_fallback(const ranking *r)
{
    const tutti_executor *executor = r->bids.at->executor;
    const HcclDataType type = r->request->type->code;
    const char *limit = tutti_offload_limit(executor, type, HCCL_REDUCE_SUM);

    if (limit && tutti_offload_fall_back(&executor, type, HCCL_REDUCE_SUM) == TUTTI_OK)
        printf("\nThe call falls back to %s, as %s.\n", executor->name, limit);
}

static void print_table(const ranking *r)
{
    int width = 0;

    for (const tutti_bid *bid = r->bids.at; bid < r->bids.at + r->bids.count; bid++)
        if (is_listed(r, bid))
            width = TUTTI_MAX(width, (int)strlen(bid->executor->name));
    print_heading(r);
    printf("\n%-*s %14s %7s %6s  %s\n", width, "executor", "predicted us", "ratio", "steps", "why");

    for (const tutti_bid *bid = r->bids.at; bid < r->bids.at + r->bids.count; bid++) {
        if (!is_listed(r, bid))
            continue;
        printf("%-*s ", width, bid->executor->name);
        if (bid->obstacle)
            printf("%29s", "not eligible");
        else
            printf("%14.3f %7.2f %6" PRIu64, in_us(bid->estimate),
                   (double)bid->estimate / (double)TUTTI_MAX(r->bids.at->estimate, 1),
                   bid->candidate->profile.steps);
        printf("  %s\n", reason_for(r, bid).text);
    }
    print_fallback(r);
    if (!r->request->lists_all)
        puts("\nEach algorithm is shown with its best engine and data path; --all shows the rest.");
}

/* ---- JSON ---- */

static json_t *candidate_of(const ranking *r, const tutti_bid *bid)
{
    if (bid->obstacle)
        return json_pack("{ss sb ss}", "executor", bid->executor->name, "eligible", false, "why",
                         bid->obstacle);

    const tutti_estimate e = estimate_of(r, bid);
    return json_pack("{ss sb ss sI sf sf sf sf sf}", "executor", bid->executor->name, "eligible",
                     true, "why", reason_for(r, bid).text, "steps",
                     (json_int_t)bid->candidate->profile.steps, "time_us", in_us(e.total),
                     "waiting_us", in_us(e.waiting), "messaging_us", in_us(e.messaging),
                     "moving_us", in_us(e.moving), "wire_us", in_us(e.wire));
}

static void print_json(const ranking *r)
{
    json_t *list = json_array();
    json_t *all = json_pack(
        "{ss ss si sI sI ss so}", "operator", tutti_operators[r->request->op].name, "type",
        r->request->type->name, "ranks", r->machine->ranks, "bytes", (json_int_t)r->from, "below",
        (json_int_t)r->below, "chosen", r->bids.at->executor->name, "candidates", list);

    for (size_t i = 0; all && i < r->bids.count; i++)
        if (json_array_append_new(list, candidate_of(r, &r->bids.at[i])) != 0)
            errx(EXIT_FAILURE, "cannot write %s as JSON", r->bids.at[i].executor->name);
    if (json_dumpf(all, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9)) != 0)
        errx(EXIT_FAILURE, "cannot write the output");
    putchar('\n');
    json_decref(all);
}

void cli_print_ranking(cli_study *study, const cli_ranking_request *request)
{
    const tutti_operator op = request->op;
    const tutti_type *type =
        tutti_type_of(op == TUTTI_BARRIER ? HCCL_DATA_TYPE_INT32 : request->type->code);
    const tutti_question question =
        cli_study_question(study, op, type, cli_study_count(study, op, type, request->bytes));
    const unsigned size_class = tutti_size_class(question.block_bytes);
    ranking r = {request, &study->selector.machine,
                 .block_bytes = tutti_least_of_class(size_class)};
    const size_t blocks =
        (size_t)tutti_block_count(&tutti_operators[op], r.machine->ranks, TUTTI_SCRATCH);

    r.from = r.block_bytes * blocks;
    r.below = tutti_least_of_class(size_class + 1) * blocks;
    if (tutti_selector_rank(&study->selector, question, &r.bids) != TUTTI_OK)
        cli_fail(EXIT_FAILURE, NULL);
    cli_study_note_fallback(study, question);
    if (request->json)
        print_json(&r);
    else
        print_table(&r);
    free(r.bids.at);
}
