#include "reference.h"

#include "random.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* What a reduced element may be: a range for floats, and `bits` for integers. */
typedef struct verdict {
    long double low, high;
    uint64_t bits;
} verdict;

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* ---- Inputs ---- */

/* The precision in which partial results are held. */
static int working_digits(const data_type *type)
{
    return type->bytes == sizeof(double) ? DBL_MANT_DIG : FLT_MANT_DIG;
}

/* Terms fill a narrow type, so that a partial sum that was rounded to it would show. */
static long double whole_number(const call *what, uint64_t noise)
{
    static const int factors[] = {1, 1, 2, 3};
    const uint64_t exact = (UINT64_C(1) << working_digits(what->type)) / MOST_RANKS;

    if (what->reduction == HCCL_REDUCE_PROD)
        return factors[noise % LENGTH(factors)];
    return noise % smaller(UINT64_C(2) << what->type->fraction_bits, exact);
}

/* From 1/4 to 4, so that no partial product overflows or underflows. */
static long double fraction(uint64_t noise)
{
    return ldexpl(1 + ldexpl(noise >> 2, -62), (int)(noise % 4) - 2);
}

/* Large terms swallow the small ones that they meet before they cancel each other. */
static long double large_or_small(const data_type *type, uint64_t noise)
{
    const long double large = type->exponent_bits < 5 ? 0x1p6 : 0x1p13;

    return noise % 2 ? large : fraction(mix(noise, 0)) / large;
}

static long double magnitude(const call *what, uint64_t noise)
{
    if (what->values == WHOLE)
        return whole_number(what, noise);
    if (what->values == EXTREMES && noise % 23 < 2)
        return noise % 23 ? INFINITY : NAN;
    if (what->values == CANCELLING && what->reduction == HCCL_REDUCE_SUM)
        return large_or_small(what->type, noise);
    return fraction(noise);
}

static uint64_t noise_at(const call *what, int id, uint64_t index)
{
    return mix(mix(what->seed, id), index % PERIOD);
}

static uint64_t operand_bits(const call *what, int id, uint64_t index)
{
    const uint64_t noise = noise_at(what, id, index);

    if (what->type->kind == FLOATING) {
        const long double value = magnitude(what, mix(noise, 0));
        return encode_float(what->type, noise % 2 ? -value : value);
    }
    /* With even factors, a product of many would wrap to zero. */
    return what->reduction == HCCL_REDUCE_PROD ? noise | 1 : noise;
}

static void make_element(const call *what, int id, uint64_t index, void *element)
{
    if (what->operation->reduces && what->type->kind != OPAQUE) {
        store_bits(what->type, element, operand_bits(what, id, index));
    } else {
        const uint64_t noise = noise_at(what, id, index);
        const uint64_t words[MOST_ELEMENT_BYTES / sizeof noise] = {noise, mix(noise, 0)};
        memcpy(element, words, what->type->bytes);
    }
}

void fill_input(const call *what, int id, void *input, uint64_t count)
{
    const size_t width = what->type->bytes;
    char *bytes = input;

    for (uint64_t i = 0; i < smaller(count, PERIOD); i++)
        make_element(what, id, i, bytes + i * width);
    for (uint64_t i = PERIOD; i < count; i += PERIOD)
        memcpy(bytes + i * width, bytes, smaller(count - i, PERIOD) * width);
}

/* ---- Results ---- */

static bool is_less(const data_type *type, uint64_t a, uint64_t b)
{
    const size_t unused = 64 - 8 * type->bytes;
    const uint64_t bias = type->kind == SIGNED ? UINT64_C(1) << 63 : 0;

    return (a << unused) + bias < (b << unused) + bias;
}

static uint64_t fold_integers(const call *what, uint64_t a, uint64_t b)
{
    switch (what->reduction) {
    case HCCL_REDUCE_SUM:
        return a + b;
    case HCCL_REDUCE_PROD:
        return a * b;
    case HCCL_REDUCE_MAX:
        return is_less(what->type, a, b) ? b : a;
    default:
        return is_less(what->type, a, b) ? a : b;
    }
}

static verdict reduce_integers(const call *what, int size, uint64_t index)
{
    uint64_t result = operand_bits(what, 0, index);

    for (int id = 1; id < size; id++)
        result = fold_integers(what, result, operand_bits(what, id, index));
    return (verdict){.bits = load_bits(what->type, &result)};
}

static long double fold_floats(const call *what, long double a, long double b)
{
    if (isnan(a) || isnan(b))
        return NAN;
    switch (what->reduction) {
    case HCCL_REDUCE_SUM:
        return a + b;
    case HCCL_REDUCE_PROD:
        return a * b;
    case HCCL_REDUCE_MAX:
        return fmaxl(a, b);
    default:
        return fminl(a, b);
    }
}

/* How far any order of folding can stray before the last rounding. No partial result is larger
 * than `scale`, and each of the size - 1 folds errs by at most half a unit in the last place. */
