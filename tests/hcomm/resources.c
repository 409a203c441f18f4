/* A communicator's threads and contexts, and its exclusive use. */
#include "resources.h"

#include <hcomm/hcomm_res.h>

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static ThreadHandle wrap(const rank *self, aclrtStream stream, uint32_t notifies)
{
    ThreadHandle thread;
    expect_success(
        HcclThreadAcquireWithStream(self->comm, COMM_ENGINE_CPU_TS, stream, notifies, &thread));
    return thread;
}

static void expect_notifies(ThreadHandle thread, uint32_t count)
{
    expect_success(HcommThreadNotifyRecordOnThread(thread, thread, count - 1));
    expect_success(HcommThreadNotifyWaitOnThread(thread, count - 1, 0));
    expect_failure(HcommThreadNotifyWaitOnThread(thread, count, 0), HCCL_E_PARA, "no notify");
    expect_success(HcommThreadJoin(thread, 60));
}

/* ---- Threads ---- */

/* As operators do: the user's stream starts a helper, and waits for it. */
static void between_collectives(rank *self)
{
    const ThreadHandle lead = wrap(self, self->stream, 1),
                       helper = acquire(self, COMM_ENGINE_AICPU_TS);
    int32_t mine = self->id + 1, sum = 0, copy = 0, total = 0;

    expect_success(HcommBatchModeStart(NULL));
    expect_success(HcclAllReduce(&mine, &sum, 1, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM, self->comm,
                                 self->stream));
    expect_success(HcommThreadNotifyWaitOnThread(helper, 0, 0));
    expect_success(HcommLocalCopyOnThread(helper, &copy, &sum, sizeof sum));
    expect_success(HcommThreadNotifyRecordOnThread(helper, lead, 0));
    expect_success(HcommThreadNotifyRecordOnThread(lead, helper, 0));
    expect_success(HcommThreadNotifyWaitOnThread(lead, 0, 0));
    expect_success(HcclAllReduce(&copy, &total, 1, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM,
                                 self->comm, self->stream));
    expect_success(HcommBatchModeEnd(NULL));
    expect_success(aclrtSynchronizeStream(self->stream));
    expect(total == 3 * (1 + 2 + 3));
}

static void pools(rank *self)
{
    ThreadHandle first[2], later[2], exported[2];
    ThreadConfig configs[2];

    expect_success(HcclThreadAcquire(self->comm, COMM_ENGINE_AICPU_TS, 2, 3, first));
    expect_notifies(first[1], 3);
    expect_success(ThreadConfigInit(configs, 2));
    configs[0].notifyNumPerThread = 5;
    configs[1].notifyNumPerThread = 1;
    expect_success(HcclThreadAcquireWithConfig(self->comm, COMM_ENGINE_AICPU, 2, THREAD_TYPE_TS,
                                               configs, later));
    expect_notifies(later[0], 5);
    expect_notifies(later[1], 1);
    expect(stream_of(self, first[0]) != stream_of(self, first[1]) && later[0] != first[0]);

    expect_success(
        HcclThreadExportToCommEngine(self->comm, 2, first, COMM_ENGINE_CPU_TS, exported));
    expect_success(
        HcommThreadNotifyRecordOnThread(acquire(self, COMM_ENGINE_CPU_TS), exported[1], 0));
    expect_success(HcommThreadNotifyWaitOnThread(first[1], 0, 0));
    expect_success(HcommThreadJoin(first[1], 60));

    for (int i = 0; i < 1000; i++)
        expect_success(HcclThreadAcquire(self->comm, COMM_ENGINE_AICPU_TS, 2, 4, later));
    expect(later[0] == first[0] && later[1] == first[1]);
    expect_notifies(first[1], 4);
}

static void wrapped_streams(rank *self)
{
    const ThreadHandle thread = wrap(self, self->stream, 0);

    expect(wrap(self, self->stream, 3) == thread && wrap(self, self->stream, 1) == thread);
    expect(stream_of(self, thread) == self->stream);
    expect_notifies(thread, 3);

    doing("wrapping streams with more notifies in all than a communicator can have");
    for (int i = 0; i < 100; i++) {
        aclrtStream stream;
        expect_success(aclrtCreateStream(&stream));
        expect_notifies(wrap(self, stream, 1000), 1000);
        expect_success(aclrtDestroyStream(stream));
    }
}

static ThreadHandle dedicated(const rank *self, HcclDedicatedThreadType type, uint32_t notifies)
{
    ThreadHandle thread = 1;
    expect_success(HcclDedicatedThreadAcquire(self->comm, type, notifies, &thread));
    return thread;
}

