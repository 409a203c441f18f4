/* A rank that dies fails every other, which names it. One that ends well fails none. */
#include "support.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { RANKS = 6, VICTIM = 3 };

typedef struct scene {
    const char *promise;
    void (*end)(void);
    HcclResult (*survive)(const rank *self);
} scene;

/* Makes the communicator, and tells every rank the others' pids. */
static void begin(rank *self, uint64_t pids[MOST_RANKS])
{
    self->comm = join(self, NULL);
    expect_sum(self->comm, 1, self->size);
    pause_for(0.2); /* neighbours on other hosts have heard from each other */
    exchange(self, (uint64_t)getpid(), pids);
}

static HcclResult call_on(const rank *self)
{
    return sum_until_failure(self->comm);
}

static HcclResult stay_idle(const rank *self)
{
    int32_t total;
    const HcclResult error = await_failure(self->comm);

    expect(sum(self->comm, 1, &total) == error);
    return error;
}

/* Pairs of survivors wait for each other, and nobody for the victim. */
static HcclResult await_survivor(const rank *self)
{
    const int peer = self->id == 0 ? 1 : 0;
    int32_t value;

    return HcclRecv(&value, 1, HCCL_DATA_TYPE_INT32, (uint32_t)peer, self->comm, NULL);
}

static void exit_with_failure(void)
{
    exit(EXPECTED_EXIT);
}

/* The child outlives every survivor, unless they wait for it. */
static void leave_a_child(void)
{
    const pid_t test = getppid();

    if (fork() == 0) {
        while (kill(test, 0) == 0)
            pause_for(0.1);
        _exit(0);
    }
    die();
}

/* Survivors exit as soon as they have failed, and must not be blamed in their turn. */
static void play(rank *self)
{
    const scene *s = self->subject;
    uint64_t pids[MOST_RANKS];

    begin(self, pids);
    if (self->id == VICTIM)
        s->end();
    expect_failure(s->survive(self), HCCL_E_REMOTE, name_of(VICTIM, pids[VICTIM]));
    expect_said("has died");
    _exit(0);
}

static void die_in_a_long_call(rank *self)
{
    const size_t count = (size_t)4 * MIB;
    float *data = calloc(count, sizeof *data);
    uint64_t pids[MOST_RANKS];
    aclError result = ACL_SUCCESS;

    begin(self, pids);
    if (self->id == 0) {
        HcclAllReduce(data, data, count, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, self->comm,
                      self->stream);
        die();
    }
    while (result == ACL_SUCCESS && HcclAllReduce(data, data, count, HCCL_DATA_TYPE_FP32,
                                                  HCCL_REDUCE_SUM, self->comm, self->stream) == 0)
        result = aclrtSynchronizeStream(self->stream);
    expect(result == ACL_SUCCESS || result == ACL_ERROR_RT_SUSPECT_REMOTE_ERROR);
    expect_said(name_of(0, pids[0]));
    expect_success(HcclCommDestroy(self->comm));
    free(data);
}

static void die_before_any_call(rank *self)
{
    uint64_t pids[MOST_RANKS];

    exchange(self, (uint64_t)getpid(), pids);
    self->comm = join(self, NULL);
    if (self->id == VICTIM)
        die();
    expect_failure(call_on(self), HCCL_E_REMOTE, name_of(VICTIM, pids[VICTIM]));
    expect_success(HcclCommDestroy(self->comm));
}

/* Rank 2 is the victim's neighbour, so the news must go round the other way. */
static void die_beside_a_stopped_rank(rank *self)
{
    uint64_t pids[MOST_RANKS];

    begin(self, pids);
    if (self->id == VICTIM) {
        kill((pid_t)pids[2], SIGSTOP);
        die();
    }
    expect_failure(stay_idle(self), HCCL_E_REMOTE, name_of(VICTIM, pids[VICTIM]));
    if (self->id == 1)
        kill((pid_t)pids[2], SIGCONT);
    expect_success(HcclCommDestroy(self->comm));
}

static void die_outside_a_part(rank *self)
{
    uint32_t members[] = {0, 1, 2};
    uint64_t pids[MOST_RANKS];
    HcclCommConfig config;
    HcclComm part;

    begin(self, pids);
    if (self->id == VICTIM)
        die();
    HcclCommConfigInit(&config);
    expect_success(
        HcclCreateSubCommConfig(&self->comm, 3, members, 1, (uint32_t)self->id, &config, &part));
    expect(await_failure(self->comm) == HCCL_E_REMOTE);
    expect_sum(part, 1, 3);
    expect_success(HcclCommDestroy(part));
    expect_success(HcclCommDestroy(self->comm));
}

