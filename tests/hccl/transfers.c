/* Send, Recv and BatchSendRecv. */
#include "harness/draw.h"
#include "harness/random.h"
#include "harness/trial.h"

#include <stdlib.h>

enum { LONG_BYTES = 3 * MIB }; /* more than a link holds */

static call message(rank *self, size_t bytes)
{
    return draw_buffers(self, (call){&sending, bytes, type_of(HCCL_DATA_TYPE_UINT8),
                                     .seed = draw(&self->common_dice)});
}

static call first_to_second(const rank *self, call what)
{
    return self->id == 0 ? send_to(1, what) : receive_from(0, what);
}

static int next(const rank *self)
{
    return (self->id + 1) % self->size;
}

static int previous(const rank *self)
{
    return (self->id + self->size - 1) % self->size;
}

/* ---- Send and Recv ---- */

static void every_length_and_type(rank *self)
{
    for (size_t bytes = 0; bytes <= 140; bytes++)
        run(self, first_to_second(self, message(self, bytes)));
    for (const data_type *type = data_types; type < data_types + TYPE_COUNT; type++) {
        call what = message(self, 1 + draw_below(&self->common_dice, LONG_BYTES / type->bytes));
        what.type = type;
        run(self, first_to_second(self, what));
    }
}

/* Rank 0 sends before each collective, and rank 1 receives after it; then the other way round. */
static void across_collectives(rank *self)
{
    rank aside = *self;

    expect_success(aclrtCreateStream(&aside.stream));
    for (int i = 0; i < 4 * OPERATION_COUNT; i++) {
        const call transfer = first_to_second(self, message(self, i % 4 < 2 ? 100 : LONG_BYTES));
        trial t;

        if (self->id == i % 2)
            t = trial_start(&aside, transfer);
        run(self, draw_call(self, &operations[i / 4], 200 * KIB));
        if (self->id == !(i % 2))
            t = trial_start(&aside, transfer);
        if (self->id < 2)
            finish_all(&t, 1);
    }
    expect_success(aclrtDestroyStream(aside.stream));
}

static void ring_on_two_streams(rank *self)
{
    rank aside = *self;
    trial trials[8];

    expect_success(aclrtCreateStream(&aside.stream));
    for (size_t i = 0; i < LENGTH(trials); i += 2) {
        const call what = message(self, i % 4 ? 10 : LONG_BYTES);
        trials[i] = trial_start(self, send_to(next(self), what));
        trials[i + 1] = trial_start(&aside, receive_from(previous(self), what));
    }
    finish_all(trials, LENGTH(trials));
    expect_success(aclrtDestroyStream(aside.stream));
}

static void order_across_streams(rank *self)
{
    rank sides[] = {*self, *self};
    trial trials[30];

    expect_success(aclrtCreateStream(&sides[1].stream));
    for (size_t i = 0; i < LENGTH(trials); i++)
        trials[i] = trial_start(&sides[draw_below(&self->own_dice, 2)],
                                first_to_second(self, message(self, 600 * KIB)));
    finish_all(trials, LENGTH(trials));
    expect_success(aclrtDestroyStream(sides[1].stream));
}

static void without_a_stream(rank *self)
{
    rank blocking = *self;

    blocking.stream = NULL;
    for (size_t bytes = 1; bytes <= LONG_BYTES; bytes *= 8)
        run(&blocking, first_to_second(self, message(self, bytes)));
}

static void expect_refused(rank *self, const operation *op, arguments with, HcclResult code,
                           const char *word)
{
    if (self->id == 0)
        expect_failure(op->issue(&with), code, word);
    run(self, first_to_second(self, message(self, 100)));
}

