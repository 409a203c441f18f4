/* The blocks that a step sends to one peer over TCP go in one system call, wherever they lie. */
#include "../hccl/harness/executors.h"
#include "../hccl/harness/trial.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { RANKS = 4, STEPS = 2, TRIES = 5 };

static atomic_int sends;

/* These two stand in for the C library's, in the transport too. */
__attribute__((visibility("default"))) ssize_t send(int fd, const void *buf, size_t n, int flags)
{
    sends++;
    return syscall(SYS_sendto, fd, buf, n, flags, NULL, 0);
}

__attribute__((visibility("default"))) ssize_t sendmsg(int fd, const struct msghdr *message,
                                                       int flags)
{
    sends++;
    return syscall(SYS_sendmsg, fd, message, flags);
}

/* The fewest of several calls, as the first connects, and other threads send now and then. */
static void count_sends(rank *self)
{
    int fewest = INT_MAX;

    force(self, "HostAllToAllSoleBruck");
    for (int i = 0; i < TRIES; i++) {
        sends = 0;
        run(self, call_with_blocks(&operations[ALL_TO_ALL], self, *(const size_t *)self->subject));
        fewest = sends < fewest ? sends : fewest;
    }
    if (fewest != STEPS)
        fail("%d steps took %d sends", STEPS, fewest);
}

int main(void)
{
    static const size_t sizes[] = {64, 8 * KIB};

    setenv("TUTTI_TEST_CLUSTER", "tcp", 1);
    load_executors();
    for (const size_t *size = sizes; size < sizes + LENGTH(sizes); size++)
        test_job((job){count_sends, RANKS, .subject = size},
                 "an input block and a relayed one of %zu bytes share a packet", *size);
    return tap_done();
}
