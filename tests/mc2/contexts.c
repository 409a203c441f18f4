/* Arguments, tilings and algConfig. */
#include "support.h"

#include <string.h>

static void check_arguments(rank *self)
{
    char longest[129] = {0};
    void *args, *context;

    expect_failure(HcclKfcAllocOpArgs(NULL), HCCL_E_PTR, "opArgs");
    expect_success(HcclKfcAllocOpArgs(&args));
    expect_success(HcclKfcOpArgsSetSrcDataType(args, HCCL_DATA_TYPE_BFP16));
    expect_success(HcclKfcOpArgsSetDstDataType(args, HCCL_DATA_TYPE_FP32));
    expect_success(HcclKfcOpArgsSetReduceType(args, HCCL_REDUCE_MIN));
    expect_success(HcclKfcOpArgsSetCount(args, 0x7FFFFFFFF));
    expect_success(HcclKfcOpArgsSetAlgConfig(args, memset(longest, 'x', 127)));

    expect_failure(HcclKfcOpArgsSetSrcDataType(args, HCCL_DATA_TYPE_RESERVED), HCCL_E_NOT_SUPPORT,
                   "type");
    expect_failure(HcclKfcOpArgsSetDstDataType(args, 99), HCCL_E_NOT_SUPPORT, "type");
    expect_failure(HcclKfcOpArgsSetReduceType(args, HCCL_REDUCE_RESERVED), HCCL_E_NOT_SUPPORT,
                   "reduction");
    expect_failure(HcclKfcOpArgsSetCount(args, 0x800000000), HCCL_E_PARA, "count");
    expect_failure(HcclKfcOpArgsSetAlgConfig(args, memset(longest, 'x', 128)), HCCL_E_PARA, "127");
    expect_failure(HcclKfcOpArgsSetAlgConfig(args, NULL), HCCL_E_PTR, "algConfig");
    expect_failure(HcclKfcOpArgsSetCommEngine(args, COMM_ENGINE_CCU), HCCL_E_NOT_SUPPORT,
                   "commEngine");
    expect_failure(HcclKfcOpArgsSetCount(NULL, 1), HCCL_E_PTR, "opArgs");

    expect_failure(HcclCreateOpResCtx(NULL, HCCL_CMD_ALLREDUCE, args, &context), HCCL_E_PTR,
                   "comm");
    expect_failure(HcclCreateOpResCtx(self->comm, HCCL_CMD_ALLREDUCE, NULL, &context), HCCL_E_PTR,
                   "opArgs");
    expect_failure(HcclCreateOpResCtx(self->comm, HCCL_CMD_ALLREDUCE, args, NULL), HCCL_E_PTR,
                   "opResCtx");
    expect_failure(HcclCreateOpResCtx(self->comm, 104, args, &context), HCCL_E_PARA, "opType 104");
    expect_failure(HcclCreateOpResCtx(self->comm, HCCL_CMD_BATCH_WRITE, args, &context),
                   HCCL_E_NOT_SUPPORT, "opType 18");
    expect_failure(HcclCreateOpResCtx(self->comm, HCCL_CMD_ALLREDUCE, args, &context), HCCL_E_PARA,
                   "xxx");

    expect_success(HcclKfcFreeOpArgs(args));
    expect_failure(HcclKfcFreeOpArgs(args), HCCL_E_PARA, "freed");
    expect_failure(HcclKfcFreeOpArgs(NULL), HCCL_E_PTR, "opArgs");
}

