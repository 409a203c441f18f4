/* Rank tables 2.0: a list of ranks, each with the networks that it is in. */
#include "base/hash.h"
#include "comm/table_schema.h"
#include "engine/signature.h"

#include <inttypes.h>
#include <stdio.h>

enum { LAYERS = TUTTI_PLACE_KEYS, MOST_ADDRESSES = 24 };

/* The best address of a rank so far: a host NIC's, or else one of the outermost layer. */
typedef struct candidate {
    tutti_field field;
    int merit;
} candidate;

static bool is_host_nic(const tutti_field *entry)
{
    const tutti_field ports = tutti_field_member(entry, "ports");

    for (int i = 0; i < (int)json_array_size(ports.value); i++) {
        const tutti_field port = tutti_field_item(&ports, i);
        if (tutti_field_says(&port, "d2h"))
            return true;
    }
    return false;
}

static void read_addresses(const tutti_field *level, int layer, candidate *best)
{
    const tutti_field list = tutti_field_member(level, "rank_addr_list");
    const int count =
        tutti_field_is_given(&list) ? tutti_field_length(&list, 0, MOST_ADDRESSES) : 0;

    for (int i = 0; i < count; i++) {
        const tutti_field entry = tutti_field_item(&list, i);
        const tutti_field type = tutti_field_member(&entry, "addr_type");
        const bool is_ip = tutti_field_says(&type, "IPV4") || tutti_field_says(&type, "IPV6");
        const int merit = 1 + layer + (is_host_nic(&entry) ? LAYERS : 0);

        if (!is_ip && !tutti_field_says(&type, "EID"))
            tutti_field_refuse(&type, "be \"IPV4\", \"IPV6\" or \"EID\"");
        if (is_ip && merit > best->merit)
            *best = (candidate){tutti_field_member(&entry, "addr"), merit};
    }
}

static void read_level(const tutti_field *levels, int index, tutti_place *place, candidate *best)
{
    const tutti_field level = tutti_field_item(levels, index);
    const tutti_field number = tutti_field_member(&level, "net_layer");
    const tutti_field id = tutti_field_member(&level, "net_instance_id");
    const tutti_field type = tutti_field_member(&level, "net_type");
    const int layer = tutti_field_number(&number, 0, LAYERS - 1);
    const tutti_label name = tutti_field_label(&id, TUTTI_LABEL_MOST_CHARACTERS);

    tutti_field_claim(&number, "within its rank", "layer %d of %s", layer, levels->path);
    if (tutti_field_is_given(&type) && !tutti_field_says(&type, "TOPO_FILE_DESC") &&
        !tutti_field_says(&type, "CLOS"))
        tutti_field_refuse(&type, "be \"TOPO_FILE_DESC\" or \"CLOS\"");
    place->keys[layer] = tutti_hash_text(TUTTI_HASH_START, name.text);
    read_addresses(&level, layer, best);
}

/* A layer that a rank is not in joins it to nobody new. */
static void fill_gaps(tutti_place *place)
{
    for (int layer = 1; layer < LAYERS; layer++)
        if (!place->keys[layer])
            place->keys[layer] = tutti_hash(place->keys[layer - 1], &layer, sizeof layer);
}

/* Its value is NULL if the rank is not in that layer. */
static tutti_field instance_at(const tutti_field *levels, int layer)
{
    for (int i = 0; i < (int)json_array_size(levels->value); i++) {
        const tutti_field level = tutti_field_item(levels, i);
        const tutti_field number = tutti_field_member(&level, "net_layer");

        if (tutti_field_number(&number, 0, LAYERS - 1) == layer)
            return tutti_field_member(&level, "net_instance_id");
    }
    return (tutti_field){0};
}

static void refuse_parting(const tutti_field *levels, int layer, int neighbour,
                           const json_t *neighbours_levels)
{
    tutti_field others = *levels;
    others.value = neighbours_levels;
    const tutti_field own = instance_at(levels, layer), wanted = instance_at(&others, layer);

    if (own.value)
        tutti_field_refuse(&own, "be %s, as for rank %d, since the two are together below it",
                           tutti_value_in_words(wanted.value).text, neighbour);
    else
        tutti_field_refuse(
            levels, "have net_layer %d, as rank %d has, since the two are together below that",
            layer, neighbour);
}

/* Ranks that share a network must share those around it. `firsts` has a rank of each network, with
 * its level_list. */
static void check_nesting(tutti_table *table, int rank, const tutti_field *levels, json_t *firsts)
{
    const uint64_t *keys = table->ranks[rank].place.keys;

    for (int layer = 0; layer < LAYERS - 1 && !tutti_field_has_failed(levels); layer++) {
        char network[32];
        snprintf(network, sizeof network, "%d %" PRIx64, layer, keys[layer]);
        const json_t *known = json_object_get(firsts, network);
        const int first = known ? (int)json_integer_value(json_array_get(known, 0)) : rank;

        if (table->ranks[first].place.keys[layer + 1] != keys[layer + 1])
            refuse_parting(levels, layer + 1, first, json_array_get(known, 1));
        if (!known && json_object_set_new(firsts, network, json_pack("[iO]", rank, levels->value)))
            tutti_field_run_out_of_memory(levels);
        table->servers += !known && layer == 0;
    }
}

static void read_rank(const tutti_field *entry, json_t *firsts, tutti_table *table)
{
    tutti_table_rank *rank = tutti_table_read_rank(table, entry);
    const tutti_field local_id = tutti_field_member(entry, "local_id");
    const tutti_field levels = tutti_field_member(entry, "level_list");
    const int local = tutti_field_number(&local_id, 0, TUTTI_MOST_RANKS - 1);
    const int count = tutti_field_length(&levels, 1, LAYERS);
    candidate best = {.field = levels};

    for (int i = 0; i < count; i++)
        read_level(&levels, i, &rank->place, &best);
    if (!rank->place.keys[0])
        tutti_field_refuse(&levels, "have an entry with net_layer 0, which names the server");
    fill_gaps(&rank->place);
    check_nesting(table, (int)(rank - table->ranks), &levels, firsts);
    tutti_field_claim(&local_id, "within its server", "local %d of %" PRIx64, local,
                      rank->place.keys[0]);
    tutti_table_read_address(table, rank, entry, &best.field,
                             best.merit ? "be the IPv4 or IPv6 address of one host"
                                        : "hold an address of type IPV4 or IPV6");
}

void tutti_table_read_levels(const tutti_field *root, tutti_table *table)
{
    const tutti_field ranks = tutti_field_member(root, "rank_list");
    const tutti_field total = tutti_field_member(root, "rank_count");
    const int size = tutti_field_length(&ranks, 1, TUTTI_MOST_RANKS);

    tutti_table_check_total(&total, &ranks);
    if (!tutti_table_reserve(table, root, size))
        return;

    json_t *firsts = json_object();
    for (int i = 0; i < size && !tutti_field_has_failed(root); i++) {
        const tutti_field entry = tutti_field_item(&ranks, i);
        read_rank(&entry, firsts, table);
    }
    json_decref(firsts);
}
