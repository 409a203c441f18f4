/* acl.h - the part of the ACL runtime that HCCL programs use, on CPUs. */
#ifndef TUTTI_ACL_H
#define TUTTI_ACL_H

#include "acl_rt.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ACL_MAJOR_VERSION 1
#define ACL_MINOR_VERSION 15
#define ACL_PATCH_VERSION 0

/* Optional. Checks the settings. `configPath` is NULL, empty or a JSON file, of which only
 * {"defaultDevice": {"default_device": "N"}} has an effect: threads that set no device have that
 * one. A repeat gives ACL_ERROR_REPEAT_INITIALIZE, yet adds a reference. */
aclError aclInit(const char *configPath);

/* Drop all references, or one; `refCount` may be NULL. Streams, events and memory stay usable. */
aclError aclFinalize(void);
aclError aclFinalizeReference(uint64_t *refCount);

/* Cause and cure of this thread's latest failure, in ACL or in HCCL; "" if there was none. */
const char *aclGetRecentErrMsg(void);

aclError aclrtGetVersion(int32_t *majorVersion, int32_t *minorVersion, int32_t *patchVersion);

#ifdef __cplusplus
}
#endif

#endif
