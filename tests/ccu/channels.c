/* The instructions that reach a peer, and what becomes of a kernel when its peer fails. */
#include "kernels.h"

#include <signal.h>
#include <stdlib.h>

enum { SLOT = 300 * KIB / sizeof(int32_t), IN_BUFFER = KIB };
enum { SOURCE, WRITTEN, READ, WRITE_SUM, READ_MAX, THROUGH_BUFFER, SLOTS };
enum { ADDRESS_VARIABLE = 3, TOKEN_VARIABLE = 15, NOTIFY = 15, ROUNDS = 5 };

typedef struct link_end {
    ChannelHandle channel;
    int32_t (*slots)[SLOT];
    uint64_t token_flaw, address_flaw;
} link_end;

static void meet_peer(ChannelHandle channel, uint16_t mask)
{
    must(CcuNotifyRecord(channel, 0, mask));
    must(CcuNotifyWait(channel, 0, mask));
}

static void trade_addresses(const link_end *end)
{
    uint64_t token;

    must(HcommCcuGetMemToken(ADDRESS(end->slots), sizeof(int32_t), &token));
    must(CcuWriteVariableWithNotify(end->channel, variable(ADDRESS(end->slots) ^ end->address_flaw),
                                    ADDRESS_VARIABLE, NOTIFY, 1));
    must(CcuWriteVariableWithNotify(end->channel, variable(token ^ end->token_flaw), TOKEN_VARIABLE,
                                    NOTIFY, 0x8000));
    must(CcuNotifyWait(end->channel, NOTIFY, 0x8001));
}

static CcuRemoteAddrHandle remote(ChannelHandle channel, int slot)
{
    CcuVariableHandle base, peer_token, token;
    CcuRemoteAddrHandle place;
    CcuAddressHandle address;

    must(CcuVariableCreateByChannel(channel, ADDRESS_VARIABLE, &base));
    must(CcuVariableCreateByChannel(channel, TOKEN_VARIABLE, &peer_token));
    must(CcuRemoteAddrAlloc(&place, &address, &token));
    must(CcuAddressAssignVar(address, base));
    must(CcuAddressAddAssignVar(address, variable(slot * SLOT * sizeof(int32_t))));
    must(CcuVariableAssignVar(token, peer_token));
    return place;
}

/* Fetches the peer's source and puts it back in another slot, with 3 copies of a loop. */
static void bounce_through_buffers(ChannelHandle c)
{
    const CcuRemoteAddrHandle from = remote(c, SOURCE), to = remote(c, THROUGH_BUFFER);
    const uint32_t piece = IN_BUFFER * sizeof(int32_t);
    const CcuVariableHandle bytes = variable(piece);
    CcuBufferHandle buffers[3];
    CcuEventHandle events[3];
    CcuLoopGroup group;
    CcuLoop loop;

    must(CcuBlockBufferAlloc(buffers, 3));
    must(CcuBlockEventAlloc(events, 3));
    must(CcuLoopCreate(&loop));
    must(_CcuLoopBodyEnter(loop));
    must(CcuReadMemToBuffer(c, buffers[0], from, bytes, events[0], 1));
    must(CcuEventWait(events[0], 1));
    must(CcuWriteBufferToMem(c, to, buffers[0], bytes, events[0], 1));
    must(CcuEventWait(events[0], 1));
    must(_CcuLoopBodyExit(loop));
    must(CcuLoopGroupCreate(&group, 1, &(CcuLoopGroupConfig){2, 0, piece, 1, 1}));
    must(CcuLoopGroupAddLoop(group, loop, &(CcuLoopConfig){3 * piece, SLOT / IN_BUFFER / 3}));
}

static CcuResult transfers_kernel(CcuKernelArg given)
{
    const link_end *end = given;
    const ChannelHandle c = end->channel;
    const CcuLocalAddrHandle source = local(end->slots[SOURCE]);
    const CcuVariableHandle bytes = variable(sizeof *end->slots);
    const CcuEventHandle done = event();

    trade_addresses(end);
    must(CcuWriteMemToMem(c, remote(c, WRITTEN), source, bytes, done, 1));
    must(CcuReadMemToMem(c, local(end->slots[READ]), remote(c, SOURCE), bytes, done, 2));
    must(CcuWriteMemToMemReduce(c, remote(c, WRITE_SUM), source, bytes, HCCL_DATA_TYPE_INT32,
                                HCCL_REDUCE_SUM, done, 4));
    must(CcuReadMemToMemReduce(c, local(end->slots[READ_MAX]), remote(c, SOURCE), bytes,
                               HCCL_DATA_TYPE_INT32, HCCL_REDUCE_MAX, done, 8));
    bounce_through_buffers(c);
    must(CcuEventWait(done, 15));
    meet_peer(c, 1);
    return CCU_SUCCESS;
}

static int32_t element(int id, int round, size_t i)
{
    return (int32_t)((i * (7 + 4 * (size_t)id) + (size_t)round) % 2001) - 1000;
}

