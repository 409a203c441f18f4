/* sim.c - tutti sim: predicts a call on a cluster that the user describes. */
#include "cli/args.h"
#include "cli/cli.h"
#include "cli/replacement.h"
#include "cli/sim_report.h"
#include "cli/sim_trace.h"
#include "cli/subject.h"
#include "select/tuning.h"

#include <err.h>
#include <malloc.h>
#include <stdlib.h>
#include <tutti/tutti.h>

typedef struct study {
    const sim_options *options;
    tutti_selector selector;
    tutti_tuning *tuning;
    bool is_strict;
    int root;
} study;

/* It chooses as a job with these settings would. Links that are stated beat those that are tuned.
 */
static void open_study(study *s)
{
    const sim_options *options = s->options;
    tutti_selector *selector = &s->selector;
    tutti_settings settings;

    selector->machine = cli_cluster_machine(&options->cluster, CLI_CLUSTER_MOST_RANKS);
    s->root = cli_parse_int("-r", options->root, 0, selector->machine.ranks - 1);
    if (tutti_settings_read(&settings) != TUTTI_OK)
        exit(EXIT_FAILURE); /* the library has said why */
    s->is_strict = settings.determinism == TUTTI_DETERMINISM_STRICT;
    selector->mode = (tutti_mode)settings.mode;
    cli_open_registry(&selector->registry);
    if (tutti_selector_force(selector, options->algorithm ? options->algorithm
                                                          : settings.algorithm) != TUTTI_OK)
        errx(CLI_EXIT_USAGE, "%s: %s", options->algorithm ? "--alg" : "HCCL_ALGO",
             tutti_last_error());
}

static void close_study(study *s)
{
    tutti_topology topology = s->selector.machine.topology;

    tutti_selector_close(&s->selector);
    tutti_topology_free(&topology);
}

/* Sizes are as in `tutti bench`, and reductions are sums. */
static tutti_sim_call call_for(study *s, size_t bytes)
{
    const tutti_operator op = s->options->op;
    const tutti_traits *traits = &tutti_operators[op];
    const tutti_type *type = tutti_type_of(s->options->type->code);
    const int ranks = s->selector.machine.ranks;
    const uint64_t blocks = (uint64_t)tutti_block_count(traits, ranks, TUTTI_SCRATCH);
    const uint64_t count = TUTTI_MAX(bytes / type->bytes / blocks, 1);
    const tutti_question question = {
        .op = op,
        .block_bytes = traits->pairwise ? TUTTI_USUAL_PAIRWISE_BYTES : count * type->bytes,
        .widening = traits->reduces ? tutti_widening_of(type) : 0,
        .strict = s->is_strict && ranks > 2 && traits->reduces && type->is_float,
    };
    tutti_choice choice;

    if (tutti_select(&s->selector, question, &choice) != TUTTI_OK)
        exit(EXIT_FAILURE); /* the library has said why */
    return (tutti_sim_call){
        .executor = choice.executor,
        .type = type,
        .count = count,
        .root = tutti_is_rooted(traits) ? s->root : 0,
        .in_place = s->options->in_place,
        .can_lend = s->options->can_lend,
        .tile_bytes = choice.candidate->tile_bytes,
    };
}

static void simulate(const study *s, tutti_sim_call call, sim_report *report)
{
    sim_trace trace = {.machine = &s->selector.machine};
    tutti_sim_result result;

    call.observe = s->options->trace ? sim_trace_note : NULL;
    call.context = &trace;
    const tutti_status status = tutti_simulate(&s->selector.machine, &call, &result);
    if (status == HCCL_E_UNAVAIL)
        errx(EXIT_FAILURE,
             "%s; describe fewer ranks, force an algorithm that has fewer with --alg, or take the "
             "estimate of `tutti explain`",
             tutti_last_error());
    if (status != TUTTI_OK)
        errx(EXIT_FAILURE, "%s", tutti_last_error());
    if (s->options->trace && !sim_trace_write(&trace, s->options->trace, &result))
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
    study s = {.options = &options};
    sim_report report = {&options, .machine = &s.selector.machine};
    uint64_t latest_count = 0;

    keep_freed_memory();
    open_study(&s);
    if (options.trace && !cli_can_replace(options.trace))
        exit(EXIT_FAILURE);
    for (size_t bytes = options.min_bytes; bytes <= options.max_bytes;
         bytes = sim_next_size(&options, bytes)) {
        const tutti_sim_call call = call_for(&s, bytes);
        if (call.count != latest_count) /* as small sizes come to one element for each rank */
            simulate(&s, call, &report);
        latest_count = call.count;
    }
    sim_report_end(&report);
    close_study(&s);
    return EXIT_SUCCESS;
}
