#include "base/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

const char *const tutti_log_level_names[] = {"off", "error", "warn", "info", "debug", NULL};

enum { NOT_SET = -1 };

static atomic_int threshold = NOT_SET;

/* A call may fail before any has read the settings. */
static int current_threshold(void)
{
    if (threshold != NOT_SET)
        return threshold;

    const char *wanted = getenv("TUTTI_LOG");
    for (int level = 0; wanted && tutti_log_level_names[level]; level++)
        if (strcasecmp(wanted, tutti_log_level_names[level]) == 0)
            return level;
    return TUTTI_LOG_WARN;
}

void tutti_log_set_level(tutti_log_level level)
{
    atomic_store(&threshold, (int)level);
}

static void write_line(tutti_log_level level, const char *format, va_list args)
{
    if ((int)level > current_threshold())
        return;

    char text[2048];
    vsnprintf(text, sizeof text, format, args);
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
    fprintf(stderr, "tutti[%d] %s: %s\n", getpid(), tutti_log_level_names[level], text);
}

void tutti_log(tutti_log_level level, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    write_line(level, format, args);
    va_end(args);
}

void tutti_log_info(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    write_line(TUTTI_LOG_INFO, format, args);
    va_end(args);
}