static void expect_transfers(const rank *self, const rig *r, link_end end)
{
    const CcuKernelHandle kernel = register_kernel(r, transfers_kernel, &end);

    for (int round = 0; round <= (ROUNDS - 1) / shrinkage(); round++) {
        for (size_t i = 0; i < SLOT; i++) {
            end.slots[SOURCE][i] = element(self->id, round, i);
            end.slots[WRITE_SUM][i] = end.slots[READ_MAX][i] = 17;
        }
        must(run_kernel(r, kernel, NULL));
        for (size_t i = 0; i < SLOT; i++) {
            const int32_t theirs = element(1 - self->id, round, i);
            expect(end.slots[WRITTEN][i] == theirs && end.slots[READ][i] == theirs);
            expect(end.slots[WRITE_SUM][i] == 17 + theirs);
            expect(end.slots[READ_MAX][i] == (theirs > 17 ? theirs : 17));
            expect(end.slots[THROUGH_BUFFER][i] == element(self->id, round, i));
        }
    }
}

static link_end open_end(const rank *self)
{
    const link_end end = {.channel = connect_to(self, 1 - self->id, COMM_ENGINE_CCU),
                          .slots = calloc(SLOTS, sizeof *end.slots)};

    expect(end.slots);
    return end;
}

static void transfers(rank *self)
{
    must(aclrtSetDevice(self->id));
    const rig r = open_rig(self);
    link_end end = open_end(self);

    doing("transfers in the heap");
    expect_transfers(self, &r, end);
    free(end.slots);

    doing("transfers in device memory");
    must(aclrtMalloc((void **)&end.slots, SLOTS * sizeof *end.slots, ACL_MEM_MALLOC_HUGE_FIRST));
    expect_transfers(self, &r, end);
    must(aclrtFree(end.slots));
}

/* ---- A write is visible when its event is recorded, and needs no call of the peer ---- */

static CcuResult telling_kernel(CcuKernelArg end)
{
    trade_addresses(end);
    return CCU_SUCCESS;
}

static CcuResult writing_kernel(CcuKernelArg given)
{
    const link_end *end = given;
    const CcuEventHandle done = event();

    must(CcuWriteMemToMem(end->channel, remote(end->channel, WRITTEN), local(end->slots[SOURCE]),
                          variable(sizeof *end->slots), done, 1));
    return CcuEventWait(done, 1);
}

/* The order is kept by another process, which ThreadSanitizer does not see. */
__attribute__((no_sanitize_thread, noinline)) static int32_t peek(const int32_t *word)
{
    return *word;
}

static CcuResult meeting_kernel(CcuKernelArg end)
{
    meet_peer(((const link_end *)end)->channel, 1);
    return CCU_SUCCESS;
}

static void writes_alone(rank *self)
{
    const rig r = open_rig(self);
    const link_end end = open_end(self);

    end.slots[SOURCE][SLOT - 1] = 99;
    must(run_once(&r, telling_kernel, &end));
    if (self->id == 0)
        must(run_once(&r, writing_kernel, &end));
    meet();
    expect(peek(&end.slots[WRITTEN][SLOT - 1]) == (self->id == 1 ? 99 : 0));
    must(run_once(&r, meeting_kernel, &end));
    free(end.slots);
}

/* ---- Failures ---- */

static void expect_refused_write(rank *self, link_end end, const char *word)
{
    const rig r = open_rig(self);

    end.slots[SOURCE][0] = 99;
    must(run_once(&r, telling_kernel, &end));
    meet();
    if (self->id == 0) {
        expect_failure(run_once(&r, writing_kernel, &end), ACL_ERROR_RT_PARAM_INVALID, word);
        expect(strstr(tutti_last_error(), "(write "));
    } else {
        expect(run_once(&r, meeting_kernel, &end) != ACL_SUCCESS);
        expect(strstr(tutti_last_error(), "the CCU kernel \"subject\" has failed at instruction"));
    }
    meet();
    expect(end.slots[WRITTEN][0] == 0);
    free(end.slots);
}

static void refuses_wrong_token(rank *self)
{
    link_end end = open_end(self);

    end.token_flaw = 2;
    expect_refused_write(self, end, "token");
}

static void refuses_wild_address(rank *self)
{
    link_end end = open_end(self);

    end.address_flaw = UINT64_C(1) << 60;
    expect_refused_write(self, end, "rank 1");
}

static void outlives_peer(rank *self)
{
    const rig r = open_rig(self);
    const link_end end = open_end(self);
    const CcuKernelHandle kernel = register_kernel(&r, meeting_kernel, &end);

    meet();
    if (self->id == 1)
        raise(SIGKILL);
    expect(HcommCcuKernelLaunch(r.thread, kernel, NULL, 0) != CCU_SUCCESS ||
           aclrtSynchronizeStream(r.stream) != ACL_SUCCESS);
    expect(strstr(tutti_last_error(), "rank 1"));
    _Exit(EXPECTED_EXIT);
}

