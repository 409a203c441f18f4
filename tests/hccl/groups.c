/* Calls between HcclGroupStart and HcclGroupEnd. */
#include "harness/draw.h"
#include "harness/random.h"
#include "harness/trial.h"

#include <pthread.h>

enum { LONG_BYTES = 2 * MIB }; /* more than a link holds */

static call message(rank *self, size_t bytes, uint64_t seed)
{
    return draw_buffers(self, (call){&sending, bytes, type_of(HCCL_DATA_TYPE_UINT8), .seed = seed});
}

static bool is_in_group(void)
{
    bool answer;

    expect_success(HcclGroupStatusGet(&answer));
    return answer;
}

/* Two messages to every rank, itself included, with all sends before all receives. */
static void sends_then_receives(rank *self)
{
    static const size_t sizes[] = {LONG_BYTES, 33};
    trial trials[4 * MOST_RANKS], *t = trials;

    expect_success(HcclGroupStart());
    for (int i = 0; i < 2 * self->size; i++)
        *t++ = trial_start(self, send_to(i / 2, message(self, sizes[i % 2], 1 + i)));
    for (int i = 0; i < 2 * self->size; i++)
        *t++ = trial_start(
            self, receive_from(i / 2, message(self, sizes[i % 2], 1 + 2 * self->id + i % 2)));
    expect_success(HcclGroupEnd());
    finish_all(trials, t - trials);
}

static void without_a_stream(rank *self)
{
    rank blocking = *self;

    blocking.stream = NULL;
    sends_then_receives(&blocking);
}

/* Each call is on a stream of this rank's own choice. */
static void collectives_and_transfers(rank *self)
{
    aclrtStream streams[] = {self->stream, NULL, NULL};
    const int next = (self->id + 1) % self->size,
              previous = (self->id + self->size - 1) % self->size;
    rank caller = *self;
    trial trials[8];

    expect_success(aclrtCreateStream(&streams[1]));
    for (int round = 1; round <= 10; round++) {
        expect_success(HcclGroupStart());
        trials[0] = trial_start(&caller, receive_from(previous, message(self, LONG_BYTES, round)));
        for (size_t i = 2; i < LENGTH(trials); i++) {
            caller.stream = streams[draw_below(&self->own_dice, LENGTH(streams))];
            trials[i] = trial_start(&caller, draw_call(&caller, draw_operation(&caller), MIB));
        }
        trials[1] = trial_start(&caller, send_to(next, message(self, LONG_BYTES, round)));
        expect_success(HcclGroupEnd());
        finish_all(trials + 2, LENGTH(trials) - 2);
        finish_all(trials, 2);
    }
    expect_same_digest(&caller);
    expect_success(aclrtDestroyStream(streams[1]));
}

static void two_communicators_in_any_order(rank *self)
{
    rank sides[] = {*self, *self};
    trial trials[2];

    sides[1].comm = join(self, NULL);
    expect_success(HcclGroupStart());
    for (int i = 0; i < 2; i++) {
        rank *side = &sides[(self->id + i) % 2];
        trials[i] = trial_start(side, call_with_blocks(&operations[side - sides], side, MIB));
    }
    expect_success(HcclGroupEnd());
    finish_all(trials, 2);
    expect_success(HcclCommDestroy(sides[1].comm));
}

static void nesting(rank *self)
{
    int32_t value = 1;

    expect(!is_in_group());
    expect_success(HcclGroupStart());
    expect_success(HcclGroupStart());
    expect_success(HcclAllReduce(&value, &value, 1, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM,
                                 self->comm, self->stream));
    expect_success(HcclGroupEnd());
    expect_success(aclrtSynchronizeStream(self->stream));
    expect(is_in_group() && value == 1);
    expect_success(HcclGroupEnd());
    expect_success(aclrtSynchronizeStream(self->stream));
    expect(!is_in_group() && value == self->size);
}

static void *end_no_group(void *unused)
{
    expect(!is_in_group());
    expect_failure(HcclGroupEnd(), HCCL_E_NOT_SUPPORT, "HcclGroupStart");
    return unused;
}

static void end_without_start(rank *self)
{
    pthread_t other;

    end_no_group(NULL);
    expect_failure(HcclGroupStatusGet(NULL), HCCL_E_PTR, "NULL");
    expect_success(HcclGroupStart());
    expect(pthread_create(&other, NULL, end_no_group, NULL) == 0 && pthread_join(other, NULL) == 0);
    expect_success(HcclGroupEnd());
    end_no_group(NULL);
    expect_working(self);
}

static void unpaired_own_items(rank *self)
{
    for (size_t sent = 0; sent <= 9; sent += 9) {
        expect_success(HcclGroupStart());
        trial send = trial_start(self, send_to(self->id, message(self, sent, 1)));
        trial receive = trial_start(self, receive_from(self->id, message(self, 10, 1)));
        expect_failure(HcclGroupEnd(), HCCL_E_PARA, "other half");
        expect_success(aclrtSynchronizeStream(self->stream));
        trial_verify_untouched(&send);
        trial_verify_untouched(&receive);
        expect(!is_in_group());
    }
    sends_then_receives(self);
}

