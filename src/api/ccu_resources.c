/* The host's calls for the CCU's resources: descriptors, instances, reservations and tokens. */
#include "api/ccu_check.h"
#include "ccu/descriptor.h"
#include "remote/remote.h"

#include <hcomm/ccu/ccu_launch.h>

#include <inttypes.h>

/* ---- Descriptors ---- */

CcuResult HcommCcuInsResDescCreate(uint32_t dieId, HcommCcuResDescHandle *resDesc)
{
    if (!resDesc)
        return tutti_ccu_fail_null("resDesc");

    tutti_status status = tutti_ccu_check_die(dieId);
    if (status == TUTTI_OK)
        status = tutti_ccu_descriptor_create((int)dieId, resDesc);
    return tutti_ccu_result(status);
}

CcuResult HcommCcuInsResDescDestroy(HcommCcuResDescHandle resDesc)
{
    return tutti_ccu_result(tutti_ccu_descriptor_destroy(resDesc));
}

CcuResult HcommCcuInsResDescQueryDieId(HcommCcuResDescHandle resDesc, uint32_t *dieId)
{
    tutti_ccu_descriptor d;
    const tutti_status status =
        dieId ? tutti_ccu_descriptor_read(resDesc, &d) : tutti_fail_null("dieId");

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
    tutti_ccu_descriptor d;
    tutti_status status =
        tutti_ccu_descriptor_read(resDesc, &d); /* a bad handle goes before a bad type */

    if (status == TUTTI_OK)
        status = check_type(resType);
    if (status == TUTTI_OK)
        status = tutti_ccu_descriptor_write_one(resDesc, resType, resNum);
    return tutti_ccu_result(status);
}

CcuResult HcommCcuInsResDescQueryNum(HcommCcuResDescHandle resDesc, HcommCcuResType resType,
                                     uint32_t *resNum)
{
    tutti_ccu_descriptor d;
    tutti_status status =
        resNum ? tutti_ccu_descriptor_read(resDesc, &d) : tutti_fail_null("resNum");

    if (status == TUTTI_OK)
        status = check_type(resType);
    if (status == TUTTI_OK)
        *resNum = d.amounts.of[resType];
    return tutti_ccu_result(status);
}

CcuResult HcommCcuQueryRemainResDesc(HcommCcuResDescHandle resDesc)
{
    tutti_ccu_descriptor d;
    tutti_status status = tutti_ccu_descriptor_read(resDesc, &d);

    if (status == TUTTI_OK)
        status =
            tutti_ccu_descriptor_write(resDesc, tutti_ccu_remaining(tutti_device_in_use(), d.die));
    return tutti_ccu_result(status);
}

/* ---- Instances ---- */

CcuResult HcommCcuInsCreate(const HcommCcuResDescHandle *resDescs, uint32_t resDescNum,
                            CcuInsHandle *insHandle)
{
    tutti_ccu_amounts wanted[TUTTI_CCU_DIES] = {{{0}}};
    bool is_given[TUTTI_CCU_DIES] = {false};

    if (!resDescs || !insHandle)
        return tutti_ccu_fail_null(resDescs ? "insHandle" : "resDescs");
    if (resDescNum < 1 || resDescNum > TUTTI_CCU_DIES)
        return tutti_fail(CCU_E_PARA, "resDescNum is %u; pass 1 or 2 descriptors", resDescNum);

    for (uint32_t i = 0; i < resDescNum; i++) {
        tutti_ccu_descriptor d;
        if (tutti_ccu_descriptor_read(resDescs[i], &d) != TUTTI_OK)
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
        return tutti_ccu_fail_null("insHandle");
    return tutti_ccu_result(tutti_ccu_instance_create(tutti_device_in_use(), NULL, insHandle));
}

CcuResult HcommCcuInsDestroy(CcuInsHandle insHandle)
{
    if (tutti_ccu_instance_destroy(tutti_ccu_here(insHandle)))
        return CCU_SUCCESS;
    return tutti_ccu_result(tutti_ccu_fail_instance(HCCL_E_NOT_FOUND, tutti_ccu_here(insHandle)));
}

CcuResult HcommCcuInsQueryResDesc(CcuInsHandle insHandle, HcommCcuResDescHandle resDesc)
{
    tutti_ccu_descriptor d;

    if (!insHandle || !resDesc)
        return tutti_ccu_fail_zero(insHandle ? "resDesc" : "insHandle");
    tutti_status status = tutti_ccu_descriptor_read(resDesc, &d);
    if (status == TUTTI_OK)
        status = tutti_ccu_instance_holding(tutti_ccu_here(insHandle), d.die, &d.amounts);
    if (status == TUTTI_OK)
        status = tutti_ccu_descriptor_write(resDesc, d.amounts);
    return tutti_ccu_result(status);
}

/* ---- Reservations and tokens ---- */

static CcuResult reserve(CcuInsHandle instance, uint8_t die, HcommCcuResType type, uint32_t count,
                         uint64_t *handle)
{
    if (!handle)
        return tutti_ccu_fail_null("acqHandle");
    *handle = 0;
    if (!count)
        return tutti_fail(CCU_E_PARA, "num is 0; reserve at least one");

    tutti_status status = tutti_ccu_check_die(die);
    if (status == TUTTI_OK)
        status = tutti_ccu_reserve(tutti_ccu_here(instance), die, type, count, handle);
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
        return tutti_ccu_fail_null("va");
    const tutti_status status =
        tutti_ccu_find_reservation(tutti_ccu_here(handle), type, index, &cells);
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
        return tutti_ccu_fail_null("tokenInfo");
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
