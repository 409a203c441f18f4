#include "cli/tune_rules.h"

#include "cli/args.h"
#include "cli/tournament.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Above the first size, choices change slowly. Above the second, they are taken to stay. */
enum { SPARSE_BYTES = 1 << 20, FINAL_BYTES = 16 << 20 };
enum { LEAST_ENTRANTS = 3, MOST_ENTRANTS = 12, BATCHES_FOR_ENTRANT = 4 };

/* A winner replaces the cost model's choice only if it is this much faster when timed again. */
static const double least_gain = 1.02;

static const double share_of_links = 0.04; /* in the time */

typedef struct cell {
    tutti_operator op;
    size_t bytes;
    size_t from, below; /* the sizes that it stands for */
} cell;

typedef TUTTI_ARRAY(cell) cell_list;

typedef struct tuner {
    const cli_member *job;
    const tune_request *request;
    tune_findings findings;
    cli_rule *latest[TUTTI_OPERATORS];
    double latest_seconds[TUTTI_OPERATORS]; /* of a call of the cell before */
} tuner;

/* ---- Cells ---- */

static void add_cell(cell_list *cells, cell c)
{
    if (!tutti_array_push(cells, c))
        err(EXIT_FAILURE, "cannot list the sizes");
}

/* Blocks are powers of two, as the selector's ranges of sizes start at those. */
static void list_sizes(const tuner *t, tutti_operator op, cell_list *cells)
{
    const tune_request *request = t->request;
    const size_t blocks =
        (size_t)tutti_block_count(&tutti_operators[op], t->job->ranks, TUTTI_SCRATCH);
    size_t bytes = blocks * request->type->bytes, from = 0;

    if (op == TUTTI_BARRIER || tutti_operators[op].pairwise) {
        add_cell(
            cells,
            (cell){op, .bytes = op == TUTTI_BARRIER ? 0 : blocks * TUTTI_USUAL_PAIRWISE_BYTES});
        return;
    }
    while (2 * bytes <= request->min_bytes)
        bytes *= 2;
    if (bytes > 2 * blocks * request->type->bytes)
        from = bytes;
    for (bool is_last = false; !is_last; from = cells->at[cells->count - 1].below) {
        const size_t next =
            bytes >= SPARSE_BYTES && 4 * bytes <= request->max_bytes ? 4 * bytes : 2 * bytes;

        is_last = next > request->max_bytes;
        add_cell(cells, (cell){op, bytes, from, is_last && bytes >= FINAL_BYTES ? 0 : 2 * bytes});
        bytes = next;
    }
}

/* Small ones first, and those for all sizes, so that a lack of time costs only the largest. */
static int by_size(const void *left, const void *right)
{
    const cell *a = left, *b = right;

    return a->from != b->from ? (a->from > b->from) - (a->from < b->from) : (int)a->op - (int)b->op;
}

/* Its share of the time. Long calls get more, but not as many tries. */
static double weight_of(const cell *c)
{
    return 1 + sqrt((double)c->bytes / (256 << 10));
}

/* ---- Entrants ---- */

/* Timing would choose between such executors by chance. */
static bool are_alike(const tuner *t, const tutti_bid *a, const tutti_bid *b)
{
    const tutti_machine *machine = &cli_comm_of(t->job)->selector.machine;
    const bool has_shm = !machine->tariffs[0].is_network;
    const bool can_lend = has_shm && t->request->memory == CLI_MEMORY_ACL;
    const tutti_executor *x = a->executor, *y = b->executor;

    if ((has_shm && x->fused != y->fused) || (can_lend && x->direct != y->direct))
        return false;
    return x->algorithm == y->algorithm ||
           memcmp(&a->candidate->profile, &b->candidate->profile, sizeof(tutti_profile)) == 0;
}

static size_t keep_distinct(const tuner *t, tutti_bids *bids)
{
    size_t kept = 0;

    for (size_t i = 0; i < bids->count; i++) {
        size_t like = 0;

        while (like < kept && !are_alike(t, &bids->at[like], &bids->at[i]))
            like++;
        if (like == kept)
            bids->at[kept++] = bids->at[i];
    }
    return kept;
}

/* The cheapest by the cost model, and the winner of the size before. Returns their number. */
static size_t enter(const tuner *t, const cell *c, const cli_runner *model, size_t most,
                    cli_runner *runners)
{
    tutti_bids bids = cli_entrants_for(model->work);
    const char *holder = t->latest[c->op] ? t->latest[c->op]->executor : NULL;
    const size_t distinct = keep_distinct(t, &bids);
    size_t count = 0;

    for (size_t i = 0; i < distinct; i++) {
        const char *name = bids.at[i].executor->name;
        if (i < most || name == holder)
            runners[count++] = (cli_runner){model->work, name, .calls = model->calls};
    }
    free(bids.at);
    return count;
}

