#include "base/field.h"

#include "base/number.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_FILE_BYTES = 300, MOST_VALUE_BYTES = 70 };

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define SPACES " \t\r\n"

/* Up to here a double holds every whole number. */
#define LARGEST_EXACT 9007199254740991.0

_Static_assert(MOST_VALUE_BYTES * sizeof "\\u0000" < sizeof(tutti_value_words), "escapes fit");

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

const char *tutti_file_in_words(const char *file)
{
    const size_t length = strlen(file);
    const char *end = length > MOST_FILE_BYTES ? file + length - MOST_FILE_BYTES : file;

    while (continues_character(*end))
        end++;
    return end;
}

/* As JSON, so that no character of a user's text can pass for part of the message. */
static tutti_value_words quote(const char *text)
{
    tutti_value_words words = {""};
    size_t kept = strnlen(text, MOST_VALUE_BYTES);

    while (continues_character(text[kept]))
        kept--;
    json_t *start = json_stringn(text, kept);
    const size_t used = json_dumpb(start, words.text, sizeof words.text, JSON_ENCODE_ANY);
    snprintf(words.text + used, sizeof words.text - used, "%s", text[kept] ? "..." : "");
    json_decref(start);
    return words;
}

tutti_value_words tutti_value_in_words(const json_t *value)
{
    tutti_value_words words = {"missing"};

    if (json_is_object(value))
        snprintf(words.text, sizeof words.text, "an object");
    else if (json_is_array(value))
        snprintf(words.text, sizeof words.text, "a list of %zu", json_array_size(value));
    else if (json_is_number(value))
        snprintf(words.text, sizeof words.text, "%.15g", json_number_value(value));
    else if (json_is_string(value))
        words = quote(json_string_value(value));
    else if (value)
        words.text[json_dumpb(value, words.text, sizeof words.text, JSON_ENCODE_ANY)] = '\0';
    return words;
}

static void fail(const tutti_document *document, tutti_failure *failure, tutti_status status,
                 const char *format, ...) TUTTI_PRINTF(4);

/* The message starts with the document's name. */
static void fail(const tutti_document *document, tutti_failure *failure, tutti_status status,
                 const char *format, ...)
{
    const int used = snprintf(failure->message, TUTTI_MESSAGE_BYTES, "%s %s", document->kind,
                              tutti_file_in_words(document->file));
    va_list arguments;

    failure->status = status;
    va_start(arguments, format);
    vsnprintf(failure->message + used, (size_t)(TUTTI_MESSAGE_BYTES - used), format, arguments);
    va_end(arguments);
}

void tutti_field_refuse(const tutti_field *field, const char *expected, ...)
{
    char words[TUTTI_MESSAGE_BYTES];
    va_list arguments;

    if (tutti_field_has_failed(field))
        return;
    va_start(arguments, expected);
    vsnprintf(words, sizeof words, expected, arguments);
    va_end(arguments);
    fail(field->document, field->failure, HCCL_E_PARA, ": %s is %s, but must %s",
         *field->path ? field->path : "the content", tutti_value_in_words(field->value).text,
         words);
}

void tutti_field_run_out_of_memory(const tutti_field *field)
{
    fail(field->document, field->failure, HCCL_E_OOM,
         ": there is no memory for it; free some, or raise the process's limit");
}

/* JSON begins with ASCII, which has a zero byte in a wide encoding. */
static bool is_wide(const char *text, size_t bytes)
{
    return memchr(text, '\0', bytes < 4 ? bytes : 4) != NULL;
}

