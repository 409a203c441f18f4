/* reader.h - the parts of the tuner that reads tuning tables. docs/tuning.md gives the format.
 *
 * A refusal is kept in the field's failure, and reading goes on.
 */
#ifndef TUNER_READER_H
#define TUNER_READER_H

#include "base/field.h"
#include "plan/operator.h"

#include <tutti/tuner.h>

enum { MOST_LAYERS = 16 };

typedef struct table_reader {
    const tutti_tuner_job *job;
    int unknown_keys;
} table_reader;

/* A key may be a slip, or come from a later release. So it gets a notice, and is no error. */
void table_pass_over(table_reader *reader, const tutti_field *object, const char *key);

/* Does that for all but the known ones, which end with NULL. Refuses `object` if it is none. */
void table_check_keys(table_reader *reader, const tutti_field *object, const char *const *known);

/* Reads a number, which may be in quotes and then be followed by a unit. `unit` is without blanks,
 * and "" if there is none. */
typedef struct table_quantity {
    double number;
    char unit[8];
} table_quantity;

bool table_read_quantity(const tutti_field *field, table_quantity *quantity);

/* Says how the job differs from the topology, or is "". What the table leaves out fits any job. */
typedef struct table_difference {
    char text[256];
} table_difference;

table_difference table_compare_topology(table_reader *reader, const tutti_field *topology);

/* Whether the topology gives that layer of the job another transport than it has. */
bool table_has_other_transport(const tutti_field *topology, const tutti_tuner_job *job, int layer);

typedef struct table_rule {
    uint64_t from, last;
    char *executor;
} table_rule;

/* A zeroed one is empty. */
typedef struct table_rules {
    table_rule *of[TUTTI_OPERATORS];
    int counts[TUTTI_OPERATORS];
} table_rules;

/* Clear the rules whether or not this fails. */
void table_rules_read(table_reader *reader, const tutti_field *field, table_rules *rules);
void table_rules_clear(table_rules *rules);

/* The executor of the first rule that fits, or NULL. */
const char *table_rules_find(const table_rules *rules, tutti_operator op, uint64_t bytes);

#endif
