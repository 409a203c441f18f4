/* memory.pml - C11's weak memory, for the other models. Define THREADS, PLACES and DEPTH first.
 *
 * A place keeps every value that was stored in it. A thread has a view: for each place, the oldest
 * store that it may still load. It may load any later one, so accesses to different places seem to
 * be reordered. A release attaches the thread's view to a store, and an acquire takes it over.
 */
#define RELAXED 0
#define ACQUIRE 1
#define RELEASE 2
#define SEQ_CST 7 /* both, and a load cannot miss an earlier store that is SEQ_CST too */

typedef view { byte oldest[PLACES] }
typedef history { byte last, last_seq_cst, value[DEPTH]; view attached[DEPTH] }

history place[PLACES];
view seen[THREADS];
view fenced[THREADS];   /* at the latest release fence: a relaxed store attaches this */
view glimpsed[THREADS]; /* by relaxed loads: an acquire fence takes this over */

hidden byte each, is_race_free;
byte choice;

#define MAX(a, b) (a > b -> a : b)
#define LATEST(x) place[x].value[place[x].last]

inline merge(into, from) {
    for (each : 0 .. PLACES - 1) { into.oldest[each] = MAX(into.oldest[each], from.oldest[each]) }
}

inline take(x, at, order, result) {
    result = place[x].value[at];
    seen[_pid].oldest[x] = at;
    if
    :: order & ACQUIRE -> merge(seen[_pid], place[x].attached[at])
    :: else -> merge(glimpsed[_pid], place[x].attached[at])
    fi
}

inline append(x, content, order) {
    place[x].last++;
    place[x].value[place[x].last] = content;
    seen[_pid].oldest[x] = place[x].last;
    if
    :: order & RELEASE -> merge(place[x].attached[place[x].last], seen[_pid])
    :: else -> merge(place[x].attached[place[x].last], fenced[_pid])
    fi;
    place[x].last_seq_cst = (order == SEQ_CST -> place[x].last : place[x].last_seq_cst)
}

inline load(x, order, result) {
    atomic {
        choice = MAX(seen[_pid].oldest[x], (order == SEQ_CST -> place[x].last_seq_cst : 0));
        do
        :: choice < place[x].last -> choice++
        :: break
        od;
        skip;
        d_step { take(x, choice, order, result); choice = 0 }
    }
}

inline store(x, content, order) {
    d_step { append(x, content, order); skip }
}

/* Reads the latest value, and passes on what was attached to it. */
inline update(x, content, order, old) {
    d_step {
        take(x, place[x].last, order, old);
        append(x, content, order);
        merge(place[x].attached[place[x].last], place[x].attached[place[x].last - 1]);
        skip
    }
}

inline fence(order) {
    d_step {
        if
        :: order == ACQUIRE -> merge(seen[_pid], glimpsed[_pid])
        :: order == RELEASE -> merge(fenced[_pid], seen[_pid])
        :: order == RELAXED
        fi;
        skip
    }
}

/* A plain read or write. It is a data race unless the previous one happens before it. */
inline access(x) {
    d_step {
        is_race_free = seen[_pid].oldest[x] == place[x].last;
        assert(is_race_free);
        place[x].last++;
        seen[_pid].oldest[x]++
    }
}
