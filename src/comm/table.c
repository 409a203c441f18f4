/* From a file to JSON, and on to the reader of its version. */
#include "comm/table.h"

#include "base/hash.h"
#include "comm/table_schema.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define PAUSE (100 * TUTTI_MILLISECOND)

#define refuse_file(file, format, ...) \
    tutti_fail_quietly(HCCL_E_PARA, "rank table %s" format, tutti_file_in_words(file), __VA_ARGS__)

/* JSON begins with ASCII, which has a zero byte in a wide encoding. */
static bool is_wide(const char *text, size_t bytes)
{
    return memchr(text, '\0', bytes < 4 ? bytes : 4) != NULL;
}

static tutti_status decode(const char *file, const char *text, size_t bytes, json_t **json)
{
    const size_t mark = sizeof BYTE_ORDER_MARK - 1;
    const size_t skipped = bytes >= mark && memcmp(text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
    json_error_t error;

    if (bytes == skipped)
        return refuse_file(file, " is empty, but must hold %s", "a JSON object");
    if (is_wide(text, bytes))
        return refuse_file(file, " is in UTF-16 or is no text; save it as %s", "UTF-8");

    /* As reals, so that no number under an unknown key is too large. */
    *json = json_loadb(text + skipped, bytes - skipped,
                       JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error);
    if (*json)
        return TUTTI_OK;
    if (error.line < 0) /* every fault of the text has a line */
        return tutti_fail_memory("a rank table");
    return refuse_file(file,
                       ", line %d, column %d: %s; it must be JSON in UTF-8, with no comment, no "
                       "comma before a closing bracket, and no key twice in one object",
                       error.line, error.column, error.text);
}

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
    json_t *json;
    const tutti_status status = decode(file, text, bytes, &json);
    if (status != TUTTI_OK)
        return status;

    const tutti_document document = {.file = file, .claims = json_object()};
    tutti_failure failure = {0};
    *table = (tutti_table){0};
    read_root(&(tutti_field){.document = &document, .failure = &failure, .value = json}, table);
    json_decref(document.claims);
    json_decref(json);
    if (failure.status == TUTTI_OK)
        return TUTTI_OK;
    tutti_table_free(table);
    return tutti_fail_quietly(failure.status, "%s", failure.message);
}

static tutti_status refuse_unreadable(const char *file)
{
    return refuse_file(file,
                       " cannot be read: %s; give the path of a file that every rank can read",
                       strerror(errno));
}

static tutti_status read_open_file(const char *file, int fd, tutti_table *table)
{
    struct stat about;

    if (fstat(fd, &about) != 0)
        return refuse_unreadable(file);
    if (!S_ISREG(about.st_mode))
        return refuse_file(file, " is %s, but must be a regular file",
                           S_ISDIR(about.st_mode) ? "a folder" : "a pipe or a device");
    if (about.st_size > (off_t)TUTTI_TABLE_MOST_MIB << 20)
        return refuse_file(file, " has %lld bytes, but must have at most %d MiB",
                           (long long)about.st_size, TUTTI_TABLE_MOST_MIB);

    char *text = malloc((size_t)about.st_size + 1);
    if (!text)
        return tutti_fail_memory("a rank table");
    const ssize_t bytes = read(fd, text, (size_t)about.st_size);
    const tutti_status status =
        bytes < 0 ? refuse_unreadable(file) : tutti_table_parse(file, text, (size_t)bytes, table);
    free(text);
    return status;
}

static tutti_status read_file(const char *file, tutti_table *table)
{
    const int fd = open(file, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe would block */
    if (fd < 0)
        return refuse_unreadable(file);

    const tutti_status status = read_open_file(file, fd, table);
    close(fd);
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
    free(table->ranks);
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
