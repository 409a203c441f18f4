/* The collectives whose blocks each have their own count. */
#include "api/hccl_check.h"
#include "api/hccl_collective.h"
#include "api/hccl_pedantic.h"

#include <hccl/hccl.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The blocks of one buffer, as the caller describes them. */
typedef struct layout {
    const char *counts_name, *displacements_name;
    const void *counts;
    const void *displacements; /* with no name, the blocks lie side by side */
    HcclDataType type;
    size_t first, stride; /* in `counts` */
} layout;

/* Keeps every sum and product of offsets far from overflowing. */
#define MOST_DISPLACEMENT (UINT64_C(1) << 56)

static uint64_t entry_of(const void *array, size_t index)
{
    uint64_t value;
    memcpy(&value, (const char *)array + index * sizeof value, sizeof value);
    return value;
}

/* Reads blocks in elements, and finds the bytes up to the end of the last. */
static tutti_status read_layout(const layout *l, int size, tutti_block *blocks, size_t *bytes)
{
    const tutti_type *type;
    uint64_t end = 0;

    if (!l->counts || (l->displacements_name && !l->displacements))
        return tutti_fail_null(l->counts ? l->displacements_name : l->counts_name);
    tutti_status status = tutti_check_type(l->type, &type);
    for (size_t i = 0; status == TUTTI_OK && i < (size_t)size; i++) {
        const uint64_t count = entry_of(l->counts, l->first + i * l->stride);
        const uint64_t offset = l->displacements_name ? entry_of(l->displacements, i) : end;

        blocks[i] = (tutti_block){count, count ? offset : 0};
        status = tutti_check_count(count);
        if (status == TUTTI_OK && blocks[i].offset > MOST_DISPLACEMENT)
            return tutti_fail(HCCL_E_PARA,
                              "%s[%zu] is %" PRIu64
                              ", which lies beyond all memory; the array must "
                              "hold uint64_t, and no negative number",
                              l->displacements_name, i, offset);
        end = TUTTI_MAX(end, blocks[i].offset + count);
    }
    if (status == TUTTI_OK)
        *bytes = end * type->bytes;
    return status;
}

static uint64_t longest_of(const tutti_block *blocks, int count)
{
    uint64_t longest = 0;

    for (int i = 0; i < count; i++)
        longest = TUTTI_MAX(longest, blocks[i].count);
    return longest;
}

/* ---- AllGatherV and ReduceScatterV ---- */

static tutti_status measure_shares(const tutti_comm *comm, tutti_call *call, const layout *all,
                                   uint64_t own_count)
{
    const bool gathers = call->op == TUTTI_ALL_GATHER_V;
    size_t *all_bytes = gathers ? &call->output_bytes : &call->input_bytes;
    size_t *own_bytes = gathers ? &call->input_bytes : &call->output_bytes;

    const tutti_status status = read_layout(all, comm->size, call->blocks, all_bytes);
    if (status != TUTTI_OK)
        return status;
    if (own_count != call->blocks[comm->rank].count)
        return tutti_fail(HCCL_E_PARA,
                          "%s is %" PRIu64 ", but %s[%d] is %" PRIu64 "; make them equal",
                          gathers ? "sendCount" : "recvCount", own_count, all->counts_name,
                          comm->rank, call->blocks[comm->rank].count);

    const tutti_type *type = tutti_type_of(call->type);
    *own_bytes = own_count * type->bytes;
    call->count = longest_of(call->blocks, comm->size);
    return gathers ? TUTTI_OK : tutti_check_reduction(type, call->reduction);
}

static HcclResult share_out(tutti_call *call, const layout *all, uint64_t own_count, HcclComm comm,
                            aclrtStream stream)
{
    tutti_target target;
    tutti_status status = tutti_target_open(&target, comm, stream);
    if (status != TUTTI_OK)
        return status;

    call->blocks = calloc((size_t)target.comm->size, sizeof *call->blocks);
    status = call->blocks ? measure_shares(target.comm, call, all, own_count)
                          : tutti_fail_memory("the counts of a call");
    if (status == TUTTI_OK && call->count)
        return tutti_target_close(&target, tutti_launch_call(&target, call));
    if (status == TUTTI_OK)
        status = tutti_count_empty_call(&target, call->op);
    free(call->blocks);
    return tutti_target_close(&target, status);
}

HcclResult HcclAllGatherV(void *sendBuf, uint64_t sendCount, void *recvBuf, const void *recvCounts,
                          const void *recvDispls, HcclDataType dataType, HcclComm comm,
                          aclrtStream stream)
{
    const layout all = {"recvCounts", "recvDispls", recvCounts, recvDispls, dataType, .stride = 1};
    tutti_call call = {TUTTI_ALL_GATHER_V, dataType, .input = sendBuf, .output = recvBuf};

    return share_out(&call, &all, sendCount, comm, stream);
}

