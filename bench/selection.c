/* selection.c - how long a rank of a large cluster takes to choose an executor and make its plan.
 *
 * No job is run: the cluster is only described. Each try starts with a selector that knows nothing.
 */
#include "cli/args.h"
#include "cli/cluster.h"
#include "cli/stopwatch.h"
#include "cli/subject.h"
#include "plan/plan.h"
#include "select/selector.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { TRIES = 5, REPEATS = 1000000 };

static const char *const usual_clusters[] = {"2048x8", "16x128x8", "256x64", "16384x1", NULL};
static const size_t sizes[] = {1 << 10, 1 << 20, 1 << 30};

typedef struct outcome {
    double first, repeated; /* seconds */
    const char *executor;
} outcome;

static double time_repeats(tutti_selector *selector, tutti_question question)
{
    const double start = cli_now();
    tutti_choice choice = {0};

    for (int i = 0; i < REPEATS; i++) {
        cli_require(tutti_select(selector, question, &choice), "choose");
        __asm__ volatile("" : : "r"(choice.executor) : "memory"); /* keeps the loop */
    }
    return (cli_now() - start) / REPEATS;
}

static outcome try_once(const tutti_machine *machine, tutti_question question, int rank)
{
    const tutti_shape shape = tutti_shape_in(&machine->topology, rank, machine->ranks, 0);
    tutti_selector selector = {.machine = *machine};
    tutti_choice choice = {0};
    tutti_plan plan;

    cli_open_registry(&selector.registry);
    const double start = cli_now();
    cli_require(tutti_select(&selector, question, &choice), "choose");
    cli_require(tutti_plan_make(choice.executor->algorithm, &shape, TUTTI_APART, &plan),
                "make the plan");
    outcome result = {.first = cli_now() - start, .executor = choice.executor->name};

    result.repeated = time_repeats(&selector, question);
    tutti_plan_free(&plan);
    tutti_selector_close(&selector);
    return result;
}

/* Returns the seconds of a first call. */
static double measure(const char *hosts, const tutti_machine *machine, tutti_operator op,
                      size_t bytes)
{
    const tutti_traits *traits = &tutti_operators[op];
    const bool has_blocks = traits->input_per_rank || traits->output_per_rank;
    const tutti_question question = {
        op, .block_bytes = has_blocks ? TUTTI_MAX(bytes / machine->ranks, 4) : bytes};
    double seconds[TRIES];
    outcome last = {0};

    for (int i = 0; i < TRIES; i++) {
        last = try_once(machine, question, (machine->ranks - 1) * i / (TRIES - 1));
        seconds[i] = last.first;
    }
    const double first = cli_median(seconds, TRIES);
    printf("%-10s %-15s %5s %9.1f %12.1f  %s\n", hosts, traits->name, cli_format_size(bytes).text,
           first * 1e3, last.repeated * 1e9, last.executor);
    fflush(stdout);
    return first;
}

int main(int argc, char **argv)
{
    double slowest = 0;

    printf("%-10s %-15s %5s %9s %12s  %s\n", "hosts", "operator", "size", "first ms", "repeated ns",
           "executor");
    for (const char *const *hosts = argc > 1 ? (const char **)argv + 1 : usual_clusters; *hosts;
         hosts++) {
        tutti_machine machine =
            cli_cluster_machine(&(cli_cluster){.hosts = *hosts}, CLI_CLUSTER_MOST_RANKS);

        for (int op = 0; op < TUTTI_OPERATORS; op++)
            for (size_t i = 0; i < (op == TUTTI_BARRIER ? 1 : TUTTI_COUNT(sizes)); i++)
                slowest = fmax(slowest, measure(*hosts, &machine, (tutti_operator)op, sizes[i]));
        tutti_topology_free(&machine.topology);
    }
    printf("\nThe slowest first call took %.1f ms.\n", slowest * 1e3);
    return EXIT_SUCCESS;
}
