/* The host's calls that register and launch CCU kernels. */
#include "api/ccu_check.h"
#include "ccu/descriptor.h"

#include <hcomm/ccu/ccu_launch.h>

#include <inttypes.h>

static tutti_status check_function(const void *function, const void **arguments, uint32_t count)
{
    if (count > 1)
        return tutti_fail(HCCL_E_PARA,
                          "argNum is %u, but a kernel takes 0 or 1; pass a struct of them", count);
    if (!function)
        return tutti_fail_null("kernelFunc");
    if (count && (!arguments || !arguments[0]))
        return tutti_fail_null(arguments ? "kernelArgs[0]" : "kernelArgs");
    return TUTTI_OK;
}

/* The caller releases the kernel, unless this fails. */
static tutti_status record(const char *name, const void *function, const void *argument,
                           tutti_ccu_kernel **kernel)
{
    tutti_status status = tutti_ccu_kernel_create(name, kernel);
    if (status != TUTTI_OK)
        return status;

    status = tutti_ccu_record_kernel(*kernel, tutti_device_in_use(), function, argument);
    if (status != TUTTI_OK)
        tutti_ccu_kernel_release(*kernel);
    return status;
}

CcuResult HcommCcuKernelQueryResReq(const void *kernelFunc, const void **kernelArgs,
                                    uint32_t argNum, HcommCcuResDescHandle resDesc)
{
    tutti_ccu_kernel *kernel;
    tutti_ccu_descriptor d;

    tutti_status status = check_function(kernelFunc, kernelArgs, argNum);
    if (status == TUTTI_OK && !resDesc)
        return tutti_ccu_fail_zero("resDesc");
    if (status == TUTTI_OK)
        status = tutti_ccu_descriptor_read(resDesc, &d);
    if (status == TUTTI_OK)
        status = record(NULL, kernelFunc, argNum ? kernelArgs[0] : NULL, &kernel);
    if (status != TUTTI_OK)
        return tutti_ccu_result(status);

    if (kernel->die == TUTTI_CCU_ANY_DIE || kernel->die == d.die)
        status = tutti_ccu_descriptor_write(resDesc, kernel->needs);
    else
        status = tutti_fail(HCCL_E_PARA,
                            "the kernel's channels or reservations are on die %d; pass a "
                            "descriptor of that die",
                            kernel->die);
    tutti_ccu_kernel_release(kernel);
    return tutti_ccu_result(status);
}

CcuResult HcommCcuKernelRegisterStart(CcuInsHandle insHandle)
{
    return tutti_ccu_result(tutti_ccu_round_start(tutti_ccu_here(insHandle)));
}

CcuResult HcommCcuKernelRegisterEnd(CcuInsHandle insHandle)
{
    return tutti_ccu_result(tutti_ccu_round_end(tutti_ccu_here(insHandle)));
}

CcuResult HcommCcuKernelRegister(CcuInsHandle insHandle, uint32_t dieId, const char *kernelFuncName,
                                 const void *kernelFunc, const void **kernelArgs, uint32_t argNum,
                                 CcuKernelHandle *kernelHandle)
{
    const tutti_ccu_name instance = tutti_ccu_here(insHandle);
    tutti_ccu_kernel *kernel;

    tutti_status status = check_function(kernelFunc, kernelArgs, argNum);
    if (status == TUTTI_OK)
        status = kernelHandle ? tutti_ccu_check_die(dieId) : tutti_fail_null("kernelHandle");
    if (status == TUTTI_OK)
        status = tutti_ccu_round_check(instance);
    if (status != TUTTI_OK)
        return tutti_ccu_result(status);

    status = record(kernelFuncName, kernelFunc, argNum ? kernelArgs[0] : NULL, &kernel);
    if (status == TUTTI_OK) {
        status = tutti_ccu_kernel_prepare(kernel);
        if (status == TUTTI_OK)
            status = tutti_ccu_round_add(instance, kernel, (int)dieId, kernelHandle);
        tutti_ccu_kernel_release(kernel);
    }
    if (status != TUTTI_OK)
        tutti_ccu_round_abort(instance);
    return tutti_ccu_result(status);
}

static CcuResult fail_kernel(CcuResult result, CcuKernelHandle handle)
{
    return tutti_fail(result,
                      "device %d has no CCU kernel %" PRIu64
                      "; pass one of a live instance, and of a round in which none has failed",
                      tutti_device_in_use(), handle);
}

CcuResult HcommCcuGetTaskArgsNum(CcuKernelHandle kernelHandle, uint32_t *argNum)
{
    if (!argNum)
        return tutti_ccu_fail_null("argNum");
    tutti_ccu_kernel *kernel = tutti_ccu_find_kernel(tutti_ccu_here(kernelHandle));
    if (!kernel)
        return fail_kernel(CCU_E_NOT_FOUND, kernelHandle);

    *argNum = kernel->arguments;
    tutti_ccu_kernel_release(kernel);
    return CCU_SUCCESS;
}

CcuResult HcommCcuKernelLaunch(ThreadHandle threadHandle, CcuKernelHandle kernelHandle,
                               const void *taskArgs, uint32_t argNum)
{
    if (!threadHandle || !kernelHandle)
        return tutti_ccu_fail_zero(threadHandle ? "kernelHandle" : "threadHandle");
    if (argNum && !taskArgs)
        return tutti_ccu_fail_null("taskArgs");
    tutti_ccu_kernel *kernel = tutti_ccu_find_kernel(tutti_ccu_here(kernelHandle));
    if (!kernel)
        return fail_kernel(CCU_E_PTR, kernelHandle);

    const tutti_status status = tutti_ccu_launch(threadHandle, kernel, taskArgs, argNum);
    tutti_ccu_kernel_release(kernel);
    return tutti_ccu_result(status);
}
