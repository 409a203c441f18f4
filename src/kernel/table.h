/* table.h - makes a kernel of loop.h for every type and reduction.
 *
 * An instruction set's file includes this last, and initialises its tutti_kernels with KERNELS.
 */
#ifndef TUTTI_KERNEL_TABLE_H
#define TUTTI_KERNEL_TABLE_H

#include "kernel/drive.h"
#include "kernel/float_mode.h"
#include "kernel/loop.h"
#include "kernel/strings.h"

#include <string.h>

/* Less than a block is never streamed, so it needs no alignment and no fence. */
INLINE void fold(const tutti_loops *loops, encoding as, const tutti_sink *sinks, size_t sink_count,
                 const tutti_source *sources, size_t source_count, size_t count)
{
    if (count < loops->block && (as == AS_INTEGER || tutti_float_mode_is_default()))
        loops->edge(sinks, sink_count, sources, source_count, 0, count);
    else
        tutti_drive(sinks, sink_count, sources, source_count, count, loops);
}

#define LOOP(name, ...)                                                                          \
    __attribute__((noinline)) static void name(const tutti_sink *sinks, size_t sink_count,       \
                                               const tutti_source *sources, size_t source_count, \
                                               size_t begin, size_t end)                         \
    {                                                                                            \
        loop((recipe){__VA_ARGS__}, sinks, sink_count, sources, source_count, begin, end);       \
    }

#define KERNEL(name, as, bytes, wide_bytes, combine)                                          \
    LOOP(name##_body, as, bytes, (wide_bytes) / (bytes), combine, false)                      \
    LOOP(name##_edge, as, bytes, (wide_bytes) / (bytes), combine, true)                       \
    static void name(const tutti_sink *sinks, size_t sink_count, const tutti_source *sources, \
                     size_t source_count, size_t count)                                       \
    {                                                                                         \
        static const tutti_loops loops = {name##_body, name##_edge,                           \
                                          BLOCK_VECTORS * VECTOR_BYTES / (wide_bytes), bytes, \
                                          wide_bytes};                                        \
        fold(&loops, as, sinks, sink_count, sources, source_count, count);                    \
    }

#define ARITHMETIC_KERNELS(type, as, bytes, wide_bytes, lanes) \
    KERNEL(type##_sum, as, bytes, wide_bytes, sum_##lanes)     \
    KERNEL(type##_prod, as, bytes, wide_bytes, prod_##lanes)

#define ORDER_KERNELS(type, as, bytes, lanes)         \
    KERNEL(type##_max, as, bytes, bytes, max_##lanes) \
    KERNEL(type##_min, as, bytes, bytes, min_##lanes)

#define ALL_KERNELS(type, as, bytes, lanes)           \
    ARITHMETIC_KERNELS(type, as, bytes, bytes, lanes) \
    ORDER_KERNELS(type, as, bytes, lanes)

#define NARROW_FLOAT_KERNELS(type, as, bytes)    \
    ARITHMETIC_KERNELS(type, as, bytes, 4, f32s) \
    ORDER_KERNELS(type, AS_INTEGER, bytes, type)

ORDER_KERNELS(int8, AS_INTEGER, 1, i8s)
ORDER_KERNELS(int16, AS_INTEGER, 2, i16s)
ORDER_KERNELS(int32, AS_INTEGER, 4, i32s)
ORDER_KERNELS(int64, AS_INTEGER, 8, i64s)
ALL_KERNELS(uint8, AS_INTEGER, 1, u8s)
ALL_KERNELS(uint16, AS_INTEGER, 2, u16s)
ALL_KERNELS(uint32, AS_INTEGER, 4, u32s)
ALL_KERNELS(uint64, AS_INTEGER, 8, u64s)
ALL_KERNELS(fp32, AS_FP32, 4, f32s)
ALL_KERNELS(fp64, AS_FP64, 8, f64s)
NARROW_FLOAT_KERNELS(bf16, AS_BF16, 2)
NARROW_FLOAT_KERNELS(fp16, AS_FP16, 2)
NARROW_FLOAT_KERNELS(e4m3, AS_E4M3, 1)
NARROW_FLOAT_KERNELS(e5m2, AS_E5M2, 1)
KERNEL(copy_by_vectors, AS_INTEGER, 1, 1, keep_first)

static bool all_suit_memcpy(const tutti_sink *sinks, size_t sink_count, const void *source,
                            size_t bytes)
{
    for (size_t i = 0; i < sink_count; i++)
        if (sinks[i].bypass_cache || !tutti_suits_memcpy(sinks[i].data, source, bytes))
            return false;
    return true;
}

/* Where memcpy suits, one for each sink beats a loop that reads the source once. */
static void copy(const tutti_sink *sinks, size_t sink_count, const void *source, size_t bytes)
{
    if (!all_suit_memcpy(sinks, sink_count, source, bytes)) {
        copy_by_vectors(sinks, sink_count, &(tutti_source){.data = source}, 1, bytes);
        return;
    }
    for (size_t i = 0; i < sink_count; i++)
        memcpy(sinks[i].data, source, bytes);
}

#define FOLDS(arithmetic, order)                                                      \
    {                                                                                 \
        [HCCL_REDUCE_SUM] = arithmetic##_sum, [HCCL_REDUCE_PROD] = arithmetic##_prod, \
        [HCCL_REDUCE_MAX] = order##_max, [HCCL_REDUCE_MIN] = order##_min,             \
    }

#define KERNELS(name)                                        \
    {                                                        \
        .isa = (name), .copy = copy,                         \
        .fold = {                                            \
            [HCCL_DATA_TYPE_INT8] = FOLDS(uint8, int8),      \
            [HCCL_DATA_TYPE_INT16] = FOLDS(uint16, int16),   \
            [HCCL_DATA_TYPE_INT32] = FOLDS(uint32, int32),   \
            [HCCL_DATA_TYPE_INT64] = FOLDS(uint64, int64),   \
            [HCCL_DATA_TYPE_UINT8] = FOLDS(uint8, uint8),    \
            [HCCL_DATA_TYPE_UINT16] = FOLDS(uint16, uint16), \
            [HCCL_DATA_TYPE_UINT32] = FOLDS(uint32, uint32), \
            [HCCL_DATA_TYPE_UINT64] = FOLDS(uint64, uint64), \
            [HCCL_DATA_TYPE_FP32] = FOLDS(fp32, fp32),       \
            [HCCL_DATA_TYPE_FP64] = FOLDS(fp64, fp64),       \
            [HCCL_DATA_TYPE_BFP16] = FOLDS(bf16, bf16),      \
            [HCCL_DATA_TYPE_FP16] = FOLDS(fp16, fp16),       \
            [HCCL_DATA_TYPE_FP8E4M3] = FOLDS(e4m3, e4m3),    \
            [HCCL_DATA_TYPE_FP8E5M2] = FOLDS(e5m2, e5m2),    \
        },                                                   \
    }

#endif
