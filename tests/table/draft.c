#include "draft.h"

#include <err.h>
#include <jansson.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static json_t *letter(char name)
{
    return json_stringn(&name, 1);
}

static json_t *address_of(const draft *spec, int rank)
{
    char text[16];

    snprintf(text, sizeof text, "127.0.0.%d", spec->hosts[rank] - 'a' + 1);
    return json_string(spec->address ? spec->address : text);
}

/* The list under `key` in the entry of `list` that has this id, which is added if need be. */
static json_t *members_of(json_t *list, const char *id_key, char id, const char *key)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (*json_string_value(json_object_get(json_array_get(list, i), id_key)) == id)
            return json_object_get(json_array_get(list, i), key);

    json_t *members = json_array();
    json_array_append_new(list, json_pack("{soso}", id_key, letter(id), key, members));
    return members;
}

static json_t *quoted(int number)
{
    char text[16];

    snprintf(text, sizeof text, "%d", number);
    return json_string(text);
}

static json_t *list_servers(const draft *spec)
{
    json_t *servers = json_array(), *pods = json_array();

    for (int rank = (int)strlen(spec->hosts); rank-- > 0;) {
        json_t *devices = members_of(servers, "server_id", spec->hosts[rank], "device");
        json_t *device = json_pack("{sososo}", "rank_id", quoted(rank), "device_id", quoted(rank),
                                   "device_ip", address_of(spec, rank));

        if (rank == 0 && spec->port)
            json_object_set_new(device, "host_port", quoted(spec->port));
        if (spec->pods && json_array_size(devices) == 0)
            json_array_append_new(members_of(pods, "super_pod_id", spec->pods[rank], "server_list"),
                                  json_pack("{so}", "server_id", letter(spec->hosts[rank])));
        json_array_append_new(devices, device);
    }
    return json_pack("{sssssoso}", "version", spec->version, "status", "completed", "server_list",
                     servers, "super_pod_list", pods);
}

static json_t *level(const draft *spec, int rank, int layer, char id)
{
    return json_pack("{sisosss[{sssos[s]}]}", "net_layer", layer, "net_instance_id", letter(id),
                     "net_type", "TOPO_FILE_DESC", "rank_addr_list", "addr_type", "IPV4", "addr",
                     address_of(spec, rank), "ports", "0/1");
}

static json_t *list_ranks(const draft *spec)
{
    const int size = (int)strlen(spec->hosts);
    json_t *ranks = json_array();

    for (int rank = 0; rank < size; rank++) {
        json_t *levels = json_pack("[o]", level(spec, rank, 0, spec->hosts[rank]));
        json_t *entry = json_pack("{sisisiso}", "rank_id", rank, "local_id", rank, "device_id",
                                  rank, "level_list", levels);

        if (spec->pods)
            json_array_append_new(levels, level(spec, rank, 1, spec->pods[rank]));
        if (rank == 0 && spec->port)
            json_object_set_new(entry, "host_port", json_integer(spec->port));
        json_array_append_new(ranks, entry);
    }
    return json_pack("{sssiso}", "version", "2.0", "rank_count", size, "rank_list", ranks);
}

draft_file draft_write(draft spec)
{
    json_t *table = strcmp(spec.version, "2.0") == 0 ? list_ranks(&spec) : list_servers(&spec);
    draft_file file = {.fd = memfd_create("table", 0)};

    if (json_dumpfd(table, file.fd, 0) != 0)
        err(EXIT_FAILURE, "cannot write a rank table");
    json_decref(table);
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
    return file;
}

int draft_reserve_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    const int fd = socket(AF_INET, SOCK_STREAM, 0), yes = 1;

    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
        bind(fd, (struct sockaddr *)&address, length) != 0 ||
        getsockname(fd, (struct sockaddr *)&address, &length) != 0)
        err(EXIT_FAILURE, "cannot reserve a port");
    return ntohs(address.sin_port);
}
