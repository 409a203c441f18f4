/* reading.h - takes a name apart, and knows all older and irregular spellings.
 *
 *     [[ENGINE] OPERATOR] [MANNER] FAMILY [VARIANT] ... [Mem2Mem]
 *
 * Whether there is such an algorithm is for names.h to find out.
 */
#ifndef TUTTI_SELECT_READING_H
#define TUTTI_SELECT_READING_H

#include "select/pattern.h"
#include "select/spelling.h"

/* In place of an operator. */
enum { TUTTI_ANY_OPERATOR = -1, TUTTI_POINT_TO_POINT = -2 };

typedef struct tutti_name {
    tutti_pattern pattern;
    int op; /* the name of an executor has one */
} tutti_name;

/* If this fails, `understood` is the length of the longest start of the word that made sense. */
bool tutti_read_name(const tutti_registry *registry, const char *word, tutti_name *name,
                     size_t *understood);

/* The family for which the word is another name, or else the word. */
const char *tutti_usual_spelling(const char *word);

/* Calls `visit` with each part of which a name may be made. */
void tutti_visit_parts(const tutti_registry *registry, void (*visit)(void *, const char *),
                       void *context);

#endif