static long double error_bound(const call *what, int size, long double scale)
{
    const long double roundoff = ldexpl(1, -working_digits(what->type));

    if (what->reduction == HCCL_REDUCE_MAX || what->reduction == HCCL_REDUCE_MIN)
        return 0;
    if (!isfinite(scale) || (what->values == WHOLE && scale * roundoff <= 1))
        return 0;
    return size * roundoff * scale;
}

static verdict reduce_floats(const call *what, int size, uint64_t index)
{
    const data_type *type = what->type;
    long double result = decode_float(type, operand_bits(what, 0, index));
    long double scale = fabsl(result);

    for (int id = 1; id < size; id++) {
        const long double operand = decode_float(type, operand_bits(what, id, index));
        result = fold_floats(what, result, operand);
        scale = fold_floats(what, scale, fabsl(operand));
    }
    const long double error = error_bound(what, size, scale);
    return (verdict){.low = decode_float(type, encode_float(type, result - error)),
                     .high = decode_float(type, encode_float(type, result + error))};
}

static bool is_same(long double a, long double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static void expect_reduced(const call *what, const verdict *wanted, const void *element,
                           uint64_t position)
{
    const uint64_t bits = load_bits(what->type, element);

    if (what->type->kind != FLOATING) {
        if (bits != wanted->bits)
            fail("output %" PRIu64 " is %#" PRIx64 ", not %#" PRIx64, position, bits, wanted->bits);
        return;
    }
    const long double got = decode_float(what->type, bits);
    if (is_same(got, wanted->low) || is_same(got, wanted->high))
        return;
    if (!(wanted->low < got && got < wanted->high))
        fail("output %" PRIu64 " is %.18Lg, not from %.18Lg to %.18Lg", position, got, wanted->low,
             wanted->high);
}

static void expect_reduction(const call *what, int size, const span *part, const char *data)
{
    const size_t width = what->type->bytes;
    verdict wanted[PERIOD];

    for (uint64_t i = 0; i < smaller(part->count, PERIOD); i++)
        wanted[i] = what->type->kind == FLOATING ? reduce_floats(what, size, part->source + i)
                                                 : reduce_integers(what, size, part->source + i);

    for (uint64_t start = 0; start < part->count; start += PERIOD) {
        const uint64_t count = smaller(part->count - start, PERIOD);
        const char *period = data + start * width;
        if (start > 0 && memcmp(period, period - PERIOD * width, count * width) == 0)
            continue;
        for (uint64_t i = 0; i < count; i++)
            expect_reduced(what, &wanted[i], period + i * width, part->target + start + i);
    }
}

static void expect_copy(const call *what, const span *part, const char *data)
{
    const size_t width = what->type->bytes;
    char wanted[PERIOD * MOST_ELEMENT_BYTES];

    for (uint64_t i = 0; i < smaller(part->count, PERIOD); i++)
        make_element(what, part->from, part->source + i, wanted + i * width);

    for (uint64_t start = 0; start < part->count; start += PERIOD) {
        const char *period = data + start * width;
        if (memcmp(period, wanted, smaller(part->count - start, PERIOD) * width) == 0)
            continue;
        uint64_t i = 0;
        while (memcmp(period + i * width, wanted + i * width, width) == 0)
            i++;
        fail("output %" PRIu64 " is not input %" PRIu64 " of rank %d", part->target + start + i,
             part->source + start + i, part->from);
    }
}

void expect_span(const call *what, int size, const span *part, const void *data)
{
    if (part->from == REDUCED)
        expect_reduction(what, size, part, data);
    else
        expect_copy(what, part, data);
}

/* ---- Strict mode ---- */

static double fold_in_working_precision(const call *what, double a, double b)
{
    const bool adds = what->reduction == HCCL_REDUCE_SUM;

    if (what->type->bytes == sizeof(double))
        return adds ? a + b : a * b;
    return adds ? (float)a + (float)b : (float)a * (float)b;
}

static uint64_t fold_tree(const call *what, int size, uint64_t index)
{
    double x[MOST_RANKS] = {0};

    for (int id = 0; id < size; id++)
        x[id] = (double)decode_float(what->type, operand_bits(what, id, index));
    for (int half = MOST_RANKS / 2; half > 0; half /= 2)
        for (int i = half; i < size && i < 2 * half; i++)
            x[i - half] = fold_in_working_precision(what, x[i - half], x[i]);
    return encode_float(what->type, x[0]);
}

static bool has_bits(const data_type *type, const void *element, uint64_t wanted)
{
    const uint64_t bits = load_bits(type, element);

    return bits == wanted || (isnan(decode_float(type, bits)) && isnan(decode_float(type, wanted)));
}

bool follows_fold_tree(const call *what, int size, const span *part, const void *data)
{
    const size_t width = what->type->bytes;
    const uint64_t head = smaller(part->count, PERIOD);
    const char *bytes = data;

    for (uint64_t i = 0; i < head; i++)
        if (!has_bits(what->type, bytes + i * width, fold_tree(what, size, part->source + i)))
            return false;
    return memcmp(bytes + head * width, bytes, (part->count - head) * width) == 0;
}
