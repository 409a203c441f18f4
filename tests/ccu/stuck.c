/* Kernels that go wrong while they run: each ends, and says at which instruction. */
#include "kernels.h"

#include <hcomm/hcomm_res.h>

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static CcuResult waiting_kernel(CcuKernelArg started)
{
    const CcuEventHandle e = event();

    store(started, variable(1));
    must(CcuEventRecord(e, 1));
    must(CcuEventRecord(e, 1));
    must(CcuEventWait(e, 1));
    return CcuEventWait(e, 1); /* flags do not count */
}

static const char stuck_at[] = "instruction 5 (wait for event 0 mask 0x1)";

static CcuResult runaway_kernel(CcuKernelArg started)
{
    const CcuVariableHandle n = variable(1);

    store(started, n);
    CCU_WHILE (n, CCU_CONDITION_NE, 0) {
        add(n, 2);
    }
    return CCU_SUCCESS;
}

static void expect_in_runaway_loop(const char *message)
{
    expect(message);
    expect(strstr(message, "instruction 2 (if v0 == 0 go to 5)") ||
           strstr(message, "instruction 3 (v0 = v0 + 2)") ||
           strstr(message, "instruction 4 (go to 2)"));
}

static CcuResult working_kernel(CcuKernelArg result)
{
    store(result, variable(7));
    return CCU_SUCCESS;
}

static void expect_working(const rig *r)
{
    uint64_t word = 0;

    must(run_once(r, working_kernel, &word));
    expect(word == 7);
}

static void times_out(rank *self)
{
    rig r = open_rig(self);
    uint64_t word;

    expect_failure(run_once(&r, waiting_kernel, &word), ACL_ERROR_RT_TASK_TIMEOUT, stuck_at);
    expect_failure(run_once(&r, runaway_kernel, &word), ACL_ERROR_RT_TASK_TIMEOUT, "\"subject\"");
    expect_in_runaway_loop(tutti_last_error());
    expect_working(&r);

    doing("the same on a thread of no communicator");
    must(HcommThreadAlloc(COMM_ENGINE_AICPU_TS, 1, &(uint32_t){0}, &r.thread));
    must(HcommThreadResGetInfo(r.thread, THREAD_RES_TYPE_STREAM, sizeof r.stream, &r.stream));
    expect_failure(run_once(&r, waiting_kernel, &word), ACL_ERROR_RT_TASK_TIMEOUT, stuck_at);
    must(HcommThreadFree(&r.thread, 1));
}

static void start(const rig *r, CcuKernelHandle kernel, uint64_t *started)
{
    *started = 0;
    must(HcommCcuKernelLaunch(r->thread, kernel, NULL, 0));
    await_word(started, 1);
}

static void ends_with_stream(rank *self)
{
    const rig r = open_rig(self), other = second_rig(self, &r);
    uint64_t started;
    const CcuKernelHandle runaway = register_kernel(&r, runaway_kernel, &started);

    for (int i = 0; i < 2; i++) {
        start(&r, runaway, &started);
        expect_working(&other);
        must(aclrtStreamAbort(r.stream));
        (void)aclrtSynchronizeStream(r.stream);
        expect_in_runaway_loop(find_logged("\"subject\" was stopped at"));
    }
    expect_working(&r);
}

static void ends_with_communicator(rank *self)
{
    self->comm = join(self, NULL);
    const rig r = open_rig(self);
    uint64_t started;

    start(&r, register_kernel(&r, waiting_kernel, &started), &started);
    must(tutti_comm_abort(self->comm));
    expect(aclrtSynchronizeStream(r.stream) != ACL_SUCCESS);
    expect(find_logged(stuck_at));
    (void)HcclCommDestroy(self->comm);
}

static void ends_with_instance(rank *self)
{
    const rig r = open_rig(self);
    uint64_t started;

    start(&r, register_kernel(&r, waiting_kernel, &started), &started);
    must(HcommCcuInsDestroy(r.instance));
    expect_failure(aclrtSynchronizeStream(r.stream), ACL_ERROR_RT_STREAM_ABORT, stuck_at);
}

