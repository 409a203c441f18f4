/* bell.pml - two threads each change something and ring; a third waits for both changes.
 *
 * Promise: the waiter sleeps through no change whose ringer disarmed the bell, and through none at
 * all if stores settle in time. Follows src/base/wait.c.
 */
#define THREADS 3
#define PLACES 4
#define DEPTH 6
#include "memory.pml"
#include "orders.pml"

#define CHANGE(ringer) ringer
#define ARMED 2
#define RINGS 3

bool is_asleep, has_rung[2];

/* Enough time passes for every store so far to reach every thread. */
inline settle() {
    d_step {
        for (each : 0 .. THREADS * PLACES - 1) {
            seen[each / PLACES].oldest[each % PLACES] = place[each % PLACES].last
        }
        skip
    }
}

active [2] proctype ringer() {
    byte old;

    if
    :: store(CHANGE(_pid), true, RELAXED); load(ARMED, RELAXED, old)
    :: !SIGNAL_FENCE -> load(ARMED, RELAXED, old); store(CHANGE(_pid), true, RELAXED)
    fi;
    if
    :: old -> update(ARMED, false, RELAXED, old)
    :: else
    fi;
    if
    :: old ->
        update(RINGS, old + 1, RINGS_ADD, old);
        atomic { has_rung[_pid] = true; is_asleep = false } /* FUTEX_WAKE */
    :: else
    fi
}

active proctype waiter() {
    bool sees[2], has_armed, has_settled;
    byte rings, now;

    do
    :: load(CHANGE(0), RELAXED, sees[0]);
        load(CHANGE(1), RELAXED, sees[1]);
        if
        :: sees[0] && sees[1] -> break
        :: else -> load(RINGS, RINGS_LOAD, now)
        fi;
        if
        :: !has_armed || now != rings ->
            load(RINGS, RINGS_LOAD, rings);
            store(ARMED, true, RELAXED);
            has_armed = true;
            has_settled = false
        :: has_armed && now == rings && !has_settled ->
            if
            :: STORES_SETTLE -> settle()
            :: else
            fi;
            has_settled = true
        :: else ->
            is_asleep = LATEST(RINGS) == rings; /* FUTEX_WAIT */
            if
            :: !is_asleep
            :: NAPS_END && timeout -> /* nobody is left to wake it */
                assert((sees[0] || !has_rung[0]) && (sees[1] || !has_rung[1]));
                settle();
                is_asleep = false
            fi
        fi
    od
}
