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

#endif
