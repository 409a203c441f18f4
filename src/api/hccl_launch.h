/* hccl_launch.h - how an operator's tasks reach a stream: at once, or at the end of a group. */
#ifndef TUTTI_API_HCCL_LAUNCH_H
#define TUTTI_API_HCCL_LAUNCH_H

#include "comm/comm.h"

typedef struct tutti_target {
    tutti_comm *comm;
    tutti_stream *stream;
    bool is_blocking; /* the caller gave no stream */
    bool on_aicpu;    /* set this to have the AICPU thread run the task */
} tutti_target;

/* Finds the stream, and locks a communicator that has not stopped. */
tutti_status tutti_target_open(tutti_target *target, HcclComm comm, aclrtStream stream);

/* Whether a task that was submitted now would start at once. */
bool tutti_target_is_idle(const tutti_target *target);

/* Takes a task over, as tutti_stream_submit does. */
tutti_status tutti_target_submit(const tutti_target *target, const tutti_task_kind *kind,
                                 const void *task, size_t bytes);

/* Unlocks; then, if all went well and the call is a blocking one, waits for it. */
tutti_status tutti_target_close(const tutti_target *target, tutti_status status);

#endif
