/* HcclAicpuKernelLaunch. */
#include "kernels.h"
#include "resources.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct launch {
    HcclOpDesc op;
    HcclKernelFuncInfo function;
    HcclKernelLaunchCfg config;
    ThreadHandle thread;
    aclrtStream stream;
} launch;

static launch prepare(const rank *self, script *s)
{
    launch l = {.function = {.kernelFuncName = "act", .args = s, .argSize = sizeof *s},
                .thread = acquire(self, COMM_ENGINE_AICPU_TS),
                .stream = self->stream};

    expect_success(HcclOpDescInit(&l.op));
    expect_success(HcclKernelLaunchCfgInit(&l.config));
    snprintf(l.function.kernelSoName, sizeof l.function.kernelSoName,
             "%s/tests/hcomm/.libs/kernels.so", getenv("top_builddir"));
    return l;
}

static HcclResult issue(const rank *self, const launch *l)
{
    return HcclAicpuKernelLaunch(self->comm, &l->op, &l->function, l->thread, l->stream,
                                 &l->config);
}

static uint32_t new_notify(aclrtNotify *notify)
{
    uint32_t id;

    expect_success(aclrtCreateNotify(notify, 0));
    expect_success(aclrtGetNotifyId(*notify, &id));
    return id;
}

static void in_stream_order(rank *self)
{
    int32_t mine = self->id + 1, sum = 0, more = 100, total = 0;
    char name[COMM_NAME_MAX_LENGTH];
    ThreadHandle given = 0;
    script s = {
        .dst = &more, .src = &sum, .acquired = name, .leaves_batch_open = true, .thread = &given};
    const launch l = prepare(self, &s);

    expect_success(HcclGetCommName(self->comm, name));
    expect_success(HcclAllReduce(&mine, &sum, 1, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM, self->comm,
                                 self->stream));
    for (int i = 0; i < 10; i++)
        expect_success(issue(self, &l));
    s = (script){.result = 1}; /* the launches have copies */
    expect_success(HcclAllReduce(&more, &total, 1, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM,
                                 self->comm, self->stream));
    expect_success(aclrtSynchronizeStream(self->stream));
    expect(total == 2 * (100 + 10 * 3) && given == l.thread);
}

/* The first kernel waits for the second, as a send may for a receive. */
static void side_by_side(rank *self)
{
    aclrtNotify notify;
    const uint32_t id = new_notify(&notify);
    int32_t value = 1;
    script s = {.awaited_id = id, .dst = &value, .src = &value};
    launch l = prepare(self, &s);

    expect_success(HcclGroupStart());
    l.op.p2p = (HcclOpP2pDesc){.cmdType = HCCL_CMD_SEND};
    expect_success(issue(self, &l));
    s = (script){.recorded_id = id};
    l.op.p2p.cmdType = HCCL_CMD_RECEIVE;
    expect_success(issue(self, &l));
    expect_success(aclrtSynchronizeStream(self->stream));
    expect(value == 1);
    expect_success(HcclGroupEnd());
    expect_success(aclrtSynchronizeStream(self->stream));
    expect(value == 2);
}

/* The pauses straddle the time for which a kernel's thread stays for the next. */
static void after_pauses(rank *self)
{
    int32_t count = 0;
    script s = {.dst = &count, .src = &(int32_t){1}};
    launch l = prepare(self, &s);

    l.stream = NULL;
    for (int i = 0; i < 30; i++) {
        expect_success(issue(self, &l));
        expect(count == i + 1);
        usleep(500 * i);
    }
}

static void long_arguments(rank *self)
{
    char last = 0;
    long_script s = {.last = &last, .bytes[P2P_MAX_ARG_SIZE - 1] = 'z'};
    launch l = prepare(self, NULL);

    strcpy(l.function.kernelFuncName, "read_last");
    l.function.args = &s;
    l.function.argSize = sizeof s;
    l.stream = NULL;
    expect_success(issue(self, &l));
    expect(last == 'z');
    expect_success(HcclGroupStart());
    expect_failure(issue(self, &l), HCCL_E_PARA, "8192");
    expect_success(HcclGroupEnd());
}

static void failures(rank *self)
{
    aclrtNotify notify;
    int32_t value = 1;
    script s = {
        .awaited_id = new_notify(&notify), .dst = &value, .src = &value, .result = HCCL_E_UNAVAIL};
    launch l = prepare(self, &s);

    l.stream = NULL;
    expect_failure(issue(self, &l), HCCL_E_UNAVAIL, "kernel act returned 7");
    s.result = 0;
    s.awaited_id = UINT32_MAX;
    expect_failure(issue(self, &l), HCCL_E_PARA, "aclrtGetNotifyId");
    expect_success(aclrtGetNotifyId(notify, &s.awaited_id));
    expect_success(HcommThreadNotifyWaitOnThread(l.thread, 0, 1)); /* a failure to be forgotten */
    l.config.timeOut = 2;
    expect_failure(issue(self, &l), HCCL_E_TIMEOUT, "kernel act");
    expect(value == 1);

    s.awaited_id = 0;
    l.config.timeOut = 0;
    expect_success(issue(self, &l));
    expect(value == 2);
}

