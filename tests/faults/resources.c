/* Ranks that are short of cores, descriptors, files or rights. */
#include "support.h"

#include "../hccl/harness/trial.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static void limit(int resource, rlim_t value)
{
    expect(setrlimit(resource, &(struct rlimit){value, value}) == 0);
}

static void move_much(rank *self)
{
    for (int is_device = 0; is_device <= 1; is_device++) {
        call what = call_with_blocks(&operations[ALL_REDUCE], self, (size_t)4 * MIB);
        what.input.device = what.output.device = is_device;
        run(self, what);
    }
}

/* Waiters that kept the core would each use up a time slice, and so meet the watchdog. */
static void share_one_core(rank *self)
{
    uint64_t cpus[MOST_RANKS];
    cpu_set_t one = {0};

    exchange(self, (uint64_t)sched_getcpu(), cpus);
    CPU_SET(cpus[0], &one);
    expect(sched_setaffinity(0, sizeof one, &one) == 0);
    self->comm = join(self, NULL);
    for (int i = 0; i < 5000; i++)
        expect_sum(self->comm, 1, self->size);
    expect_success(HcclCommDestroy(self->comm));
}

static bool is_asleep(uint64_t pid)
{
    char path[64], state = 0;

    snprintf(path, sizeof path, "/proc/%d/stat", (int)pid);
    FILE *file = fopen(path, "r");
    expect(file && fscanf(file, "%*s %*s %c", &state) == 1);
    fclose(file);
    return state == 'S';
}

/* Rank 1 makes its call only when it has seen rank 0 asleep in it, again and again. */
static void sleep_while_waiting(rank *self)
{
    uint64_t pids[MOST_RANKS];

    expect_sum(self->comm, 1, 2);
    exchange(self, (uint64_t)getpid(), pids);
    for (int in_a_row = 0; self->id == 1 && in_a_row < 20; pause_for(0.005))
        in_a_row = is_asleep(pids[0]) ? in_a_row + 1 : 0;
    expect_sum(self->comm, 1, 2);
}

static void forbid_reading_peers(rank *self)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_process_vm_readv, 3, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_process_vm_writev, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_pidfd_getfd, 1, 0),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
    };

    expect(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    expect(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){LENGTH(rules), rules}) ==
           0);
    self->comm = join(self, NULL);
    move_much(self);
    expect_success(HcclCommDestroy(self->comm));
}

static void hold_hundreds(rank *self)
{
    HcclComm comms[256];
    const rlim_t *hard_limit = self->subject;

    expect(setrlimit(RLIMIT_NOFILE, &(struct rlimit){1024, *hard_limit}) == 0);
    for (size_t i = 0; i < LENGTH(comms); i++) {
        comms[i] = join(self, NULL);
        expect_sum(comms[i], 1, self->size);
    }
    for (size_t i = 0; i < LENGTH(comms); i++)
        expect_sum(comms[i], 2, 2 * self->size);
    meet();
    for (size_t i = 0; i < LENGTH(comms); i++)
        expect_success(HcclCommDestroy(comms[i]));
}

/* Rank 1 has no descriptor to spare, then one, and so on until all goes well. */
static void run_out_of_descriptors(rank *self)
{
    uint64_t results[MOST_RANKS] = {1};

    limit(RLIMIT_NOFILE, 128);
    for (int spare = 0; results[0] || results[1]; spare++) {
        int taken[128], count = 0;
        HcclComm comm = NULL;
        int32_t total = 2;

        doing("joining with %d descriptors to spare", spare);
        const HcclRootInfo info = share_root_info(self);
        while (self->id == 1 && (taken[count] = dup(STDERR_FILENO)) >= 0)
            count++;
        for (int i = 0; i < spare && count; i++)
            close(taken[--count]);
        HcclResult result = HcclCommInitRootInfo(2, &info, self->id, &comm);
        if (result == HCCL_SUCCESS)
            result = sum(comm, 1, &total);
        expect(result != HCCL_SUCCESS || total == 2);
        if (self->id == 1 && result != HCCL_SUCCESS)
            expect_said("ulimit -n");
        exchange(self, result, results);
        while (count)
            close(taken[--count]);
        if (comm)
            expect_success(HcclCommDestroy(comm));
    }
}

/* Shared memory is a file too, and one that grows past the limit would raise SIGXFSZ. */
static void limit_files(rank *self)
{
    limit(RLIMIT_FSIZE, (rlim_t)64 * MIB);
    self->comm = join(self, NULL);
    move_much(self);
    expect_success(HcclCommDestroy(self->comm));
}

static void limit_files_too_much(rank *self)
{
    const HcclRootInfo info = share_root_info(self);
    HcclComm comm = NULL;
    struct rlimit usual;
    int32_t total;

    expect(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    expect(setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)64 * KIB, usual.rlim_max}) == 0);
    HcclResult result = HcclCommInitRootInfo(self->size, &info, self->id, &comm);
    if (result == HCCL_SUCCESS)
        result = sum(comm, 1, &total);
    expect(result != HCCL_SUCCESS);
    if (comm)
        expect_success(HcclCommDestroy(comm));
    expect(setrlimit(RLIMIT_FSIZE, &usual) == 0); /* gcov writes its counts at exit */
}

static void connect_sparingly(rank *self)
{
    int connections = 0;

    expect_sum(self->comm, 1, self->size);
    for (int fd = 0; fd < 1024; fd++) {
        struct sockaddr_storage peer = {0};
        socklen_t bytes = sizeof peer;
        if (getpeername(fd, (struct sockaddr *)&peer, &bytes) == 0)
            connections += peer.ss_family != AF_UNIX;
    }
    uint64_t counts[MOST_RANKS], total = 0;
    exchange(self, (uint64_t)connections, counts);
    for (int i = 0; i < self->size; i++)
        total += counts[i];
    doing("counting %d connections", connections);
    expect(0 < total && total <= (uint64_t)self->size * 8);
}

int main(void)
{
    test_job((job){share_one_core, 16, .bare = true}, "16 ranks get along on one core");
    test_job((job){sleep_while_waiting, .size = 2}, "a rank sleeps while its peer is late");
    test_job((job){forbid_reading_peers, 3, .bare = true}, "no right to read a process is needed");
    test_job((job){limit_files, 3, .bare = true}, "a limit on the size of files does no harm");
    test_job((job){limit_files_too_much, 2, .bare = true, .logged = "ulimit -f"},
             "one that is too low is an error, not a signal");
    test_job((job){hold_hundreds, 8, .bare = true, .subject = &(rlim_t){1024}},
             "256 communicators fit in 1024 descriptors");
    test_job((job){hold_hundreds, 8, .bare = true, .subject = &(rlim_t){4096},
                   .setting = {"TUTTI_TRANSPORTS", "tcp"}},
             "over TCP they raise the soft limit");
    test_job(
        (job){run_out_of_descriptors, 2, .bare = true, .setting = {"HCCL_CONNECT_TIMEOUT", "1"}},
        "running out of descriptors at any point is a clean error");
    test_job((job){connect_sparingly, 16, .setting = {"TUTTI_TRANSPORTS", "tcp"}},
             "a first AllReduce does not connect all ranks with each other");
    return tap_done();
}
