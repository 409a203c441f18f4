/* A program to look into, under `tutti run -n 3`. See status.test and trace.test.
 *
 *   subject NAME absent|stopped|circle   gets stuck in that way, in a communicator of that name
 *   subject NAME calls|killed            makes a few calls, and ends or is killed in the next
 *   subject NAME interrupted             makes calls until a signal handler exits
 *   subject NAME cramped                 makes more calls than its trace has room for
 *   subject NAME destroyed               destroys the communicator, and ends with no exit handlers
 *   subject NAME profile FOLDER          makes them three times, and profiles the second
 */
#include <acl/acl_prof.h>
#include <tutti/tutti.h>

#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static HcclComm comm;
static uint32_t rank;
static float data[100];

static void check(int result)
{
    if (result != 0)
        errx(1, "%s", tutti_last_error());
}

static void join_named(const char *name)
{
    uint32_t members[] = {0, 1, 2};
    HcclCommConfig config;
    HcclComm world;

    check(tutti_comm_init(&world));
    check(HcclGetRankId(world, &rank));
    HcclCommConfigInit(&config);
    snprintf(config.hcclCommName, sizeof config.hcclCommName, "%s", name);
    check(HcclCreateSubCommConfig(&world, 3, members, 1, rank, &config, &comm));
}

static void all_reduce(void)
{
    check(HcclAllReduce(data, data, 100, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, comm, NULL));
}

static void make_calls(void)
{
    all_reduce();
    check(HcclBroadcast(data, 7, HCCL_DATA_TYPE_INT8, 2, comm, NULL));
    if (rank == 0)
        check(HcclSend(data, 5, HCCL_DATA_TYPE_FP16, 1, comm, NULL));
    if (rank == 1)
        check(HcclRecv(data, 5, HCCL_DATA_TYPE_FP16, 0, comm, NULL));
}

static void profile(const char *folder)
{
    aclprofConfig *config =
        aclprofCreateConfig(&(uint32_t){0}, 1, ACL_AICORE_NONE, NULL, ACL_PROF_HCCL_TRACE);

    check(aclprofStart(config) != ACL_ERROR_UNINITIALIZE);
    check(aclprofInit(folder, strlen(folder)));
    check(aclprofStart(config));
    make_calls();
    check(aclprofStop(config));
    make_calls();
    check(aclprofDestroyConfig(config));
    check(aclprofStart(config) != ACL_ERROR_INVALID_PARAM);
    check(aclprofFinalize());
}

static void exit_now(int signal)
{
    exit(signal != SIGALRM); /* NOLINT: real programs do */
}

/* Alone, so that most of its time goes into the trace. */
static void call_until_interrupted(void)
{
    check(tutti_comm_init(&comm));
    signal(SIGALRM, exit_now);
    ualarm(100000, 0);
    for (;;)
        all_reduce();
}

/* To the writer, a limit on the size of files is like a full disk. */
static void overfill_the_trace(void)
{
    struct rlimit usual;

    check(getrlimit(RLIMIT_FSIZE, &usual));
    check(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, usual.rlim_max}));
    for (int i = 0; i < 100; i++)
        all_reduce();
    check(HcclCommDestroy(comm));
    check(setrlimit(RLIMIT_FSIZE, &usual)); /* gcov writes its counts at exit */
}

int main(int argc, char **argv)
{
    const char *plot = argc > 2 ? argv[2] : "";

    if (strcmp(plot, "interrupted") == 0)
        call_until_interrupted();
    join_named(argv[1]);
    make_calls();
    if (strcmp(plot, "calls") == 0)
        return 0;
    if (strcmp(plot, "cramped") == 0) {
        overfill_the_trace();
        return 0;
    }
    if (strcmp(plot, "destroyed") == 0) {
        check(HcclCommDestroy(comm));
        _exit(0);
    }
    if (strcmp(plot, "profile") == 0) {
        profile(argv[3]);
        return 0;
    }
    if (strcmp(plot, "circle") == 0)
        check(HcclRecv(data, 1, HCCL_DATA_TYPE_FP32, (rank + 1) % 3, comm, NULL));
    if (rank == 2 && strcmp(plot, "absent") == 0)
        pause();
    if (rank == 2)
        raise(strcmp(plot, "stopped") == 0 ? SIGSTOP : SIGKILL);
    all_reduce();
    return 0;
}
