/* The client and its two servers. */
#include "support.h"

#include "../hccl/harness/executors.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static const HcclCMDType commands[] = {HCCL_CMD_ALLREDUCE, HCCL_CMD_ALLGATHER,
                                       HCCL_CMD_REDUCE_SCATTER, HCCL_CMD_ALLTOALL,
                                       HCCL_CMD_ALLTOALLV};

static int engine_of(const rank *self)
{
    return *(const int *)self->subject;
}

static void run_shapes(rank *self, void *context, HcclCMDType command)
{
    const bool can_share = command != HCCL_CMD_ALLTOALL && command != HCCL_CMD_ALLTOALLV;
    const series shapes[] = {
        {command, 1, .turns = 1},
        {command, 300, .turns = 1, .gap = self->id % 2}, /* only some ranks have a stride */
        {command, 7, .turns = 5, .gap = 3},
        {command, 1001, .turns = 3, .in_place = can_share},
        {command, 20011, .turns = 2, .gap = self->id},
    };

    for (size_t i = 0; i < LENGTH(shapes); i++) {
        doing("shape %zu of command %d", i, command);
        run_series(self, context, shapes[i]);
    }
}

static void run_operators(rank *self)
{
    for (size_t i = 0; i < LENGTH(commands); i++) {
        void *context = context_for(self, engine_of(self), commands[i]);

        run_shapes(self, context, commands[i]);
        expect(starts_with(tutti_mc2_last_algorithm(context), name_of_engine(engine_of(self))));
    }
}

/* Plain calls have no strides, so no other test gives them to an algorithm. */
static void run_algorithms(rank *self)
{
    static const int served[] = {ALL_GATHER, REDUCE_SCATTER, ALL_TO_ALL};

    for (size_t i = 0; i < LENGTH(served); i++) {
        for (const executor *e = NULL;
             next_algorithm(&self->common_dice, &operations[served[i]], &e);) {
            char name[sizeof e->name + 8] = "Aicpu";

            strncat(name, strstr(e->name, e->operation->name), sizeof e->name);
            doing("%s", name);
            void *context = context_of(self, tiling_for(TUTTI_MC2_AICPU, commands[i + 1], name));
            run_series(self, context, (series){commands[i + 1], 1500, 2, .gap = 5});
        }
    }
}

static void release_turn_by_turn(rank *self)
{
    void *context = context_for(self, engine_of(self), HCCL_CMD_ALLGATHER);
    series s = open_series(self, (series){HCCL_CMD_ALLGATHER, 100, .turns = 3});
    const tutti_mc2_handle handle = prepare(context, &s);

    for (int32_t turn = 0; turn < 3; turn++) {
        usleep(15000); /* a server that ran ahead would send the filler */
        expect(tutti_mc2_query(context, handle) == turn);
        expect_refusal(tutti_mc2_wait(context, handle), "commit a turn");
        expect_refusal(tutti_mc2_finalize(context), "commit the rest");
        make_input(&s, turn);
        expect_success(tutti_mc2_commit(context, handle));
        expect_success(tutti_mc2_wait(context, handle));
        expect_output(&s, turn);
    }
    expect_success(tutti_mc2_commit(context, handle)); /* is one too many */
    expect_refusal(tutti_mc2_wait(context, handle), "waited for");
    expect(tutti_mc2_query(context, handle) == 3);
    expect_success(tutti_mc2_finalize(context));
    expect_refusal(tutti_mc2_query(context, handle), "no handle");
    close_series(&s);
}

static void keep_order(rank *self)
{
    void *context = context_for(self, engine_of(self), HCCL_CMD_ALLREDUCE);
    series first = open_series(self, (series){HCCL_CMD_ALLREDUCE, 10, .turns = 1});
    series second = open_series(self, (series){HCCL_CMD_ALLREDUCE, 20, .turns = 1});

    expect(prepare(context, &first) == 0 && prepare(context, &second) == 1);
    make_input(&second, 0);
    expect_success(tutti_mc2_commit(context, 1));
    usleep(15000);
    expect(tutti_mc2_query(context, 1) == 0);
    expect_refusal(tutti_mc2_wait(context, 1), "handle 0");

    make_input(&first, 0);
    expect_success(tutti_mc2_commit(context, 0));
    expect_success(tutti_mc2_wait(context, 1));
    expect_output(&first, 0);
    expect_output(&second, 0);
    expect_success(tutti_mc2_finalize(context));
    close_series(&first);
    close_series(&second);
}

