#include "remote/service.h"

#include "base/thread.h"
#include "base/wait.h"
#include "remote/state.h"

#include <semaphore.h>

#define TICK TUTTI_MILLISECOND

static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;
static bool started;
static sem_t new_hubs;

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
            sem_wait(&new_hubs);
        } else if (was_rung || !found.has_neglected) {
            nanosleep(&tick, NULL);
            waiter.has_settled = false;
        } else {
            tutti_wait(&waiter, TUTTI_FOREVER);
        }
    }
    return unused;
}

static void forget_in_child(void)
{
    started = false;
    pthread_mutex_init(&start_lock, NULL);
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

tutti_status tutti_service_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    tutti_status status = TUTTI_OK;

    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&start_lock);
    if (!started) {
        sem_init(&new_hubs, 0, 0);
        status = tutti_thread_start("tutti-service", run, NULL);
        started = status == TUTTI_OK;
    }
    pthread_mutex_unlock(&start_lock);
    return status;
}

void tutti_service_expect_work(void)
{
    sem_post(&new_hubs);
}
