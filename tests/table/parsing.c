/* What a rank table means, however it was saved, and what is said of a wrong one. */
#include "../tap.h"
#include "base/array.h"
#include "comm/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Tables are written with ' for ". */
static const char servers[] =
    "{'status':'completed','version':'1.2','server_count':'3','server_list':["
    "{'server_id':'a','host_ip':'127.0.0.1','device':["
    "{'rank_id':'0','device_id':'0','device_ip':'127.0.1.1','host_port':'2000'},"
    "{'rank_id':'2','device_id':'1','host_port':'2001','device_port':'9'}]},\n"
    "{'server_id':'b','device':[{'rank_id':'1','device_id':'0','device_ip':'::1'}]},\n"
    "{'server_id':'7','device':[{'rank_id':'3','device_id':'5','device_ip':'127.0.3.1'}]}],"
    "'super_pod_list':[{'super_pod_id':'p','server_list':[{'server_id':'a'},{'server_id':'b'}]},"
    "{'super_pod_id':'q','server_list':[{'server_id':'7'}]}]}";

static const char levels[] =
    "{'version':'2.0','rank_count':3,'rank_list':["
    "{'rank_id':2,'local_id':1,'device_id':1,'level_list':["
    "{'net_layer':0,'net_instance_id':'a','net_type':'TOPO_FILE_DESC','rank_addr_list':["
    "{'addr_type':'IPV4','addr':'127.0.0.3','ports':['d2h']}]},"
    "{'net_layer':3,'net_instance_id':'p','net_type':'CLOS','rank_addr_list':["
    "{'addr_type':'IPV4','addr':'127.0.9.9','ports':['0/1']}]}]},"
    "{'rank_id':0,'local_id':0,'device_id':0,'host_port':2000,'level_list':["
    "{'net_instance_id':'p','net_layer':3,'rank_addr_list':[{'addr_type':'IPV6','addr':'::1'}]},"
    "{'net_layer':0,'net_instance_id':'a','rank_addr_list':["
    "{'addr_type':'IPV4','addr':'127.0.8.8'}]}]},"
    "{'rank_id':1,'local_id':0,'device_id':0,'level_list':["
    "{'net_layer':0,'net_instance_id':'b','rank_addr_list':["
    "{'addr_type':'EID','addr':'00'},{'addr_type':'IPV4','addr':'127.0.0.2'}]}]}]}";

/* A table with the first `old` replaced. */
typedef struct edit {
    const char *table, *old, *new, *result;
} edit;

static void requote(char *text)
{
    while ((text = strchr(text, '\'')))
        *text = '"';
}

static tutti_status parse(edit e, tutti_table *table)
{
    const char *at = strstr(e.table, e.old);
    char text[2000];

    if (!at)
        abort();
    snprintf(text, sizeof text, "%.*s%s%s", (int)(at - e.table), e.table, e.new,
             at + strlen(e.old));
    requote(text);
    return tutti_table_parse("t.json", text, strlen(text), table);
}

/* Each rank as device@address, and then its instance at each layer. */
static void describe(const tutti_table *table, FILE *out)
{
    tutti_place places[4];
    tutti_topology topology;

    for (int rank = 0; rank < table->size; rank++)
        places[rank] = table->ranks[rank].place;
    tutti_topology_make(places, table->size, &topology);
    for (int rank = 0; rank < table->size; rank++) {
        fprintf(out, "%d@%s/", table->ranks[rank].device,
                tutti_ip_in_words(&table->ranks[rank].address).text);
        for (int layer = 0; layer < topology.layers; layer++)
            fprintf(out, "%d", tutti_instances_at(&topology, layer)[rank]);
        fputc(' ', out);
    }
    tutti_topology_free(&topology);
}

static void test_meaning(edit e, const char *promise)
{
    char words[TUTTI_MESSAGE_BYTES];
    FILE *out = fmemopen(words, sizeof words, "w");
    tutti_table table;

    if (parse(e, &table) == TUTTI_OK) {
        describe(&table, out);
        tutti_table_free(&table);
    } else {
        fputs(tutti_error_message(), out);
    }
    fclose(out);
    tap_contains(words, e.result, "%s", promise);
}

