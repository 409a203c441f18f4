/* Every asccomm_ call, between two ranks. */
#include "resources.h"

#include <hcomm/asccomm_primitives.h>

/* Each rank's HCCL buffer. */
typedef struct shared {
    int32_t written, summed, notified, both, batched, offered;
} shared;

typedef struct end {
    ThreadHandle t;
    ChannelHandle c;
    shared *own, *far;
} end;

static const AsccommDataType int32 = ASCCOMM_DATA_TYPE_INT32;
static const int32_t five = 5;

static end open_end(const rank *self)
{
    end e = {.t = acquire(self, COMM_ENGINE_AICPU_TS)};
    HcclChannelDesc desc;
    uint64_t bytes;

    expect_success(HcclGetHcclBuffer(self->comm, (void **)&e.own, &bytes));
    *e.own =
        (shared){.written = 1, .summed = 2, .notified = 3, .both = 4, .offered = 10 + self->id};
    expect_success(HcclChannelDescInit(&desc, 1));
    desc.remoteRank = 1 - self->id;
    desc.channelProtocol = COMM_PROTOCOL_HCCS;
    desc.notifyNum = 3;
    expect_success(HcclChannelAcquire(self->comm, COMM_ENGINE_AICPU_TS, &desc, 1, &e.c));
    expect_success(HcclChannelGetHcclBuffer(self->comm, e.c, (void **)&e.far, &bytes));
    return e;
}

static void on_a_channel(rank *self)
{
    const end e = open_end(self);
    const AsccommBatchTransferDesc transfer = {
        ASCCOMM_TRANSFER_TYPE_WRITE, .transferInfo.write = {4, &e.far->batched, (void *)&five}};
    int32_t read = 0, product = 3;

    expect_success(asccomm_write_on_thread(e.t, e.c, &e.far->written, &five, 4));
    expect_success(asccomm_write_reduce_on_thread(e.t, e.c, &e.far->summed, &five, 1, int32,
                                                  ASCCOMM_REDUCE_SUM));
    expect_success(asccomm_write_with_notify_on_thread(e.t, e.c, &e.far->notified, &five, 4, 0));
    expect_success(asccomm_write_reduce_with_notify_on_thread(e.t, e.c, &e.far->both, &five, 1,
                                                              int32, ASCCOMM_REDUCE_PROD, 1));
    expect_success(asccomm_batch_transfer_on_thread(e.t, e.c, &transfer, 1));
    expect_success(asccomm_channel_fence_on_thread(e.t, e.c));
    expect_success(asccomm_read_on_thread(e.t, e.c, &read, &e.far->offered, 4));
    expect_success(asccomm_read_reduce_on_thread(e.t, e.c, &product, &e.far->offered, 1, int32,
                                                 ASCCOMM_REDUCE_PROD));
    expect_success(asccomm_channel_drain_on_thread(e.t, e.c));
    expect_success(asccomm_channel_notify_record_on_thread(e.t, e.c, 2));
    expect_success(asccomm_channel_notify_wait_on_thread(e.t, e.c, 0, 60));
    expect_success(asccomm_channel_notify_wait_on_thread(e.t, e.c, 1, 60));
    expect_success(asccomm_channel_notify_wait_on_thread_with_default_timeout(e.t, e.c, 2));
    expect_success(HcommThreadJoin(e.t, 60));

    expect(memcmp(e.own, &(shared){5, 7, 5, 20, 5, 10 + self->id}, sizeof(shared)) == 0);
    expect(read == 11 - self->id && product == 3 * read);
}

static void within_a_rank(rank *self)
{
    const ThreadHandle first = acquire(self, COMM_ENGINE_AICPU_TS),
                       second = acquire(self, COMM_ENGINE_CPU_TS);
    aclrtNotify notify;
    uint32_t id;
    int32_t value = 0;

    expect_success(aclrtCreateNotify(&notify, 0));
    expect_success(aclrtGetNotifyId(notify, &id));
    expect_failure(asccomm_set_notify_wait_timeout(-1), ASCCOMM_E_PARA, "timeOut");
    expect_failure(asccomm_thread_res_acquire_timeout(-1), ASCCOMM_E_PARA, "timeOut");
    expect_failure(asccomm_local_copy_on_thread(0, &value, &five, 4), ASCCOMM_E_PTR, "thread");

    expect_success(asccomm_batch_mode_start("both"));
    expect_success(asccomm_aclrt_notify_wait_on_thread(second, id, 60));
    expect_success(asccomm_thread_notify_wait_on_thread(second, 0, 60));
    expect_success(asccomm_thread_notify_wait_on_thread_with_default_timeout(second, 1));
    expect_success(
        asccomm_local_reduce_on_thread(second, &value, &five, 1, int32, ASCCOMM_REDUCE_PROD));
    expect_success(asccomm_local_copy_on_thread(first, &value, &five, 4));
    expect_success(asccomm_aclrt_notify_record_on_thread(first, id));
    expect_success(asccomm_thread_notify_record_on_thread(first, second, 0));
    expect_success(asccomm_thread_notify_record_on_thread(first, second, 1));
    expect_success(asccomm_batch_mode_end("both"));
    expect_success(aclrtSynchronizeStream(stream_of(self, second)));
    expect(value == 25);
}

void test_asccomm(void)
{
    test_job((job){within_a_rank, .size = 1}, "the asccomm names work within a rank");
    test_job((job){on_a_channel, .size = 2}, "and on a channel");
}
