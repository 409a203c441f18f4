/* The library within a process that forks, or whose address space is limited. */
#include "harness/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void expect_clean_exit(pid_t child)
{
    int status;

    expect(waitpid(child, &status, 0) == child);
    expect(WIFEXITED(status) && WEXITSTATUS(status) == 0);
}

/* Rank 0 forks while its call waits for rank 1. The child then does all that could disturb it. */
static void fork_with_call_queued(rank *self)
{
    expect_working(self);
    const call what = call_with_blocks(&operations[ALL_REDUCE], self, 100);
    if (self->id == 0) {
        trial queued = trial_start(self, what);
        const pid_t child = fork();
        if (child == 0)
            _exit(aclrtSynchronizeStream(self->stream) != ACL_SUCCESS ||
                  HcclBarrier(self->comm, NULL) != HCCL_E_PARA ||
                  HcclCommDestroy(self->comm) != HCCL_E_PARA ||
                  aclrtDestroyStream(self->stream) != ACL_SUCCESS);
        expect_clean_exit(child);
        meet();
        finish_all(&queued, 1);
    } else {
        meet();
        run(self, what);
    }
    expect_working(self);
}

enum { COUNT = 256 * KIB };

static bool gathers_right(const HcclRootInfo *root, int id)
{
    static int32_t all[2 * COUNT];
    HcclComm comm;

    for (int i = 0; i < COUNT; i++)
        all[id * COUNT + i] = id * COUNT + i;
    bool is_right = HcclCommInitRootInfo(2, root, id, &comm) == HCCL_SUCCESS &&
                    HcclAllGather(all + id * COUNT, all, COUNT, HCCL_DATA_TYPE_INT32, comm, NULL) ==
                        HCCL_SUCCESS;
    for (int i = 0; i < 2 * COUNT; i++)
        is_right = is_right && all[i] == i;
    return is_right && HcclCommDestroy(comm) == HCCL_SUCCESS;
}

/* The child must not take its parent for a thread of its own, whose buffers it can read. */
static void join_own_child(rank *self)
{
    HcclComm threads[2];
    HcclRootInfo root;

    (void)self;
    expect_success(HcclCommInitAll(2, (int32_t[]){0, 1}, threads));
    expect_success(HcclGroupStart());
    expect_success(HcclBarrier(threads[0], NULL));
    expect_success(HcclBarrier(threads[1], NULL));
    expect_success(HcclGroupEnd());
    expect_success(HcclGetRootInfo(&root));
    usleep(100000); /* a sanitizer's allocator is not safe to fork while a new thread is in it */

    const pid_t child = fork();
    if (child == 0)
        _exit(!gathers_right(&root, 1));
    expect(gathers_right(&root, 0));
    expect_clean_exit(child);
    expect_success(HcclCommDestroy(threads[0]));
    expect_success(HcclCommDestroy(threads[1]));
}

static size_t address_space_in_use(void)
{
    char pages[32] = "";
    FILE *file = fopen("/proc/self/statm", "re");

    expect(file && fgets(pages, sizeof pages, file));
    fclose(file);
    return strtoull(pages, NULL, 10) * (size_t)getpagesize();
}

static void work_in_small_address_space(rank *self)
{
    const size_t room = (size_t)2048 * MIB;
    const struct rlimit limit = {address_space_in_use() + room, RLIM_INFINITY};

    expect(setrlimit(RLIMIT_AS, &limit) == 0);
    HcclComm comm = join(self, NULL);
    expect_success(HcclBarrier(comm, NULL));
    expect(limit.rlim_cur - address_space_in_use() > room * 3 / 4);
    expect_success(HcclCommDestroy(comm));
}

int main(void)
{
    test_job((job){fork_with_call_queued, .size = 2},
             "a forked child neither runs nor harms its parent's calls");
    test_job((job){join_own_child, 1, .bare = true},
             "a process with ranks as threads can make a communicator with its child");
    test_job((job){work_in_small_address_space, 16, .bare = true},
             "under ulimit -v, 16 ranks leave the address space to the program");
    return tap_done();
}
