/* Ranks that disagree or stay away: the call fails, says why, and stops the communicator. */
#include "harness/trial.h"

typedef struct version {
    int operation;
    uint64_t count;
    HcclDataType type;
    HcclReduceOp reduction;
    const char *value; /* of the field that differs, as a message gives it */
} version;

typedef struct mismatch {
    const char *field;
    version versions[2]; /* of ranks 0 and 1 */
} mismatch;

static HcclResult async_error(const rank *self)
{
    HcclResult error;

    expect_success(HcclGetCommAsyncError(self->comm, &error));
    return error;
}

/* A stopped communicator may refuse a call at once or when it comes to run. */
static void expect_stopped(rank *self)
{
    const HcclResult error = async_error(self);
    trial t = trial_prepare(self, call_with_blocks(&operations[ALL_REDUCE], self, 100));

    expect(error != HCCL_SUCCESS);
    expect(trial_issue(&t) != HCCL_SUCCESS || aclrtSynchronizeStream(self->stream) != ACL_SUCCESS);
    trial_verify_untouched(&t);
    expect(async_error(self) == error);
}

static void replace_communicator(rank *self)
{
    HcclCommConfig config;

    meet();
    expect_success(HcclCommDestroy(self->comm));
    HcclCommConfigInit(&config);
    config.hcclExecTimeOut = 0;
    self->comm = join(self, &config);
    expect_working(self);
}

static bool explains(const char *message, const mismatch *fault)
{
    return strstr(message, "rank 0") && strstr(message, "rank 1") &&
           strstr(message, fault->field) && strstr(message, fault->versions[0].value) &&
           strstr(message, fault->versions[1].value);
}

static void disagree(rank *self)
{
    const mismatch *fault = self->subject;
    const version *mine = &fault->versions[self->id];
    uint64_t explained[MOST_RANKS];
    trial t = trial_start(self, (call){&operations[mine->operation], mine->count,
                                       type_of(mine->type), .reduction = mine->reduction});

    const aclError result = aclrtSynchronizeStream(self->stream);
    expect(result != ACL_SUCCESS);
    doing("reading the message \"%s\"", tutti_last_error());
    const bool told = result == ACL_ERROR_RT_PARAM_INVALID && explains(tutti_last_error(), fault);
    exchange(self, told, explained);
    expect(!told || async_error(self) == HCCL_E_PARA);
    expect(explained[0] || explained[1]);
    trial_abandon(&t);
    expect_stopped(self);
    replace_communicator(self);
}

/* Rank 1 never makes the call. */
static void time_out(rank *self)
{
    if (self->id == 0) {
        rank caller = *self; /* the others' dice must not fall behind */
        call what = call_with_blocks(self->subject, self, 100);
        what.root = what.operation->from_root; /* so that rank 0 has something to wait for */
        trial t = trial_start(&caller, what);
        expect_failure(aclrtSynchronizeStream(self->stream), ACL_ERROR_RT_TASK_TIMEOUT, "rank 1");
        expect(async_error(self) == HCCL_E_TIMEOUT);
        trial_abandon(&t);
        expect_stopped(&caller);
    }
    replace_communicator(self);
}

static void time_out_by_config(rank *self)
{
    HcclCommConfig config;

    HcclCommConfigInit(&config);
    config.hcclExecTimeOut = 1;
    self->comm = join(self, &config);
    if (self->id == 0)
        expect_failure(HcclBarrier(self->comm, NULL), HCCL_E_TIMEOUT, "rank 1");
    meet();
    expect_success(HcclCommDestroy(self->comm));
}

static void destroy_with_calls_queued(rank *self)
{
    self->comm = join(self, NULL);
    if (self->id == 0) {
        trial first = trial_start(self, call_with_blocks(&operations[ALL_REDUCE], self, MIB));
        trial second = trial_start(self, call_with_blocks(&operations[ALL_GATHER], self, 100));
        expect_success(HcclCommDestroy(self->comm));
        expect(aclrtSynchronizeStream(self->stream) != ACL_SUCCESS);
        trial_abandon(&first);
        trial_verify_untouched(&second);
    }
    meet();
    if (self->id != 0)
        expect_success(HcclCommDestroy(self->comm));
}

#define FP32 HCCL_DATA_TYPE_FP32
#define SUM HCCL_REDUCE_SUM

static const mismatch mismatches[] = {
    {"count", {{ALL_REDUCE, 777, FP32, SUM, "777"}, {ALL_REDUCE, 778, FP32, SUM, "778"}}},
    {"count", {{ALL_GATHER, 7, FP32, SUM, "7"}, {ALL_GATHER, 654321, FP32, SUM, "654321"}}},
    {"type",
     {{ALL_REDUCE, 777, FP32, SUM, "fp32"}, {ALL_REDUCE, 777, HCCL_DATA_TYPE_INT32, SUM, "int32"}}},
    {"reduction",
     {{REDUCE_SCATTER, 2, FP32, SUM, "sum"}, {REDUCE_SCATTER, 2, FP32, HCCL_REDUCE_MAX, "max"}}},
    {"operator",
     {{ALL_REDUCE, 777, FP32, SUM, "AllReduce"}, {ALL_GATHER, 777, FP32, SUM, "AllGather"}}},
    {"operator", {{BARRIER, 0, FP32, SUM, "Barrier"}, {ALL_REDUCE, 1, FP32, SUM, "AllReduce"}}},
};

int main(void)
{
    for (const mismatch *m = mismatches; m < mismatches + LENGTH(mismatches); m++)
        test_job((job){disagree, 2, .subject = m, .setting = {"HCCL_EXEC_TIMEOUT", "2"}},
                 "a differing %s is reported: %s and %s", m->field, m->versions[0].value,
                 m->versions[1].value);
    for (const operation *op = operations; op < operations + OPERATION_COUNT; op++)
        test_job((job){time_out, 2, .subject = op, .setting = {"HCCL_EXEC_TIMEOUT", "0.1"}},
                 "%s times out and names the rank that it waits for", op->name);
    test_job((job){time_out_by_config, 2, .bare = true, .setting = {"HCCL_EXEC_TIMEOUT", "0"}},
             "hcclExecTimeOut beats HCCL_EXEC_TIMEOUT");
    for (int threads = 0; threads <= 1; threads++)
        test_job((job){destroy_with_calls_queued, 2, threads, .bare = true},
                 "destroying a communicator fails its queued calls (%s)", kind_of_ranks(threads));
    return tap_done();
}
