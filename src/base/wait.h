/* wait.h - the one way to wait: spin briefly, yield, then sleep until the bell rings.
 *
 * Each process has one bell, in a page that its peers map. Whoever changes what a waiter may be
 * waiting for, in this process or another, rings it afterwards. That costs one load, and no fence,
 * unless somebody sleeps: a waiter arms the bell well before it sleeps and keeps looking meanwhile,
 * so it sees a change whose ringer found the bell unarmed. A wait looks like this:
 *
 *     tutti_waiter waiter = {0};
 *     while (!ready())
 *         if (!tutti_wait(&waiter, deadline))
 *             return timed_out();
 */
#ifndef TUTTI_BASE_WAIT_H
#define TUTTI_BASE_WAIT_H

#include "base/clock.h"
#include "base/error.h"

#include <stdatomic.h>

typedef struct tutti_bell {
    _Atomic uint32_t rings; /* the futex */
    _Atomic uint32_t armed; /* somebody sleeps, or is about to */
} tutti_bell;

typedef struct tutti_waiter {
    unsigned rounds;
    tutti_time since;
    tutti_time armed_at; /* 0 until the bell is first armed */
    uint32_t rings;      /* as they stood then */
    bool has_settled;
    tutti_time longest; /* nap, if the default is too long */
    tutti_bell *bell;   /* to await one thread of this process, undisturbed by peers; or NULL */
} tutti_waiter;

/* Lets a little time pass. Returns false once the deadline is past. It never sleeps for long, so
 * that the caller also notices what rings no bell. */
bool tutti_wait(tutti_waiter *waiter, tutti_time deadline);

/* Begins the wait anew, after progress. Returns false once the deadline is past. */
static inline bool tutti_waiter_restart(tutti_waiter *waiter, tutti_time deadline)
{
    *waiter = (tutti_waiter){.longest = waiter->longest, .bell = waiter->bell};
    return deadline == TUTTI_FOREVER || tutti_now() < deadline;
}

/* For a thread that works while the program computes, perhaps on the same core. It never spins, as
 * that takes the program's time. And a yield may cost it a whole time slice, whereas a sleeper gets
 * the core back when it is woken; so after such a yield, its waits sleep at once for a while. */
void tutti_wait_in_background(void);
bool tutti_wait_is_wary(void); /* whether that is so now */

/* Whether the wait has outlasted the time in which a running peer answers. */
bool tutti_waiter_is_patient(const tutti_waiter *waiter);

/* Whether this thread's next tutti_wait could sleep. Then it is time to see to it that whatever
 * rings no bell by itself, such as a socket, will. */
bool tutti_may_sleep(void);

/* False while spinning would keep the awaited rank from running. */
bool tutti_may_spin(void);

/* False for a thread in the background, which could lose a whole time slice. */
bool tutti_may_yield(void);

/* Counts the communicators whose ranks outnumber their CPUs. While there is one, nobody spins:
 * the awaited rank may need this very core. */
void tutti_wait_count_crowd(int change);

/* Rings this process's bell. */
void tutti_wake(void);

/* Rings another's. */
void tutti_bell_ring(tutti_bell *bell);

/* A memfd that starts with this process's bell. It stays open and is not the caller's. */
tutti_status tutti_bell_share(int *fd);

#endif
