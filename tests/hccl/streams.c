/* When calls run: queued, in order, side by side, blocking, and held by a barrier. */
#include "harness/draw.h"
#include "harness/executors.h"
#include "harness/random.h"
#include "harness/trial.h"

#include <stdlib.h>
#include <unistd.h>

static trial start_any(rank *self, size_t most_bytes)
{
    const operation *op = draw_operation(self);

    force(self, draw_executor(&self->common_dice, op)->name);
    return trial_start(self, draw_call(self, op, most_bytes));
}

/* Rank 0 has queued every call before the others begin. */
static void long_queue(rank *self)
{
    enum { CALLS = 1000 };
    trial *queue = calloc(CALLS, sizeof *queue);

    expect(queue);
    if (self->id != 0)
        meet();
    for (int i = 0; i < CALLS; i++)
        queue[i] = start_any(self, 2 * KIB);
    if (self->id == 0)
        meet();
    expect_success(aclrtSynchronizeStream(self->stream));
    for (int i = 0; i < CALLS; i++)
        trial_verify(&queue[i]);
    free(queue);
}

/* Each AllReduce multiplies by the rank count what the one before left. */
static void run_chain(rank *self, const aclrtStream *streams, int stream_count)
{
    enum { CALLS = 20, COUNT = 50000 };
    uint32_t *data = calloc(COUNT, sizeof *data);
    uint32_t factor = 1;

    expect(data);
    for (uint32_t i = 0; i < COUNT; i++)
        data[i] = i;
    for (int i = 0; i < CALLS; i++) {
        force(self, draw_executor(&self->common_dice, &operations[ALL_REDUCE])->name);
        aclrtStream stream = streams[draw_below(&self->own_dice, stream_count)];
        expect_success(HcclAllReduce(data, data, COUNT, HCCL_DATA_TYPE_UINT32, HCCL_REDUCE_SUM,
                                     self->comm, stream));
        factor *= self->size;
    }
    for (int i = 0; i < stream_count; i++)
        expect_success(aclrtSynchronizeStream(streams[i]));
    for (uint32_t i = 0; i < COUNT; i++)
        expect(data[i] == i * factor);
    free(data);
}

static void chain_on_one_stream(rank *self)
{
    run_chain(self, &self->stream, 1);
}

static void chain_on_two_streams(rank *self)
{
    aclrtStream streams[2] = {self->stream};

    expect_success(aclrtCreateStream(&streams[1]));
    run_chain(self, streams, 2);
    expect_success(aclrtDestroyStream(streams[1]));
}

/* Starts a call on each communicator, beginning with `first`, and awaits them in that order. */
static void run_on_both(rank sides[2], int first)
{
    trial trials[2];

    for (int i = 0; i < 2; i++)
        trials[i] = start_any(&sides[(first + i) % 2], 2 * MIB);
    for (int i = 0; i < 2; i++) {
        expect_success(aclrtSynchronizeStream(trials[i].arguments.stream));
        trial_verify(&trials[i]);
    }
}

static void two_communicators(rank *self, aclrtStream second_stream)
{
    const bool independent = second_stream != self->stream;
    rank sides[2] = {*self, *self};

    sides[1].id = self->size - 1 - self->id;
    sides[1].common_dice = draw(&self->common_dice);
    sides[1].stream = second_stream;
    sides[1].comm = join(&sides[1], NULL);
    for (int i = 0; i < 50; i++)
        run_on_both(sides, independent ? self->id % 2 : 0);
    expect_same_digest(&sides[0]);
    expect_same_digest(&sides[1]);
    expect_success(HcclCommDestroy(sides[1].comm));
}

static void two_communicators_on_one_stream(rank *self)
{
    two_communicators(self, self->stream);
}

static void two_communicators_on_two_streams(rank *self)
{
    aclrtStream stream;

    expect_success(aclrtCreateStream(&stream));
    two_communicators(self, stream);
    expect_success(aclrtDestroyStream(stream));
}

static void null_stream(rank *self)
{
    rank blocking = *self;

    blocking.stream = NULL;
    for (int i = 0; i < 100; i++) {
        trial t = start_any(&blocking, MIB);
        trial_verify(&t);
    }
    expect_same_digest(&blocking);
}

static void set_late(void *value)
{
    usleep(5000); /* a call that wrongly overtakes this has time to */
    *(int32_t *)value = 1;
}

