/* From a contest's questions and bids to what tuners see, and back. */
#include "select/composite.h"
#include "select/tuning_state.h"

#include <math.h>
#include <stdlib.h>

/* A bid, as a tuner sees it. */
typedef struct ballot {
    tutti_tuner_candidate candidate;
    const char *families[TUTTI_MOST_LEVELS + 1];
    tutti_bid *bid;
} ballot;

static uint64_t times(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

/* Blocks of 0 and 1 byte share the classes of 2 and 3. */
static uint64_t start_of(unsigned size_class)
{
    const uint64_t least = tutti_least_of_class(size_class);
    return least < 4 ? least - 2 : least;
}

static tutti_tuner_call call_of(const tutti_tuning *tuning, const tutti_question *question)
{
    const tutti_traits *traits = &tutti_operators[question->op];
    const uint64_t blocks =
        question->op == TUTTI_BARRIER
            ? 0
            : (uint64_t)tutti_block_count(traits, tuning->site.machine->ranks, TUTTI_SCRATCH);
    const unsigned size_class = tutti_size_class(question->block_bytes);
    const uint64_t end =
        size_class + 1 < TUTTI_SIZE_CLASSES ? tutti_least_of_class(size_class + 1) : 0;

    return (tutti_tuner_call){
        .struct_bytes = sizeof(tutti_tuner_call),
        .op = question->op,
        .bytes = times(start_of(size_class), blocks),
        .most_bytes = times(end - 1, blocks),
        .widening = 1 << question->widening,
        .is_strict = question->strict,
    };
}

/* ---- Proposals ---- */

static void pass_over(const tutti_seat *seat, const char *name, tutti_operator op,
                      const char *reason)
{
    seat->job.log(&seat->job, TUTTI_TUNER_WARNING, "%s: %.200s is passed over for %s: %s",
                  seat->title, name, tutti_operators[op].name, reason);
}

/* NULL if the tuner proposes nothing that exists. */
static const char *proposal_of(const tutti_seat *seat, const tutti_tuner_call *call,
                               tutti_meaning *meaning)
{
    const char *name =
        seat->tuner && seat->tuner->propose ? seat->tuner->propose(seat->state, call) : NULL;

    if (!name || tutti_registry_find(seat->tuning->registry, name, meaning) == TUTTI_OK)
        return name;
    pass_over(seat, name, call->op, tutti_error_message());
    return NULL;
}

static const char *propose(void *context, const tutti_question *question)
{
    const tutti_tuning *tuning = context;
    const tutti_tuner_call call = call_of(tuning, question);
    const char *name = NULL;
    tutti_meaning meaning;

    for (int i = TUTTI_TUNERS; !name && i-- > 0;)
        name = proposal_of(&tuning->seats[i], &call, &meaning);
    return name;
}

/* Makes the tuner's proposal free of cost. False if it has none that can run. */
static bool prefer_proposal(const tutti_seat *seat, const tutti_tuner_call *call, tutti_bid *bids,
                            size_t count)
{
    const char *obstacle = "it does not serve this operator";
    bool can_run = false;
    tutti_meaning meaning;
    const char *name = proposal_of(seat, call, &meaning);

    for (tutti_bid *bid = bids; name && bid < bids + count; bid++) {
        if (meaning.executor ? bid->executor != meaning.executor
                             : bid->candidate->plugin != meaning.plugin)
            continue;
        obstacle = bid->obstacle;
        can_run |= !obstacle;
        bid->cost = 0;
    }
    if (name && !can_run)
        pass_over(seat, name, call->op, obstacle);
    return can_run;
}

/* ---- Costs ---- */

static const char *family_at(const tutti_level *level)
{
    if (level->whole)
        return level->whole->family;
    return level->divide ? level->divide->family : level->gather->family;
}

static double cost_in_us(const tutti_bid *bid)
{
    return bid->is_barred ? -1 : (double)bid->cost / TUTTI_PICOSECONDS_PER_US;
}

static void fill_in(ballot *b, tutti_bid *bid)
{
    static const char *const manners[] = {[TUTTI_SEQUENCE] = "Sequence",
                                          [TUTTI_PARALLEL] = "Parallel",
                                          [TUTTI_CONCURRENT] = "Concur"};
    const tutti_executor *executor = bid->executor;
    const tutti_composition *composition = executor->algorithm->composition;

    *b = (ballot){.families = {executor->algorithm->family}, .bid = bid};
    for (int i = 0; composition && i < composition->level_count; i++)
        b->families[i] = family_at(&composition->levels[i]);
    b->candidate = (tutti_tuner_candidate){
        .struct_bytes = sizeof b->candidate,
        .name = executor->name,
        .engine = tutti_mode_names[executor->engine],
        .composition = composition ? manners[composition->manner] : "Sole",
        .families = b->families,
        .is_mem2mem = executor->direct,
        .is_exact = bid->is_exact,
        .estimate_us = (double)bid->estimate / TUTTI_PICOSECONDS_PER_US,
        .cost_us = cost_in_us(bid),
    };
}

static void read_back(const tutti_seat *seat, const ballot *b)
{
    const double picoseconds = b->candidate.cost_us * TUTTI_PICOSECONDS_PER_US;

    if (isnan(picoseconds)) {
        seat->job.log(&seat->job, TUTTI_TUNER_WARNING,
                      "%s gives costs that are not numbers; they are ignored", seat->title);
    } else if (b->candidate.cost_us != cost_in_us(b->bid)) { /* no rounding of the others */
        b->bid->is_barred = picoseconds < 0;
        if (!b->bid->is_barred)
            b->bid->cost = picoseconds < 0x1p64 ? (uint64_t)picoseconds : UINT64_MAX;
    }
}

/* With no memory this rank may choose otherwise than its peers, which their signatures show. */
static void consult(const tutti_seat *seat, const tutti_tuner_call *call, tutti_bid *bids,
                    size_t count)
{
    ballot *ballots = calloc(count, sizeof *ballots);
    tutti_tuner_candidate **candidates =
        (tutti_tuner_candidate **)calloc(count, sizeof(tutti_tuner_candidate *));
    size_t running = 0;

    if (!ballots || !candidates)
        (void)tutti_fail_memory("a tuner's candidates");
    for (size_t i = 0; ballots && candidates && i < count; i++) {
        if (bids[i].obstacle)
            continue;
        fill_in(&ballots[running], &bids[i]);
        candidates[running] = &ballots[running].candidate;
        running++;
    }
    if (running)
        seat->tuner->adjust(seat->state, call, candidates, running);
    for (size_t i = 0; i < running; i++)
        read_back(seat, &ballots[i]);
    free((void *)candidates);
    free(ballots);
}

static void adjust(void *context, const tutti_question *question, tutti_bid *bids, size_t count)
{
    const tutti_tuning *tuning = context;
    const tutti_tuner_call call = call_of(tuning, question);

    for (int i = TUTTI_TUNERS; i-- > 0;)
        if (prefer_proposal(&tuning->seats[i], &call, bids, count))
            break;
    for (const tutti_seat *seat = tuning->seats; seat < tuning->seats + TUTTI_TUNERS; seat++)
        if (seat->tuner && seat->tuner->adjust)
            consult(seat, &call, bids, count);
}

tutti_adviser tutti_tuning_adviser(tutti_tuning *tuning)
{
    return (tutti_adviser){tuning, propose, adjust};
}
