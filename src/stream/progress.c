#include "stream/progress.h"

#include "base/daemon.h"
#include "base/wait.h"
#include "stream/stream.h"

#define TICK TUTTI_MILLISECOND
enum { IDLE_TICKS_BEFORE_PARKING = 50 };

static void *run(void *unused);
static tutti_daemon runner = {.name = "tutti-progress", .run = run};

/* Runs the streams until they are empty, or the program's own threads have come for them. */
static void take_over(void)
{
    tutti_waiter waiter = {.longest = TICK}; /* a new task rings no bell */

    for (tutti_progress progress; (progress = tutti_streams_advance()) != TUTTI_FINISHED;) {
        if (progress == TUTTI_MOVED)
            tutti_waiter_restart(&waiter, TUTTI_FOREVER);
        else
            tutti_wait(&waiter, TUTTI_FOREVER);
    }
}

static bool has_work(void)
{
    return tutti_streams_survey() != TUTTI_STREAMS_IDLE;
}

static void *run(void *unused)
{
    const struct timespec tick = tutti_timespec(TICK);

    for (int idle_ticks = IDLE_TICKS_BEFORE_PARKING;;) {
        if (idle_ticks >= IDLE_TICKS_BEFORE_PARKING)
            tutti_daemon_park(&runner, has_work, TUTTI_FOREVER);
        nanosleep(&tick, NULL);

        const tutti_activity activity = tutti_streams_survey();
        idle_ticks = activity == TUTTI_STREAMS_IDLE ? idle_ticks + 1 : 0;
        if (activity == TUTTI_STREAMS_NEGLECTED)
            take_over();
    }
    return unused;
}

tutti_status tutti_progress_start(void)
{
    return tutti_daemon_start(&runner);
}

void tutti_progress_expect_work(void)
{
    tutti_daemon_unpark(&runner);
}
