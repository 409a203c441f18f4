/* Launching a program's own AICPU kernel. */
#include "api/hccl_check.h"
#include "api/hccl_group.h"
#include "api/hcomm_tenancy.h"
#include "base/module.h"
#include "hcomm/hthread.h"
#include "hcomm/launch.h"
#include "hcomm/threads.h"

static tutti_status check_headers(const HcclOpDesc *op, const HcclKernelLaunchCfg *config)
{
    if (!op || !config)
        return tutti_fail_null(op ? "kernelLaunchCfg" : "opInfo");
    if (op->header.magicWord != HCCL_OPDESC_MAGIC_WORD)
        return tutti_fail(HCCL_E_PARA, "opInfo is not initialized; call HcclOpDescInit");
    if (config->header.magicWord != HCCL_KERNEL_LAUNCH_CFG_MAGIC_WORD)
        return tutti_fail(HCCL_E_PARA,
                          "kernelLaunchCfg is not initialized; call HcclKernelLaunchCfgInit");
    return TUTTI_OK;
}

static tutti_status check_function(const HcclKernelFuncInfo *info)
{
    if (!info || (info->argSize && !info->args))
        return tutti_fail_null(info ? "funcInfo->args" : "funcInfo");
    if (!memchr(info->kernelSoName, 0, sizeof info->kernelSoName) ||
        !memchr(info->kernelFuncName, 0, sizeof info->kernelFuncName))
        return tutti_fail(HCCL_E_PARA, "kernelSoName or kernelFuncName has no end; give each up to "
                                       "255 bytes and a terminator");
    if (info->argSize > P2P_MAX_ARG_SIZE && tutti_group_is_open())
        return tutti_fail(HCCL_E_PARA,
                          "argSize is %u, but a kernel in a group can have %u; pass a pointer to "
                          "the rest",
                          info->argSize, P2P_MAX_ARG_SIZE);
    return TUTTI_OK;
}

/* A kernel holds up the user's stream until its thread has run, so the two must differ. */
static tutti_status check_thread(ThreadHandle handle, aclrtStream stream,
                                 tutti_hthread_info *thread)
{
    const tutti_status status = tutti_hthread_describe(handle, thread);
    if (status != TUTTI_OK)
        return status;

    if (!thread->owns_stream)
        return tutti_fail(HCCL_E_PARA,
                          "aicpuThreadHandle wraps a stream of the program; pass a thread "
                          "of COMM_ENGINE_AICPU_TS");
    if (thread->stream == stream)
        return tutti_fail(HCCL_E_PARA, "userStream is the stream of aicpuThreadHandle; pass one "
                                       "from aclrtCreateStream");
    return TUTTI_OK;
}

static tutti_time timeout_of(const HcclKernelLaunchCfg *config, const tutti_comm *comm)
{
    if (config->timeOut == UINT64_MAX)
        return comm->engine->spec.timeout;
    if (config->timeOut == 0 || config->timeOut > UINT32_MAX)
        return TUTTI_FOREVER;
    return (tutti_time)config->timeOut * TUTTI_SECOND;
}

static tutti_status acquire_group_thread(tutti_comm *comm, const HcclOpP2pDesc *op,
                                         uint32_t notifies, ThreadHandle *thread)
{
    const uint64_t key = (uint64_t)op->cmdType << 32 | op->remoteRank;
    tutti_threads *threads;
    const tutti_status status =
        tutti_threads_of(&comm->resources, comm->engine, comm->device, &threads);

    return status == TUTTI_OK
               ? tutti_threads_acquire(threads, TUTTI_USE_GROUP, key, notifies, thread)
               : status;
}

static tutti_status submit(const tutti_target *target, const tutti_launch_spec *spec)
{
    tutti_launch *task;
    const tutti_status status = tutti_launch_create(spec, &task);

    return status == TUTTI_OK
               ? tutti_target_submit(target, &tutti_launch_kind, &task, sizeof(tutti_launch *))
               : status;
}

HcclResult HcclAicpuKernelLaunch(HcclComm comm, const HcclOpDesc *opInfo,
                                 const HcclKernelFuncInfo *funcInfo, ThreadHandle aicpuThreadHandle,
                                 aclrtStream userStream, const HcclKernelLaunchCfg *kernelLaunchCfg)
{
    tutti_hthread_info thread;
    tutti_function *function;
    tutti_target target;

    tutti_status status = comm ? check_headers(opInfo, kernelLaunchCfg) : tutti_fail_null("comm");
    if (status == TUTTI_OK)
        status = check_function(funcInfo);
    if (status == TUTTI_OK)
        status = check_thread(aicpuThreadHandle, userStream, &thread);
    if (status == TUTTI_OK)
        status = tutti_function_load(funcInfo->kernelSoName, funcInfo->kernelFuncName, &function);
    if (status == TUTTI_OK)
        status = tutti_target_open(&target, comm, userStream);
    if (status != TUTTI_OK)
        return status;

    tutti_launch_spec spec = {.kernel = (tutti_aicpu_kernel *)function,
                              .name = funcInfo->kernelFuncName,
                              .arguments = funcInfo->args,
                              .argument_bytes = funcInfo->argSize,
                              .thread = thread.handle,
                              .other_thread = thread.handle,
                              .comm = comm,
                              .clean_up = tutti_tenancy_give_up,
                              .engine = target.comm->engine,
                              .device = target.comm->device,
                              .timeout = timeout_of(kernelLaunchCfg, target.comm)};
    if (tutti_group_is_open())
        status = acquire_group_thread(target.comm, &opInfo->p2p, thread.notifies, &spec.thread);
    if (status == TUTTI_OK)
        status = submit(&target, &spec);
    return tutti_target_close(&target, status);
}
