/* Calls that differ fail every rank with the field and both values, though no packet may show it.
 */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>

enum { ODD_ONE = 2 };

typedef struct mismatch {
    const char *promise, *field, *usual, *odd;
    void (*call)(const rank *self, bool is_odd);
} mismatch;

static int32_t data[MIB];

static void broadcast(const rank *self, uint64_t count, int root)
{
    HcclBroadcast(data, count, HCCL_DATA_TYPE_INT32, (uint32_t)root, self->comm, NULL);
}

static void all_reduce(const rank *self, uint64_t count)
{
    HcclAllReduce(data, data, count, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM, self->comm, NULL);
}

static void two_roots(const rank *self, bool is_odd)
{
    broadcast(self, 1, is_odd ? ODD_ONE : 0);
}

static void no_root(const rank *self, bool is_odd)
{
    broadcast(self, 1, is_odd ? 1 : ODD_ONE);
}

static void distant_counts(const rank *self, bool is_odd)
{
    all_reduce(self, is_odd ? MIB : 3);
}

static void empty_call(const rank *self, bool is_odd)
{
    all_reduce(self, is_odd ? 0 : 3);
}

static void all_only_receive(const rank *self, bool is_odd)
{
    if (is_odd)
        HcclReduce(data, data, 1, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM, ODD_ONE, self->comm, NULL);
    else
        broadcast(self, 1, ODD_ONE);
}

static void other_algorithm(const rank *self, bool is_odd)
{
    expect_success(tutti_comm_set_algorithm(self->comm, is_odd ? "HostAllReduceSoleRing"
                                                               : "HostAllReduceSoleNHR"));
    all_reduce(self, 1000);
}

/* The call that differs has left the recorder by the time that anybody looks. */
static void long_queue(const rank *self, bool is_odd)
{
    HcclBroadcast(data, 1, HCCL_DATA_TYPE_INT32, is_odd ? 1 : ODD_ONE, self->comm, self->stream);
    for (int i = 0; i < 200; i++)
        HcclBarrier(self->comm, self->stream);
    expect(aclrtSynchronizeStream(self->stream) != ACL_SUCCESS);
}

static void disagree(rank *self)
{
    const mismatch *m = self->subject;
    char text[128];

    expect_sum(self->comm, 1, self->size);
    meet();
    m->call(self, self->id == ODD_ONE);
    expect_failure(await_failure(self->comm), HCCL_E_PARA, m->field);
    expect_said("in call 2 ");
    snprintf(text, sizeof text, " %s on rank %d", m->odd, ODD_ONE);
    expect_said(text);
    snprintf(text, sizeof text, " %s on rank ", m->usual);
    expect_said(text);
    meet();
}

int main(void)
{
    static const mismatch mismatches[] = {
        {"two roots that only send", "root", "0", "2", two_roots},
        {"a Broadcast with no root", "root", "2", "1", no_root},
        {"counts that lead to different algorithms", "count", "3", "1048576", distant_counts},
        {"a count of 0 on one rank", "count", "3", "0", empty_call},
        {"operators in which all only receive", "operator", "Broadcast", "Reduce",
         all_only_receive},
        {"forced algorithms that differ", "executor", "HostAllReduceSoleNHR",
         "HostAllReduceSoleRing", other_algorithm},
        {"a mismatch at the head of a long queue", "root", "2", "1", long_queue},
    };

    for (const mismatch *m = mismatches; m < mismatches + LENGTH(mismatches); m++)
        for (int size = 3; size <= 8; size += 5)
            test_job((job){disagree, size, .subject = m}, "all %d ranks hear of %s", size,
                     m->promise);
    return tap_done();
}
