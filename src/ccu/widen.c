#include "ccu/widen.h"

#include "ccu/program.h"

#include <string.h>

/* Either kind holds the sum of a few narrow integers exactly. */
typedef union sums {
    int32_t integers[TUTTI_CCU_BUFFER_BYTES];
    float floats[TUTTI_CCU_BUFFER_BYTES];
} sums;

bool tutti_ccu_can_widen(HcclDataType type, HcclDataType wider_type)
{
    const bool is_byte = type == HCCL_DATA_TYPE_INT8 || type == HCCL_DATA_TYPE_UINT8;
    const bool is_half = type == HCCL_DATA_TYPE_FP16 || type == HCCL_DATA_TYPE_BFP16;

    switch (wider_type) {
    case HCCL_DATA_TYPE_INT16:
    case HCCL_DATA_TYPE_FP16:
    case HCCL_DATA_TYPE_BFP16:
        return is_byte;
    case HCCL_DATA_TYPE_INT32:
        return is_byte || type == HCCL_DATA_TYPE_INT16;
    case HCCL_DATA_TYPE_FP32:
        return is_byte || type == HCCL_DATA_TYPE_INT16 || is_half;
    default:
        return false;
    }
}

static int32_t integer_at(const void *data, HcclDataType type, size_t i)
{
    if (type == HCCL_DATA_TYPE_INT16)
        return ((const int16_t *)data)[i];
    return type == HCCL_DATA_TYPE_INT8 ? ((const int8_t *)data)[i] : ((const uint8_t *)data)[i];
}

static void sum_integers(sums *total, bool as_floats, const tutti_source *sources,
                         size_t source_count, HcclDataType type, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int32_t sum = 0;
        for (size_t s = 0; s < source_count; s++)
            sum += integer_at(sources[s].data, type, i);
        if (as_floats)
            total->floats[i] = (float)sum;
        else
            total->integers[i] = sum;
    }
}

void tutti_ccu_widen(const tutti_kernels *kernels, void *result, HcclDataType wider_type,
                     const tutti_source *sources, size_t source_count, HcclDataType type,
                     size_t count)
{
    const tutti_type *wider = tutti_type_of(wider_type);
    sums total;

    if (tutti_type_of(type)->is_float)
        kernels->fold[type][HCCL_REDUCE_SUM](&(tutti_sink){.data = &total, .wide = true}, 1,
                                             sources, source_count, count);
    else
        sum_integers(&total, wider->is_float, sources, source_count, type, count);

    if (wider->bytes == sizeof(int32_t))
        memcpy(result, &total, count * sizeof(int32_t));
    else if (wider->is_float)
        kernels->fold[wider_type][HCCL_REDUCE_SUM](&(tutti_sink){.data = result}, 1,
                                                   &(tutti_source){&total, true}, 1, count);
    else
        for (size_t i = 0; i < count; i++)
            ((int16_t *)result)[i] = (int16_t)total.integers[i];
}
