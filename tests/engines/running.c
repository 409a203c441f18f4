/* The engine that is asked for runs the call, gives HOST's bits, and fails as HOST does. */
#include "../faults/support.h"
#include "../hccl/harness/draw.h"
#include "../hccl/harness/executors.h"
#include "../hccl/harness/random.h"
#include "../hccl/harness/trial.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct engine {
    const char *mode, *prefix, *suffix;
    uint32_t field; /* of HcclCommConfig */
} engine;

enum { AICPU, CCU_MS, CCU_SCHED };
static const engine engines[] = {{"AI_CPU", "Aicpu", "", 2},
                                 {"CCU_MS", "CcuMS", "", 5},
                                 {"CCU_SCHED", "CcuSched", "Mem2Mem", 6}};

static void expect_engine(const rank *self, const char *prefix)
{
    const char *chosen = tutti_comm_last_algorithm(self->comm);

    if (strncmp(chosen, prefix, strlen(prefix)) != 0)
        fail("the call chose \"%s\", and no %s executor", chosen, prefix);
}

/* ---- Choosing ---- */

static const engine *engine_due(const engine *asked, const call *what)
{
    if (asked == &engines[AICPU] || !what->operation->reduces)
        return asked;
    if (what->reduction == HCCL_REDUCE_PROD || what->type->bytes == 8)
        return &engines[AICPU];
    return what->type->id == HCCL_DATA_TYPE_INT8 ? &engines[CCU_SCHED] : asked;
}

static void run_every_type(rank *self, const operation *op, HcclReduceOp reduction)
{
    for (const data_type *type = data_types; type < data_types + TYPE_COUNT; type++) {
        const call what = {op, 50, type, .reduction = reduction};
        const engine *due = engine_due(self->subject, &what);

        if (!accepts(op, type))
            continue;
        run(self, draw_buffers(self, what));
        expect_engine(self, due->prefix);
        expect((*tutti_comm_last_fallback(self->comm) != '\0') == (due != self->subject));
    }
}

static void falls_back_only_where_it_must(rank *self)
{
    for (const operation *op = operations; op < operations + OPERATION_COUNT; op++)
        for (int reduction = 0; reduction < (op->reduces ? REDUCTION_COUNT : 1); reduction++)
            run_every_type(self, op, (HcclReduceOp)reduction);
}

static void chosen_by_config(rank *self)
{
    const engine *asked = self->subject;
    const call what = {.count = 1000, .type = type_of(HCCL_DATA_TYPE_INT32), .seed = 1};
    HcclCommConfig config;

    HcclCommConfigInit(&config);
    config.hcclOpExpansionMode = asked->field;
    self->comm = join(self, &config);
    run(self, call_with_blocks(&operations[ALL_REDUCE], self, 100));
    expect_engine(self, asked->prefix);
    run(self, self->id ? receive_from(0, what) : send_to(1, what));
    expect_executor(self, self->id ? "AicpuRecv" : "AicpuSend");

    force(self, "AivAllGatherSoleRing");
    run(self, call_with_blocks(&operations[ALL_GATHER], self, 100));
    expect_executor(self, "AivAllGatherSoleRing");
    meet();
    expect_success(HcclCommDestroy(self->comm));
}

/* ---- Who does the work ---- */

/* The page faults of the thread that has this name, or 0 if there is none. */
static unsigned long faults_of(const char *name)
{
    enum { FIELDS_BETWEEN = 8 };
    unsigned long faults = 0;
    glob_t threads;

    expect(glob("/proc/self/task/*/stat", 0, NULL, &threads) == 0);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        FILE *file = fopen(threads.gl_pathv[i], "r");
        char line[1024];
        const char *at = file && fgets(line, sizeof line, file) ? strstr(line, name) : NULL;

        for (int field = 0; at && field < FIELDS_BETWEEN; field++)
            at = strchr(at + 1, ' ');
        faults += at ? strtoul(at, NULL, 10) : 0;
        if (file)
            fclose(file);
    }
    globfree(&threads);
    return faults;
}

/* Whoever first writes a page takes its fault. */
static bool aicpu_writes_output(const rank *self, const char *name, bool in_group)
{
    enum { PAGES = 2048 };
    const size_t bytes = PAGES * (size_t)getpagesize(), block = bytes / (size_t)self->size;
    char *input = malloc(block);
    char *output = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const unsigned long before = faults_of("(tutti-aicpu)");

    expect(input && output != MAP_FAILED);
    madvise(output, bytes, MADV_NOHUGEPAGE);
    memset(input, 1 + self->id, block);
    force(self, name);
    if (in_group)
        expect_success(HcclGroupStart());
    expect_success(HcclAllGather(input, output, block, HCCL_DATA_TYPE_INT8, self->comm, NULL));
    if (in_group)
        expect_success(HcclGroupEnd());
    expect(output[0] == 1 && output[bytes - 1] == self->size);
    munmap(output, bytes);
    free(input);
    return faults_of("(tutti-aicpu)") - before >= PAGES;
}

