/* table.h - rank tables: JSON files that say where each rank of a job runs.
 *
 * Any thread may call these functions. A failure leaves nothing to free.
 */
#ifndef TUTTI_COMM_TABLE_H
#define TUTTI_COMM_TABLE_H

#include "net/address.h"
#include "plan/topology.h"

enum { TUTTI_TABLE_MOST_MIB = 64 };

typedef struct tutti_table_rank {
    tutti_place place;
    int device;
    tutti_ip address; /* maybe none, and maybe without a port */
} tutti_table_rank;

typedef struct tutti_table {
    int size, servers;
    tutti_table_rank *ranks;
    tutti_failure dialling; /* why its addresses cannot be dialled; no fault until they must be */
} tutti_table;

/* Reads the file again and again while its status is "initializing", but only for `patience`.
 * Both fail quietly. */
tutti_status tutti_table_load(const char *file, tutti_time patience, tutti_table *table);

/* `file` is only for messages. HCCL_E_AGAIN if the status is "initializing". */
tutti_status tutti_table_parse(const char *file, const char *text, size_t bytes,
                               tutti_table *table);

void tutti_table_free(tutti_table *table);

/* Equal for tables that mean the same of their first `ranks` ranks, however they were saved. */
uint64_t tutti_table_hash(const tutti_table *table, int ranks);

#endif
