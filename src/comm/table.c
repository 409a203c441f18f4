/* From a file to JSON, and on to the reader of its version. */
#include "comm/table.h"

#include "base/file.h"
#include "base/hash.h"
#include "comm/table_schema.h"

#include <stdlib.h>

#define PAUSE (100 * TUTTI_MILLISECOND)

static const tutti_file_kind rank_table = {"rank table", "every rank", TUTTI_TABLE_MOST_MIB};

static bool is_version(const tutti_field *version, const char *text, double number)
{
    return tutti_field_says(version, text) || json_number_value(version->value) == number;
}

static void read_root(const tutti_field *root, tutti_table *table)
{
    const tutti_field version = tutti_field_member(root, "version");
    const tutti_field status = tutti_field_member(root, "status");

    if (tutti_field_is_given(&status) && !tutti_field_says(&status, "completed")) {
        tutti_field_refuse(&status, "be \"completed\"");
        if (tutti_field_says(&status, "initializing"))
            root->failure->status = HCCL_E_AGAIN;
    } else if (is_version(&version, "1.0", 1.0)) {
        tutti_table_read_servers(root, false, table);
    } else if (is_version(&version, "1.2", 1.2)) {
        tutti_table_read_servers(root, true, table);
    } else if (is_version(&version, "2.0", 2.0)) {
        tutti_table_read_levels(root, table);
    } else {
        tutti_field_refuse(&version, "be \"1.0\", \"1.2\" or \"2.0\"%s",
                           json_object_get(root->value, "group_list")
                               ? "; rewrite the old group_list as a server_list"
                               : "");
    }
}

tutti_status tutti_table_parse(const char *file, const char *text, size_t bytes, tutti_table *table)
{
    const tutti_document document = {rank_table.name, file, .claims = json_object()};
    tutti_failure failure = {0};
    json_t *json = tutti_document_decode(&document, text, bytes, &failure);

    *table = (tutti_table){0};
    if (json)
        read_root(&(tutti_field){.document = &document, .failure = &failure, .value = json}, table);
    json_decref(document.claims);
    json_decref(json);
    if (failure.status == TUTTI_OK)
        return TUTTI_OK;
    tutti_table_free(table);
    return tutti_fail_quietly(failure.status, "%s", failure.message);
}

static tutti_status read_file(const char *file, tutti_table *table)
{
    char *text;
    size_t bytes;
    tutti_status status = tutti_file_read(&rank_table, file, &text, &bytes);
    if (status != TUTTI_OK)
        return status;

    status = tutti_table_parse(file, text, bytes, table);
    free(text);
    return status;
}

static tutti_status read_again(const char *file, tutti_table *table)
{
    const struct timespec pause = tutti_timespec(PAUSE);

    nanosleep(&pause, NULL);
    return read_file(file, table);
}

static tutti_status await_completion(const char *file, tutti_time patience, tutti_table *table)
{
    const tutti_time deadline = tutti_deadline(patience);
    tutti_status status = HCCL_E_AGAIN;

    tutti_log(TUTTI_LOG_WARN, "%s; waiting for that", tutti_error_message());
    while (status == HCCL_E_AGAIN && tutti_now() < deadline) {
        status = read_again(file, table);
        if (status == HCCL_E_PARA) /* it may have been half written */
            status = read_again(file, table);
    }
    if (status != HCCL_E_AGAIN)
        return status;
    return tutti_fail_quietly(HCCL_E_TIMEOUT, "%s within HCCL_CONNECT_TIMEOUT (%g s)",
                              tutti_error_message(), tutti_seconds(patience));
}

tutti_status tutti_table_load(const char *file, tutti_time patience, tutti_table *table)
{
    const tutti_saved_message saved = tutti_message_save();
    tutti_status status = read_file(file, table);

    if (status == HCCL_E_AGAIN && patience > 0)
        status = await_completion(file, patience, table);
    if (status == TUTTI_OK)
        tutti_message_restore(&saved);
    return status;
}

void tutti_table_free(tutti_table *table)
{
    free(table->ranks); /* NOLINT(*.Malloc): the analyzer misses that it is NULL the second time */
    table->ranks = NULL;
}

uint64_t tutti_table_hash(const tutti_table *table, int ranks)
{
    uint64_t hash = TUTTI_HASH_START;

    for (const tutti_table_rank *rank = table->ranks; rank < table->ranks + ranks; rank++) {
        hash = tutti_hash(hash, &rank->place, sizeof rank->place);
        hash = tutti_hash(hash, &rank->device, sizeof rank->device);
        hash = tutti_hash(hash, &rank->address, sizeof rank->address);
    }
    return hash;
}
