/* A communicator from creation to destruction: what it tells, and what it leaves behind. */
#include "harness/executors.h"
#include "harness/trial.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static void expect_identity(const rank *self)
{
    uint32_t id, size;
    HcclResult error;

    expect_success(HcclGetRankId(self->comm, &id));
    expect_success(HcclGetRankSize(self->comm, &size));
    expect_success(HcclGetCommAsyncError(self->comm, &error));
    expect((int)id == self->id && (int)size == self->size && error == HCCL_SUCCESS);
}

static void queries(rank *self)
{
    expect_identity(self);
    expect_working(self);
    expect_identity(self);
}

static void names(rank *self)
{
    char generated[COMM_NAME_MAX_LENGTH], name[COMM_NAME_MAX_LENGTH];
    HcclCommConfig config;

    HcclCommConfigInit(&config);
    HcclComm unnamed = join(self, &config);
    expect_success(HcclGetCommName(self->comm, generated));
    expect_success(HcclGetCommName(unnamed, name));
    expect(generated[0] && name[0] && strcmp(generated, name) != 0);
    expect_success(HcclCommDestroy(unnamed));

    memset(config.hcclCommName, 'n', COMM_NAME_MAX_LENGTH - 1);
    for (int use = 0; use < 2; use++) {
        HcclComm named = join(self, &config);
        expect_success(HcclGetCommName(named, name));
        expect(strcmp(name, config.hcclCommName) == 0);
        expect_success(HcclCommDestroy(named));
    }
}

static void error_strings(rank *self)
{
    (void)self;
    expect(strcmp(HcclGetErrorString(HCCL_SUCCESS), "no error") == 0);
    expect(strcmp(HcclGetErrorString(HCCL_E_PARA), "parameter error") == 0);
    expect(strcmp(HcclGetErrorString(HCCL_E_TIMEOUT), "timeout") == 0);
    expect(strcmp(HcclGetErrorString(HCCL_E_OOM), "out of memory") == 0);
    expect(strstr(HcclGetErrorString(HCCL_E_IN_STATUS), "unknown"));
    expect(strstr(HcclGetErrorString(HCCL_E_RESERVED), "unknown"));
}

static void job_of_one(rank *self)
{
    expect_success(tutti_comm_init(&self->comm));
    queries(self);
    expect_success(HcclCommDestroy(self->comm));
}

static void root_infos_out_of_order(rank *self)
{
    const HcclRootInfo first = share_root_info(self);
    rank other = *self;

    other.comm = join(self, NULL);
    expect_success(HcclCommInitRootInfo(self->size, &first, self->id, &self->comm));
    expect_working(&other);
    expect_success(HcclCommDestroy(other.comm));
    expect_working(self);
    expect_success(HcclCommDestroy(self->comm));
}

static int count_entries(const char *path)
{
    DIR *folder = opendir(path);
    int count = 0;

    expect(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

/* Shared memory, and the guard pages of threads' stacks. The rest comes and goes with malloc. */
static int count_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char permissions[5];
    int count = 0;

    expect(maps);
    while (fscanf(maps, "%*s %4s%*[^\n]", permissions) == 1)
        count += permissions[3] == 's' || strcmp(permissions, "---p") == 0;
    fclose(maps);
    return count;
}

typedef struct holdings {
    int files, threads, mappings;
} holdings;

static holdings cycle(rank *self, int times)
{
    for (int i = 0; i < times; i++) {
        call what = call_with_blocks(&operations[ALL_REDUCE], self, 64 * KIB);
        what.input.device = what.output.device = i % 2;
        self->comm = join(self, NULL);
        force(self, "HostAllReduceSoleRingMem2Mem");
        run(self, what);
        expect_success(HcclCommDestroy(self->comm));
    }
    meet();
    return (holdings){count_entries("/proc/self/fd"), count_entries("/proc/self/task"),
                      count_mappings()};
}

static void many_cycles(rank *self)
{
    enum { SLACK = 20 }; /* for caches, and for threads that are still letting go of the last one */
    const holdings before = cycle(self, 10), after = cycle(self, 200);

    doing("comparing: files %d to %d, threads %d to %d, mappings %d to %d", before.files,
          after.files, before.threads, after.threads, before.mappings, after.mappings);
    expect(after.files <= before.files + SLACK);
    expect(after.threads <= before.threads + SLACK);
    expect(after.mappings <= before.mappings + SLACK);
}

static void leave_at_once(rank *self)
{
    for (const executor *forced = NULL; next_executor(NULL, &forced);) {
        call what = call_with_blocks(forced->operation, self, 70 * KIB);
        what.input.device = what.output.device = true;
        self->comm = join(self, NULL);
        force(self, forced->name);
        run(self, what);
        expect_success(HcclCommDestroy(self->comm));
    }
}

/* Rank 1 sends its part and is then frozen until rank 0 has destroyed its communicator. */
static void leave_before_peer_reads(rank *self)
{
    const call what = call_with_blocks(&operations[ALL_GATHER], self, KIB);
    uint64_t pids[MOST_RANKS];

    self->comm = join(self, NULL);
    force(self, "HostAllGatherSoleRing");
    run(self, what);
    meet();
    if (self->id == 0) {
        exchange(self, getpid(), pids);
        expect(kill((pid_t)pids[1], SIGSTOP) == 0);
        run(self, what);
        expect_success(HcclCommDestroy(self->comm));
        expect(kill((pid_t)pids[1], SIGCONT) == 0);
    } else {
        trial t = trial_start(self, what);
        exchange(self, getpid(), pids);
        expect_success(aclrtSynchronizeStream(self->stream));
        trial_verify(&t);
        expect_success(HcclCommDestroy(self->comm));
    }
}

static void exit_without_destroying(rank *self)
{
    self->comm = join(self, NULL);
    expect_working(self);
}

int main(void)
{
    load_executors();
    for (int threads = 0; threads <= 1; threads++) {
        const char *kind = kind_of_ranks(threads);
        test_job((job){queries, 3, .threads = threads}, "a rank knows its place (%s)", kind);
        test_job((job){root_infos_out_of_order, 3, threads, .bare = true},
                 "root infos may be used in any order (%s)", kind);
        test_job((job){many_cycles, 2, threads, .bare = true},
                 "200 communicators leave no files, threads or mappings behind (%s)", kind);
        test_job((job){leave_at_once, 4, threads, .bare = true},
                 "a rank may free all it has as soon as its own call has ended (%s)", kind);
    }
    test_job((job){leave_before_peer_reads, 2, .bare = true},
             "a message can be read after its sender has gone");
    test_job((job){exit_without_destroying, 3, .bare = true},
             "a program may exit with its communicator alive");
    test_job((job){names, .size = 2}, "a name is given or generated, and is free again after use");
    test_job((job){job_of_one, 1, .bare = true}, "with no launcher, a job has one rank");
    test_job((job){error_strings, 1, .bare = true}, "codes have HCCL's strings");
    return tap_done();
}