static void aicpu_does_the_work(rank *self)
{
    for (int in_group = 0; in_group <= 1; in_group++) {
        expect(!aicpu_writes_output(self, "HostAllGatherSoleRing", in_group));
        expect(aicpu_writes_output(self, "AicpuAllGatherSoleRing", in_group));
    }
}

typedef struct older_name {
    const char *name, *executor;
    int op;
    bool has_buffers;
} older_name;

/* The machine counts the runs that it has brought to their end. */
static void machine_does_the_work(rank *self)
{
    const older_name *given = self->subject;
    char text[200];

    self->comm = join(self, NULL);
    force(self, given->name);
    for (size_t bytes = 100; bytes <= 100000; bytes *= 10) {
        run(self, call_with_blocks(&operations[given->op], self, bytes));
        expect_executor(self, given->executor);
        expect(!*tutti_comm_last_fallback(self->comm));
    }
    meet();
    expect_success(HcclCommDestroy(self->comm));

    snprintf(text, sizeof text, "rank %d ran %s on the CCU 4 times", self->id, given->executor);
    const char *line = find_logged(text);
    expect(line && (strstr(line, " 0 buffers") == NULL) == given->has_buffers);
}

static void nothing_is_offloaded(rank *self)
{
    expect_working(self);
    expect(!find_logged("CCU") && faults_of("(tutti-aicpu)") == 0);
}

/* ---- The same bits ---- */

/* `algorithm` is an executor's name from its operator on. */
static void expect_bits_of_host(rank *self, const char *algorithm, call what)
{
    char name[200];

    what.seed = draw(&self->common_dice);
    snprintf(name, sizeof name, "Host%s", algorithm);
    force(self, name);
    const uint64_t digest = run(self, what);
    if (strcmp(tutti_comm_last_algorithm(self->comm), name) != 0)
        return; /* it declines so many ranks */

    for (const engine *e = engines; e < engines + LENGTH(engines); e++) {
        snprintf(name, sizeof name, "%s%s%s", e->prefix, algorithm, e->suffix);
        force(self, name);
        const uint64_t own = run(self, draw_buffers(self, what));
        expect_executor(self, name);
        expect(own == digest);
    }
}

static call rounding_call(rank *self, const operation *op, size_t block_bytes, HcclDataType type)
{
    call what = call_with_blocks(op, self, block_bytes);

    what.count++;
    what.type = type_of(type);
    what.values = type == HCCL_DATA_TYPE_FP32 ? FRACTIONS : CANCELLING;
    what.spread = RAGGED;
    return what;
}

static void same_bits(rank *self)
{
    const size_t bytes = *(const size_t *)self->subject;

    for (const executor *e = NULL; next_executor(NULL, &e);) {
        if (!e->operation->reduces || e->mem2mem || strncmp(e->name, "Host", 4) != 0)
            continue;
        const bool is_narrow = draw_below(&self->common_dice, 2);
        expect_bits_of_host(self, e->name + 4,
                            rounding_call(self, e->operation, bytes,
                                          is_narrow ? HCCL_DATA_TYPE_BFP16 : HCCL_DATA_TYPE_FP32));
    }
}

static void same_bits_composed(rank *self)
{
    static const char *const algorithms[] = {"AllReduceSequenceMeshNHR", "AllReduceParallelMeshNHR",
                                             "AllReducePipeLineRingRing", "AllReduceConcurRingNHR"};

    setenv("TUTTI_HOST_ID", self->id < 3 ? "a" : "b", 1);
    self->comm = join(self, NULL);
    for (size_t i = 0; i < LENGTH(algorithms); i++) {
        expect_bits_of_host(
            self, algorithms[i],
            rounding_call(self, &operations[ALL_REDUCE], 300 * KIB, HCCL_DATA_TYPE_FP16));
        expect_engine(self, "CcuSched");
    }
    meet();
    expect_success(HcclCommDestroy(self->comm));
}

/* ---- Order and failure ---- */

static void engines_take_turns(rank *self)
{
    enum { CALLS = 40 };
    static const char *const settings[] = {"HostAllReduceSoleNHR", "AicpuAllReduceSoleRingMem2Mem",
                                           "CcuMSAllReduceSoleRing", "CcuSchedAllReduceSoleNHR"};
    trial *trials = calloc(CALLS, sizeof *trials);
    rank lanes[] = {*self, *self};

    expect(trials);
    expect_success(aclrtCreateStream(&lanes[1].stream));
    for (int i = 0; i < CALLS; i++) {
        call what = draw_call(self, &operations[ALL_REDUCE], 200 * KIB);
        what.seed = draw(&self->common_dice);
        force(self, settings[draw_below(&self->common_dice, LENGTH(settings))]);
        trials[i] = trial_start(&lanes[draw_below(&self->own_dice, 2)], what);
    }
    finish_all(trials, CALLS);
    expect_success(aclrtDestroyStream(lanes[1].stream));
    free(trials);
}

