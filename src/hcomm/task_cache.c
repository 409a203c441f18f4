#include "hcomm/task_cache.h"

#include "base/array.h"
#include "base/hash.h"
#include "hcomm/submit.h"
#include "stream/device.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

enum { CAPACITY_BYTES = 10 << 20, BUCKETS = 256, FIXED = -1 };

typedef struct range {
    uintptr_t start;
    uint64_t bytes;
} range;

typedef struct step {
    tutti_ring_entry entry;
    ThreadHandle thread;
    int32_t dst_range, src_range; /* or FIXED */
} step;

/* It does not change once it is in the cache. */
typedef struct recording {
    struct recording *next;
    atomic_int users;
    int device;
    TUTTI_ARRAY(range) ranges;
    TUTTI_ARRAY(step) steps;
    char tag[];
} recording;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* to change the two below */
static recording *buckets[BUCKETS];
static _Atomic size_t cached_bytes;

typedef enum phase { IDLE, MISSED, RECORDING, HIT } phase;

static _Thread_local struct {
    phase phase;
    uint64_t tag_hash;
    recording *draft; /* NULL if it records in vain */
} caller;

static uint64_t hash_of(const char *tag)
{
    return tutti_hash_text(TUTTI_HASH_START, tag);
}

static size_t bytes_of(const recording *r)
{
    return sizeof *r + strlen(r->tag) + r->ranges.count * sizeof(range) +
           r->steps.count * sizeof(step);
}

static bool fits(const recording *r)
{
    return cached_bytes + bytes_of(r) <= CAPACITY_BYTES;
}

/* It accepts NULL. */
static void release(recording *r)
{
    if (!r || --r->users > 0)
        return;
    for (size_t i = 0; i < r->steps.count; i++)
        tutti_entry_release(&r->steps.at[i].entry);
    free(r->steps.at);
    free(r->ranges.at);
    free(r);
}

/* ---- The table ---- */

/* What the parent has recorded is for threads that the child cannot use. */
static void forget_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
    memset((void *)buckets, 0, sizeof buckets);
    cached_bytes = 0;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

static void lock_table(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&lock);
}

/* Where the tag's recording is linked, or would be. */
static recording **link_of(const char *tag)
{
    const int device = tutti_device_in_use();
    recording **link = &buckets[hash_of(tag) % BUCKETS];

    while (*link && ((*link)->device != device || strcmp((*link)->tag, tag) != 0))
        link = &(*link)->next;
    return link;
}

static recording *unlink_at(recording **link)
{
    recording *r = *link;

    if (r) {
        *link = r->next;
        cached_bytes -= bytes_of(r);
    }
    return r;
}

/* The caller becomes a user. */
static recording *find(const char *tag)
{
    lock_table();
    recording *r = *link_of(tag);
    if (r)
        r->users++;
    pthread_mutex_unlock(&lock);
    return r;
}

static void keep_if_room(recording *r)
{
    lock_table();
    recording **link = link_of(r->tag);
    const bool is_kept = !*link && fits(r);
    if (is_kept) {
        *link = r;
        cached_bytes += bytes_of(r);
    }
    pthread_mutex_unlock(&lock);
    if (!is_kept)
        release(r);
}

void tutti_task_cache_clear(const char *tag)
{
    lock_table();
    recording *r = unlink_at(link_of(tag));
    pthread_mutex_unlock(&lock);
    release(r);
}

static bool uses_thread(const recording *r, ThreadHandle thread)
{
    for (size_t i = 0; i < r->steps.count; i++)
        if (r->steps.at[i].thread == thread)
            return true;
    return false;
}

void tutti_task_cache_forget(ThreadHandle thread)
{
    lock_table();
    for (size_t i = 0; i < BUCKETS && cached_bytes; i++) {
        for (recording **link = &buckets[i]; *link;) {
            if (uses_thread(*link, thread))
                release(unlink_at(link));
            else
                link = &(*link)->next;
        }
    }
    pthread_mutex_unlock(&lock);
    if (caller.draft && uses_thread(caller.draft, thread))
        tutti_task_cache_spoil();
}

/* ---- The order of the calls ---- */

bool tutti_task_cache_look_up(const char *tag)
{
    recording *r = find(tag);

    tutti_task_cache_spoil();
    caller.phase = r ? HIT : MISSED;
    caller.tag_hash = hash_of(tag);
    release(r);
    return caller.phase == HIT;
}

static tutti_status expect(phase wanted, const char *tag)
{
    static const char *const next_calls[] = {
        [IDLE] = "Lookup", [MISSED] = "Start", [RECORDING] = "End", [HIT] = "Execute"};

    if (caller.phase != IDLE && caller.tag_hash != hash_of(tag))
        return tutti_fail(HCCL_E_PARA,
                          "this thread has looked up another tag than \"%.200s\"; pass that one",
                          tag);
    if (caller.phase != wanted)
        return tutti_fail(HCCL_E_PARA,
                          "the task cache cannot %s \"%.200s\" now; call HcommAicpuTsTaskCache%s",
                          next_calls[wanted], tag, next_calls[caller.phase]);
    return TUTTI_OK;
}

