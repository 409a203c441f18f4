#include "cli/study.h"

#include "cli/args.h"
#include "cli/failure.h"
#include "cli/subject.h"
#include "engine/signature.h"
#include "select/spelling.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <tutti/tutti.h>

bool cli_resembles_operator(const char *text)
{
    tutti_guess guess = {.word = text};

    for (int op = 0; op < TUTTI_OPERATORS; op++) {
        if (cli_spells(text, tutti_operators[op].name))
            return true;
        tutti_guess_try(&guess, tutti_operators[op].name);
    }
    return guess.typos <= strlen(guess.closest) / 4;
}

tutti_operator cli_parse_operator(const char *text)
{
    const char *names[TUTTI_OPERATORS + 1] = {NULL};

    for (int op = 0; op < TUTTI_OPERATORS; op++)
        names[op] = tutti_operators[op].name;
    return (tutti_operator)CLI_PARSE_NAME("the operator", text, names);
}

void cli_study_open(cli_study *study)
{
    tutti_selector *selector = &study->selector;
    tutti_settings settings;

    selector->machine = cli_cluster_machine(&study->cluster, CLI_CLUSTER_MOST_RANKS);
    if (tutti_settings_read(&settings) != TUTTI_OK)
        cli_fail(EXIT_FAILURE, NULL);
    cli_check_algconfig(study->algorithm);
    study->is_strict = settings.determinism == TUTTI_DETERMINISM_STRICT;
    selector->mode = (tutti_mode)settings.mode;
    cli_open_registry(&selector->registry);
    if (tutti_tuning_load(study->table, study->table != NULL, selector, &study->tuning) != TUTTI_OK)
        cli_fail(EXIT_FAILURE, NULL);
    cli_cluster_state_links(&study->cluster, &selector->machine); /* which beat tuned ones */
    if (tutti_selector_force(selector, study->algorithm ? study->algorithm : settings.algorithm) !=
        TUTTI_OK)
        cli_fail(CLI_EXIT_USAGE, study->algorithm ? "--alg" : "HCCL_ALGO");
}

void cli_study_close(cli_study *study)
{
    tutti_topology topology = study->selector.machine.topology;

    tutti_tuning_close(study->tuning);
    tutti_selector_close(&study->selector);
    tutti_topology_free(&topology);
}

uint64_t cli_study_count(const cli_study *study, tutti_operator op, const tutti_type *type,
                         size_t bytes)
{
    const int blocks =
        tutti_block_count(&tutti_operators[op], study->selector.machine.ranks, TUTTI_SCRATCH);
    const uint64_t count = op == TUTTI_BARRIER ? 1 : bytes / type->bytes / (uint64_t)blocks;

    if (count > TUTTI_MOST_ELEMENTS)
        errx(CLI_EXIT_USAGE,
             "%s makes a count of %" PRIu64 ", but a call takes at most %" PRIu64
             "; give a smaller size",
             cli_format_size(bytes).text, count, TUTTI_MOST_ELEMENTS);
    return TUTTI_MAX(count, 1);
}

tutti_question cli_study_question(const cli_study *study, tutti_operator op, const tutti_type *type,
                                  uint64_t count)
{
    const tutti_traits *traits = &tutti_operators[op];

    return (tutti_question){
        .op = op,
        .block_bytes = traits->pairwise ? TUTTI_USUAL_PAIRWISE_BYTES : count * type->bytes,
        .widening = traits->reduces ? tutti_widening_of(type, HCCL_REDUCE_SUM) : 0,
        .strict = study->is_strict && study->selector.machine.ranks > 2 && traits->reduces &&
                  type->is_float,
    };
}

void cli_study_note_fallback(const cli_study *study, tutti_question question)
{
    const char *reason = tutti_selector_fallback(&study->selector, question);

    if (*reason)
        warnx("this is not what was forced, as %s", reason);
}
