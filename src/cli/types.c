#include "cli/types.h"

#include <math.h>

const char *const cli_reduction_names[] = {"sum", "prod", "max", "min", NULL};

/* The bits of the nearest float of a narrow format; ties go to even. */
static unsigned narrow(int32_t number, int fraction_bits, int bias)
{
    if (number == 0)
        return 0;
    const int exponent = ilogb(number);
    const unsigned significand = (unsigned)lrint(ldexp(number, fraction_bits - exponent));
    return ((unsigned)(exponent + bias - 1) << fraction_bits) + significand; /* with its first 1 */
}

#define DEFINE_STORE(name, type, conversion)                               \
    static void name(void *elements, const int32_t *numbers, size_t count) \
    {                                                                      \
        for (size_t i = 0; i < count; i++)                                 \
            ((type *)elements)[i] = (type)(conversion);                    \
    }

DEFINE_STORE(store_8, uint8_t, numbers[i])
DEFINE_STORE(store_16, uint16_t, numbers[i])
DEFINE_STORE(store_32, uint32_t, numbers[i])
DEFINE_STORE(store_64, uint64_t, numbers[i])
DEFINE_STORE(store_float, float, numbers[i])
DEFINE_STORE(store_double, double, numbers[i])
DEFINE_STORE(store_half, uint16_t, narrow(numbers[i], 10, 15))
DEFINE_STORE(store_bfloat16, uint16_t, narrow(numbers[i], 7, 127))
DEFINE_STORE(store_e4m3, uint8_t, narrow(numbers[i], 3, 7))
DEFINE_STORE(store_e5m2, uint8_t, narrow(numbers[i], 2, 15))

/* Integer sums wrap, as their stores do, so only the width of a number limits them. */
const cli_type cli_types[] = {
    {"float", HCCL_DATA_TYPE_FP32, 4, 24, 24, store_float},
    {"double", HCCL_DATA_TYPE_FP64, 8, 31, 31, store_double},
    {"half", HCCL_DATA_TYPE_FP16, 2, 11, 15, store_half},
    {"bfloat16", HCCL_DATA_TYPE_BFP16, 2, 8, 24, store_bfloat16},
    {"f8e4m3", HCCL_DATA_TYPE_FP8E4M3, 1, 4, 8, store_e4m3},
    {"f8e5m2", HCCL_DATA_TYPE_FP8E5M2, 1, 3, 15, store_e5m2},
    {"int8", HCCL_DATA_TYPE_INT8, 1, 7, 31, store_8},
    {"uint8", HCCL_DATA_TYPE_UINT8, 1, 8, 31, store_8},
    {"int16", HCCL_DATA_TYPE_INT16, 2, 15, 31, store_16},
    {"uint16", HCCL_DATA_TYPE_UINT16, 2, 16, 31, store_16},
    {"int32", HCCL_DATA_TYPE_INT32, 4, 31, 31, store_32},
    {"uint32", HCCL_DATA_TYPE_UINT32, 4, 31, 31, store_32},
    {"int64", HCCL_DATA_TYPE_INT64, 8, 31, 31, store_64},
    {"uint64", HCCL_DATA_TYPE_UINT64, 8, 31, 31, store_64},
    {0},
};
