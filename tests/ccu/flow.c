/* Branches, loops, subroutines and loop groups. */
#include "kernels.h"

#include <unistd.h>

/* ---- Conditions ---- */

/* Bit 2k is for condition k against the constant 5, and the next against argument 1. */
static CcuResult conditions_kernel(CcuKernelArg result)
{
    const CcuVariableHandle a = argument(0), b = argument(1);
    const CcuVariableHandle taken = variable(0), not_taken = variable(0);

    for (CcuConditionType k = CCU_CONDITION_EQ; k <= CCU_CONDITION_GE; k++) {
        must(CcuIfBegin(a, 5, k, "same"));
        add(taken, 1U << 2 * k);
        must(CcuIfElse("same"));
        add(not_taken, 1U << 2 * k);
        must(CcuIfEnd("same"));
        CCU_IF_VAR (a, k, b) {
            add(taken, 2U << 2 * k);
        }
    }
    store(result, taken);
    store((uint64_t *)result + 1, not_taken);
    return CCU_SUCCESS;
}

static uint64_t truths(uint64_t a, uint64_t b)
{
    return (a == b) | (a != b) << 2 | (a < b) << 4 | (a <= b) << 6 | (a > b) << 8 | (a >= b) << 10;
}

static void compares(rank *self)
{
    const uint64_t values[] = {4, 5, 6, UINT64_MAX};
    const rig r = open_rig(self);
    uint64_t got[2];
    const CcuKernelHandle kernel = register_kernel(&r, conditions_kernel, got);

    for (size_t i = 0; i < 16; i++) {
        const uint64_t a = values[i / 4], b = values[i % 4];
        must(run_kernel(&r, kernel, (uint64_t[]){a, b}));
        expect(got[0] == (truths(a, 5) | truths(a, b) << 1) && got[1] == (truths(a, 5) ^ 0x555));
    }
}

static CcuResult nesting_kernel(CcuKernelArg result)
{
    const CcuVariableHandle a = argument(0), b = argument(1), x = variable(0);

    CCU_IF (a, CCU_CONDITION_EQ, 0) {
        CCU_IF (b, CCU_CONDITION_EQ, 0) {
            add(x, 1);
        }
    }
    CCU_ELSE
        CCU_IF (a, CCU_CONDITION_EQ, 1) {
            add(x, 2);
        }
    CCU_ELSE {
        CCU_IF (b, CCU_CONDITION_EQ, 0) {
            add(x, 4);
        }
        CCU_ELSE {
            add(x, 8);
        }
        add(x, 16);
    }
    CCU_IF (b, CCU_CONDITION_EQ, 0) {
        add(x, 32);
    }
    must(CcuFlushPendingIfs());
    expect(!_CcuIfStackPopForElse());
    store(result, x);
    CCU_IF (a, CCU_CONDITION_EQ, 2) { /* the end of the kernel closes it */
        store(result, b);
    }
    return CCU_SUCCESS;
}

static void nests(rank *self)
{
    const uint64_t wanted[4][2] = {{33, 0}, {34, 2}, {0, 1}, {52, 24}};
    const rig r = open_rig(self);
    uint64_t got = 0;
    const CcuKernelHandle kernel = register_kernel(&r, nesting_kernel, &got);

    for (uint64_t i = 0; i < 8; i++) {
        must(run_kernel(&r, kernel, (uint64_t[]){i / 2, i % 2}));
        expect(got == wanted[i / 2][i % 2]);
    }
}

/* ---- While, and do ---- */

static CcuResult loops_kernel(CcuKernelArg results)
{
    const CcuVariableHandle n = argument(0), i = variable(0), j = variable(0);
    const CcuVariableHandle pairs = variable(0), passes = variable(0), evens = variable(0);

    CCU_WHILE_VAR (i, CCU_CONDITION_LT, n) {
        must(CcuVariableAssignVar(j, i));
        CCU_WHILE (j, CCU_CONDITION_NE, 0) {
            add(pairs, 1);
            must(CcuVariableSubImmToVar(j, j, 1));
        }
        add(i, 1);
    }
    CCU_DO {
        add(passes, 1);
        CCU_DO {
            add(evens, 2);
        }
        CCU_WHILE (evens, CCU_CONDITION_LT, 6)
            ;
        CCU_IF (passes, CCU_CONDITION_EQ, 2) {
            add(evens, 100);
        }
    }
    CCU_WHILE_VAR (passes, CCU_CONDITION_LT, n)
        ;
    return CcuStoreVar(ADDRESS(results), pairs, 3);
}

static void repeats(rank *self)
{
    const uint64_t counts[] = {0, 1, 2, 700};
    const rig r = open_rig(self);
    uint64_t got[3];
    const CcuKernelHandle kernel = register_kernel(&r, loops_kernel, got);

    for (size_t i = 0; i < LENGTH(counts); i++) {
        const uint64_t n = counts[i], passes = n ? n : 1;
        must(run_kernel(&r, kernel, &n));
        expect(got[0] == n * (n - 1) / 2 && got[1] == passes);
        expect(got[2] == 4 + 2 * passes + (n > 1 ? 100 : 0));
    }
}

