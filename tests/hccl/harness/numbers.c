#include "numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "an element is the low bytes of a word");

const data_type data_types[TYPE_COUNT] = {
    {"int8", HCCL_DATA_TYPE_INT8, SIGNED, .bytes = 1},
    {"int16", HCCL_DATA_TYPE_INT16, SIGNED, .bytes = 2},
    {"int32", HCCL_DATA_TYPE_INT32, SIGNED, .bytes = 4},
    {"int64", HCCL_DATA_TYPE_INT64, SIGNED, .bytes = 8},
    {"uint8", HCCL_DATA_TYPE_UINT8, UNSIGNED, .bytes = 1},
    {"uint16", HCCL_DATA_TYPE_UINT16, UNSIGNED, .bytes = 2},
    {"uint32", HCCL_DATA_TYPE_UINT32, UNSIGNED, .bytes = 4},
    {"uint64", HCCL_DATA_TYPE_UINT64, UNSIGNED, .bytes = 8},
    {"fp8e4m3", HCCL_DATA_TYPE_FP8E4M3, FLOATING, 1, 4, 3, true},
    {"fp8e5m2", HCCL_DATA_TYPE_FP8E5M2, FLOATING, 1, 5, 2, false},
    {"fp16", HCCL_DATA_TYPE_FP16, FLOATING, 2, 5, 10, false},
    {"bf16", HCCL_DATA_TYPE_BFP16, FLOATING, 2, 8, 7, false},
    {"fp32", HCCL_DATA_TYPE_FP32, FLOATING, 4, 8, 23, false},
    {"fp64", HCCL_DATA_TYPE_FP64, FLOATING, 8, 11, 52, false},
    {"int128", HCCL_DATA_TYPE_INT128, OPAQUE, .bytes = 16},
    {"hif8", HCCL_DATA_TYPE_HIF8, OPAQUE, .bytes = 1},
    {"fp8e8m0", HCCL_DATA_TYPE_FP8E8M0, OPAQUE, .bytes = 1},
};

const data_type *type_of(HcclDataType id)
{
    for (int i = 0; i < TYPE_COUNT; i++)
        if (data_types[i].id == id)
            return &data_types[i];
    abort();
}

static uint64_t sign_bit(const data_type *type)
{
    return UINT64_C(1) << (type->exponent_bits + type->fraction_bits);
}

static uint64_t hidden_bit(const data_type *type)
{
    return UINT64_C(1) << type->fraction_bits;
}

/* The magnitude after the largest number: infinity, or NaN for a type without it. */
static uint64_t overflow_bits(const data_type *type)
{
    return sign_bit(type) - (type->lacks_infinity ? 1 : hidden_bit(type));
}

/* Subnormal numbers are multiples of two to this power. */
static int least_exponent(const data_type *type)
{
    const int bias = (1 << (type->exponent_bits - 1)) - 1;

    return 1 - bias - type->fraction_bits;
}

static long double decode_magnitude(const data_type *type, uint64_t bits)
{
    const int exponent = (int)(bits >> type->fraction_bits);
    const uint64_t fraction = bits % hidden_bit(type);

    if (bits >= overflow_bits(type))
        return fraction == 0 ? INFINITY : NAN;
    if (exponent == 0)
        return ldexpl(fraction, least_exponent(type));
    return ldexpl(hidden_bit(type) + fraction, least_exponent(type) + exponent - 1);
}

long double decode_float(const data_type *type, uint64_t bits)
{
    const long double magnitude = decode_magnitude(type, bits % sign_bit(type));

    return bits & sign_bit(type) ? -magnitude : magnitude;
}

static uint64_t encode_magnitude(const data_type *type, long double value)
{
    if (isnan(value))
        return sign_bit(type) - 1;
    if (value == 0)
        return 0;
    if (value >= ldexpl(1, 1 << type->exponent_bits))
        return overflow_bits(type);

    int exponent = ilogbl(value) - type->fraction_bits; /* of the last place */
    if (exponent < least_exponent(type))
        exponent = least_exponent(type);

    /* The hidden bit, and a carry out of the rounding, add themselves to the exponent field. */
    const uint64_t significand = (uint64_t)rintl(ldexpl(value, -exponent));
    const uint64_t bits = (exponent - least_exponent(type)) * hidden_bit(type) + significand;
    return bits < overflow_bits(type) ? bits : overflow_bits(type);
}

uint64_t encode_float(const data_type *type, long double value)
{
    return (signbit(value) ? sign_bit(type) : 0) | encode_magnitude(type, fabsl(value));
}

uint64_t load_bits(const data_type *type, const void *element)
{
    uint64_t bits = 0;

    memcpy(&bits, element, type->bytes);
    return bits;
}

void store_bits(const data_type *type, void *element, uint64_t bits)
{
    memcpy(element, &bits, type->bytes);
}
