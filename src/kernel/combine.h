/* combine.h - the reductions, lane by lane. */
#ifndef TUTTI_KERNEL_COMBINE_H
#define TUTTI_KERNEL_COMBINE_H

#include "kernel/vector.h"

typedef vector combiner(vector a, vector b);

#define COMBINER(name, result)                    \
    static inline vector name(vector a, vector b) \
    {                                             \
        return (vector)(result);                  \
    }

/* For a copy, which has only one source. */
static inline vector keep_first(vector a, vector b)
{
    (void)b;
    return a;
}

#define BELOW(lanes, a, b) ((vector)((lanes)(a) < (lanes)(b)))

/* Signed integers use the unsigned ones, which wrap and give the same bits. */
#define ARITHMETIC(lanes)                          \
    COMBINER(sum_##lanes, ((lanes)a) + ((lanes)b)) \
    COMBINER(prod_##lanes, ((lanes)a) * ((lanes)b))

#define INTEGER_ORDER(lanes)                                \
    COMBINER(max_##lanes, choose(BELOW(lanes, a, b), b, a)) \
    COMBINER(min_##lanes, choose(BELOW(lanes, a, b), a, b))

/* An operand that loses the comparison is cleared, and the two are ORed. A NaN never loses and
 * stays one whatever is ORed in. Two zeros give -0 if either is, which is right for the minimum;
 * the maximum is negative only if both operands are. */
#define FLOAT_ORDER(lanes)                                                          \
    COMBINER(max_##lanes, ((a & ~BELOW(lanes, a, b)) | (b & ~BELOW(lanes, b, a))) & \
                              ((a & b) | ~(vector)(-(lanes){0})))                   \
    COMBINER(min_##lanes, (a & ~BELOW(lanes, b, a)) | (b & ~BELOW(lanes, a, b)))

/* Narrow floats are ordered by their codes. As signed integers those compare as the numbers do, but
 * in reverse if both are negative. `top` is the largest code that is not a NaN. */
#define CODE_ORDER(format, lanes, magnitude, top, nan)                                         \
    static inline vector pick_##format(vector a, vector b, vector if_below, vector otherwise)  \
    {                                                                                          \
        const vector is_below = BELOW(lanes, a, b) ^ BELOW(lanes, a & b, splat(0));            \
        const vector is_nan =                                                                  \
            (vector)((((lanes)a & (magnitude)) > (top)) | (((lanes)b & (magnitude)) > (top))); \
        return choose(is_nan, (vector)((lanes){0} + (nan)),                                    \
                      choose(is_below, if_below, otherwise));                                  \
    }                                                                                          \
    COMBINER(max_##format, pick_##format(a, b, b, a))                                          \
    COMBINER(min_##format, pick_##format(a, b, a, b))

ARITHMETIC(u8s)
ARITHMETIC(u16s)
ARITHMETIC(u32s)
ARITHMETIC(u64s)
ARITHMETIC(f32s)
ARITHMETIC(f64s)

INTEGER_ORDER(i8s)
INTEGER_ORDER(i16s)
INTEGER_ORDER(i32s)
INTEGER_ORDER(i64s)
INTEGER_ORDER(u8s)
INTEGER_ORDER(u16s)
INTEGER_ORDER(u32s)
INTEGER_ORDER(u64s)
FLOAT_ORDER(f32s)
FLOAT_ORDER(f64s)
CODE_ORDER(bf16, i16s, INT16_MAX, 0x7f80, 0x7fc0)
CODE_ORDER(fp16, i16s, INT16_MAX, 0x7c00, 0x7e00)
CODE_ORDER(e4m3, i8s, INT8_MAX, 0x7e, 0x7f)
CODE_ORDER(e5m2, i8s, INT8_MAX, 0x7c, 0x7e)

#endif
