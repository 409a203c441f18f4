#include "support.h"

#include "../hccl/harness/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FILLER = 0x5a5a5a5a };

void add_entry(tiling *t, HcclCMDType command, const char *config)
{
    const uint32_t i = t->head.mc2HcommCnt++;
    tutti_mc2_tiling_entry *entry = &t->entries[i];

    t->head.offset[i] = (uint32_t)((char *)entry - (char *)t);
    entry->commEngine = t->entries[0].commEngine;
    entry->srcDataType = entry->dstDataType = HCCL_DATA_TYPE_INT32;
    entry->opType = command;
    snprintf(entry->algConfig, sizeof entry->algConfig, "%s", config);
}

tiling tiling_for(int engine, HcclCMDType command, const char *config)
{
    tiling t = {.head.version = engine == TUTTI_MC2_CCU ? 101 : 100,
                .entries[0].commEngine = (uint8_t)engine};

    add_entry(&t, command, config);
    return t;
}

void *context_of(const rank *self, tiling t)
{
    void *context;

    expect_success(HcclAllocComResourceByTiling(self->comm, self->stream, &t, &context));
    return context;
}

void *context_for(const rank *self, int engine, HcclCMDType command)
{
    return context_of(self, tiling_for(engine, command, ""));
}

/* ---- Series. An input is a function of who sends it to whom, and of its place in that tensor ---
 */

static bool sends_to_each(const series *s)
{
    return s->command != HCCL_CMD_ALLREDUCE && s->command != HCCL_CMD_ALLGATHER;
}

static bool reduces(const series *s)
{
    return s->command == HCCL_CMD_ALLREDUCE || s->command == HCCL_CMD_REDUCE_SCATTER;
}

static uint32_t value(const series *s, int from, int to, uint64_t index)
{
    return (uint32_t)mix(s->seed + (uint64_t)from * MOST_RANKS + (sends_to_each(s) ? to : 0),
                         index);
}

/* A third of the blocks of an AlltoAllV are empty. */
static uint64_t count_between(const series *s, int from, int to)
{
    const uint64_t dice = mix(s->seed + from, to);

    if (s->command != HCCL_CMD_ALLTOALLV)
        return s->count;
    return dice % 3 ? 1 + dice / 3 % s->count : 0;
}

static void lay_out(series *s)
{
    const int me = s->self->id, size = s->self->size;
    const bool is_reversed = s->command == HCCL_CMD_ALLTOALLV;

    s->stride = (uint64_t)s->count * s->turns + s->gap;
    s->sent_length = s->stride * (sends_to_each(s) ? size : 1);
    s->received_length = s->stride * (reduces(s) ? 1 : size);
    for (int peer = 0; peer < size; peer++) {
        s->sent.counts[peer] = count_between(s, me, peer);
        s->sent.displacements[peer] = sends_to_each(s) ? peer * s->stride : 0;
        s->received.counts[peer] = count_between(s, peer, me);
        s->received.displacements[peer] =
            reduces(s) ? 0 : (is_reversed ? size - 1 - peer : peer) * s->stride;
    }
}

series open_series(rank *self, series s)
{
    s.self = self;
    s.seed = draw(&self->common_dice);
    lay_out(&s);

    const size_t length = s.sent_length + s.received_length;
    expect_success(
        aclrtMalloc((void **)&s.memory, length * sizeof *s.memory, ACL_MEM_MALLOC_HUGE_FIRST));
    for (size_t i = 0; i < length; i++)
        s.memory[i] = FILLER;
    s.input = s.memory;
    s.output = s.memory + s.sent_length;
    if (s.in_place && reduces(&s))
        s.output = s.input + s.sent.displacements[self->id];
    else if (s.in_place)
        s.input = s.output + s.received.displacements[self->id];
    return s;
}

tutti_mc2_handle prepare(void *context, const series *s)
{
    const HcclDataType type = HCCL_DATA_TYPE_INT32;
    const uint64_t stride = s->stride == s->count ? 0 : s->stride;

    switch (s->command) {
    case HCCL_CMD_ALLREDUCE:
        return tutti_mc2_prepare_all_reduce(context, s->input, s->output, s->count, type,
                                            HCCL_REDUCE_SUM, s->turns);
    case HCCL_CMD_ALLGATHER:
        return tutti_mc2_prepare_all_gather(context, s->input, s->output, s->count, type, stride,
                                            s->turns);
    case HCCL_CMD_REDUCE_SCATTER:
        return tutti_mc2_prepare_reduce_scatter(context, s->input, s->output, s->count, type,
                                                HCCL_REDUCE_SUM, stride, s->turns);
    case HCCL_CMD_ALLTOALL:
        return tutti_mc2_prepare_all_to_all(context, s->input, s->output, s->count, type, stride,
                                            s->turns);
    default: {
        blocks sent = s->sent, received = s->received; /* which end with this call */
        return tutti_mc2_prepare_all_to_all_v(context, s->input, sent.counts, sent.displacements,
                                              type, s->output, received.counts,
                                              received.displacements, type, s->turns);
    }
    }
}

void make_input(const series *s, uint32_t turn)
{
    for (int to = 0; to < (sends_to_each(s) ? s->self->size : 1); to++) {
        const uint64_t count = s->sent.counts[to];

        for (uint64_t i = turn * count; i < (turn + 1) * count; i++)
            s->input[s->sent.displacements[to] + i] = value(s, s->self->id, to, i);
    }
}

static uint32_t expected(const series *s, int from, uint64_t index)
{
    uint32_t sum = 0;

    if (!reduces(s))
        return value(s, from, s->self->id, index);
    for (int each = 0; each < s->self->size; each++)
        sum += value(s, each, s->self->id, index);
    return sum;
}

void expect_output(const series *s, uint32_t turn)
{
    for (int from = 0; from < (reduces(s) ? 1 : s->self->size); from++) {
        const uint64_t count = s->received.counts[from];

        for (uint64_t i = turn * count; i < (turn + 1) * count; i++)
            if (s->output[s->received.displacements[from] + i] != expected(s, from, i))
                fail("turn %u has a wrong element %zu in block %d", turn, (size_t)i, from);
    }
}

void abandon_series(series *s)
{
    expect_success(aclrtFree(s->memory));
}

void close_series(series *s)
{
    for (int from = 0; from < (reduces(s) ? 1 : s->self->size); from++)
        for (uint64_t i = s->received.counts[from] * s->turns; i < s->stride; i++)
            expect(s->output[s->received.displacements[from] + i] == FILLER);
    abandon_series(s);
}

void run_series(rank *self, void *context, series s)
{
    s = open_series(self, s);

    const tutti_mc2_handle handle = prepare(context, &s);
    expect_success(handle);
    for (uint32_t turn = 0; turn < s.turns; turn++) {
        make_input(&s, turn);
        expect_success(tutti_mc2_commit(context, handle));
    }
    expect_success(tutti_mc2_finalize(context));
    for (uint32_t turn = 0; turn < s.turns; turn++)
        expect_output(&s, turn);
    close_series(&s);
}

const char *name_of_engine(int engine)
{
    return engine == TUTTI_MC2_CCU ? "Ccu" : "Aicpu";
}

bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

int main(void)
{
    test_contexts();
    test_turns();
    test_faults();
    return tap_done();
}
