/* error.h - failures, each with a message that gives cause and cure.
 *
 * A failure is reported once, where it is understood; callers only pass its code up. The message
 * is kept per thread. Work that fails on one thread for another's sake carries a tutti_failure.
 */
#ifndef TUTTI_BASE_ERROR_H
#define TUTTI_BASE_ERROR_H

#include "base/log.h"

#include <hccl/hccl_types.h>

typedef HcclResult tutti_status;
#define TUTTI_OK HCCL_SUCCESS

enum { TUTTI_MESSAGE_BYTES = 1024 };

typedef struct tutti_failure {
    tutti_status status;
    char message[TUTTI_MESSAGE_BYTES];
} tutti_failure;

/* Makes this the thread's latest message. The first also logs it. */
void tutti_report(const char *format, ...) TUTTI_PRINTF(1) __attribute__((cold));
void tutti_report_quietly(const char *format, ...) TUTTI_PRINTF(1) __attribute__((cold));

/* Report and evaluate to `code`. Macros, so that compilers and analysers see what is returned.
 * The quiet one is for callers that may go on without what failed, and say so themselves. */
#define tutti_fail(code, ...) (tutti_report(__VA_ARGS__), (code))
#define tutti_fail_quietly(code, ...) (tutti_report_quietly(__VA_ARGS__), (code))

#define tutti_fail_memory(what) \
    tutti_fail(HCCL_E_OOM, "no memory for %s; free some, or raise the process's limit", what)

/* For a system call that has just failed. `action` completes "cannot ...". */
#define tutti_fail_system(action) (tutti_report_errno(action), HCCL_E_SYSCALL)
void tutti_report_errno(const char *action) __attribute__((cold));

const char *tutti_error_message(void);

/* Keeps `status` with the thread's latest message; and makes a kept one the latest again. */
void tutti_failure_keep(tutti_failure *failure, tutti_status status);
tutti_status tutti_failure_raise(const tutti_failure *failure);

/* What the program last heard of must outlive failures that the library gets over by itself. */
typedef struct tutti_saved_message {
    char text[TUTTI_MESSAGE_BYTES];
} tutti_saved_message;

tutti_saved_message tutti_message_save(void);
void tutti_message_restore(const tutti_saved_message *saved);

#endif
