// step.h - what a rank does, be it a thread or a process.
#ifndef STEP_H
#define STEP_H

#include "acl/acl.h"
#include "hccl/hccl.h"

// Ends the process with a message, unless the status of an ACL or HCCL call is success.
void Check(int status);

// Joins a communicator on the given device, sums a vector over its ranks, and prints the result.
void RunRank(uint32_t rank, uint32_t ranks, int32_t device, const HcclRootInfo *rootInfo);

#endif
