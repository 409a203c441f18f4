/* The entry points of <tutti/mc2.h>. */
#include "api/hccl_check.h"
#include "mc2/context.h"

#include <string.h>

enum { FAILED = -1 };

/* NULL, with a message, if it is none. */
static tutti_mc2_context *hold(const void *opResCtx)
{
    tutti_mc2_context *context = NULL;
    const tutti_status status =
        opResCtx ? tutti_mc2_context_hold(opResCtx, &context) : tutti_fail_null("context");

    return status == TUTTI_OK ? context : NULL;
}

static int32_t release(tutti_mc2_context *context, tutti_status status)
{
    tutti_mc2_context_release(context);
    return status == TUTTI_OK ? 0 : FAILED;
}

int32_t tutti_mc2_use_entry(void *context, uint64_t offset)
{
    tutti_mc2_context *c = hold(context);
    return c ? release(c, tutti_mc2_client_use_entry(c, offset)) : FAILED;
}

/* ---- Preparing ---- */

static tutti_mc2_handle prepare(void *context, const void *sendBuf, void *recvBuf,
                                tutti_mc2_order order)
{
    tutti_mc2_context *c = hold(context);
    int handle = FAILED;

    order.buffers[TUTTI_MC2_SENT] = (char *)sendBuf;
    order.buffers[TUTTI_MC2_RECEIVED] = recvBuf;
    if (c)
        release(c, tutti_mc2_client_prepare(c, &order, &handle));
    return (tutti_mc2_handle)handle;
}

tutti_mc2_handle tutti_mc2_prepare_all_reduce(void *context, const void *sendBuf, void *recvBuf,
                                              uint64_t count, HcclDataType dataType,
                                              HcclReduceOp op, uint32_t repeat)
{
    return prepare(
        context, sendBuf, recvBuf,
        (tutti_mc2_order){TUTTI_ALL_REDUCE, dataType, op, .count = count, .turns = repeat});
}

tutti_mc2_handle tutti_mc2_prepare_all_gather(void *context, const void *sendBuf, void *recvBuf,
                                              uint64_t sendCount, HcclDataType dataType,
                                              uint64_t stride, uint32_t repeat)
{
    return prepare(context, sendBuf, recvBuf,
                   (tutti_mc2_order){TUTTI_ALL_GATHER, dataType, .count = sendCount,
                                     .stride = stride, .turns = repeat});
}

tutti_mc2_handle tutti_mc2_prepare_reduce_scatter(void *context, const void *sendBuf, void *recvBuf,
                                                  uint64_t recvCount, HcclDataType dataType,
                                                  HcclReduceOp op, uint64_t stride, uint32_t repeat)
{
    return prepare(context, sendBuf, recvBuf,
                   (tutti_mc2_order){TUTTI_REDUCE_SCATTER, dataType, op, .count = recvCount,
                                     .stride = stride, .turns = repeat});
}

tutti_mc2_handle tutti_mc2_prepare_all_to_all(void *context, const void *sendBuf, void *recvBuf,
                                              uint64_t count, HcclDataType dataType,
                                              uint64_t stride, uint32_t repeat)
{
    return prepare(context, sendBuf, recvBuf,
                   (tutti_mc2_order){TUTTI_ALL_TO_ALL, dataType, .count = count, .stride = stride,
                                     .turns = repeat});
}

static tutti_status copy_shares(tutti_mc2_shares *shares, const uint64_t *counts,
                                const uint64_t *offsets, int ranks)
{
    if (!counts || !offsets)
        return tutti_fail_null(counts ? "an array of displacements" : "an array of counts");

    const tutti_status status = tutti_mc2_check_uneven_ranks(ranks);
    if (status == TUTTI_OK) {
        memcpy(shares->counts, counts, (size_t)ranks * sizeof *counts);
        memcpy(shares->offsets, offsets, (size_t)ranks * sizeof *offsets);
    }
    return status;
}

tutti_mc2_handle tutti_mc2_prepare_all_to_all_v(void *context, const void *sendBuf,
                                                const uint64_t *sendCounts, const uint64_t *sdispls,
                                                HcclDataType sendType, void *recvBuf,
                                                const uint64_t *recvCounts, const uint64_t *rdispls,
                                                HcclDataType recvType, uint32_t repeat)
{
    tutti_mc2_shares shares[2] = {0};
    tutti_mc2_context *c = hold(context);
    if (!c)
        return FAILED;

    tutti_status status = copy_shares(&shares[TUTTI_MC2_SENT], sendCounts, sdispls, c->size);
    if (status == TUTTI_OK)
        status = copy_shares(&shares[TUTTI_MC2_RECEIVED], recvCounts, rdispls, c->size);
    if (status == TUTTI_OK && sendType != recvType)
        status = tutti_fail(HCCL_E_PARA, "sendType is %d, but recvType is %d; pass the same type",
                            (int)sendType, (int)recvType);
    if (release(c, status) == FAILED)
        return FAILED;
    return prepare(
        context, sendBuf, recvBuf,
        (tutti_mc2_order){TUTTI_ALL_TO_ALL_V, sendType, .turns = repeat, .shares = shares});
}

/* ---- Running ---- */

int32_t tutti_mc2_commit(void *context, tutti_mc2_handle handle)
{
    tutti_mc2_context *c = hold(context);
    return c ? release(c, tutti_mc2_client_commit(c, handle, 1)) : FAILED;
}

int32_t tutti_mc2_commit_all(void *context, tutti_mc2_handle handle)
{
    tutti_mc2_context *c = hold(context);
    return c ? release(c, tutti_mc2_client_commit(c, handle, TUTTI_MC2_MOST_TURNS)) : FAILED;
}

int32_t tutti_mc2_wait(void *context, tutti_mc2_handle handle)
{
    tutti_mc2_context *c = hold(context);
    return c ? release(c, tutti_mc2_client_wait(c, handle)) : FAILED;
}

int32_t tutti_mc2_query(void *context, tutti_mc2_handle handle)
{
    tutti_mc2_context *c = hold(context);
    uint32_t finished = 0;

    if (!c || release(c, tutti_mc2_client_query(c, handle, &finished)) == FAILED)
        return FAILED;
    return (int32_t)finished;
}

int32_t tutti_mc2_finalize(void *context)
{
    tutti_mc2_context *c = hold(context);
    return c ? release(c, tutti_mc2_client_finalize(c)) : FAILED;
}

const char *tutti_mc2_last_algorithm(void *context)
{
    tutti_mc2_context *c = hold(context);
    if (!c)
        return "";

    const char *name = c->last_algorithm;
    tutti_mc2_context_release(c);
    return name;
}
