/* hccl_state.h - destruction, with the callbacks that the program has registered. */
#ifndef TUTTI_API_HCCL_STATE_H
#define TUTTI_API_HCCL_STATE_H

#include "base/error.h"

tutti_status tutti_state_destroy(HcclComm comm);

#endif
