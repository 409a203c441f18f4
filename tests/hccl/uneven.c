/* The operators that take a count for each block, and the rules of the AlltoAll family. */
#include "harness/draw.h"
#include "harness/executors.h"
#include "harness/trial.h"

#include <sys/mman.h>
#include <unistd.h>

static bool is_pairwise(const operation *op)
{
    return op->input_per_rank && op->output_per_rank;
}

static trial prepare(rank *self)
{
    return trial_prepare(self, call_with_blocks(self->subject, self, 100));
}

/* ---- Calls that are right ---- */

/* Blocks of 0 or 1 elements leave whole ranks, and whole calls, with nothing. */
static void empty_blocks(rank *self)
{
    static const uint64_t counts[] = {0, 1, 1, 1, 300, 50000};

    for (const executor *forced = NULL;
         next_algorithm(&self->common_dice, self->subject, &forced);) {
        force(self, forced->name);
        for (size_t i = 0; i < LENGTH(counts); i++) {
            call what = draw_call(self, forced->operation, 0);
            what.count = counts[i];
            what.spread = SPARSE;
            what.omits_unused = true;
            run(self, what);
        }
    }
}

static void new_counts_in_a_queue(rank *self)
{
    trial queue[50];

    for (size_t i = 0; i < LENGTH(queue); i++) {
        call what = draw_call(self, self->subject, MIB);
        what.spread = i % 3 ? RAGGED : SPARSE;
        queue[i] = trial_start(self, what);
    }
    finish_all(queue, LENGTH(queue));
}

static void unused_displacements(rank *self)
{
    for (int round = 0; round < 10; round++) {
        call what = call_with_blocks(self->subject, self, 100);
        what.spread = SPARSE;
        trial t = trial_prepare(self, what);
        for (int i = 0; i < self->size; i++) {
            if (t.arguments.sent.counts[i] == 0)
                t.arguments.sent.displacements[i] = UINT64_MAX;
            if (t.arguments.received.counts[i] == 0)
                t.arguments.received.displacements[i] = UINT64_MAX;
        }
        expect_success(trial_issue(&t));
        finish_all(&t, 1);
    }
}

static blocks in_bytes(blocks all, size_t width)
{
    for (int i = 0; i < MOST_RANKS; i++) {
        all.counts[i] *= width;
        all.displacements[i] *= width;
    }
    return all;
}

/* Even ranks send floats and receive bytes; odd ranks do the opposite. */
static void differing_types(rank *self)
{
    const HcclDataType types[] = {HCCL_DATA_TYPE_FP32, HCCL_DATA_TYPE_UINT8};
    const int odd = self->id % 2;
    call what = call_with_blocks(&operations[ALL_TO_ALL_V], self, 100 * KIB);

    what.spread = RAGGED;
    trial t = trial_prepare(self, what);
    const blocks sent = in_bytes(t.arguments.sent, odd ? sizeof(float) : 1);
    const blocks received = in_bytes(t.arguments.received, odd ? 1 : sizeof(float));
    expect_success(HcclAlltoAllV(t.arguments.input, sent.counts, sent.displacements, types[odd],
                                 t.arguments.output, received.counts, received.displacements,
                                 types[!odd], self->comm, self->stream));
    finish_all(&t, 1);
}

/* ---- Calls that are refused. Only rank 0 makes them, so one that counted would show. ---- */

static void expect_no_harm(trial *t)
{
    expect_success(aclrtSynchronizeStream(t->rank->stream));
    trial_verify_untouched(t);
    expect_working(t->rank);
}

static void expect_refused(trial *t, const char *word)
{
    if (t->rank->id == 0)
        expect_failure(trial_issue(t), HCCL_E_PARA, word);
    expect_no_harm(t);
}

static void wrong_own_count(rank *self)
{
    trial t = prepare(self);

    t.arguments.count++;
    t.arguments.received.counts[0] += is_pairwise(self->subject);
    expect_refused(&t, "count");

    t = prepare(self);
    t.arguments.count = 0;
    t.arguments.sent.counts[0] *= !is_pairwise(self->subject);
    expect_refused(&t, "count");
}

static void negative_displacement(rank *self)
{
    trial t = prepare(self);

    t.arguments.sent.displacements[1] = t.arguments.received.displacements[1] = (uint64_t)-1;
    expect_refused(&t, "displs[1]");
}

