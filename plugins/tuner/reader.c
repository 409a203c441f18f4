/* Keys and numbers, as people type them. */
#include "reader.h"

#include <stdio.h>
#include <string.h>

enum { MOST_NOTICES = 5 };

void table_pass_over(table_reader *reader, const tutti_field *object, const char *key)
{
    if (tutti_field_has_failed(object) || strcmp(key, "comment") == 0 ||
        ++reader->unknown_keys > MOST_NOTICES)
        return;

    json_t *name = json_string(key);
    reader->job->log(reader->job, TUTTI_TUNER_WARNING,
                     "tuning table %s: %s has the unknown key %s, which is passed over; check its "
                     "spelling",
                     reader->job->config_file, *object->path ? object->path : "the content",
                     tutti_value_in_words(name).text);
    json_decref(name);
}

void table_check_keys(table_reader *reader, const tutti_field *object, const char *const *known)
{
    const char *key;
    const json_t *value;

    if (!json_is_object(object->value))
        tutti_field_refuse(object, "be an object with \"%s\"", *known);
    json_object_foreach((json_t *)object->value, key, value)
    {
        const char *const *name = known;

        while (*name && strcmp(*name, key) != 0)
            name++;
        if (!*name)
            table_pass_over(reader, object, key);
    }
}

/* Jansson reads the digits, as strtod would heed the program's locale. */
bool table_read_quantity(const tutti_field *field, table_quantity *quantity)
{
    const char *text = json_string_value(field->value);
    char more;

    *quantity = (table_quantity){.number = json_number_value(field->value)};
    if (!text)
        return json_is_number(field->value);

    const size_t digits = strspn(text, " \t0123456789.eE+-");
    json_t *number = json_loadb(text, digits, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    const bool is_read = number && sscanf(text + digits, "%7s %c", quantity->unit, &more) < 2;
    quantity->number = json_number_value(number);
    json_decref(number);
    return is_read;
}