/* ---- Measuring ---- */

/* The first runner is the cost model's choice. Returns the one to keep. */
static const cli_runner *hold_final(tuner *t, cli_runner runners[2], double seconds)
{
    const bool is_contested = runners[1].forced != runners[0].forced;

    cli_time_in_turn(runners, is_contested ? 2 : 1, 1, is_contested ? seconds : 0);
    if (!is_contested || cli_time_of(&runners[0]) < least_gain * cli_time_of(&runners[1]))
        return &runners[0];
    t->findings.changed++;
    t->findings.log_gain += log(cli_time_of(&runners[0]) / cli_time_of(&runners[1]));
    return &runners[1];
}

/* Neighbours with one winner become one rule. */
static void add_rule(tuner *t, const cell *c, const cli_runner *winner)
{
    cli_rule **rule = &t->latest[c->op];
    const bool goes_on = *rule && (*rule)->executor == winner->forced;
    const uint64_t from = goes_on ? (*rule)->from : c->from;

    if (!goes_on)
        *rule = &t->findings.rules.at[t->findings.rules.count++];
    **rule = (cli_rule){c->op,
                        from,
                        c->below,
                        winner->forced,
                        winner->work->shape.bytes,
                        cli_time_of(winner) * 1e6};
    t->latest_seconds[c->op] = cli_time_of(winner);
    t->findings.cells++;
}

static double seconds_until(const tuner *t, double end)
{
    return -cli_combine(t->job, cli_now() - end, HCCL_REDUCE_MAX);
}

static void measure(tuner *t, const cell *c, double end)
{
    const cli_shape shape = {cli_operator_of(c->op), t->request->type, .bytes = c->bytes,
                             .memory = t->request->memory};
    cli_workload work = cli_workload_open(t->job, shape);
    cli_runner model = {&work, .forced = ""}, runners[MOST_ENTRANTS + 1];

    cli_workload_fill(&work);
    const double batch = cli_warm_up(&model) * model.calls, left = seconds_until(t, end);
    const double most = fmin(left / (BATCHES_FOR_ENTRANT * batch), MOST_ENTRANTS);
    const size_t count = enter(t, c, &model, (size_t)fmax(most, LEAST_ENTRANTS), runners);

    cli_hold_tournament(runners, count, left * 2 / 3);
    cli_runner finalists[] = {{&work, model.executor, .calls = model.calls},
                              {&work, runners[0].forced, .calls = model.calls}};
    add_rule(t, c, hold_final(t, finalists, left / 3));
    cli_workload_close(&work);
}

/* A cell has calls up to four times as long as the last, and needs a dozen or so. Every operator
 * gets its first. */
static bool has_time_for(const tuner *t, const cell *c, double seconds)
{
    return !t->latest[c->op] || seconds > 4 * 12 * t->latest_seconds[c->op];
}

static void show(cli_progress *progress, double done, const cell *c)
{
    const tutti_traits *traits = &tutti_operators[c->op];
    char activity[64];

    snprintf(activity, sizeof activity, "%s %s", traits->name,
             c->op == TUTTI_BARRIER ? "" : cli_format_size(c->bytes).text);
    if (progress)
        cli_progress_show(progress, done, activity);
}

tune_findings tune_rules(const cli_member *job, const tune_request *request, double seconds,
                         tune_links *links, cli_progress *progress)
{
    const double end = cli_now() + seconds;
    tuner t = {job, .request = request};
    cell_list cells = {0};
    double weight = 0, done = 0;
    int sittings = 0;

    for (int op = 0; op < TUTTI_OPERATORS; op++)
        if (request->operators[op])
            list_sizes(&t, (tutti_operator)op, &cells);
    if (!tutti_array_reserve(&t.findings.rules, cells.count)) /* so that they never move */
        err(EXIT_FAILURE, "cannot list the rules");
    qsort(cells.at, cells.count, sizeof *cells.at, by_size);
    for (const cell *c = cells.at; c < cells.at + cells.count; c++)
        weight += weight_of(c);

    for (const cell *c = cells.at; c < cells.at + cells.count; c++) {
        show(progress, done / weight, c);
        for (; sittings < TUNE_MOST_SITTINGS * (done + weight_of(c)) / weight - 0.5; sittings++)
            tune_links_sit(links, seconds * share_of_links / TUNE_MOST_SITTINGS);

        const double left = seconds_until(&t, end);
        if (has_time_for(&t, c, left))
            measure(&t, c, cli_now() + left * weight_of(c) / (weight - done));
        else
            t.findings.left_out++;
        done += weight_of(c);
    }
    free(cells.at);
    return t.findings;
}
