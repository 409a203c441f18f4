/* TUTTI_PEDANTIC, the variables for logs and detectors, and the queries of a configuration. */
#include "harness/executors.h"

#include <stdlib.h>
#include <unistd.h>

enum { BYTES = 256 };

#define FP32 HCCL_DATA_TYPE_FP32
#define INT128 HCCL_DATA_TYPE_INT128
#define SUM HCCL_REDUCE_SUM

/* ---- Pedantic mode. Each call is also made without it, when it must succeed. ---- */

static bool is_pedantic;

#define upstream_refuses(call, code, word) \
    expect_failure(call, is_pedantic ? (code) : HCCL_SUCCESS, is_pedantic ? (word) : "")

typedef struct rig {
    HcclComm comm;
    aclrtStream stream;
    char *in, *out;
} rig;

static rig make_rig(const rank *self)
{
    void *in, *out;
    aclrtStream stream;

    expect_success(aclrtSetDevice(self->id));
    expect_success(aclrtCreateStream(&stream));
    expect_success(aclrtMalloc(&in, BYTES, ACL_MEM_MALLOC_HUGE_FIRST));
    expect_success(aclrtMalloc(&out, BYTES, ACL_MEM_MALLOC_HUGE_FIRST));
    return (rig){join(self, NULL), stream, in, out};
}

static void break_up(const rig *r)
{
    expect_success(aclrtSynchronizeStream(r->stream));
    expect_success(HcclCommDestroy(r->comm));
}

static void try_reductions(const rig *r)
{
    /* For each type from 0 on: a(ll), s(um, max and min only), v (all but ReduceScatterV), none. */
    static const char upstream[] = "asaaaav---vs...--";
    const uint64_t one = 1, zero = 0;

    for (HcclDataType type = 0; upstream[type]; type++) {
        for (HcclReduceOp op = SUM; op <= HCCL_REDUCE_MIN && upstream[type] != '.'; op++) {
            const char rule = upstream[type];
            const bool lacks = rule == '-' || (rule == 's' && op == HCCL_REDUCE_PROD);

            doing("type %d, reduction %d", (int)type, (int)op);
            upstream_refuses(HcclAllReduce(r->in, r->out, 1, type, op, r->comm, r->stream),
                             lacks ? HCCL_E_NOT_SUPPORT : 0, lacks ? "an NPU has no" : "");
            upstream_refuses(
                HcclReduceScatterV(r->in, &one, &zero, r->out, 1, type, op, r->comm, r->stream),
                lacks || rule == 'v' ? HCCL_E_NOT_SUPPORT : 0, "");
        }
    }
}

static void try_types(const rig *r)
{
    const uint64_t one = 1;
    HcclSendRecvItem items[] = {{HCCL_SEND, r->in, 1, INT128, 0},
                                {HCCL_RECV, r->out, 1, INT128, 0}};

    try_reductions(r);
    expect_success(HcclBroadcast(r->in, 1, HCCL_DATA_TYPE_FP8E8M0, 0, r->comm, r->stream));
    upstream_refuses(HcclBroadcast(r->in, 1, INT128, 0, r->comm, r->stream), HCCL_E_NOT_SUPPORT,
                     "int128");
    upstream_refuses(HcclAlltoAllVC(r->in, &one, INT128, r->out, INT128, r->comm, r->stream),
                     HCCL_E_NOT_SUPPORT, "int128");
    upstream_refuses(HcclBatchSendRecv(items, 2, r->comm, r->stream), HCCL_E_NOT_SUPPORT, "int128");
}

static void try_buffers(const rig *r)
{
    static float ordinary;
    const uint64_t one = 1, zero = 0;
    HcclSendRecvItem items[] = {{HCCL_SEND, r->in, 1, FP32, 0}, {HCCL_RECV, &ordinary, 1, FP32, 0}};
    HcclCommSymWindow window;
    void *host;

    expect_success(aclrtMallocHost(&host, BYTES));
    upstream_refuses(HcclAllGather(&ordinary, r->out, 1, FP32, r->comm, r->stream), HCCL_E_PARA,
                     "sendBuf is not device memory");
    upstream_refuses(HcclAllGather(r->in, host, 1, FP32, r->comm, r->stream), HCCL_E_PARA,
                     "recvBuf is not device memory");
    upstream_refuses(HcclBatchSendRecv(items, 2, r->comm, r->stream), HCCL_E_PARA, "not device");
    upstream_refuses(HcclCommSymWinRegister(r->comm, host, 8, &window, 1), HCCL_E_PARA, "addr");
    expect_success(HcclCommSymWinRegister(r->comm, r->in, BYTES, &window, 1));
    upstream_refuses(HcclAllReduce(r->in, r->out + 1, 1, FP32, SUM, r->comm, r->stream),
                     HCCL_E_PARA, "recvBuf is not aligned");
    upstream_refuses(HcclAllGatherV(r->in, 1, r->in, &one, &zero, FP32, r->comm, r->stream),
                     HCCL_E_PARA, "sendBuf is recvBuf");
    expect_success(aclrtSynchronizeStream(r->stream));
}