/* Rank 0 commits more turns than a ring has slots before its peer begins, and then calls nothing.
 */
static void work_unattended(rank *self)
{
    void *context = context_for(self, engine_of(self), HCCL_CMD_ALLREDUCE);
    series s = open_series(self, (series){HCCL_CMD_ALLREDUCE, 3, .turns = 255});
    const tutti_mc2_handle handle = prepare(context, &s);

    for (uint32_t turn = 0; turn < s.turns; turn++)
        make_input(&s, turn);
    if (self->id == 0)
        expect_success(tutti_mc2_commit_all(context, handle));
    meet();
    if (self->id != 0) {
        expect_success(tutti_mc2_commit_all(context, handle));
        expect_success(tutti_mc2_finalize(context));
    }
    meet();
    expect_success(tutti_mc2_finalize(context));
    for (uint32_t turn = 0; turn < s.turns; turn++)
        expect_output(&s, turn);
    close_series(&s);
}

static void use_all_handles(rank *self)
{
    void *context = context_for(self, engine_of(self), HCCL_CMD_ALLREDUCE);
    int64_t mine[64], largest[64];

    for (int run = 0; run < 3; run++) {
        for (int i = 0; i < 64; i++) {
            mine[i] = run * 1000 + i + self->id;
            const tutti_mc2_handle handle = tutti_mc2_prepare_all_reduce(
                context, &mine[i], &largest[i], 1, HCCL_DATA_TYPE_INT64, HCCL_REDUCE_MAX, 1);
            if (i < 63)
                expect(handle == i && tutti_mc2_commit(context, handle) == 0);
            else
                expect_refusal(handle, "handles are in use");
        }
        expect_success(tutti_mc2_finalize(context));
        for (int i = 0; i < 63; i++)
            expect(largest[i] == run * 1000 + i + self->size - 1);
    }
}

/* Each rank takes the two contexts and the communicator in its own order. */
static void run_side_by_side(rank *self)
{
    void *contexts[] = {context_for(self, TUTTI_MC2_AICPU, HCCL_CMD_ALLTOALL),
                        context_for(self, TUTTI_MC2_CCU, HCCL_CMD_ALLTOALL)};
    series s[2];

    for (int i = 0; i < 2; i++) {
        s[i] = open_series(self, (series){HCCL_CMD_ALLTOALL, 5000, .turns = 1});
        make_input(&s[i], 0);
    }
    expect_success(tutti_mc2_commit(contexts[self->id], prepare(contexts[self->id], &s[self->id])));
    expect_success(HcclBarrier(self->comm, NULL));
    expect_success(
        tutti_mc2_commit(contexts[!self->id], prepare(contexts[!self->id], &s[!self->id])));
    for (int i = 0; i < 2; i++) {
        expect_success(tutti_mc2_finalize(contexts[i]));
        expect_output(&s[i], 0);
        close_series(&s[i]);
    }
}

