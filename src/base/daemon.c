#include "base/daemon.h"

#include "base/thread.h"

#include <pthread.h>

static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;
static tutti_daemon *newest;

static void forget_in_child(void)
{
    for (; newest; newest = newest->older)
        newest->has_started = newest->is_parked = false;
    pthread_mutex_init(&start_lock, NULL);
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

static tutti_status start(tutti_daemon *daemon)
{
    sem_init(&daemon->unpark, 0, 0);
    const tutti_status status = tutti_thread_start(daemon->name, daemon->run, NULL);
    if (status != TUTTI_OK)
        return status;

    daemon->older = newest;
    newest = daemon;
    daemon->has_started = true;
    return TUTTI_OK;
}

tutti_status tutti_daemon_start(tutti_daemon *daemon)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (daemon->has_started)
        return TUTTI_OK;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&start_lock);
    const tutti_status status = daemon->has_started ? TUTTI_OK : start(daemon);
    pthread_mutex_unlock(&start_lock);
    return status;
}

static bool is_unparked_within(tutti_daemon *daemon, tutti_time time)
{
    const struct timespec deadline = tutti_timespec(tutti_deadline(time));
    return sem_clockwait(&daemon->unpark, CLOCK_MONOTONIC, &deadline) == 0;
}

void tutti_daemon_park(tutti_daemon *daemon, bool (*has_work)(void), tutti_time longest)
{
    atomic_store(&daemon->is_parked, true);
    atomic_thread_fence(memory_order_seq_cst);

    const bool is_needed = has_work();
    if (!is_needed && longest != TUTTI_FOREVER && is_unparked_within(daemon, longest))
        return;
    if ((is_needed || longest != TUTTI_FOREVER) && atomic_exchange(&daemon->is_parked, false))
        return;
    while (sem_wait(&daemon->unpark) != 0) /* whoever else clears the flag also posts */
        continue;
}

void tutti_daemon_unpark(tutti_daemon *daemon)
{
    atomic_thread_fence(memory_order_seq_cst);
    if (atomic_load_explicit(&daemon->is_parked, memory_order_relaxed) &&
        atomic_exchange(&daemon->is_parked, false))
        sem_post(&daemon->unpark);
}
