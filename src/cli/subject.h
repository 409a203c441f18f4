/* subject.h - the algorithms that `tutti check` or `tutti explain` is asked about.
 *
 * What cannot be found or loaded ends the program with a message.
 */
#ifndef TUTTI_CLI_SUBJECT_H
#define TUTTI_CLI_SUBJECT_H

#include "select/registry.h"

/* The families in TUTTI_PLUGIN_PATH and those installed. */
void cli_open_registry(tutti_registry *registry);

/* Tries HCCL_ALGO and --alg, which may be NULL, so that not every rank has to refuse them. */
void cli_check_algconfig(const char *option);

/* A family, an executor, or a file: a word with a slash, or one that ends in ".so". */
tutti_meaning cli_find_subject(const char *word);

bool cli_subject_includes(const tutti_meaning *subject, const tutti_algorithm *algorithm);

/* "Mesh AllReduce OneShot". */
typedef struct cli_title {
    char text[TUTTI_TITLE_BYTES + 32];
} cli_title;
cli_title cli_title_of(const tutti_algorithm *algorithm);

#endif