static void refuse_orders(rank *self)
{
    const HcclDataType type = HCCL_DATA_TYPE_INT32;
    const HcclReduceOp sum = HCCL_REDUCE_SUM;
    const uint64_t one[] = {1}, two[] = {2}, huge[] = {UINT64_MAX};
    tiling t = tiling_for(TUTTI_MC2_AICPU, HCCL_CMD_REDUCE_SCATTER, "");
    int32_t a[4], b[4];

    add_entry(&t, HCCL_CMD_ALLTOALL, "");
    add_entry(&t, HCCL_CMD_ALLTOALLV, "");
    void *c = context_of(self, t);

    expect_refusal(tutti_mc2_prepare_all_gather(NULL, a, b, 1, type, 0, 1), "context is NULL");
    expect_refusal(tutti_mc2_prepare_all_gather(c, a, b, 1, type, 0, 1), "not made for AllGather");
    expect_refusal(tutti_mc2_prepare_reduce_scatter(c, NULL, b, 1, type, sum, 0, 1), "sendBuf");
    expect_refusal(tutti_mc2_prepare_reduce_scatter(c, a, NULL, 1, type, sum, 0, 1), "recvBuf");
    expect_refusal(tutti_mc2_prepare_reduce_scatter(c, a, b, 0, type, sum, 0, 1), "count is 0");
    expect_refusal(tutti_mc2_prepare_reduce_scatter(c, a, b, *huge, type, sum, 0, 1), "limit");
    expect_refusal(tutti_mc2_prepare_reduce_scatter(c, a, b, 1, 99, sum, 0, 1), "data type");
    expect_refusal(tutti_mc2_prepare_reduce_scatter(c, a, b, 1, type, 99, 0, 1), "reduction");
    expect_refusal(tutti_mc2_prepare_reduce_scatter(c, a, b, 2, type, sum, 1, 1), "stride");
    expect_refusal(tutti_mc2_prepare_reduce_scatter(c, a, b, 1, type, sum, *huge, 1), "stride");
    expect_refusal(tutti_mc2_prepare_reduce_scatter(c, a, b, 1, type, sum, 0, 0), "repeat");
    expect_refusal(tutti_mc2_prepare_reduce_scatter(c, a, b, 1, type, sum, 0, 256), "repeat");
    expect_refusal(tutti_mc2_prepare_all_to_all(c, a, a + 1, 2, type, 0, 1), "overlap");
    expect_refusal(tutti_mc2_prepare_all_to_all_v(c, a, NULL, one, type, b, one, one, type, 1),
                   "counts");
    expect_refusal(tutti_mc2_prepare_all_to_all_v(c, a, one, one, type, b, one, NULL, type, 1),
                   "displacements");
    expect_refusal(tutti_mc2_prepare_all_to_all_v(c, a, one, huge, type, b, one, one, type, 1),
                   "displacement");
    expect_refusal(tutti_mc2_prepare_all_to_all_v(c, a, one, one, type, b, two, one, type, 1),
                   "itself");
    expect_refusal(
        tutti_mc2_prepare_all_to_all_v(c, a, one, one, type, b, one, one, HCCL_DATA_TYPE_FP32, 1),
        "same type");
    expect_refusal(tutti_mc2_commit(c, -1), "no handle");
    expect_refusal(tutti_mc2_wait(c, 0), "no handle");
    expect_refusal(tutti_mc2_use_entry(c, 1), "offset");
    run_series(self, c, (series){HCCL_CMD_ALLTOALL, 4, .turns = 2});
}

/* ---- A program that is its own client. It knows the workspace only by its documented layout ----
 */

typedef struct message {
    uint32_t commType, reduceOp;
    uint64_t sendBuffer, recvBuffer, dataCnt, strideCount, ccOpTilingData;
    uint32_t valid, dataType;
    uint8_t repeatCnt, selfHandleID, seqNum, version;
    uint32_t xorCheck;
} message;

enum { VALID_WORD = 12, COMMITS = 2 * 64 * 64 + 8 * KIB, FINISHES = COMMITS + 64 * 64 };

static char *area_of(const tutti_mc2_resources *context)
{
    return (char *)(uintptr_t)((context->workSpace + 511) / 512 * 512);
}

static _Atomic uint64_t *counter_at(char *area, size_t counters, size_t slot)
{
    return (_Atomic uint64_t *)(area + counters + 64 * slot);
}

static void post(char *area, size_t slot, message m)
{
    _Atomic uint32_t *to = (_Atomic uint32_t *)(area + 64 * slot);
    uint32_t words[16];

    m.valid = 0x5CDF123A;
    memcpy(words, &m, sizeof words);
    for (int i = 0; i < 15; i++)
        words[15] ^= words[i];
    for (int i = 1; i <= 16; i++)
        to[(VALID_WORD + i) % 16] = words[(VALID_WORD + i) % 16];
}

static void await_word(const _Atomic uint64_t *word, uint64_t value)
{
    while (*word != value)
        usleep(500);
}

