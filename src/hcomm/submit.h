/* submit.h - how a call of the data plane reaches an HCOMM thread.
 *
 * Batch mode and the timeouts belong to the calling thread of the system.
 */
#ifndef TUTTI_HCOMM_SUBMIT_H
#define TUTTI_HCOMM_SUBMIT_H

#include "hcomm/entry.h"

#include <hcomm/hcomm_res_defs.h>

/* Checks the user's handle, and queues a copy of the entry, which holds the subject for itself. It
 * waits while the ring is full, so the caller holds no lock. */
tutti_status tutti_submit(ThreadHandle thread, const tutti_ring_entry *entry);

/* Only checks the handle, for a call that queues nothing. */
tutti_status tutti_submit_nothing(ThreadHandle thread);

/* Waits for all that is queued on the thread, and takes its failure. */
tutti_status tutti_submit_and_join(ThreadHandle thread, tutti_time timeout);

/* The tag may be NULL. */
tutti_status tutti_batch_start(const char *tag);
tutti_status tutti_batch_end(const char *tag);
bool tutti_batch_is_open(void);

/* Ends the batch, if there is one, whatever its tag. */
tutti_status tutti_batch_close(void);

/* In seconds; 0 is no limit. The first is for the waits WithDefaultTimeout. */
uint32_t tutti_notify_timeout(void);
void tutti_set_notify_timeout(uint32_t seconds);
void tutti_set_queue_timeout(uint32_t seconds);
void tutti_reset_timeouts(void);

#endif