static void create_from_arguments(rank *self)
{
    static const struct {
        HcclCMDType command;
        CommEngine engine;
        char *config, *executor;
    } cases[] = {
        {HCCL_CMD_ALLGATHER, COMM_ENGINE_AICPU, "AllGather=level0:doublering",
         "AicpuAllGatherSoleRing"},
        {HCCL_CMD_ALLGATHER, COMM_ENGINE_AICPU, "AllGather=level0:fullmesh",
         "AicpuAllGatherSoleMesh"},
        {HCCL_CMD_ALLTOALLV, COMM_ENGINE_AICPU, "AlltoAll=level0:fullmesh;level1:pairwise",
         "AicpuAllToAllVSolePairwise"},
        {HCCL_CMD_ALLREDUCE, COMM_ENGINE_AIV, "", "AivAllReduce"},
    };
    void *args, *context, *again;

    expect_success(HcclKfcAllocOpArgs(&args));
    for (size_t i = 0; i < LENGTH(cases); i++) {
        doing("case %zu", i);
        expect_success(HcclKfcOpArgsSetCommEngine(args, cases[i].engine));
        expect_success(HcclKfcOpArgsSetAlgConfig(args, cases[i].config));
        expect_success(HcclCreateOpResCtx(self->comm, cases[i].command, args, &context));
        expect_success(HcclKfcOpArgsSetCount(args, i));
        expect_success(HcclCreateOpResCtx(self->comm, cases[i].command, args, &again));
        expect(again == context);
        run_series(self, context, (series){cases[i].command, 100, .turns = 2});
        expect(starts_with(tutti_mc2_last_algorithm(context), cases[i].executor));
    }
    expect_success(HcclKfcOpArgsSetAlgConfig(args, "Nonsense"));
    expect_failure(HcclCreateOpResCtx(self->comm, HCCL_CMD_ALL, args, &context), HCCL_E_PARA,
                   "Nonsense");
    expect_success(HcclKfcOpArgsSetAlgConfig(args, ""));
    expect_success(HcclCreateOpResCtx(self->comm, HCCL_CMD_ALL, args, &context));
    run_series(self, context, (series){HCCL_CMD_ALLTOALL, 100, .turns = 2});

    expect_success(HcclKfcOpArgsSetAlgConfig(args, "AllGather=level0:ring"));
    expect_failure(HcclCreateOpResCtx(self->comm, HCCL_CMD_ALLREDUCE, args, &context), HCCL_E_PARA,
                   "AllReduce=");
    expect_success(HcclKfcFreeOpArgs(args));
}

