#include "net/address.h"

#include <jansson.h>
#include <stdlib.h>

static tutti_status read_hosts(const char *file, const json_t *hosts, tutti_whitelist *list)
{
    const size_t count = json_array_size(hosts);

    if (!count)
        return tutti_fail(HCCL_E_PARA,
                          "the whitelist %.300s names no host; it must be like "
                          "{\"host_ip\": [\"192.0.2.1\", \"192.0.2.2\"]}",
                          file);
    list->hosts = calloc(count, sizeof *list->hosts);
    if (!list->hosts)
        return tutti_fail_memory("the whitelist");

    for (; list->count < count; list->count++) {
        const char *text = json_string_value(json_array_get(hosts, list->count));
        if (!text || !tutti_ip_parse(text, &list->hosts[list->count]))
            return tutti_fail(HCCL_E_PARA,
                              "in the whitelist %.300s, host_ip[%zu] is %.100s, but must be an "
                              "IPv4 or IPv6 address in quotes",
                              file, list->count, text ? text : "no string");
    }
    return TUTTI_OK;
}

tutti_status tutti_whitelist_read(const tutti_settings *settings, tutti_whitelist *list)
{
    const char *file = settings->whitelist_file;
    json_error_t error;

    *list = (tutti_whitelist){.is_enabled = !settings->is_whitelist_disabled};
    if (!list->is_enabled)
        return TUTTI_OK;
    if (!*file)
        return tutti_fail(HCCL_E_PARA, "HCCL_WHITELIST_DISABLE is 0, but there is no whitelist; "
                                       "name its file in HCCL_WHITELIST_FILE");
    json_t *root = json_load_file(file, 0, &error);
    if (!root)
        return tutti_fail(HCCL_E_PARA,
                          "cannot read the whitelist %.300s: %s; correct it, or "
                          "HCCL_WHITELIST_FILE",
                          file, error.text);

    const tutti_status status = read_hosts(file, json_object_get(root, "host_ip"), list);
    json_decref(root);
    if (status != TUTTI_OK)
        tutti_whitelist_free(list);
    return status;
}

bool tutti_whitelist_admits(const tutti_whitelist *list, const tutti_ip *caller)
{
    for (size_t i = 0; i < list->count; i++)
        if (tutti_ip_is_same_host(&list->hosts[i], caller))
            return true;
    return !list->is_enabled;
}

void tutti_whitelist_free(tutti_whitelist *list)
{
    free(list->hosts);
    list->hosts = NULL;
    list->count = 0;
}
