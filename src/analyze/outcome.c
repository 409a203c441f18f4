#include "analyze/outcome.h"

#include "plan/words.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One atom of one rank's output. */
typedef struct result {
    tutti_memory *memory;
    int rank, block, atom;
    int input_block; /* the one that it should come from */
    const tutti_cell *cell;
} result;

typedef struct formula {
    char text[200];
} formula;

static formula formula_of(const tutti_memory *memory, tutti_term term)
{
    formula f = {""};
    tutti_term_print(&memory->terms, term, f.text, sizeof f.text);
    return f;
}

TUTTI_PRINTF(2) static tutti_status wrong(const result *r, const char *format, ...)
{
    const tutti_trial *trial = r->memory->trial;
    const tutti_words part = tutti_span_in_words(tutti_atom_span(r->memory, r->atom));
    char fault[TUTTI_MESSAGE_BYTES * 3 / 4];
    va_list args;

    va_start(args, format);
    vsnprintf(fault, sizeof fault, format, args);
    va_end(args);

    /* As in <tutti/algorithm.h>, an output of one block among many is block `rank`. */
    const int block = trial->traits->output_per_rank ? r->block : r->input_block;
    if (r->cell->writer == TUTTI_NO_TASK)
        return tutti_fault("on rank %d, output block %d%s, which no step changes, %s", r->rank,
                           block, part.text, fault);
    return tutti_fault("on rank %d, output block %d%s, written in step %d, %s", r->rank, block,
                       part.text, tutti_trial_task(trial, r->rank, r->cell->writer)->step, fault);
}

static tutti_status verify_copy(const result *r)
{
    const tutti_trial *trial = r->memory->trial;
    const tutti_terms *terms = &r->memory->terms;
    const int origin = trial->traits->input_on_root ? trial->root : r->block;
    const tutti_term term = r->cell->term;

    if (term == tutti_leaf(terms, origin, r->input_block))
        return TUTTI_OK;
    return wrong(r, "holds input block %d of rank %d, but should hold block %d of rank %d",
                 tutti_leaf_block(terms, term), tutti_leaf_rank(terms, term), r->input_block,
                 origin);
}

/* Finds the first reduction on the way to the result that has the leaf on both sides. */
static tutti_status report_doubled(const result *r, tutti_term leaf)
{
    const tutti_terms *terms = &r->memory->terms;
    uint8_t *times = calloc(r->cell->term + 1, sizeof *times);
    if (!times)
        return tutti_fail_memory("the checker");

    times[leaf] = 1;
    for (tutti_term term = terms->first_node; term <= r->cell->term; term++) {
        const tutti_node *node = tutti_node_of(terms, term);
        times[term] = (uint8_t)TUTTI_MIN(times[node->left] + times[node->right], 2);
    }
    const tutti_node *node = tutti_node_of(terms, r->cell->term);
    while (times[node->left] > 1 || times[node->right] > 1)
        node = tutti_node_of(terms, times[node->left] > 1 ? node->left : node->right);
    free(times);
    return wrong(r,
                 "counts the contribution of rank %d twice: in step %d, rank %d reduces two values "
                 "that both hold it",
                 tutti_leaf_rank(terms, leaf), node->step, node->rank);
}

static tutti_status count_leaf(const result *r, tutti_term leaf, bool *seen)
{
    const tutti_terms *terms = &r->memory->terms;
    const int rank = tutti_leaf_rank(terms, leaf), block = tutti_leaf_block(terms, leaf);

    if (block != r->input_block)
        return wrong(r, "takes in input block %d of rank %d", block, rank);
    if (seen[rank])
        return report_doubled(r, leaf);
    seen[rank] = true;
    return TUTTI_OK;
}

