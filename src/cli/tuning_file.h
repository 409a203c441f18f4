/* tuning_file.h - writes tuning tables. plugins/tuner/ reads them.
 *
 * Both functions say on stderr why they fail.
 */
#ifndef TUTTI_CLI_TUNING_FILE_H
#define TUTTI_CLI_TUNING_FILE_H

#include "select/tuning_site.h"

/* Sizes are those of the larger buffer. */
typedef struct cli_rule {
    tutti_operator op;
    uint64_t from, below; /* `below` is 0 for no end */
    const char *executor;
    uint64_t measured_bytes;
    double measured_us; /* at that size; 0 if it was not measured */
} cli_rule;

typedef struct cli_tuning {
    tutti_site site;       /* with the fitted tariffs */
    HcclDataType type;     /* that was measured */
    const cli_rule *rules; /* of one operator, the first that fits is used */
    size_t rule_count;
} cli_tuning;

/* Whether a table could be written there now. It changes nothing. */
bool cli_tuning_can_write(const char *path);

/* Whatever happens, the file is afterwards the old table or the new one, whole. */
bool cli_tuning_write(const char *path, const cli_tuning *tuning);

#endif
