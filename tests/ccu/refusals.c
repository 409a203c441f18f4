/* What a kernel's calls refuse while it is recorded. */
#include "kernels.h"

enum { UNKNOWN = 99 };

static void needs_recording(rank *self)
{
    uint64_t handle;

    (void)self;
    expect_failure(CcuVariableAlloc(&handle), CCU_E_PTR, "not recording");
    expect_failure(CcuVariableAssignImm(0, 1), CCU_E_PTR, "not recording");
    expect_failure(CcuLoadVar(4096, 0, 0), CCU_E_PTR, "not recording");
    expect_failure(CcuWriteMemToMem(0, 0, 0, 0, 0, 1), CCU_E_PTR, "not recording");
    expect_failure(CcuLocalNotifyRecord("tag", 1), CCU_E_PTR, "not recording");
    expect_failure(CcuIfEnd("label"), CCU_E_PTR, "not recording");
    expect_failure(CcuFuncCall(1, NULL, 0), CCU_E_PTR, "not recording");
    expect_failure(CcuLoopGroupAddLoopFromVarV2(0, 0, 0, 0, 0), CCU_E_PTR, "not recording");
    _CcuIfStackPush("label");
    _CcuIfStackMarkBodyDone();
    _CcuDoWhileStackPush("label");
    expect(!_CcuIfStackPopForElse() && !_CcuDoWhileStackPopForWhile());
}

static void refuse_handles(void)
{
    CcuVariableHandle v = variable(0);
    const CcuEventHandle e = event();
    const CcuLocalAddrHandle place = local(&v);

    expect(v == 0 && e == 0 && place == 0);
    expect_failure(CcuVariableAddVarToVar(v, v, UNKNOWN), CCU_E_NOT_FOUND, "no variable 99");
    expect_failure(CcuLoadArg(UNKNOWN, 0), CCU_E_NOT_FOUND, "no variable 99");
    expect_failure(CcuAddressAssignImm(UNKNOWN, 0), CCU_E_NOT_FOUND, "no address 99");
    expect_failure(CcuEventWait(UNKNOWN, 1), CCU_E_NOT_FOUND, "no event 99");
    expect_failure(CcuLocalCopyMemToMem(place, UNKNOWN, v, e, 1), CCU_E_NOT_FOUND, "address 99");
    expect_failure(CcuLocalCopyMemToBuffer(0, place, v, e, 1), CCU_E_NOT_FOUND, "no buffer 0");
    expect_failure(CcuVariableGetByIndex(UNKNOWN, 0, &v), CCU_E_NOT_FOUND, "no reservation 99");
    expect_failure(CcuVariableCreateByChannel(0, 0, &v), CCU_E_PTR, "channel");
    expect_failure(CcuNotifyWait(ADDRESS((char[256]){0}), 0, 1), CCU_E_PTR, "channel");
    expect_failure(CcuVariableAlloc(NULL), CCU_E_PTR, "NULL");
    expect_failure(CcuRemoteAddrAlloc(&v, NULL, &v), CCU_E_PTR, "address is NULL");
    expect_failure(CcuBlockEventAlloc(&v, 0), CCU_E_PARA, "count of 0");
    expect_failure(CcuLocalNotifyWait(NULL, 1), CCU_E_PTR, "notifyTag");
    expect_failure(CcuLoadArg(v, UINT32_MAX), CCU_E_PARA, "argument");
}

static void refuse_runs(uint64_t reservation)
{
    CcuVariableHandle block[2], shared;
    CcuBufferHandle b[9];
    const CcuEventHandle e = event();
    const HcclDataType fp32 = HCCL_DATA_TYPE_FP32, fp16 = HCCL_DATA_TYPE_FP16;
    const HcclReduceOp sum = HCCL_REDUCE_SUM;

    must(CcuBlockVariableAlloc(block, 2));
    expect_failure(CcuLoadVar(4096, block[0], 0), CCU_E_PARA, "0 consecutive");
    expect_failure(CcuStoreVar(4096, block[0], 3), CCU_E_PARA, "3 consecutive");
    must(CcuVariableGetByIndex(reservation, 0, &shared));
    expect_failure(CcuLoadVarFromVarAddr(shared, block[0], 3), CCU_E_PARA, "3 consecutive");
    expect_failure(CcuVariableGetByIndex(reservation, 1, &shared), CCU_E_PARA, "no index 1");
    expect_failure(CcuEventGetByIndex(reservation, 0, &shared), CCU_E_PARA, "is of variables");

    must(CcuBlockBufferAlloc(b, 9));
    expect_failure(CcuLocalBufferReduce(NULL, 2, fp32, fp32, sum, 0, e, 1), CCU_E_PARA, "buffers");
    expect_failure(CcuLocalBufferReduce(b, 0, fp32, fp32, sum, 0, e, 1), CCU_E_PARA, "0 buffers");
    expect_failure(CcuLocalBufferReduce(b, 9, fp32, fp32, sum, 0, e, 1), CCU_E_PARA, "9 buffers");
    expect_failure(CcuLocalBufferReduce(b, 2, fp32, fp16, sum, 0, e, 1), CCU_E_NOT_SUPPORT,
                   "wider");
    expect_failure(CcuLocalBufferReduce(b, 2, fp16, fp32, HCCL_REDUCE_MAX, 0, e, 1),
                   CCU_E_NOT_SUPPORT, "wider");
    b[1] = b[2];
    expect_failure(CcuLocalBufferReduce(b, 2, fp32, fp32, sum, 0, e, 1), CCU_E_PARA, "consecutive");
}

