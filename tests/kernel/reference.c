#include "reference.h"

#include <math.h>

const format formats[FORMAT_COUNT] = {
    {"fp32", HCCL_DATA_TYPE_FP32, FLOAT, 4, 23},
    {"fp64", HCCL_DATA_TYPE_FP64, FLOAT, 8, 52},
    {"fp16", HCCL_DATA_TYPE_FP16, FLOAT, 2, 10},
    {"bf16", HCCL_DATA_TYPE_BFP16, FLOAT, 2, 7},
    {"fp8e4m3", HCCL_DATA_TYPE_FP8E4M3, FINITE_FLOAT, 1, 3},
    {"fp8e5m2", HCCL_DATA_TYPE_FP8E5M2, FLOAT, 1, 2},
    {"int8", HCCL_DATA_TYPE_INT8, SIGNED, 1, 0},
    {"int16", HCCL_DATA_TYPE_INT16, SIGNED, 2, 0},
    {"int32", HCCL_DATA_TYPE_INT32, SIGNED, 4, 0},
    {"int64", HCCL_DATA_TYPE_INT64, SIGNED, 8, 0},
    {"uint8", HCCL_DATA_TYPE_UINT8, UNSIGNED, 1, 0},
    {"uint16", HCCL_DATA_TYPE_UINT16, UNSIGNED, 2, 0},
    {"uint32", HCCL_DATA_TYPE_UINT32, UNSIGNED, 4, 0},
    {"uint64", HCCL_DATA_TYPE_UINT64, UNSIGNED, 8, 0},
};

const format *wide_format(const format *of)
{
    const format *fp32 = &formats[0];
    return is_float(of) && of->bytes < fp32->bytes ? fp32 : of;
}

static int bias(const format *of)
{
    return (int)(sign_bit(of) >> of->fraction_bits) / 2 - 1;
}

/* The lowest code that is not a finite number. */
static uint64_t beyond_finite(const format *of)
{
    return sign_bit(of) - (of->kind == FINITE_FLOAT ? 1 : exponent_unit(of));
}

double decode(const format *from, uint64_t value)
{
    const double sign = value & sign_bit(from) ? -1 : 1;
    const uint64_t code = value & (sign_bit(from) - 1);
    if (code >= beyond_finite(from))
        return code == beyond_finite(from) && from->kind == FLOAT ? sign * INFINITY : NAN;

    const int exponent = (int)(code >> from->fraction_bits);
    const uint64_t fraction = code & (exponent_unit(from) - 1);
    const int shift = bias(from) + from->fraction_bits;
    if (exponent == 0)
        return sign * ldexp((double)fraction, 1 - shift);
    return sign * ldexp((double)(exponent_unit(from) + fraction), exponent - shift);
}

static uint64_t encode_finite(const format *to, double magnitude)
{
    const int lowest = 1 - bias(to);
    const int exponent = ilogb(magnitude) > lowest ? ilogb(magnitude) : lowest;
    const double steps = rint(ldexp(magnitude, to->fraction_bits - exponent));
    return (uint64_t)(exponent - lowest) * exponent_unit(to) + (uint64_t)steps;
}

uint64_t encode(const format *to, double number)
{
    const uint64_t limit = beyond_finite(to), nan = limit | exponent_unit(to) / 2;
    const uint64_t sign = signbit(number) ? sign_bit(to) : 0;
    if (isnan(number))
        return nan;
    const uint64_t code = isinf(number) ? limit : encode_finite(to, fabs(number));
    if (code < limit)
        return sign | code;
    return to->kind == FINITE_FLOAT ? nan : sign | limit;
}

uint64_t convert(const format *to, const format *from, uint64_t value)
{
    return is_float(from) ? encode(to, decode(from, value)) : value;
}

/* A double has so many more bits than fp32 that rounding twice gives what rounding once does. */
static double combine_numbers(HcclReduceOp reduction, double a, double b)
{
    if (reduction == HCCL_REDUCE_SUM)
        return a + b;
    if (reduction == HCCL_REDUCE_PROD)
        return a * b;
    if (isnan(a) || isnan(b))
        return NAN;
    const bool below = a < b || (a == b && signbit(a));
    return below == (reduction == HCCL_REDUCE_MIN) ? a : b;
}

uint64_t combine(const format *of, HcclReduceOp reduction, uint64_t a, uint64_t b)
{
    if (is_float(of))
        return encode(of, combine_numbers(reduction, decode(of, a), decode(of, b)));
    if (reduction == HCCL_REDUCE_SUM)
        return (a + b) & all_bits(of);
    if (reduction == HCCL_REDUCE_PROD)
        return (a * b) & all_bits(of);
    const uint64_t flip = of->kind == SIGNED ? sign_bit(of) : 0;
    const bool below = (a ^ flip) < (b ^ flip);
    return below == (reduction == HCCL_REDUCE_MIN) ? a : b;
}
