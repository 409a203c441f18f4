/* memory.h - the buffers of all ranks in a trial, holding terms in place of data.
 *
 * Blocks are divided at every cut of any rank. In place, input and output are the same cells. Every
 * access is checked against the others of its step, which the engine may run in any order.
 */
#ifndef TUTTI_ANALYZE_MEMORY_H
#define TUTTI_ANALYZE_MEMORY_H

#include "analyze/terms.h"
#include "analyze/trial.h"
#include "plan/cuts.h"

/* One atom of a block or a slot. */
typedef struct tutti_cell {
    tutti_term term;
    int writer; /* the latest task to write it */
    int reader; /* the first to read it in the latest step that did */
    bool kept;  /* a task has read it as an input that nothing overwrites */
} tutti_cell;

typedef struct tutti_buffers {
    tutti_cell *cells;
    int first_row[TUTTI_PEER], rows[TUTTI_PEER]; /* by space */
} tutti_buffers;

typedef struct tutti_memory {
    const tutti_trial *trial;
    tutti_cuts cuts;
    int atoms;
    tutti_terms terms;
    tutti_buffers *ranks;
} tutti_memory;

/* Who touches memory. */
typedef struct tutti_access {
    int rank, task;
    int step_start; /* the first task of its step */
} tutti_access;

/* Fills the inputs. Close the memory whether or not this fails. */
tutti_status tutti_memory_open(tutti_memory *memory, const tutti_trial *trial);
void tutti_memory_close(tutti_memory *memory);

tutti_status tutti_memory_read(tutti_memory *memory, const tutti_access *access,
                               const tutti_operand *source, int atom, tutti_term *term);

/* Writes the sink of the task. */
tutti_status tutti_memory_write(tutti_memory *memory, const tutti_access *access, int atom,
                                tutti_term term);

/* NULL if the rank has no such block or slot. */
static inline tutti_cell *tutti_memory_cell(const tutti_memory *memory, int rank, tutti_space space,
                                            int index, int atom)
{
    const tutti_buffers *buffers = &memory->ranks[rank];

    if (index < 0 || index >= buffers->rows[space])
        return NULL;
    return &buffers->cells[(size_t)(buffers->first_row[space] + index) * memory->atoms + atom];
}

static inline tutti_span tutti_atom_span(const tutti_memory *memory, int atom)
{
    return (tutti_span){memory->cuts.at[atom], memory->cuts.at[atom + 1]};
}

#endif