/* The kernel returns at its first error, as most do. */
static void fail_with_the_communicator(rank *self)
{
    char name[COMM_NAME_MAX_LENGTH];
    script s = {.awaited_id = UINT32_MAX, .acquired = name};
    launch l = prepare(self, &s);

    expect_success(HcclGetCommName(self->comm, name));
    l.stream = NULL;
    l.config.timeOut = 20;
    expect_failure(issue(self, &l), HCCL_E_PARA, "aclrtGetNotifyId");
    s.awaited_id = 0;
    expect_success(issue(self, &l));
}

static void aborted(rank *self)
{
    aclrtNotify begun, never;
    aclrtStream watcher;
    script s = {.recorded_id = new_notify(&begun), .awaited_id = new_notify(&never)};
    rank own = *self;

    own.comm = join(self, NULL);
    const launch l = prepare(&own, &s);
    expect_success(issue(&own, &l));
    expect_success(aclrtCreateStream(&watcher));
    expect_success(aclrtWaitAndResetNotify(begun, watcher, 0));
    expect_success(aclrtSynchronizeStream(watcher));
    expect(is_held(self->stream));
    expect_success(tutti_comm_abort(own.comm));
    expect_failure(aclrtSynchronizeStream(self->stream), ACL_ERROR_RT_STREAM_ABORT, "abort");
    expect_success(HcclCommDestroy(own.comm));
}

/* The first kernel has begun and queued its tasks; the second has not. */
static void stream_aborted(rank *self)
{
    aclrtNotify begun, never;
    aclrtStream watcher;
    int32_t value = 1;
    script stuck = {.recorded_id = new_notify(&begun), .awaited_id = new_notify(&never)};
    script doubling = {.dst = &value, .src = &value};
    const launch first = prepare(self, &stuck);
    launch second = prepare(self, &doubling);

    expect_success(issue(self, &first));
    expect_success(issue(self, &second));
    expect_success(aclrtCreateStream(&watcher));
    expect_success(aclrtWaitAndResetNotify(begun, watcher, 0));
    expect_success(aclrtSynchronizeStream(watcher));
    expect(is_held(self->stream));
    expect_success(aclrtStreamAbort(self->stream));
    expect(value == 1);

    second.stream = NULL;
    second.thread = first.thread;
    expect_success(issue(self, &second));
    expect(value == 2);
}

static void bad_launches(rank *self)
{
    script s = {0};
    const launch good = prepare(self, &s);
    launch l = good;

    l.op.header.magicWord = 0;
    expect_failure(issue(self, &l), HCCL_E_PARA, "HcclOpDescInit");
    l = good;
    l.config.header.magicWord = 0;
    expect_failure(issue(self, &l), HCCL_E_PARA, "HcclKernelLaunchCfgInit");
    l = good;
    l.function.args = NULL;
    expect_failure(issue(self, &l), HCCL_E_PTR, "args");
    l = good;
    strcpy(l.function.kernelFuncName, "absent");
    expect_failure(issue(self, &l), HCCL_E_NOT_FOUND, "absent");
    strcpy(l.function.kernelSoName, "libabsent.so");
    expect_failure(issue(self, &l), HCCL_E_OPEN_FILE_FAILURE, "LD_LIBRARY_PATH");
    memset(l.function.kernelSoName, 'x', sizeof l.function.kernelSoName);
    expect_failure(issue(self, &l), HCCL_E_PARA, "terminator");
    l = good;
    l.stream = stream_of(self, l.thread);
    expect_failure(issue(self, &l), HCCL_E_PARA, "userStream");
    l = good;
    expect_success(
        HcclThreadAcquireWithStream(self->comm, COMM_ENGINE_CPU, l.stream, 0, &l.thread));
    expect_failure(issue(self, &l), HCCL_E_PARA, "wraps");
    l.thread = 0;
    expect_failure(issue(self, &l), HCCL_E_PTR, "thread");
}

void test_kernels(void)
{
    for (int threads = 0; threads < 2; threads++)
        test_job((job){in_stream_order, 2, .threads = threads},
                 "a kernel and its tasks run in the order of the user's stream, among %s",
                 kind_of_ranks(threads));
    test_job((job){side_by_side, .size = 1}, "the kernels of a group run side by side, at its end");
    test_job((job){after_pauses, .size = 1}, "a kernel runs once, however long after the last");
    test_job((job){long_arguments, .size = 1}, "a kernel outside a group takes long arguments");
    test_job((job){failures, .size = 1}, "a kernel that fails or is late leaves its thread usable");
    test_job((job){fail_with_the_communicator, .size = 1},
             "a kernel that fails releases the communicator that it had acquired");
    test_job((job){aborted, .size = 1}, "an abort ends the wait for a kernel");
    test_job((job){stream_aborted, .size = 1},
             "aborting the stream leaves a kernel's thread usable");
    test_job((job){bad_launches, .size = 1}, "bad launches are refused");
}
