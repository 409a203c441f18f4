#include "select/spelling.h"

#include "base/array.h"

#include <stdio.h>
#include <string.h>

/* Not tolower: ranks must read alike whatever their locales. */
static bool are_alike(char a, char b)
{
    return (a >= 'A' && a <= 'Z' ? a - 'A' + 'a' : a) == (b >= 'A' && b <= 'Z' ? b - 'A' + 'a' : b);
}

static const char *past_joiners(const char *text)
{
    while (*text == '_' || *text == '-')
        text++;
    return text;
}

const char *tutti_after(const char *text, const char *name)
{
    for (;; text++, name++) {
        text = past_joiners(text);
        name = past_joiners(name);
        if (!*name)
            return text;
        if (!are_alike(*text, *name))
            return NULL;
    }
}

bool tutti_is_spelt(const char *word, const char *name)
{
    const char *rest = tutti_after(word, name);

    return rest && !*rest;
}

size_t tutti_typos(const char *text, size_t length, const char *name)
{
    const size_t letters = strlen(name);
    size_t rows[3][TUTTI_WORD_BYTES]; /* [i % 3][k]: between i letters of text and k of name */

    for (size_t k = 0; k <= letters; k++)
        rows[0][k] = k;
    for (size_t i = 1; i <= length; i++) {
        const size_t *before = rows[(i + 1) % 3], *last = rows[(i + 2) % 3];
        size_t *row = rows[i % 3];

        row[0] = i;
        for (size_t k = 1; k <= letters; k++) {
            const size_t changed = last[k - 1] + !are_alike(text[i - 1], name[k - 1]);

            row[k] = TUTTI_MIN(changed, TUTTI_MIN(last[k], row[k - 1]) + 1);
            if (i > 1 && k > 1 && are_alike(text[i - 1], name[k - 2]) &&
                are_alike(text[i - 2], name[k - 1]))
                row[k] = TUTTI_MIN(row[k], before[k - 2] + 1);
        }
    }
    return rows[length % 3][letters];
}

void tutti_guess_try(tutti_guess *guess, const char *name)
{
    const size_t length = strnlen(guess->word, TUTTI_WORD_BYTES - 1), letters = strlen(name);

    if (*guess->closest && TUTTI_MAX(length, letters) - TUTTI_MIN(length, letters) >= guess->typos)
        return;
    const size_t typos = tutti_typos(guess->word, length, name);
    if (*guess->closest && typos >= guess->typos)
        return;
    guess->typos = typos;
    snprintf(guess->closest, sizeof guess->closest, "%s", name);
}