static void engines_differ(rank *self)
{
    int32_t total;

    self->comm = join(self, NULL);
    force(self, self->id ? "CcuMSAllReduceSoleRing" : "AicpuAllReduceSoleRing");
    expect_failure(sum(self->comm, 1, &total), HCCL_E_PARA, "CcuMSAllReduceSoleRing");
    expect_said("AicpuAllReduceSoleRing");
    meet();
    expect_success(HcclCommDestroy(self->comm));
}

static void peer_is_absent(rank *self)
{
    int32_t total;

    setenv("HCCL_EXEC_TIMEOUT", "0.3", 1);
    self->comm = join(self, NULL);
    if (self->id == 0)
        expect_failure(sum(self->comm, 1, &total), HCCL_E_TIMEOUT, "rank 1");
    meet();

    expect_success(HcclCommSuspend(self->comm));
    meet();
    expect_success(HcclCommResume(self->comm));
    meet();
    expect_sum(self->comm, 1, self->size);
    expect_engine(self, ((const engine *)self->subject)->prefix);
    meet();
    expect_success(HcclCommDestroy(self->comm));
}

static void peer_dies(rank *self)
{
    self->comm = join(self, NULL);
    expect_sum(self->comm, 1, self->size);
    if (self->id == 1)
        die();
    expect_failure(sum_until_failure(self->comm), HCCL_E_REMOTE, "rank 1");
    expect_success(HcclCommDestroy(self->comm));
}

static void call_is_aborted(rank *self)
{
    self->comm = join(self, NULL);
    expect_working(self);
    meet();
    if (self->id == 0) {
        trial t = trial_start(self, call_with_blocks(&operations[ALL_GATHER], self, 100 * KIB));
        expect_success(tutti_comm_abort(self->comm));
        expect(aclrtSynchronizeStream(self->stream) != ACL_SUCCESS);
        trial_abandon(&t);
    }
    meet();
    expect_success(HcclCommDestroy(self->comm));
}

static void test_engine(const engine *e)
{
    job spec = {falls_back_only_where_it_must, 3, .subject = e,
                .setting = {"HCCL_OP_EXPANSION_MODE", e->mode}};

    test_job(spec, "%s runs every operator and type, and falls back only where it must", e->mode);
    test_job((job){chosen_by_config, 2, .bare = true, .subject = e},
             "hcclOpExpansionMode chooses %s, and an executor's name beats it", e->mode);
    spec.bare = true;
    spec.size = 2;
    spec.body = peer_is_absent;
    test_job(spec, "a call on %s times out, and the communicator can be resumed", e->mode);
    spec.body = call_is_aborted;
    test_job(spec, "a call on %s can be aborted", e->mode);
    spec.body = peer_dies;
    spec.has_deaths = true;
    test_job(spec, "a call on %s fails when a peer dies", e->mode);
}

int main(void)
{
    static const older_name names[] = {
        {"CcuAllGatherMesh1DMem2Mem", "CcuSchedAllGatherSoleMeshMem2Mem", ALL_GATHER, false},
        {"CcuKfcReduceScatterMesh1DMem2Mem", "CcuSchedReduceScatterSoleMeshMem2Mem", REDUCE_SCATTER,
         false},
        {"CcuAllReduceMesh2DOneShot", "CcuMSAllReduceSoleMesh2DOneShot", ALL_REDUCE, true}};

    load_executors();
    for (const engine *e = engines; e < engines + LENGTH(engines); e++)
        test_engine(e);
    test_job((job){aicpu_does_the_work, .size = 2}, "the AICPU thread writes its calls' output");
    for (const older_name *n = names; n < names + LENGTH(names); n++)
        test_job((job){machine_does_the_work, 4, .bare = true, .subject = n,
                       .setting = {"TUTTI_LOG", "info"}},
                 "%s runs on the register machine, as one program for all counts", n->name);
    test_job((job){nothing_is_offloaded, 2, .setting = {"TUTTI_LOG", "info"}},
             "neither engine runs unasked");
    test_job((job){same_bits, 6, .subject = &(size_t){9 * KIB}},
             "every algorithm gives the same bits on every engine");
    test_job((job){same_bits, 3, .subject = &(size_t){600 * KIB}},
             "and does so over several passes");
    test_job((job){same_bits_composed, 6, .bare = true}, "compositions do so across hosts");
    test_job((job){engines_take_turns, .size = 3},
             "calls keep their order whatever their engines and streams");
    test_job((job){engines_differ, 2, .bare = true}, "ranks that name different engines are told");
    return tap_done();
}
