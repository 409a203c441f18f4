/* Which path the bytes take: inline, staged or direct. */
#include "harness/executors.h"
#include "harness/trial.h"

#include <inttypes.h>

enum { PATH_COUNT = TUTTI_PATH_DIRECT + 1 };

typedef struct scenario {
    const char *promise;
    size_t block_bytes;
    bool device, threads;
    tutti_path plain, mem2mem; /* that each kind of executor must take */
} scenario;

typedef struct traffic {
    uint64_t bytes[PATH_COUNT];
} traffic;

static traffic read_traffic(const rank *self)
{
    traffic sent;

    for (int path = 0; path < PATH_COUNT; path++)
        expect_success(tutti_comm_traffic(self->comm, (tutti_path)path, &sent.bytes[path]));
    return sent;
}

static traffic measure(rank *self, call what)
{
    const traffic before = read_traffic(self);
    run(self, what);
    traffic sent = read_traffic(self);

    for (int path = 0; path < PATH_COUNT; path++)
        sent.bytes[path] -= before.bytes[path];
    return sent;
}

static void expect_only(const traffic *sent, tutti_path wanted)
{
    for (int path = 0; path < PATH_COUNT; path++)
        if ((sent->bytes[path] > 0) != (path == (int)wanted))
            fail("sent %" PRIu64 " bytes inline, %" PRIu64 " staged and %" PRIu64 " direct",
                 sent->bytes[TUTTI_PATH_INLINE], sent->bytes[TUTTI_PATH_STAGED],
                 sent->bytes[TUTTI_PATH_DIRECT]);
}

/* On two ranks, where every message comes from a user's buffer and none from a temporary. */
static void follow_scenario(rank *self)
{
    const scenario *given = self->subject;

    for (const executor *forced = NULL; next_executor(NULL, &forced);) {
        if (!forced->operation->has_data || has_root(forced->operation))
            continue;
        call what = call_with_blocks(forced->operation, self, given->block_bytes);
        what.input.device = what.output.device = given->device;
        force(self, forced->name);
        const traffic sent = measure(self, what);
        expect_only(&sent, forced->mem2mem ? given->mem2mem : given->plain);
    }
}

static void large_blocks_are_lent_by_default(rank *self)
{
    call what = call_with_blocks(self->subject, self, MIB);
    uint64_t direct[MOST_RANKS], total = 0;

    what.keeps_count = what.input.device = what.output.device = true;
    const traffic sent = measure(self, what);
    expect(sent.bytes[TUTTI_PATH_STAGED] == 0);

    exchange(self, sent.bytes[TUTTI_PATH_DIRECT], direct);
    for (int id = 0; id < self->size; id++)
        total += direct[id];
    const uint64_t senders = what.operation->from_root ? 1 : self->size;
    expect(total >= senders * (self->size - 1) * MIB);
}

static void ring_sends_each_block_once(rank *self)
{
    const size_t block_bytes = 128 * KIB;

    force(self, "HostAllGatherSoleRing");
    const traffic sent =
        measure(self, call_with_blocks(&operations[ALL_GATHER], self, block_bytes));
    expect(sent.bytes[TUTTI_PATH_STAGED] == (self->size - 1) * block_bytes);
}

static void maxima_travel_narrow(rank *self)
{
    const size_t block_bytes = 128 * KIB;
    call what = call_with_blocks(&operations[REDUCE_SCATTER], self, block_bytes);

    what.type = type_of(HCCL_DATA_TYPE_BFP16);
    what.count = block_bytes / sizeof(uint16_t);
    what.reduction = HCCL_REDUCE_MAX;
    force(self, "HostReduceScatterSoleRing");
    expect(measure(self, what).bytes[TUTTI_PATH_STAGED] == (self->size - 1) * block_bytes);
}

static void send_a_known_amount(rank *self)
{
    force(self, "HostAllGatherSoleRing");
    run(self, call_with_blocks(&operations[ALL_GATHER], self, 123456));
}

int main(void)
{
    static const scenario scenarios[] = {
        {"short messages are inline", 16, true, false, TUTTI_PATH_INLINE, TUTTI_PATH_INLINE},
        {"ordinary memory is staged between processes", 128 * KIB, false, false, TUTTI_PATH_STAGED,
         TUTTI_PATH_STAGED},
        {"only Mem2Mem reads aclrtMalloc memory directly", 128 * KIB, true, false,
         TUTTI_PATH_STAGED, TUTTI_PATH_DIRECT},
        {"only Mem2Mem reads another thread's memory directly", 128 * KIB, false, true,
         TUTTI_PATH_STAGED, TUTTI_PATH_DIRECT},
    };

    load_executors();
    for (const scenario *s = scenarios; s < scenarios + LENGTH(scenarios); s++)
        test_job((job){follow_scenario, 2, s->threads, .subject = s}, "%s", s->promise);
    for (int size = 2; size <= 4; size += 2) {
        test_job((job){large_blocks_are_lent_by_default, size, .subject = &operations[BROADCAST]},
                 "a Broadcast of 1 MiB from aclrtMalloc is lent by default on %d ranks", size);
        test_job((job){large_blocks_are_lent_by_default, size, .subject = &operations[ALL_GATHER]},
                 "and so is an AllGather on %d ranks", size);
    }
    test_job((job){ring_sends_each_block_once, .size = 4}, "the traffic is counted to the byte");
    test_job((job){maxima_travel_narrow, .size = 4}, "partial maxima of bf16 are not widened");
    test_job((job){send_a_known_amount, 2, .setting = {"TUTTI_LOG", "info"}, .logged = "123456"},
             "TUTTI_LOG=info shows the traffic");
    return tap_done();
}
