/* acl_check.h - arguments that many ACL calls take. Each function reports what it refuses. */
#ifndef TUTTI_API_ACL_CHECK_H
#define TUTTI_API_ACL_CHECK_H

#include "api/acl_error.h"
#include "stream/stream.h"

/* NULL stands for the default stream of this thread's device. */
aclError tutti_acl_find_stream(aclrtStream handle, tutti_stream **stream);

/* Reports a handle that is not live. `noun` is "stream", "event" or "notify". */
void tutti_acl_report_handle(const char *noun, const void *handle) __attribute__((cold));
#define tutti_acl_fail_handle(noun, handle) \
    (tutti_acl_report_handle(noun, handle), ACL_ERROR_RT_INVALID_HANDLE)

/* From a timeout in milliseconds, where -1 is no limit. */
aclError tutti_acl_deadline(int32_t milliseconds, tutti_time *deadline);

#endif