/* Marks the ranks that contribute. Not recursive, as a wrong tree may be of any depth. */
static tutti_status count_leaves(const result *r, bool *seen)
{
    TUTTI_ARRAY(tutti_term) later = {0};
    tutti_status status = TUTTI_OK;

    for (tutti_term term = r->cell->term; status == TUTTI_OK && term != TUTTI_NO_TERM;) {
        const tutti_node *node = tutti_node_of(&r->memory->terms, term);
        if (node) {
            term = node->left;
            if (!tutti_array_push(&later, node->right))
                status = tutti_fail_memory("the checker");
        } else {
            status = count_leaf(r, term, seen);
            term = later.count ? later.at[--later.count] : TUTTI_NO_TERM;
        }
    }
    free(later.at);
    return status;
}

static tutti_status verify_contributions(const result *r)
{
    const int size = r->memory->trial->size;
    bool seen[size];

    memset(seen, 0, sizeof seen);
    const tutti_status status = count_leaves(r, seen);
    if (status != TUTTI_OK)
        return status;
    for (int rank = 0; rank < size; rank++)
        if (!seen[rank])
            return wrong(r, "lacks the contribution of rank %d: it is only %s", rank,
                         formula_of(r->memory, r->cell->term).text);
    return TUTTI_OK;
}

static tutti_term strict_tree(tutti_terms *terms, int size, int block)
{
    tutti_term x[size];

    x[0] = tutti_leaf(terms, 0, block);
    for (int rank = 1; rank < size; rank++)
        x[rank] = tutti_leaf(terms, rank, block);
    for (int left = size, half; left > 1; left = half) {
        for (half = 1; 2 * half < left;)
            half *= 2;
        for (int i = half; i < left; i++)
            x[i - half] = tutti_terms_join(terms, x[i - half], x[i], 0, 0);
    }
    return x[0];
}

static tutti_status verify_strictness(const result *r)
{
    const tutti_term strict =
        strict_tree(&r->memory->terms, r->memory->trial->size, r->input_block);

    if (strict == TUTTI_NO_TERM)
        return tutti_fail_memory("the checker");
    if (r->cell->term == strict)
        return TUTTI_OK;
    return wrong(r, "is folded as %s, but .strict promises %s",
                 formula_of(r->memory, r->cell->term).text, formula_of(r->memory, strict).text);
}

static tutti_status verify_reduction(const result *r)
{
    const tutti_trial *trial = r->memory->trial;
    const bool is_shared = !trial->traits->input_per_rank && !trial->traits->output_on_root;
    const tutti_cell *model =
        is_shared && r->rank ? tutti_memory_cell(r->memory, 0, TUTTI_OUTPUT, 0, r->atom) : NULL;

    if (model && model->term == r->cell->term)
        return TUTTI_OK;
    const tutti_status status = verify_contributions(r);
    if (status != TUTTI_OK)
        return status;
    if (model)
        return wrong(r,
                     "is folded as %s, but on rank 0 as %s; floats would differ, so fold in one "
                     "order on all ranks",
                     formula_of(r->memory, r->cell->term).text,
                     formula_of(r->memory, model->term).text);
    return trial->strict ? verify_strictness(r) : TUTTI_OK;
}

static tutti_status verify_block(tutti_memory *memory, int rank, int block)
{
    const tutti_traits *traits = memory->trial->traits;
    result r = {memory, rank, block, .input_block = traits->input_per_rank ? rank : 0,
                .cell = tutti_memory_cell(memory, rank, TUTTI_OUTPUT, block, 0)};

    for (; r.atom < memory->atoms; r.atom++, r.cell++) {
        if (r.cell->term == TUTTI_NO_TERM)
            return wrong(&r, "holds nothing");
        const tutti_status status = traits->reduces ? verify_reduction(&r) : verify_copy(&r);
        if (status != TUTTI_OK)
            return status;
    }
    return TUTTI_OK;
}

tutti_status tutti_outcome_verify(tutti_memory *memory)
{
    for (int rank = 0; rank < memory->trial->size; rank++)
        for (int block = 0; block < memory->ranks[rank].rows[TUTTI_OUTPUT]; block++) {
            const tutti_status status = verify_block(memory, rank, block);
            if (status != TUTTI_OK)
                return status;
        }
    return TUTTI_OK;
}
