/* table_schema.h - the two shapes of a rank table, and the fields that they have in common.
 *
 * Failures are kept in the fields' own.
 */
#ifndef TUTTI_COMM_TABLE_SCHEMA_H
#define TUTTI_COMM_TABLE_SCHEMA_H

#include "base/field.h"
#include "comm/table.h"

/* Versions 1.0 and, with pods, 1.2. */
void tutti_table_read_servers(const tutti_field *root, bool has_pods, tutti_table *table);

/* Version 2.0. */
void tutti_table_read_levels(const tutti_field *root, tutti_table *table);

/* Makes room for the ranks. False if the table has failed, now or before. */
bool tutti_table_reserve(tutti_table *table, const tutti_field *root, int size);

/* A total that the table states must be the length of its list. */
void tutti_table_check_total(const tutti_field *total, const tutti_field *list);

/* Reads the rank_id and device_id of an entry, and returns that rank. */
tutti_table_rank *tutti_table_read_rank(tutti_table *table, const tutti_field *entry);

/* Reads the ports of an entry, and makes `address` that of its rank, whose place is known. What
 * matters only to a dialler goes to table->dialling. `expected` is what an unusable one must be. */
void tutti_table_read_address(tutti_table *table, tutti_table_rank *rank, const tutti_field *entry,
                              const tutti_field *address, const char *expected);

#endif