/* ---- What only a run can find ---- */

typedef enum flaw { UNSET_ADDRESS, PAST_BUFFERS, PART_OF_ELEMENT, PAST_EVENTS, FLAWS } flaw;

static CcuResult flawed_kernel(CcuKernelArg given)
{
    static char memory[8192];
    const flaw which = *(const flaw *)given;
    const CcuLocalAddrHandle place = local(which == UNSET_ADDRESS ? NULL : memory);
    const CcuVariableHandle bytes = variable(which == PAST_BUFFERS ? 4097 : 6);
    const CcuEventHandle done = event();
    CcuBufferHandle buffer;
    CcuLoopGroup group;
    CcuLoop loop;

    must(CcuBufferAlloc(&buffer));
    if (which == PART_OF_ELEMENT)
        return CcuLocalMemReduce(place, place, bytes, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, done,
                                 1);
    if (which != PAST_EVENTS)
        return CcuLocalCopyMemToBuffer(buffer, place, bytes, done, 1);

    must(CcuLoopCreate(&loop));
    must(_CcuLoopBodyEnter(loop));
    must(CcuLocalCopyMemToBuffer(buffer, place, bytes, done, 1));
    must(_CcuLoopBodyExit(loop));
    must(CcuLoopGroupCreate(&group, 1, &(CcuLoopGroupConfig){.cloneNum = 1, .eventOffset = 1}));
    return CcuLoopGroupAddLoop(group, loop, &(CcuLoopConfig){.iterNum = 1});
}

/* There are buffers enough, but the operands would overlap. */
static CcuResult long_fold_kernel(CcuKernelArg output_type)
{
    CcuBufferHandle buffers[4];

    must(CcuBlockBufferAlloc(buffers, LENGTH(buffers)));
    return CcuLocalBufferReduce(buffers, 2, HCCL_DATA_TYPE_INT16, *(HcclDataType *)output_type,
                                HCCL_REDUCE_SUM, variable(4098), event(), 1);
}

static void traps(rank *self)
{
    static const char *const reports[FLAWS] = {
        [UNSET_ADDRESS] =
            ("instruction 2 (copy v1 bytes from [a0] to buffer 0, then record event 0 "
             "mask 0x1): there are no 6 bytes at the address 0"),
        [PAST_BUFFERS] = "4097 bytes from buffer 0 on do not fit",
        [PART_OF_ELEMENT] = "6 bytes are no whole number",
        [PAST_EVENTS] = "needs event 1",
    };
    const rig r = open_rig(self);

    for (flaw which = 0; which < FLAWS; which++)
        expect_failure(run_once(&r, flawed_kernel, &which), ACL_ERROR_RT_PARAM_INVALID,
                       reports[which]);

    const HcclDataType outputs[] = {HCCL_DATA_TYPE_INT16, HCCL_DATA_TYPE_INT32};
    for (size_t i = 0; i < LENGTH(outputs); i++)
        expect_failure(run_once(&r, long_fold_kernel, &outputs[i]), ACL_ERROR_RT_PARAM_INVALID,
                       "4096 bytes, not 4098");
    expect_working(&r);
}

static CcuResult scanning_kernel(CcuKernelArg last)
{
    const CcuVariableHandle at = argument(0), word = variable(0);

    CCU_WHILE (word, CCU_CONDITION_EQ, 0) {
        store(last, at);
        must(CcuLoadVarFromVarAddr(at, word, 1));
        add(at, KIB);
    }
    return CCU_SUCCESS;
}

