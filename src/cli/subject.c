#include "cli/subject.h"

#include "base/settings.h"
#include "cli/args.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tutti/tutti.h>

/* The library has logged the failure already, unless the log is off. */
static _Noreturn void give_up(const tutti_settings *settings, int status)
{
    if (settings->log_level == TUTTI_LOG_OFF)
        warnx("%s", tutti_last_error());
    exit(status);
}

static void open_registry(tutti_registry *registry, tutti_settings *settings)
{
    *settings = (tutti_settings){.log_level = TUTTI_LOG_ERROR};
    if (tutti_settings_read(settings) != TUTTI_OK)
        give_up(settings, CLI_EXIT_USAGE);
    if (tutti_registry_open(registry, settings->plugin_path) != TUTTI_OK)
        give_up(settings, EXIT_FAILURE);
}

void cli_open_registry(tutti_registry *registry)
{
    tutti_settings settings;
    open_registry(registry, &settings);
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
    tutti_settings settings;
    tutti_meaning subject;

    open_registry(&registry, &settings);
    const tutti_status status = tutti_registry_find(&registry, word, &subject);
    tutti_registry_close(&registry);
    if (status != TUTTI_OK)
        give_up(&settings, CLI_EXIT_USAGE);
    return subject;
}

bool cli_subject_includes(const tutti_meaning *subject, const tutti_algorithm *algorithm)
{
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
