/* Channels and their data plane. */
#include "channels.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

HcclChannelDesc channel_to(int peer)
{
    HcclChannelDesc desc;

    expect_success(HcclChannelDescInit(&desc, 1));
    desc.remoteRank = (uint32_t)peer;
    desc.channelProtocol = COMM_PROTOCOL_UB_CTP;
    desc.notifyNum = NOTIFIES;
    return desc;
}

static void *allocate(HcclComm comm, memory_kind kind, size_t bytes)
{
    void *memory = kind == PLAIN_MEMORY ? calloc(1, bytes) : NULL;
    uint64_t size;

    if (kind == DEVICE_MEMORY)
        expect_success(HcommMemAlloc(&memory, bytes));
    if (kind == HCCL_BUFFER)
        expect_success(HcclGetHcclBuffer(comm, &memory, &size));
    expect(memory);
    return memory;
}

end open_end(HcclComm comm, int peer, CommEngine engine, memory_kind kind, size_t bytes)
{
    end e = {.own = allocate(comm, kind, bytes), .bytes = bytes, .kind = kind};
    HcclChannelDesc desc = channel_to(peer);
    HcclMemHandle handle;
    CommMem *regions;
    char tag[32], **tags;
    uint32_t count;

    if (kind != HCCL_BUFFER) {
        snprintf(tag, sizeof tag, "%p", (void *)e.own);
        expect_success(
            HcclCommMemReg(comm, tag, &(CommMem){COMM_MEM_TYPE_HOST, e.own, bytes}, &handle));
        desc.memHandles = &handle;
        desc.memHandleNum = 1;
    }
    expect_success(HcclChannelAcquire(comm, engine, &desc, 1, &e.channel));
    expect_success(HcclChannelGetRemoteMems(comm, e.channel, &count, &regions, &tags));
    e.peers = regions[kind == HCCL_BUFFER ? 0 : count - 1].addr;
    if (engine != COMM_ENGINE_CPU)
        expect_success(HcclThreadAcquire(comm, engine, 1, 1, &e.thread));
    return e;
}

void free_memory_of(const end *e)
{
    if (e->kind == PLAIN_MEMORY)
        free(e->own);
    if (e->kind == DEVICE_MEMORY)
        expect_success(HcommMemFree(e->own));
}

void settle(const end *e)
{
    if (e->thread)
        expect_success(HcommThreadJoin(e->thread, PATIENCE));
}

static unsigned char byte_at(size_t place, unsigned seed)
{
    return (unsigned char)((place + (place >> 7) + (place >> 15) + seed) << 1 | 1);
}

void fill(void *data, size_t bytes, unsigned seed)
{
    for (size_t i = 0; i < bytes; i++)
        ((unsigned char *)data)[i] = byte_at(i, seed);
}

bool is_filled(const void *data, size_t bytes, unsigned seed)
{
    for (size_t i = bytes; i-- > 0;) /* what is late is the end */
        if (((const unsigned char *)data)[i] != byte_at(i, seed))
            return false;
    return true;
}

bool is_zero(const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        if (((const char *)data)[i])
            return false;
    return true;
}

static bool is_running(const char *stat_file)
{
    FILE *file = fopen(stat_file, "r");
    char state = 'T';

    if (file && fscanf(file, "%*d (%*[^)]) %c", &state) != 1)
        state = 'T';
    if (file)
        fclose(file);
    return state != 'T';
}

static bool has_stopped(int process)
{
    char pattern[64];
    glob_t threads;
    bool runs = false;

    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/stat", process);
    expect(glob(pattern, 0, NULL, &threads) == 0);
    for (size_t i = 0; i < threads.gl_pathc; i++)
        runs |= is_running(threads.gl_pathv[i]);
    globfree(&threads);
    return !runs;
}

int freeze_rank_1(const rank *self)
{
    uint64_t processes[MOST_RANKS];

    exchange(self, (uint64_t)getpid(), processes);
    if (self->id == 1)
        raise(SIGSTOP);
    while (self->id == 0 && !has_stopped((int)processes[1]))
        usleep(1000);
    return (int)processes[1];
}

void thaw(int process)
{
    expect(kill(process, SIGCONT) == 0);
}

static void test_on_each(job spec, const char *promise)
{
    static const char *const transports[] = {"shm", "tcp"};

    if (getenv("TUTTI_TEST_CLUSTER")) {
        test_job(spec, "%s", promise);
        return;
    }
    for (size_t i = 0; i < LENGTH(transports); i++) {
        spec.setting.name = "TUTTI_TRANSPORTS";
        spec.setting.value = transports[i];
        test_job(spec, "%s, on %s%s", promise, transports[i],
                 spec.threads ? " between threads" : "");
    }
}

/* ThreadSanitizer cannot see that another process orders the target's threads. */
#ifdef __SANITIZE_THREAD__
static const bool needs_threads = true;
#else
static const bool needs_threads = false;
#endif

void test_on_transports(job spec, const char *promise)
{
    spec.threads |= needs_threads;
    test_on_each(spec, promise);
}

void test_on_processes(job spec, const char *promise)
{
    if (!needs_threads)
        test_on_each(spec, promise);
}

int main(void)
{
    test_moves();
    test_setup();
    test_faults();
    test_endpoints();
    return tap_done();
}
