/* Bad arguments get their code and a message, write nothing, and leave the communicator usable. */
#include "harness/trial.h"

static const uint64_t MOST_ELEMENTS = UINT64_C(0x7ffffffff);

static trial prepare(rank *self)
{
    return trial_prepare(self, call_with_blocks(self->subject, self, 100));
}

/* Only rank 0 makes the mistake, so a refused call that counted would put it out of step. */
static void expect_refused(trial *t, HcclResult code, const char *word)
{
    if (t->rank->id == 0)
        expect_failure(trial_issue(t), code, word);
    expect_success(aclrtSynchronizeStream(t->rank->stream));
    trial_verify_untouched(t);
    expect_working(t->rank);
}

static void null_buffers(rank *self)
{
    trial t = prepare(self);
    if (self->subject == &operations[BROADCAST]) {
        t.arguments.output = NULL;
        expect_refused(&t, HCCL_E_PTR, "buf");
        return;
    }
    t.arguments.input = NULL;
    expect_refused(&t, HCCL_E_PTR, "sendBuf");

    t = prepare(self);
    t.arguments.output = NULL;
    expect_refused(&t, HCCL_E_PTR, "recvBuf");
}

static void empty_call(rank *self)
{
    trial t = trial_prepare(self, call_with_blocks(self->subject, self, 0));

    t.arguments.input = t.arguments.output = NULL;
    expect_success(trial_issue(&t));
    expect_success(aclrtSynchronizeStream(self->stream));
    trial_verify_untouched(&t);
    expect_working(self);
}

static void huge_counts(rank *self)
{
    const uint64_t counts[] = {MOST_ELEMENTS + 1, UINT64_C(1) << 62, UINT64_MAX};

    for (size_t i = 0; i < LENGTH(counts); i++) {
        trial t = prepare(self);
        t.arguments.count = t.arguments.matrix[1] = counts[i];
        t.arguments.sent.counts[1] = t.arguments.received.counts[1] = counts[i];
        expect_refused(&t, HCCL_E_PARA, "count");
    }
}

static void absent_roots(rank *self)
{
    const uint32_t roots[] = {self->size, 1 << 16, UINT32_MAX};

    for (size_t i = 0; i < LENGTH(roots); i++) {
        trial t = prepare(self);
        t.arguments.root = roots[i];
        expect_refused(&t, HCCL_E_PARA, "root");
    }
}

static void unknown_types(rank *self)
{
    static const int types[] = {13, HCCL_DATA_TYPE_FP8E8M0 + 1, HCCL_DATA_TYPE_RESERVED, -1};

    for (size_t i = 0; i < LENGTH(types); i++) {
        trial t = prepare(self);
        t.arguments.type = (HcclDataType)types[i];
        expect_refused(&t, HCCL_E_NOT_SUPPORT, "type");
    }
}

static void impossible_reductions(rank *self)
{
    static const int reductions[] = {REDUCTION_COUNT, HCCL_REDUCE_RESERVED, -1};

    for (size_t i = 0; i < LENGTH(reductions); i++) {
        trial t = prepare(self);
        t.arguments.reduction = (HcclReduceOp)reductions[i];
        expect_refused(&t, HCCL_E_NOT_SUPPORT, "reduc");
    }
    for (const data_type *type = data_types; type < data_types + TYPE_COUNT; type++) {
        if (type->kind != OPAQUE)
            continue;
        trial t = trial_prepare(self, (call){self->subject, 5, .type = type});
        expect_refused(&t, HCCL_E_NOT_SUPPORT, type->name);
    }
}

static HcclComm destroyed_communicator(const rank *self)
{
    HcclComm comm = join(self, NULL);

    expect_success(HcclCommDestroy(comm));
    return comm;
}

static void bad_communicators(rank *self)
{
    char junk[256] = "no communicator";
    HcclComm destroyed = destroyed_communicator(self);
    HcclComm successor = join(self, NULL); /* it may take the other's memory, but not its handle */
    const HcclComm handles[] = {NULL, destroyed, junk, junk + 1, self->stream};

    for (size_t i = 0; i < LENGTH(handles); i++) {
        trial t = prepare(self);
        t.arguments.comm = handles[i];
        expect_refused(&t, handles[i] ? HCCL_E_PARA : HCCL_E_PTR, "comm");
    }
    expect_success(HcclCommDestroy(successor));
}