static void refuse_constructs(void)
{
    const CcuVariableHandle v = variable(1);
    uint64_t handle;

    expect_failure(CcuIfBegin(v, 0, 6, "a"), CCU_E_PARA, "no condition 6");
    expect_failure(CcuWhileBegin(v, 0, CCU_CONDITION_EQ, NULL), CCU_E_PTR, "label");
    expect_failure(CcuIfElse("a"), CCU_E_NOT_FOUND, "no if \"a\"");
    must(CcuIfBegin(v, 0, CCU_CONDITION_EQ, "a"));
    expect_failure(CcuWhileEnd("a"), CCU_E_NOT_FOUND, "no while \"a\"");
    must(CcuDoWhileBegin("b"));
    expect_failure(CcuIfEnd("a"), CCU_E_INTERNAL, "the do \"b\" is open inside");
    must(CcuDoWhileEnd(v, 0, CCU_CONDITION_EQ, "b"));
    must(CcuIfElse("a"));
    expect_failure(CcuIfElse("a"), CCU_E_INTERNAL, "else already");
    must(CcuIfEnd("a"));

    expect_failure(CcuFuncBlockBegin(NULL, &handle), CCU_E_PTR, "funcPtr");
    expect_failure(CcuFuncBlockLookup(&v, NULL), CCU_E_PTR, "outHandle");
    must(CcuFuncBlockBegin(&v, &handle));
    must(CcuFuncDefineInArg(handle, variable(0)));
    must(CcuFuncBlockEnd(handle));
    expect_failure(CcuFuncBlockBegin(&v, &handle), CCU_E_PARA, "recorded already");
    expect_failure(CcuFuncBlockEnd(handle), CCU_E_NOT_FOUND, "no subroutine 1 is open");
    expect_failure(CcuFuncCall(0, &v, 1), CCU_E_NOT_FOUND, "no subroutine 0");
    expect_failure(CcuFuncCall(handle, NULL, 0), CCU_E_PARA, "takes 1 arguments");
    expect_failure(CcuFuncCall(handle, NULL, 1), CCU_E_PTR, "inArgs");
    expect_failure(CcuFuncCall(handle, &(uint64_t){UNKNOWN}, 1), CCU_E_NOT_FOUND, "variable 99");
}

static void refuse_loops(void)
{
    const CcuLoopGroupConfig group_config = {0};
    const CcuLoopConfig config = {.iterNum = 1};
    CcuLoopGroup group;
    CcuLoop loop;

    expect_failure(_CcuLoopBodyEnter(UNKNOWN), CCU_E_NOT_FOUND, "no loop 99");
    expect_failure(CcuLoopGroupCreate(&group, 0, &group_config), CCU_E_PARA, "maxLoopNum");
    expect_failure(CcuLoopGroupCreate(&group, 1, NULL), CCU_E_PTR, "config");
    expect_failure(CcuLoopGroupCreateCfg(&group, 1, &(CcuLoopGroupCfg){0}), CCU_E_PARA, "CfgInit");
    expect_failure(CcuLoopGroupCreateFromVarV2(&group, 1, 0, 0, 0), CCU_E_NOT_SUPPORT, "V2");
    must(CcuLoopCreate(&loop));
    must(CcuLoopGroupCreate(&group, 1, &group_config));
    expect_failure(CcuLoopGroupAddLoop(group, loop, &config), CCU_E_PARA, "no body");
    expect_failure(_CcuLoopBodyExit(loop), CCU_E_NOT_FOUND, "is open");
    must(_CcuLoopBodyEnter(loop));
    must(_CcuLoopBodyExit(loop));
    expect_failure(_CcuLoopBodyEnter(loop), CCU_E_INTERNAL, "body already");
    expect_failure(CcuLoopGroupAddLoop(UNKNOWN, loop, &config), CCU_E_NOT_FOUND, "group 99");
    expect_failure(CcuLoopGroupAddLoopCfg(group, loop, &(CcuLoopCfg){0}), CCU_E_PARA, "CfgInit");
    expect_failure(CcuLoopGroupAddLoopFromVarV2(group, loop, 0, 0, 0), CCU_E_NOT_SUPPORT, "V2");
    must(CcuLoopGroupAddLoop(group, loop, &config));
    expect_failure(CcuLoopGroupAddLoop(group, loop, &config), CCU_E_PARA, "is full");
}

static CcuResult refused_kernel(CcuKernelArg words)
{
    refuse_handles();
    refuse_runs(*(const uint64_t *)words);
    refuse_constructs();
    refuse_loops();
    store(words, variable(1234));
    return CCU_SUCCESS;
}

