/* Rank tables 1.0 and 1.2: a list of servers, each with a list of devices. */
#include "base/hash.h"
#include "comm/table_schema.h"
#include "engine/signature.h"

enum { MOST_SERVER_CHARACTERS = 64 };

static tutti_label server_id_of(const tutti_field *server)
{
    const tutti_field id = tutti_field_member(server, "server_id");
    return tutti_field_label(&id, MOST_SERVER_CHARACTERS);
}

/* Returns the number of ranks. `pods` gets every server's id, with no pod. */
static int list_servers(const tutti_field *servers, int count, json_t *pods)
{
    int size = 0;

    for (int i = 0; i < count && !tutti_field_has_failed(servers); i++) {
        const tutti_field server = tutti_field_item(servers, i);
        const tutti_field id = tutti_field_member(&server, "server_id");
        const tutti_field devices = tutti_field_member(&server, "device");
        const tutti_label name = server_id_of(&server);

        tutti_field_claim(&id, "in the table", "server %s", name.text);
        if (json_object_set_new(pods, name.text, json_null()) != 0)
            tutti_field_run_out_of_memory(servers);
        size += tutti_field_length(&devices, 1, TUTTI_MOST_RANKS);
        if (size > TUTTI_MOST_RANKS)
            tutti_field_refuse(servers, "hold at most %d devices in all", TUTTI_MOST_RANKS);
    }
    return size;
}

static void read_pod(const tutti_field *pod, json_t *pods)
{
    const tutti_field pod_id = tutti_field_member(pod, "super_pod_id");
    const tutti_field servers = tutti_field_member(pod, "server_list");
    const tutti_label pod_name = tutti_field_label(&pod_id, TUTTI_LABEL_MOST_CHARACTERS);
    const int count = tutti_field_length(&servers, 1, TUTTI_MOST_RANKS);

    tutti_field_claim(&pod_id, "in the table", "pod %s", pod_name.text);
    for (int i = 0; i < count && !tutti_field_has_failed(pod); i++) {
        const tutti_field server = tutti_field_item(&servers, i);
        const tutti_field id = tutti_field_member(&server, "server_id");
        const tutti_label name = server_id_of(&server);

        if (!json_object_get(pods, name.text))
            tutti_field_refuse(&id, "be a server_id of the table's own server_list");
        tutti_field_claim(&id, "among the pods", "member %s", name.text);
        if (json_object_set_new(pods, name.text, json_string(pod_name.text)) != 0)
            tutti_field_run_out_of_memory(pod);
    }
}

static void read_pods(const tutti_field *root, json_t *pods)
{
    const tutti_field list = tutti_field_member(root, "super_pod_list");
    const int count =
        tutti_field_is_given(&list) ? tutti_field_length(&list, 0, TUTTI_MOST_RANKS) : 0;

    for (int i = 0; i < count && !tutti_field_has_failed(root); i++) {
        const tutti_field pod = tutti_field_item(&list, i);
        read_pod(&pod, pods);
    }
}

/* A server that no pod lists is a pod by itself. */
static tutti_place place_of(const char *server, const json_t *pods)
{
    const char *pod = json_string_value(json_object_get(pods, server));
    const uint64_t host = tutti_hash_text(TUTTI_HASH_START, server);

    return (tutti_place){{host, pod ? tutti_hash_text(TUTTI_HASH_START, pod) : ~host}};
}

static void read_server(const tutti_field *server, const json_t *pods, tutti_table *table)
{
    const tutti_field host_ip = tutti_field_member(server, "host_ip");
    const tutti_field devices = tutti_field_member(server, "device");
    const tutti_place place = place_of(server_id_of(server).text, pods);
    const int count = tutti_field_length(&devices, 1, TUTTI_MOST_RANKS);

    for (int i = 0; i < count && !tutti_field_has_failed(server); i++) {
        const tutti_field device = tutti_field_item(&devices, i);
        tutti_table_rank *rank = tutti_table_read_rank(table, &device);
        const tutti_field id = tutti_field_member(&device, "device_id");
        const tutti_field device_ip = tutti_field_member(&device, "device_ip");

        tutti_field_claim(&id, "within its server", "device %d of %s", rank->device, server->path);
        rank->place = place;
        if (tutti_field_is_given(&host_ip))
            tutti_table_read_address(table, rank, &device, &host_ip,
                                     "be the IPv4 or IPv6 address of one host");
        else
            tutti_table_read_address(table, rank, &device, &device_ip,
                                     "be the IPv4 or IPv6 address of one host, or else its server "
                                     "must have a host_ip");
    }
}

void tutti_table_read_servers(const tutti_field *root, bool has_pods, tutti_table *table)
{
    const tutti_field servers = tutti_field_member(root, "server_list");
    const tutti_field total = tutti_field_member(root, "server_count");
    json_t *pods = json_object(); /* the name of each server's */

    table->servers = tutti_field_length(&servers, 1, TUTTI_MOST_RANKS);
    if (tutti_field_is_given(&total))
        tutti_table_check_total(&total, &servers);
    const int size = list_servers(&servers, table->servers, pods);
    if (has_pods)
        read_pods(root, pods);

    if (tutti_table_reserve(table, root, size)) {
        for (int i = 0; i < table->servers && !tutti_field_has_failed(root); i++) {
            const tutti_field server = tutti_field_item(&servers, i);
            read_server(&server, pods, table);
        }
    }
    json_decref(pods);
}