static void write_messages(rank *self)
{
    char *area = area_of(context_for(self, TUTTI_MC2_AICPU, HCCL_CMD_REDUCE_SCATTER));
    series s = open_series(self, (series){HCCL_CMD_REDUCE_SCATTER, 50, .turns = 2});

    post(area, 0,
         (message){HCCL_CMD_REDUCE_SCATTER, HCCL_REDUCE_SUM, (uintptr_t)s.input,
                   (uintptr_t)s.output, s.count, s.stride, 64, .dataType = HCCL_DATA_TYPE_INT32,
                   .repeatCnt = 2, .version = 2});
    for (uint32_t turn = 0; turn < 2; turn++) {
        make_input(&s, turn);
        counter_at(area, COMMITS, 0)[1] = turn + 1;
        if (turn == 0)
            counter_at(area, COMMITS, 0)[0] = 987654321;
        await_word(&counter_at(area, FINISHES, 0)[1], turn + 1);
        expect_output(&s, turn);
    }
    expect(((message *)area)->valid == 0 && counter_at(area, COMMITS, 0)[0] == 0);
    post(area, 1, (message){.commType = HCCL_CMD_FINALIZE});
    await_word(&counter_at(area, FINISHES, 1)[1], 1234567899999999999);
    close_series(&s);
}

static void write_bad_message(rank *self)
{
    const message *bad = self->subject;
    HcclResult error = HCCL_SUCCESS;

    self->comm = join(self, NULL);
    post(area_of(context_for(self, TUTTI_MC2_AICPU, HCCL_CMD_ALLREDUCE)), 0, *bad);
    while (error == HCCL_SUCCESS && usleep(1000) == 0)
        expect_success(HcclGetCommAsyncError(self->comm, &error));
    expect_failure(HcclBarrier(self->comm, NULL), HCCL_E_PARA,
                   bad->xorCheck ? "xorCheck" : "commType 18");
    expect_success(HcclCommDestroy(self->comm));
}

static void launch_and_dismiss(rank *self)
{
    tutti_mc2_resources *context = context_for(self, TUTTI_MC2_CCU, HCCL_CMD_ALLGATHER);
    _Atomic uint64_t *parameters = (void *)(uintptr_t)context->xnAddr;
    _Atomic uint64_t *start = (void *)(uintptr_t)context->ckeAddr;

    for (int run = 0; run < 2; run++) {
        parameters[0] = UINT64_MAX;
        start[0] = 1;
        usleep(30000);
        expect(start[0] == 1); /* no program polls it yet, or any longer */
        expect_success(CcuKernelLaunch(self->comm, context));
        await_word(&start[0], 0);
    }
}

void test_turns(void)
{
    static const int engines[] = {TUTTI_MC2_AICPU, TUTTI_MC2_CCU};

    load_executors();
    for (const int *e = engines; e < engines + LENGTH(engines); e++) {
        const char *name = name_of_engine(*e);

        test_job((job){run_operators, 1, .subject = e}, "%s: five operators on one rank", name);
        test_job((job){run_operators, 3, .subject = e}, "%s: with turns and strides on 3", name);
        test_job((job){run_operators, 4, .threads = true, .subject = e}, "%s: on 4 threads", name);
        test_job((job){run_operators, 2, .subject = e, .setting = {"TUTTI_TRANSPORTS", "tcp"}},
                 "%s: over TCP", name);
        test_job((job){release_turn_by_turn, 2, .subject = e},
                 "%s: a turn runs when it is committed, and no sooner", name);
        test_job((job){keep_order, 2, .subject = e},
                 "%s: a turn that is not committed holds up later handles", name);
        test_job((job){work_unattended, 2, .subject = e},
                 "%s: 255 turns run while their client makes no call", name);
        test_job((job){use_all_handles, 2, .subject = e},
                 "%s: there are 63 handles, and again after finalizing", name);
    }
    test_job((job){run_algorithms, 4, .threads = true}, "every algorithm follows strides");
    test_job((job){run_side_by_side, .size = 2},
             "contexts keep no order with each other, or with calls");
    test_job((job){refuse_orders, .size = 1}, "a bad order is refused, and does no harm");
    test_job((job){write_messages, .size = 2}, "a program may write the messages itself");
    test_job((job){write_bad_message, 1, .bare = true, .subject = &(message){.xorCheck = 1}},
             "a message with a wrong checksum stops the communicator");
    test_job((job){write_bad_message, 1, .bare = true,
                   .subject = &(message){.commType = HCCL_CMD_BATCH_WRITE}},
             "so does one for another operator");
    test_job((job){launch_and_dismiss, .size = 1},
             "CcuKernelLaunch starts a server, and all ones ends it");
}
