/* The host's part in MC2: arguments, contexts, and the launch of a CCU server. */
#include "api/hccl_check.h"
#include "api/hccl_launch.h"
#include "mc2/context.h"

#include <string.h>

/* ---- One operator's arguments. Types and count are checked, but no context depends on them ----
 */

typedef struct arguments {
    tutti_pooled pooled;
    int engine;
    char config[TUTTI_MC2_NAME_BYTES];
} arguments;

static tutti_pool all_arguments = TUTTI_POOL(arguments, "sets of MC2 arguments", NULL);

static tutti_status fail_stale(const void *opArgs)
{
    return tutti_fail(HCCL_E_PARA,
                      "opArgs %p has been freed, or never was allocated; pass one from "
                      "HcclKfcAllocOpArgs",
                      opArgs);
}

static tutti_status find_arguments(const void *opArgs, arguments **found)
{
    if (!opArgs)
        return tutti_fail_null("opArgs");
    *found = tutti_pool_find(&all_arguments, opArgs);
    return *found ? TUTTI_OK : fail_stale(opArgs);
}

HcclResult HcclKfcAllocOpArgs(void **opArgs)
{
    if (!opArgs)
        return tutti_fail_null("opArgs");
    arguments *a = tutti_pool_take(&all_arguments);
    if (!a)
        return HCCL_E_OOM;

    a->engine = TUTTI_MC2_AICPU;
    *a->config = '\0';
    *opArgs = tutti_pool_publish(&a->pooled);
    return HCCL_SUCCESS;
}

HcclResult HcclKfcFreeOpArgs(void *opArgs)
{
    arguments *a;
    const tutti_status status = find_arguments(opArgs, &a);
    if (status != TUTTI_OK)
        return status;

    if (!tutti_pool_revoke(&a->pooled, opArgs))
        return fail_stale(opArgs);
    tutti_pool_give_back(&all_arguments, &a->pooled);
    return HCCL_SUCCESS;
}

HcclResult HcclKfcOpArgsSetSrcDataType(void *opArgs, uint8_t srcDataType)
{
    arguments *a;
    const tutti_type *type;
    const tutti_status status = find_arguments(opArgs, &a);

    return status == TUTTI_OK ? tutti_check_type((HcclDataType)srcDataType, &type) : status;
}

HcclResult HcclKfcOpArgsSetDstDataType(void *opArgs, uint8_t dstDataType)
{
    return HcclKfcOpArgsSetSrcDataType(opArgs, dstDataType);
}

HcclResult HcclKfcOpArgsSetReduceType(void *opArgs, uint32_t reduceType)
{
    arguments *a;
    const tutti_status status = find_arguments(opArgs, &a);
    if (status != TUTTI_OK)
        return status;
    return tutti_check_reduction(tutti_type_of(HCCL_DATA_TYPE_FP32), (HcclReduceOp)reduceType);
}

HcclResult HcclKfcOpArgsSetCount(void *opArgs, uint64_t count)
{
    arguments *a;
    const tutti_status status = find_arguments(opArgs, &a);

    return status == TUTTI_OK ? tutti_check_count(count) : status;
}

HcclResult HcclKfcOpArgsSetAlgConfig(void *opArgs, char *algConfig)
{
    arguments *a;
    const tutti_status status =
        algConfig ? find_arguments(opArgs, &a) : tutti_fail_null("algConfig");
    if (status != TUTTI_OK)
        return status;

    const size_t length = strnlen(algConfig, sizeof a->config);
    if (length == sizeof a->config)
        return tutti_fail(HCCL_E_PARA, "algConfig has more than %zu characters; name one algorithm",
                          sizeof a->config - 1);
    memcpy(a->config, algConfig, length + 1);
    return HCCL_SUCCESS;
}

HcclResult HcclKfcOpArgsSetCommEngine(void *opArgs, uint8_t commEngine)
{
    arguments *a;
    const tutti_status status = find_arguments(opArgs, &a);
    if (status != TUTTI_OK)
        return status;

    if (commEngine != COMM_ENGINE_AICPU && commEngine != COMM_ENGINE_AIV)
        return tutti_fail(HCCL_E_NOT_SUPPORT,
                          "commEngine is %d; pass COMM_ENGINE_AICPU or COMM_ENGINE_AIV, or ask for "
                          "the CCU in a tiling",
                          commEngine);
    a->engine = commEngine == COMM_ENGINE_AIV ? TUTTI_MC2_AIV : TUTTI_MC2_AICPU;
    return HCCL_SUCCESS;
}

/* ---- Contexts ---- */

HcclResult HcclCreateOpResCtx(HcclComm comm, uint8_t opType, void *opArgs, void **opResCtx)
{
    tutti_mc2_menu menu;
    tutti_comm *c;
    arguments *a;

    if (!comm || !opResCtx)
        return tutti_fail_null(comm ? "opResCtx" : "comm");
    tutti_status status = find_arguments(opArgs, &a);
    if (status == TUTTI_OK)
        status = tutti_mc2_menu_of_arguments(opType, a->config, a->engine, &menu);
    if (status == TUTTI_OK)
        status = tutti_comm_lock(comm, &c);
    if (status != TUTTI_OK)
        return status;

    status = tutti_comm_status(c);
    if (status == TUTTI_OK)
        status = tutti_mc2_context_get(c, &menu, opResCtx);
    tutti_comm_unlock(c);
    return status;
}

/* The stream is only checked, as the context is ready when this returns. */
HcclResult HcclAllocComResourceByTiling(HcclComm comm, void *stream, void *mc2Tiling,
                                        void **opResCtx)
{
    tutti_mc2_menu menu;
    tutti_target target;

    if (!comm || !stream)
        return tutti_fail_null(comm ? "stream" : "comm");
    if (!mc2Tiling || !opResCtx)
        return tutti_fail_null(mc2Tiling ? "opResCtx" : "mc2Tiling");
    tutti_status status = tutti_mc2_menu_of_tiling(mc2Tiling, &menu);
    if (status == TUTTI_OK)
        status = tutti_target_open(&target, comm, stream);
    if (status != TUTTI_OK)
        return status;
    return tutti_target_close(&target, tutti_mc2_context_get(target.comm, &menu, opResCtx));
}

HcclResult HcclAllocComResourceByTilingA5Mc2(HcclComm comm, void *stream, void *mc2Tiling,
                                             void **opResCtx)
{
    return HcclAllocComResourceByTiling(comm, stream, mc2Tiling, opResCtx);
}

static tutti_status launch(HcclComm comm, const void *opResCtx)
{
    tutti_mc2_context *context;

    if (!comm || !opResCtx)
        return tutti_fail_null(comm ? "opResCtx" : "comm");
    tutti_status status = tutti_mc2_context_hold(opResCtx, &context);
    if (status != TUTTI_OK)
        return status;

    if (context->comm == comm)
        status = tutti_mc2_server_launch(context);
    else
        status = tutti_fail(HCCL_E_PARA, "the context belongs to another communicator; pass the "
                                         "one that it was made on");
    tutti_mc2_context_release(context);
    return status;
}

CcuResult CcuKernelLaunch(HcclComm comm, void *opResCtx)
{
    switch (launch(comm, opResCtx)) {
    case TUTTI_OK:
        return CCU_SUCCESS;
    case HCCL_E_PTR:
        return CCU_E_PTR;
    case HCCL_E_PARA:
        return CCU_E_PARA;
    default:
        return CCU_E_RUNTIME; /* the communicator has stopped */
    }
}
