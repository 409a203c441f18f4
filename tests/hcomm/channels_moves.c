/* Every primitive, on every engine and kind of memory. Both ranks do the same to each other. */
#include "../hccl/harness/numbers.h"
#include "channels.h"

enum { DATA, OTHER, GUARD = 64 };

typedef struct trial {
    end end;
    char *local;
    size_t bytes;        /* of this round */
    unsigned own, peers; /* seeds */
} trial;

static void signal_and_wait(const end *e, uint32_t index)
{
    expect_success(HcommChannelNotifyRecordOnThread(e->thread, e->channel, index));
    expect_success(HcommChannelNotifyWaitOnThreadWithDefaultTimeout(e->thread, e->channel, index));
    settle(e);
}

static void await_data(const end *e)
{
    expect_success(HcommChannelNotifyWaitOnThread(e->thread, e->channel, DATA, PATIENCE));
    settle(e);
}

/* Fills what is to be sent, and clears where it is to land. That is one byte into the sink. */
static void prepare(trial *t, char *source, char *sink)
{
    meet();
    t->own += 2;
    t->peers += 2;
    memset(sink, 0, t->bytes + GUARD);
    fill(source, t->bytes + GUARD, t->own);
    meet();
}

static void expect_landed(const trial *t, const char *sink)
{
    expect(!sink[0] && is_filled(sink + 1, t->bytes, t->peers));
    expect(is_zero(sink + 1 + t->bytes, GUARD - 1));
}

static void copy(trial *t)
{
    const end *e = &t->end;

    prepare(t, t->local, e->own);
    expect_success(HcommWriteOnThread(e->thread, e->channel, e->peers + 1, t->local, t->bytes));
    signal_and_wait(e, DATA);
    expect_landed(t, e->own);

    prepare(t, t->local, e->own);
    expect_success(HcommWriteWithNotifyOnThread(e->thread, e->channel, e->peers + 1, t->local,
                                                t->bytes, DATA));
    await_data(e);
    expect_landed(t, e->own);

    /* The record tells the peer that its memory has been read, so it may spoil that. */
    prepare(t, e->own, t->local);
    expect_success(HcommReadOnThread(e->thread, e->channel, t->local + 1, e->peers, t->bytes));
    signal_and_wait(e, OTHER);
    memset(e->own, 0, t->bytes);
    expect_landed(t, t->local);
}

static void copy_without_blocking(trial *t, bool names_thread)
{
    const end *e = &t->end;
    const ChannelHandle c = e->channel;

    prepare(t, t->local, e->own);
    expect_success(names_thread ? HcommWriteNbiOnThread(0, c, e->peers + 1, t->local, t->bytes)
                                : HcommWriteNbi(c, e->peers + 1, t->local, t->bytes));
    expect_success(names_thread ? HcommChannelDrainOnThread(0, c) : HcommChannelFence(c));
    meet();
    expect_landed(t, e->own);

    prepare(t, t->local, e->own);
    expect_success(
        names_thread ? HcommWriteWithNotifyNbiOnThread(0, c, e->peers + 1, t->local, t->bytes, DATA)
                     : HcommWriteWithNotifyNbi(c, e->peers + 1, t->local, t->bytes, DATA));
    expect_success(HcommChannelNotifyWait(c, DATA, PATIENCE));
    expect_landed(t, e->own);
    expect_success(HcommChannelFenceOnThread(0, c));

    prepare(t, e->own, t->local);
    expect_success(names_thread ? HcommReadNbiOnThread(0, c, t->local + 1, e->peers, t->bytes)
                                : HcommReadNbi(c, t->local + 1, e->peers, t->bytes));
    expect_success(HcommChannelNotifyRecord(c, OTHER));
    expect_success(HcommChannelNotifyWait(c, OTHER, PATIENCE));
    memset(e->own, 0, t->bytes);
    expect_success(HcommChannelFence(c));
    expect_landed(t, t->local);
}

static void expect_series(const int32_t *values, size_t count, int32_t step)
{
    for (size_t i = 0; i < count; i++)
        expect(values[i] == (int32_t)i * step);
    expect(values[count] == (int32_t)count);
}

