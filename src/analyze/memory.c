#include "analyze/memory.h"

#include "plan/words.h"

#include <stdlib.h>

static bool gather_cuts(tutti_cuts *cuts, const tutti_trial *trial)
{
    bool added = true;

    *cuts = (tutti_cuts){0};
    for (int rank = 0; rank < trial->size; rank++)
        for (size_t i = 0; added && i < trial->plans[rank].tasks.count; i++)
            added = tutti_cuts_add_span(cuts, trial->plans[rank].tasks.at[i].span);
    return added && tutti_cuts_finish(cuts);
}

static tutti_buffers lay_out(const tutti_trial *trial, int rank)
{
    const int inputs = tutti_block_count(trial->traits, trial->size, TUTTI_INPUT);
    const int outputs = tutti_block_count(trial->traits, trial->size, TUTTI_OUTPUT);
    const int alias = trial->aliases[rank];
    tutti_buffers buffers = {
        .rows[TUTTI_INPUT] = tutti_trial_has(trial, rank, TUTTI_INPUT) ? inputs : 0,
        .rows[TUTTI_OUTPUT] = tutti_trial_has(trial, rank, TUTTI_OUTPUT) ? outputs : 0,
        .rows[TUTTI_SCRATCH] = trial->plans[rank].scratch_slots,
    };

    if (alias == TUTTI_APART)
        buffers.first_row[TUTTI_OUTPUT] = inputs;
    else
        buffers.first_row[inputs < outputs ? TUTTI_INPUT : TUTTI_OUTPUT] = alias;
    buffers.first_row[TUTTI_SCRATCH] = inputs + outputs;
    return buffers;
}

static bool make_buffers(tutti_memory *memory, int rank)
{
    tutti_buffers *buffers = &memory->ranks[rank];

    *buffers = lay_out(memory->trial, rank);
    const size_t count =
        (size_t)(buffers->first_row[TUTTI_SCRATCH] + buffers->rows[TUTTI_SCRATCH]) *
        (size_t)memory->atoms;
    buffers->cells = malloc(count * sizeof *buffers->cells);
    if (!buffers->cells)
        return false;

    for (size_t i = 0; i < count; i++)
        buffers->cells[i] = (tutti_cell){.writer = TUTTI_NO_TASK, .reader = TUTTI_NO_TASK};
    for (int block = 0; block < buffers->rows[TUTTI_INPUT]; block++) {
        tutti_cell *row = tutti_memory_cell(memory, rank, TUTTI_INPUT, block, 0);
        for (int atom = 0; atom < memory->atoms; atom++)
            row[atom].term = tutti_leaf(&memory->terms, rank, block);
    }
    return true;
}

tutti_status tutti_memory_open(tutti_memory *memory, const tutti_trial *trial)
{
    const int inputs = tutti_block_count(trial->traits, trial->size, TUTTI_INPUT);

    *memory = (tutti_memory){
        .trial = trial,
        .terms = tutti_terms_make(trial->size, inputs),
        .ranks = calloc((size_t)trial->size, sizeof *memory->ranks),
    };
    bool made = memory->ranks && gather_cuts(&memory->cuts, trial);
    memory->atoms = (int)memory->cuts.count - 1;
    for (int rank = 0; made && rank < trial->size; rank++)
        made = make_buffers(memory, rank);
    return made ? TUTTI_OK : tutti_fail_memory("the checker");
}

void tutti_memory_close(tutti_memory *memory)
{
    for (int rank = 0; memory->ranks && rank < memory->trial->size; rank++)
        free(memory->ranks[rank].cells);
    free(memory->ranks);
    free(memory->cuts.at);
    tutti_terms_free(&memory->terms);
}

/* Lowering is meant to rule all of these out, whatever the schedule. */
__attribute__((cold)) static tutti_status misuse(const tutti_memory *memory,
                                                 const tutti_access *access, const char *verb,
                                                 const tutti_operand *operand, int atom,
                                                 const char *fault)
{
    return tutti_fault("in step %d, rank %d %s %s%s, %s; the fault is in Tutti's plan, not in the "
                       "schedule",
                       tutti_trial_task(memory->trial, access->rank, access->task)->step,
                       access->rank, verb, tutti_operand_in_words(operand).text,
                       tutti_span_in_words(tutti_atom_span(memory, atom)).text, fault);
}

static const char *fault_in_reading(const tutti_cell *cell, const tutti_access *access,
                                    const tutti_operand *source)
{
    if (!cell)
        return "which it does not have";
    if (source->space == TUTTI_INPUT && cell->writer != TUTTI_NO_TASK)
        return "which the output has overwritten in place";
    if (cell->writer >= access->step_start && cell->writer != source->after)
        return "while another task writes it";
    return cell->term == TUTTI_NO_TERM ? "which holds nothing yet" : NULL;
}

tutti_status tutti_memory_read(tutti_memory *memory, const tutti_access *access,
                               const tutti_operand *source, int atom, tutti_term *term)
{
    tutti_cell *cell = tutti_memory_cell(memory, access->rank, source->space, source->index, atom);
    const char *fault = fault_in_reading(cell, access, source);

    if (fault)
        return misuse(memory, access, "reads", source, atom, fault);
    if (cell->reader < access->step_start)
        cell->reader = access->task;
    if (source->space == TUTTI_INPUT && !source->overwritten)
        cell->kept = true;
    *term = cell->term;
    return TUTTI_OK;
}

static const char *fault_in_writing(const tutti_cell *cell, const tutti_access *access,
                                    const tutti_operand *sink)
{
    if (!cell || sink->space == TUTTI_INPUT)
        return "which is not its to write";
    if (cell->writer >= access->step_start)
        return "while another task writes it";
    if (cell->reader >= access->step_start && cell->reader != access->task)
        return "while another task reads that memory";
    return cell->kept ? "in place, over an input that a peer may still be reading" : NULL;
}

tutti_status tutti_memory_write(tutti_memory *memory, const tutti_access *access, int atom,
                                tutti_term term)
{
    const tutti_operand *sink = &tutti_trial_task(memory->trial, access->rank, access->task)->sink;
    tutti_cell *cell = tutti_memory_cell(memory, access->rank, sink->space, sink->index, atom);
    const char *fault = fault_in_writing(cell, access, sink);

    if (fault)
        return misuse(memory, access, "writes", sink, atom, fault);
    cell->term = term;
    cell->writer = access->task;
    return TUTTI_OK;
}
