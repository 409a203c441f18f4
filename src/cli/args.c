#include "cli/args.h"

#include <ctype.h>
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_SIZE (1ULL << 40)

static const char units[] = "KMG";

int cli_next_option(int argc, char **argv, const char *letters, const struct option *options)
{
    const int option = getopt_long(argc, argv, letters, options, NULL);

    if (option == ':')
        errx(CLI_EXIT_USAGE, "%s needs a value; see --help", argv[optind - 1]);
    if (option == '?' && optopt && strncmp(argv[optind - 1], "--", 2) != 0)
        errx(CLI_EXIT_USAGE, "there is no option -%c; see --help", optopt);
    if (option == '?')
        errx(CLI_EXIT_USAGE, "there is no option %s; see --help", argv[optind - 1]);
    return option;
}

int cli_parse_int(const char *what, const char *text, int least, int most)
{
    char *end;
    const long long number = strtoll(text, &end, 10);

    if (end == text || *end || number < least || number > most)
        errx(CLI_EXIT_USAGE, "%s is \"%s\", but must be a whole number from %d to %d", what, text,
             least, most);
    return (int)number;
}

size_t cli_parse_size(const char *what, const char *text)
{
    char *end;
    const unsigned long long number = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    const int shift = unit ? 10 * (int)(unit - units + 1) : 0;

    if (!isdigit((unsigned char)*text) || end[unit ? 1 : 0] || number == 0 ||
        number > LARGEST_SIZE >> shift)
        errx(CLI_EXIT_USAGE, "%s is \"%s\", but must be a size from 1 to 1024G, such as 8 or 32K",
             what, text);
    return number << shift;
}

bool cli_spells(const char *text, const char *name)
{
    for (; *text; text++) {
        name += *name == '_';
        if (*text != '_' && tolower((unsigned char)*text) != tolower((unsigned char)*name++))
            return false;
    }
    return !*name;
}

int cli_parse_name(const char *what, const char *text, const void *table, size_t entry_bytes)
{
    char known[512] = "";

    for (int i = 0;; i++) {
        const char *name = *(const char *const *)((const char *)table + i * entry_bytes);
        if (!name)
            errx(CLI_EXIT_USAGE, "%s is \"%s\", but must be one of %s", what, text, known);
        if (cli_spells(text, name))
            return i;
        const size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "", name);
    }
}

cli_size_text cli_format_size(size_t bytes)
{
    cli_size_text size;
    const char *unit = "";

    for (const char *next = units; *next && bytes >= 1024 && bytes % 1024 == 0; next++) {
        bytes /= 1024;
        unit = next;
    }
    snprintf(size.text, sizeof size.text, "%zu%.1s", bytes, unit);
    return size;
}