static void reduce(trial *t)
{
    const end *e = &t->end;
    const size_t count = t->bytes / sizeof(int32_t);
    int32_t *local = (int32_t *)t->local, *own = (int32_t *)e->own;

    meet();
    for (size_t i = 0; i <= count; i++)
        own[i] = local[i] = (int32_t)i;
    meet();
    expect_success(HcommWriteReduceOnThread(e->thread, e->channel, e->peers, local, count,
                                            HCOMM_DATA_TYPE_INT32, HCOMM_REDUCE_SUM));
    expect_success(HcommWriteReduceWithNotifyOnThread(e->thread, e->channel, e->peers, local, count,
                                                      HCOMM_DATA_TYPE_INT32, HCOMM_REDUCE_SUM,
                                                      DATA));
    await_data(e);
    expect_series(own, count, 3);
    expect_success(HcommReadReduceOnThread(e->thread, e->channel, local, e->peers, count,
                                           HCOMM_DATA_TYPE_INT32, HCOMM_REDUCE_SUM));
    signal_and_wait(e, OTHER);
    expect_series(local, count, 4);
}

/* Each step works on the result of the one before, so another order gives another number. */
static void run_batch(const end *e)
{
    int32_t five = 5, three = 3, seven = 7, forty = 40, got = 0, sum = 100,
            *own = (int32_t *)e->own;
    int32_t *peers = (int32_t *)e->peers;
    const HcommDataType type = HCOMM_DATA_TYPE_INT32;
    const HcommBatchTransferDesc descs[] = {
        {HCOMM_TRANSFER_TYPE_WRITE, .transferInfo.write = {4, peers, &five}},
        {HCOMM_TRANSFER_TYPE_WRITE_REDUCE,
         .transferInfo.reduce = {1, peers, &three, HCOMM_REDUCE_PROD, type}},
        {HCOMM_TRANSFER_TYPE_READ, .transferInfo.read = {4, &got, peers}},
        {HCOMM_TRANSFER_TYPE_WRITE_REDUCE_WITH_NOTIFY,
         .transferInfo.writeReduceWithNotify = {1, peers, &seven, HCOMM_REDUCE_SUM, type, 1}},
        {HCOMM_TRANSFER_TYPE_READ_REDUCE,
         .transferInfo.reduce = {1, &sum, peers, HCOMM_REDUCE_SUM, type}},
        {HCOMM_TRANSFER_TYPE_WRITE_WITH_NOTIFY,
         .transferInfo.writeWithNotify = {4, peers + 1, &forty, 2}},
        {HCOMM_TRANSFER_TYPE_NOTIFY_RECORD, .transferInfo.notifyRecord = {3}},
    };

    meet();
    expect_success(HcommBatchModeStart("moves"));
    expect_success(HcommBatchTransferOnThread(e->thread, e->channel, descs, LENGTH(descs)));
    for (uint32_t index = 1; index <= 3; index++)
        expect_success(HcommChannelNotifyWaitOnThread(e->thread, e->channel, index, PATIENCE));
    expect_success(HcommBatchModeEnd("moves"));
    settle(e);
    expect(got == 15 && sum == 122 && own[0] == 22 && own[1] == 40);
}

static void move_everything(rank *self)
{
    const CommEngine engine = *(const CommEngine *)self->subject;
    const size_t most = 600 * KIB / shrinkage() + 70001, sizes[] = {1, 177, 4099, most};
    trial t = {.local = malloc(most + GUARD), .own = self->id, .peers = !self->id};

    expect(t.local);
    for (memory_kind kind = HCCL_BUFFER; kind <= PLAIN_MEMORY; kind++) {
        t.end = open_end(self->comm, !self->id, engine, kind, most + GUARD);
        for (size_t i = 0; i < LENGTH(sizes); i++) {
            t.bytes = sizes[i];
            doing("%zu bytes in memory of kind %d", t.bytes, kind);
            copy(&t);
            reduce(&t);
            for (int form = 0; form < 2 && engine == COMM_ENGINE_CPU; form++)
                copy_without_blocking(&t, form);
        }
        run_batch(&t.end);
        meet();
        free_memory_of(&t.end);
    }
    free(t.local);
}

/* ---- Reductions ---- */

static uint64_t bits_of(const data_type *type, int value)
{
    return type->kind == FLOATING ? encode_float(type, value) : (uint64_t)value;
}

