/* sim.c - tutti sim: predicts a call on a cluster that the user describes. */
#include "cli/args.h"
#include "cli/cli.h"
#include "cli/failure.h"
#include "cli/replacement.h"
#include "cli/sim_report.h"
#include "cli/sim_trace.h"

#include <err.h>
#include <malloc.h>
#include <stdlib.h>
#include <tutti/tutti.h>

/* Sizes are as in `tutti bench`. */
static tutti_sim_call call_for(cli_study *study, const sim_options *options, size_t bytes)
{
    const tutti_operator op = options->op;
    const tutti_type *type = tutti_type_of(options->type->code);
    const uint64_t count = cli_study_count(study, op, type, bytes);
    const int root = cli_parse_int("-r", options->root, 0, study->selector.machine.ranks - 1);
    const tutti_question question = cli_study_question(study, op, type, count);
    tutti_choice choice;

    if (tutti_select(&study->selector, question, &choice) != TUTTI_OK)
        cli_fail(EXIT_FAILURE, NULL);
    if (bytes == options->sizes.min_bytes)
        cli_study_note_fallback(study, question);
    return (tutti_sim_call){
        .executor = choice.executor,
        .type = type,
        .count = count,
        .root = tutti_is_rooted(&tutti_operators[op]) ? root : 0,
        .in_place = options->in_place,
        .can_lend = options->can_lend,
        .tile_bytes = choice.candidate->tile_bytes,
    };
}

static void simulate(tutti_sim_call call, sim_report *report)
{
    const char *trace_file = report->options->trace;
    sim_trace trace = {.machine = report->machine};
    tutti_sim_result result;

    call.observe = trace_file ? sim_trace_note : NULL;
    call.context = &trace;
    const tutti_status status = tutti_simulate(report->machine, &call, &result);
    if (status == HCCL_E_UNAVAIL)
        errx(EXIT_FAILURE,
             "%s; describe fewer ranks, force an algorithm that has fewer with --alg, or take the "
             "estimate of `tutti explain`",
             tutti_last_error());
    if (status != TUTTI_OK)
        errx(EXIT_FAILURE, "%s", tutti_last_error());
    if (trace_file && !sim_trace_write(&trace, trace_file, &result))
        exit(EXIT_FAILURE);
    sim_report_add(report, &call, &result);
}

/* Each rank's plan takes megabytes for a moment. To have the kernel supply them anew each time
 * would cost a fifth of the run. */
static void keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

int tutti_cli_sim(int argc, char **argv)
{
    const sim_options options = sim_parse_options(argc, argv);
    cli_study study = options.study;
    sim_report report = {&options, .machine = &study.selector.machine};
    uint64_t latest_count = 0;

    keep_freed_memory();
    cli_study_open(&study);
    if (options.trace && !cli_can_replace(options.trace))
        exit(EXIT_FAILURE);
    for (size_t bytes = options.sizes.min_bytes; bytes <= options.sizes.max_bytes;
         bytes = cli_sizes_next(&options.sizes, bytes)) {
        const tutti_sim_call call = call_for(&study, &options, bytes);
        if (call.count != latest_count) /* as small sizes come to one element for each rank */
            simulate(call, &report);
        latest_count = call.count;
    }
    sim_report_end(&report);
    cli_study_close(&study);
    return EXIT_SUCCESS;
}
