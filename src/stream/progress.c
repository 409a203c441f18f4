#include "stream/progress.h"

#include "base/thread.h"
#include "base/wait.h"
#include "stream/stream.h"

#include <pthread.h>
#include <semaphore.h>

#define TICK TUTTI_MILLISECOND
enum { IDLE_TICKS_BEFORE_PARKING = 50 };

static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;
static bool started;
static atomic_bool parked;
static sem_t unpark;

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

static void park(void)
{
    atomic_store(&parked, true);
    atomic_thread_fence(memory_order_seq_cst);
    if (tutti_streams_survey() != TUTTI_STREAMS_IDLE && atomic_exchange(&parked, false))
        return;
    while (sem_wait(&unpark) != 0)
        continue;
}

static void *run(void *unused)
{
    const struct timespec tick = tutti_timespec(TICK);

    for (int idle_ticks = IDLE_TICKS_BEFORE_PARKING;;) {
        if (idle_ticks >= IDLE_TICKS_BEFORE_PARKING)
            park();
        nanosleep(&tick, NULL);

        const tutti_activity activity = tutti_streams_survey();
        idle_ticks = activity == TUTTI_STREAMS_IDLE ? idle_ticks + 1 : 0;
        if (activity == TUTTI_STREAMS_NEGLECTED)
            take_over();
    }
    return unused;
}

/* A forked child has no such thread, and starts its own with its next stream. */
static void forget_in_child(void)
{
    started = false;
    parked = false;
    pthread_mutex_init(&start_lock, NULL);
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

tutti_status tutti_progress_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    tutti_status status = TUTTI_OK;

    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&start_lock);
    if (!started) {
        sem_init(&unpark, 0, 0);
        status = tutti_thread_start("tutti-progress", run, NULL);
        started = status == TUTTI_OK;
    }
    pthread_mutex_unlock(&start_lock);
    return status;
}

void tutti_progress_expect_work(void)
{
    atomic_thread_fence(memory_order_seq_cst);
    if (atomic_load_explicit(&parked, memory_order_relaxed) && atomic_exchange(&parked, false))
        sem_post(&unpark);
}