static void reduce_as(const end *e, const data_type *type, HcommReduceOp op)
{
    enum { COUNT = 67 };
    static const int there[] = {1, 3, 2}, here[] = {2, 2, 1}; /* exact in every type */
    static const int results[][3] = {{3, 5, 3}, {2, 6, 2}, {2, 3, 2}, {1, 2, 1}};
    char local[COUNT * sizeof(uint64_t)], *read_from = e->own + KIB;

    doing("%s with operator %d", type->name, op);
    for (size_t i = 0; i < COUNT; i++) {
        store_bits(type, e->own + i * type->bytes, bits_of(type, there[i % 3]));
        store_bits(type, read_from + i * type->bytes, bits_of(type, there[i % 3]));
        store_bits(type, local + i * type->bytes, bits_of(type, here[i % 3]));
    }
    meet();
    expect_success(HcommWriteReduceOnThread(e->thread, e->channel, e->peers, local, COUNT,
                                            (HcommDataType)type->id, op));
    expect_success(HcommReadReduceOnThread(e->thread, e->channel, local, e->peers + KIB, COUNT,
                                           (HcommDataType)type->id, op));
    signal_and_wait(e, DATA);
    for (size_t i = 0; i < COUNT; i++) {
        expect(load_bits(type, e->own + i * type->bytes) == bits_of(type, results[op][i % 3]));
        expect(load_bits(type, local + i * type->bytes) == bits_of(type, results[op][i % 3]));
    }
}

static void reduce_every_type(rank *self)
{
    const end e = open_end(self->comm, !self->id, COMM_ENGINE_CPU_TS, HCCL_BUFFER, 0);

    for (const data_type *type = data_types; type < data_types + TYPE_COUNT; type++)
        for (int op = 0; op <= HCOMM_REDUCE_MIN && type->kind != OPAQUE; op++)
            reduce_as(&e, type, op);
}

static void reduce_into_one_place(rank *self)
{
    enum { ROUNDS = 20, COUNT = 20000 };
    int32_t *values = malloc(COUNT * sizeof *values);
    end e = {0};

    expect(values);
    for (int i = 0; i < COUNT; i++)
        values[i] = self->id * i;
    for (int peer = 0; peer < self->size; peer++)
        if ((peer == 0) != (self->id == 0))
            e = open_end(self->comm, peer, COMM_ENGINE_CPU, HCCL_BUFFER, 0);
    meet();
    for (int round = 0; round < ROUNDS && self->id; round++)
        expect_success(HcommWriteReduceOnThread(0, e.channel, e.peers, values, COUNT,
                                                HCOMM_DATA_TYPE_INT32, HCOMM_REDUCE_SUM));
    expect_success(HcommChannelDrainOnThread(0, e.channel));
    meet();
    for (int i = 0; i < COUNT && self->id == 0; i++)
        expect(e.own && ((int32_t *)e.own)[i] == ROUNDS * (1 + 2 + 3) * i);
    free(values);
}

/* ---- Completion ---- */

/* Rank 1 is in the harness's barrier all the while, which is no call of the library. */
static void serve_without_calls(rank *self)
{
    const size_t bytes = 8 * MIB / shrinkage(); /* more than sockets and slots hold */
    const end e = open_end(self->comm, !self->id, COMM_ENGINE_CPU_TS, PLAIN_MEMORY, 2 * bytes);

    fill(e.own + (self->id ? bytes : 0), bytes, self->id);
    meet();
    if (self->id == 0) {
        expect_success(HcommWriteOnThread(e.thread, e.channel, e.peers, e.own, bytes));
        expect_success(
            HcommReadOnThread(e.thread, e.channel, e.own + bytes, e.peers + bytes, bytes));
        expect_success(HcommChannelDrainOnThread(e.thread, e.channel));
        settle(&e);
    }
    meet();
    expect(is_filled(e.own, bytes, 0) && is_filled(e.own + bytes, bytes, 1));
    free_memory_of(&e);
}

