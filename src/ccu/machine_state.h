/* machine_state.h - the inside of the register machine, for the files that execute instructions.
 *
 * Executing gives TUTTI_FINISHED if the strand may go on, and otherwise is tried again: at once
 * after TUTTI_MOVED, and in a later turn after TUTTI_STALLED.
 */
#ifndef TUTTI_CCU_MACHINE_STATE_H
#define TUTTI_CCU_MACHINE_STATE_H

#include "ccu/machine.h"
#include "remote/remote.h"

/* A line of execution: the program's own, or a copy of a loop. */
typedef struct tutti_ccu_strand {
    tutti_ccu_label at, body;
    uint64_t done;       /* bytes, of the instruction that it is at */
    uint64_t iterations; /* still to end; 0 in a copy that has finished */
    uint64_t address_offset, address_step, buffer_offset, event_offset;
} tutti_ccu_strand;

/* A transfer over a channel that is not yet complete. */
typedef struct tutti_ccu_flight {
    tutti_ccu_label at;
    uint32_t channel;
    tutti_ticket ticket;
    tutti_ccu_signal done;
} tutti_ccu_flight;

struct tutti_ccu_machine {
    const tutti_ccu_program *program;
    tutti_remote *const *channels;
    const tutti_kernels *kernels;
    struct tutti_ccu_courier *courier; /* of a compiled collective */

    uint64_t *variables, *addresses;
    uint16_t *events;
    char *buffers;
    tutti_source *sources; /* of one fold */

    tutti_ccu_strand main;
    TUTTI_ARRAY(tutti_ccu_strand) copies; /* of the group that is running */
    size_t next_copy, copies_left;
    TUTTI_ARRAY(tutti_ccu_flight) flights;
    tutti_hub *hub; /* that has been posted to in this turn, or NULL */

    int64_t budget;   /* bytes until the turn ends */
    uint64_t changes; /* counts all that a loop which only polls does not do */
    int awaited_channel;

    bool checks_addresses;
    size_t ranges_checked; /* in this run */
    struct {
        uint64_t start, end;
    } mapped[16]; /* the latest of those */

    bool has_halted; /* or failed */
    uint64_t verdict;
    tutti_status status;
};

/* Ends the run with a failure of that instruction, and gives TUTTI_STALLED. The reason may be the
 * thread's latest message. */
tutti_progress tutti_ccu_trap(tutti_ccu_machine *m, tutti_ccu_label at, tutti_status status,
                              const char *format, ...) TUTTI_PRINTF(4) __attribute__((cold));

/* A register that others reach too. */
static inline _Atomic uint64_t *tutti_ccu_cell(const tutti_ccu_machine *m,
                                               const tutti_ccu_value *value)
{
    if (value->bank == TUTTI_CCU_SHARED_VARIABLE)
        return &m->program->shares.at[value->owner].cells[value->number];
    return tutti_remote_variable(m->channels[value->owner], (unsigned)value->number);
}

static inline uint64_t tutti_ccu_read(const tutti_ccu_machine *m, const tutti_ccu_value *value)
{
    uint64_t word = value->number;

    if (value->bank == TUTTI_CCU_VARIABLE)
        word = m->variables[word];
    else if (value->bank == TUTTI_CCU_ADDRESS)
        word = m->addresses[word];
    else if (value->bank != TUTTI_CCU_CONSTANT)
        word = atomic_load_explicit(tutti_ccu_cell(m, value), memory_order_acquire);
    return value->bits ? word << (64 - value->low_bit - value->bits) >> (64 - value->bits) : word;
}

/* registers.c */
void tutti_ccu_write(tutti_ccu_machine *m, const tutti_ccu_value *result, uint64_t word);
void tutti_ccu_do_arithmetic(tutti_ccu_machine *m, const tutti_ccu_arithmetic *arithmetic);
bool tutti_ccu_holds(const tutti_ccu_machine *m, const tutti_ccu_condition *condition);
tutti_progress tutti_ccu_do_words(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                                  const tutti_ccu_instruction *instruction);

/* moves.c. The first finds a place at this end as the strand sees it, or traps and gives NULL. */
char *tutti_ccu_locate(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                       const tutti_ccu_place *place, uint64_t bytes);
tutti_progress tutti_ccu_do_transfer(tutti_ccu_machine *m, tutti_ccu_strand *strand,
                                     const tutti_ccu_instruction *instruction);
tutti_progress tutti_ccu_do_fold(tutti_ccu_machine *m, tutti_ccu_strand *strand,
                                 const tutti_ccu_instruction *instruction);

/* exchange.c */
bool tutti_ccu_bypasses_cache(const tutti_ccu_machine *m, const tutti_ccu_place *place);
tutti_progress tutti_ccu_do_exchange(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                                     const tutti_ccu_instruction *instruction);

/* signals.c. The first makes a signal the strand's own, or traps; the second takes such a one. */
bool tutti_ccu_aim(tutti_ccu_machine *m, const tutti_ccu_strand *strand, tutti_ccu_signal *signal);
void tutti_ccu_raise(tutti_ccu_machine *m, tutti_ccu_signal signal);
tutti_progress tutti_ccu_do_record(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                                   tutti_ccu_signal signal);
tutti_progress tutti_ccu_do_wait(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                                 tutti_ccu_signal signal);

#endif
