/* Any bytes are either a sound rank table, or are refused with a message that names the file. */
#include "comm/table.h"
#include "target.h"

#include <string.h>

static void check(const tutti_table *table)
{
    tutti_place *places = calloc((size_t)table->size, sizeof *places);
    tutti_topology topology;

    require(places != NULL, "there is memory");
    for (int rank = 0; rank < table->size; rank++) {
        places[rank] = table->ranks[rank].place;
        require(places[rank].keys[0] != 0, "every rank has a server");
        require(tutti_ip_is_set(&table->ranks[rank].address) || table->dialling.status != TUTTI_OK,
                "every rank has an address, or the table says why not");
    }
    require(tutti_topology_make(places, table->size, &topology) == TUTTI_OK, "there is memory");
    require(topology.counts[0] == table->servers, "the servers are the topology's hosts");
    tutti_topology_free(&topology);
    free(places);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    tutti_table table;

    if (tutti_table_parse("input", (const char *)data, bytes, &table) == TUTTI_OK) {
        check(&table);
        tutti_table_free(&table);
    } else {
        require(strstr(tutti_error_message(), "rank table input"), "a refusal names the file");
    }
    return 0;
}
