/* hccl_collective.h - the end of every collective call, once its sizes are known. */
#ifndef TUTTI_API_HCCL_COLLECTIVE_H
#define TUTTI_API_HCCL_COLLECTIVE_H

#include "api/hccl_launch.h"

/* Checks the buffers and launches the call. The blocks are no longer the caller's. */
tutti_status tutti_launch_call(const tutti_target *target, const tutti_call *call);

/* A call with no elements does nothing but take its number, so that a rank which has some is told
 * of the mismatch. The target may lack a stream. */
tutti_status tutti_count_empty_call(const tutti_target *target, tutti_operator op);

#endif
