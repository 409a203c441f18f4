/* vector.h - what the kernels need from an instruction set.
 *
 * The kernels are written once, on the compiler's vector extensions. An instruction set's file
 * defines VECTOR_BYTES, includes this, defines the functions below, and includes table.h.
 */
#ifndef TUTTI_KERNEL_VECTOR_H
#define TUTTI_KERNEL_VECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "lanes are numbered from the low end");

/* For code that must melt into its caller, where most of its arguments are constants. Builds for
 * debugging gain nothing by that, and would take ten times as long to compile. */
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define INLINE static inline __attribute__((always_inline))
#else
#define INLINE static inline
#endif
#define UNROLLED _Pragma("GCC unroll 4")

#define VECTOR __attribute__((vector_size(VECTOR_BYTES)))
typedef int8_t i8s VECTOR;
typedef int16_t i16s VECTOR;
typedef int32_t i32s VECTOR;
typedef int64_t i64s VECTOR;
typedef uint8_t u8s VECTOR;
typedef uint16_t u16s VECTOR;
typedef uint32_t u32s VECTOR;
typedef uint64_t u64s VECTOR;
typedef float f32s VECTOR;
typedef double f64s VECTOR;

/* A register's bits. Casts between vectors keep the bits. */
typedef u32s vector;
typedef vector unaligned_vector __attribute__((aligned(1), may_alias));

typedef struct pair {
    vector first, second;
} pair;

/* The first 1 to VECTOR_BYTES bytes, touching no others. */
static inline vector load_part(const char *from, size_t bytes);
static inline void store_part(char *to, vector value, size_t bytes);

/* Stores past the cache, at a multiple of VECTOR_BYTES. */
static inline void stream(char *to, vector value);

/* Sorts consecutive 32-bit lanes into the even and the odd ones; and back. */
static inline pair unzip(vector low, vector high);
static inline pair zip(vector even, vector odd);

/* Whether an fp32 lane of either is NaN. */
static inline bool has_nan(vector a, vector b);

/* Optional: between fp16 and consecutive fp32 lanes, rounding to nearest even. */
#ifdef CONVERTS_FP16
static inline pair widen_fp16(vector halves);
static inline vector narrow_fp16(vector low, vector high);
#endif

INLINE vector splat(uint32_t lane)
{
    return (vector){0} + lane;
}

/* `mask` is the result of a comparison. */
INLINE vector choose(vector mask, vector yes, vector no)
{
    return (yes & mask) | (no & ~mask);
}

#endif