static void test_meanings(void)
{
    test_meaning((edit){servers, "", "",
                        "0@127.0.0.1:2000/000 0@::1/100 1@127.0.0.1:2001/000 5@127.0.3.1/210 "},
                 "1.2 gives hosts and pods, and a host_ip beats a device_ip");
    test_meaning((edit){servers, "1.2", "1.0", "0@::1/10 1@127.0.0.1:2001/00 5@127.0.3.1/20 "},
                 "1.0 has no pods");
    test_meaning((edit){servers, "'super_pod_list':",
                        "'super_pod_list':[{'super_pod_id':'b','server_list':[{'server_id':'a'}]}],"
                        "'unused':",
                        "0@::1/10 1@127.0.0.1:2001/00 5@127.0.3.1/20 "},
                 "servers that no pod lists are not a pod together");
    test_meaning((edit){levels, "", "", "0@[::1]:2000/00 0@127.0.0.2/10 1@127.0.0.3/00 "},
                 "2.0 takes a host NIC's address, or else one of the outermost layer");
}

static uint64_t hash_of(edit e)
{
    tutti_table table;

    if (parse(e, &table) != TUTTI_OK || table.dialling.status != TUTTI_OK) {
        tap_note("%s", tutti_error_message());
        return 0;
    }
    const uint64_t hash = tutti_table_hash(&table, table.size);
    tutti_table_free(&table);
    return hash;
}

static void test_hashes(void)
{
    static const edit alike[] = {
        {servers, "", "\xEF\xBB\xBF", "a byte-order mark"},
        {servers, "\n", "\r\n\t ", "CRLF"},
        {servers, "'1.2'", "1.2", "a version without quotes"},
        {servers, "'rank_id':'2'", "'rank_id':2", "a number without quotes"},
        {servers, "'rank_id':'2'", "'rank_id':2.0", "a number with a point"},
        {servers, "'2001'", "' 02001 '", "a padded number"},
        {servers, "'server_id':'7'", "'server_id':7", "an id without quotes"},
        {servers, "'server_id':'a'", "'server_id':'\\u0061'", "an escaped id"},
        {servers, "'rank_id':'1','device_id':'0'", "'device_id':'0','rank_id':'1'", "other order"},
        {servers, "{", "{'note':[{},99999999999999999999999],", "an unknown key"},
        {servers, "'completed'", "'Completed'", "a capital"},
        {servers, "'completed'", "' completed '", "spaces around a word"},
        {servers, "'server_id':'a'", "'server_id':'a '", "a space after a name"},
        {servers, "'status':'completed',", "", "no status"},
        {servers, "'server_count':'3',", "", "no server_count"},
        {servers, "'::1'", "' 0:0::1 , ::2'", "a list of addresses"},
        {servers, "'::1'", "'::1','host_port':null", "a null"},
        {servers, "'server_id':'b',", "'server_id':'b','host_ip':'',", "an empty host_ip"},
        {levels, "'2.0'", "2", "a version without a point"},
        {levels, "'rank_count':3", "'rank_count':'3'", "a count in quotes"},
        {levels, "'IPV6'", "'IPv6'", "a type in the manual's spelling"},
    };
    static const edit different[] = {
        {servers, "2001", "2002", "port"},
        {servers, "::1", "::2", "address"},
        {servers, "'5'", "'6'", "device"},
        {servers, ",{'server_id':'b'}]", "]", "pod"},
    };

    for (const edit *e = alike; e < alike + TUTTI_COUNT(alike); e++)
        tap_ok(hash_of(*e) && hash_of(*e) == hash_of((edit){e->table, "", "", ""}),
               "the table is the same with %s", e->result);
    for (const edit *e = different; e < different + TUTTI_COUNT(different); e++)
        tap_ok(hash_of(*e) && hash_of(*e) != hash_of((edit){e->table, "", "", ""}),
               "it is not with another %s", e->result);
}

#define NINE "\xC3\xA9-345678\xE2\x82\xAC"

