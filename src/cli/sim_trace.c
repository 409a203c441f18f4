#include "cli/sim_trace.h"

#include "cli/replacement.h"

#include <err.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

/* A viewer can take no more. */
enum { MOST_RANKS = 1024, MOST_SLICES = 500000 };

void sim_trace_note(void *context, const tutti_sim_slice *slice)
{
    sim_trace *trace = context;

    if (slice->rank >= MOST_RANKS)
        return;
    if (trace->slices.count == MOST_SLICES)
        trace->is_cut_short = true;
    else if (!tutti_array_push(&trace->slices, *slice))
        err(EXIT_FAILURE, "cannot keep the trace");
}

/* Processes and threads are numbered from 1, as viewers take 0 for the kernel. */
static int process_of(const tutti_machine *machine, int rank)
{
    return 1 + tutti_instances_at(&machine->topology, 0)[rank];
}

static int thread_of(const tutti_machine *machine, int rank, tutti_sim_activity activity)
{
    if (activity != TUTTI_SIM_NIC_OUT && activity != TUTTI_SIM_NIC_IN)
        return 1 + machine->topology.counts[0] + rank;
    return machine->ranks + machine->topology.counts[0] + 2 * process_of(machine, rank) -
           (activity == TUTTI_SIM_NIC_OUT);
}

/* Takes the event over. */
static bool print_event(FILE *out, const char *before, json_t *event)
{
    char text[512];
    const size_t bytes =
        json_dumpb(event, text, sizeof text, JSON_COMPACT | JSON_REAL_PRECISION(15));

    json_decref(event);
    return bytes > 0 && bytes <= sizeof text &&
           fprintf(out, "%s\n%.*s", before, (int)bytes, text) > 0;
}

static json_t *naming(const char *kind, int process, int thread, json_t *name)
{
    return json_pack("{ss ss si si s{so}}", "ph", "M", "name", kind, "pid", process, "tid", thread,
                     "args", "name", name);
}

static bool name_thread(FILE *out, const tutti_machine *machine, int rank,
                        tutti_sim_activity activity, json_t *name)
{
    return print_event(
        out, ",",
        naming("thread_name", process_of(machine, rank), thread_of(machine, rank, activity), name));
}

static bool name_host(FILE *out, const tutti_machine *machine, int rank)
{
    const int process = process_of(machine, rank);

    return print_event(
               out, rank ? "," : "",
               naming("process_name", process, process, json_sprintf("host %d", process - 1))) &&
           (machine->topology.layers == 1 ||
            (name_thread(out, machine, rank, TUTTI_SIM_NIC_OUT, json_string("NIC out")) &&
             name_thread(out, machine, rank, TUTTI_SIM_NIC_IN, json_string("NIC in"))));
}

/* Hosts are numbered in the order of their first ranks. */
static bool name_tracks(FILE *out, const tutti_machine *machine)
{
    for (int rank = 0, named = 0; rank < TUTTI_MIN(machine->ranks, MOST_RANKS); rank++) {
        if (process_of(machine, rank) > named && !name_host(out, machine, rank))
            return false;
        named = TUTTI_MAX(named, process_of(machine, rank));
        if (!name_thread(out, machine, rank, TUTTI_SIM_COMPUTE, json_sprintf("rank %d", rank)))
            return false;
    }
    return true;
}

static json_t *name_of(const tutti_sim_slice *slice)
{
    switch (slice->activity) {
    case TUTTI_SIM_SEND:
        return json_sprintf("send to %d", slice->peer);
    case TUTTI_SIM_RECEIVE:
        return slice->peers == 1 ? json_sprintf("receive from %d", slice->peer)
                                 : json_sprintf("fold from %d peers", slice->peers);
    case TUTTI_SIM_NIC_OUT:
        return json_sprintf("%d to %d", slice->rank, slice->peer);
    case TUTTI_SIM_NIC_IN:
        return json_sprintf("%d to %d", slice->peer, slice->rank);
    default:
        return json_string("local");
    }
}

/* Viewers count in nanoseconds. If they did the rounding, neighbours would come to overlap. */
static double nanoseconds(double seconds)
{
    return round(seconds * 1e9);
}

static json_t *event_of(const tutti_machine *machine, const tutti_sim_slice *slice)
{
    const bool is_nic = slice->activity == TUTTI_SIM_NIC_OUT || slice->activity == TUTTI_SIM_NIC_IN;
    const double start = nanoseconds(slice->start), end = nanoseconds(slice->end);
    json_t *details = is_nic ? json_pack("{sI}", "bytes", (json_int_t)slice->bytes)
                             : json_pack("{sI sI si}", "bytes", (json_int_t)slice->bytes, "pass",
                                         (json_int_t)slice->pass, "step", slice->step);

    return json_pack("{ss so si si sf sf so}", "ph", "X", "name", name_of(slice), "pid",
                     process_of(machine, slice->rank), "tid",
                     thread_of(machine, slice->rank, slice->activity), "ts", start / 1e3, "dur",
                     (end - start) / 1e3, "args", details);
}

static bool print_trace(FILE *out, const void *context)
{
    const sim_trace *trace = context;

    fputs("{\"displayTimeUnit\": \"ns\", \"traceEvents\": [", out);
    bool is_printed = name_tracks(out, trace->machine);
    for (size_t i = 0; is_printed && i < trace->slices.count; i++)
        is_printed = print_event(out, ",", event_of(trace->machine, &trace->slices.at[i]));
    return is_printed && fputs("\n]}\n", out) != EOF;
}

bool sim_trace_write(sim_trace *trace, const char *path, const tutti_sim_result *result)
{
    if (trace->machine->ranks > MOST_RANKS)
        warnx("the trace shows only the first %d ranks", MOST_RANKS);
    if (trace->is_cut_short)
        warnx("the trace ends after %d slices; a smaller call or cluster fits", MOST_SLICES);
    else if (result->passes_run < result->passes)
        warnx("the trace shows %" PRIu64 " of the %" PRIu64 " passes", result->passes_run,
              result->passes);

    const bool is_written = cli_replace(path, print_trace, trace);
    free(trace->slices.at);
    return is_written;
}
