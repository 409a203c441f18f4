/* A rank that leaves, however and whenever, fails those that wait for it. No timeout is set, so a
 * departure that went unnoticed would meet the watchdog. */
#include "harness/trial.h"

#include <signal.h>
#include <unistd.h>

typedef struct departure {
    bool is_warm; /* the ranks have used their links before */
    bool exits;   /* without destroying anything */
    bool is_transfer;
} departure;

static HcclResult await_last_rank(const rank *self, HcclComm comm, bool is_transfer)
{
    const int last = self->size - 1;
    int32_t value = 1;

    if (!is_transfer)
        return HcclAllReduce(&value, &value, 1, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM, comm, NULL);
    if (self->id < last)
        return HcclRecv(&value, 1, HCCL_DATA_TYPE_INT32, last, comm, NULL);
    for (int peer = 0; peer < last; peer++)
        expect_success(HcclSend(&value, 1, HCCL_DATA_TYPE_INT32, peer, comm, NULL));
    return HCCL_SUCCESS;
}

static void depart(rank *self)
{
    const departure *how = self->subject;
    HcclComm comm = join(self, NULL);

    if (how->is_warm)
        expect_success(await_last_rank(self, comm, how->is_transfer));
    meet();
    if (self->id == self->size - 1 && how->exits)
        _exit(0);
    if (self->id < self->size - 1)
        expect_failure(await_last_rank(self, comm, how->is_transfer), HCCL_E_REMOTE, "rank");
    expect_success(HcclCommDestroy(comm));
    if (!how->exits)
        meet(); /* its process lives on */
}

/* The child holds copies of all its parent's descriptors, until rank 0 has ended. */
static void leave_a_child(rank *self)
{
    HcclComm comm = join(self, NULL);
    uint64_t processes[MOST_RANKS];

    expect_success(await_last_rank(self, comm, true));
    exchange(self, (uint64_t)getpid(), processes);
    if (self->id == 1) {
        if (fork() == 0)
            while (kill((pid_t)processes[0], 0) == 0)
                usleep(10000);
        _exit(0);
    }
    expect_failure(await_last_rank(self, comm, true), HCCL_E_REMOTE, "rank 1");
    expect_success(HcclCommDestroy(comm));
}

int main(void)
{
    for (int kind = 0; kind < 8; kind++) {
        const departure how = {kind & 1, kind & 2, kind & 4};
        test_job(
            (job){depart, 3, .bare = true, .subject = &how},
            "%s fails when a rank %s %s its first call", how.is_transfer ? "Recv" : "AllReduce",
            how.exits ? "exits" : "destroys the communicator", how.is_warm ? "after" : "before");
    }
    test_job((job){leave_a_child, 2, .bare = true},
             "a living child does not hide its parent's exit");
    return tap_done();
}