static void one_buffer_for_both(rank *self)
{
    trial t = prepare(self);

    t.arguments.output = t.arguments.input;
    expect_refused(&t, "sendBuf is recvBuf");
}

static void omit_each_array(const arguments *with)
{
    const uint64_t *counts = with->sent.counts, *places = with->sent.displacements, own = counts[0];
    void *in = with->input, *out = with->output;
    const HcclDataType type = with->type;
    HcclComm comm = with->comm;

    expect_failure(HcclAllGatherV(in, own, out, NULL, places, type, comm, NULL), HCCL_E_PTR,
                   "recvCounts");
    expect_failure(HcclAllGatherV(in, own, out, counts, NULL, type, comm, NULL), HCCL_E_PTR,
                   "recvDispls");
    expect_failure(
        HcclReduceScatterV(in, NULL, places, out, own, type, with->reduction, comm, NULL),
        HCCL_E_PTR, "sendCounts");
    expect_failure(
        HcclReduceScatterV(in, counts, NULL, out, own, type, with->reduction, comm, NULL),
        HCCL_E_PTR, "sendDispls");
    expect_failure(HcclAlltoAllV(in, NULL, places, type, out, counts, places, type, comm, NULL),
                   HCCL_E_PTR, "sendCounts");
    expect_failure(HcclAlltoAllV(in, counts, NULL, type, out, counts, places, type, comm, NULL),
                   HCCL_E_PTR, "sdispls");
    expect_failure(HcclAlltoAllV(in, counts, places, type, out, NULL, places, type, comm, NULL),
                   HCCL_E_PTR, "recvCounts");
    expect_failure(HcclAlltoAllV(in, counts, places, type, out, counts, NULL, type, comm, NULL),
                   HCCL_E_PTR, "rdispls");
    expect_failure(HcclAlltoAllVC(in, NULL, type, out, type, comm, NULL), HCCL_E_PTR,
                   "sendCountMatrix");
}

static void null_arrays(rank *self)
{
    trial t = prepare(self);

    if (self->id == 0)
        omit_each_array(&t.arguments);
    expect_no_harm(&t);
}

static void unequal_sides(rank *self)
{
    trial t = prepare(self);
    const arguments *with = &t.arguments;

    if (self->id == 0) {
        expect_failure(
            HcclAlltoAll(with->input, 2, with->type, with->output, 3, with->type, self->comm, NULL),
            HCCL_E_PARA, "recvCount");
        expect_failure(
            HcclAlltoAll(with->input, 0, with->type, with->output, 3, with->type, self->comm, NULL),
            HCCL_E_PARA, "recvCount");
        expect_failure(HcclAlltoAll(with->input, 2, with->type, with->output, 2,
                                    HCCL_DATA_TYPE_INT32, self->comm, NULL),
                       HCCL_E_PARA, "recvType");
    }
    expect_no_harm(&t);
}

/* ---- Ranks that disagree ---- */

typedef struct mismatch {
    const operation *operation;
    uint64_t counts[2]; /* that ranks 0 and 1 give the block that goes from 0 to 1 */
} mismatch;

enum { ROOMY_COUNT = 200000 };

static void miscount(arguments *with, const operation *op, int id, uint64_t count)
{
    const bool is_own_block = id == (op->input_per_rank ? 1 : 0);

    with->matrix[1] = count;
    if (is_pairwise(op)) {
        *(id == 0 ? &with->sent.counts[1] : &with->received.counts[0]) = count;
        return;
    }
    with->sent.counts[1] = with->received.counts[0] = count;
    if (is_own_block)
        with->count = count;
}

static void disagree(rank *self)
{
    const mismatch *fault = self->subject;
    call roomy = call_with_blocks(fault->operation, self, ROOMY_COUNT * sizeof(float));
    uint64_t told[MOST_RANKS];

    roomy.keeps_count = true;
    trial t = trial_prepare(self, roomy);
    miscount(&t.arguments, fault->operation, self->id, fault->counts[self->id]);
    expect_success(trial_issue(&t));
    const aclError result = aclrtSynchronizeStream(self->stream);
    doing("reading the message \"%s\"", tutti_last_error());
    exchange(self, result == ACL_ERROR_RT_PARAM_INVALID && strstr(tutti_last_error(), "count"),
             told);
    expect(told[0] || told[1]);
    expect(result != ACL_SUCCESS || self->id == 0); /* a sender need not learn of it */
    trial_abandon(&t);
}

