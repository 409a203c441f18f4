/* machine.h - the register machine that runs a CCU program, a bounded turn at a time.
 *
 * It never blocks and has no clock: its owner decides how long a run may last or stall, and asks
 * where it stands. One thread at a time uses a machine. Registers start as zero and keep their
 * values from run to run, and a run allocates nothing once the first has ended.
 */
#ifndef TUTTI_CCU_MACHINE_H
#define TUTTI_CCU_MACHINE_H

#include "ccu/listing.h"
#include "kernel/kernel.h"
#include "stream/stream.h"

enum { TUTTI_CCU_NO_CHANNEL = -1 };

typedef struct tutti_ccu_machine tutti_ccu_machine;
struct tutti_remote;

/* The program and the array of channels, which is indexed by the program's numbers for them, must
 * outlive the machine. Only channels that the program names are looked at, and only during runs. */
tutti_status tutti_ccu_machine_create(const tutti_ccu_program *program,
                                      struct tutti_remote *const *channels,
                                      const tutti_kernels *kernels, tutti_ccu_machine **machine);
void tutti_ccu_machine_destroy(tutti_ccu_machine *machine);

/* For a user's program: from now on, memory that is not mapped fails the run, not the process. */
void tutti_ccu_check_addresses(tutti_ccu_machine *machine);

/* Begins a run. There is a word for every argument that the program names; they are read here. */
void tutti_ccu_start(tutti_ccu_machine *machine, const uint64_t *arguments);

/* As a task's `advance`. A run finishes when the program has ended and its transfers are complete,
 * or with a quiet failure that names the instruction. A loop that only polls memory is stalled, so
 * whoever writes that memory should ring the bell. */
tutti_progress tutti_ccu_advance(tutti_ccu_machine *machine, tutti_status *status);

/* Gives up a run that has not finished, and clears the events. */
void tutti_ccu_abandon(tutti_ccu_machine *machine);

/* What the latest run halted with, and a register of the machine's own as that run left it. */
uint64_t tutti_ccu_verdict(const tutti_ccu_machine *machine);
uint64_t tutti_ccu_peek(const tutti_ccu_machine *machine, tutti_ccu_value variable);

/* Where an unfinished run stands: "instruction 7 (wait for event 0 mask 0x1)". */
tutti_ccu_line tutti_ccu_whereabouts(const tutti_ccu_machine *machine);

/* The channel that a stalled run waits for or that has failed it, or TUTTI_CCU_NO_CHANNEL. */
int tutti_ccu_awaited_channel(const tutti_ccu_machine *machine);

#endif