/* A stopped target cannot take a write into plain memory, so that stays unfinished. */
static void tell_fence_from_drain(rank *self)
{
    end e = open_end(self->comm, !self->id, COMM_ENGINE_CPU_TS, PLAIN_MEMORY, KIB);
    const int32_t first = 1, second = 2;
    int32_t after_fence = 0, after_drain = 0;

    expect_success(
        HcclThreadAcquireWithStream(self->comm, COMM_ENGINE_CPU_TS, self->stream, 0, &e.thread));
    const int target = freeze_rank_1(self);
    if (self->id == 0) {
        expect_success(HcommWriteOnThread(e.thread, e.channel, e.peers, &first, sizeof first));
        expect_success(HcommChannelFenceOnThread(e.thread, e.channel));
        expect_success(HcommWriteOnThread(e.thread, e.channel, e.peers, &second, sizeof second));
        expect_success(HcommLocalCopyOnThread(e.thread, &after_fence, &first, sizeof first));
        settle(&e);
        expect(after_fence);

        expect_success(HcommChannelDrainOnThread(e.thread, e.channel));
        expect_success(HcommLocalCopyOnThread(e.thread, &after_drain, &first, sizeof first));
        expect(aclrtSynchronizeStreamWithTimeout(self->stream, 100) ==
               ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
        expect(!after_drain);
        thaw(target);
        settle(&e);
        expect(after_drain);
    }
    meet();
    expect(self->id == 0 || *(int32_t *)e.own == second);
    free_memory_of(&e);
}

static void count_notifies(rank *self)
{
    const end e = open_end(self->comm, !self->id, COMM_ENGINE_CPU, HCCL_BUFFER, 0);
    const int count = 3000 / shrinkage(); /* more than a link takes at once */

    for (int i = 0; i < count; i++)
        expect_success(HcommChannelNotifyRecord(e.channel, (uint32_t)i % 2));
    for (int i = 0; i < count; i++)
        expect_success(HcommChannelNotifyWait(e.channel, (uint32_t)(count - 1 - i) % 2, PATIENCE));
}

static void replay_from_cache(rank *self)
{
    const end e = open_end(self->comm, !self->id, COMM_ENGINE_AICPU_TS, PLAIN_MEMORY, KIB);
    char sources[2][KIB];
    uint64_t bytes = KIB;
    bool is_hit;

    for (unsigned call = 0; call < 2; call++) {
        void *source = sources[call];

        fill(source, KIB, call + 2 * self->id);
        expect_success(HcommAicpuTsTaskCacheLookup("write", &is_hit));
        expect(is_hit == call);
        if (is_hit) {
            expect_success(HcommAicpuTsTaskCacheExecute("write", &source, &bytes, 1));
        } else {
            expect_success(HcommAicpuTsTaskCacheStart("write", &source, &bytes, 1));
            expect_success(
                HcommWriteWithNotifyOnThread(e.thread, e.channel, e.peers, source, KIB, DATA));
            expect_success(HcommAicpuTsTaskCacheEnd("write"));
        }
        await_data(&e);
        expect(is_filled(e.own, KIB, call + 2 * !self->id));
        meet();
    }
    expect_success(HcommAicpuTsTaskCacheClear("write"));
    free_memory_of(&e);
}

void test_moves(void)
{
    static const CommEngine engines[] = {COMM_ENGINE_CPU, COMM_ENGINE_CPU_TS, COMM_ENGINE_AICPU_TS};
    static const char *const promises[] = {
        "every immediate primitive moves the right bytes",
        "every primitive of a CPU thread moves the right bytes",
        "every primitive of an AICPU thread moves the right bytes"};

    for (size_t i = 0; i < LENGTH(engines); i++)
        test_on_transports((job){move_everything, 2, .subject = &engines[i]}, promises[i]);
    test_on_transports((job){move_everything, 2, .threads = true, .subject = engines}, promises[0]);
    test_on_transports((job){reduce_every_type, .size = 2},
                       "every type reduces with every operator");
    test_on_transports((job){reduce_into_one_place, .size = 4},
                       "three ranks reduce into one place at once");
    test_on_transports((job){serve_without_calls, .size = 2},
                       "transfers finish while their target makes no call");
    test_on_processes((job){tell_fence_from_drain, .size = 2},
                      "a Fence lets the thread pass an unfinished write, and a Drain does not");
    test_on_transports((job){count_notifies, .size = 2}, "each record serves one wait");
    test_on_processes((job){replay_from_cache, .size = 2},
                      "the task cache moves a write's source, and not its target");
}
