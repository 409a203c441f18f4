#include "select/scanner.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { EXCERPT_BYTES = 24 };

static int past_blanks(const char *text, int at)
{
    return at + (int)strspn(text + at, " \t\n\v\f\r");
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '-';
}

static bool is_printable(char c)
{
    return c >= ' ' && c <= '~';
}

void tutti_scan(tutti_scanner *s)
{
    int length = 0;

    s->previous_end = s->to;
    s->from = past_blanks(s->text, s->to);
    s->token = s->text[s->from];
    s->to = s->from + (s->token != '\0');
    for (int at = s->from; is_letter(s->text[at]);) {
        if (length < TUTTI_WORD_BYTES)
            s->word[length++] = s->text[at];
        s->token = TUTTI_A_WORD;
        s->to = at + 1;
        at = s->joins_words ? past_blanks(s->text, s->to) : s->to;
    }
    s->word[length] = '\0';
}

bool tutti_scan_past(tutti_scanner *s, char token)
{
    if (s->token != token)
        return false;
    tutti_scan(s);
    return true;
}

char tutti_peek(const tutti_scanner *s)
{
    tutti_scanner ahead = *s;

    tutti_scan(&ahead);
    return ahead.token;
}

tutti_status tutti_blame(const tutti_scanner *s, const char *format, ...)
{
    const char *rest = s->text + s->from;
    char fault[TUTTI_MESSAGE_BYTES];
    int shown = 0;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(fault, sizeof fault, format, arguments);
    va_end(arguments);
    while (shown < EXCERPT_BYTES && is_printable(rest[shown]))
        shown++;
    if (!shown)
        return tutti_fail_quietly(HCCL_E_PARA, "column %d%s: %s", s->from + 1,
                                  *rest ? "" : ", at the end", fault);
    return tutti_fail_quietly(HCCL_E_PARA, "column %d, at \"%.*s%s\": %s", s->from + 1, shown, rest,
                              rest[shown] ? "..." : "", fault);
}

/* What is pasted from a manual or passed through a file often brings along what cannot be seen. */
tutti_status tutti_expected(const tutti_scanner *s, const char *what)
{
    if (s->token == '"' || s->token == '\'')
        return tutti_blame(s, "a quotation mark has become part of the value; leave it out");
    if (s->token && !is_printable(s->token))
        return tutti_blame(s, "byte 0x%02X is not printable ASCII; type %s there by hand",
                           (unsigned char)s->token, what);
    return tutti_blame(s, "expected %s", what);
}
