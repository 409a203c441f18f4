/* acl_check.h - arguments that many ACL calls take. Each function reports what it refuses. */
#ifndef TUTTI_API_ACL_CHECK_H
#define TUTTI_API_ACL_CHECK_H

#include "api/acl_error.h"
#include "stream/stream.h"

aclError tutti_acl_check_device(int32_t id);

/* Only TUTTI_PEDANTIC refuses a thread that has no context. */
aclError tutti_acl_check_context(void);

#define tutti_acl_fail_pedantically(code, ...) tutti_acl_fail(code, "TUTTI_PEDANTIC: " __VA_ARGS__)

/* NULL stands for the default stream of this thread's context. */
aclError tutti_acl_find_stream(aclrtStream handle, tutti_stream **stream);

/* For a call that is about to wait for tasks. They might be waiting for the caller. */
aclError tutti_acl_check_waiter(void);

/* Waits for the stream, and gives its first failure since the last time. */
aclError tutti_acl_synchronize(tutti_stream *stream, tutti_time deadline);

aclError tutti_acl_check_not_capturing(const tutti_stream *stream);

/* Reports a handle that is not live. `noun` is "stream", "event" and so on. */
void tutti_acl_report_handle(const char *noun, const void *handle) __attribute__((cold));
#define tutti_acl_fail_handle(noun, handle) \
    (tutti_acl_report_handle(noun, handle), ACL_ERROR_RT_INVALID_HANDLE)

/* From a timeout in milliseconds, where -1 is no limit. */
aclError tutti_acl_deadline(int32_t milliseconds, tutti_time *deadline);

#endif
