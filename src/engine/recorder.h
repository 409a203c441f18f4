/* recorder.h - the flight recorder: what one rank of a communicator has called, and waits for.
 *
 * All records of a process lie in one memfd, so `tutti status` can read them through /proc even
 * while the process is stopped. Any thread may read. Calls are noted by whoever issues them, and
 * waits by whoever holds the lane.
 */
#ifndef TUTTI_ENGINE_RECORDER_H
#define TUTTI_ENGINE_RECORDER_H

#include "base/clock.h"
#include "engine/signature.h"

#include <stdatomic.h>

#define TUTTI_RECORDER_NAME "tutti-recorder"
#define TUTTI_RECORD_MARK UINT64_C(0x3163657269747574) /* changes with the layout */

enum { TUTTI_RECORDED_CALLS = 32 };
enum { TUTTI_COLLECTIVES, TUTTI_TRANSFERS, TUTTI_LANES };

typedef struct tutti_shared_tag {
    _Atomic uint64_t words[2];
} tutti_shared_tag;

/* Of a transfer, the root is the peer, and the reduction is 1 for a Send. */
typedef struct tutti_lane_record {
    _Atomic uint64_t issued; /* call n, counted from 1, is at n % TUTTI_RECORDED_CALLS */
    tutti_shared_tag calls[TUTTI_RECORDED_CALLS];

    _Atomic tutti_time waits_since; /* 0 unless a call has been held up for some milliseconds */
    _Atomic int32_t awaited;
    tutti_shared_tag waiting_call;
} tutti_lane_record;

/* Each starts a page of the file. */
typedef struct tutti_record {
    _Atomic uint64_t mark; /* 0 while it is not in use */
    uint64_t id;
    int32_t rank, size;
    char name[COMM_NAME_MAX_LENGTH];
    tutti_lane_record lanes[TUTTI_LANES];
    atomic_bool has_stopped;
    tutti_failure failure; /* may be read once it has stopped */
} tutti_record;

typedef struct tutti_wait_note {
    tutti_time since; /* or 0 */
    int peer;
    tutti_signature call;
} tutti_wait_note;

/* NULL, with a message, if it fails. */
tutti_record *tutti_record_open(const char *name, uint64_t id, int rank, int size);
void tutti_record_close(tutti_record *record);

static inline void tutti_shared_tag_store(tutti_shared_tag *shared, const tutti_signature *call)
{
    const tutti_tag tag = tutti_tag_of(call);

    atomic_store_explicit(&shared->words[0], tag.words[0], memory_order_release);
    atomic_store_explicit(&shared->words[1], tag.words[1], memory_order_release);
}

static inline void tutti_record_call(tutti_lane_record *lane, const tutti_signature *call)
{
    const uint64_t number = atomic_load_explicit(&lane->issued, memory_order_relaxed) + 1;

    tutti_shared_tag_store(&lane->calls[number % TUTTI_RECORDED_CALLS], call);
    atomic_store_explicit(&lane->issued, number, memory_order_release);
}

/* Of several calls that wait on one lane, the record keeps the one that has waited longest. */
void tutti_record_wait(tutti_lane_record *lane, const tutti_wait_note *wait);
void tutti_record_wait_over(tutti_lane_record *lane, tutti_time since);

/* Copies up to `room` calls, the latest first, and returns how many. */
size_t tutti_record_read_calls(const tutti_lane_record *lane, tutti_tag *calls, size_t room);
tutti_wait_note tutti_record_read_wait(const tutti_lane_record *lane);

#endif
