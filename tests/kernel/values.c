/* The kernels' arithmetic: every value where that is possible, and else the hard ones. */
#include "../tap.h"
#include "trial.h"

#include <math.h>

enum { SPECIALS = 32, NEIGHBOURS = 4 };

static uint64_t every_value(const format *of, size_t source, size_t index)
{
    return index >> (source * 8 * of->bytes);
}

/* With either sign: zero, subnormals, one, the largest numbers, infinity and NaNs. For an integer
 * they include 0, 1, -1 and both limits. */
static uint64_t special(const format *of, size_t which)
{
    const uint64_t top = sign_bit(of), unit = exponent_unit(of), one = top / 2 - unit;
    const uint64_t low[] = {0, 1, 3, unit - 1, unit, one - unit, one, one + 1};
    const uint64_t high[] = {top / 2, 0xffff, 2 * unit, unit + 1, unit, unit - 1, unit / 2, 1};
    const size_t at = which % 8;
    return (which & 8 ? top - high[at] : low[at]) ^ (which & 16 ? top : 0);
}

static uint64_t special_pairs(const format *of, size_t source, size_t index)
{
    return special(of, source == 0 ? index % SPECIALS : index / SPECIALS);
}

/* Floats of like size, so that sums round and the order of the fold shows. */
static uint64_t ordinary(const format *of, size_t source, size_t index)
{
    (void)source, (void)index;
    return is_float(of) ? encode(of, ldexp((double)(int64_t)random_bits(), -61)) : random_bits();
}

static const format *narrowing_to;

/* In fp32: each narrow value, the tie between it and the next, and both sides of that tie. */
static uint64_t around_ties(const format *of, size_t source, size_t index)
{
    (void)source;
    const uint64_t code = index / NEIGHBOURS;
    const double here = decode(narrowing_to, code), next = decode(narrowing_to, code + 1);
    const double step = isfinite(next) ? next - here : here - decode(narrowing_to, code - 1);
    if (index % NEIGHBOURS == 0)
        return encode(of, here);
    return encode(of, here + step / 2) + index % NEIGHBOURS - 2;
}

/* Into a narrow sink and a wide one. */
static trial trial_of(const format *of, generator *value, size_t source_count, size_t count)
{
    return (trial){.format = of,
                   .value = value,
                   .count = count,
                   .source_count = source_count,
                   .sink_count = 2,
                   .sinks[1].wide = true};
}

static bool every_reduction_passes(trial t)
{
    for (t.reduction = HCCL_REDUCE_SUM; t.reduction <= HCCL_REDUCE_MIN; t.reduction++)
        if (!passes(&t))
            return false;
    return true;
}

static void test_reductions(const format *of)
{
    trial specials = trial_of(of, special_pairs, 2, (size_t)SPECIALS * SPECIALS);
    specials.sinks[1].wide = false;
    tap_ok(every_reduction_passes(specials), "%s: special values reduce", of->name);
    specials.odd_mode = true;
    tap_ok(every_reduction_passes(specials), "%s: the caller's mode changes nothing", of->name);
    tap_ok(every_reduction_passes(trial_of(of, ordinary, 5, 4096)), "%s: sources fold in order",
           of->name);
    if (of->bytes == 1)
        tap_ok(every_reduction_passes(trial_of(of, every_value, 2, 1 << 16)),
               "%s: every pair reduces", of->name);
}

static void test_widths(const format *of)
{
    const size_t values = all_bits(of) + 1;
    const trial widening = trial_of(of, every_value, 1, values);
    tap_ok(passes(&widening), "%s: every value widens and narrows again", of->name);

    trial ties = trial_of(of, around_ties, 1, values * NEIGHBOURS);
    ties.sources[0].wide = true;
    narrowing_to = of;
    tap_ok(passes(&ties), "%s: every tie rounds to even, and its neighbours to nearest", of->name);

    trial specials = trial_of(of, special_pairs, 2, (size_t)SPECIALS * SPECIALS);
    specials.sources[0].wide = specials.sources[1].wide = true;
    tap_ok(every_reduction_passes(specials), "%s: special partial results reduce", of->name);
}

/* Codes from IEEE 754 and from the OCP 8-bit floating point specification. */
static void test_reference(void)
{
    static const struct {
        HcclDataType type;
        double number;
        long long code;
    } facts[] = {
        {HCCL_DATA_TYPE_FP64, 0.1, 0x3fb999999999999a},
        {HCCL_DATA_TYPE_FP32, 0.1, 0x3dcccccd},
        {HCCL_DATA_TYPE_FP32, NAN, 0x7fc00000},
        {HCCL_DATA_TYPE_BFP16, -1, 0xbf80},
        {HCCL_DATA_TYPE_FP16, 65504, 0x7bff},
        {HCCL_DATA_TYPE_FP16, 65520, 0x7c00},
        {HCCL_DATA_TYPE_FP16, 0x1p-24, 0x0001},
        {HCCL_DATA_TYPE_FP8E4M3, 448, 0x7e},
        {HCCL_DATA_TYPE_FP8E4M3, 465, 0x7f},
        {HCCL_DATA_TYPE_FP8E4M3, 0x1p-9, 0x01},
        {HCCL_DATA_TYPE_FP8E5M2, 57344, 0x7b},
        {HCCL_DATA_TYPE_FP8E5M2, -61440, 0xfc},
    };
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++) {
        const format *of = formats;
        while (of->type != facts[i].type)
            of++;
        tap_is((long long)encode(of, facts[i].number), facts[i].code,
               "the reference knows %g in %s", facts[i].number, of->name);
    }
}

int main(void)
{
    test_reference();
    for (const format *of = formats; of < formats + FORMAT_COUNT; of++) {
        test_reductions(of);
        if (wide_format(of) != of)
            test_widths(of);
    }
    return tap_done();
}
