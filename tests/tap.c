#include "tap.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static int tests, failures;

static void print_line(const char *format, va_list args)
{
    vprintf(format, args);
    putchar('\n');
    fflush(stdout); /* or a forked rank would print it again */
}

static void report(bool held, const char *promise, va_list args)
{
    failures += !held;
    printf("%sok %d - ", held ? "" : "not ", ++tests);
    print_line(promise, args);
}

bool tap_ok(bool held, const char *promise, ...)
{
    va_list args;
    va_start(args, promise);
    report(held, promise, args);
    va_end(args);
    return held;
}

bool tap_is(long long got, long long want, const char *promise, ...)
{
    va_list args;
    va_start(args, promise);
    report(got == want, promise, args);
    va_end(args);
    if (got != want)
        tap_note("got %lld, wanted %lld", got, want);
    return got == want;
}

bool tap_contains(const char *text, const char *part, const char *promise, ...)
{
    const bool found = text && strstr(text, part);
    va_list args;
    va_start(args, promise);
    report(found, promise, args);
    va_end(args);
    if (!found)
        tap_note("\"%s\" is not in \"%s\"", part, text ? text : "(null)");
    return found;
}

void tap_skip(const char *promise, const char *reason)
{
    tap_ok(true, "%s # SKIP %s", promise, reason);
}

void tap_note(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fputs("# ", stdout);
    print_line(format, args);
    va_end(args);
}

int tap_done(void)
{
    printf("1..%d\n", tests);
    return failures != 0;
}
