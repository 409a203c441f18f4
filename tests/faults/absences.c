/* A rank that is late or stopped is not dead. The warning and the timeout say who is missing. */
#include "support.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { RANKS = 5 };

static void await_log(const char *text)
{
    doing("waiting for \"%s\" in the log", text);
    while (!find_logged(text))
        pause_for(0.02);
}

static void expect_whereabouts(const char *message, int id, uint64_t pid, const char *state)
{
    char text[256];

    snprintf(text, sizeof text, "%s %s", name_of(id, pid), state);
    if (!strstr(message, text))
        fail("\"%s\" is not in \"%s\"", text, message);
}

static int count_logged(const char *text)
{
    FILE *log = fopen("/proc/self/fd/2", "r");
    char line[2048];
    int count = 0;

    expect(log);
    while (fgets(line, sizeof line, log))
        count += strstr(line, text) != NULL;
    fclose(log);
    return count;
}

static void come_late(rank *self)
{
    static const char warning[] = "warn: rank 0 has waited 2 s";
    uint64_t pids[MOST_RANKS];

    expect_success(HcclBarrier(self->comm, NULL));
    exchange(self, (uint64_t)getpid(), pids);
    if (self->id == 3) {
        await_log(warning);
        pause_for(0.5);
        expect(strstr(find_logged(warning), "in call 2 (AllReduce)"));
        expect_whereabouts(find_logged(warning), 3, pids[3], "had got to call 1 (Barrier)");
    }
    expect_sum(self->comm, 1, RANKS);
    expect(count_logged(warning) == 1);
}

/* For longer than a host may be silent. */
static void be_stopped(rank *self)
{
    static const char warning[] = "warn: rank 0 has waited 3 s";
    uint64_t pids[MOST_RANKS];

    setenv("TUTTI_SILENCE_TIMEOUT", "2", 1);
    self->comm = join(self, NULL);
    expect_sum(self->comm, 1, RANKS);
    exchange(self, (uint64_t)getpid(), pids);
    if (self->id == 3)
        raise(SIGSTOP);
    if (self->id == 1) {
        await_log(warning);
        kill((pid_t)pids[3], SIGCONT);
        expect_whereabouts(find_logged(warning), 3, pids[3], "seems to be stopped");
    }
    expect_sum(self->comm, 1, RANKS);
    meet();
    expect_success(HcclCommDestroy(self->comm));
}

/* Rank 1 makes no call, and rank 4 only the first, which is empty. */
static void stay_away(rank *self)
{
    uint64_t pids[MOST_RANKS];
    int32_t total;

    exchange(self, (uint64_t)getpid(), pids);
    if (self->id != 1)
        expect_success(HcclAllGather(NULL, NULL, 0, HCCL_DATA_TYPE_INT8, self->comm, NULL));
    const HcclResult result =
        self->id == 1 || self->id == 4 ? await_failure(self->comm) : sum(self->comm, 1, &total);

    expect_failure(result, HCCL_E_TIMEOUT, "in call 2 (AllReduce)");
    expect_whereabouts(tutti_last_error(), 1, pids[1], "had made no call");
    expect_whereabouts(tutti_last_error(), 4, pids[4], "had got to call 1 (AllGather)");
    expect(!strstr(tutti_last_error(), name_of(2, pids[2])));
    meet();
}

static void receive_from_each_other(rank *self)
{
    int32_t value;

    expect_failure(HcclRecv(&value, 1, HCCL_DATA_TYPE_INT32, !self->id, self->comm, NULL),
                   HCCL_E_TIMEOUT, ", waiting for rank");
    meet();
}

int main(void)
{
    test_job((job){come_late, RANKS, .setting = {"TUTTI_WAIT_WARNING", "2"}},
             "a late rank is named in one warning, and does no harm");
    test_job((job){be_stopped, RANKS, .bare = true, .setting = {"TUTTI_WAIT_WARNING", "3"}},
             "a stopped rank is named as such, and is not dead");
    test_job((job){stay_away, RANKS, .setting = {"HCCL_EXEC_TIMEOUT", "2"}},
             "a timeout lists the absent ranks and their last calls, on every rank");
    test_job((job){receive_from_each_other, 2, .setting = {"HCCL_EXEC_TIMEOUT", "2"}},
             "a timeout tells whom the awaited rank waits for");
    return tap_done();
}