/* Makes one change to a sound tiling of two entries, which is `t`. */
#define expect_verdict(engine, change, code, word)                    \
    do {                                                              \
        tiling t = tiling_for(engine, HCCL_CMD_REDUCE_SCATTER, "");   \
        add_entry(&t, HCCL_CMD_REDUCE_SCATTER, "");                   \
        (change);                                                     \
        expect_result(allocate(self, &t), code, word, HERE, #change); \
    } while (0)

static HcclResult allocate(const rank *self, tiling *t)
{
    void *context;
    return HcclAllocComResourceByTilingA5Mc2(self->comm, self->stream, t, &context);
}

static void check_pointers(rank *self)
{
    tiling t = {0}; /* its faults come second */
    void *context;

    expect_failure(HcclAllocComResourceByTiling(NULL, self->stream, &t, &context), HCCL_E_PTR,
                   "comm");
    expect_failure(HcclAllocComResourceByTiling(self->comm, NULL, &t, &context), HCCL_E_PTR,
                   "stream");
    expect_failure(HcclAllocComResourceByTiling(self->comm, self->stream, NULL, &context),
                   HCCL_E_PTR, "mc2Tiling");
    expect_failure(HcclAllocComResourceByTiling(self->comm, self->stream, &t, NULL), HCCL_E_PTR,
                   "opResCtx");

    context = context_for(self, TUTTI_MC2_CCU, HCCL_CMD_ALLGATHER);
    HcclComm other = join(self, NULL);
    expect_failure(CcuKernelLaunch(NULL, context), CCU_E_PTR, "comm");
    expect_failure(CcuKernelLaunch(self->comm, NULL), CCU_E_PTR, "opResCtx");
    expect_failure(CcuKernelLaunch(self->comm, &(tutti_mc2_resources){0}), CCU_E_PARA,
                   "no MC2 context");
    expect_failure(CcuKernelLaunch(other, context), CCU_E_PARA, "another communicator");
    context = context_for(self, TUTTI_MC2_AICPU, HCCL_CMD_ALLGATHER);
    expect_failure(CcuKernelLaunch(self->comm, context), CCU_E_PARA, "no CCU kernel");
    expect_success(HcclCommDestroy(other));
}

static void check_tilings(rank *self)
{
    enum { AICPU = TUTTI_MC2_AICPU, CCU = TUTTI_MC2_CCU };

    expect_verdict(AICPU, t.head.version = 1, HCCL_E_PARA, "version 1");
    expect_verdict(AICPU, t.head.mc2HcommCnt = 4, HCCL_E_PARA, "4 entries");
    expect_verdict(AICPU, t.head.offset[1] = 8, HCCL_E_PARA, "offset[1]");
    expect_verdict(AICPU, t.head.mc2HcommCnt = 0, HCCL_E_NOT_SUPPORT, "no entry");
    expect_verdict(AICPU, t.entries[1].commEngine = CCU, HCCL_E_NOT_SUPPORT, "commEngine 6");
    expect_verdict(5, t.head.version = 101, HCCL_E_NOT_SUPPORT, "commEngine 5");
    expect_verdict(CCU, t.entries[1].commEngine = 0, HCCL_E_NOT_SUPPORT, "commEngine 0");
    expect_verdict(CCU, t.head.version = 100, HCCL_E_NOT_SUPPORT, "version 100");
    expect_verdict(CCU, t.entries[1].opType = HCCL_CMD_ALLGATHER, HCCL_E_NOT_SUPPORT, "same");
    expect_verdict(AICPU, t.entries[1].srcDataType = 99, HCCL_E_NOT_SUPPORT, "data type");
    expect_verdict(AICPU, t.entries[1].srcDataType = HCCL_DATA_TYPE_INT128, HCCL_E_NOT_SUPPORT,
                   "not reduced");
    expect_verdict(AICPU, t.entries[1].opType = HCCL_CMD_REDUCE, HCCL_E_INTERNAL, "opType 3");
    expect_verdict(AICPU, (t.entries[1].opType = HCCL_CMD_ALLTOALLV, t.entries[1].stepSize = 1),
                   HCCL_E_NOT_SUPPORT, "stepSize");
    expect_verdict(CCU, t.entries[0].commEngine = 0, HCCL_SUCCESS, "");
    expect_verdict(0, t.head.version = 100, HCCL_SUCCESS, "");
}

static void read_packed_tiling(rank *self)
{
    struct {
        uint32_t version, count, server[4];
        tutti_mc2_tiling_entry entries[2];
    } packed = {2, 2, .entries = {{.opType = HCCL_CMD_ALLGATHER}, {.opType = HCCL_CMD_ALLREDUCE}}};
    void *context;

    expect_success(HcclAllocComResourceByTiling(self->comm, self->stream, &packed, &context));
    run_series(self, context, (series){HCCL_CMD_ALLREDUCE, 10, .turns = 1});
}

static void show_and_reuse(rank *self)
{
    tiling t = tiling_for(TUTTI_MC2_AICPU, HCCL_CMD_ALLGATHER, "");

    add_entry(&t, HCCL_CMD_ALLREDUCE, "");
    const tutti_mc2_resources *shown = context_of(self, t);
    expect(shown->rankId == (uint64_t)self->id && shown->rankSize == (uint64_t)self->size);
    expect(shown->workSpace && shown->workSpaceSize == 20 * (uint64_t)MIB);
    expect(shown->opType[0] == HCCL_CMD_ALLGATHER && shown->opType[1] == HCCL_CMD_ALLREDUCE);
    expect(shown->algInfo[1].offset == 64 + 280 && shown->algInfo[1].opParam);

    t.entries[2] = t.entries[1];
    t.entries[2].srcDataType = HCCL_DATA_TYPE_FP16;
    t.head.offset[1] += 280;
    expect(context_of(self, t) == shown && shown->algInfo[1].offset == 64 + 2 * 280);
    strcpy(t.entries[2].algConfig, "ring");
    const void *forced = context_of(self, t);
    strcpy(t.entries[0].groupName, "another");
    expect(forced != shown && context_of(self, t) != forced);

    shown = context_for(self, TUTTI_MC2_CCU, HCCL_CMD_REDUCE_SCATTER);
    expect(shown->workSpaceSize == 16 * (uint64_t)MIB && shown->res[0]);
    expect(shown->xnAddr && shown->ckeAddr && shown->algorithmType[0] == 51);
}

static void expect_choice(rank *self, void *context, HcclCMDType command, const char *executor)
{
    run_series(self, context, (series){command, 100, .turns = 2});
    if (!starts_with(tutti_mc2_last_algorithm(context), executor))
        fail("%s has run, not %s", tutti_mc2_last_algorithm(context), executor);
}

static void force_algorithms(rank *self)
{
    tiling t = tiling_for(TUTTI_MC2_AICPU, HCCL_CMD_ALLGATHER, "AicpuAllGatherSoleRing");

    add_entry(&t, HCCL_CMD_REDUCE_SCATTER, "AicpuReduceScatterSoleNHR");
    add_entry(&t, HCCL_CMD_ALLGATHER, "nhr");
    void *context = context_of(self, t);
    expect_choice(self, context, HCCL_CMD_ALLGATHER, "AicpuAllGatherSoleRing");
    expect_choice(self, context, HCCL_CMD_REDUCE_SCATTER, "AicpuReduceScatterSoleNHR");
    expect_success(tutti_mc2_use_entry(context, t.head.offset[2]));
    expect_choice(self, context, HCCL_CMD_ALLGATHER, "AicpuAllGatherSoleNHR");

    context = context_of(self, tiling_for(TUTTI_MC2_CCU, HCCL_CMD_ALLGATHER, "ring"));
    expect_choice(self, context, HCCL_CMD_ALLGATHER, "Ccu");
    expect(strstr(tutti_mc2_last_algorithm(context), "Mesh"));
    expect(!find_logged("cannot run"));
}

static void fall_back(rank *self)
{
    static const char *const configs[] = {
        "AllGather=level0:ring", "Nonsense", "AicpuAllReduceSoleRing", "CcuAllGatherMesh1DMem2Mem",
        "HostAllGatherSoleRing", "pairwise",
    };
    void *plain = context_for(self, TUTTI_MC2_AICPU, HCCL_CMD_ALLGATHER);

    expect_choice(self, plain, HCCL_CMD_ALLGATHER, "Aicpu");
    for (size_t i = 0; i < LENGTH(configs); i++) {
        doing("%s", configs[i]);
        void *context =
            context_of(self, tiling_for(TUTTI_MC2_AICPU, HCCL_CMD_ALLGATHER, configs[i]));
        expect(!find_logged(configs[i]) == !!strchr(configs[i], '='));
        expect_choice(self, context, HCCL_CMD_ALLGATHER, tutti_mc2_last_algorithm(plain));
    }
}

/* Strict mode fixes the order of a sum, which the forced ring does not keep. */
static void stay_strict(rank *self)
{
    enum { COUNT = 1000 };
    void *context = context_of(self, tiling_for(TUTTI_MC2_AICPU, HCCL_CMD_ALLREDUCE, "ring"));
    float terms[COUNT], served[COUNT], called[COUNT];

    for (int i = 0; i < COUNT; i++)
        terms[i] = 1.0F / (float)(1 + i + 7 * self->id);
    const tutti_mc2_handle handle = tutti_mc2_prepare_all_reduce(
        context, terms, served, COUNT, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, 1);
    expect_success(tutti_mc2_commit(context, handle));
    expect_success(tutti_mc2_finalize(context));
    expect_success(HcclAllReduce(terms, called, COUNT, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM,
                                 self->comm, NULL));
    for (int i = 0; i < COUNT; i++)
        expect(served[i] == called[i]);
}

void test_contexts(void)
{
    test_job((job){check_arguments, .size = 1}, "an operator's arguments are checked");
    test_job((job){create_from_arguments, .size = 3},
             "they make a context, with the algorithm that they name");
    test_job((job){check_pointers, .size = 1}, "allocating and launching check their pointers");
    test_job((job){check_tilings, .size = 1}, "each fault of a tiling has its code");
    test_job((job){read_packed_tiling, .size = 2}, "a tiling of version 2 is understood");
    test_job((job){show_and_reuse, .size = 2},
             "a context shows its tiling, and an equal key finds it again");
    test_job((job){force_algorithms, .size = 3},
             "each entry's algConfig is followed, except on the CCU");
    test_job((job){fall_back, .size = 3},
             "one that cannot run gives a warning, and the automatic choice");
    test_job((job){stay_strict, 4, .setting = {"HCCL_DETERMINISTIC", "strict"},
                   .logged = "ring was forced, but"},
             "a server keeps strict mode, whatever its entry forces");
}