static CcuResult polling_kernel(CcuKernelArg words)
{
    const CcuVariableHandle id = argument(0), seen = variable(0);

    store((uint64_t *)words + 1, id);
    CCU_WHILE_VAR (seen, CCU_CONDITION_LT, id) {
        must(CcuLoadVar(ADDRESS(words), seen, 1));
    }
    store((uint64_t *)words + 2, id);
    return CCU_SUCCESS;
}

static void polls(rank *self)
{
    const rig first = open_rig(self), second = second_rig(self, &first);
    uint64_t words[3] = {0}, id = 1;
    const CcuKernelHandle kernel = register_kernel(&first, polling_kernel, words);

    must(HcommCcuKernelLaunch(first.thread, kernel, &id, 1));
    await_word(&words[1], 1);
    id = 2;
    must(HcommCcuKernelLaunch(second.thread, kernel, &id, 1));
    id = 3; /* too late for either */
    usleep(20 * 1000);
    expect(__atomic_load_n(&words[1], __ATOMIC_ACQUIRE) == 1);

    __atomic_store_n(&words[0], 1, __ATOMIC_RELEASE);
    must(aclrtSynchronizeStream(first.stream));
    await_word(&words[1], 2);
    expect(words[2] == 1);
    __atomic_store_n(&words[0], 2, __ATOMIC_RELEASE);
    must(aclrtSynchronizeStream(second.stream));
    expect(words[2] == 2);
}

/* ---- Subroutines ---- */

static CcuResult subroutine_kernel(CcuKernelArg results)
{
    const CcuVariableHandle total = variable(0), three = variable(3), four = variable(4);
    CcuVariableHandle formals[2];
    uint64_t handle, found;

    must(CcuFuncBlockLookup(results, &found));
    expect(found == 0);
    must(CcuBlockVariableAlloc(formals, 2));
    must(CcuFuncBlockBegin(results, &handle));
    must(CcuFuncDefineInArg(handle, formals[0]));
    must(CcuFuncDefineInArg(handle, formals[1]));
    must(CcuVariableShlVarToVar(formals[0], formals[0], formals[1]));
    must(CcuVariableAddVarToVar(total, total, formals[0]));
    add(total, 1000);
    must(CcuFuncBlockEnd(handle));
    must(CcuFuncBlockLookup(results, &found));
    expect(found != 0 && found == handle);

    must(CcuFuncCall(handle, (CcuVariableHandle[]){three, four}, 2));
    CCU_WHILE (total, CCU_CONDITION_LT, 3000) {
        must(CcuFuncCall(handle, (CcuVariableHandle[]){four, three}, 2));
    }
    return CcuStoreVar(ADDRESS(results), total, 3);
}

static void calls(rank *self)
{
    const rig r = open_rig(self);
    uint64_t got[3];

    must(run_once(&r, subroutine_kernel, got));
    expect(got[0] == 3000 + (3 << 4) + 2 * (4 << 3) && got[1] == 3 && got[2] == 4);
}

/* ---- Loop groups ---- */

enum { PIECE = 8, STEP = 16, TIMES = 5, STRIDE = 100, CLONES = 3, SPAN = STRIDE * (CLONES + 2) };
typedef enum form { CONFIG, CFG, PACKED, FORMS } form;

typedef struct copying {
    form form;
    char from[SPAN], to[3][SPAN];
} copying;

static CcuLoop copy_loop(CcuLocalAddrHandle to, CcuLocalAddrHandle from, CcuVariableHandle bytes)
{
    CcuBufferHandle buffers[2 * (CLONES + 1)];
    CcuEventHandle events[CLONES + 1];
    CcuLoop loop;

    must(CcuBlockBufferAlloc(buffers, LENGTH(buffers)));
    must(CcuBlockEventAlloc(events, LENGTH(events)));
    must(CcuLoopCreate(&loop));
    must(_CcuLoopBodyEnter(loop));
    must(CcuLocalCopyMemToBuffer(buffers[0], from, bytes, events[0], 1));
    must(CcuEventWait(events[0], 1));
    must(CcuLocalCopyBufferToMem(to, buffers[0], bytes, events[0], 1));
    must(CcuEventWait(events[0], 1));
    must(_CcuLoopBodyExit(loop));
    return loop;
}

static void run_group(form how, const CcuLoop *loops)
{
    CcuLoopGroup group;
    CcuLoopGroupCfg group_cfg = {.cloneNum = CLONES,
                                 .cloneLoopOffset = 1,
                                 .addrOffset = STRIDE,
                                 .ccuBufferOffset = 2,
                                 .eventOffset = 1};
    CcuLoopCfg cfg = {.addrOffset = STEP, .iterNum = TIMES};

    CcuLoopGroupCfgInit(&group_cfg);
    CcuLoopCfgInit(&cfg);
    if (how == PACKED) {
        const CcuVariableHandle packed = variable(STEP << 13 | TIMES);
        must(CcuLoopGroupCreateFromVar(&group, 3,
                                       variable((uint64_t)CLONES << 55 | 1ULL << 48 | 2ULL << 41),
                                       variable(STRIDE << 21 | 2 << 10 | 1)));
        for (int i = 0; i < 3; i++)
            must(CcuLoopGroupAddLoopFromVar(group, loops[i], packed));
    } else if (how == CFG) {
        must(CcuLoopGroupCreateCfg(&group, 2, &group_cfg));
        for (int i = 0; i < 2; i++)
            must(CcuLoopGroupAddLoopCfg(group, loops[i], &cfg));
    } else {
        must(CcuLoopGroupCreate(&group, 4, &(CcuLoopGroupConfig){CLONES, 1, STRIDE, 2, 1}));
        for (int i = 0; i < 2; i++)
            must(CcuLoopGroupAddLoop(group, loops[i], &(CcuLoopConfig){STEP, TIMES}));
    }
}

