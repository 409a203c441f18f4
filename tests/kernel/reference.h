/* reference.h - what the kernels must compute, one element at a time and with none of their tricks.
 *
 * A value is the bits of an element, in the low end of a uint64_t.
 */
#ifndef REFERENCE_H
#define REFERENCE_H

#include <hccl/hccl_types.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum kind { SIGNED, UNSIGNED, FLOAT, FINITE_FLOAT /* has no infinity and one NaN */ } kind;

typedef struct format {
    const char *name;
    HcclDataType type;
    kind kind;
    size_t bytes;
    int fraction_bits;
} format;

enum { FORMAT_COUNT = 14 };
extern const format formats[FORMAT_COUNT];

static inline bool is_float(const format *of)
{
    return of->kind == FLOAT || of->kind == FINITE_FLOAT;
}

static inline uint64_t all_bits(const format *of)
{
    return UINT64_MAX >> (64 - 8 * of->bytes);
}

static inline uint64_t sign_bit(const format *of)
{
    return all_bits(of) / 2 + 1;
}

static inline uint64_t exponent_unit(const format *of)
{
    return UINT64_C(1) << of->fraction_bits;
}

/* The format of partial results. */
const format *wide_format(const format *of);

double decode(const format *from, uint64_t value);
uint64_t encode(const format *to, double number); /* rounds to nearest even */

uint64_t convert(const format *to, const format *from, uint64_t value);
uint64_t combine(const format *of, HcclReduceOp reduction, uint64_t a, uint64_t b);

#endif
