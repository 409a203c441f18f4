#include "base/wait.h"

#include "base/array.h"
#include "base/paths.h"

#include <tutti/tutti.h>

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SPINS = 256 };

/* Waking a sleeper takes some 40 us, so sleeping pays only in waits several times as long. */
#define YIELD_TIME (400 * TUTTI_MICROSECOND)
#define LONGEST_NAP (20 * TUTTI_MILLISECOND)

/* Far longer than a store takes to leave its core. Were it ever too short, a nap would be lost. */
#define SETTLING_TIME (10 * TUTTI_MICROSECOND)

/* A yield that lasts so long has gone to a thread that computes, and so will the next ones. */
#define LONG_YIELD TUTTI_MILLISECOND
#define WARY_TIME (100 * TUTTI_MILLISECOND)

static atomic_int crowds;
static bool (*_Atomic program_poll)(void);

/* The private bell serves until a peer needs one. Its sleepers wake at the end of their nap. */
static tutti_bell private_bell;
static tutti_bell *_Atomic own_bell = &private_bell;

/* How often the bell had rung when this thread last armed it, or -1. */
static _Thread_local int64_t armed_after = -1;

static _Thread_local bool is_in_background;
static _Thread_local tutti_time wary_until; /* of yielding */

static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* Sleeps, if the bell has been armed for long enough. False if it has not. */
static bool try_to_sleep(tutti_waiter *waiter, tutti_time now, tutti_time nap)
{
    tutti_bell *bell = waiter->bell ? waiter->bell : atomic_load(&own_bell);

    if (!waiter->armed_at || atomic_load(&bell->rings) != waiter->rings) {
        waiter->rings = atomic_load(&bell->rings);
        armed_after = waiter->bell ? -1 : (int64_t)waiter->rings;
        atomic_store(&bell->armed, true);
        waiter->armed_at = tutti_now();
        waiter->has_settled = false;
        return false;
    }
    if (!waiter->has_settled) { /* the caller must look once more after that time */
        waiter->has_settled = now - waiter->armed_at >= SETTLING_TIME;
        return false;
    }
    const struct timespec timeout = tutti_timespec(nap);
    syscall(SYS_futex, &bell->rings, FUTEX_WAIT, waiter->rings, &timeout, NULL, 0);
    return true;
}

bool tutti_may_sleep(void)
{
    return armed_after == atomic_load(&atomic_load(&own_bell)->rings);
}

bool tutti_may_spin(void)
{
    return !atomic_load_explicit(&crowds, memory_order_relaxed);
}

bool tutti_may_yield(void)
{
    return !is_in_background;
}

void tutti_wait_in_background(void)
{
    is_in_background = true;
}

bool tutti_wait_is_wary(void)
{
    return tutti_now() < wary_until;
}

void tutti_poll_while_waiting(bool (*poll)(void))
{
    program_poll = poll;
}

static bool has_polled(void)
{
    bool (*const poll)(void) = program_poll;

    return poll && poll();
}

static void yield(tutti_time now)
{
    sched_yield();
    if (is_in_background && tutti_now() - now > LONG_YIELD)
        wary_until = tutti_now() + WARY_TIME;
}

bool tutti_wait(tutti_waiter *waiter, tutti_time deadline)
{
    /* A thread of this process may need this very core. */
    if (waiter->rounds < SPINS && !waiter->bell && !is_in_background && tutti_may_spin()) {
        waiter->rounds++;
        relax();
        return true;
    }

    const tutti_time now = tutti_now();
    if (now >= deadline)
        return false;
    if (!waiter->since)
        waiter->since = now;
    if (has_polled()) { /* what the program polls for rings no bell */
        yield(now);
        return true;
    }

    const tutti_time nap =
        TUTTI_MIN(waiter->longest ? waiter->longest : LONGEST_NAP, deadline - now);
    if (now < wary_until)
        try_to_sleep(waiter, now, nap);
    else if (now - waiter->since < YIELD_TIME || !try_to_sleep(waiter, now, nap))
        yield(now);
    return true;
}

bool tutti_waiter_is_patient(const tutti_waiter *waiter)
{
    return waiter->since != 0;
}

void tutti_wait_count_crowd(int change)
{
    atomic_fetch_add(&crowds, change);
}

TUTTI_SLOW_PATH static void wake_sleepers(tutti_bell *bell)
{
    if (!atomic_exchange(&bell->armed, false))
        return;
    atomic_fetch_add(&bell->rings, 1);
    syscall(SYS_futex, &bell->rings, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void tutti_bell_ring(tutti_bell *bell)
{
    atomic_signal_fence(memory_order_seq_cst); /* the compiler must not put off the change */
    if (atomic_load_explicit(&bell->armed, memory_order_relaxed))
        wake_sleepers(bell);
}

void tutti_wake(void)
{
    tutti_bell_ring(atomic_load_explicit(&own_bell, memory_order_acquire));
}

static tutti_status move_bell_to_memfd(int *shared_fd)
{
    const int fd = memfd_create("tutti-bell", MFD_CLOEXEC);
    if (fd < 0)
        return tutti_fail_system("create shared memory");

    tutti_bell *bell = MAP_FAILED;
    if (ftruncate(fd, sizeof *bell) == 0)
        bell = mmap(NULL, sizeof *bell, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (bell == MAP_FAILED) {
        const tutti_status status = tutti_fail_system("map shared memory");
        close(fd);
        return status;
    }
    atomic_store(&own_bell, bell);
    *shared_fd = fd;
    return TUTTI_OK;
}

tutti_status tutti_bell_share(int *fd)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static int shared_fd = -1;

    pthread_mutex_lock(&lock);
    const tutti_status status = shared_fd < 0 ? move_bell_to_memfd(&shared_fd) : TUTTI_OK;
    *fd = shared_fd;
    pthread_mutex_unlock(&lock);
    return status;
}
