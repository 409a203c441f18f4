/* hccl_check.h - arguments that many HCCL calls take. Each function reports what it refuses. */
#ifndef TUTTI_API_HCCL_CHECK_H
#define TUTTI_API_HCCL_CHECK_H

#include "comm/check.h"
#include "comm/comm.h"

/* `name` is the argument's. */
tutti_status tutti_check_rank(const tutti_comm *comm, const char *name, uint32_t rank);

#endif