static void try_splitting_twice(const rig *r)
{
    HcclComm parent = r->comm, child, grandchild = NULL;
    HcclCommConfig config;
    uint32_t member = 0;

    HcclCommConfigInit(&config);
    expect_success(HcclCreateSubCommConfig(&parent, 1, &member, 1, 0, &config, &child));
    upstream_refuses(HcclCreateSubCommConfig(&child, 1, &member, 2, 0, &config, &grandchild),
                     HCCL_E_NOT_SUPPORT, "sub-communicator");
    expect_success(HcclCommDestroy(grandchild));
    expect_success(HcclCommDestroy(child));
}

static void try_what_only_tutti_takes(rank *self)
{
    HcclComm comm = NULL;

    upstream_refuses(tutti_comm_init(&comm), HCCL_E_RUNTIME, "aclrtSetDevice");
    expect_success(HcclCommDestroy(comm));

    const rig r = make_rig(self);
    expect_success(HcclAllReduce(r.in, r.out, 1, FP32, SUM, r.comm, r.stream));
    upstream_refuses(HcclAllReduce(r.in, r.out, 1, FP32, SUM, r.comm, NULL), HCCL_E_PTR, "stream");
    upstream_refuses(HcclBarrier(r.comm, NULL), HCCL_E_PTR, "stream");
    expect_success(HcclBarrier(r.comm, r.stream));
    try_types(&r);
    try_buffers(&r);
    try_splitting_twice(&r);
    break_up(&r);
}

/* Bytes are passed for elements, so that a buffer ends in the allocation after its own. */
static void overrun_into_a_neighbour(rank *self)
{
    const rig r = make_rig(self);
    HcclCommSymWindow window;
    void *small, *large;

    expect_success(aclrtMalloc(&small, MIB, ACL_MEM_MALLOC_HUGE_FIRST));
    expect_success(aclrtMalloc(&large, 8 * MIB, ACL_MEM_MALLOC_HUGE_FIRST));
    const uintptr_t last = (uintptr_t)small + 4 * MIB - 1;
    expect(last - (uintptr_t)large < 8 * MIB);

    upstream_refuses(HcclAllReduce(small, large, MIB, FP32, SUM, r.comm, r.stream), HCCL_E_PARA,
                     "sendBuf has fewer");
    upstream_refuses(HcclCommSymWinRegister(r.comm, small, 4 * MIB, &window, 1), HCCL_E_PARA,
                     "addr has fewer");
    expect_success(HcclAllReduce(small, large, MIB / 4, FP32, SUM, r.comm, r.stream));
    break_up(&r);
}

static void be_pedantic_with_peers(rank *self)
{
    char host[] = {(char)('a' + self->id), '\0'};
    void *reserved;

    setenv("TUTTI_HOST_ID", host, 1);
    const rig r = make_rig(self);
    *(float *)r.in = 1.5F;
    if (self->id == 1)
        upstream_refuses(HcclReduce(r.in, NULL, 1, FP32, SUM, 0, r.comm, r.stream), HCCL_E_PTR,
                         "recvBuf");
    upstream_refuses(HcclAllGather(r.in, r.out, MIB, FP32, r.comm, r.stream), HCCL_E_PARA,
                     "sendBuf has fewer");
    expect_success(aclrtReserveMemAddress(&reserved, MIB, 0, NULL, 0));
    upstream_refuses(HcclCommSetMemoryRange(r.comm, reserved, MIB, 0, 0), HCCL_E_NOT_SUPPORT,
                     "several hosts");

    expect_success(HcclAllReduce(r.in, r.out, 1, FP32, SUM, r.comm, r.stream));
    expect_success(aclrtSynchronizeStream(r.stream));
    expect(*(float *)r.out == 3.0F);
    expect_success(aclrtFree(r.out));
    upstream_refuses(HcclAllReduce(r.in, r.out, 1, FP32, SUM, r.comm, r.stream), HCCL_E_PARA,
                     "not device memory");
    meet();
    break_up(&r);
}

