/* A table's rules: which executor is to run an operator, by size. */
#include "reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RULES = 1000, MOST_NAME_CHARACTERS = 256 };

/* 0 if it is no unit of size. */
static double bytes_in(const char *unit)
{
    static const char *const spellings[][3] = {{"", "B", "bytes"},
                                               {"K", "KB", "KiB"},
                                               {"M", "MB", "MiB"},
                                               {"G", "GB", "GiB"},
                                               {"T", "TB", "TiB"}};

    for (size_t power = 0; power < sizeof spellings / sizeof *spellings; power++)
        for (size_t i = 0; i < sizeof *spellings / sizeof **spellings; i++)
            if (strcasecmp(unit, spellings[power][i]) == 0)
                return (double)(UINT64_C(1) << 10 * power);
    return 0;
}

static uint64_t read_size(const tutti_field *field)
{
    table_quantity size;

    if (table_read_quantity(field, &size) && bytes_in(size.unit) != 0) {
        const double bytes = size.number * bytes_in(size.unit);
        if (bytes >= 0 && bytes < 0x1p64 && (*size.unit || bytes == (double)(uint64_t)bytes))
            return (uint64_t)bytes;
    }
    tutti_field_refuse(field, "be a number of bytes, such as 4096, \"32K\" or \"1.5M\"");
    return 0;
}

static table_rule read_rule(table_reader *reader, const tutti_field *entry)
{
    static const char *const keys[] = {"executor",    "from",        "below",
                                       "measured_at", "measured_us", NULL};
    table_check_keys(reader, entry, keys);

    const tutti_field from = tutti_field_member(entry, "from");
    const tutti_field below = tutti_field_member(entry, "below");
    const tutti_field executor = tutti_field_member(entry, "executor");
    table_rule rule = {tutti_field_is_given(&from) ? read_size(&from) : 0, .last = UINT64_MAX};

    if (tutti_field_is_given(&below)) {
        const uint64_t end = read_size(&below);
        if (end <= rule.from)
            tutti_field_refuse(&below, "be more than \"from\", or be left out for no end");
        rule.last = end - 1;
    }
    rule.executor = strdup(tutti_field_label(&executor, MOST_NAME_CHARACTERS).text);
    if (!rule.executor)
        tutti_field_run_out_of_memory(entry);
    return rule;
}

static void read_list(table_reader *reader, const tutti_field *list, int op, table_rules *rules)
{
    if (!tutti_field_is_given(list))
        return;
    if (rules->of[op]) {
        tutti_field_refuse(list, "be joined with the other list for %s", tutti_operators[op].name);
        return;
    }
    const int count = tutti_field_length(list, 0, MOST_RULES);

    rules->of[op] = calloc((size_t)count + 1, sizeof(table_rule));
    if (!rules->of[op])
        tutti_field_run_out_of_memory(list);
    for (int i = 0; rules->of[op] && i < count; i++) {
        const tutti_field entry = tutti_field_item(list, i);
        rules->of[op][rules->counts[op]++] = read_rule(reader, &entry);
    }
}

/* "all_reduce" is AllReduce too. */
static bool spells(const char *word, const char *name)
{
    for (; *word; word++)
        if (!strchr("_- ", *word) && strncasecmp(word, name++, 1) != 0)
            return false;
    return !*name;
}

static void refuse_operator(const tutti_field *object, const char *key)
{
    json_t *name = json_string(key);
    const tutti_field field = {object->document, object->failure, name, "a key of rules"};
    char names[256] = "";

    for (int op = 0; op < TUTTI_OPERATORS; op++) {
        const size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", op ? ", " : "",
                 tutti_operators[op].name);
    }
    tutti_field_refuse(&field, "be one of %s", names);
    json_decref(name);
}

void table_rules_read(table_reader *reader, const tutti_field *field, table_rules *rules)
{
    const char *key;
    const json_t *value;

    if (!json_is_object(field->value))
        tutti_field_refuse(field,
                           "be an object such as {\"AllReduce\": [{\"executor\": \"Ring\"}]}");
    json_object_foreach((json_t *)field->value, key, value)
    {
        const tutti_field list = tutti_field_member(field, key);
        int op = 0;

        while (op < TUTTI_OPERATORS && !spells(key, tutti_operators[op].name))
            op++;
        if (op < TUTTI_OPERATORS)
            read_list(reader, &list, op, rules);
        else if (json_is_array(value)) /* rules that were meant to count */
            refuse_operator(field, key);
        else
            table_pass_over(reader, field, key);
        if (tutti_field_has_failed(field))
            return;
    }
}

void table_rules_clear(table_rules *rules)
{
    for (int op = 0; op < TUTTI_OPERATORS; op++) {
        for (int i = 0; i < rules->counts[op]; i++)
            free(rules->of[op][i].executor);
        free(rules->of[op]);
    }
    *rules = (table_rules){0};
}

const char *table_rules_find(const table_rules *rules, tutti_operator op, uint64_t bytes)
{
    for (int i = 0; (int)op < TUTTI_OPERATORS && i < rules->counts[op]; i++)
        if (bytes >= rules->of[op][i].from && bytes <= rules->of[op][i].last)
            return rules->of[op][i].executor;
    return NULL;
}
