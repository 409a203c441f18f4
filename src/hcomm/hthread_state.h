/* hthread_state.h - the inside of an HCOMM thread, shared by its two sides: hthread.c fills the
 * ring, and doorbell.c runs it. */
#ifndef TUTTI_HCOMM_HTHREAD_STATE_H
#define TUTTI_HCOMM_HTHREAD_STATE_H

#include "base/array.h"
#include "base/pool.h"
#include "hcomm/hthread.h"

#include <hcomm/hcomm_res_entity_defs.h>

/* A batch gathers behind the launched entries, where it is going to run. */
enum { TUTTI_RING_SLOTS = TUTTI_RING_DEPTH + HCOMM_RESOURCE_RTSQ_BATCH_SIZE };

typedef struct tutti_hthread { /* NOLINT(*.Padding): the members stand with their locks */
    tutti_pooled pooled;

    /* To change these takes both locks, in the order in which they stand. */
    tutti_hthread_spec spec;
    ThreadHandle handle;
    bool owns_stream;
    tutti_ring_entry *ring; /* entry n is at n % TUTTI_RING_SLOTS */

    tutti_lock filling;
    uint64_t appended, launched;
    uint32_t notify_count;
    TUTTI_ARRAY(tutti_notify *) notifies; /* each is made on first use */
    bool is_claimed;

    tutti_lock running;
    _Atomic uint64_t ended;
    uint64_t discarded; /* `ended`, as the latest discarding left it */
    bool has_begun;     /* the oldest entry */
    tutti_turn turn;
    tutti_failure failure; /* the first of the present launch */
    tutti_failure *news;
} tutti_hthread;

/* The task that runs a thread's entries up to `end`. It may outlast the thread. */
typedef struct tutti_doorbell {
    tutti_hthread *thread;
    const void *identity; /* the thread's handle in its pool */
    const tutti_stream *stream;
    uint64_t end;
} tutti_doorbell;

extern const tutti_task_kind tutti_doorbell_kind;

/* Ends the entries before `end` without running them. The caller holds `running`. */
void tutti_hthread_discard(tutti_hthread *thread, uint64_t end);

#endif
