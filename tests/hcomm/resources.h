/* resources.h - what the parts of the test of a communicator's resources share. */
#ifndef TESTS_HCOMM_RESOURCES_H
#define TESTS_HCOMM_RESOURCES_H

#include "../hccl/harness/job.h"

#include <hccl/hccl_res.h>
#include <hcomm/hcomm_primitives_expt.h>

static inline ThreadHandle acquire(const rank *self, CommEngine engine)
{
    ThreadHandle thread;
    expect_success(HcclThreadAcquire(self->comm, engine, 1, 2, &thread));
    return thread;
}

static inline aclrtStream stream_of(const rank *self, ThreadHandle thread)
{
    aclrtStream stream;
    expect_success(
        HcclThreadResGetInfo(self->comm, thread, THREAD_RES_TYPE_STREAM, sizeof stream, &stream));
    return stream;
}

static inline bool is_held(aclrtStream stream)
{
    return aclrtSynchronizeStreamWithTimeout(stream, 5) == ACL_ERROR_RT_STREAM_SYNC_TIMEOUT;
}

void test_asccomm(void);
void test_headers(void);
void test_kernels(void);

#endif
