/* ccu_check.h - arguments that many of the host's CCU calls take. */
#ifndef TUTTI_API_CCU_CHECK_H
#define TUTTI_API_CCU_CHECK_H

#include "ccu/instance.h"
#include "ccu/recorder.h"
#include "comm/check.h"
#include "stream/device.h"

/* A handle means something only on the thread's device. */
static inline tutti_ccu_name tutti_ccu_here(uint64_t handle)
{
    return (tutti_ccu_name){tutti_device_in_use(), handle};
}

static inline CcuResult tutti_ccu_fail_null(const char *name)
{
    return tutti_ccu_result(tutti_fail_null(name));
}

static inline CcuResult tutti_ccu_fail_zero(const char *name)
{
    return tutti_fail(CCU_E_PARA, "%s is 0; pass one that you have been given", name);
}

static inline tutti_status tutti_ccu_check_die(uint32_t die)
{
    if (die < TUTTI_CCU_DIES)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA, "a device has no die %u; pass 0 or 1", die);
}

#endif
