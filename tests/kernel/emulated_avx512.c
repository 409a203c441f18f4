/* The AVX-512 kernels, built for AVX2, so that a CPU without AVX-512 tests them too. The compiler
 * splits their vectors, and their few intrinsics are redone here as Intel's manual describes them.
 */
#include <immintrin.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef union bits {
    __m512i whole;
    __m256i halves[2];
    __m128i quarters[4];
    uint32_t lanes[16];
    float floats[16];
    char bytes[64];
} bits;

static bits load_masked(uint64_t mask, const char *from, int width)
{
    bits result = {0};

    for (int i = 0; i < width; i++)
        if (mask >> i & 1)
            result.bytes[i] = from[i];
    return result;
}

static void store_masked(char *to, uint64_t mask, bits value, int width)
{
    for (int i = 0; i < width; i++)
        if (mask >> i & 1)
            to[i] = value.bytes[i];
}

static void store_aligned(void *to, __m512i value)
{
    if ((uintptr_t)to % sizeof value)
        abort();
    memcpy(to, &value, sizeof value);
}

static __m512i permute(bits a, bits indices, bits b)
{
    bits result;

    for (int i = 0; i < 16; i++)
        result.lanes[i] = (indices.lanes[i] & 16 ? b : a).lanes[indices.lanes[i] & 15];
    return result.whole;
}

static unsigned find_unordered(bits a, bits b)
{
    unsigned mask = 0;

    for (int i = 0; i < 16; i++)
        mask |= (unsigned)__builtin_isunordered(a.floats[i], b.floats[i]) << i;
    return mask;
}

static __m512i from_fp16(bits x)
{
    return (bits){.halves = {(__m256i)_mm256_cvtph_ps(x.quarters[0]),
                             (__m256i)_mm256_cvtph_ps(x.quarters[1])}}
        .whole;
}

#define BITS(x) ((bits){.whole = (__m512i)(x)})
#define TO_FP16(x, half, mode) _mm256_cvtps_ph((__m256)BITS(x).halves[half], mode)

/* NOLINTBEGIN(bugprone-reserved-identifier): they stand in for the compiler's own. */
#undef _mm512_cmp_ps_mask
#undef _mm512_cvtps_ph
#undef _mm512_extracti64x4_epi64
#undef _mm512_inserti64x4
#define _bzhi_u64(x, n) ((n) < 64 ? (x) & ((UINT64_C(1) << (n)) - 1) : (x))
#define _mm_maskz_loadu_epi8(mask, from) load_masked(mask, from, 16).quarters[0]
#define _mm_mask_storeu_epi8(to, mask, x) store_masked(to, mask, (bits){.quarters = {x}}, 16)
#define _mm512_maskz_loadu_epi8(mask, from) load_masked(mask, from, 64).whole
#define _mm512_mask_storeu_epi8(to, mask, x) store_masked(to, mask, BITS(x), 64)
#define _mm512_stream_si512 store_aligned
#define _mm512_zextsi128_si512(x) ((bits){.quarters = {x}}).whole
#define _mm512_castsi256_si512(x) ((bits){.halves = {x}}).whole
#define _mm512_castsi512_si128(x) BITS(x).quarters[0]
#define _mm512_castsi512_si256(x) BITS(x).halves[0]
#define _mm512_extracti64x4_epi64(x, half) BITS(x).halves[half]
#define _mm512_inserti64x4(x, high, one) ((bits){.halves = {BITS(x).halves[(one)-1], high}}).whole
#define _mm512_permutex2var_epi32(a, indices, b) permute(BITS(a), BITS(indices), BITS(b))
#define _mm512_cmp_ps_mask(a, b, unordered) find_unordered(BITS(a), BITS(b))
#define _mm512_cvtph_ps(x) from_fp16((bits){.halves = {x}})
#define _mm512_cvtps_ph(x, mode) _mm256_set_m128i(TO_FP16(x, 1, mode), TO_FP16(x, 0, mode))
/* NOLINTEND(bugprone-reserved-identifier) */

#define tutti_kernels_avx512 emulated_avx512
#include "kernel/avx512.c" /* NOLINT(bugprone-suspicious-include) */
