/* Send, Recv and BatchSendRecv. */
#include "api/hccl_capture.h"
#include "api/hccl_check.h"
#include "api/hccl_group.h"
#include "api/hccl_log.h"
#include "api/hccl_pedantic.h"
#include "engine/transfer.h"

#include <hccl/hccl.h>

#include <inttypes.h>
#include <stdlib.h>

/* What the arguments of one item are called. */
typedef struct names {
    const char *buffer, *peer;
} names;

static tutti_status check(const tutti_comm *comm, const HcclSendRecvItem *item, names called)
{
    const tutti_type *type;

    if (item->sendRecvType != HCCL_SEND && item->sendRecvType != HCCL_RECV)
        return tutti_fail(HCCL_E_PARA, "sendRecvType is %d; give it HCCL_SEND or HCCL_RECV",
                          (int)item->sendRecvType);
    tutti_status status = tutti_check_buffer(called.buffer, item->buf, 1);
    if (status == TUTTI_OK)
        status = tutti_check_count(item->count);
    if (status == TUTTI_OK)
        status = tutti_check_rank(comm, called.peer, item->remoteRank);
    if (status == TUTTI_OK)
        status = tutti_check_type(item->dataType, &type);
    if (status == TUTTI_OK)
        status = tutti_check_buffer(called.buffer, item->buf, item->count * type->bytes);
    if (status != TUTTI_OK || !comm->is_scrutinized)
        return status;

    status = tutti_pedantic_check_type(item->dataType);
    if (status == TUTTI_OK)
        status = tutti_pedantic_check_memory(called.buffer, item->buf, item->count * type->bytes);
    return status;
}

static tutti_status submit(const tutti_target *target, const HcclSendRecvItem *item)
{
    if (target->comm->is_scrutinized)
        tutti_log_transfer(target, item);
    if (item->remoteRank == (uint32_t)target->comm->rank && tutti_group_is_open())
        return tutti_group_add_own_item(target, item);
    if (item->remoteRank == (uint32_t)target->comm->rank)
        return tutti_fail(
            HCCL_E_NOT_SUPPORT,
            "rank %u cannot be its own peer, as nothing could run the other half; put "
            "both between HcclGroupStart and HcclGroupEnd",
            item->remoteRank);

    tutti_transfer task = {.sends = item->sendRecvType == HCCL_SEND,
                           .peer = (int)item->remoteRank,
                           .data = item->buf,
                           .count = item->count,
                           .type = item->dataType};
    if (tutti_stream_is_capturing(target->stream))
        return tutti_capture_transfer(target, &task);
    tutti_transfer_issue(target->comm->engine, &task);
    return tutti_target_submit(target, &tutti_transfer_kind, &task, sizeof task);
}

/* A transfer has no schedule to compile, so the CCU's modes leave it to AICPU. */
static tutti_status open_target(tutti_target *target, HcclComm comm, aclrtStream stream)
{
    const tutti_status status = tutti_target_open(target, comm, stream);

    target->on_aicpu = status == TUTTI_OK && tutti_is_offload(target->comm->selector.mode);
    return status;
}

static const char *executor_for(const tutti_target *target, const HcclSendRecvItem *item)
{
    if (item->sendRecvType == HCCL_SEND)
        return target->on_aicpu ? "AicpuSend" : "HostSend";
    return target->on_aicpu ? "AicpuRecv" : "HostRecv";
}

static HcclResult transfer(const HcclSendRecvItem *item, names called, HcclComm comm,
                           aclrtStream stream)
{
    if (item->count == 0)
        return HCCL_SUCCESS;

    tutti_target target;
    tutti_status status = open_target(&target, comm, stream);
    if (status != TUTTI_OK)
        return status;
    status = check(target.comm, item, called);
    if (status == TUTTI_OK)
        status = submit(&target, item);
    if (status == TUTTI_OK)
        target.comm->last_algorithm = executor_for(&target, item);
    return tutti_target_close(&target, status);
}

