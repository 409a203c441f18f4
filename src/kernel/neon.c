/* neon.c - the kernels for the Advanced SIMD that every 64-bit Arm CPU has. */
#include "kernel/isa.h"

#define VECTOR_BYTES 16
#define CONVERTS_FP16
#include "kernel/vector.h"

#include <arm_neon.h>
#include <string.h>

/* Eight bytes, one double or long, is the usual tiny call. */
static inline vector load_part(const char *from, size_t bytes)
{
    if (bytes == VECTOR_BYTES)
        return *(const unaligned_vector *)from;
    if (bytes == 8)
        return (vector)vcombine_u8(vld1_u8((const uint8_t *)from), vdup_n_u8(0));
    vector value = {0};
    memcpy(&value, from, bytes);
    return value;
}

static inline void store_part(char *to, vector value, size_t bytes)
{
    if (bytes == VECTOR_BYTES)
        *(unaligned_vector *)to = value;
    else if (bytes == 8)
        vst1_u8((uint8_t *)to, vget_low_u8((uint8x16_t)value));
    else
        memcpy(to, &value, bytes);
}

/* Arm's cores notice a run of whole lines by themselves, and stop keeping them. */
static inline void stream(char *to, vector value)
{
    *(unaligned_vector *)to = value;
}

static inline pair unzip(vector low, vector high)
{
    return (pair){(vector)vuzp1q_u32((uint32x4_t)low, (uint32x4_t)high),
                  (vector)vuzp2q_u32((uint32x4_t)low, (uint32x4_t)high)};
}

static inline pair zip(vector even, vector odd)
{
    return (pair){(vector)vzip1q_u32((uint32x4_t)even, (uint32x4_t)odd),
                  (vector)vzip2q_u32((uint32x4_t)even, (uint32x4_t)odd)};
}

/* FMAX and FMAXV pass a NaN on. */
static inline bool has_nan(vector a, vector b)
{
    return __builtin_isnan(vmaxvq_f32(vmaxq_f32((float32x4_t)a, (float32x4_t)b)));
}

static inline pair widen_fp16(vector halves)
{
    return (pair){(vector)vcvt_f32_f16(vget_low_f16((float16x8_t)halves)),
                  (vector)vcvt_high_f32_f16((float16x8_t)halves)};
}

static inline vector narrow_fp16(vector low, vector high)
{
    return (vector)vcvt_high_f16_f32(vcvt_f16_f32((float32x4_t)low), (float32x4_t)high);
}

#include "kernel/table.h"

const tutti_kernels tutti_kernels_neon = KERNELS("neon");