static void names_late_peer(rank *self)
{
    const rig r = open_rig(self);
    const link_end end = open_end(self);

    if (self->id == 0)
        expect_failure(run_once(&r, meeting_kernel, &end), ACL_ERROR_RT_TASK_TIMEOUT,
                       "instruction 1 (wait for channel 0 notify 0 mask 0x1), waiting for rank 1");
    meet();
    free(end.slots);
}

static CcuResult crashing_kernel(CcuKernelArg unused)
{
    (void)unused;
    return CcuLoadVar(0, variable(0), 1);
}

static void follows_failure(rank *self)
{
    rig r = open_rig(self);
    const link_end end = open_end(self);

    must(HcclThreadAcquire(self->comm, COMM_ENGINE_CPU_TS, 1, 1, &r.thread));
    must(HcclThreadResGetInfo(self->comm, r.thread, THREAD_RES_TYPE_STREAM, sizeof r.stream,
                              &r.stream));
    if (self->id == 0)
        must(HcommCcuKernelLaunch(r.thread, register_kernel(&r, crashing_kernel, NULL), NULL, 0));
    expect(run_once(&r, meeting_kernel, &end) != ACL_SUCCESS);
    meet();
    free(end.slots);
}

static CcuResult misusing_kernel(CcuKernelArg given)
{
    const ChannelHandle *channels = given, good = channels[0];
    CcuVariableHandle v = variable(0);

    expect_failure(CcuNotifyRecord(channels[1], 0, 1), CCU_E_PARA, "CCU");
    expect_failure(CcuVariableCreateByChannel(good, 16, &v), CCU_E_PARA, "no variable 16");
    expect_failure(CcuVariableCreateByChannel(good, 0, NULL), CCU_E_PTR, "NULL");
    expect_failure(CcuNotifyRecord(good, 16, 1), CCU_E_PARA, "no notify 16");
    expect_failure(CcuNotifyWait(good, 16, 1), CCU_E_PARA, "no notify 16");
    expect_failure(CcuWriteVariableWithNotify(good, v, 16, 0, 1), CCU_E_PARA, "no variable 16");
    expect_failure(CcuWriteVariableWithNotify(good, 9, 0, 0, 1), CCU_E_NOT_FOUND, "variable 9");
    expect_failure(CcuReadMemToMem(good, local(&v), 0, v, event(), 1), CCU_E_NOT_FOUND,
                   "remote address 0");
    return CCU_SUCCESS;
}

static void checks_channels(rank *self)
{
    const rig r = open_rig(self);
    const link_end end = open_end(self);
    const ChannelHandle channels[] = {end.channel, connect_to(self, 1 - self->id, COMM_ENGINE_CPU)};
    const void *given = &end;
    HcommCcuResDescHandle other_die;

    must(run_once(&r, misusing_kernel, channels));
    must(HcommCcuInsResDescCreate(1, &other_die));
    expect_failure(HcommCcuKernelQueryResReq((const void *)meeting_kernel, &given, 1, other_die),
                   CCU_E_PARA, "die 0");

    const CcuKernelHandle kernel = register_kernel(&r, meeting_kernel, &end);
    must(run_kernel(&r, kernel, NULL));
    meet();
    must(HcclChannelDestroy(self->comm, &end.channel, 1));
    expect(run_kernel(&r, kernel, NULL) != ACL_SUCCESS);
    meet();
    free(end.slots);
}

static void test_transport(job spec, const char *over)
{
    spec.size = 2;
    spec.body = transfers;
    test_job(spec, "every transfer and signal works over %s", over);
    spec.body = writes_alone;
    test_job(spec, "a write has landed when its event comes, with no help, over %s", over);
    spec.body = refuses_wrong_token;
    test_job(spec, "a wrong token fails the kernel, and the peer's, over %s", over);
    spec.body = refuses_wild_address;
    test_job(spec, "so does an address that the peer lacks, over %s", over);
    spec.body = outlives_peer;
    spec.has_deaths = true;
    test_job(spec, "a kernel ends when its peer dies, over %s", over);
}

void test_channels(void)
{
    if (getenv("TUTTI_TEST_CLUSTER")) {
        test_transport((job){0}, "the cluster");
    } else {
        test_transport((job){.setting = {"TUTTI_TRANSPORTS", "shm"}}, "shm");
        test_transport((job){.setting = {"TUTTI_TRANSPORTS", "tcp"}}, "tcp");
    }
    test_job((job){.body = transfers, .size = 2, .threads = true},
             "every transfer and signal works between threads");
    test_job((job){.body = names_late_peer, .size = 2, .setting = {"HCCL_EXEC_TIMEOUT", "0.2"}},
             "a timeout names the rank that was waited for");
    test_job((job){.body = follows_failure, .size = 2},
             "a kernel that follows a failed task fails its peer, and sends no stale data");
    test_job((job){.body = checks_channels, .size = 2},
             "a channel must be live and the CCU's, and has 16 of each");
}
