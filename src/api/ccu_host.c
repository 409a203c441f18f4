/* The host's calls for the CCU: descriptors, instances, and registering and launching kernels. */
#include "api/hccl_check.h"
#include "ccu/handles.h"
#include "ccu/instance.h"
#include "ccu/recorder.h"
#include "remote/remote.h"
#include "stream/device.h"

#include <hcomm/ccu/ccu_launch.h>

#include <inttypes.h>
#include <stdlib.h>

static tutti_ccu_name here(uint64_t handle)
{
    return (tutti_ccu_name){tutti_device_in_use(), handle};
}

static CcuResult fail_null(const char *name)
{
    return tutti_ccu_result(tutti_fail_null(name));
}

static CcuResult fail_zero(const char *name)
{
    return tutti_fail(CCU_E_PARA, "%s is 0; pass one that you have been given", name);
}

static tutti_status check_die(uint32_t die)
{
    if (die < TUTTI_CCU_DIES)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA, "a device has no die %u; pass 0 or 1", die);
}

/* ---- Descriptors ---- */

typedef struct descriptor {
    int die;
    tutti_ccu_amounts amounts;
} descriptor;

static tutti_ccu_handles descriptors;

/* Holds the lock after a success. */
static tutti_status lock_descriptor(HcommCcuResDescHandle handle, descriptor **found)
{
    tutti_ccu_lock();
    *found = tutti_ccu_handle_find(&descriptors, tutti_device_in_use(), handle);
    if (*found)
        return TUTTI_OK;
    return tutti_ccu_unlock(
        tutti_fail(HCCL_E_NOT_FOUND,
                   "device %d has no CCU descriptor %" PRIu64
                   "; pass a live one, with the device set on which it was created",
                   tutti_device_in_use(), handle));
}

static tutti_status read_descriptor(HcommCcuResDescHandle handle, descriptor *copy)
{
    descriptor *found;
    const tutti_status status = lock_descriptor(handle, &found);
    if (status != TUTTI_OK)
        return status;

    *copy = *found;
    return tutti_ccu_unlock(TUTTI_OK);
}

static tutti_status write_descriptor(HcommCcuResDescHandle handle, tutti_ccu_amounts amounts)
{
    descriptor *found;
    const tutti_status status = lock_descriptor(handle, &found);
    if (status != TUTTI_OK)
        return status;

    found->amounts = amounts;
    return tutti_ccu_unlock(TUTTI_OK);
}

CcuResult HcommCcuInsResDescCreate(uint32_t dieId, HcommCcuResDescHandle *resDesc)
{
    if (!resDesc)
        return fail_null("resDesc");
    tutti_status status = check_die(dieId);
    if (status != TUTTI_OK)
        return tutti_ccu_result(status);

    descriptor *made = malloc(sizeof *made);
    if (!made)
        return tutti_ccu_result(tutti_fail_memory("a CCU descriptor"));
    *made = (descriptor){.die = (int)dieId};
    tutti_ccu_lock();
    status = tutti_ccu_handle_add(&descriptors, tutti_device_in_use(), made, resDesc);
    if (status != TUTTI_OK)
        free(made);
    return tutti_ccu_result(tutti_ccu_unlock(status));
}

CcuResult HcommCcuInsResDescDestroy(HcommCcuResDescHandle resDesc)
{
    descriptor *found;
    const tutti_status status = lock_descriptor(resDesc, &found);
    if (status != TUTTI_OK)
        return tutti_ccu_result(status);

    free(tutti_ccu_handle_remove(&descriptors, tutti_device_in_use(), resDesc));
    return tutti_ccu_result(tutti_ccu_unlock(TUTTI_OK));
}

CcuResult HcommCcuInsResDescQueryDieId(HcommCcuResDescHandle resDesc, uint32_t *dieId)
{
    descriptor d;
    const tutti_status status = dieId ? read_descriptor(resDesc, &d) : tutti_fail_null("dieId");

    if (status == TUTTI_OK)
        *dieId = (uint32_t)d.die;
    return tutti_ccu_result(status);
}

static tutti_status check_type(HcommCcuResType type)
{
    if ((unsigned)type < TUTTI_CCU_RESOURCE_TYPES)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA, "there is no resource type %d; pass an HcommCcuResType", type);
}

