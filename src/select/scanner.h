/* scanner.h - cuts an algConfig into words and signs, and points at what is wrong with one.
 *
 * Copy a scanner to look ahead, or to keep a place.
 */
#ifndef TUTTI_SELECT_SCANNER_H
#define TUTTI_SELECT_SCANNER_H

#include "base/error.h"
#include "select/spelling.h"

enum { TUTTI_A_WORD = 'w' };

/* Set the first group of members, and zero the rest. Then scan the first token. */
typedef struct tutti_scanner {
    const char *text;
    bool joins_words; /* blanks count for nothing, even within a word */

    int from, to, previous_end;
    char token;                      /* TUTTI_A_WORD, NUL at the end, or any other byte as it is */
    char word[TUTTI_WORD_BYTES + 1]; /* cut short only where it is too long for a name anyway */
} tutti_scanner;

void tutti_scan(tutti_scanner *s);

/* Scans past the token if it is that one. */
bool tutti_scan_past(tutti_scanner *s, char token);

/* The token after this one. */
char tutti_peek(const tutti_scanner *s);

/* Each reports a quiet HCCL_E_PARA at the token. The arguments may include the latest message. */
tutti_status tutti_blame(const tutti_scanner *s, const char *format, ...) TUTTI_PRINTF(2);
tutti_status tutti_expected(const tutti_scanner *s, const char *what);

#endif
