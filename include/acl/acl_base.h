/* acl_base.h - handles and error codes of the ACL runtime. */
#ifndef TUTTI_ACL_BASE_H
#define TUTTI_ACL_BASE_H

#include "error_codes/rt_error_codes.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ACL_SUCCESS or an ACL_ERROR_ code. After a failure, aclGetRecentErrMsg gives cause and cure. */
typedef int aclError;

/* Any thread may use a handle. One that was destroyed or never created is refused. */
typedef void *aclrtStream;
typedef void *aclrtEvent;
typedef void *aclrtNotify;
typedef void *aclrtDrvMemHandle;
typedef void *aclrtContext;
typedef void *aclmdlRI;     /* a graph */
typedef void *aclrtTaskGrp; /* no function takes one */

/* The bits of an IEEE half-precision number. */
typedef uint16_t aclFloat16;

#define ACL_SUCCESS 0
#define ACL_ERROR_NONE 0

/* Mistakes of the caller. */
#define ACL_ERROR_INVALID_PARAM 100000
#define ACL_ERROR_UNINITIALIZE 100001
#define ACL_ERROR_REPEAT_INITIALIZE 100002
#define ACL_ERROR_INVALID_FILE 100003
#define ACL_ERROR_PARSE_FILE 100006
#define ACL_ERROR_REPEAT_SUBSCRIBE 100033
#define ACL_ERROR_STREAM_NOT_SUBSCRIBE 100034
#define ACL_ERROR_THREAD_NOT_SUBSCRIBE 100035
#define ACL_ERROR_WAIT_CALLBACK_TIMEOUT 100036
#define ACL_ERROR_REPEAT_FINALIZE 100037
#define ACL_ERROR_STREAM_CAPTURE_CONFLICT 107032

/* Resources and internal failures. */
#define ACL_ERROR_BAD_ALLOC 200000
#define ACL_ERROR_API_NOT_SUPPORT 200001
#define ACL_ERROR_INVALID_DEVICE 200002
#define ACL_ERROR_MEMORY_ADDRESS_UNALIGNED 200003
#define ACL_ERROR_RESOURCE_NOT_MATCH 200004
#define ACL_ERROR_INVALID_RESOURCE_HANDLE 200005
#define ACL_ERROR_FEATURE_UNSUPPORTED 200006
#define ACL_ERROR_STORAGE_OVER_LIMIT 300000
#define ACL_ERROR_INTERNAL_ERROR 500000
#define ACL_ERROR_FAILURE 500001
#define ACL_ERROR_RT_FAILURE 500003
#define ACL_ERROR_DRV_FAILURE 500004

/* TUTTI_SOC_NAME, by default "Tutti". NULL if a setting is malformed. */
const char *aclrtGetSocName(void);

#ifdef __cplusplus
}
#endif

#endif
