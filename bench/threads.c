/* threads.c - what it costs to use an HCOMM thread, apart from the work of its tasks. */
#include "cli/member.h"
#include "cli/stopwatch.h"

#include <hccl/hccl_launch.h>
#include <hccl/hccl_res.h>
#include <hcomm/hcomm_primitives_expt.h>

#include <err.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static const char usage[] = "Usage: bench/threads\n"
                            "Times tasks that add 1 to a counter, on threads of CPU_TS and of "
                            "AICPU_TS, and shows how much\n"
                            "of a core the process takes while such a thread waits.\n";

enum { STEPS = 1000, RUNS = 9, PATIENCE = 60 };

typedef struct scene {
    HcclComm comm;
    aclrtStream stream;
    ThreadHandle lead, thread; /* the first wraps the stream */
} scene;

static int32_t counter;

static void add_one(ThreadHandle thread)
{
    static const int32_t one = 1;

    cli_require(HcommLocalReduceOnThread(thread, &counter, &one, 1, HCOMM_DATA_TYPE_INT32,
                                         HCOMM_REDUCE_SUM),
                "queue a task");
}

static void join(ThreadHandle thread)
{
    cli_require(HcommThreadJoin(thread, PATIENCE), "join a thread");
}

static void hand_over(ThreadHandle from, ThreadHandle to)
{
    cli_require(HcommThreadNotifyRecordOnThread(from, to, 0), "queue a record");
    cli_require(HcommThreadNotifyWaitOnThread(to, 0, PATIENCE), "queue a wait");
}

/* ---- Each of these adds STEPS to the counter. ---- */

static void singly(const scene *s)
{
    for (int i = 0; i < STEPS; i++)
        add_one(s->thread);
}

static void in_a_batch(const scene *s)
{
    cli_require(HcommBatchModeStart(NULL), "start a batch");
    singly(s);
    cli_require(HcommBatchModeEnd(NULL), "end a batch");
}

static void from_the_cache(const scene *s)
{
    bool is_hit;

    cli_require(HcommAicpuTsTaskCacheLookup("steps", &is_hit), "look up a tag");
    if (is_hit) {
        cli_require(HcommAicpuTsTaskCacheExecute("steps", NULL, NULL, 0), "execute a tag");
        return;
    }
    cli_require(HcommAicpuTsTaskCacheStart("steps", NULL, NULL, 0), "start recording");
    singly(s);
    cli_require(HcommAicpuTsTaskCacheEnd("steps"), "end recording");
}

static void each_joined(const scene *s)
{
    for (int i = 0; i < STEPS; i++) {
        add_one(s->thread);
        join(s->thread);
    }
}

static void by_notifies(const scene *s)
{
    for (int i = 0; i < STEPS; i++) {
        hand_over(s->lead, s->thread);
        add_one(s->thread);
        hand_over(s->thread, s->lead);
        cli_require(aclrtSynchronizeStream(s->stream), "synchronize");
    }
}

__attribute__((visibility("default"))) uint32_t bench_kernel(HcclP2pKernelParam *parameters);
uint32_t bench_kernel(HcclP2pKernelParam *parameters)
{
    add_one(parameters->sendRecvThread);
    return 0;
}

static void by_kernels(const scene *s)
{
    const HcclKernelFuncInfo function = {.kernelFuncName = "bench_kernel"};
    HcclKernelLaunchCfg config;
    HcclOpDesc op;

    HcclOpDescInit(&op);
    HcclKernelLaunchCfgInit(&config);
    for (int i = 0; i < STEPS; i++) {
        cli_require(HcclAicpuKernelLaunch(s->comm, &op, &function, s->thread, s->stream, &config),
                    "launch a kernel");
        cli_require(aclrtSynchronizeStream(s->stream), "synchronize");
    }
}

static double microseconds_of(void (*steps)(const scene *), const scene *s)
{
    double times[RUNS];

    cli_require(HcommAicpuTsTaskCacheClear("steps"), "clear a tag");
    for (int run = 0; run < RUNS; run++) {
        const double start = cli_now();
        counter = 0;
        steps(s);
        join(s->thread);
        times[run] = (cli_now() - start) * 1e6 / STEPS;
        if (counter != STEPS)
            errx(EXIT_FAILURE, "%d tasks have run, not %d", counter, STEPS);
    }
    return cli_median(times, RUNS);
}

static double percent_of_a_core_in_a_wait(const scene *s)
{
    cli_require(HcommThreadNotifyWaitOnThread(s->thread, 0, PATIENCE), "queue a wait");
    const clock_t start = clock();
    sleep(1);
    const double percent = 100.0 * (double)(clock() - start) / CLOCKS_PER_SEC;

    cli_require(HcommThreadNotifyRecordOnThread(s->lead, s->thread, 0), "queue a record");
    join(s->thread);
    return percent;
}

static scene with_thread(scene s, CommEngine engine)
{
    cli_require(HcclThreadAcquire(s.comm, engine, 1, 1, &s.thread), "acquire a thread");
    return s;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*steps)(const scene *);
    } rows[] = {
        {"a task among many", singly},
        {"the same in a batch", in_a_batch},
        {"from the cache", from_the_cache},
        {"a task and a join", each_joined},
        {"there and back by notifies", by_notifies},
        {"a kernel of one task", by_kernels},
    };
    scene s = {0};

    if (argc > 1) {
        fputs(usage, stdout);
        return strcmp(argv[1], "--help") ? 2 : EXIT_SUCCESS;
    }
    cli_require(tutti_comm_init(&s.comm), "make a communicator");
    cli_require(aclrtCreateStream(&s.stream), "make a stream");
    cli_require(HcclThreadAcquireWithStream(s.comm, COMM_ENGINE_CPU_TS, s.stream, 1, &s.lead),
                "wrap the stream");
    const scene cpu = with_thread(s, COMM_ENGINE_CPU_TS),
                aicpu = with_thread(s, COMM_ENGINE_AICPU_TS);

    printf("%-32s %9s %9s\n", "microseconds", "CPU_TS", "AICPU_TS");
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        printf("%-32s %9.2f", rows[i].name, microseconds_of(rows[i].steps, &cpu));
        printf(" %9.2f\n", microseconds_of(rows[i].steps, &aicpu));
    }
    printf("%-32s %9.2f", "% of a core in a long wait", percent_of_a_core_in_a_wait(&cpu));
    printf(" %9.2f\n", percent_of_a_core_in_a_wait(&aicpu));
    cli_require(HcclCommDestroy(s.comm), "destroy the communicator");
    return EXIT_SUCCESS;
}
