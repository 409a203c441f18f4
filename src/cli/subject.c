#include "cli/subject.h"

#include "base/settings.h"
#include "cli/args.h"
#include "cli/failure.h"
#include "select/selector.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tutti/tutti.h>

void cli_open_registry(tutti_registry *registry)
{
    tutti_settings settings;

    if (tutti_settings_read(&settings) != TUTTI_OK ||
        tutti_registry_open(registry, settings.plugin_path) != TUTTI_OK)
        cli_fail(EXIT_FAILURE, NULL);
}

void cli_check_algconfig(const char *option)
{
    tutti_selector trial = {0};
    const char *variable = getenv("HCCL_ALGO");

    if (!variable && !option)
        return;
    cli_open_registry(&trial.registry);
    if (variable && tutti_selector_force(&trial, variable) != TUTTI_OK)
        cli_fail(CLI_EXIT_USAGE, "HCCL_ALGO");
    if (option && tutti_selector_force(&trial, option) != TUTTI_OK)
        cli_fail(CLI_EXIT_USAGE, "--alg");
    tutti_selector_close(&trial);
}

static tutti_meaning load_file(const char *word)
{
    tutti_meaning subject = {0};
    char *file = realpath(word, NULL); /* the loader would search for a bare name */

    if (!file)
        err(CLI_EXIT_USAGE, "cannot find %s", word);
    if (tutti_plugin_load(file, &subject.plugin) != TUTTI_OK)
        errx(EXIT_FAILURE, "%s cannot be used: %s", word, tutti_last_error());
    free(file);
    return subject;
}

tutti_meaning cli_find_subject(const char *word)
{
    const char *suffix = strrchr(word, '.');
    if (strchr(word, '/') || (suffix && strcmp(suffix, ".so") == 0))
        return load_file(word);

    tutti_registry registry;
    tutti_meaning subject;

    cli_open_registry(&registry);
    const tutti_status status = tutti_registry_find(&registry, word, &subject);
    tutti_registry_close(&registry);
    if (status != TUTTI_OK)
        cli_fail(CLI_EXIT_USAGE, NULL);
    return subject;
}

bool cli_subject_includes(const tutti_meaning *subject, const tutti_algorithm *algorithm)
{
    if (subject->variant)
        return strcasecmp(subject->variant, algorithm->variant) == 0;
    return !subject->executor || subject->executor->algorithm == algorithm;
}

cli_title cli_title_of(const tutti_algorithm *algorithm)
{
    cli_title title;

    snprintf(title.text, sizeof title.text, "%s %s%s%s", algorithm->family,
             tutti_operators[algorithm->op].name, *algorithm->variant ? " " : "",
             algorithm->variant);
    return title;
}