static const edit wrong[] = {
    {"", "", "", "t.json is empty"},
    {"[1]", "", "", "t.json: the content is a list of 1, but must be an object with 'version'"},
    {servers, "'::1'}", "'::1',}", "t.json, line 2, column 77: "},
    {servers, "\n", "\n// a note\n", "no comment"},
    {servers, "'b',", "'b','server_id':'c',", "duplicate object key"},
    {servers, "'b'", "'\xE9'", "byte 0xe9"},
    {servers, "1.2", "1.1", "version is '1.1', but must be '1.0', '1.2' or '2.0'"},
    {servers, "'version':'1.2'", "'group_list':[]", "rewrite the old group_list"},
    {servers, "completed", "done", "status is 'done', but must be 'completed'"},
    {servers, "'3'", "4", "server_count is 4, but must be 3, the length of server_list"},
    {servers, "server_list", "servers", "server_list is missing, but must be a list of 1 to 65536"},
    {servers, "'device':[{'rank_id':'1'", "'device':[],'x':[{'rank_id':'1'",
     "server_list[1].device is a list of 0, but must be a list of 1 to"},
    {servers, "{'rank_id':'1'", "true,{'rank_id':'1'",
     "server_list[1].device[0] is true, but must be an object"},
    {servers, "'rank_id':'3'", "'rank_id':'4'",
     "server_list[2].device[0].rank_id is '4', but must be a whole number from 0 to 3, as the "
     "table lists 4 ranks"},
    {servers, "'rank_id':'3'", "'rank_id':2",
     "server_list[2].device[0].rank_id is 2, but must be unique in the table, and "
     "server_list[0].device[1].rank_id is the same"},
    {servers, "'rank_id':'3'", "'rank_id':2.5", "rank_id is 2.5, but"},
    {servers, "'rank_id':'3'", "'rank_id':-1", "rank_id is -1, but"},
    {servers, "'rank_id':'3'", "'rank_id':'4294967299'", "rank_id is '4294967299', but"},
    {servers, "'rank_id':'3'", "'rank_id':'%s\\n\\u001b'", "rank_id is '%s\\n\\u001B', but"},
    {servers, "'rank_id':'3',", "", "rank_id is missing, but"},
    {servers, "'5'", "{}", "device_id is an object, but must be a whole number from 0 to 65535"},
    {servers, "'device_id':'1'", "'device_id':0", "device_id is 0, but must be unique within its"},
    {servers, "2001", "65536", "host_port is '65536', but must be a whole number from 1 to 65535"},
    {servers, "2001", "2000", "device[1].host_port is '2000', but must be unique within its"},
    {servers, "'9'", "0", "device_port is 0, but must be a whole number from 1 to 65535"},
    {servers, "'b'", "'a'", "server_list[1].server_id is 'a', but must be unique"},
    {servers, "'b'", "''", "server_id is '', but must be a name of 1 to 64 characters"},
    {servers, "'b'", "1e20", "server_id is 1e+20, but must be a name"},
    {servers, "'b'", "'" NINE NINE NINE NINE NINE NINE NINE NINE "'",
     "\xC3\xA9-345678'..., but must be a name"},
    {servers, "'q'", "'p'", "super_pod_list[1].super_pod_id is 'p', but must be unique"},
    {servers, "{'server_id':'7'}", "{'server_id':'z'}",
     "super_pod_list[1].server_list[0].server_id is 'z', but must be a server_id of the table"},
    {servers, "{'server_id':'7'}", "{'server_id':'a'}", "must be unique among the pods"},
    {levels, "'rank_count':3", "'rank_count':2", "rank_count is 2, but must be 3"},
    {levels, "'rank_count':3,", "", "rank_count is missing, but must be 3"},
    {levels, "'rank_id':1", "'rank_id':0", "rank_list[2].rank_id is 0, but must be unique"},
    {levels, "'local_id':1", "'local_id':0", "rank_list[1].local_id is 0, but must be unique"},
    {levels, "level_list", "levels", "rank_list[0].level_list is missing, but must be a list"},
    {levels, "'net_layer':3", "'net_layer':8", "net_layer is 8, but must be a whole number from 0"},
    {levels, "'net_layer':3", "'net_layer':0", "level_list[1].net_layer is 0, but must be unique"},
    {levels, "'net_layer':0", "'net_layer':1", "must have an entry with net_layer 0"},
    {levels, "'p'", "'q'",
     "rank_list[1].level_list[0].net_instance_id is 'p', but must be 'q', as for rank 2"},
    {levels, "'net_layer':3", "'net_layer':2",
     "rank_list[1].level_list is a list of 2, but must have net_layer 2, as rank 2 has"},
    {levels, "'b'", "null", "net_instance_id is null, but must be a name of 1 to 1024"},
    {levels, "CLOS", "RING", "net_type is 'RING', but must be 'TOPO_FILE_DESC' or 'CLOS'"},
    {levels, "EID", "MAC", "rank_list[2].level_list[0].rank_addr_list[0].addr_type is 'MAC'"},
};

