/* avx512.c - the kernels for AVX-512 F, BW, VL and DQ. */
#include "kernel/isa.h"

#define VECTOR_BYTES 64
#define CONVERTS_FP16
#include "kernel/vector.h"

#include <immintrin.h>

static inline __mmask64 first_bytes(size_t bytes)
{
    return _bzhi_u64(UINT64_MAX, bytes);
}

/* Masked-off bytes still count towards splitting a cache line, so tiny parts use a short access. */
static inline vector load_part(const char *from, size_t bytes)
{
    if (bytes <= sizeof(__m128i))
        return (vector)_mm512_zextsi128_si512(_mm_maskz_loadu_epi8(first_bytes(bytes), from));
    return (vector)_mm512_maskz_loadu_epi8(first_bytes(bytes), from);
}

static inline void store_part(char *to, vector value, size_t bytes)
{
    if (bytes <= sizeof(__m128i))
        _mm_mask_storeu_epi8(to, first_bytes(bytes), _mm512_castsi512_si128((__m512i)value));
    else
        _mm512_mask_storeu_epi8(to, first_bytes(bytes), (__m512i)value);
}

static inline void stream(char *to, vector value)
{
    _mm512_stream_si512((__m512i *)to, (__m512i)value);
}

/* Lanes 0 to 15 are a's, and 16 to 31 are b's. */
static inline vector pick(vector lanes, vector a, vector b)
{
    return (vector)_mm512_permutex2var_epi32((__m512i)a, (__m512i)lanes, (__m512i)b);
}

static inline pair unzip(vector low, vector high)
{
    const vector even = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    return (pair){pick(even, low, high), pick(even + 1, low, high)};
}

static inline pair zip(vector even, vector odd)
{
    const vector low = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    return (pair){pick(low, even, odd), pick(low + 8, even, odd)};
}

static inline bool has_nan(vector a, vector b)
{
    return _mm512_cmp_ps_mask((__m512)a, (__m512)b, _CMP_UNORD_Q) != 0;
}

static inline pair widen_fp16(vector halves)
{
    return (pair){(vector)_mm512_cvtph_ps(_mm512_castsi512_si256((__m512i)halves)),
                  (vector)_mm512_cvtph_ps(_mm512_extracti64x4_epi64((__m512i)halves, 1))};
}

static inline vector narrow_fp16(vector low, vector high)
{
    const __m256i a = _mm512_cvtps_ph((__m512)low, _MM_FROUND_TO_NEAREST_INT);
    const __m256i b = _mm512_cvtps_ph((__m512)high, _MM_FROUND_TO_NEAREST_INT);
    return (vector)_mm512_inserti64x4(_mm512_castsi256_si512(a), b, 1);
}

#include "kernel/table.h"

const tutti_kernels tutti_kernels_avx512 = KERNELS("avx512");
