/* field.h - the values of a JSON file, each with the path by which a message names it.
 *
 * The first refusal is kept and later ones are dropped. A refused value reads as a harmless one,
 * so a reader goes on and looks at the failure when it is done. Nothing else of the library is
 * called, so that a plugin can be built with field.c.
 */
#ifndef TUTTI_BASE_FIELD_H
#define TUTTI_BASE_FIELD_H

#include "base/error.h"

#include <jansson.h>
#include <stdbool.h>

typedef struct tutti_document {
    const char *kind, *file; /* a kind is "rank table" */
    json_t *claims;          /* what must be unique, each with the path of the field that has it */
} tutti_document;

/* The caller releases what this returns. If that is NULL, `failure` says why. */
json_t *tutti_document_decode(const tutti_document *document, const char *text, size_t bytes,
                              tutti_failure *failure);

typedef struct tutti_field {
    const tutti_document *document;
    tutti_failure *failure;
    const json_t *value; /* NULL if it is missing */
    char path[96];
} tutti_field;

enum { TUTTI_LABEL_MOST_CHARACTERS = 1024 };

/* A name, which may have been written as a number. Spaces around it do not count. */
typedef struct tutti_label {
    char text[4 * TUTTI_LABEL_MOST_CHARACTERS + 1];
} tutti_label;

typedef struct tutti_value_words {
    char text[512];
} tutti_value_words;

/* `value` may be NULL. */
tutti_value_words tutti_value_in_words(const json_t *value);

/* Of a long path, the end, so that a message has room for the rest. */
const char *tutti_file_in_words(const char *file);

static inline bool tutti_field_has_failed(const tutti_field *field)
{
    return field->failure->status != TUTTI_OK;
}

/* `expected` completes "PATH is VALUE, but must ...". */
void tutti_field_refuse(const tutti_field *field, const char *expected, ...) TUTTI_PRINTF(2);
void tutti_field_run_out_of_memory(const tutti_field *field);

/* Refuses `object` if it is none. */
tutti_field tutti_field_member(const tutti_field *object, const char *key);
tutti_field tutti_field_item(const tutti_field *list, int index);

/* False if it is missing, null or "". */
bool tutti_field_is_given(const tutti_field *field);
bool tutti_field_says(const tutti_field *field, const char *word); /* in any case, maybe padded */

int tutti_field_length(const tutti_field *list, int least, int most);

/* Numbers may be in quotes. The first refuses nothing. */
bool tutti_field_is_number(const tutti_field *field, int least, int most, int *number);
int tutti_field_number(const tutti_field *field, int least, int most);

tutti_label tutti_field_label(const tutti_field *field, int most_characters);

/* Refuses the field if another has claimed the same. `thing` says what that is among all of the
 * document; `scope` completes "must be unique ...". */
void tutti_field_claim(const tutti_field *field, const char *scope, const char *thing, ...)
    TUTTI_PRINTF(3);

/* The length of the mark that some editors put before UTF-8, or 0 if the text has none. */
size_t tutti_byte_order_mark_bytes(const char *text, size_t bytes);

#endif
