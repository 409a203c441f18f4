/* hcomm_primitives_expt.h - what upstream calls experimental in the data plane. */
#ifndef HCOMM_PRIMITIVES_EXPT_H_
#define HCOMM_PRIMITIVES_EXPT_H_

#include <hcomm/hcomm_primitives.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Blocks until what was submitted to the thread has run, and returns the first failure of that.
 * The timeout is in seconds, and here 0 only looks. */
int32_t HcommThreadJoin(ThreadHandle thread, uint32_t timeout);

#ifdef __cplusplus
}
#endif

#endif