/* Twice, since a repeated call takes a shorter way. */
static void behind_the_default_stream(rank *self)
{
    for (int round = 0; round < 2; round++) {
        int32_t value = 0, total = 0;

        expect_success(aclrtLaunchHostFunc(NULL, set_late, &value));
        expect_success(HcclAllReduce(&value, &total, 1, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM,
                                     self->comm, NULL));
        expect(total == self->size);
    }
}

/* Rank 0 stays out of the library until the others have their results. */
static void unattended_call(rank *self)
{
    for (const executor *forced = NULL; next_executor(&operations[ALL_REDUCE], &forced);) {
        force(self, forced->name);
        trial t = trial_start(self, call_with_blocks(forced->operation, self, 600 * KIB));
        if (self->id == 0)
            meet();
        expect_success(aclrtSynchronizeStream(self->stream));
        if (self->id != 0)
            meet();
        trial_verify(&t);
    }
}

static void step_all(rank *ranks, int size)
{
    trial trials[MOST_RANKS];

    for (int i = 0; i < size; i++)
        trials[i] = start_any(&ranks[i], 2 * MIB);
    for (int i = 0; i < size; i++) {
        expect_success(aclrtSynchronizeStream(ranks[i].stream));
        trial_verify(&trials[i]);
        expect(ranks[i].digest == ranks[0].digest);
    }
}

static void one_thread_drives_all(rank *self)
{
    const int size = *(const int *)self->subject;
    int32_t devices[MOST_RANKS];
    HcclComm comms[MOST_RANKS];
    rank ranks[MOST_RANKS];

    for (int i = 0; i < size; i++)
        devices[i] = size - 1 - i;
    expect_success(HcclCommInitAll(size, devices, comms));
    for (int i = 0; i < size; i++) {
        ranks[i] = (rank){i, size, comms[i], .common_dice = self->common_dice,
                          .own_dice = draw(&self->own_dice)};
        expect_success(aclrtSetDevice(devices[i]));
        expect_success(aclrtCreateStream(&ranks[i].stream));
    }
    for (int i = 0; i < 60; i++)
        step_all(ranks, size);
    for (int i = 0; i < size; i++) {
        expect_success(HcclCommDestroy(comms[i]));
        expect_success(aclrtDestroyStream(ranks[i].stream));
    }
}

static void hold_back(rank *self, int latecomer)
{
    if (self->id != latecomer) {
        expect_success(HcclBarrier(self->comm, self->stream));
        expect_failure(aclrtSynchronizeStreamWithTimeout(self->stream, 5),
                       ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, "");
    }
    meet();
    if (self->id == latecomer)
        expect_success(HcclBarrier(self->comm, self->stream));
    expect_success(aclrtSynchronizeStream(self->stream));
}

static void barrier_waits(rank *self)
{
    for (const executor *forced = NULL; next_executor(&operations[BARRIER], &forced);) {
        force(self, forced->name);
        for (int latecomer = 0; latecomer < self->size; latecomer++) {
            doing("%s without rank %d", forced->name, latecomer);
            hold_back(self, latecomer);
        }
    }
}

static void test_ranks(bool threads)
{
    static const struct {
        void (*body)(rank *self);
        const char *promise;
    } cases[] = {
        {long_queue, "a thousand calls queue up without waiting for a peer"},
        {chain_on_one_stream, "a call sees the result of the one before it on its stream"},
        {chain_on_two_streams, "a communicator's calls keep their order across streams"},
        {two_communicators_on_one_stream, "two communicators share a stream"},
        {two_communicators_on_two_streams, "communicators on their own streams run in any order"},
        {null_stream, "a call with no stream has its result on return"},
        {behind_the_default_stream, "it comes after what is on the default stream"},
        {unattended_call, "a call runs though its rank does not wait for it"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++)
        test_job((job){cases[i].body, 3, .threads = threads}, "%s (%s)", cases[i].promise,
                 kind_of_ranks(threads));
}

int main(void)
{
    static const int sizes[] = {2, 3, 5, 8};

    load_executors();
    test_ranks(false);
    test_ranks(true);
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        test_job((job){one_thread_drives_all, 1, .bare = true, .subject = &sizes[i]},
                 "one thread drives the %d ranks of HcclCommInitAll", sizes[i]);
        test_job((job){barrier_waits, .size = sizes[i]}, "a barrier waits for each of %d ranks",
                 sizes[i]);
    }
    return tap_done();
}
