/* linger.h - a short wait within a turn. For run.c and sprint.c.
 *
 * A running peer answers in less time than it takes to hand the task back and pick it up again, so
 * a task lingers. If that is in vain, this very thread may drive the peer, and it is left out for a
 * while.
 */
#ifndef TUTTI_ENGINE_LINGER_H
#define TUTTI_ENGINE_LINGER_H

#include "base/wait.h"
#include "engine/run.h"

#include <sched.h>

/* How often to look again. Where ranks share CPUs, each look gives the others a turn. */
static inline int tutti_linger_begin(tutti_run *run, int spins)
{
    enum { YIELDS = 4 };

    if (run->lingers_to_skip) {
        run->lingers_to_skip--;
        return 0;
    }
    run->yields = !tutti_may_spin();
    if (!run->yields)
        return spins;
    return tutti_channel_is_local(run->channel) && tutti_may_yield() ? YIELDS : 0;
}

/* Between two looks. If the run `yields`, this ends the channel's views. */
static inline void tutti_linger(tutti_run *run)
{
    if (!run->yields)
        return;
    tutti_channel_flush(run->channel);
    sched_yield();
}

static inline void tutti_linger_end(tutti_run *run, bool in_vain)
{
    enum { MOST_SKIPPED = 64 };

    run->lingers_in_vain = in_vain ? run->lingers_in_vain + 1 : 0;
    run->lingers_to_skip = TUTTI_MIN(run->lingers_in_vain, MOST_SKIPPED);
}

#endif