static CcuResult group_kernel(CcuKernelArg given)
{
    copying *c = given;
    const CcuVariableHandle bytes = variable(1);
    const CcuLocalAddrHandle from = local(c->from);
    CcuLoop loops[3];

    for (int i = 0; i < 3; i++)
        loops[i] = copy_loop(local(c->to[i]), from, bytes);
    must(CcuVariableAssignImm(bytes, PIECE)); /* after the bodies, and before they run */
    run_group(c->form, loops);
    run_group(c->form, loops); /* the same again, as no register has moved */
    return CCU_SUCCESS;
}

static void runs_groups(rank *self)
{
    const int copies_of[3] = {1, 1 + CLONES, 0};
    const rig r = open_rig(self);

    for (form how = CONFIG; how < FORMS; how++) {
        copying c = {.form = how};

        doing("form %d", how);
        for (int i = 0; i < SPAN; i++)
            c.from[i] = (char)(i % 127 + 1);
        must(run_once(&r, group_kernel, &c));
        for (int loop = 0; loop < 3; loop++) {
            for (int i = 0; i < SPAN; i++) {
                const bool is_copied = i / STRIDE < copies_of[loop] && i % STRIDE / STEP < TIMES &&
                                       i % STRIDE % STEP < PIECE;
                expect(c.to[loop][i] == (is_copied ? c.from[i] : 0));
            }
        }
    }
}

/* Each copy of the first loop fills its buffer and then waits for its twin in the second. That
 * ends only if they run side by side, and is right only with buffers and events of their own. */
static CcuResult relay_kernel(CcuKernelArg given)
{
    copying *c = given;
    const CcuLocalAddrHandle from = local(c->from), to = local(c->to[0]), echo = local(c->to[1]);
    const CcuVariableHandle bytes = variable(PIECE);
    CcuBufferHandle buffers[CLONES + 1];
    CcuEventHandle events[CLONES + 1];
    CcuLoop loops[2];
    CcuLoopGroup group;

    must(CcuBlockBufferAlloc(buffers, LENGTH(buffers)));
    must(CcuBlockEventAlloc(events, LENGTH(events)));
    must(CcuLoopCreate(&loops[0]));
    must(_CcuLoopBodyEnter(loops[0]));
    must(CcuLocalCopyMemToBuffer(buffers[0], from, bytes, events[0], 1));
    must(CcuEventWait(events[0], 2));
    must(_CcuLoopBodyExit(loops[0]));

    must(CcuLoopCreate(&loops[1]));
    must(_CcuLoopBodyEnter(loops[1]));
    must(CcuEventWait(events[0], 1));
    must(CcuLocalCopyBufferToMem(to, buffers[0], bytes, events[0], 2));
    must(_CcuLoopBodyExit(loops[1]));

    must(CcuLoopGroupCreate(&group, 2, &(CcuLoopGroupConfig){CLONES, 0, TIMES * PIECE, 1, 1}));
    for (int i = 0; i < 2; i++)
        must(CcuLoopGroupAddLoop(group, loops[i], &(CcuLoopConfig){PIECE, TIMES}));
    must(CcuLocalCopyMemToMem(echo, to, variable(SPAN), events[0], 4));
    return CcuEventWait(events[0], 4);
}

static void runs_side_by_side(rank *self)
{
    const rig r = open_rig(self);
    copying c = {0};

    for (int i = 0; i < (CLONES + 1) * TIMES * PIECE; i++)
        c.from[i] = (char)(i + 1);
    must(run_once(&r, relay_kernel, &c));
    expect(memcmp(c.to[1], c.from, SPAN) == 0);
}

void test_flow(void)
{
    test_job((job){.body = compares, .size = 1}, "all six conditions compare without sign");
    test_job((job){.body = nests, .size = 1}, "an else belongs to the right if");
    test_job((job){.body = repeats, .size = 1}, "while and do nest, and do runs at least once");
    test_job((job){.body = polls, .size = 1},
             "a kernel polls memory, and its launches on two streams take turns");
    test_job((job){.body = calls, .size = 1}, "a subroutine runs when called, on copies");
    test_job((job){.body = runs_groups, .size = 1}, "loop groups step and clone, in all forms");
    test_job((job){.body = runs_side_by_side, .size = 1},
             "the copies of loops run side by side, and the program waits for all");
}
