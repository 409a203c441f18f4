/* local.h - the primitives that need no channel. Each queues one entry, as tutti_submit does. */
#ifndef TUTTI_HCOMM_LOCAL_H
#define TUTTI_HCOMM_LOCAL_H

#include "hcomm/submit.h"
#include "stream/notify.h"

/* Source and destination may overlap. */
tutti_status tutti_submit_copy(ThreadHandle thread, void *dst, const void *src, uint64_t bytes);

/* They are the same memory, or do not overlap. The type can be reduced. */
tutti_status tutti_submit_reduce(ThreadHandle thread, void *dst, const void *src, uint64_t bytes,
                                 HcclDataType type, HcclReduceOp reduction);

tutti_status tutti_submit_record(ThreadHandle thread, tutti_notify *notify);

/* The number is for the message of a timeout: the notify's index in the thread, or its ACL id. */
typedef struct tutti_notify_name {
    uint32_t number;
    bool is_id;
} tutti_notify_name;

tutti_status tutti_submit_wait(ThreadHandle thread, tutti_notify *notify, tutti_notify_name name,
                               uint32_t seconds);

#endif
