/* avx2.c - the kernels for AVX2 with F16C. */
#include "kernel/isa.h"

#define VECTOR_BYTES 32
#define CONVERTS_FP16
#include "kernel/vector.h"

#include <immintrin.h>
#include <string.h>

/* AVX2 masks no single bytes, and its masked stores are slow on AMD's CPUs. */
__attribute__((noinline)) static vector load_bytes(const char *from, size_t bytes)
{
    vector value = {0};
    memcpy(&value, from, bytes);
    return value;
}

__attribute__((noinline)) static void store_bytes(char *to, vector value, size_t bytes)
{
    memcpy(to, &value, bytes);
}

static inline vector load_part(const char *from, size_t bytes)
{
    if (bytes % 4 != 0)
        return load_bytes(from, bytes);
    const i32s wanted = (i32s){0, 4, 8, 12, 16, 20, 24, 28} < (int32_t)bytes;
    return (vector)_mm256_maskload_epi32((const int *)from, (__m256i)wanted);
}

static inline void store_part(char *to, vector value, size_t bytes)
{
    if (bytes == VECTOR_BYTES)
        *(unaligned_vector *)to = value;
    else if (bytes == 8)
        _mm_storeu_si64(to, _mm256_castsi256_si128((__m256i)value));
    else
        store_bytes(to, value, bytes);
}

static inline void stream(char *to, vector value)
{
    _mm256_stream_si256((__m256i *)to, (__m256i)value);
}

/* Shuffles stay within each 128-bit half; this swaps the middle quarters to make up for it. */
static inline __m256 cross(__m256 x)
{
    return (__m256)_mm256_permute4x64_pd((__m256d)x, _MM_SHUFFLE(3, 1, 2, 0));
}

static inline pair unzip(vector low, vector high)
{
    const __m256 a = (__m256)low, b = (__m256)high;
    return (pair){(vector)cross(_mm256_shuffle_ps(a, b, _MM_SHUFFLE(2, 0, 2, 0))),
                  (vector)cross(_mm256_shuffle_ps(a, b, _MM_SHUFFLE(3, 1, 3, 1)))};
}

static inline pair zip(vector even, vector odd)
{
    const __m256 a = cross((__m256)even), b = cross((__m256)odd);
    return (pair){(vector)_mm256_unpacklo_ps(a, b), (vector)_mm256_unpackhi_ps(a, b)};
}

static inline bool has_nan(vector a, vector b)
{
    return _mm256_movemask_ps(_mm256_cmp_ps((__m256)a, (__m256)b, _CMP_UNORD_Q)) != 0;
}

static inline pair widen_fp16(vector halves)
{
    return (pair){(vector)_mm256_cvtph_ps(_mm256_castsi256_si128((__m256i)halves)),
                  (vector)_mm256_cvtph_ps(_mm256_extracti128_si256((__m256i)halves, 1))};
}

static inline vector narrow_fp16(vector low, vector high)
{
    return (vector)_mm256_setr_m128i(_mm256_cvtps_ph((__m256)low, _MM_FROUND_TO_NEAREST_INT),
                                     _mm256_cvtps_ph((__m256)high, _MM_FROUND_TO_NEAREST_INT));
}

#include "kernel/table.h"

const tutti_kernels tutti_kernels_avx2 = KERNELS("avx2");
