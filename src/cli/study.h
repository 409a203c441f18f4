/* study.h - a selector for a cluster that is only described. It chooses as a job there would, with
 * the settings of this environment. Any failure ends the program with a message.
 */
#ifndef TUTTI_CLI_STUDY_H
#define TUTTI_CLI_STUDY_H

#include "cli/cluster.h"
#include "select/tuning.h"

/* Set the first group of members, zero the rest, and do not move it once it is open. */
typedef struct cli_study {
    cli_cluster cluster;
    const char *algorithm; /* in place of HCCL_ALGO, unless it is NULL */
    const char *table;     /* in place of TUTTI_TUNING, unless it is NULL */

    tutti_selector selector;
    tutti_tuning *tuning;
    bool is_strict;
} cli_study;

/* Whether it names an operator, or does so but for a typo in four letters. */
bool cli_resembles_operator(const char *text);
tutti_operator cli_parse_operator(const char *text);

void cli_study_open(cli_study *study);
void cli_study_close(cli_study *study);

/* The elements in a block, if the larger buffer has about so many bytes. At least 1. */
uint64_t cli_study_count(const cli_study *study, tutti_operator op, const tutti_type *type,
                         size_t bytes);

/* A reduction is taken to be a sum. */
tutti_question cli_study_question(const cli_study *study, tutti_operator op, const tutti_type *type,
                                  uint64_t count);

/* For a question that has been answered: tells the user if the setting was not followed. */
void cli_study_note_fallback(const cli_study *study, tutti_question question);

#endif