HcclResult HcclReduceScatterV(void *sendBuf, const void *sendCounts, const void *sendDispls,
                              void *recvBuf, uint64_t recvCount, HcclDataType dataType,
                              HcclReduceOp op, HcclComm comm, aclrtStream stream)
{
    const layout all = {"sendCounts", "sendDispls", sendCounts, sendDispls, dataType, .stride = 1};
    tutti_call call = {TUTTI_REDUCE_SCATTER_V, dataType, op, .input = sendBuf, .output = recvBuf};

    return share_out(&call, &all, recvCount, comm, stream);
}

/* ---- AlltoAllV and AlltoAllVC, which move bytes, as their two types may differ ---- */

static tutti_status read_in_bytes(const layout *l, int size, tutti_block *blocks, size_t *bytes)
{
    const tutti_status status = read_layout(l, size, blocks, bytes);

    for (int i = 0; status == TUTTI_OK && i < size; i++) {
        blocks[i].count *= tutti_type_of(l->type)->bytes;
        blocks[i].offset *= tutti_type_of(l->type)->bytes;
    }
    return status == TUTTI_OK ? tutti_pedantic_check_type(l->type) : status;
}

static tutti_status measure_pairs(const tutti_comm *comm, tutti_call *call, const layout *sent,
                                  const layout *received)
{
    const tutti_block *outgoing = call->blocks, *incoming = call->blocks + comm->size;

    tutti_status status = read_in_bytes(sent, comm->size, call->blocks, &call->input_bytes);
    if (status == TUTTI_OK)
        status =
            read_in_bytes(received, comm->size, call->blocks + comm->size, &call->output_bytes);
    if (status != TUTTI_OK)
        return status;
    if (outgoing[comm->rank].count != incoming[comm->rank].count)
        return tutti_fail(HCCL_E_PARA,
                          "rank %d sends itself %" PRIu64 " bytes, but receives %" PRIu64
                          "; make its own count and type agree on both sides",
                          comm->rank, outgoing[comm->rank].count, incoming[comm->rank].count);
    call->count = longest_of(call->blocks, 2 * comm->size);
    return TUTTI_OK;
}

static HcclResult exchange(tutti_call *call, layout *sent, layout *received, HcclComm comm,
                           aclrtStream stream)
{
    tutti_target target;
    tutti_status status = tutti_target_open(&target, comm, stream);
    if (status != TUTTI_OK)
        return status;

    const size_t rank = (size_t)target.comm->rank, size = (size_t)target.comm->size;
    if (call->op == TUTTI_ALL_TO_ALL_VC) { /* the rank's row, and its column */
        sent->first = rank * size;
        received->first = rank;
        received->stride = size;
    }
    call->blocks = calloc(2 * size, sizeof *call->blocks);
    status = call->blocks ? measure_pairs(target.comm, call, sent, received)
                          : tutti_fail_memory("the counts of a call");
    if (status == TUTTI_OK)
        status = tutti_launch_call(&target, call);
    else
        free(call->blocks);
    return tutti_target_close(&target, status);
}

HcclResult HcclAlltoAllV(const void *sendBuf, const void *sendCounts, const void *sdispls,
                         HcclDataType sendType, const void *recvBuf, const void *recvCounts,
                         const void *rdispls, HcclDataType recvType, HcclComm comm,
                         aclrtStream stream)
{
    layout sent = {"sendCounts", "sdispls", sendCounts, sdispls, sendType, .stride = 1};
    layout received = {"recvCounts", "rdispls", recvCounts, rdispls, recvType, .stride = 1};
    tutti_call call = {TUTTI_ALL_TO_ALL_V, HCCL_DATA_TYPE_UINT8, .input = sendBuf,
                       .output = (void *)recvBuf};

    return exchange(&call, &sent, &received, comm, stream);
}

HcclResult HcclAlltoAllVC(const void *sendBuf, const void *sendCountMatrix, HcclDataType sendType,
                          const void *recvBuf, HcclDataType recvType, HcclComm comm,
                          aclrtStream stream)
{
    layout sent = {"sendCountMatrix", .counts = sendCountMatrix, .type = sendType, .stride = 1};
    layout received = {"sendCountMatrix", .counts = sendCountMatrix, .type = recvType};
    tutti_call call = {TUTTI_ALL_TO_ALL_VC, HCCL_DATA_TYPE_UINT8, .input = sendBuf,
                       .output = (void *)recvBuf};

    return exchange(&call, &sent, &received, comm, stream);
}