static void bad_arguments(rank *self)
{
    const operation *op = self->subject;
    trial t = trial_prepare(self, (call){op, 100, type_of(HCCL_DATA_TYPE_FP32), .root = 1});
    arguments bad[] = {t.arguments, t.arguments, t.arguments,
                       t.arguments, t.arguments, t.arguments};

    bad[0].input = bad[0].output = NULL;
    expect_refused(self, op, bad[0], HCCL_E_PTR, "Buf");
    bad[1].root = self->size;
    expect_refused(self, op, bad[1], HCCL_E_PARA, "Rank is 2");
    bad[2].root = self->id;
    expect_refused(self, op, bad[2], HCCL_E_NOT_SUPPORT, "HcclGroupStart");
    bad[3].count = UINT64_MAX;
    expect_refused(self, op, bad[3], HCCL_E_PARA, "count");
    bad[4].type = HCCL_DATA_TYPE_RESERVED;
    expect_refused(self, op, bad[4], HCCL_E_NOT_SUPPORT, "type");
    bad[5].comm = NULL;
    expect_refused(self, op, bad[5], HCCL_E_PTR, "comm");
    trial_verify_untouched(&t);
}

static void differing_counts(rank *self)
{
    const size_t *counts = self->subject;
    trial t = trial_start(self, first_to_second(self, message(self, counts[self->id])));

    if (self->id == 1)
        expect_failure(aclrtSynchronizeStream(self->stream), ACL_ERROR_RT_PARAM_INVALID, "count");
    else
        aclrtSynchronizeStream(
            self->stream); /* a short message has left before anyone can object */
    trial_verify_untouched(&t);
}

/* ---- Batches ---- */

static HcclSendRecvItem item_of(const trial *t)
{
    const arguments *with = &t->arguments;
    const bool sends = t->call.operation == &sending;

    return (HcclSendRecvItem){sends ? HCCL_SEND : HCCL_RECV, sends ? with->input : with->output,
                              with->count, with->type, with->root};
}

static void run_batch(rank *self, trial *trials, size_t count, bool shuffled)
{
    HcclSendRecvItem *items = calloc(count, sizeof *items);

    expect(items);
    for (size_t i = 0; i < count; i++) {
        const size_t place = shuffled ? draw_below(&self->own_dice, i + 1) : i;
        items[i] = items[place];
        items[place] = item_of(&trials[i]);
    }
    expect_success(HcclBatchSendRecv(items, count, self->comm, self->stream));
    explicit_bzero(items, count * sizeof *items);
    free(items);
    finish_all(trials, count);
}

/* Every rank sends each of four messages to every rank, itself included. */
static void exchange_with_all(rank *self, const size_t sizes[4], bool shuffled)
{
    trial *trials = calloc(2 * 4 * MOST_RANKS, sizeof *trials), *t = trials;

    expect(trials);
    for (int i = 0; i < 4; i++) {
        call what = message(self, sizes[i]);
        const uint64_t seed = what.seed;
        for (int peer = 0; peer < self->size; peer++) {
            what.seed = seed + peer;
            *t++ = trial_prepare(self, send_to(peer, what));
            what.seed = seed + self->id;
            *t++ = trial_prepare(self, receive_from(peer, what));
        }
    }
    run_batch(self, trials, t - trials, shuffled);
    free(trials);
}

static void unequal_items(rank *self)
{
    exchange_with_all(self, (size_t[]){5, LONG_BYTES / 2, 0, 70 * KIB}, true);
}

static void equal_items(rank *self)
{
    exchange_with_all(self, (size_t[]){600 * KIB, 9, 600 * KIB, 9}, false);
}

static void items_that_differ_in_type(rank *self)
{
    static const HcclDataType types[] = {HCCL_DATA_TYPE_INT8, HCCL_DATA_TYPE_FP64,
                                         HCCL_DATA_TYPE_UINT8};
    const bool reverses = self->id == 0;
    trial trials[LENGTH(types)];

    for (size_t i = 0; i < LENGTH(types); i++) {
        call what = message(self, 100);
        what.type = type_of(types[i]);
        trials[reverses ? LENGTH(types) - 1 - i : i] =
            trial_prepare(self, first_to_second(self, what));
    }
    run_batch(self, trials, LENGTH(trials), false);
}

static void batch_without_a_stream(rank *self)
{
    rank blocking = *self;

    blocking.stream = NULL;
    unequal_items(&blocking);
}

static void batch_against_single_calls(rank *self)
{
    const call what = message(self, LONG_BYTES);

    if (self->id == 0) {
        trial trials[] = {trial_prepare(self, send_to(1, what)),
                          trial_prepare(self, receive_from(1, what))};
        run_batch(self, trials, LENGTH(trials), false);
    } else {
        run(self, send_to(0, what));
        run(self, receive_from(0, what));
    }
}

