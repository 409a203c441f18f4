/* sim_trace.h - a simulated call in Chrome's trace format, which Perfetto reads.
 *
 * A host is shown as a process. Its threads are its ranks, and the two ways of its NIC.
 */
#ifndef TUTTI_CLI_SIM_TRACE_H
#define TUTTI_CLI_SIM_TRACE_H

#include "analyze/sim.h"
#include "base/array.h"

/* Set the machine, and zero the rest. */
typedef struct sim_trace {
    const tutti_machine *machine;
    TUTTI_ARRAY(tutti_sim_slice) slices;
    bool is_cut_short;
} sim_trace;

/* The observer of a tutti_sim_call, whose context is the trace. */
void sim_trace_note(void *context, const tutti_sim_slice *slice);

/* Says on stderr what it leaves out, or why it fails. Frees the slices. */
bool sim_trace_write(sim_trace *trace, const char *path, const tutti_sim_result *result);

#endif