static void dedicated_threads(rank *self)
{
    expect(!dedicated(self, HCCL_DED_THREAD_TYPE_AICPU_LAUNCH_GE, 1));
    const ThreadHandle thread = dedicated(self, HCCL_DED_THREAD_TYPE_AICPU_LAUNCH, 1);
    expect(dedicated(self, HCCL_DED_THREAD_TYPE_AICPU_LAUNCH, 2) == thread);
    expect(dedicated(self, HCCL_DED_THREAD_TYPE_AICPU_LAUNCH_GE, 1) == thread);
    expect(!dedicated(self, HCCL_DED_THREAD_TYPE_AICPU_ORDER_LAUNCH_OPBASE, 1));
    expect_notifies(thread, 2);
}

static void bad_requests(rank *self)
{
    const CommEngine cpu = COMM_ENGINE_CPU_TS;
    ThreadConfig config = {0};
    HcclComm comm = self->comm;
    ThreadHandle t[2];

    expect_failure(HcclThreadAcquire(NULL, cpu, 1, 1, t), HCCL_E_PTR, "comm");
    expect_failure(HcclThreadAcquire(comm, cpu, 1, 1, NULL), HCCL_E_PTR, "threads");
    expect_failure(HcclThreadAcquire(comm, cpu, 0, 1, t), HCCL_E_PARA, "threadNum");
    expect_failure(HcclThreadAcquire(comm, COMM_ENGINE_AIV, 1, 1, t), HCCL_E_PARA, "engine");
    expect_failure(HcclThreadAcquire(comm, COMM_ENGINE_CCU, 1, 1, t), HCCL_E_PARA, "engine");
    expect_failure(HcclThreadAcquire(comm, cpu, 1, 65536, t), HCCL_E_PARA, "65535");
    expect_failure(HcclThreadAcquire(comm, cpu, 2, 32769, t), HCCL_E_PARA, "65536");
    expect_failure(
        HcclThreadAcquireWithConfig(comm, COMM_ENGINE_CPU, 1, THREAD_TYPE_TS, &config, t),
        HCCL_E_PARA, "ThreadConfigInit");
    expect_success(ThreadConfigInit(&config, 1));
    expect_failure(HcclThreadAcquireWithConfig(comm, cpu, 1, THREAD_TYPE_TS, &config, t),
                   HCCL_E_PARA, "engine");
    expect_failure(
        HcclThreadAcquireWithConfig(comm, COMM_ENGINE_CPU, 1, THREAD_TYPE_INVALID, &config, t),
        HCCL_E_PARA, "type");
    expect_failure(HcclThreadAcquireWithStream(comm, cpu, NULL, 1, t), HCCL_E_PTR, "stream");
    expect_failure(HcclThreadAcquireWithStream(comm, COMM_ENGINE_AICPU_TS, self->stream, 1, t),
                   HCCL_E_PARA, "engine");
    expect_failure(HcclDedicatedThreadAcquire(comm, HCCL_DED_THREAD_TYPE_INVALID, 1, t),
                   HCCL_E_PARA, "dedicated");

    expect_success(HcclThreadAcquire(comm, cpu, 1, 65535, t));
    expect_notifies(t[0], 65535);
    expect_failure(HcclThreadAcquire(comm, COMM_ENGINE_AICPU_TS, 1, 2, t + 1), HCCL_E_PARA,
                   "taken");
    expect_failure(HcommThreadFree(t, 1), HCCL_E_PARA, "communicator");
}

/* ---- When the communicator stops ---- */

static void death_ends_a_wait(rank *self)
{
    self->comm = join(self, NULL);
    const ThreadHandle thread = acquire(self, COMM_ENGINE_AICPU_TS);

    expect_success(HcommThreadNotifyWaitOnThread(thread, 0, 0));
    meet();
    if (self->id == 1)
        raise(SIGKILL);
    expect_failure(HcommThreadJoin(thread, 60), HCCL_E_REMOTE, "rank 1");
    expect_failure(HcommThreadNotifyWaitOnThread(thread, 0, 0), HCCL_E_REMOTE, "rank 1");
    expect_success(HcclCommDestroy(self->comm));
}