CcuResult HcommCcuInsResDescSetNum(HcommCcuResDescHandle resDesc, HcommCcuResType resType,
                                   uint32_t resNum)
{
    descriptor *found;
    tutti_status status = lock_descriptor(resDesc, &found);
    if (status != TUTTI_OK)
        return tutti_ccu_result(status);

    status = check_type(resType);
    if (status == TUTTI_OK)
        found->amounts.of[resType] = resNum;
    return tutti_ccu_result(tutti_ccu_unlock(status));
}

CcuResult HcommCcuInsResDescQueryNum(HcommCcuResDescHandle resDesc, HcommCcuResType resType,
                                     uint32_t *resNum)
{
    descriptor d;
    tutti_status status = resNum ? read_descriptor(resDesc, &d) : tutti_fail_null("resNum");

    if (status == TUTTI_OK)
        status = check_type(resType);
    if (status == TUTTI_OK)
        *resNum = d.amounts.of[resType];
    return tutti_ccu_result(status);
}

CcuResult HcommCcuQueryRemainResDesc(HcommCcuResDescHandle resDesc)
{
    descriptor d;
    tutti_status status = read_descriptor(resDesc, &d);

    if (status == TUTTI_OK)
        status = write_descriptor(resDesc, tutti_ccu_remaining(tutti_device_in_use(), d.die));
    return tutti_ccu_result(status);
}

/* ---- Instances ---- */

CcuResult HcommCcuInsCreate(const HcommCcuResDescHandle *resDescs, uint32_t resDescNum,
                            CcuInsHandle *insHandle)
{
    tutti_ccu_amounts wanted[TUTTI_CCU_DIES] = {{{0}}};
    bool is_given[TUTTI_CCU_DIES] = {false};

    if (!resDescs || !insHandle)
        return fail_null(resDescs ? "insHandle" : "resDescs");
    if (resDescNum < 1 || resDescNum > TUTTI_CCU_DIES)
        return tutti_fail(CCU_E_PARA, "resDescNum is %u; pass 1 or 2 descriptors", resDescNum);

    for (uint32_t i = 0; i < resDescNum; i++) {
        descriptor d;
        if (read_descriptor(resDescs[i], &d) != TUTTI_OK)
            return CCU_E_PTR;
        if (is_given[d.die])
            return tutti_fail(CCU_E_PARA, "both descriptors are of die %d; merge them", d.die);
        is_given[d.die] = true;
        wanted[d.die] = d.amounts;
    }
    return tutti_ccu_result(tutti_ccu_instance_create(tutti_device_in_use(), wanted, insHandle));
}

CcuResult HcommCcuInsCreateDefault(const uint32_t *dieIds, uint32_t dieNum, CcuInsHandle *insHandle)
{
    (void)dieIds, (void)dieNum;
    if (!insHandle)
        return fail_null("insHandle");
    return tutti_ccu_result(tutti_ccu_instance_create(tutti_device_in_use(), NULL, insHandle));
}

CcuResult HcommCcuInsDestroy(CcuInsHandle insHandle)
{
    if (tutti_ccu_instance_destroy(here(insHandle)))
        return CCU_SUCCESS;
    return tutti_ccu_result(tutti_ccu_fail_instance(HCCL_E_NOT_FOUND, here(insHandle)));
}

CcuResult HcommCcuInsQueryResDesc(CcuInsHandle insHandle, HcommCcuResDescHandle resDesc)
{
    descriptor d;

    if (!insHandle || !resDesc)
        return fail_zero(insHandle ? "resDesc" : "insHandle");
    tutti_status status = read_descriptor(resDesc, &d);
    if (status == TUTTI_OK)
        status = tutti_ccu_instance_holding(here(insHandle), d.die, &d.amounts);
    if (status == TUTTI_OK)
        status = write_descriptor(resDesc, d.amounts);
    return tutti_ccu_result(status);
}

/* ---- Reservations and tokens ---- */

static CcuResult reserve(CcuInsHandle instance, uint8_t die, HcommCcuResType type, uint32_t count,
                         uint64_t *handle)
{
    if (!handle)
        return fail_null("acqHandle");
    *handle = 0;
    if (!count)
        return tutti_fail(CCU_E_PARA, "num is 0; reserve at least one");

    tutti_status status = check_die(die);
    if (status == TUTTI_OK)
        status = tutti_ccu_reserve(here(instance), die, type, count, handle);
    return tutti_ccu_result(status);
}

