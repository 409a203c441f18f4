/* hthread.h - an HCOMM thread: a stream, notifies, and a bounded ring of entries.
 *
 * An entry is first appended, and then launched with those that have gathered beside it. A launch
 * puts one task on the stream, which runs the ring that far. So entries keep their order with the
 * stream's other tasks.
 *
 * Any thread of the system may call these functions. None waits for a task, and each checks the
 * handle.
 */
#ifndef TUTTI_HCOMM_HTHREAD_H
#define TUTTI_HCOMM_HTHREAD_H

#include "hcomm/entry.h"
#include "stream/notify.h"

#include <hcomm/hcomm_res_defs.h>

/* One slot stays empty. */
enum { TUTTI_RING_DEPTH = 4096 };

typedef struct tutti_hthread_spec {
    tutti_engine *engine; /* it is held; NULL for a thread of no communicator */
    const tutti_kernels *kernels;
    void *stream; /* a handle; NULL to have one of its own */
    int device;
    bool on_aicpu;
    uint32_t notifies;
} tutti_hthread_spec;

tutti_status tutti_hthread_open(const tutti_hthread_spec *spec, ThreadHandle *handle);

/* Both discard the entries, none of which runs after the return. Renewing, for a communicator that
 * resumes, also clears the notifies. */
tutti_status tutti_hthread_close(ThreadHandle handle);
tutti_status tutti_hthread_renew(ThreadHandle handle, tutti_engine *engine);

typedef struct tutti_hthread_info {
    ThreadHandle handle; /* the original, if the user's is of a copy of the record */
    void *stream;        /* a handle */
    uint32_t notifies;
    bool owns_stream, on_aicpu, has_communicator;
} tutti_hthread_info;

tutti_status tutti_hthread_describe(ThreadHandle handle, tutti_hthread_info *info);

/* Gives it `count` notifies, unless it has more. */
tutti_status tutti_hthread_grow(ThreadHandle handle, uint32_t count);

/* The caller becomes a user of the notify. */
tutti_status tutti_hthread_notify(ThreadHandle handle, uint32_t index, tutti_notify **notify);

typedef struct tutti_receipt {
    ThreadHandle thread; /* the original */
    bool can_wait;       /* whether the launch may be put off */
} tutti_receipt;

/* Holds the entry's subject. HCCL_E_AGAIN, with no message, if a whole batch awaits its launch. */
tutti_status tutti_hthread_append(ThreadHandle handle, const tutti_ring_entry *entry,
                                  tutti_receipt *receipt);

/* HCCL_E_AGAIN, with no message, while the ring lacks room for all that has been appended. */
tutti_status tutti_hthread_launch(ThreadHandle handle);

/* Kernels take turns at a thread. HCCL_E_AGAIN, with no message, if it is another's turn. */
tutti_status tutti_hthread_claim(ThreadHandle handle);
void tutti_hthread_unclaim(ThreadHandle handle);

#endif
