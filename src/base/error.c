#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char latest[TUTTI_MESSAGE_BYTES];

static void remember(const char *format, va_list args)
{
    char message[sizeof latest]; /* an argument may be the previous message */
    vsnprintf(message, sizeof message, format, args);
    memcpy(latest, message, strlen(message) + 1);
}

void tutti_report(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    remember(format, args);
    va_end(args);
    tutti_log(TUTTI_LOG_ERROR, "%s", latest);
}

void tutti_report_quietly(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    remember(format, args);
    va_end(args);
}

static const char *cure(int error)
{
    switch (error) {
    case EMFILE:
    case ENFILE:
    case ETOOMANYREFS:
        return "; close some files, or raise the limit with ulimit -n";
    case ENOMEM:
    case ENOSPC:
        return "; free some memory, or raise the process's limit";
    case EFBIG:
        return "; shared memory counts as a file, so raise the limit with ulimit -f";
    default:
        return "";
    }
}

void tutti_report_errno(const char *action)
{
    const int error = errno;
    tutti_report("cannot %s: %m%s", action, cure(error));
}

const char *tutti_error_message(void)
{
    return latest;
}

void tutti_failure_keep(tutti_failure *failure, tutti_status status)
{
    failure->status = status;
    memcpy(failure->message, latest, sizeof latest);
}

tutti_status tutti_failure_raise(const tutti_failure *failure)
{
    return tutti_fail_quietly(failure->status, "%s", failure->message);
}

tutti_saved_message tutti_message_save(void)
{
    tutti_saved_message saved;
    memcpy(saved.text, latest, sizeof latest);
    return saved;
}

void tutti_message_restore(const tutti_saved_message *saved)
{
    memcpy(latest, saved->text, sizeof latest);
}
