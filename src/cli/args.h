/* args.h - reading command-line arguments. A bad one ends the program with a message. */
#ifndef TUTTI_CLI_ARGS_H
#define TUTTI_CLI_ARGS_H

#include <getopt.h>
#include <stdbool.h>
#include <stddef.h>

enum { CLI_EXIT_USAGE = 2 };

/* getopt_long, which returns only valid options and -1. `letters` starts with ":" or "+:". */
int cli_next_option(int argc, char **argv, const char *letters, const struct option *options);

/* In these, `what` names the argument in the message. */
int cli_parse_int(const char *what, const char *text, int least, int most);

/* A number of bytes, with an optional K, M or G for a power of 1024. */
size_t cli_parse_size(const char *what, const char *text);

/* Whether the text is the name, in any case and maybe with underscores. */
bool cli_spells(const char *text, const char *name);

/* Returns the index of the entry that `text` spells. An
 * entry of the table is a name or a struct that starts with one, and the last name is NULL. */
int cli_parse_name(const char *what, const char *text, const void *table, size_t entry_bytes);
#define CLI_PARSE_NAME(what, text, table) cli_parse_name(what, text, table, sizeof *(table))

/* The reverse of cli_parse_size. */
typedef struct cli_size_text {
    char text[24];
} cli_size_text;
cli_size_text cli_format_size(size_t bytes);

#endif
