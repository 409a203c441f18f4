#include "cli/walk.h"

#include "ccu/compile.h"
#include "ccu/listing.h"
#include "cli/args.h"
#include "cli/listing.h"
#include "cli/subject.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <tutti/tutti.h>

static int alias_for(const cli_walk *q, const tutti_script *script)
{
    const tutti_traits *traits = script->traits;

    if (!q->in_place && traits != &tutti_operators[TUTTI_BROADCAST])
        return TUTTI_APART;
    if (traits->input_per_rank && traits->output_per_rank)
        return TUTTI_APART;
    return traits->input_per_rank || traits->output_per_rank ? script->shape.rank : 0;
}

static tutti_status explain_program(const cli_walk *q, const tutti_script *script,
                                    const tutti_plan *plan)
{
    const tutti_ccu_source source = {plan, (tutti_operator)(script->traits - tutti_operators),
                                     script->shape.size, q->engine, script->traits->uneven};
    tutti_ccu_program program;
    const tutti_status status = tutti_ccu_compile(&source, &program);
    if (status != TUTTI_OK)
        return status;

    char *text = tutti_ccu_program_in_words(&program);
    const bool is_listed = text != NULL;
    if (is_listed)
        printf("\n  %s program of rank %d: %zu instructions, %u variables, %u addresses, %u "
               "events, %u buffers\n%s",
               q->engine == TUTTI_MODE_CCU_MS ? "CCU_MS" : "CCU_SCHED", script->shape.rank,
               program.instructions.count, program.variables, program.addresses, program.events,
               program.buffers, text);
    free(text);
    tutti_ccu_program_free(&program);
    return is_listed ? TUTTI_OK : HCCL_E_OOM;
}

static tutti_status explain_plan(const cli_walk *q, const tutti_script *script)
{
    tutti_plan plan;
    tutti_status status = tutti_plan_lower(script, alias_for(q, script), &plan);

    if (status == TUTTI_OK && q->primitives)
        cli_list_plan(script, &plan);
    if (status == TUTTI_OK && q->engine != TUTTI_MODE_AUTO)
        status = explain_program(q, script, &plan);
    tutti_plan_free(&plan);
    return status;
}

static tutti_status explain_rank(const cli_walk *q, const tutti_algorithm *algorithm, int rank)
{
    const bool is_rooted = tutti_is_rooted(&tutti_operators[algorithm->op]);
    const tutti_shape shape =
        tutti_shape_in(&q->topology, rank, q->topology.size, is_rooted ? q->root : 0);
    tutti_script script;

    tutti_status status = tutti_script_write(algorithm, &shape, &script);
    if (status != TUTTI_OK)
        return status;
    cli_list_script(&script);
    if (q->primitives || q->engine != TUTTI_MODE_AUTO)
        status = explain_plan(q, &script);
    tutti_script_free(&script);
    return status;
}

static tutti_status explain_algorithm(const cli_walk *q, const tutti_algorithm *algorithm)
{
    const tutti_traits *traits = &tutti_operators[algorithm->op];
    tutti_status status = TUTTI_OK;

    printf("%s on %d rank%s", cli_title_of(algorithm).text, q->topology.size,
           q->topology.size == 1 ? "" : "s");
    if (q->topology.layers > 1)
        printf(" of %d hosts", q->topology.counts[0]);
    if (tutti_is_rooted(traits))
        printf(", root %d", q->root);
    if (q->in_place)
        fputs(traits->input_per_rank && traits->output_per_rank ? ", never in place" : ", in place",
              stdout);
    putchar('\n');

    for (int rank = 0; status == TUTTI_OK && rank < q->topology.size; rank++)
        if (q->rank == CLI_ANY || q->rank == rank)
            status = explain_rank(q, algorithm, rank);
    if (status == HCCL_E_NOT_SUPPORT)
        printf("\nDeclined: %s.\n", tutti_last_error());
    else if (status != TUTTI_OK)
        printf("\nFAILED: %s.\n", tutti_last_error());
    return status;
}

int cli_walk_through(cli_walk *q, const char *name)
{
    const tutti_meaning subject = cli_find_subject(name);
    int shown = 0, served = 0, failed = 0;

    if (q->engine == TUTTI_MODE_AUTO && subject.executor && tutti_is_ccu(subject.executor->engine))
        q->engine = subject.executor->engine;
    for (size_t i = 0; i < subject.plugin->algorithms.count; i++) {
        const tutti_algorithm *algorithm = &subject.plugin->algorithms.at[i];
        if (!cli_subject_includes(&subject, algorithm) ||
            (q->op != CLI_ANY && q->op != (int)algorithm->op))
            continue;
        if (shown++)
            fputs("\n\n", stdout);
        const tutti_status status = explain_algorithm(q, algorithm);
        served += status == TUTTI_OK;
        failed += status != TUTTI_OK && status != HCCL_E_NOT_SUPPORT;
    }
    if (!shown)
        errx(CLI_EXIT_USAGE, "%s has no %s; leave the operator out to see what it has", name,
             tutti_operators[q->op].name);
    return served && !failed ? EXIT_SUCCESS : EXIT_FAILURE;
}