size_t tutti_byte_order_mark_bytes(const char *text, size_t bytes)
{
    const size_t mark = sizeof BYTE_ORDER_MARK - 1;
    return bytes >= mark && memcmp(text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
}

json_t *tutti_document_decode(const tutti_document *document, const char *text, size_t bytes,
                              tutti_failure *failure)
{
    const size_t skipped = tutti_byte_order_mark_bytes(text, bytes);
    json_error_t error;

    /* As reals, so that no number under an unknown key is too large. */
    json_t *json = json_loadb(text + skipped, bytes - skipped,
                              JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error);
    if (json)
        return json;

    if (bytes == skipped)
        fail(document, failure, HCCL_E_PARA, " is empty, but must hold a JSON object");
    else if (is_wide(text, bytes))
        fail(document, failure, HCCL_E_PARA, " is in UTF-16 or is no text; save it as UTF-8");
    else if (error.line < 0) /* every fault of the text has a line */
        tutti_field_run_out_of_memory(&(tutti_field){.document = document, .failure = failure});
    else
        fail(document, failure, HCCL_E_PARA,
             ", line %d, column %d: %s; it must be JSON in UTF-8, with no comment, no comma before "
             "a closing bracket, and no key twice in one object",
             error.line, error.column, error.text);
    return NULL;
}

static tutti_field descend(const tutti_field *parent, const json_t *value, const char *step, ...)
    TUTTI_PRINTF(3);

static tutti_field descend(const tutti_field *parent, const json_t *value, const char *step, ...)
{
    tutti_field child = *parent;
    const size_t used = strlen(child.path);
    va_list arguments;

    child.value = value;
    va_start(arguments, step);
    vsnprintf(child.path + used, sizeof child.path - used, step, arguments);
    va_end(arguments);
    return child;
}

tutti_field tutti_field_member(const tutti_field *object, const char *key)
{
    if (!json_is_object(object->value))
        tutti_field_refuse(object, "be an object with \"%s\"", key);
    return descend(object, json_object_get(object->value, key), "%s%s", *object->path ? "." : "",
                   key);
}

tutti_field tutti_field_item(const tutti_field *list, int index)
{
    return descend(list, json_array_get(list->value, (size_t)index), "[%d]", index);
}

bool tutti_field_is_given(const tutti_field *field)
{
    return field->value && !json_is_null(field->value) && !tutti_field_says(field, "");
}

/* Moves past leading spaces, and returns the length without trailing ones. */
static size_t trim(const char **text)
{
    *text += strspn(*text, SPACES);
    size_t length = strlen(*text);

    while (length > 0 && strchr(SPACES, (*text)[length - 1]))
        length--;
    return length;
}

bool tutti_field_says(const tutti_field *field, const char *word)
{
    const char *text = json_string_value(field->value);
    return text && trim(&text) == strlen(word) && strncasecmp(text, word, strlen(word)) == 0;
}

int tutti_field_length(const tutti_field *list, int least, int most)
{
    const size_t length = json_array_size(list->value);

    if (json_is_array(list->value) && length >= (size_t)least && length <= (size_t)most)
        return (int)length;
    tutti_field_refuse(list, "be a list of %d to %d entries", least, most);
    return 0;
}

static bool is_whole(const json_t *value, double least, double most)
{
    const double number = json_number_value(value);

    return json_is_number(value) && number >= least && number <= most &&
           number == (double)(int64_t)number;
}

bool tutti_field_is_number(const tutti_field *field, int least, int most, int *number)
{
    if (json_is_string(field->value))
        return tutti_parse_int(json_string_value(field->value), least, most, number);
    if (!is_whole(field->value, least, most))
        return false;
    *number = (int)json_number_value(field->value);
    return true;
}

int tutti_field_number(const tutti_field *field, int least, int most)
{
    int number;

    if (tutti_field_is_number(field, least, most, &number))
        return number;
    tutti_field_refuse(field, "be a whole number from %d to %d", least, most);
    return least;
}

static size_t count_characters(const char *text, size_t bytes)
{
    size_t count = 0;

    for (size_t i = 0; i < bytes; i++)
        count += !continues_character(text[i]);
    return count;
}

tutti_label tutti_field_label(const tutti_field *field, int most_characters)
{
    const char *text = json_string_value(field->value);
    const size_t bytes = text ? trim(&text) : 0;
    tutti_label label = {""};

    if (bytes && count_characters(text, bytes) <= (size_t)most_characters)
        memcpy(label.text, text, bytes);
    else if (is_whole(field->value, -LARGEST_EXACT, LARGEST_EXACT))
        snprintf(label.text, sizeof label.text, "%.0f", json_number_value(field->value));
    else
        tutti_field_refuse(field, "be a name of 1 to %d characters, in quotes", most_characters);
    return label;
}

void tutti_field_claim(const tutti_field *field, const char *scope, const char *thing, ...)
{
    json_t *claims = field->document->claims;
    char key[sizeof(tutti_label) + 64];
    va_list arguments;

    va_start(arguments, thing);
    vsnprintf(key, sizeof key, thing, arguments);
    va_end(arguments);

    const char *owner = json_string_value(json_object_get(claims, key));
    if (owner)
        tutti_field_refuse(field, "be unique %s, and %s is the same", scope, owner);
    else if (json_object_set_new(claims, key, json_string(field->path)) != 0)
        tutti_field_run_out_of_memory(field);
}
