/* offload.h - the executors of AICPU and the CCU, and the order in which those engines fall back.
 *
 * A family has executors for HOST and AIV. Each has a twin on the other engines, which is made when
 * it is first asked for and lasts as long as the process. Any thread may call these functions.
 */
#ifndef TUTTI_SELECT_OFFLOAD_H
#define TUTTI_SELECT_OFFLOAD_H

#include "engine/executor.h"

/* Replaces an executor by its twin, unless the mode is not one of those engines'. The CCU has one
 * data path, so there an algorithm has one twin. */
tutti_status tutti_offload(const tutti_executor **executor, tutti_mode mode);

/* Why an executor's engine does not take such a call, or NULL if it does. */
const char *tutti_offload_limit(const tutti_executor *executor, HcclDataType type,
                                HcclReduceOp reduction);

/* Replaces an executor by its first twin that takes the call: from CCU_MS to CCU_SCHED to AICPU. */
tutti_status tutti_offload_fall_back(const tutti_executor **executor, HcclDataType type,
                                     HcclReduceOp reduction);

/* The name of the twin that has this id, even if it has not been made yet, or NULL. */
const char *tutti_offload_name(const tutti_executor *executor, uint32_t id);

#endif