static void refused_call(rank *self)
{
    expect_success(HcclGroupStart());
    trial t = trial_start(self, call_with_blocks(&operations[ALL_GATHER], self, KIB));
    if (self->id == 0)
        expect_failure(HcclBroadcast(NULL, 1, HCCL_DATA_TYPE_INT8, 0, self->comm, self->stream),
                       HCCL_E_PTR, "buf");
    expect_success(HcclGroupEnd());
    finish_all(&t, 1);
    expect_working(self);
}

static void stream_destroyed_too_early(rank *self)
{
    rank hasty = *self;

    expect_success(aclrtCreateStream(&hasty.stream));
    expect_success(HcclGroupStart());
    trial t = trial_start(&hasty, call_with_blocks(&operations[ALL_REDUCE], self, KIB));
    expect_success(aclrtDestroyStream(hasty.stream));
    expect_failure(HcclGroupEnd(), HCCL_E_PARA, "stream");
    trial_verify_untouched(&t);
}

static void communicator_destroyed_in_the_group(rank *self)
{
    rank brief = *self;

    brief.comm = join(self, NULL);
    brief.stream = NULL;
    expect_success(HcclGroupStart());
    trial t = trial_start(&brief, call_with_blocks(&operations[ALL_REDUCE], self, MIB));
    expect_success(HcclCommDestroy(brief.comm));
    expect_success(HcclGroupEnd());
    trial_verify(&t);
    expect_failure(HcclBarrier(brief.comm, NULL), HCCL_E_PARA, "comm");
}

/* With no streams, the end of the group waits for all ranks at once. */
static void step_all(rank *ranks, int size, const operation *op)
{
    trial trials[MOST_RANKS];

    expect_success(HcclGroupStart());
    for (int i = 0; i < size; i++) {
        expect_success(aclrtSetDevice(i));
        trials[i] = trial_start(&ranks[i], draw_call(&ranks[i], op, 2 * MIB));
    }
    expect_success(HcclGroupEnd());
    finish_all(trials, size);
}

static void one_thread_makes_all(rank *self)
{
    const int size = *(const int *)self->subject;
    const HcclRootInfo info = share_root_info(self);
    rank ranks[MOST_RANKS];
    uint32_t id;

    expect_success(HcclGroupStart());
    for (int i = 0; i < size; i++) {
        ranks[i] =
            (rank){i, size, .common_dice = self->common_dice, .own_dice = draw(&self->own_dice)};
        expect_success(aclrtSetDevice(i));
        expect_success(HcclCommInitRootInfo(size, &info, i, &ranks[i].comm));
    }
    expect_success(HcclGroupEnd());
    for (int i = 0; i < OPERATION_COUNT; i++)
        step_all(ranks, size, &operations[i]);

    expect_success(HcclGroupStart());
    for (int i = 0; i < size; i++)
        expect_success(HcclCommDestroy(ranks[i].comm));
    expect_success(HcclGroupEnd());
    for (int i = 0; i < size; i++)
        expect_failure(HcclGetRankId(ranks[i].comm, &id), HCCL_E_PARA, "comm");
}

static void test_ranks(bool threads)
{
    static const struct {
        void (*body)(rank *self);
        int size;
        const char *promise;
    } cases[] = {
        {sends_then_receives, 1, "a lone rank sends to itself"},
        {sends_then_receives, 5, "all sends may come before all receives"},
        {without_a_stream, 3, "calls with no stream have ended with their group"},
        {collectives_and_transfers, 3, "collectives and transfers share a group, on any streams"},
        {two_communicators_in_any_order, 3, "ranks may call two communicators in any order"},
        {nesting, 2, "only the outermost end launches"},
        {end_without_start, 2, "a thread cannot end a group that it has not started"},
        {unpaired_own_items, 2, "a rank that is its own peer must give both halves"},
        {refused_call, 2, "a refused call leaves the rest of its group"},
        {stream_destroyed_too_early, 2, "the end reports a stream that is gone"},
        {communicator_destroyed_in_the_group, 2, "destruction comes after the calls that wait"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++)
        test_job((job){cases[i].body, cases[i].size, .threads = threads}, "%s (%s)",
                 cases[i].promise, kind_of_ranks(threads));
}

int main(void)
{
    static const int sizes[] = {1, 2, 5};

    test_ranks(false);
    test_ranks(true);
    for (size_t i = 0; i < LENGTH(sizes); i++)
        test_job((job){one_thread_makes_all, 1, .bare = true, .subject = &sizes[i]},
                 "one thread makes, drives and destroys %d ranks in groups", sizes[i]);
    return tap_done();
}
