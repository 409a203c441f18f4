#include "remote/service.h"

#include "base/daemon.h"
#include "base/wait.h"
#include "remote/state.h"

#define TICK TUTTI_MILLISECOND

static void *run(void *unused);
static tutti_daemon service = {.name = "tutti-service", .run = run};

typedef struct survey {
    bool has_attended, has_neglected, has_moved;
} survey;

static survey serve_neglected_hubs(void)
{
    const tutti_time now = tutti_now();
    survey found = {0};

    for (tutti_hub *hub = tutti_hub_next(NULL); hub; hub = tutti_hub_next(hub)) {
        const unsigned turns = atomic_load_explicit(&hub->turns, memory_order_relaxed);

        if (turns != hub->turns_seen)
            hub->seen_at = now;
        hub->turns_seen = turns;
        if (now - hub->seen_at < TICK) {
            found.has_attended = true;
        } else {
            found.has_neglected = true;
            found.has_moved |= tutti_hub_serve(hub);
        }
    }
    return found;
}

static bool has_hubs(void)
{
    return tutti_hub_next(NULL) != NULL;
}

/* While this thread sleeps on the bell, every ring costs its ringer a system call. So after a ring
 * that was for somebody else it keeps away for a tick. */
static void *run(void *unused)
{
    const struct timespec tick = tutti_timespec(TICK);

    for (tutti_waiter waiter = {0};;) {
        const bool was_rung = waiter.has_settled && !tutti_may_sleep();
        const survey found = serve_neglected_hubs();

        waiter.longest = found.has_attended ? TICK : 0;
        if (found.has_moved) {
            tutti_waiter_restart(&waiter, TUTTI_FOREVER);
        } else if (!found.has_attended && !found.has_neglected) {
            tutti_daemon_park(&service, has_hubs, TUTTI_FOREVER);
        } else if (was_rung || !found.has_neglected) {
            nanosleep(&tick, NULL);
            waiter.has_settled = false;
        } else {
            tutti_wait(&waiter, TUTTI_FOREVER);
        }
    }
    return unused;
}

tutti_status tutti_service_start(void)
{
    return tutti_daemon_start(&service);
}

void tutti_service_expect_work(void)
{
    tutti_daemon_unpark(&service);
}
