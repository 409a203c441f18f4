/* clock.h - monotonic time, in nanoseconds. */
#ifndef TUTTI_BASE_CLOCK_H
#define TUTTI_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

typedef int64_t tutti_time;

#define TUTTI_MICROSECOND INT64_C(1000)
#define TUTTI_MILLISECOND INT64_C(1000000)
#define TUTTI_SECOND INT64_C(1000000000)
#define TUTTI_FOREVER INT64_MAX /* as a timeout or as a deadline */

static inline tutti_time tutti_clock_read(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * TUTTI_SECOND + time.tv_nsec;
}

static inline tutti_time tutti_now(void)
{
    return tutti_clock_read(CLOCK_MONOTONIC);
}

/* A few milliseconds behind, and several times cheaper. */
static inline tutti_time tutti_now_roughly(void)
{
    return tutti_clock_read(CLOCK_MONOTONIC_COARSE);
}

static inline tutti_time tutti_deadline(tutti_time timeout)
{
    return timeout == TUTTI_FOREVER ? TUTTI_FOREVER : tutti_now() + timeout;
}

static inline double tutti_seconds(tutti_time time)
{
    return (double)time / TUTTI_SECOND;
}

static inline struct timespec tutti_timespec(tutti_time time)
{
    return (struct timespec){.tv_sec = time / TUTTI_SECOND, .tv_nsec = time % TUTTI_SECOND};
}

#endif
