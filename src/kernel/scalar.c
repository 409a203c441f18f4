/* scalar.c - the kernels for any CPU. The compiler makes of the vectors what the baseline allows.
 */
#include "kernel/isa.h"

#define VECTOR_BYTES 16
#include "kernel/vector.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

static inline vector load_part(const char *from, size_t bytes)
{
    if (bytes == VECTOR_BYTES)
        return *(const unaligned_vector *)from;
    vector value = {0};
    memcpy(&value, from, bytes);
    return value;
}

static inline void store_part(char *to, vector value, size_t bytes)
{
    if (bytes == VECTOR_BYTES)
        *(unaligned_vector *)to = value;
    else
        memcpy(to, &value, bytes);
}

static inline void stream(char *to, vector value)
{
#ifdef __SSE2__
    _mm_stream_si128((__m128i *)to, (__m128i)value);
#else
    *(unaligned_vector *)to = value;
#endif
}

static inline pair unzip(vector low, vector high)
{
    return (pair){{low[0], low[2], high[0], high[2]}, {low[1], low[3], high[1], high[3]}};
}

static inline pair zip(vector even, vector odd)
{
    return (pair){{even[0], odd[0], even[1], odd[1]}, {even[2], odd[2], even[3], odd[3]}};
}

static inline bool has_nan(vector a, vector b)
{
    const u64s numbers = (u64s)(((f32s)a <= __builtin_inff()) & ((f32s)b <= __builtin_inff()));
    return (numbers[0] & numbers[1]) != UINT64_MAX;
}

#include "kernel/table.h"

const tutti_kernels tutti_kernels_scalar = KERNELS("scalar");
