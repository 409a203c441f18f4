#include "base/log.h"

#include "base/array.h"
#include "base/hash.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

const char *const tutti_log_level_names[] = {"off", "error", "warn", "info", "debug", NULL};

enum { NOT_SET = -1, LINE_BYTES = 2048 };

static atomic_int threshold = NOT_SET;
static atomic_int wanted_topics;
static _Atomic uint64_t latest_error; /* a hash of its words */
static _Thread_local const tutti_speaker *speaker;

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

const tutti_speaker *tutti_log_speak_as(const tutti_speaker *next)
{
    const tutti_speaker *before = speaker;

    speaker = next;
    return before;
}

/* In UTC, so that the lines of all hosts sort into one story. */
static int write_heading(char *text, size_t room, tutti_log_level level)
{
    struct timespec now;
    struct tm date;
    char time[32], who[192] = "";

    clock_gettime(CLOCK_REALTIME, &now);
    strftime(time, sizeof time, "%FT%T", gmtime_r(&now.tv_sec, &date));
    if (speaker)
        snprintf(who, sizeof who, speaker->comm ? " rank %d of \"%s\"" : " rank %d", speaker->rank,
                 speaker->comm);
    return snprintf(text, room, "%s.%03ldZ tutti[%d]%s %s: ", time, now.tv_nsec / 1000000, getpid(),
                    who, tutti_log_level_names[level]);
}

static void write_line(tutti_log_level level, const char *format, va_list args)
{
    char text[LINE_BYTES];
    const int used = write_heading(text, sizeof text, level);
    vsnprintf(text + used, sizeof text - (size_t)used, format, args);
    if (level == TUTTI_LOG_ERROR)
        latest_error = tutti_hash_text(TUTTI_HASH_START, text + used);
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
    fprintf(stderr, "%s\n", text);
}

void tutti_log(tutti_log_level level, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if ((int)level <= current_threshold())
        write_line(level, format, args);
    va_end(args);
}

void tutti_log_info(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if (current_threshold() >= TUTTI_LOG_INFO)
        write_line(TUTTI_LOG_INFO, format, args);
    va_end(args);
}

void tutti_log_set_topics(int topics)
{
    wanted_topics = topics;
}

bool tutti_log_wants(int topics)
{
    return (wanted_topics & topics) && current_threshold() != TUTTI_LOG_OFF;
}

void tutti_log_about(tutti_log_topic topic, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if (tutti_log_wants((int)topic))
        write_line(TUTTI_LOG_INFO, format, args);
    va_end(args);
}

bool tutti_log_has_shown(const char *error)
{
    return latest_error == tutti_hash_text(TUTTI_HASH_START, error);
}

static bool is_new(const char *text)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static TUTTI_ARRAY(uint64_t) said;
    const uint64_t hash = tutti_hash_text(TUTTI_HASH_START, text);
    size_t i = 0;

    pthread_mutex_lock(&lock);
    while (i < said.count && said.at[i] != hash)
        i++;
    const bool is_added = i == said.count && tutti_array_push(&said, hash);
    pthread_mutex_unlock(&lock);
    return is_added;
}

void tutti_warn_once(const char *format, ...)
{
    char text[LINE_BYTES];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (is_new(text))
        tutti_log(TUTTI_LOG_WARN, "%s", text);
}