/* The good item before the bad one must not be sent: the next message would then be the wrong one.
 */
static void expect_batch_refused(rank *self, HcclSendRecvItem bad, HcclResult code,
                                 const char *word)
{
    char stray[100] = "stray";
    HcclSendRecvItem items[] = {{HCCL_SEND, stray, sizeof stray, HCCL_DATA_TYPE_UINT8, 1}, bad};

    if (self->id == 0)
        expect_failure(HcclBatchSendRecv(items, LENGTH(items), self->comm, self->stream), code,
                       word);
    run(self, first_to_second(self, message(self, sizeof stray)));
}

static void bad_batches(rank *self)
{
    const HcclDataType type = HCCL_DATA_TYPE_UINT8;
    char kept[] = "kept";

    expect_success(HcclBatchSendRecv(NULL, 0, self->comm, self->stream));
    expect_success(HcclBatchSendRecv(&(HcclSendRecvItem){HCCL_SEND_RECV_RESERVED, NULL, 0, type, 9},
                                     1, self->comm, self->stream));
    expect_failure(HcclBatchSendRecv(NULL, 1, self->comm, self->stream), HCCL_E_PTR,
                   "sendRecvInfo");
    expect_batch_refused(self, (HcclSendRecvItem){HCCL_RECV, NULL, 4, type, 1}, HCCL_E_PTR,
                         "item 1");
    expect_batch_refused(self, (HcclSendRecvItem){HCCL_SEND_RECV_RESERVED, kept, 4, type, 1},
                         HCCL_E_PARA, "sendRecvType");
    expect_batch_refused(self, (HcclSendRecvItem){HCCL_RECV, kept, 4, type, 2}, HCCL_E_PARA,
                         "remoteRank");
    expect_batch_refused(self, (HcclSendRecvItem){HCCL_RECV, kept, 4, HCCL_DATA_TYPE_RESERVED, 1},
                         HCCL_E_NOT_SUPPORT, "type");
    expect_batch_refused(self, (HcclSendRecvItem){HCCL_RECV, kept, 4, type, 0}, HCCL_E_PARA,
                         "other half");
    expect(strcmp(kept, "kept") == 0);
}

static void test_ranks(bool threads)
{
    static const struct {
        void (*body)(rank *self);
        int size;
        const char *promise;
    } cases[] = {
        {every_length_and_type, 2, "a message of any length and type arrives"},
        {across_collectives, 3, "any collective may lie between the halves of a transfer"},
        {ring_on_two_streams, 2, "two ranks exchange long messages on two streams"},
        {ring_on_two_streams, 5, "a ring passes long messages on two streams"},
        {order_across_streams, 2, "messages keep their order across streams"},
        {without_a_stream, 2, "a transfer with no stream has ended on return"},
        {unequal_items, 1, "a lone rank sends itself a batch"},
        {unequal_items, 5, "unequal items of a batch pair up in any order"},
        {equal_items, 3, "equal items of a batch pair up in the order of their lists"},
        {items_that_differ_in_type, 2, "items of one count pair up by type, in any order"},
        {batch_without_a_stream, 2, "a batch with no stream has ended on return"},
        {batch_against_single_calls, 2, "a batch pairs up with Send and Recv"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++)
        test_job((job){cases[i].body, cases[i].size, .threads = threads}, "%s (%s)",
                 cases[i].promise, kind_of_ranks(threads));
}

int main(void)
{
    static const size_t counts[][2] = {{10, 11}, {LONG_BYTES, 10}, {10, LONG_BYTES}};

    test_ranks(false);
    test_ranks(true);
    test_job((job){bad_arguments, 2, .subject = &sending}, "Send refuses bad arguments");
    test_job((job){bad_arguments, 2, .subject = &receiving}, "Recv refuses bad arguments");
    test_job((job){bad_batches, .size = 2}, "a batch with a bad item is refused whole");
    for (size_t i = 0; i < LENGTH(counts); i++)
        test_job((job){differing_counts, 2, .subject = counts[i],
                       .setting = {"HCCL_EXEC_TIMEOUT", "10"}},
                 "sending %zu bytes to a receive of %zu is reported", counts[i][0], counts[i][1]);
    return tap_done();
}