static void suspension(rank *self)
{
    const ThreadHandle thread = acquire(self, COMM_ENGINE_AICPU_TS);
    char flag = 0;
    void *context, *found;
    uint64_t bytes;

    expect_success(HcclEngineCtxCreate(self->comm, "kept", COMM_ENGINE_CPU, 8, &context));
    expect_success(HcommThreadNotifyRecordOnThread(thread, thread, 1));
    expect_success(HcommThreadJoin(thread, 60));
    expect_success(HcommThreadNotifyWaitOnThread(thread, 0, 0));
    expect_success(HcommLocalCopyOnThread(thread, &flag, "1", 1));
    expect_success(HcclCommSuspend(self->comm));
    expect_failure(HcommLocalCopyOnThread(thread, &flag, "2", 1), HCCL_E_SUSPENDING, "suspend");
    expect_success(HcclCommResume(self->comm));

    expect_success(HcommThreadJoin(thread, 60));
    expect(flag == 0);
    expect_success(HcommThreadNotifyWaitOnThread(thread, 1, 0));
    expect(is_held(stream_of(self, thread)));
    expect_success(HcommThreadNotifyRecordOnThread(wrap(self, self->stream, 0), thread, 1));
    expect_success(HcommThreadJoin(thread, 60));
    expect_success(HcclEngineCtxGet(self->comm, "kept", COMM_ENGINE_CPU, &found, &bytes));
    expect(found == context);
}

static size_t free_bytes(void)
{
    size_t available, total;
    expect_success(aclrtGetMemInfo(ACL_HBM_MEM, &available, &total));
    return available;
}

static void destruction(rank *self)
{
    const size_t before = free_bytes();
    rank own = *self;
    char flag = 0;
    void *context;

    own.comm = join(self, NULL);
    const ThreadHandle lead = wrap(&own, self->stream, 1),
                       helper = acquire(&own, COMM_ENGINE_AICPU_TS);
    aclrtStream stream = stream_of(&own, helper);
    expect_success(HcclEngineCtxCreate(own.comm, NULL, COMM_ENGINE_AICPU, MIB, &context));
    expect(free_bytes() < before);
    expect_success(HcommThreadNotifyWaitOnThread(helper, 0, 0));
    expect_success(HcommThreadNotifyWaitOnThread(lead, 0, 0));
    expect_success(HcommLocalCopyOnThread(lead, &flag, "1", 1));
    expect_success(HcclCommDestroy(own.comm));

    expect_failure(aclrtSynchronizeStream(self->stream), ACL_ERROR_RT_STREAM_ABORT, "destroyed");
    expect_failure(aclrtSynchronizeStream(stream), ACL_ERROR_RT_INVALID_HANDLE, "destroyed");
    expect_failure(HcommThreadJoin(helper, 1), HCCL_E_PARA, "destroyed");
    expect(flag == 0 && free_bytes() == before);
}

/* ---- Contexts ---- */

static aclrtMemLocationType location_of(const void *address)
{
    aclrtPtrAttributes attributes;
    expect_success(aclrtPointerGetAttributes(address, &attributes));
    return attributes.location.type;
}

static void contexts(rank *self)
{
    const CommEngine cpu = COMM_ENGINE_CPU, aicpu = COMM_ENGINE_AICPU_TS;
    HcclComm comm = self->comm;
    void *host, *device, *nameless, *found;
    uint64_t bytes;

    expect_failure(HcclEngineCtxGet(comm, "op", cpu, &found, &bytes), HCCL_E_NOT_FOUND, "op");
    expect(!find_logged("no context"));
    expect_success(HcclEngineCtxCreate(comm, "op", cpu, 6, &host));
    expect_success(HcclEngineCtxCreate(comm, "op", aicpu, 9, &device));
    expect_success(HcclEngineCtxCreate(comm, NULL, cpu, 1, &nameless));
    expect(location_of(device) == ACL_MEM_LOCATION_TYPE_DEVICE &&
           location_of(host) != ACL_MEM_LOCATION_TYPE_DEVICE);
    expect_failure(HcclEngineCtxCreate(comm, "op", cpu, 6, &found), HCCL_E_PARA, "already");
    expect_failure(HcclEngineCtxGet(comm, "", cpu, &found, &bytes), HCCL_E_NOT_FOUND, "context");

    expect_success(HcclEngineCtxCopy(comm, cpu, "op", "ab", 2, 4));
    expect(memcmp(host, "\0\0\0\0ab", 6) == 0);
    expect_failure(HcclEngineCtxCopy(comm, cpu, "op", "ab", 2, 5), HCCL_E_PARA, "within");
    expect_failure(HcclEngineCtxCopy(comm, cpu, "op", "ab", 2, UINT64_MAX), HCCL_E_PARA, "within");
    expect_failure(HcclEngineCtxCopy(comm, cpu, "op", "ab", 0, 0), HCCL_E_PARA, "1 or more");

    expect_success(HcclEngineCtxDestroy(comm, "op", cpu));
    expect_failure(HcclEngineCtxDestroy(comm, "op", cpu), HCCL_E_PARA, "no context");
    expect_success(HcclEngineCtxGet(comm, "op", aicpu, &found, &bytes));
    expect(found == device && bytes == 9);
    expect_success(HcclEngineCtxGet(comm, NULL, cpu, &found, &bytes));
    expect(found == nameless && bytes == 1);
}

