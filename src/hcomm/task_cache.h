/* task_cache.h - entries that are recorded once under a tag, and queued again with new addresses.
 *
 * Each device has its own tags. A thread of the system looks one up, and then either records from
 * start to end or executes, as the answer was.
 */
#ifndef TUTTI_HCOMM_TASK_CACHE_H
#define TUTTI_HCOMM_TASK_CACHE_H

#include "hcomm/entry.h"

#include <hcomm/hcomm_res_defs.h>

typedef struct tutti_ranges {
    void *const *starts;
    const uint64_t *bytes;
    uint64_t count;
} tutti_ranges;

/* Returns whether it is a hit. This drops a recording that the caller has not ended. */
bool tutti_task_cache_look_up(const char *tag);

tutti_status tutti_task_cache_start(const char *tag, const tutti_ranges *ranges);
tutti_status tutti_task_cache_end(const char *tag);
tutti_status tutti_task_cache_execute(const char *tag, const tutti_ranges *ranges);
void tutti_task_cache_clear(const char *tag);

/* Both do nothing unless the caller records. After the second, nothing of that is kept. */
void tutti_task_cache_note(ThreadHandle thread, const tutti_ring_entry *entry);
void tutti_task_cache_spoil(void);

/* Clears every tag that has entries for the thread. */
void tutti_task_cache_forget(ThreadHandle thread);

#endif
