/* The compositions and the families for several hosts, run for real on even and uneven clusters. */
#include "../hccl/harness/draw.h"
#include "../hccl/harness/executors.h"
#include "../hccl/harness/random.h"
#include "../hccl/harness/reference.h"
#include "../hccl/harness/trial.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct subject {
    const char *manner, *families;
    bool has_roots;
} subject;

static const subject subjects[] = {
    {"Sequence", "MeshNHR", true},
    {"Sequence", "MeshNHRMesh", true},
    {"Sequence", "RingCirculantRHD", false},
    {"Parallel", "MeshNHR", true},
    {"Concur", "MeshNHR", true},
    {"PipeLine", "MeshNHR", true},
    {"Sole", "AHC", false},
    {"Sole", "AHC_BROKE", false},
    {"Sole", "Pipeline", false},
};

static bool serves(const subject *s, const operation *op)
{
    return !(op->input_per_rank && op->output_per_rank) && (s->has_roots || !has_root(op));
}

/* On a random engine and data path. */
static void run_forced(rank *self, const subject *s, call what)
{
    const bool is_direct = what.operation->has_data && draw_below(&self->common_dice, 2);
    char name[128];

    snprintf(name, sizeof name, "%s%s%s%s%s", draw_below(&self->common_dice, 2) ? "Aiv" : "Host",
             what.operation->name, s->manner, s->families, is_direct ? "Mem2Mem" : "");
    force(self, name);
    run(self, what);
    if (what.count && what.spread == EVEN) /* a call with no elements chooses nothing */
        expect_executor(self, name);
}

static void try_operation(rank *self, const subject *s, const operation *op)
{
    call tiny = call_with_blocks(op, self, 1);

    for (tiny.root = 0; tiny.root < self->size; tiny.root++) {
        tiny.count = (uint64_t)tiny.root + 1;
        run_forced(self, s, draw_buffers(self, tiny));
    }
    for (int i = 0; i < 8; i++)
        run_forced(self, s, draw_call(self, op, 256 * KIB));
}

static void every_operator(rank *self)
{
    for (const operation *op = operations; op < operations + OPERATION_COUNT; op++)
        if (serves(self->subject, op))
            try_operation(self, self->subject, op);
}

/* Staging memory is short, so this takes several passes. */
static void long_calls(rank *self)
{
    for (const subject *s = subjects; s < subjects + LENGTH(subjects); s++) {
        for (const operation *op = operations; op <= &operations[REDUCE_SCATTER]; op++) {
            call what = call_with_blocks(op, self, 2 * MIB / self->size);
            what.count++;
            run_forced(self, s, draw_buffers(self, what));
        }
    }
}

static void force_family(const rank *self, const subject *s)
{
    char name[64];

    snprintf(name, sizeof name, "%s%s", strcmp(s->manner, "Sole") ? s->manner : "", s->families);
    force(self, name);
}

/* In bf16, 256 + 1 is 256: a partial sum that is rounded loses its ones. */
static void rounds_once(rank *self)
{
    enum { COUNT = 1001 };
    const data_type *type = type_of(HCCL_DATA_TYPE_BFP16);
    uint16_t input[COUNT];

    for (int i = 0; i < COUNT; i++)
        input[i] = (uint16_t)encode_float(type, i % self->size == self->id ? 256 : 1);
    for (const subject *s = subjects; s < subjects + LENGTH(subjects); s++) {
        uint16_t output[COUNT] = {0};

        doing("%s%s", s->manner, s->families);
        force_family(self, s);
        expect_success(
            HcclAllReduce(input, output, COUNT, type->id, HCCL_REDUCE_SUM, self->comm, NULL));
        expect(strstr(tutti_comm_last_algorithm(self->comm), s->families));
        for (int i = 0; i < COUNT; i++)
            expect(output[i] == encode_float(type, 256 + self->size - 1));
    }
}

static void expect_fold_tree(rank *self, uint64_t count)
{
    const call what = {&operations[ALL_REDUCE], count, type_of(HCCL_DATA_TYPE_FP32),
                       HCCL_REDUCE_SUM, .values = CANCELLING};
    trial t = trial_start(self, what);

    expect_success(aclrtSynchronizeStream(self->stream));
    expect(follows_fold_tree(&t.call, self->size, t.layout.spans, t.arguments.output));
    trial_verify(&t);
}

static void stays_strict(rank *self)
{
    expect_fold_tree(self, 300 * KIB);
    for (const subject *s = subjects; s < subjects + LENGTH(subjects); s++) {
        force_family(self, s);
        expect_fold_tree(self, KIB);
    }
}

static void free_choice(rank *self)
{
    for (int i = 0; i < 100; i++)
        run(self, draw_call(self, draw_operation(self), 4 * MIB));
}

static void test_cluster(const char *name, const char *cluster, int size)
{
    setenv("TUTTI_TEST_CLUSTER", cluster, 1);
    for (const subject *s = subjects; s < subjects + LENGTH(subjects); s++)
        test_job((job){every_operator, size, .subject = s}, "%s%s is right on %s", s->manner,
                 s->families, name);
    test_job((job){long_calls, size, .setting = {"HCCL_BUFFSIZE", "1"}},
             "all take long calls on %s", name);
    test_job((job){rounds_once, .size = size}, "all round bf16 once on %s", name);
    test_job((job){stays_strict, size, .setting = {"HCCL_DETERMINISTIC", "strict"},
                   .logged = "strict mode"},
             "all give way to strict mode on %s", name);
    test_job((job){free_choice, .size = size}, "the automatic choices are right on %s", name);
}

int main(void)
{
    test_cluster("2x2", "shm,tcp aabb", 4);
    test_cluster("3+2+1", "shm,tcp aaabbc", 6);
    test_cluster("interleaved hosts", "shm,tcp ababab", 6);
    test_cluster("three layers", "shm,tcp abcadcbc xxyxyyxy", 8);
    return tap_done();
}