/* A call with no elements meets no peer, so only the next one can show that ranks are out of step.
 */
static void one_rank_has_nothing(rank *self)
{
    uint64_t told[MOST_RANKS];

    if (self->id == 0) {
        trial empty = trial_start(self, call_with_blocks(self->subject, self, 0));
        trial_verify_untouched(&empty);
    }
    trial t = trial_start(self, call_with_blocks(self->subject, self, 100));
    expect(aclrtSynchronizeStream(self->stream) != ACL_SUCCESS);
    doing("reading the message \"%s\"", tutti_last_error());
    exchange(self, strstr(tutti_last_error(), "count") != NULL, told);
    expect(told[0] || told[1]);
    trial_abandon(&t);
}

static void test_mismatches(const operation *op)
{
    static const int counts[][2] = {{5, 6}, {ROOMY_COUNT, 7}, {0, 5}, {5, 0}};

    for (size_t i = 0; i < LENGTH(counts); i++)
        test_job((job){disagree, 2, .subject = &(mismatch){op, {counts[i][0], counts[i][1]}},
                       .setting = {"HCCL_EXEC_TIMEOUT", "10"}},
                 "%s reports a block that is sent as %d and received as %d", op->name, counts[i][0],
                 counts[i][1]);
}

static void test_operation(void (*body)(rank *self), int size, int index, const char *promise)
{
    test_job((job){body, size, .subject = &operations[index]}, "%s on %d ranks %s",
             operations[index].name, size, promise);
}

/* Pages: the block for rank 0, one that cannot be read, the output, and the block for rank 1. */
static void output_in_a_gap(rank *self)
{
    const size_t page = (size_t)getpagesize();
    const uint64_t ones[] = {1, 1}, apart[] = {0, 3 * page}, together[] = {0, 1};
    char *input = mmap(NULL, 4 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *output = input + 2 * page;

    expect(input != MAP_FAILED && mprotect(input + page, page, PROT_NONE) == 0);
    input[0] = (char)(10 + self->id);
    input[3 * page] = (char)(20 + self->id);
    expect_success(HcclAlltoAllV(input, ones, apart, HCCL_DATA_TYPE_INT8, output, ones, together,
                                 HCCL_DATA_TYPE_INT8, self->comm, NULL));
    expect(output[0] == (self->id ? 20 : 10) && output[1] == (self->id ? 21 : 11));
    expect_success(HcclReduceScatterV(input, ones, apart, output, 1, HCCL_DATA_TYPE_INT8,
                                      HCCL_REDUCE_SUM, self->comm, NULL));
    expect(output[0] == (self->id ? 41 : 21));
}

int main(void)
{
    load_executors();
    for (int op = 0; op < OPERATION_COUNT; op++) {
        if (is_pairwise(&operations[op]))
            test_operation(one_buffer_for_both, 2, op, "refuses to work in place");
        if (!operations[op].uneven)
            continue;
        for (int size = 1; size <= 6; size += size < 4 ? 1 : 2)
            test_operation(empty_blocks, size, op,
                           "takes empty blocks, and NULL for empty buffers");
        test_operation(new_counts_in_a_queue, 5, op, "takes new counts on every queued call");
        test_mismatches(&operations[op]);
        if (op == ALL_TO_ALL_VC)
            continue;
        test_operation(unused_displacements, 3, op, "ignores where an empty block lies");
        test_operation(wrong_own_count, 2, op, "refuses two counts for a rank's own block");
        test_operation(negative_displacement, 2, op, "refuses a negative displacement");
    }
    test_job((job){output_in_a_gap, .size = 2}, "what lies between the input's blocks is not read");
    test_operation(differing_types, 4, ALL_TO_ALL_V, "takes a type for each side");
    test_operation(unequal_sides, 2, ALL_TO_ALL, "refuses unequal counts or types");
    test_operation(null_arrays, 2, ALL_TO_ALL_V, "refuses NULL arrays, as do its kin");
    test_operation(one_rank_has_nothing, 2, ALL_REDUCE, "reports a count of 0 on one rank");
    test_operation(one_rank_has_nothing, 2, ALL_GATHER_V, "reports counts of 0 on one rank");
    return tap_done();
}
