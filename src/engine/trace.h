/* trace.h - calls with their times, in Chrome's trace format. Any thread may call these functions.
 *
 * A process writes one file into each folder. It is whole JSON after every flush, so a job that is
 * killed leaves a trace that opens.
 */
#ifndef TUTTI_ENGINE_TRACE_H
#define TUTTI_ENGINE_TRACE_H

#include "base/clock.h"
#include "engine/signature.h"

#include <stdatomic.h>

typedef enum tutti_tracer { TUTTI_BY_SETTING, TUTTI_BY_PROFILER, TUTTI_TRACERS } tutti_tracer;

typedef struct tutti_traced_call {
    const char *comm; /* must last until the next flush */
    uint64_t comm_id;
    int job_rank;              /* in the communicator that this one descends from */
    const char *executor;      /* NULL for a transfer */
    tutti_signature signature; /* as in the flight recorder */
    tutti_time start, end;
    tutti_status status;
} tutti_traced_call;

/* Makes the folder and the file, unless this tracer has one. Nothing is recorded yet. */
tutti_status tutti_trace_open(tutti_tracer tracer, const char *folder);
void tutti_trace_switch(tutti_tracer tracer, bool is_on);
void tutti_trace_close(tutti_tracer tracer);

extern atomic_uint tutti_tracers_on; /* a bit for each */

/* The time, or 0 if nobody records. */
static inline tutti_time tutti_trace_begin(void)
{
    return atomic_load_explicit(&tutti_tracers_on, memory_order_relaxed) ? tutti_now() : 0;
}

void tutti_trace_add(const tutti_traced_call *call);
void tutti_trace_flush(void);

#endif