static const edit undialable[] = {
    {servers, "127.0.0.1", "node1", "server_list[0].host_ip is 'node1', but must be the IPv4 or"},
    {servers, "127.0.0.1", "127.0.0.1:80", "host_ip is '127.0.0.1:80'"},
    {servers, "127.0.0.1", "127.0.0.1 5", "host_ip is '127.0.0.1 5'"},
    {servers, "127.0.3.1", "0.0.0.0", "server_list[2].device[0].device_ip is '0.0.0.0'"},
    {servers, "127.0.3.1", "224.0.0.1", "device_ip is '224.0.0.1'"},
    {servers, "::1", "::", "device_ip is '::'"},
    {servers, "::1", "fe80::1", "device_ip is 'fe80::1'"},
    {servers, ",'device_ip':'::1'", "", "device_ip is missing, but must be"},
    {servers, "'::1'", "'127.0.0.1','host_port':2000", "must be unique at its address"},
    {levels, "127.0.0.2", "127.0.0.256", "rank_addr_list[1].addr is '127.0.0.256', but"},
    {levels, "'IPV4','addr':'127.0.0.2'", "'EID'", "must hold an address of type IPV4 or IPV6"},
};

static void test_message(bool is_refused, const char *message, const char *wanted, const char *verb)
{
    char text[300];

    snprintf(text, sizeof text, "%s", wanted);
    requote(text);
    tap_contains(is_refused ? message : "", text, "%s: %s", verb, text);
}

static void test_refusals(void)
{
    tutti_table table;

    for (const edit *e = wrong; e < wrong + TUTTI_COUNT(wrong); e++) {
        const bool is_refused = parse(*e, &table) == HCCL_E_PARA;
        test_message(is_refused, tutti_error_message(), e->result, "refused");
    }
    for (const edit *e = undialable; e < undialable + TUTTI_COUNT(undialable); e++) {
        table = (tutti_table){0};
        const bool is_noted = parse(*e, &table) == TUTTI_OK && table.dialling.status == HCCL_E_PARA;
        test_message(is_noted, table.dialling.message, e->result, "not for dialling");
        tutti_table_free(&table);
    }
}

static void test_wide(const char *text, const char *kind)
{
    tutti_table table;
    const bool is_refused = tutti_table_parse("t.json", text, 4, &table) == HCCL_E_PARA;

    test_message(is_refused, tutti_error_message(), "t.json is in UTF-16", kind);
}

static tutti_status parse_servers_of(int first, int second)
{
    char *text;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    tutti_table table;

    fputs("{'version':1,'server_list':[{'server_id':'a','device':[", out);
    for (int rank = 0; rank < first + second; rank++) {
        if (rank)
            fputs(rank == first ? "]},{'server_id':'b','device':[" : ",", out);
        fprintf(out, "{'rank_id':%d,'device_id':%d}", rank, rank);
    }
    fputs("]}]}", out);
    fclose(out);
    requote(text);
    const tutti_status status = tutti_table_parse("t.json", text, bytes, &table);
    if (status == TUTTI_OK)
        tutti_table_free(&table);
    free(text);
    return status;
}

int main(void)
{
    test_meanings();
    test_hashes();
    test_refusals();
    test_wide("\xFF\xFE{\0", "little-endian");
    test_wide("\0{\0}", "big-endian with no mark");
    tap_is(parse_servers_of(65535, 1), TUTTI_OK, "a table may have 65,536 ranks");
    tap_is(parse_servers_of(65535, 2), HCCL_E_PARA, "but no more");
    tap_contains(tutti_error_message(), "at most 65536 devices", "and the limit is named");
    return tap_done();
}