/* Rank 1 ends, and long after that the others still pass messages. */
static void end_well(rank *self)
{
    const bool *destroys = self->subject;
    uint64_t pids[MOST_RANKS];
    int32_t value = self->id == 0 ? 42 : 0;

    begin(self, pids);
    if (self->id == 1 && *destroys) {
        expect_success(HcclCommDestroy(self->comm));
        die();
    }
    if (self->id == 1)
        exit(EXIT_SUCCESS);
    pause_for(1);
    if (self->id == 0)
        expect_success(HcclSend(&value, 1, HCCL_DATA_TYPE_INT32, 2, self->comm, NULL));
    else
        expect_success(HcclRecv(&value, 1, HCCL_DATA_TYPE_INT32, 0, self->comm, NULL));
    expect(value == 42);
    expect_success(HcclCommDestroy(self->comm));
}

/* Rank 2 is followed only while rank 0 waits for it. Its exit shows at the warning's roll call. */
static void leave_unwatched(rank *self)
{
    int32_t value = 0;

    self->comm = join(self, NULL);
    if (self->id == 0) {
        expect_success(HcclRecv(&value, 1, HCCL_DATA_TYPE_INT32, 2, self->comm, NULL));
        expect_success(HcclRecv(&value, 1, HCCL_DATA_TYPE_INT32, 1, self->comm, NULL));
    } else {
        pause_for(self->id == 2 ? 0.4 : 3.5);
        if (self->id != 3)
            expect_success(HcclSend(&value, 1, HCCL_DATA_TYPE_INT32, 0, self->comm, NULL));
        pause_for(0.4);
    }
    expect_success(HcclCommDestroy(self->comm));
}

/* Ranks 1 and 4 cut the ring in two, and rank 5 waits for one who is not the victim. */
static void die_beyond_gaps(rank *self)
{
    const bool *are_stopped = self->subject;
    uint64_t pids[MOST_RANKS];
    int32_t value;

    begin(self, pids);
    if (self->id == 1 || self->id == 4) {
        if (*are_stopped)
            raise(SIGSTOP);
    } else if (self->id == VICTIM) {
        pause_for(0.3);
        die();
    } else if (self->id == 2) {
        expect(stay_idle(self) == HCCL_E_REMOTE);
        while (kill((pid_t)pids[5], 0) == 0)
            pause_for(0.01);
    } else {
        const uint32_t peer = self->id == 5 ? 0 : 5;
        expect_failure(HcclRecv(&value, 1, HCCL_DATA_TYPE_INT32, peer, self->comm, NULL),
                       HCCL_E_REMOTE, name_of(VICTIM, pids[VICTIM]));
    }
    for (int i = 1; self->id == 5 && *are_stopped && i <= 4; i += 3)
        while (kill((pid_t)pids[i], SIGCONT) == 0)
            pause_for(0.01);
    expect_success(HcclCommDestroy(self->comm));
}

static job mortal(void (*body)(rank *), int size, const void *subject)
{
    return (job){body, size, .bare = true, .has_deaths = true, .subject = subject};
}

int main(void)
{
    static const scene scenes[] = {
        {"a killed rank fails the calls of all", die, call_on},
        {"a killed rank stops the communicators of idle ranks", die, stay_idle},
        {"a killed rank fails a Recv between two others", die, await_survivor},
        {"a rank that exits with a failure has died", exit_with_failure, stay_idle},
        {"a surviving child does not make its parent look alive", leave_a_child, stay_idle},
    };

    for (const scene *s = scenes; s < scenes + LENGTH(scenes); s++)
        test_job(mortal(play, RANKS, s), "%s", s->promise);
    test_job(mortal(die_in_a_long_call, 4, NULL), "rank 0 dies in the middle of a long call");
    test_job(mortal(die_before_any_call, RANKS, NULL), "a rank dies before its first call");
    test_job(mortal(die_beside_a_stopped_rank, RANKS, NULL), "a stopped rank holds up no news");
    test_job(mortal(die_outside_a_part, 4, NULL), "a sub-communicator outlives a non-member");
    test_job(mortal(end_well, 3, &(bool){true}), "a rank that has destroyed its end may die");
    test_job(mortal(end_well, 3, &(bool){false}), "a rank that exits with 0 has not died");
    test_job((job){leave_unwatched, 4, .bare = true, .setting = {"TUTTI_WAIT_WARNING", "3"}},
             "nor has one that left while nobody was looking");
    for (int i = 0; i <= 1; i++)
        test_job(mortal(die_beyond_gaps, RANKS, &(bool){i}), "news gets past ranks that %s",
                 i ? "are stopped" : "have left");
    return tap_done();
}