static void refuses_calls(rank *self)
{
    const rig r = open_rig(self);
    uint64_t word;

    must(HcommCcuVariableAlloc(r.instance, 0, 1, &word));
    must(run_once(&r, refused_kernel, &word));
    expect(word == 1234);
}

/* ---- What fails the registration, though the function returns CCU_SUCCESS ---- */

static CcuInsHandle instance;

static void enter_loop(void)
{
    CcuLoop loop;

    must(CcuLoopCreate(&loop));
    must(_CcuLoopBodyEnter(loop));
}

static void reduce_wide_type(void)
{
    (void)CcuLocalMemReduce(local(NULL), local(NULL), variable(8), HCCL_DATA_TYPE_INT64,
                            HCCL_REDUCE_SUM, event(), 1);
}

static void multiply(void)
{
    (void)CcuLocalMemReduce(local(NULL), local(NULL), variable(8), HCCL_DATA_TYPE_FP32,
                            HCCL_REDUCE_PROD, event(), 1);
}

static void record_event_in_loop(void)
{
    enter_loop();
    expect(CcuEventRecord(event(), 1) == CCU_E_NOT_SUPPORT);
}

static void record_tag_in_loop(void)
{
    enter_loop();
    expect(CcuLocalNotifyRecord("tag", 1) == CCU_E_NOT_SUPPORT);
}

static void group_in_loop(void)
{
    enter_loop();
    expect(CcuLoopGroupCreate(&(CcuLoopGroup){0}, 1, &(CcuLoopGroupConfig){0}) == CCU_E_INTERNAL);
}

static void call_in_loop(void)
{
    uint64_t handle;

    must(CcuFuncBlockBegin(&instance, &handle));
    must(CcuFuncBlockEnd(handle));
    enter_loop();
    expect(CcuFuncCall(handle, NULL, 0) == CCU_E_INTERNAL);
}

static void recurse(void)
{
    uint64_t handle;

    must(CcuFuncBlockBegin(&instance, &handle));
    expect(CcuFuncCall(handle, NULL, 0) == CCU_E_INTERNAL);
    must(CcuFuncBlockEnd(handle));
}

static void leave_open(void)
{
    must(CcuWhileBegin(variable(0), 0, CCU_CONDITION_NE, "forgotten"));
}

static void part_else_from_if(void)
{
    CCU_IF (variable(0), CCU_CONDITION_EQ, 0) {
    }
    variable(0);
    CCU_ELSE {
    }
}

static void part_while_from_do(void)
{
    CCU_DO {
    }
    const CcuVariableHandle v = variable(0);
    CCU_WHILE (v, CCU_CONDITION_NE, 0) {
    }
}

static void branch_on_unknown(void)
{
    CCU_IF (UNKNOWN, CCU_CONDITION_EQ, 0) {
    }
}

static void mix_dies(void)
{
    uint64_t reservation, v;

    for (uint8_t die = 0; die < 2; die++) {
        must(HcommCcuVariableAlloc(instance, die, 1, &reservation));
        (void)CcuVariableGetByIndex(reservation, 0, &v);
    }
}

typedef struct mistake {
    void (*make)(void);
    CcuResult result;
    const char *word;
} mistake;

static CcuResult mistaken_kernel(CcuKernelArg given)
{
    ((const mistake *)given)->make();
    return CCU_SUCCESS;
}

static void refuses_kernels(rank *self)
{
    static const mistake mistakes[] = {
        {reduce_wide_type, CCU_E_NOT_SUPPORT, "of data type 5"},
        {multiply, CCU_E_NOT_SUPPORT, "no reduction 1"},
        {record_event_in_loop, CCU_E_NOT_SUPPORT, "records an event or a tag"},
        {record_tag_in_loop, CCU_E_NOT_SUPPORT, "records an event or a tag"},
        {group_in_loop, CCU_E_INTERNAL, "a group is created"},
        {call_in_loop, CCU_E_INTERNAL, "a subroutine is used inside"},
        {recurse, CCU_E_INTERNAL, "a subroutine is used inside"},
        {leave_open, CCU_E_INTERNAL, "inside the while \"forgotten\""},
        {part_else_from_if, CCU_E_PTR, "an else has no if"},
        {part_while_from_do, CCU_E_INTERNAL, "inside the do"},
        {branch_on_unknown, CCU_E_NOT_FOUND, "no variable 99"},
        {mix_dies, CCU_E_PARA, "both dies"},
    };
    CcuKernelHandle kernel;

    instance = open_rig(self).instance;
    for (size_t i = 0; i < LENGTH(mistakes); i++) {
        doing("mistake %zu", i);
        must(HcommCcuKernelRegisterStart(instance));
        expect_failure(try_to_register(instance, mistaken_kernel, &mistakes[i], &kernel),
                       mistakes[i].result, mistakes[i].word);
    }
}

void test_refusals(void)
{
    test_job((job){.body = needs_recording, .size = 1, .bare = true},
             "a kernel's calls need a registration");
    test_job((job){.body = refuses_calls, .size = 1},
             "a bad call gets its code and a reason, and records nothing");
    test_job((job){.body = refuses_kernels, .size = 1},
             "a mistake that a kernel may not hear of fails its registration");
}
