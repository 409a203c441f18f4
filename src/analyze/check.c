#include "analyze/check.h"

#include "analyze/outcome.h"
#include "analyze/replay.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Where the smaller buffer lies in the larger one: so many blocks past the rank's own, or apart. */
enum { APART = -1, IN_PLACE = 0 };

typedef struct checker {
    const tutti_algorithm *algorithm;
    const tutti_topology *topology;
    tutti_verdict *verdict;
    tutti_trial trial;
    tutti_script *scripts; /* by rank */
    int shift;
    bool declines; /* this size, as rank 0 did for root 0 */
} checker;

tutti_status tutti_check_trial(const tutti_trial *trial)
{
    tutti_memory memory;
    tutti_status status = tutti_memory_open(&memory, trial);

    if (status == TUTTI_OK)
        status = tutti_replay(&memory);
    if (status == TUTTI_OK)
        status = tutti_outcome_verify(&memory);
    tutti_memory_close(&memory);
    return status;
}

static bool has_unequal_buffers(const tutti_traits *traits)
{
    return traits->input_per_rank != traits->output_per_rank;
}

static tutti_status try_shift(checker *c, int shift)
{
    tutti_trial *trial = &c->trial;
    tutti_status status = TUTTI_OK;

    c->shift = shift;
    for (int rank = 0; status == TUTTI_OK && rank < trial->size; rank++) {
        const int block = has_unequal_buffers(trial->traits) ? (rank + shift) % trial->size : 0;
        trial->aliases[rank] = shift == APART ? TUTTI_APART : block;
        status = tutti_plan_lower(&c->scripts[rank], trial->aliases[rank], &trial->plans[rank]);
    }
    if (status == TUTTI_OK)
        status = tutti_check_trial(trial);
    for (int rank = 0; rank < trial->size; rank++)
        tutti_plan_free(&trial->plans[rank]);
    c->verdict->trials += status == TUTTI_OK;
    return status;
}

static tutti_status try_shifts(checker *c)
{
    const tutti_traits *traits = c->trial.traits;
    const bool is_small = c->trial.size <= TUTTI_CHECK_SMALL;
    const int first = c->algorithm->op == TUTTI_BROADCAST ? IN_PLACE : APART;
    int last = IN_PLACE;

    if (traits->input_per_rank && traits->output_per_rank)
        last = is_small && !traits->pairwise ? IN_PLACE : APART;
    else if (has_unequal_buffers(traits) && is_small)
        last = c->trial.size - 1;

    tutti_status status = TUTTI_OK;
    for (int shift = first; status == TUTTI_OK && shift <= last; shift++)
        status = try_shift(c, shift);
    return status;
}

static bool are_same(const tutti_script *a, const tutti_script *b)
{
    if (a->steps != b->steps || a->verbs.count != b->verbs.count ||
        a->sources.count != b->sources.count)
        return false;
    return a->verbs.count == 0 ||
           (memcmp(a->verbs.at, b->verbs.at, a->verbs.count * sizeof *a->verbs.at) == 0 &&
            memcmp(a->sources.at, b->sources.at, a->sources.count * sizeof *a->sources.at) == 0);
}

static tutti_status write_again(const checker *c, const tutti_script *first)
{
    tutti_script second;
    const bool is_same = tutti_script_write(c->algorithm, &first->shape, &second) == TUTTI_OK &&
                         are_same(first, &second);

    tutti_script_free(&second);
    if (is_same)
        return TUTTI_OK;
    return tutti_fault("rank %d writes another schedule when it is asked again; a schedule must "
                       "depend on its shape alone",
                       first->shape.rank);
}

static tutti_status write_script(checker *c, int rank)
{
    const tutti_shape shape = tutti_shape_in(c->topology, rank, c->trial.size, c->trial.root);
    const tutti_status status = tutti_script_write(c->algorithm, &shape, &c->scripts[rank]);
    const bool declines = status == HCCL_E_NOT_SUPPORT;

    if (status != TUTTI_OK && !declines)
        return status;
    if (rank == 0 && shape.root == 0)
        c->declines = declines;
    if (declines && !*c->verdict->reason)
        snprintf(c->verdict->reason, sizeof c->verdict->reason, "%s", tutti_error_message());
    if (declines == c->declines)
        return TUTTI_OK;
    return tutti_fault("rank %d %s this size, but rank 0%s %s; all ranks and roots must decline "
                       "alike",
                       rank, declines ? "declines" : "serves", shape.root ? " with root 0" : "",
                       declines ? "serves it" : "declines it");
}

