/* entry.h - a task of an HCOMM thread, as it lies in the thread's ring.
 *
 * An entry does not change while it runs, so the task cache can keep it and queue it again. The
 * fields after `src` mean what its kind wants.
 */
#ifndef TUTTI_HCOMM_ENTRY_H
#define TUTTI_HCOMM_ENTRY_H

#include "engine/engine.h"

#include <stdalign.h>

typedef struct tutti_ring_entry {
    const struct tutti_entry_kind *kind;
    void *subject;   /* a channel, a notify, a launch */
    void *dst;       /* the task cache moves these two, */
    const void *src; /* if they lie in one of its ranges; so a peer's address goes elsewhere */
    uint64_t bytes, value;
    uint32_t index, flags;
    uint32_t timeout; /* in seconds, for tutti_turn_is_overdue; 0 is no limit */
    uint8_t type, reduction;
} tutti_ring_entry;

enum { TUTTI_TURN_STATE_BYTES = 256 };

/* What a thread keeps for the one entry that it is running. It does not move. */
typedef struct tutti_turn {
    tutti_engine *engine; /* of the thread's communicator, or NULL; it has not stopped */
    const tutti_kernels *kernels;
    tutti_failure **news; /* the thread's failure that no other has heard of; see stream/notify.h */
    tutti_time since;
    alignas(max_align_t) char state[TUTTI_TURN_STATE_BYTES]; /* the kind's; zeroed at first */
} tutti_turn;

/* None of these may lock a communicator, or queue on a thread. All but the first may be NULL. */
typedef struct tutti_entry_kind {
    /* As a stream's task: bounded work that never blocks. One that fails sets *status and finishes.
     * The thread goes on with the next. */
    tutti_progress (*advance)(const tutti_ring_entry *entry, tutti_turn *turn,
                              tutti_status *status);

    /* For an entry that has begun, and will not be advanced again: its stream was aborted, its
     * thread closed or its communicator stopped. */
    void (*abandon)(const tutti_ring_entry *entry, tutti_turn *turn);

    /* Every copy of an entry, in a ring or in the cache, holds the subject. Any thread calls them.
     */
    void (*hold)(void *subject);
    void (*release)(void *subject);
} tutti_entry_kind;

/* Whether the entry's timeout has passed since this was first asked. */
static inline bool tutti_turn_is_overdue(tutti_turn *turn, const tutti_ring_entry *entry)
{
    if (!entry->timeout)
        return false;

    const tutti_time now = tutti_now();
    if (!turn->since)
        turn->since = now;
    return now - turn->since >= entry->timeout * TUTTI_SECOND;
}

static inline void tutti_entry_hold(const tutti_ring_entry *entry)
{
    if (entry->kind->hold)
        entry->kind->hold(entry->subject);
}

static inline void tutti_entry_release(const tutti_ring_entry *entry)
{
    if (entry->kind->release)
        entry->kind->release(entry->subject);
}

#endif
