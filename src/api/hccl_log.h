/* hccl_log.h - the lines that HCCL_ENTRY_LOG_ENABLE and HCCL_DEBUG_CONFIG ask for at a call. */
#ifndef TUTTI_API_HCCL_LOG_H
#define TUTTI_API_HCCL_LOG_H

#include "api/hccl_launch.h"

void tutti_log_collective(const tutti_target *target, const tutti_job *job);
void tutti_log_transfer(const tutti_target *target, const HcclSendRecvItem *item);

#endif