static void stops_at_end_of_memory(rank *self)
{
    const rig r = open_rig(self);
    uint64_t last = 0;
    const CcuKernelHandle kernel = register_kernel(&r, scanning_kernel, &last);
    char *pages = mmap(NULL, 2 * MIB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    expect_working(&r); /* or what a first launch maps might fill a hole */
    expect(pages != MAP_FAILED);
    for (size_t end = MIB; end >= MIB / 2; end /= 2) {
        expect(munmap(pages + end, (size_t)getpagesize()) == 0);
        expect_failure(run_kernel(&r, kernel, &(uint64_t){ADDRESS(pages)}),
                       ACL_ERROR_RT_PARAM_INVALID, "(load v1 from [v0]): there are no 8 bytes");
        expect(last == ADDRESS(pages + end));
    }
}

static CcuResult storing_kernel(CcuKernelArg words)
{
    const CcuVariableHandle first = variable(1);

    variable(2);
    return CcuStoreVar(ADDRESS(words), first, 2);
}

static void expect_no_memory(const rig *r, const char *words)
{
    uint64_t token;

    expect_failure(run_once(r, storing_kernel, words), ACL_ERROR_RT_PARAM_INVALID, "no 16 bytes");
    expect_failure(HcommCcuGetMemToken(ADDRESS(words), 16, &token), CCU_E_RUNTIME, "live");
}

/* The system counts both as mapped. */
static void avoids_freed_and_reserved(rank *self)
{
    const rig r = open_rig(self);
    aclrtPhysicalMemProp prop = {.location.type = ACL_MEM_LOCATION_TYPE_DEVICE};
    aclrtDrvMemHandle physical;
    void *freed, *reserved;

    must(aclrtMalloc(&freed, KIB, ACL_MEM_MALLOC_HUGE_FIRST));
    must(run_once(&r, storing_kernel, freed));
    must(aclrtFree(freed));
    expect_no_memory(&r, freed);

    must(aclrtReserveMemAddress(&reserved, 4 * MIB, 0, NULL, 0));
    expect_no_memory(&r, reserved);
    must(aclrtMallocPhysical(&physical, 2 * MIB, &prop, 0));
    must(aclrtMapMem(reserved, 2 * MIB, 0, physical, 0));
    must(run_once(&r, storing_kernel, (char *)reserved + 2 * MIB - 16));
    expect_no_memory(&r, (char *)reserved + 2 * MIB - 8);
    must(aclrtUnmapMem(reserved));
    must(aclrtFreePhysical(physical));
    must(aclrtReleaseMemAddress(reserved));
}

static CcuResult token_kernel(CcuKernelArg token)
{
    variable(*(const uint64_t *)token);
    return CcuVariableNotVar(variable(12), argument(0));
}

static void lists(rank *self)
{
    const rig r = open_rig(self);
    uint64_t token;
    char digits[32];

    must(HcommCcuGetMemToken(ADDRESS(&token), sizeof token, &token));
    register_kernel(&r, token_kernel, &token);
    expect(find_logged("= argument 0") && find_logged("    1  v"));
    snprintf(digits, sizeof digits, "%" PRIx64, token);
    expect(!find_logged(digits));
}

void test_stuck(void)
{
    test_job((job){.body = times_out, .size = 1, .setting = {"HCCL_EXEC_TIMEOUT", "0.1"}},
             "a stuck or runaway kernel times out, and names its instruction");
    test_job((job){.body = ends_with_stream, .size = 1},
             "a runaway one holds up no other stream, and ends when its own is aborted");
    test_job((job){.body = ends_with_communicator, .size = 1, .bare = true},
             "a stuck one ends when its communicator is aborted");
    test_job((job){.body = ends_with_instance, .size = 1}, "or its instance destroyed");
    test_job((job){.body = traps, .size = 1}, "a bad address, length or event fails the run");
    test_job((job){.body = stops_at_end_of_memory, .size = 1},
             "so does running off the end of mapped memory");
    test_job((job){.body = avoids_freed_and_reserved, .size = 1},
             "or reaching memory that has been freed, or only reserved");
    test_job((job){.body = lists, .size = 1, .setting = {"TUTTI_LOG", "debug"}},
             "TUTTI_LOG=debug lists a kernel, but no token");
}
