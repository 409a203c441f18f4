/* acl_error.h - failures of ACL calls. Each thread keeps its latest code beside the message. */
#ifndef TUTTI_API_ACL_ERROR_H
#define TUTTI_API_ACL_ERROR_H

#include "base/error.h"

#include <acl/acl.h>

void tutti_acl_keep_code(aclError code) __attribute__((cold));

/* Like tutti_fail. The quiet one is for answers that a correct program may get, as when it polls.
 */
#define tutti_acl_fail(code, ...) (tutti_acl_keep_code(code), tutti_fail(code, __VA_ARGS__))
#define tutti_acl_fail_quietly(code, ...) \
    (tutti_acl_keep_code(code), tutti_fail_quietly(code, __VA_ARGS__))

#define tutti_acl_fail_null(name) \
    tutti_acl_fail(ACL_ERROR_INVALID_PARAM, "%s is NULL; pass a valid address", name)

/* The ACL code for what a lower layer returned, and has reported if it is a failure. */
aclError tutti_acl_result(tutti_status status);

#endif
