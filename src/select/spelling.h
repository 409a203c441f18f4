/* spelling.h - compares names as people type them: in any case, with or without _ and -. */
#ifndef TUTTI_SELECT_SPELLING_H
#define TUTTI_SELECT_SPELLING_H

#include <stdbool.h>
#include <stddef.h>

enum { TUTTI_WORD_BYTES = 256 }; /* for any word that can be a name */

/* What follows the name, or NULL if the text does not start with it. */
const char *tutti_after(const char *text, const char *name);

bool tutti_is_spelt(const char *word, const char *name);

/* How many letters must be changed, added, dropped or swapped with the next, to make the name of
 * the first `length` of the text. Both are shorter than TUTTI_WORD_BYTES. */
size_t tutti_typos(const char *text, size_t length, const char *name);

/* Finds the name that is most like a word. Set the word, and zero the rest. */
typedef struct tutti_guess {
    const char *word;
    char closest[TUTTI_WORD_BYTES];
    size_t typos;
} tutti_guess;

void tutti_guess_try(tutti_guess *guess, const char *name);

#endif