/* ---- Logs and detectors ---- */

static void expect_logs(rank *self)
{
    static const char *const signs[] = {"sendBuf 0x", "runs as", "tasks in", "MiB for staging"};
    const char *wanted = self->subject;
    float value = 1;

    expect_success(HcclAllReduce(&value, &value, 1, FP32, SUM, self->comm, NULL));
    for (size_t i = 0; i < LENGTH(signs); i++) {
        doing("looking for \"%s\"", signs[i]);
        expect((find_logged(signs[i]) != NULL) == (wanted[i] == 'y'));
    }
}

static void log_entries(rank *self)
{
    float value = 1;

    expect_success(HcclAllReduce(&value, &value, 1, FP32, SUM, self->comm, self->stream));
    expect_success(aclrtSynchronizeStream(self->stream));
    meet();
    expect_success(HcclAllReduce(&value, &value, 1, FP32, SUM, self->comm, NULL));
    meet();
    expect(strstr(find_logged("AllReduce of 1 fp32, sum;"), "stream (nil)")); /* the repeated one */
    expect_success(self->id ? HcclRecv(&value, 1, FP32, 0, self->comm, NULL)
                            : HcclSend(&value, 1, FP32, 1, self->comm, NULL));
    expect(find_logged(self->id ? "Recv of 1 fp32 from rank 0" : "Send of 1 fp32 to rank 1"));
    expect_success(HcclBarrier(self->comm, NULL));
    expect(find_logged("Barrier; stream (nil)")); /* it has no buffers of the caller's */
}

static void come_late(rank *self)
{
    setenv("TUTTI_WAIT_WARNING", "0.05", 1);
    HcclComm comm = join(self, NULL);

    if (self->id == 1)
        for (int i = 0; i < (self->subject ? 500 : 50) && !find_logged("has waited"); i++)
            usleep(10000);
    expect_success(HcclBarrier(comm, NULL));
    expect((find_logged("has waited") != NULL) == (self->subject != NULL));
    expect_success(HcclCommDestroy(comm));
}

static void refuse_bad_variables(rank *self)
{
    static const char *const wrong[][2] = {
        {"HCCL_ENTRY_LOG_ENABLE", "yes"},
        {"HCCL_DEBUG_CONFIG", "alg,tusk"},
        {"HCCL_DFS_CONFIG", "stuck_detection"},
        {"HCCL_DFS_CONFIG", "cluster_heartbeat:first"},
        {"HCCL_DFS_CONFIG", "connection_fault_detection_time:7201"},
        {"TUTTI_PEDANTIC", "2"},
    };
    HcclRootInfo info;

    (void)self;
    for (size_t i = 0; i < LENGTH(wrong); i++) {
        setenv(wrong[i][0], wrong[i][1], 1);
        expect_failure(HcclGetRootInfo(&info), HCCL_E_PARA, wrong[i][0]);
        unsetenv(wrong[i][0]);
    }
}

/* ---- Queries ---- */

static HcclOpExpansionMode mode_with(const rank *self, uint32_t number)
{
    HcclConfigTypeOpExpansionMode mode;
    HcclCommConfig config;

    HcclCommConfigInit(&config);
    config.hcclOpExpansionMode = number;
    HcclComm comm = join(self, &config);
    expect_success(HcclConfigGetInfo(comm, HCCL_CONFIG_TYPE_OP_EXPANSION_MODE, sizeof mode, &mode));
    expect_success(HcclCommDestroy(comm));
    return mode;
}

static void ask_modes(rank *self)
{
    static const int by_config[] = {2, 2, 0, 1, 6, 4, 5, 2};

    for (uint32_t number = 0; number < LENGTH(by_config); number++)
        expect(mode_with(self, number) == by_config[number]);
    setenv("HCCL_OP_EXPANSION_MODE", "AICPU_TS", 1);
    expect(mode_with(self, 0) == HCCL_OP_EXPANSION_MODE_AI_CPU);
    expect(mode_with(self, 3) == HCCL_OP_EXPANSION_MODE_AIV);
}

