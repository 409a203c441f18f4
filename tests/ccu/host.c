/* The host's calls: descriptors, instances, reservations, tokens, rounds and launches. */
#include "kernels.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { UNKNOWN = 99, TYPES = HCOMM_CCU_RES_TYPE_INSTRUCTION + 1 };
#define VARIABLES HCOMM_CCU_RES_TYPE_VARIABLE

static HcommCcuResDescHandle descriptor(uint32_t die)
{
    HcommCcuResDescHandle d;

    must(HcommCcuInsResDescCreate(die, &d));
    return d;
}

static uint32_t count_in(HcommCcuResDescHandle d, HcommCcuResType type)
{
    uint32_t count;

    must(HcommCcuInsResDescQueryNum(d, type, &count));
    return count;
}

static uint32_t remaining(uint32_t die, HcommCcuResType type)
{
    const HcommCcuResDescHandle d = descriptor(die);

    must(HcommCcuQueryRemainResDesc(d));
    return count_in(d, type);
}

static CcuInsHandle instance_with(uint32_t die, uint32_t variables)
{
    const HcommCcuResDescHandle d = descriptor(die);
    CcuInsHandle instance;

    must(HcommCcuInsResDescSetNum(d, VARIABLES, variables));
    must(HcommCcuInsResDescSetNum(d, HCOMM_CCU_RES_TYPE_CCU_THREAD, 1));
    must(HcommCcuInsCreate(&d, 1, &instance));
    return instance;
}

static void keeps_descriptors(rank *self)
{
    HcommCcuResDescHandle d = descriptor(1);
    uint32_t value;

    (void)self;
    for (int type = 0; type < TYPES; type++) {
        expect(count_in(d, type) == 0);
        must(HcommCcuInsResDescSetNum(d, type, UINT32_MAX - type));
    }
    for (int type = 0; type < TYPES; type++)
        expect(count_in(d, type) == UINT32_MAX - type);
    must(HcommCcuInsResDescQueryDieId(d, &value));
    expect(value == 1);

    expect_failure(HcommCcuInsResDescCreate(2, &d), CCU_E_PARA, "no die 2");
    expect_failure(HcommCcuInsResDescCreate(0, NULL), CCU_E_PTR, "resDesc");
    expect_failure(HcommCcuInsResDescQueryDieId(d, NULL), CCU_E_PTR, "dieId");
    expect_failure(HcommCcuInsResDescQueryNum(d, VARIABLES, NULL), CCU_E_PTR, "resNum");
    expect_failure(HcommCcuInsResDescQueryNum(d, 7, &value), CCU_E_PARA, "type 7");
    expect_failure(HcommCcuInsResDescSetNum(d, HCOMM_CCU_RES_TYPE_INVALID, 1), CCU_E_PARA, "-1");
    must(HcommCcuInsResDescDestroy(d));
    expect_failure(HcommCcuInsResDescDestroy(d), CCU_E_NOT_FOUND, "descriptor");
    expect_failure(HcommCcuInsResDescSetNum(d, VARIABLES, 1), CCU_E_NOT_FOUND, "descriptor");
    expect_failure(HcommCcuQueryRemainResDesc(d), CCU_E_NOT_FOUND, "descriptor");
}

