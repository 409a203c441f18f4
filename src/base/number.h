/* number.h - whole numbers, as people type them. */
#ifndef TUTTI_BASE_NUMBER_H
#define TUTTI_BASE_NUMBER_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Reads a decimal number in [least, most], with blanks allowed around it. */
static inline bool tutti_parse_int(const char *text, int least, int most, int *value)
{
    char *end;
    const long long number = strtoll(text, &end, 10);

    if (end == text || end[strspn(end, " \t\n\v\f\r")] || number < least || number > most)
        return false;
    *value = (int)number;
    return true;
}

#endif
