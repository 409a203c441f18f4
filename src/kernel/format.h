/* format.h - between narrow floats and fp32, and the one NaN of each format.
 *
 * A vector of narrow floats widens to two or four vectors. Shifts do that more cheaply than
 * shuffles, but deal the elements out in turn: even ones to the first vector, odd ones to the
 * second. Reducing does not mind, so it is wide operands that are dealt and gathered to match.
 */
#ifndef TUTTI_KERNEL_FORMAT_H
#define TUTTI_KERNEL_FORMAT_H

#include "kernel/vector.h"

enum { FP32_FRACTION_BITS = 23, FP32_BIAS = 127 };
#define FP32_MAGNITUDE 0x7fffffffU
#define FP32_INFINITY 0x7f800000U
#define FP32_NAN 0x7fc00000U
#define FP64_NAN UINT64_C(0x7ff8000000000000)

/* A float with a smaller exponent than fp32's. */
typedef struct minifloat {
    unsigned bits, fraction_bits, bias;
    uint32_t overflow; /* the code after the largest number: infinity, or else NaN */
    uint32_t nan;
} minifloat;

#define FP16 ((minifloat){16, 10, 15, 0x7c00, 0x7e00})
#define E4M3 ((minifloat){8, 3, 7, 0x7f, 0x7f})
#define E5M2 ((minifloat){8, 2, 15, 0x7c, 0x7e})

static inline vector canonical_fp32(vector x)
{
    const vector is_nan = (vector)((i32s)(x & FP32_MAGNITUDE) > (int32_t)FP32_INFINITY);
    return choose(is_nan, splat(FP32_NAN), x);
}

static inline vector canonical_fp64(vector x)
{
    const vector is_number = (vector)((f64s)x <= __builtin_inf());
    return choose(is_number, x, (vector)((u64s){0} + FP64_NAN));
}

/* For values that fit 31 bits: x86 compares signed lanes more cheaply. */
INLINE vector under(vector x, uint32_t limit)
{
    return (vector)((i32s)x < (int32_t)limit);
}

/* Adds what makes cutting off the low `dropped` bits round to nearest even. */
INLINE vector nudge(vector x, unsigned dropped)
{
    return x + ((1U << (dropped - 1)) - 1) + ((x >> dropped) & 1);
}

/* Widens the code in the low bits of each lane. */
INLINE vector widen_lanes(vector code, minifloat format)
{
    const uint32_t one_binade = 1U << FP32_FRACTION_BITS;
    const uint32_t rebias = (FP32_BIAS - format.bias) * one_binade;
    const vector magnitude = code & ((1U << (format.bits - 1)) - 1);
    const vector sign = code >> (format.bits - 1) << 31;

    const vector normal = (magnitude << (FP32_FRACTION_BITS - format.fraction_bits)) + rebias;
    /* Read as if in the lowest normal binade, then rid of the leading one that it lacks. */
    const f32s subnormal = (f32s)(normal + one_binade) - (f32s)splat(rebias + one_binade);
    const vector special = ~under(magnitude, format.overflow) & FP32_INFINITY;
    return choose(under(magnitude, 1U << format.fraction_bits), (vector)subnormal, normal) |
           special | sign;
}

/* Leaves each lane's code in its low bits. */
INLINE vector narrow_lanes(vector x, minifloat format)
{
    const uint32_t one_binade = 1U << FP32_FRACTION_BITS;
    const uint32_t rebias = (FP32_BIAS - format.bias) * one_binade;
    const unsigned dropped = FP32_FRACTION_BITS - format.fraction_bits;
    const vector magnitude = x & FP32_MAGNITUDE;
    const vector sign = x >> 31 << (format.bits - 1);

    const vector normal = nudge(magnitude - rebias, dropped) >> dropped;
    /* The anchor's last place is worth the least subnormal, so the addition does the rounding. */
    const vector anchor = splat(rebias + (dropped + 1) * one_binade);
    const vector subnormal = (vector)((f32s)magnitude + (f32s)anchor) - anchor;
    const vector code = choose(under(magnitude, rebias + one_binade), subnormal, normal);

    const vector fits = under(code, format.overflow);
    const vector is_number =
        format.overflow == format.nan ? fits : under(magnitude, FP32_INFINITY + 1);
    return choose(is_number, choose(fits, code, splat(format.overflow)) | sign, splat(format.nan));
}

/* The 16-bit formats. A NaN must be canonical before it is narrowed. */

static inline pair widen_bf16(vector x)
{
    return (pair){x << 16, x & 0xffff0000U};
}

static inline vector narrow_bf16(vector even, vector odd)
{
    /* Rounding both in 16-bit lanes takes half the work. */
    const u16s kept = (u16s)((even >> 16) | (odd & 0xffff0000U));
    const u16s dropped = (u16s)((even & 0xffffU) | (odd << 16));
    const u16s rounds_up = (u16s)((dropped | (kept & 1)) > 0x8000);
    return (vector)(kept - rounds_up);
}

#ifdef CONVERTS_FP16
enum { FP16_HANDS = 1 };
#else
enum { FP16_HANDS = 2 };

static inline pair widen_fp16(vector x)
{
    return (pair){widen_lanes(x, FP16), widen_lanes(x >> 16, FP16)};
}

static inline vector narrow_fp16(vector even, vector odd)
{
    return narrow_lanes(even, FP16) | narrow_lanes(odd, FP16) << 16;
}
#endif

/* The 8-bit formats: the low byte of each lane. */

static inline vector widen_e4m3(vector x)
{
    return widen_lanes(x, E4M3);
}

static inline vector narrow_e4m3(vector x)
{
    return narrow_lanes(x, E4M3);
}

static inline vector widen_e5m2(vector x)
{
    return widen_lanes(x, E5M2);
}

static inline vector narrow_e5m2(vector x)
{
    return narrow_lanes(x, E5M2);
}

#endif
