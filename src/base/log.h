/* log.h - lines on stderr, up to the level of TUTTI_LOG. Any thread may log. */
#ifndef TUTTI_BASE_LOG_H
#define TUTTI_BASE_LOG_H

#include <stdbool.h>

#define TUTTI_PRINTF(index) __attribute__((format(printf, index, (index) + 1)))

typedef enum tutti_log_level {
    TUTTI_LOG_OFF,
    TUTTI_LOG_ERROR,
    TUTTI_LOG_WARN,
    TUTTI_LOG_INFO,
    TUTTI_LOG_DEBUG
} tutti_log_level;

/* Indexed by level, and ended by NULL. */
extern const char *const tutti_log_level_names[];

void tutti_log_set_level(tutti_log_level level);

/* On whose behalf a thread works. */
typedef struct tutti_speaker {
    int rank;
    const char *comm; /* NULL while it is being made */
} tutti_speaker;

/* The thread's lines name this speaker, or none, from now on. Returns the one before. */
const tutti_speaker *tutti_log_speak_as(const tutti_speaker *next);

/* Writes one line. Control characters, as in a name that a user gave, come out as '?'. */
void tutti_log(tutti_log_level level, const char *format, ...) TUTTI_PRINTF(2);
void tutti_log_info(const char *format, ...) TUTTI_PRINTF(1); /* for plugins */

/* What HCCL_DEBUG_CONFIG and HCCL_ENTRY_LOG_ENABLE ask for, at any level but `off`. */
typedef enum tutti_log_topic {
    TUTTI_TOPIC_ALG = 1,
    TUTTI_TOPIC_TASK = 2,
    TUTTI_TOPIC_RESOURCE = 4,
    TUTTI_TOPIC_ENTRY = 8
} tutti_log_topic;

void tutti_log_set_topics(int topics);
bool tutti_log_wants(int topics); /* any of them */
void tutti_log_about(tutti_log_topic topic, const char *format, ...) TUTTI_PRINTF(2);

/* Whether these are the words of the latest error that any thread has written. */
bool tutti_log_has_shown(const char *error);

/* Warns, unless this process has done so in the same words before. */
void tutti_warn_once(const char *format, ...) TUTTI_PRINTF(1);

#endif
