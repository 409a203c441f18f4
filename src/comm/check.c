#include "comm/check.h"

#include "engine/signature.h"

#include <inttypes.h>

tutti_status tutti_check_type(HcclDataType type, const tutti_type **found)
{
    *found = tutti_type_of(type);
    if (*found)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_NOT_SUPPORT, "there is no data type %d; pass an HCCL_DATA_TYPE_ value",
                      (int)type);
}

tutti_status tutti_check_reduction(const tutti_type *type, HcclReduceOp reduction)
{
    if ((unsigned)reduction > HCCL_REDUCE_MIN)
        return tutti_fail(HCCL_E_NOT_SUPPORT,
                          "there is no reduction %d; pass HCCL_REDUCE_SUM, _PROD, _MAX or _MIN",
                          (int)reduction);
    if (!type->reduces)
        return tutti_fail(HCCL_E_NOT_SUPPORT,
                          "the data type %s can be moved but not reduced; convert it to another",
                          type->name);
    return TUTTI_OK;
}

tutti_status tutti_check_count(uint64_t count)
{
    if (count <= TUTTI_MOST_ELEMENTS)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA,
                      "a count of %" PRIu64 " is over the limit of %" PRIu64
                      " elements; see whether it is negative, or split the call",
                      count, TUTTI_MOST_ELEMENTS);
}

tutti_status tutti_check_buffer(const char *name, const void *buffer, size_t bytes)
{
    if (bytes && !buffer)
        return tutti_fail_null(name);
    if (bytes > UINTPTR_MAX - (uintptr_t)buffer)
        return tutti_fail(HCCL_E_PARA, "%s would end beyond all memory; check it and its count",
                          name);
    return TUTTI_OK;
}