static void bad_streams(rank *self)
{
    char junk[256] = "no stream";
    aclrtStream handles[] = {NULL, junk, self->comm};

    expect_success(aclrtCreateStream(&handles[0]));
    expect_success(aclrtDestroyStream(handles[0]));
    for (size_t i = 0; i < LENGTH(handles); i++) {
        trial t = prepare(self);
        t.arguments.stream = handles[i];
        expect_refused(&t, HCCL_E_PARA, "stream");
    }
}

static void expect_queries_refused(HcclComm comm, HcclResult code)
{
    char name[COMM_NAME_MAX_LENGTH] = "kept";
    uint32_t number = 77;
    uint64_t bytes = 77;
    HcclResult error = HCCL_E_RESERVED;

    expect_failure(HcclGetRankSize(comm, &number), code, "comm");
    expect_failure(HcclGetRankId(comm, &number), code, "comm");
    expect_failure(HcclGetCommName(comm, name), code, "comm");
    expect_failure(HcclGetCommAsyncError(comm, &error), code, "comm");
    expect_failure(tutti_comm_traffic(comm, TUTTI_PATH_STAGED, &bytes), code, "comm");
    expect_failure(tutti_comm_set_algorithm(comm, "ring"), code, "comm");
    expect(strcmp(tutti_comm_last_algorithm(comm), "") == 0);
    expect(number == 77 && bytes == 77 && error == HCCL_E_RESERVED && strcmp(name, "kept") == 0);
}

static void queries_on_bad_handles(rank *self)
{
    char junk[256] = "no communicator";
    HcclComm destroyed = destroyed_communicator(self);

    expect_queries_refused(NULL, HCCL_E_PTR);
    expect_queries_refused(destroyed, HCCL_E_PARA);
    expect_queries_refused(junk, HCCL_E_PARA);
    expect_failure(HcclCommDestroy(destroyed), HCCL_E_PARA, "comm");
    expect_failure(HcclCommDestroy(junk), HCCL_E_PARA, "comm");
    expect_success(HcclCommDestroy(NULL));
    expect_working(self);
}

static void queries_with_bad_arguments(rank *self)
{
    const int unknown_path = TUTTI_PATH_NETWORK + 1;
    uint64_t bytes;

    expect_failure(HcclGetRankSize(self->comm, NULL), HCCL_E_PTR, "NULL");
    expect_failure(HcclGetRankId(self->comm, NULL), HCCL_E_PTR, "NULL");
    expect_failure(HcclGetCommName(self->comm, NULL), HCCL_E_PTR, "NULL");
    expect_failure(HcclGetCommAsyncError(self->comm, NULL), HCCL_E_PTR, "NULL");
    expect_failure(tutti_comm_traffic(self->comm, TUTTI_PATH_STAGED, NULL), HCCL_E_PTR, "NULL");
    expect_failure(tutti_comm_traffic(self->comm, (tutti_path)unknown_path, &bytes), HCCL_E_PARA,
                   "path");
    expect_working(self);
}

static void test_operation(void (*body)(rank *self), const operation *op, const char *promise)
{
    test_job((job){body, 2, .subject = op}, "%s %s", op->name, promise);
}

int main(void)
{
    for (const operation *op = operations; op < operations + OPERATION_COUNT; op++) {
        test_operation(bad_communicators, op, "refuses a NULL, destroyed or made-up communicator");
        test_operation(bad_streams, op, "refuses a destroyed or made-up stream");
        if (op->has_data) {
            test_operation(null_buffers, op, "refuses NULL buffers");
            test_operation(empty_call, op, "needs no buffers for a count of 0");
            test_operation(huge_counts, op, "refuses a count that is too large");
            test_operation(unknown_types, op, "refuses an unknown type");
        }
        if (has_root(op))
            test_operation(absent_roots, op, "refuses a root that is no rank");
        if (op->reduces)
            test_operation(impossible_reductions, op, "refuses what it cannot reduce");
    }
    test_job((job){queries_on_bad_handles, .size = 2}, "the other calls refuse bad handles too");
    test_job((job){queries_with_bad_arguments, .size = 2}, "queries refuse bad arguments");
    return tap_done();
}
