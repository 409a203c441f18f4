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

enum { FP16_FRACTION_BITS = 10, FP16_BIAS = 15, FP16_INFINITY = 0x7c00, FP16_NAN = 0x7e00 };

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

/* Widens the fp16 in the low bits of each lane. */
INLINE vector widen_lanes(vector code)
{
    const uint32_t one_binade = 1U << FP32_FRACTION_BITS;
    const uint32_t rebias = (FP32_BIAS - FP16_BIAS) * one_binade;
    const vector magnitude = code & 0x7fff;
    const vector sign = code >> 15 << 31;

    const vector normal = (magnitude << (FP32_FRACTION_BITS - FP16_FRACTION_BITS)) + rebias;
    /* Read as if in the lowest normal binade, then rid of the leading one that it lacks. */
    const f32s subnormal = (f32s)(normal + one_binade) - (f32s)splat(rebias + one_binade);
    const vector special = ~under(magnitude, FP16_INFINITY) & FP32_INFINITY;
    return choose(under(magnitude, 1U << FP16_FRACTION_BITS), (vector)subnormal, normal) | special |
           sign;
}

/* Leaves each lane's fp16 in its low bits. */
INLINE vector narrow_lanes(vector x)
{
    const uint32_t one_binade = 1U << FP32_FRACTION_BITS;
    const uint32_t rebias = (FP32_BIAS - FP16_BIAS) * one_binade;
    const unsigned dropped = FP32_FRACTION_BITS - FP16_FRACTION_BITS;
    const vector magnitude = x & FP32_MAGNITUDE;
    const vector sign = x >> 31 << 15;

    const vector normal = nudge(magnitude - rebias, dropped) >> dropped;
    /* The anchor's last place is worth the least subnormal, so the addition does the rounding. */
    const vector anchor = splat(rebias + (dropped + 1) * one_binade);
    const vector subnormal = (vector)((f32s)magnitude + (f32s)anchor) - anchor;
    const vector code = choose(under(magnitude, rebias + one_binade), subnormal, normal);

    const vector fits = under(code, FP16_INFINITY);
    const vector is_number = under(magnitude, FP32_INFINITY + 1);
    return choose(is_number, choose(fits, code, splat(FP16_INFINITY)) | sign, splat(FP16_NAN));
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
    return (pair){widen_lanes(x), widen_lanes(x >> 16)};
}

static inline vector narrow_fp16(vector even, vector odd)
{
    return narrow_lanes(even) | narrow_lanes(odd) << 16;
}
#endif

/* The 8-bit formats go by way of fp16, which instructions convert and whose lanes are twice as
 * many. E5M2 is its high byte. E4M3 is the same with one bit less of exponent, so fp16 reads it too
 * small. */

#define E4M3_SCALE 256.0F

/* Cuts an fp32 to five bits of fraction, the last of which is set if anything was lost. That is
 * exact in fp16 wherever an 8-bit float is not zero, and rounds to the same 8-bit float. */
INLINE vector round_to_odd(vector x)
{
    const uint32_t lost = (1U << (FP32_FRACTION_BITS - 5)) - 1;
    return (x | ((x & lost) + lost)) & ~lost;
}

/* These four have the code in the high byte of each 16-bit lane, and zero in the low one. */

static inline pair widen_e5m2(u16s code)
{
    return widen_fp16((vector)code);
}

static inline u16s narrow_e5m2(vector first, vector second)
{
    const u16s half = (u16s)narrow_fp16(round_to_odd(first), round_to_odd(second));
    return (half + 0x7f + ((half >> 8) & 1)) & 0xff00;
}

static inline pair widen_e4m3(u16s code)
{
    const u16s is_nan = (u16s)((code & 0x7f00) == 0x7f00);
    const u16s half = ((u16s)((i16s)code >> 1) & 0xbfff) | is_nan;
    const pair small = widen_fp16((vector)half);
    return (pair){(vector)((f32s)small.first * E4M3_SCALE),
                  (vector)((f32s)small.second * E4M3_SCALE)};
}

static inline u16s narrow_e4m3(vector first, vector second)
{
    const u16s half = (u16s)narrow_fp16(round_to_odd((vector)((f32s)first / E4M3_SCALE)),
                                        round_to_odd((vector)((f32s)second / E4M3_SCALE)));
    const u16s nudged = (half & 0x7fff) + 0x3f + ((half >> 7) & 1);
    const u16s fits = (u16s)((i16s)nudged < 0x3f80);
    const u16s code = ((nudged << 1) & 0x7f00) | (half & 0x8000);
    return (u16s)choose((vector)fits, (vector)code, splat(0x7f007f00));
}

#endif
