/* daemon.h - a thread of the library that lasts as long as the process, and parks when idle.
 *
 * A forked child has none of them, and starts its own.
 */
#ifndef TUTTI_BASE_DAEMON_H
#define TUTTI_BASE_DAEMON_H

#include "base/clock.h"
#include "base/error.h"

#include <semaphore.h>
#include <stdatomic.h>

/* Define one statically, with only the first two members. */
typedef struct tutti_daemon {
    const char *name;
    void *(*run)(void *);
    atomic_bool has_started, is_parked;
    sem_t unpark;
    struct tutti_daemon *older;
} tutti_daemon;

/* Does nothing if it runs already. */
tutti_status tutti_daemon_start(tutti_daemon *daemon);

/* For the daemon itself. Unless it finds work at a last look, it sleeps for up to `longest`. */
void tutti_daemon_park(tutti_daemon *daemon, bool (*has_work)(void), tutti_time longest);

/* Call this after making work. It makes a system call only to end the parking. */
void tutti_daemon_unpark(tutti_daemon *daemon);

#endif
