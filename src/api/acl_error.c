#include "api/acl_error.h"

#include "stream/callback.h"
#include "stream/event.h"

static _Thread_local aclError latest;

void tutti_acl_keep_code(aclError code)
{
    latest = code;
}

static aclError translate(tutti_status failure)
{
    switch (failure) {
    case HCCL_E_PARA:
    case HCCL_E_PTR:
        return ACL_ERROR_RT_PARAM_INVALID;
    case HCCL_E_MEMORY:
    case HCCL_E_OOM:
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    case HCCL_E_NOT_SUPPORT:
        return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
    case HCCL_E_UNAVAIL:
    case HCCL_E_SYSCALL:
        return ACL_ERROR_RT_RESOURCE_ALLOC_FAIL;
    case HCCL_E_TIMEOUT:
        return ACL_ERROR_RT_TASK_TIMEOUT;
    case HCCL_E_TCP_CONNECT:
    case HCCL_E_TCP_TRANSFER:
    case HCCL_E_ROCE_CONNECT:
    case HCCL_E_ROCE_TRANSFER:
    case HCCL_E_NETWORK:
        return ACL_ERROR_RT_LINK_ERROR;
    case HCCL_E_REMOTE:
        return ACL_ERROR_RT_SUSPECT_REMOTE_ERROR;
    case HCCL_E_OPRETRY_FAIL:
        return ACL_ERROR_RT_COMM_OP_RETRY_FAIL;
    case TUTTI_EVENT_TIMED_OUT:
        return ACL_ERROR_RT_WAIT_TIMEOUT;
    case TUTTI_EVENT_DISCARDED:
        return ACL_ERROR_RT_STREAM_ABORT;
    case TUTTI_NO_SUBSCRIBER:
        return ACL_ERROR_RT_STREAM_NO_CB_REG;
    case TUTTI_CAPTURE_WAS_SPOILT:
        return ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED;
    default:
        return ACL_ERROR_RT_INTERNAL_ERROR;
    }
}

aclError tutti_acl_result(tutti_status status)
{
    if (status == TUTTI_OK)
        return ACL_SUCCESS;
    latest = translate(status);
    return latest;
}

const char *aclGetRecentErrMsg(void)
{
    return tutti_error_message();
}

aclError aclrtPeekAtLastError(aclrtLastErrLevel level)
{
    if (level != ACL_RT_THREAD_LEVEL)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "there is no error level %d; pass ACL_RT_THREAD_LEVEL", (int)level);
    return latest;
}

aclError aclrtGetLastError(aclrtLastErrLevel level)
{
    const aclError code = aclrtPeekAtLastError(level);
    latest = ACL_SUCCESS;
    return code;
}
