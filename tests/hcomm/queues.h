/* queues.h - what the parts of the test of HCOMM threads share. */
#ifndef TESTS_HCOMM_QUEUES_H
#define TESTS_HCOMM_QUEUES_H

#include "../acl/gate.h"

#include <hcomm/hcomm_primitives_expt.h>
#include <hcomm/hcomm_res.h>
#include <tutti/tutti.h>

enum { NOTIFIES = 4, PATIENCE = 120 /* seconds, only to end a hang */ };

static inline ThreadHandle new_thread(CommEngine engine)
{
    ThreadHandle thread;
    MUST(HcommThreadAlloc(engine, 1, &(uint32_t){NOTIFIES}, &thread));
    return thread;
}

static inline void free_thread(ThreadHandle thread)
{
    MUST(HcommThreadFree(&thread, 1));
}

static inline aclrtStream stream_of(ThreadHandle thread)
{
    aclrtStream stream;
    MUST(HcommThreadResGetInfo(thread, THREAD_RES_TYPE_STREAM, sizeof stream, &stream));
    return stream;
}

static inline int32_t join(ThreadHandle thread)
{
    return HcommThreadJoin(thread, PATIENCE);
}

static inline bool is_held(ThreadHandle thread)
{
    return aclrtSynchronizeStreamWithTimeout(stream_of(thread), 5) ==
           ACL_ERROR_RT_STREAM_SYNC_TIMEOUT;
}

static inline int32_t add_one(ThreadHandle thread, int32_t *counter)
{
    static const int32_t one = 1;
    return HcommLocalReduceOnThread(thread, counter, &one, 1, HCOMM_DATA_TYPE_INT32,
                                    HCOMM_REDUCE_SUM);
}

/* The message must have `words`. */
static inline void tap_fails(int32_t got, HcclResult wanted, const char *words, const char *promise)
{
    if (!tap_ok(got == (int32_t)wanted && strstr(tutti_last_error(), words), "%s", promise))
        tap_note("got %d, not %d with \"%s\": %s", got, wanted, words, tutti_last_error());
}

void test_ring(void);
void test_task_cache(void);
void test_bad_input(void);

#endif
