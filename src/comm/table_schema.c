#include "comm/table_schema.h"

#include "engine/signature.h"

#include <inttypes.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool tutti_table_reserve(tutti_table *table, const tutti_field *root, int size)
{
    if (tutti_field_has_failed(root))
        return false;
    table->size = size;
    table->ranks = calloc((size_t)size, sizeof *table->ranks);
    if (!table->ranks)
        tutti_field_run_out_of_memory(root);
    return table->ranks != NULL;
}

void tutti_table_check_total(const tutti_field *total, const tutti_field *list)
{
    const int length = (int)json_array_size(list->value);
    int stated;

    if (!tutti_field_is_number(total, length, length, &stated))
        tutti_field_refuse(total, "be %d, the length of %s", length, list->path);
}

tutti_table_rank *tutti_table_read_rank(tutti_table *table, const tutti_field *entry)
{
    const tutti_field id = tutti_field_member(entry, "rank_id");
    const tutti_field device = tutti_field_member(entry, "device_id");
    int rank;

    if (!tutti_field_is_number(&id, 0, table->size - 1, &rank)) {
        tutti_field_refuse(&id, "be a whole number from 0 to %d, as the table lists %d rank%s",
                           table->size - 1, table->size, table->size == 1 ? "" : "s");
        rank = 0;
    }
    tutti_field_claim(&id, "in the table", "rank %d", rank);
    table->ranks[rank].device = tutti_field_number(&device, 0, TUTTI_MOST_RANKS - 1);
    return &table->ranks[rank];
}

static uint16_t read_port(const tutti_field *port)
{
    return tutti_field_is_given(port) ? (uint16_t)tutti_field_number(port, 1, UINT16_MAX) : 0;
}

/* Not so "any address", a group's, or one that means something only beside an interface. */
static bool names_one_host(const tutti_ip *ip)
{
    struct in6_addr address;

    memcpy(&address, ip->bytes, sizeof address);
    if (IN6_IS_ADDR_V4MAPPED(&address))
        return ip->bytes[12] != 0 && ip->bytes[12] < 224;
    return !IN6_IS_ADDR_UNSPECIFIED(&address) && !IN6_IS_ADDR_MULTICAST(&address) &&
           !IN6_IS_ADDR_LINKLOCAL(&address);
}

/* Of several that commas separate, the first. */
static bool parse_address(const tutti_field *field, tutti_ip *ip)
{
    const char *text = json_string_value(field->value);
    char first[INET6_ADDRSTRLEN + 1], next = ',';

    return text && sscanf(text, " %46[^, \t] %c", first, &next) >= 1 && next == ',' &&
           tutti_ip_parse(first, ip) && names_one_host(ip);
}

void tutti_table_read_address(tutti_table *table, tutti_table_rank *rank, const tutti_field *entry,
                              const tutti_field *address, const char *expected)
{
    const tutti_field host_port = tutti_field_member(entry, "host_port");
    const tutti_field device_port = tutti_field_member(entry, "device_port");
    tutti_field dialled = *address, port = host_port;

    dialled.failure = port.failure = &table->dialling;
    if (!parse_address(&dialled, &rank->address)) {
        rank->address = (tutti_ip){0};
        tutti_field_refuse(&dialled, "%s, as other servers dial it", expected);
    }
    read_port(&device_port);
    rank->address.port = read_port(&host_port);
    if (!rank->address.port)
        return;
    tutti_field_claim(&host_port, "within its server", "port %u of %" PRIx64, rank->address.port,
                      rank->place.keys[0]);
    tutti_field_claim(&port, "at its address", "endpoint %s",
                      tutti_ip_in_words(&rank->address).text);
}
