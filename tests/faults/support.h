/* support.h - what the tests of faults share. Time limits are only there to end a hang. */
#ifndef FAULTS_SUPPORT_H
#define FAULTS_SUPPORT_H

#include "../hccl/harness/job.h"

/* Sums each rank's `value`. */
HcclResult sum(HcclComm comm, int32_t value, int32_t *total);
void expect_sum(HcclComm comm, int32_t value, int32_t wanted);

/* Calls AllReduce until that fails. */
HcclResult sum_until_failure(HcclComm comm);

/* Makes no call, and returns once the communicator has stopped. */
HcclResult await_failure(HcclComm comm);

_Noreturn void die(void);
void pause_for(double seconds);

/* Only for a test in a network of its own. */
void set_interface(const char *name, bool is_up);

/* "rank 2 (host alpha, pid 4711)". It lasts until the next call. */
const char *name_of(int id, uint64_t pid);

#define expect_said(text) expect_result(0, 0, text, HERE, "the latest failure")

#endif