static void bad_contexts(rank *self)
{
    const CommEngine cpu = COMM_ENGINE_CPU;
    char tag[257] = "";
    void *memory;

    memset(tag, 'x', 256);
    expect_failure(HcclEngineCtxCreate(self->comm, tag, cpu, 1, &memory), HCCL_E_PARA, "255");
    expect_success(HcclEngineCtxCreate(self->comm, tag + 1, cpu, 1, &memory));
    expect_failure(HcclEngineCtxCreate(self->comm, "a", cpu, 0, &memory), HCCL_E_PARA, "size");
    expect_failure(HcclEngineCtxCreate(self->comm, "a", cpu, 1, NULL), HCCL_E_PTR, "ctx");
    expect_failure(HcclEngineCtxCreate(self->comm, "a", COMM_ENGINE_RESERVED, 1, &memory),
                   HCCL_E_PARA, "engine");
    expect_failure(HcclEngineCtxCreate(self->comm, "a", cpu, UINT64_MAX, &memory), HCCL_E_OOM, "");
    expect_failure(HcclEngineCtxCreate(self->comm, "a", COMM_ENGINE_AIV, UINT64_MAX, &memory),
                   HCCL_E_OOM, "");
}

static void workspaces(rank *self)
{
    uint64_t bytes = 100;
    void *first, *again;
    bool is_new;

    expect_success(HcclDevMemAcquire(self->comm, "w", &bytes, &first, &is_new));
    expect(is_new && location_of(first) == ACL_MEM_LOCATION_TYPE_DEVICE);
    expect_success(HcclDevMemAcquire(self->comm, "w", &bytes, &again, &is_new));
    expect(!is_new && again == first);
    bytes++;
    expect_failure(HcclDevMemAcquire(self->comm, "w", &bytes, &again, NULL), HCCL_E_PARA, "100");
    expect_success(HcclDevMemAcquire(self->comm, NULL, &bytes, &again, NULL));
    expect(again != first);
}

/* ---- Exclusive use ---- */

static char name[COMM_NAME_MAX_LENGTH];
static atomic_bool has_moved_in;

static void *move_in(void *unused)
{
    expect_success(HcommAcquireComm(name));
    has_moved_in = true;
    expect_success(HcommReleaseComm(name));
    return unused;
}

static void tenancy(rank *self)
{
    pthread_t other;

    expect_success(HcclGetCommName(self->comm, name));
    expect_failure(HcommAcquireComm("no such name"), HCCL_E_NOT_FOUND, "HcclGetCommName");
    expect_failure(HcommAcquireComm(NULL), HCCL_E_PTR, "commId");
    expect_failure(HcommReleaseComm(name), HCCL_E_PARA, "nobody");
    expect_success(HcommAcquireComm(name));
    expect_failure(HcommAcquireComm(name), HCCL_E_UNAVAIL, "already");

    expect(pthread_create(&other, NULL, move_in, NULL) == 0);
    usleep(20000);
    expect(!has_moved_in);
    expect_success(HcommReleaseComm(name));
    expect(pthread_join(other, NULL) == 0 && has_moved_in);
}

int main(void)
{
    for (int threads = 0; threads < 2; threads++)
        test_job((job){between_collectives, 3, .threads = threads},
                 "a thread on the user's stream keeps its order with collectives, among %s",
                 kind_of_ranks(threads));
    test_job((job){pools, .size = 1}, "threads are new at first, and shared once there are many");
    test_job((job){wrapped_streams, .size = 1}, "a stream has one thread, which ends with it");
    test_job((job){dedicated_threads, .size = 1}, "a communicator has one dedicated thread");
    test_job((job){bad_requests, .size = 1}, "bad requests for threads are refused");
    test_job((job){death_ends_a_wait, 2, .bare = true, .has_deaths = true},
             "a rank's death ends a wait that has no limit");
    test_job((job){suspension, .size = 1},
             "a suspension clears tasks and notifies, and keeps threads and contexts");
    test_job((job){destruction, .size = 1}, "threads and contexts end with their communicator");
    test_job((job){contexts, .size = 1}, "a context is found by tag and engine");
    test_job((job){bad_contexts, .size = 1}, "bad requests for contexts are refused");
    test_job((job){workspaces, .size = 1}, "a workspace is made once");
    test_job((job){tenancy, .size = 1}, "one thread at a time acquires a communicator");
    test_kernels();
    test_asccomm();
    test_headers();
    return tap_done();
}