/* ---- Recording ---- */

static recording *begin_draft(const char *tag, const tutti_ranges *ranges)
{
    const size_t tag_bytes = strlen(tag) + 1;
    recording *r = calloc(1, sizeof *r + tag_bytes);
    if (!r)
        return NULL;

    r->users = 1;
    r->device = tutti_device_in_use();
    memcpy(r->tag, tag, tag_bytes);
    for (uint64_t i = 0; i < ranges->count; i++) {
        if (!fits(r) || !tutti_array_push(
                            &r->ranges, (range){(uintptr_t)ranges->starts[i], ranges->bytes[i]})) {
            release(r);
            return NULL;
        }
    }
    return r;
}

/* With no memory, as with no room, the tasks run and are not recorded. */
tutti_status tutti_task_cache_start(const char *tag, const tutti_ranges *ranges)
{
    const tutti_status status = expect(MISSED, tag);

    if (status == TUTTI_OK) {
        caller.phase = RECORDING;
        caller.draft = begin_draft(tag, ranges);
    }
    return status;
}

static int32_t range_around(const recording *r, const void *address)
{
    for (size_t i = 0; address && i < r->ranges.count; i++)
        if ((uintptr_t)address - r->ranges.at[i].start < r->ranges.at[i].bytes)
            return (int32_t)i;
    return FIXED;
}

void tutti_task_cache_note(ThreadHandle thread, const tutti_ring_entry *entry)
{
    recording *r = caller.draft;
    if (!r)
        return;

    const step noted = {*entry, thread, range_around(r, entry->dst), range_around(r, entry->src)};
    if (fits(r) && tutti_array_push(&r->steps, noted))
        tutti_entry_hold(entry);
    else
        tutti_task_cache_spoil();
}

void tutti_task_cache_spoil(void)
{
    release(caller.draft);
    caller.draft = NULL;
}

tutti_status tutti_task_cache_end(const char *tag)
{
    const tutti_status status = expect(RECORDING, tag);
    if (status != TUTTI_OK)
        return status;

    if (caller.draft)
        keep_if_room(caller.draft);
    caller.draft = NULL;
    caller.phase = IDLE;
    return TUTTI_OK;
}

/* ---- Executing ---- */

static tutti_status check_ranges(const recording *r, const tutti_ranges *ranges)
{
    if (ranges->count != r->ranges.count)
        return tutti_fail(HCCL_E_PARA,
                          "\"%.200s\" was recorded with %zu ranges, not %" PRIu64
                          "; use another tag for another shape",
                          r->tag, r->ranges.count, ranges->count);
    for (size_t i = 0; i < r->ranges.count; i++)
        if (ranges->bytes[i] != r->ranges.at[i].bytes)
            return tutti_fail(HCCL_E_PARA,
                              "range %zu of \"%.200s\" was recorded with %" PRIu64
                              " bytes, not %" PRIu64 "; use another tag for another shape",
                              i, r->tag, r->ranges.at[i].bytes, ranges->bytes[i]);
    return TUTTI_OK;
}

static void *moved(const recording *r, const tutti_ranges *ranges, int32_t index, const void *old)
{
    if (index == FIXED)
        return (void *)old;
    return (char *)ranges->starts[index] + ((uintptr_t)old - r->ranges.at[index].start);
}

static tutti_status submit_steps(const recording *r, const tutti_ranges *ranges)
{
    tutti_status status = TUTTI_OK;

    for (size_t i = 0; i < r->steps.count && status == TUTTI_OK; i++) {
        const step *s = &r->steps.at[i];
        tutti_ring_entry entry = s->entry;

        entry.dst = moved(r, ranges, s->dst_range, entry.dst);
        entry.src = moved(r, ranges, s->src_range, entry.src);
        status = tutti_submit(s->thread, &entry);
    }
    return status;
}

static tutti_status submit_as_batch(const recording *r, const tutti_ranges *ranges)
{
    if (tutti_batch_is_open())
        return submit_steps(r, ranges);

    (void)tutti_batch_start(NULL);
    const tutti_status status = submit_steps(r, ranges), closed = tutti_batch_close();
    return closed == TUTTI_OK ? status : closed;
}

tutti_status tutti_task_cache_execute(const char *tag, const tutti_ranges *ranges)
{
    tutti_status status = expect(HIT, tag);
    if (status != TUTTI_OK)
        return status;

    recording *r = find(tag);
    if (!r)
        return tutti_fail(HCCL_E_NOT_FOUND,
                          "\"%.200s\" has been cleared since its Lookup; look it up again", tag);
    status = check_ranges(r, ranges);
    if (status == TUTTI_OK) {
        caller.phase = IDLE;
        status = submit_as_batch(r, ranges);
    }
    release(r);
    return status;
}