CcuResult HcommCcuVariableAlloc(CcuInsHandle insHandle, uint8_t dieId, uint32_t num,
                                CcuVariableHandle *acqHandle)
{
    return reserve(insHandle, dieId, HCOMM_CCU_RES_TYPE_VARIABLE, num, acqHandle);
}

CcuResult HcommCcuEventAlloc(CcuInsHandle insHandle, uint8_t dieId, uint32_t num,
                             CcuEventHandle *acqHandle)
{
    return reserve(insHandle, dieId, HCOMM_CCU_RES_TYPE_EVENT, num, acqHandle);
}

static CcuResult find_address(uint64_t handle, HcommCcuResType type, uint32_t index, uint64_t *va)
{
    tutti_ccu_cells *cells;

    if (!va)
        return fail_null("va");
    const tutti_status status = tutti_ccu_find_reservation(here(handle), type, index, &cells);
    if (status == TUTTI_OK) {
        *va = (uintptr_t)&cells->at[index];
        tutti_ccu_cells_release(cells);
    }
    return tutti_ccu_result(status);
}

CcuResult HcommCcuVariableGetAddr(CcuVariableHandle acqHandle, uint32_t index, uint64_t *va)
{
    return find_address(acqHandle, HCOMM_CCU_RES_TYPE_VARIABLE, index, va);
}

CcuResult HcommCcuEventGetAddr(CcuEventHandle acqHandle, uint32_t index, uint64_t *va)
{
    return find_address(acqHandle, HCOMM_CCU_RES_TYPE_EVENT, index, va);
}

CcuResult HcommCcuGetMemToken(uint64_t srcVa, uint64_t size, uint64_t *tokenInfo)
{
    if (!tokenInfo)
        return fail_null("tokenInfo");
    if (!srcVa || !size)
        return tutti_fail(CCU_E_PARA, "%s is 0; pass the address and size of a buffer",
                          srcVa ? "size" : "srcVa");
    if (!tutti_process_has(srcVa, size))
        return tutti_fail(CCU_E_RUNTIME,
                          "the %" PRIu64 " bytes at %#" PRIx64
                          " are not all allocated; pass the address and size of a live buffer",
                          size, srcVa);
    *tokenInfo = tutti_process_token();
    return CCU_SUCCESS;
}

/* ---- Kernels ---- */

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
    descriptor d;

    tutti_status status = check_function(kernelFunc, kernelArgs, argNum);
    if (status == TUTTI_OK && !resDesc)
        return fail_zero("resDesc");
    if (status == TUTTI_OK)
        status = read_descriptor(resDesc, &d);
    if (status == TUTTI_OK)
        status = record(NULL, kernelFunc, argNum ? kernelArgs[0] : NULL, &kernel);
    if (status != TUTTI_OK)
        return tutti_ccu_result(status);

    if (kernel->die == TUTTI_CCU_ANY_DIE || kernel->die == d.die)
        status = write_descriptor(resDesc, kernel->needs);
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
    return tutti_ccu_result(tutti_ccu_round_start(here(insHandle)));
}

CcuResult HcommCcuKernelRegisterEnd(CcuInsHandle insHandle)
{
    return tutti_ccu_result(tutti_ccu_round_end(here(insHandle)));
}

CcuResult HcommCcuKernelRegister(CcuInsHandle insHandle, uint32_t dieId, const char *kernelFuncName,
                                 const void *kernelFunc, const void **kernelArgs, uint32_t argNum,
                                 CcuKernelHandle *kernelHandle)
{
    const tutti_ccu_name instance = here(insHandle);
    tutti_ccu_kernel *kernel;

    tutti_status status = check_function(kernelFunc, kernelArgs, argNum);
    if (status == TUTTI_OK)
        status = kernelHandle ? check_die(dieId) : tutti_fail_null("kernelHandle");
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
        return fail_null("argNum");
    tutti_ccu_kernel *kernel = tutti_ccu_find_kernel(here(kernelHandle));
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
        return fail_zero(threadHandle ? "kernelHandle" : "threadHandle");
    if (argNum && !taskArgs)
        return fail_null("taskArgs");
    tutti_ccu_kernel *kernel = tutti_ccu_find_kernel(here(kernelHandle));
    if (!kernel)
        return fail_kernel(CCU_E_PTR, kernelHandle);

    const tutti_status status = tutti_ccu_launch(threadHandle, kernel, taskArgs, argNum);
    tutti_ccu_kernel_release(kernel);
    return tutti_ccu_result(status);
}
