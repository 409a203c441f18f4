/* hccl_group.h - what a thread has put off until its outermost HcclGroupEnd. */
#ifndef TUTTI_API_HCCL_GROUP_H
#define TUTTI_API_HCCL_GROUP_H

#include "api/hccl_launch.h"
#include "comm/join.h"
#include "stream/recipe.h"

bool tutti_group_is_open(void);

/* Takes a task over, as tutti_stream_submit does. */
tutti_status tutti_group_add_task(const tutti_target *target, const tutti_task_kind *kind,
                                  const void *task, size_t bytes);

/* The same for a stream that is capturing, as tutti_capture_add does. */
tutti_status tutti_group_capture(const tutti_target *target, tutti_task_recipe recipe);

/* A send to the caller's own rank, or a receive from it. Such a pair is a copy. */
tutti_status tutti_group_add_own_item(const tutti_target *target, const HcclSendRecvItem *item);

/* Makes sure that the next tutti_group_add_joining cannot fail. */
tutti_status tutti_group_expect_joining(void);
void tutti_group_add_joining(tutti_joining *joining, HcclComm *handle);

tutti_status tutti_group_add_destruction(HcclComm handle);

#endif
