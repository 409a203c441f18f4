/* kernel.h - copying and reducing, from several sources to several sinks in one call.
 *
 * Every instruction set gives the same bits, whatever the thread's floating-point mode. Floats
 * narrower than 32 bits are added and multiplied in fp32; such an fp32 partial result is called
 * wide.
 */
#ifndef TUTTI_KERNEL_KERNEL_H
#define TUTTI_KERNEL_KERNEL_H

#include "base/error.h"

typedef struct tutti_type {
    const char *name;   /* "fp32", "bf16", "int8" */
    uint8_t bytes;      /* of an element; a power of two */
    uint8_t wide_bytes; /* of a partial sum or product */
    bool reduces, is_float;
} tutti_type;

/* Partial results are 2 to this power times as wide as the elements. */
static inline unsigned tutti_widening_of(const tutti_type *type, HcclReduceOp reduction)
{
    if (reduction == HCCL_REDUCE_MAX || reduction == HCCL_REDUCE_MIN)
        return 0;
    return (unsigned)(__builtin_ctz(type->wide_bytes) - __builtin_ctz(type->bytes));
}
enum { TUTTI_WIDENINGS = 3 };

/* NULL for a value that names no type, or no reduction. */
const tutti_type *tutti_type_of(HcclDataType type);
const char *tutti_reduction_name(HcclReduceOp reduction); /* "sum", "prod", "max", "min" */

/* `wide` means nothing where partial results are as wide as the elements. */
typedef struct tutti_source {
    const void *data;
    bool wide;
} tutti_source;

typedef struct tutti_sink {
    void *data;
    bool wide;
    bool bypass_cache; /* store non-temporally; done and fenced when the kernel returns */
} tutti_sink;

/* Gives every sink ((source 0 op source 1) op source 2) ..., for `count` elements. There is at
 * least one of each; with one source it only changes the width. No alignment is needed. A sink may
 * be the very memory of a source of its width, but overlaps nothing otherwise. */
typedef void tutti_fold_kernel(const tutti_sink *sinks, size_t sink_count,
                               const tutti_source *sources, size_t source_count, size_t count);

/* Gives every sink the same bytes. Nothing overlaps, and `wide` is not read. */
typedef void tutti_copy_kernel(const tutti_sink *sinks, size_t sink_count, const void *source,
                               size_t bytes);

typedef struct tutti_kernels {
    const char *isa;
    tutti_copy_kernel *copy;
    tutti_fold_kernel *fold[HCCL_DATA_TYPE_FP8E8M0 + 1][HCCL_REDUCE_MIN + 1];
} tutti_kernels;

/* The kernels of the instruction set with that name, or for "" the best that this CPU has. A name
 * that is unknown, or more than the CPU has, is HCCL_E_PARA. */
tutti_status tutti_kernels_find(const char *isa, const tutti_kernels **kernels);

#endif
