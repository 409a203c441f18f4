/* hccl_capture.h - operators as nodes of a graph, for a target whose stream is capturing.
 *
 * A node keeps the call, not its job. Each replay selects and takes its place in line as a new call
 * does, so a graph outlasts HcclCommResume, and its peers need not use one.
 */
#ifndef TUTTI_API_HCCL_CAPTURE_H
#define TUTTI_API_HCCL_CAPTURE_H

#include "api/hccl_launch.h"
#include "engine/transfer.h"

/* The blocks are no longer the caller's. */
tutti_status tutti_capture_call(const tutti_target *target, const tutti_call *call);
tutti_status tutti_capture_empty_call(const tutti_target *target, tutti_operator op);

/* For a task that has not been issued. */
tutti_status tutti_capture_transfer(const tutti_target *target, const tutti_transfer *task);

#endif
