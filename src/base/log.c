#include "base/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

const char *const tutti_log_level_names[] = {"off", "error", "warn", "info", "debug", NULL};

static _Atomic tutti_log_level threshold = TUTTI_LOG_WARN;

void tutti_log_set_level(tutti_log_level level)
{
    atomic_store(&threshold, level);
}

void tutti_log(tutti_log_level level, const char *format, ...)
{
    if (level > atomic_load(&threshold))
        return;

    char text[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);

    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
    fprintf(stderr, "tutti[%d] %s: %s\n", getpid(), tutti_log_level_names[level], text);
}
