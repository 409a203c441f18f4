#include "net/whitelist.h"

#include "net/interface.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

static void skip_byte_order_mark(FILE *stream)
{
    for (const char *mark = "\xEF\xBB\xBF"; *mark; mark++) {
        const int byte = getc(stream);
        if (byte != (unsigned char)*mark) {
            ungetc(byte, stream);
            return;
        }
    }
}

static tutti_status load(const char *file, json_t **root)
{
    FILE *stream = fopen(file, "re");
    json_error_t error;

    if (!stream)
        return tutti_fail(
            HCCL_E_PARA, "cannot open the whitelist %.300s: %m; correct HCCL_WHITELIST_FILE", file);
    skip_byte_order_mark(stream);
    *root = json_loadf(stream, JSON_REJECT_DUPLICATES, &error);
    fclose(stream);
    return *root ? TUTTI_OK
                 : tutti_fail(HCCL_E_PARA,
                              "cannot read the whitelist %.300s: line %d: %s; save it as JSON in "
                              "UTF-8",
                              file, error.line, error.text);
}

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
    list->has_this_host = tutti_interface_owns_any(list->hosts, count);
    return TUTTI_OK;
}

tutti_status tutti_whitelist_read(const tutti_settings *settings, tutti_whitelist *list)
{
    const char *file = settings->whitelist_file;
    json_t *root;

    *list = (tutti_whitelist){.is_enabled = !settings->is_whitelist_disabled};
    if (!list->is_enabled)
        return TUTTI_OK;
    if (!*file)
        return tutti_fail(HCCL_E_PARA, "HCCL_WHITELIST_DISABLE is 0, but there is no whitelist; "
                                       "name its file in HCCL_WHITELIST_FILE");
    tutti_status status = load(file, &root);
    if (status != TUTTI_OK)
        return status;

    status = read_hosts(file, json_object_get(root, "host_ip"), list);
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
    return !list->is_enabled || (list->has_this_host && tutti_ip_is_loopback(caller));
}

int tutti_whitelist_accept(tutti_whitelist *list, int listener)
{
    const int fd = tutti_tcp_accept(listener);
    if (fd < 0 || !list->is_enabled)
        return fd;

    tutti_ip caller = tutti_tcp_other_end(fd);
    if (tutti_whitelist_admits(list, &caller))
        return fd;
    caller.port = 0;
    if (!list->has_warned && tutti_ip_is_set(&caller)) {
        tutti_log(TUTTI_LOG_WARN,
                  "a caller from %s was turned away; if it is a rank, add its host to "
                  "HCCL_WHITELIST_FILE",
                  tutti_ip_in_words(&caller).text);
        list->has_warned = true;
    }
    close(fd);
    errno = EACCES;
    return -1;
}

void tutti_whitelist_free(tutti_whitelist *list)
{
    free(list->hosts);
    list->hosts = NULL;
    list->count = 0;
}