static void ask_algorithm(rank *self)
{
    char text[HCCL_COMM_ALGO_MAX_LENGTH + 1];
    const char padded[sizeof text] = "level0:NA;level1:NB", none[sizeof text] = "";
    const HcclConfigType algo = HCCL_CONFIG_TYPE_HCCL_ALGO;
    HcclComm c = self->comm;

    memset(text, 'x', sizeof text);
    expect_success(HcclConfigGetInfo(c, algo, sizeof text, text));
    expect(memcmp(text, padded, sizeof text) == 0);
    force(self, "");
    expect_success(HcclConfigGetInfo(c, algo, sizeof text - 1, text));
    expect(memcmp(text, none, sizeof text) == 0);

    expect_failure(HcclConfigGetInfo(c, algo, sizeof text - 2, text), HCCL_E_PARA, "infoLen");
    expect_failure(HcclConfigGetInfo(c, HCCL_CONFIG_TYPE_OP_EXPANSION_MODE, 8, text), HCCL_E_PARA,
                   "infoLen");
    expect_failure(HcclConfigGetInfo(c, HCCL_CONFIG_TYPE_INVALID, 4, text), HCCL_E_PARA, "cfgType");
    expect_failure(HcclConfigGetInfo(c, algo, sizeof text, NULL), HCCL_E_PTR, "info");
}

static void find_by_name(rank *self)
{
    uint32_t ranks[] = {1, 2};
    bool backups[] = {true, false};
    HcclCommConfig config;
    HcclComm found;

    HcclCommConfigInit(&config);
    strcpy(config.hcclCommName, "choir");
    expect_success(aclrtSetDevice(self->id));
    HcclComm comm = join(self, &config);
    meet();
    expect_success(HcclCommGetHandleWithName("choir", &found));
    expect(found == comm);
    expect_failure(HcclCommGetHandleWithName("band", &found), HCCL_E_PARA, "band");
    expect_failure(HcclCommGetHandleWithName(NULL, &found), HCCL_E_PTR, "commName");
    expect_success(aclrtSetDevice(5));
    expect_failure(HcclCommGetHandleWithName("choir", &found), HCCL_E_PARA, "device 5");

    expect_success(HcclCommWorkingDevNicSet(comm, ranks, backups, 1));
    expect_failure(HcclCommWorkingDevNicSet(comm, ranks, backups, 2), HCCL_E_PARA, "is 2");
    expect_failure(HcclCommWorkingDevNicSet(comm, ranks, NULL, 1), HCCL_E_PTR, "useBackup");
    meet();
    expect_success(HcclCommDestroy(comm));
}

static void test_logs(void)
{
    static const char *const cases[][3] = {
        {"HCCL_ENTRY_LOG_ENABLE", "0", "nnnn"},
        {"HCCL_ENTRY_LOG_ENABLE", "1", "ynnn"},
        {"HCCL_DEBUG_CONFIG", "ALG,Resource", "nyny"},
        {"HCCL_DEBUG_CONFIG", "^alg", "nnyy"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++)
        test_job(
            (job){expect_logs, 1, .subject = cases[i][2], .setting = {cases[i][0], cases[i][1]}},
            "%s=%s logs what it says, and no more", cases[i][0], cases[i][1]);
    test_job((job){log_entries, 2, .setting = {"HCCL_ENTRY_LOG_ENABLE", "1"}},
             "repeated calls and transfers are logged too");
}

int main(void)
{
    job on = {try_what_only_tutti_takes, 1, .bare = true, .setting = {"TUTTI_PEDANTIC", "1"}};

    test_job((job){try_what_only_tutti_takes, 1, .bare = true}, "Tutti takes more than upstream");
    is_pedantic = true;
    test_job(on, "but not under TUTTI_PEDANTIC");
    on.body = overrun_into_a_neighbour;
    test_job(on, "which holds a buffer to one allocation");
    on.body = be_pedantic_with_peers;
    on.size = 2;
    test_job(on, "its refusals leave a communicator sound");

    test_logs();
    test_job((job){come_late, 2, .bare = true, .subject = "warns",
                   .setting = {"HCCL_DFS_CONFIG", "inconsistent_check:first,stuck_detection:on"}},
             "a long wait warns with stuck_detection on");
    test_job((job){come_late, 2, .bare = true,
                   .setting = {"HCCL_DFS_CONFIG", "task_exception:on, Stuck_Detection : OFF"}},
             "and not with it off");
    test_job((job){refuse_bad_variables, 1, .bare = true}, "malformed values are refused");

    test_job((job){ask_modes, 1, .bare = true},
             "the mode is told in HcclOpExpansionMode's numbers");
    test_job((job){ask_algorithm, 1, .setting = {"HCCL_ALGO", "level0:NA;level1:NB"}},
             "the algConfig in force is told");
    test_job((job){find_by_name, 2, true, .bare = true}, "a name is looked up on the own device");
    return tap_done();
}
