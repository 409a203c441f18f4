#include "stream/aicpu.h"

#include "base/daemon.h"
#include "base/thread.h"
#include "base/wait.h"

#include <sched.h>

/* Calls come in runs, and waking costs more than a small one takes. */
#define LINGERING (200 * TUTTI_MICROSECOND)
#define DOZE (10 * TUTTI_MILLISECOND)

static void *run(void *unused);
static tutti_daemon aicpu = {.name = "tutti-aicpu", .run = run};
static _Thread_local bool is_aicpu;
static _Thread_local size_t dozing; /* tasks, in the latest round */

/* TUTTI_FINISHED if no task expects anything soon. */
static tutti_progress take_turns(void)
{
    size_t stalled;

    dozing = 0;
    if (tutti_streams_advance_offloaded(&stalled))
        return TUTTI_MOVED;
    return stalled > dozing ? TUTTI_STALLED : TUTTI_FINISHED;
}

static bool has_work(void)
{
    return take_turns() != TUTTI_FINISHED;
}

static void work(void)
{
    tutti_waiter waiter = {0};

    for (tutti_progress progress; (progress = take_turns()) != TUTTI_FINISHED;) {
        if (progress == TUTTI_MOVED)
            tutti_waiter_restart(&waiter, TUTTI_FOREVER);
        else
            tutti_wait(&waiter, TUTTI_FOREVER);
    }
}

static void await_work(void)
{
    const tutti_time until = tutti_deadline(LINGERING);

    while (!has_work()) {
        if (tutti_now() < until && !tutti_wait_is_wary())
            sched_yield();
        else
            tutti_daemon_park(&aicpu, has_work, dozing ? DOZE : TUTTI_FOREVER);
    }
}

static void *run(void *unused)
{
    is_aicpu = true;
    tutti_wait_in_background();
    tutti_thread_be_prompt();
    for (;;) {
        await_work();
        work();
    }
    return unused;
}

tutti_status tutti_aicpu_start(void)
{
    return tutti_daemon_start(&aicpu);
}

void tutti_aicpu_doze(void)
{
    dozing++;
}

void tutti_aicpu_wake(void)
{
    tutti_daemon_unpark(&aicpu);
    tutti_wake();
}

bool tutti_aicpu_is_caller(void)
{
    return is_aicpu;
}
