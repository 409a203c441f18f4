/* The last rank's host drops off the network, with no word to anybody. See silence.test. */
#include "support.h"

#include <stdlib.h>
#include <unistd.h>

enum { RANKS = 5, LONER = RANKS - 1 };

static void cut_briefly(rank *self)
{
    expect_sum(self->comm, 1, RANKS);
    if (self->id == LONER) {
        set_interface("wire", false);
        pause_for(1.5);
        set_interface("wire", true);
    }
    expect_sum(self->comm, 1, RANKS);
}

static void cut_before_first_call(rank *self)
{
    if (self->id == LONER)
        set_interface("wire", false);
    meet();
    if (self->id == LONER) {
        int token = 0;
        expect_success(HcclSend(&token, 1, HCCL_DATA_TYPE_INT32, 0, self->comm, self->stream));
        pause_for(1.5);
        set_interface("wire", true);
        expect_success(aclrtSynchronizeStream(self->stream));
    } else if (self->id == 0) {
        int token = 1;
        expect_success(HcclRecv(&token, 1, HCCL_DATA_TYPE_INT32, LONER, self->comm, NULL));
        expect(token == 0);
    }
    expect_sum(self->comm, 1, RANKS);
}

static void cut_for_good(rank *self)
{
    const bool *is_idle = self->subject;
    uint64_t pids[MOST_RANKS];
    HcclComm survivors;

    expect_sum(self->comm, 1, RANKS);
    pause_for(0.3); /* the neighbours have heard from each other */
    exchange(self, (uint64_t)getpid(), pids);
    if (self->id == LONER)
        set_interface("wire", false);
    meet();

    const HcclResult result = *is_idle ? await_failure(self->comm) : sum_until_failure(self->comm);
    expect_failure(result, HCCL_E_REMOTE, "does not answer");
    if (self->id != LONER) {
        expect_said(name_of(LONER, pids[LONER]));
        expect_success(tutti_comm_shrink(self->comm, &survivors));
        expect_sum(survivors, 1, RANKS - 1);
        expect_success(HcclCommDestroy(survivors));
    }
    meet();
    if (self->id == LONER)
        set_interface("wire", true);
}

static void send_slowly(rank *self)
{
    enum { BYTES = 20 * MIB };
    char *data = calloc(BYTES, 1);

    expect_success(self->id == 0 ? HcclSend(data, BYTES, HCCL_DATA_TYPE_INT8, 1, self->comm, NULL)
                                 : HcclRecv(data, BYTES, HCCL_DATA_TYPE_INT8, 0, self->comm, NULL));
    free(data);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "slow") == 0) {
        test_job((job){send_slowly, 2, .setting = {"HCCL_EXEC_TIMEOUT", "2"}},
                 "a Send that outlasts the timeout on a slow wire is not stuck");
        return tap_done();
    }
    test_job((job){cut_briefly, .size = RANKS}, "a short outage does no harm");
    test_job((job){cut_before_first_call, .size = RANKS}, "nor does one while links are dialled");
    for (int i = 0; i <= 1; i++)
        test_job((job){cut_for_good, RANKS, .subject = &(bool){i},
                       .setting = {"TUTTI_SILENCE_TIMEOUT", "2"}},
                 "%s ranks name a silent host, and go on without it", i ? "idle" : "waiting");
    return tap_done();
}