static void shares_out(rank *self)
{
    const uint32_t all = remaining(0, VARIABLES);
    const HcommCcuResDescHandle d[] = {descriptor(0), descriptor(1), descriptor(1)};
    const CcuInsHandle first = instance_with(0, 10);
    CcuInsHandle second, rest;

    (void)self;
    expect(first == 1 && remaining(0, VARIABLES) == all - 10 && remaining(1, VARIABLES) == all);
    must(HcommCcuInsResDescSetNum(d[0], VARIABLES, all - 9));
    must(HcommCcuInsResDescSetNum(d[1], VARIABLES, 5));
    must(HcommCcuInsResDescSetNum(d[1], HCOMM_CCU_RES_TYPE_INSTRUCTION, UINT32_MAX));
    expect_failure(HcommCcuInsCreate(d, 2, &second), CCU_E_UNAVAIL, "variables left");
    must(HcommCcuInsQueryResDesc(first, d[0]));
    expect(count_in(d[0], VARIABLES) == 10);
    must(HcommCcuInsCreate(d, 2, &second));
    expect(remaining(0, VARIABLES) == all - 20 && remaining(1, VARIABLES) == all - 5);

    must(HcommCcuInsCreateDefault(NULL, UNKNOWN, &rest));
    expect(remaining(0, VARIABLES) == 0 && remaining(1, HCOMM_CCU_RES_TYPE_CCU_BUF) == 0);
    expect_failure(HcommCcuInsCreateDefault(NULL, 0, &second), CCU_E_UNAVAIL, "no CCU resources");
    must(HcommCcuInsDestroy(rest));
    expect(remaining(0, VARIABLES) == all - 20);

    expect_failure(HcommCcuInsDestroy(rest), CCU_E_NOT_FOUND, "no CCU instance");
    expect_failure(HcommCcuInsQueryResDesc(rest, d[0]), CCU_E_NOT_FOUND, "no CCU instance");
    expect_failure(HcommCcuInsQueryResDesc(0, d[0]), CCU_E_PARA, "insHandle");
    expect_failure(HcommCcuInsQueryResDesc(first, 0), CCU_E_PARA, "resDesc");
    expect_failure(HcommCcuInsCreate(d, 0, &rest), CCU_E_PARA, "resDescNum");
    expect_failure(HcommCcuInsCreate(d, 3, &rest), CCU_E_PARA, "resDescNum");
    expect_failure(HcommCcuInsCreate(d + 1, 2, &rest), CCU_E_PARA, "die 1");
    expect_failure(HcommCcuInsCreate(NULL, 1, &rest), CCU_E_PTR, "resDescs");
    expect_failure(HcommCcuInsCreateDefault(NULL, 0, NULL), CCU_E_PTR, "insHandle");

    must(aclrtSetDevice(1));
    expect(remaining(0, VARIABLES) == all);
    expect_failure(HcommCcuInsCreate(d, 1, &rest), CCU_E_PTR, "device 1");
    expect_failure(HcommCcuInsDestroy(first), CCU_E_NOT_FOUND, "device 1");
}

static void reserves(rank *self)
{
    const CcuInsHandle instance = instance_with(0, 10);
    uint64_t handle, other = 1, first, last;

    (void)self;
    must(HcommCcuVariableAlloc(instance, 0, 8, &handle));
    must(HcommCcuVariableGetAddr(handle, 0, &first));
    must(HcommCcuVariableGetAddr(handle, 7, &last));
    expect(handle && last == first + 7 * sizeof(uint64_t));

    expect_failure(HcommCcuVariableAlloc(instance, 0, 3, &other), CCU_E_UNAVAIL, "has 2 left");
    expect(other == 0);
    expect_failure(HcommCcuEventAlloc(instance, 0, 1, &other), CCU_E_UNAVAIL, "events");
    expect_failure(HcommCcuVariableAlloc(instance, 0, 0, &other), CCU_E_PARA, "num");
    expect_failure(HcommCcuVariableAlloc(instance, 2, 1, &other), CCU_E_PARA, "die");
    expect_failure(HcommCcuVariableAlloc(UNKNOWN, 0, 1, &other), CCU_E_PTR, "instance");
    expect_failure(HcommCcuVariableAlloc(instance, 0, 1, NULL), CCU_E_PTR, "acqHandle");
    expect_failure(HcommCcuVariableGetAddr(handle, 8, &last), CCU_E_PARA, "no index 8");
    expect_failure(HcommCcuEventGetAddr(handle, 0, &last), CCU_E_PARA, "of variables");
    expect_failure(HcommCcuVariableGetAddr(handle, 0, NULL), CCU_E_PTR, "va");
    must(HcommCcuInsDestroy(instance));
    expect_failure(HcommCcuVariableGetAddr(handle, 0, &last), CCU_E_NOT_FOUND, "reservation");
}