HcclResult HcclSend(void *sendBuf, uint64_t count, HcclDataType dataType, uint32_t destRank,
                    HcclComm comm, aclrtStream stream)
{
    const HcclSendRecvItem item = {HCCL_SEND, sendBuf, count, dataType, destRank};
    return transfer(&item, (names){"sendBuf", "destRank"}, comm, stream);
}

HcclResult HcclRecv(void *recvBuf, uint64_t count, HcclDataType dataType, uint32_t srcRank,
                    HcclComm comm, aclrtStream stream)
{
    const HcclSendRecvItem item = {HCCL_RECV, recvBuf, count, dataType, srcRank};
    return transfer(&item, (names){"recvBuf", "srcRank"}, comm, stream);
}

/* ---- Batches ---- */

typedef TUTTI_ARRAY(const HcclSendRecvItem *) item_list;

/* The order in which items pair up. Sorting the two sides alike keeps the pairs of lists that were
 * written in step, and also allows unequal items in any order. */
static int by_pairing(const void *left, const void *right)
{
    const HcclSendRecvItem *a = *(const HcclSendRecvItem *const *)left;
    const HcclSendRecvItem *b = *(const HcclSendRecvItem *const *)right;

    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    if (a->dataType != b->dataType)
        return a->dataType < b->dataType ? -1 : 1;
    return (a > b) - (a < b);
}

static tutti_status list_items(const tutti_comm *comm, const HcclSendRecvItem *items,
                               uint32_t count, item_list *list)
{
    for (uint32_t i = 0; i < count; i++) {
        if (items[i].count == 0)
            continue;
        const tutti_status status = check(comm, &items[i], (names){"buf", "remoteRank"});
        if (status != TUTTI_OK)
            return tutti_fail_quietly(status, "item %u of the batch: %s", i, tutti_error_message());
        if (!tutti_array_push(list, &items[i]))
            return tutti_fail_memory("the items of a batch");
    }
    if (list->count)
        qsort((void *)list->at, list->count, sizeof(const HcclSendRecvItem *), by_pairing);
    return TUTTI_OK;
}

/* The list is sorted, so the items of one count and type are neighbours. */
static tutti_status check_own_items(const tutti_comm *comm, const item_list *list)
{
    int64_t surplus = 0;

    for (size_t i = 0; i < list->count; i++) {
        const HcclSendRecvItem *item = list->at[i];
        const bool is_last_of_kind = i + 1 == list->count ||
                                     list->at[i + 1]->count != item->count ||
                                     list->at[i + 1]->dataType != item->dataType;

        if (item->remoteRank == (uint32_t)comm->rank)
            surplus += item->sendRecvType == HCCL_SEND ? 1 : -1;
        if (is_last_of_kind && surplus)
            return tutti_fail(HCCL_E_PARA,
                              "rank %d is its own peer for %" PRIu64
                              " elements, but the batch lacks "
                              "the other half; add it, with the same count and type",
                              comm->rank, item->count);
    }
    return TUTTI_OK;
}

static tutti_status submit_batch(const tutti_target *target, const HcclSendRecvItem *items,
                                 uint32_t count)
{
    item_list list = {0};
    tutti_status status =
        items ? list_items(target->comm, items, count, &list) : tutti_fail_null("sendRecvInfo");

    if (status == TUTTI_OK)
        status = check_own_items(target->comm, &list);
    for (size_t i = 0; status == TUTTI_OK && i < list.count; i++)
        status = submit(target, list.at[i]);
    if (status == TUTTI_OK)
        target->comm->last_algorithm =
            target->on_aicpu ? "AicpuBatchSendRecv" : "HostBatchSendRecv";
    free((void *)list.at);
    return status;
}

HcclResult HcclBatchSendRecv(HcclSendRecvItem *sendRecvInfo, uint32_t itemNum, HcclComm comm,
                             aclrtStream stream)
{
    if (itemNum == 0)
        return HCCL_SUCCESS;

    tutti_target target;
    tutti_status status = open_target(&target, comm, stream);
    if (status != TUTTI_OK)
        return status;

    HcclGroupStart();
    status = tutti_target_close(&target, submit_batch(&target, sendRecvInfo, itemNum));
    const tutti_status launched = HcclGroupEnd();
    return status == TUTTI_OK ? launched : status;
}