static tutti_status try_root(checker *c, int root)
{
    const int size = c->trial.size;
    const int repeats = size <= TUTTI_CHECK_SMALL ? size : 1;
    tutti_status status = TUTTI_OK;

    c->trial.root = root;
    c->shift = APART;
    for (int rank = 0; status == TUTTI_OK && rank < size; rank++)
        status = write_script(c, rank);
    for (int rank = 0; status == TUTTI_OK && !c->declines && rank < repeats; rank++)
        status = write_again(c, &c->scripts[rank]);
    if (status == TUTTI_OK && !c->declines)
        status = try_shifts(c);

    for (int rank = 0; rank < size; rank++)
        tutti_script_free(&c->scripts[rank]);
    return status;
}

/* Among many ranks: the first, and by turns the last, the middle one and the second. */
static bool is_root_to_try(const checker *c, int root)
{
    const int size = c->trial.size;
    const int others[] = {size - 1, size / 2, 1};

    if (root == 0 || !tutti_is_rooted(c->trial.traits))
        return root == 0;
    return size <= TUTTI_CHECK_SMALL || root == others[size % 3];
}

static tutti_status try_size(checker *c, int size)
{
    c->trial.size = size;
    c->trial.plans = calloc((size_t)size, sizeof *c->trial.plans);
    c->trial.aliases = calloc((size_t)size, sizeof *c->trial.aliases);
    c->scripts = calloc((size_t)size, sizeof *c->scripts);

    const bool made = c->trial.plans && c->trial.aliases && c->scripts;
    tutti_status status = made ? TUTTI_OK : tutti_fail_memory("the checker");
    for (int root = 0; status == TUTTI_OK && root < size; root++)
        if (is_root_to_try(c, root))
            status = try_root(c, root);

    free(c->scripts);
    free(c->trial.aliases);
    free(c->trial.plans);
    return status;
}

static void add_shape_to_message(const checker *c, const char *name)
{
    char root[32] = "", place[64] = "";

    if (tutti_is_rooted(c->trial.traits))
        snprintf(root, sizeof root, ", root %d", c->trial.root);
    if (c->shift != APART)
        snprintf(place, sizeof place, c->shift ? ", in place at block rank + %d" : ", in place",
                 c->shift);
    tutti_report_quietly("%.200s%s%s: %s", name, root, place, tutti_error_message());
}

void tutti_check_topology(const tutti_algorithm *algorithm, const tutti_topology *topology,
                          const char *name, tutti_verdict *verdict)
{
    checker c = {
        .algorithm = algorithm,
        .topology = topology,
        .verdict = verdict,
        .trial = {.traits = &tutti_operators[algorithm->op], .strict = algorithm->strict},
    };

    if (verdict->failure.status != TUTTI_OK)
        return;
    verdict->trying = name;
    const tutti_status status = try_size(&c, topology->size);
    verdict->trying = NULL;
    if (status != TUTTI_OK) {
        add_shape_to_message(&c, name);
        tutti_failure_keep(&verdict->failure, status);
        return;
    }
    verdict->declined += c.declines;
    verdict->sizes += !c.declines;
}

void tutti_check_algorithm(const tutti_algorithm *algorithm, const int *sizes, size_t count,
                           tutti_verdict *verdict)
{
    *verdict = (tutti_verdict){0};
    for (size_t i = 0; i < count; i++) {
        const tutti_topology one_host = {.size = sizes[i]};
        char name[32];

        snprintf(name, sizeof name, "%d rank%s", sizes[i], sizes[i] == 1 ? "" : "s");
        tutti_check_topology(algorithm, &one_host, name, verdict);
    }
}