static void gives_tokens(rank *self)
{
    char *pages = mmap(NULL, 2 * MIB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint64_t token, same, tokens[MOST_RANKS];
    void *device;

    must(aclrtMalloc(&device, KIB, ACL_MEM_MALLOC_HUGE_FIRST));
    expect(pages != MAP_FAILED && munmap(pages + MIB, MIB) == 0);
    must(HcommCcuGetMemToken(ADDRESS(pages), MIB, &token));
    expect_failure(HcommCcuGetMemToken(ADDRESS(pages), MIB + 1, &same), CCU_E_RUNTIME, "allocated");
    must(HcommCcuGetMemToken(ADDRESS(device), KIB, &same));
    exchange(self, token, tokens);
    expect(same == token && tokens[0] != tokens[1]);

    expect_failure(HcommCcuGetMemToken(0, 1, &same), CCU_E_PARA, "srcVa");
    expect_failure(HcommCcuGetMemToken(ADDRESS(device), 0, &same), CCU_E_PARA, "size");
    expect_failure(HcommCcuGetMemToken(ADDRESS(device), 1, NULL), CCU_E_PTR, "tokenInfo");
    expect_failure(HcommCcuGetMemToken(ADDRESS(device), 64 * MIB, &same), CCU_E_RUNTIME, "live");
    must(aclrtFree(device));
    expect_failure(HcommCcuGetMemToken(ADDRESS(device), 1, &same), CCU_E_RUNTIME, "live");
}

/* ---- Kernels ---- */

static CcuResult needy_kernel(void)
{
    CcuBufferHandle buffers[5];
    CcuLoopGroup group;

    argument(0);
    local(NULL);
    event();
    event();
    event();
    must(CcuBlockBufferAlloc(buffers, 5));
    must(CcuLoopGroupCreate(&group, 4, &(CcuLoopGroupConfig){0}));
    return CcuLoopGroupCreate(&group, 2, &(CcuLoopGroupConfig){0});
}

static CcuResult register_needy(HcommCcuResDescHandle d)
{
    CcuInsHandle instance;
    CcuKernelHandle kernel;

    must(HcommCcuInsCreate(&d, 1, &instance));
    must(HcommCcuKernelRegisterStart(instance));
    return HcommCcuKernelRegister(instance, 0, NULL, (const void *)needy_kernel, NULL, 0, &kernel);
}

static void counts_needs(rank *self)
{
    const uint32_t needs[TYPES] = {4, 5, 2, 1, 3, 1, 4};
    const HcommCcuResDescHandle d = descriptor(1);
    const void *function = (const void *)needy_kernel;

    (void)self;
    must(HcommCcuKernelQueryResReq(function, NULL, 0, d));
    must(register_needy(d));
    for (int type = 0; type < TYPES; type++)
        expect(count_in(d, type) == needs[type]);
    for (int type = 0; type < HCOMM_CCU_RES_TYPE_INSTRUCTION; type++) {
        must(HcommCcuInsResDescSetNum(d, type, needs[type] - 1));
        expect_failure(register_needy(d), CCU_E_UNAVAIL, "\"CCU_KERNEL\" needs");
        must(HcommCcuInsResDescSetNum(d, type, needs[type]));
    }
    expect_failure(HcommCcuKernelQueryResReq(function, NULL, 0, 0), CCU_E_PARA, "resDesc");
    expect_failure(HcommCcuKernelQueryResReq(function, NULL, 0, UNKNOWN), CCU_E_NOT_FOUND, "99");
    expect_failure(HcommCcuKernelQueryResReq(NULL, NULL, 0, d), CCU_E_PTR, "kernelFunc");
}

static CcuResult echo_kernel(CcuKernelArg word)
{
    store(word, argument(0));
    return CCU_SUCCESS;
}

static CcuResult failing_kernel(CcuKernelArg result)
{
    return *(const CcuResult *)result;
}

static CcuResult long_kernel(CcuKernelArg length)
{
    const CcuVariableHandle v = variable(0);

    for (uint32_t i = 1; i < *(const uint32_t *)length; i++)
        add(v, 1);
    return CCU_SUCCESS;
}

static void registers_in_rounds(rank *self)
{
    static const CcuResult results[] = {CCU_E_PARA, CCU_E_RUNTIME, CCU_E_DRV_BUSY};
    rig r = open_rig(self);
    CcuKernelHandle undone, kernel;
    uint64_t word = 0;
    uint32_t count;

    must(HcommCcuInsDestroy(r.instance));
    r.instance = instance_with(0, 3);
    expect_failure(try_to_register(r.instance, echo_kernel, &word, &kernel), CCU_E_INTERNAL,
                   "open");
    expect_failure(HcommCcuKernelRegisterEnd(r.instance), CCU_E_INTERNAL, "no round");
    const CcuKernelHandle early = register_kernel(&r, echo_kernel, &word);

    for (size_t i = 0; i < LENGTH(results); i++) {
        must(HcommCcuKernelRegisterStart(r.instance));
        expect_failure(HcommCcuKernelRegisterStart(r.instance), CCU_E_INTERNAL, "round open");
        must(try_to_register(r.instance, echo_kernel, &word, &undone));
        must(HcommCcuGetTaskArgsNum(undone, &count));
        expect(undone && undone != early && count == 1);
        expect_failure(HcommCcuKernelLaunch(r.thread, undone, &word, 1), CCU_E_INTERNAL, "End");
        expect_failure(try_to_register(r.instance, failing_kernel, &results[i], &kernel),
                       results[i], "has returned");
        expect_failure(try_to_register(r.instance, echo_kernel, &word, &kernel), CCU_E_INTERNAL,
                       "aborted");
        expect_failure(HcommCcuGetTaskArgsNum(undone, &count), CCU_E_NOT_FOUND, "kernel");
        if (i % 2 == 0)
            must(HcommCcuKernelRegisterEnd(r.instance));
    }

    doing("a round with more instructions than are left");
    count = remaining(0, HCOMM_CCU_RES_TYPE_INSTRUCTION) + 1;
    must(HcommCcuKernelRegisterStart(r.instance));
    must(try_to_register(r.instance, long_kernel, &count, &undone));
    expect_failure(HcommCcuKernelRegisterEnd(r.instance), CCU_E_UNAVAIL, "instructions");
    expect_failure(HcommCcuKernelLaunch(r.thread, undone, NULL, 0), CCU_E_PTR, "kernel");

    doing("using what the failed rounds have given back");
    must(HcommCcuKernelRegisterStart(r.instance));
    must(try_to_register(r.instance, echo_kernel, &word, &kernel));
    must(try_to_register(r.instance, echo_kernel, &word, &kernel));
    must(HcommCcuKernelRegisterEnd(r.instance));
    must(run_kernel(&r, early, &(uint64_t){5}));
    expect(word == 5);
    must(run_kernel(&r, kernel, &(uint64_t){6}));
    expect(word == 6);
    must(HcommCcuKernelRegisterStart(r.instance));
    expect_failure(try_to_register(r.instance, echo_kernel, &word, &kernel), CCU_E_UNAVAIL,
                   "0 left");
}

static void checks_registration(rank *self)
{
    const CcuInsHandle instance = instance_with(0, 1);
    const CcuResult result = CCU_E_NOT_FOUND;
    const void *f = (const void *)failing_kernel, *arguments[] = {&result, NULL};
    char name[200] = "";
    CcuKernelHandle k;

    (void)self;
    expect_failure(HcommCcuKernelRegisterStart(UNKNOWN), CCU_E_PTR, "instance 99");
    expect_failure(HcommCcuKernelRegisterEnd(UNKNOWN), CCU_E_PTR, "instance 99");
    expect_failure(HcommCcuKernelRegister(UNKNOWN, 0, "", f, arguments, 1, &k), CCU_E_PTR, "99");
    must(HcommCcuKernelRegisterStart(instance));
    expect_failure(HcommCcuKernelRegister(instance, 0, "", f, arguments, 2, &k), CCU_E_PARA,
                   "argNum");
    expect_failure(HcommCcuKernelRegister(instance, 2, "", f, arguments, 1, &k), CCU_E_PARA, "die");
    expect_failure(HcommCcuKernelRegister(instance, 0, "", NULL, NULL, 0, &k), CCU_E_PTR, "Func");
    expect_failure(HcommCcuKernelRegister(instance, 0, "", f, NULL, 1, &k), CCU_E_PTR, "Args");
    expect_failure(HcommCcuKernelRegister(instance, 0, "", f, arguments + 1, 1, &k), CCU_E_PTR,
                   "[0]");
    expect_failure(HcommCcuKernelRegister(instance, 0, "", f, arguments, 1, NULL), CCU_E_PTR,
                   "Handle");

    memset(name, 'x', sizeof name - 1);
    expect(HcommCcuKernelRegister(instance, 0, name, f, arguments, 1, &k) == result);
    expect(strspn(strchr(tutti_last_error(), 'x'), "x") == 128);
}

static CcuResult gapped_kernel(CcuKernelArg unused)
{
    (void)unused;
    argument(0);
    argument(0);
    argument(2);
    return CCU_SUCCESS;
}

static void checks_launches(rank *self)
{
    const rig r = open_rig(self);
    uint64_t words[3] = {0};
    const CcuKernelHandle k = register_kernel(&r, echo_kernel, words);
    const CcuKernelHandle gapped = register_kernel(&r, gapped_kernel, NULL);
    uint32_t count;

    must(HcommCcuGetTaskArgsNum(gapped, &count));
    expect(count == 3);
    expect_failure(HcommCcuGetTaskArgsNum(k, NULL), CCU_E_PTR, "argNum");
    expect_failure(HcommCcuKernelLaunch(r.thread, gapped, words, 3), CCU_E_INTERNAL, "but not 1");
    expect_failure(HcommCcuKernelLaunch(r.thread, k, words, 2), CCU_E_INTERNAL, "takes 1");
    expect_failure(HcommCcuKernelLaunch(r.thread, k, words, 0), CCU_E_INTERNAL, "takes 1");
    expect_failure(HcommCcuKernelLaunch(r.thread, k, NULL, 1), CCU_E_PTR, "taskArgs");
    expect_failure(HcommCcuKernelLaunch(0, k, words, 1), CCU_E_PARA, "threadHandle");
    expect_failure(HcommCcuKernelLaunch(ADDRESS(words), k, words, 1), CCU_E_PARA, "no thread");
    expect_failure(HcommCcuKernelLaunch(r.thread, 0, words, 1), CCU_E_PARA, "kernelHandle");
    expect_failure(HcommCcuKernelLaunch(r.thread, UNKNOWN, words, 1), CCU_E_PTR, "kernel 99");

    doing("more launches than a thread's ring holds");
    for (uint64_t i = 1; i <= 5000; i++)
        must(HcommCcuKernelLaunch(r.thread, k, &i, 1));
    must(aclrtSynchronizeStream(r.stream));
    expect(words[0] == 5000);
    must(HcommCcuInsDestroy(r.instance));
    expect_failure(HcommCcuKernelLaunch(r.thread, k, words, 1), CCU_E_PTR, "kernel");
}

/* ---- Communicators ---- */

static void assigns(rank *self)
{
    const CcuInsHandle instance = instance_with(0, 1), spare = instance_with(0, 1);
    HcclComm comm = join(self, NULL);
    CcuInsHandle found;
    uint32_t count;

    expect_failure(HcclCommQueryAssignedCcuIns(comm, &found, &count), HCCL_E_UNAVAIL, "assigned");
    expect_failure(HcclCommQueryCcuIns(comm, &found, &count), HCCL_E_UNAVAIL, "EXPANSION_MODE");
    expect_failure(HcclCommAssignCcuIns(comm, 0), HCCL_E_PARA, "insHandle");
    expect_failure(HcclCommAssignCcuIns(comm, UNKNOWN), HCCL_E_NOT_FOUND, "instance 99");
    expect_failure(HcclCommAssignCcuIns(NULL, instance), HCCL_E_PTR, "");
    must(HcclCommAssignCcuIns(comm, instance));
    expect_failure(HcclCommAssignCcuIns(comm, spare), HCCL_E_PARA, "already");
    expect_failure(HcclCommAssignCcuIns(self->comm, instance), HCCL_E_PARA, "belongs");
    expect_failure(HcclCommQueryAssignedCcuIns(comm, NULL, &count), HCCL_E_PTR, "insHandles");
    must(HcclCommQueryAssignedCcuIns(comm, &found, &count));
    expect(found == instance && count == 1);

    must(HcclCommDestroy(comm));
    expect_failure(HcommCcuInsDestroy(instance), CCU_E_NOT_FOUND, "instance");
    must(HcommCcuInsDestroy(spare));
}

static void has_own_instance(rank *self)
{
    rig r = open_rig(self);
    const CcuInsHandle assigned = r.instance;
    CcuInsHandle again;
    uint64_t word = 0;
    uint32_t count;

    must(HcclCommQueryCcuIns(self->comm, &r.instance, &count));
    must(HcclCommQueryCcuIns(self->comm, &again, &count));
    expect(count == 1 && r.instance == again && again != assigned);
    must(run_kernel(&r, register_kernel(&r, echo_kernel, &word), &(uint64_t){8}));
    expect(word == 8);
}

void test_host(void)
{
    test_job((job){.body = keeps_descriptors, .size = 1, .bare = true}, "descriptors hold counts");
    test_job((job){.body = shares_out, .size = 1, .bare = true},
             "instances share out the dies of their device");
    test_job((job){.body = reserves, .size = 1, .bare = true}, "reservations draw on an instance");
    test_job((job){.body = gives_tokens, .size = 2, .bare = true},
             "a token is for live memory, and stands for its process");
    test_job((job){.body = counts_needs, .size = 1, .bare = true},
             "a kernel needs just what a dry run says");
    test_job((job){.body = registers_in_rounds, .size = 1},
             "a failure undoes its round, and no other");
    test_job((job){.body = checks_registration, .size = 1, .bare = true},
             "registration checks its arguments");
    test_job((job){.body = checks_launches, .size = 1}, "so does a launch");
    test_job((job){.body = assigns, .size = 1}, "a communicator owns the instance it is assigned");
    test_job((job){.body = has_own_instance,
                   .size = 1,
                   .setting = {"HCCL_OP_EXPANSION_MODE", "CCU_SCHED"}},
             "in a mode of the CCU it has one of its own");
}
