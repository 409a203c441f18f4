#include "cli/units.h"

#include "cli/args.h"

#include <ctype.h>
#include <err.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

typedef struct unit {
    const char *name;
    double value;
} unit;

/* Takes the first of the units that the text starts with off it, in any case. NAN if none. */
static double take_unit(const char **text, const unit *units)
{
    for (; units->name; units++) {
        if (strncasecmp(*text, units->name, strlen(units->name)) == 0) {
            *text += strlen(units->name);
            return units->value;
        }
    }
    return NAN;
}

static double take_number(const char **text)
{
    char *end;
    const double number = strtod(*text, &end);
    const bool is_there = end != *text;

    *text = end + strspn(end, BLANKS);
    return is_there ? number : NAN;
}

static bool is_blank(const char *text)
{
    return !text[strspn(text, BLANKS)];
}

double cli_parse_time(const char *what, const char *text)
{
    static const unit units[] = {
        {"ns", 1e-9}, {"us", 1e-6}, {"\u00b5s", 1e-6}, {"\u03bcs", 1e-6}, {"ms", 1e-3},
        {"s", 1},     {0},
    };
    const char *rest = text;
    const double number = take_number(&rest);
    const double seconds = number == 0 && !*rest ? 0 : number * take_unit(&rest, units);

    if (!(seconds >= 0 && seconds <= 10) || !is_blank(rest))
        errx(CLI_EXIT_USAGE,
             "%s has \"%s\", but takes times of up to 10s with their unit, such as 500ns, 10us or "
             "1.5ms",
             what, text);
    return seconds;
}

/* In bytes. A b is a bit and a B a byte. But "gb" may be either, from someone who writes no
 * capitals. */
static double take_bit_or_byte(const char **text, bool has_capitals)
{
    static const unit words[] = {{"bits", 0.125}, {"bit", 0.125}, {"bytes", 1}, {"byte", 1}, {0}};
    const double word = take_unit(text, words);

    if (!isnan(word))
        return word;
    const bool is_bit = **text == 'b' && (has_capitals || strncmp(*text, "bps", 3) == 0);
    if (!is_bit && **text != 'B')
        return NAN;
    ++*text;
    return is_bit ? 0.125 : 1;
}

double cli_parse_rate(const char *what, const char *text)
{
    static const unit prefixes[] = {
        {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"K", 1e3},
        {"M", 1e6},     {"G", 1e9},     {"T", 1e12},    {"", 1},        {0},
    };
    static const unit endings[] = {{"/s", 1}, {"ps", 1}, {"", 1}, {0}};
    const char *rest = text;
    double rate = take_number(&rest);
    const bool has_capitals = isupper((unsigned char)*rest);

    rate *= take_unit(&rest, prefixes);
    rate *= take_bit_or_byte(&rest, has_capitals);
    rate *= take_unit(&rest, endings);
    if (isnan(rate) || !is_blank(rest))
        errx(CLI_EXIT_USAGE,
             "%s has \"%s\", but takes rates that tell bits from bytes, such as 25Gbit, 100Gb/s or "
             "12.5GB/s",
             what, text);
    if (rate < 1e6 / 8 || rate > 1e14 / 8)
        errx(CLI_EXIT_USAGE, "%s has \"%s\", but takes rates from 1Mbit to 100Tbit", what, text);
    return rate;
}
