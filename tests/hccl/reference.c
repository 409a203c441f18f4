/* The reference's own conversions, against the hardware's and the formats' published values. */
#include "harness/job.h"
#include "harness/numbers.h"
#include "harness/random.h"

#include <math.h>

static const struct {
    HcclDataType type;
    double value;
    uint64_t bits;
    const char *what;
} landmarks[] = {
    {HCCL_DATA_TYPE_FP16, -2, 0xc000, "minus two"},
    {HCCL_DATA_TYPE_FP16, 65504, 0x7bff, "the largest number"},
    {HCCL_DATA_TYPE_FP16, 0x1p-24, 0x0001, "the smallest number"},
    {HCCL_DATA_TYPE_FP16, 2049, 0x6800, "a tie that goes down"},
    {HCCL_DATA_TYPE_FP16, 2051, 0x6802, "a tie that goes up"},
    {HCCL_DATA_TYPE_FP16, 65520, 0x7c00, "overflow to infinity"},
    {HCCL_DATA_TYPE_BFP16, 1, 0x3f80, "one"},
    {HCCL_DATA_TYPE_BFP16, M_PI, 0x4049, "pi"},
    {HCCL_DATA_TYPE_FP8E4M3, 448, 0x7e, "the largest number"},
    {HCCL_DATA_TYPE_FP8E4M3, 0x1p-9, 0x01, "the smallest number"},
    {HCCL_DATA_TYPE_FP8E4M3, 464, 0x7e, "the last value that does not overflow"},
    {HCCL_DATA_TYPE_FP8E4M3, 465, 0x7f, "overflow to NaN"},
    {HCCL_DATA_TYPE_FP8E5M2, 57344, 0x7b, "the largest number"},
    {HCCL_DATA_TYPE_FP8E5M2, 0x1p-16, 0x01, "the smallest number"},
    {HCCL_DATA_TYPE_FP8E5M2, 61440, 0x7c, "overflow to infinity"},
};

static int count_round_trips(const data_type *type)
{
    int count = 0;

    for (uint64_t bits = 0; bits >> 8 * type->bytes == 0; bits++) {
        const long double value = decode_float(type, bits);
        count += !isnan(value) && encode_float(type, value) == bits;
    }
    return count;
}

static bool agrees_with_hardware(void)
{
    const data_type *fp32 = type_of(HCCL_DATA_TYPE_FP32), *fp64 = type_of(HCCL_DATA_TYPE_FP64);
    uint64_t dice = 0;

    for (int i = 0; i < 100000; i++) {
        const double significand = (double)(int64_t)draw(&dice);
        const double wide = ldexp(significand, (int)draw_below(&dice, 300) - 220);
        const float narrow = (float)wide;
        if (encode_float(fp64, wide) != load_bits(fp64, &wide) ||
            encode_float(fp32, wide) != load_bits(fp32, &narrow) ||
            decode_float(fp64, load_bits(fp64, &wide)) != wide ||
            decode_float(fp32, load_bits(fp32, &narrow)) != narrow)
            return false;
    }
    return true;
}

int main(void)
{
    for (size_t i = 0; i < LENGTH(landmarks); i++) {
        const data_type *type = type_of(landmarks[i].type);
        tap_is((long long)encode_float(type, landmarks[i].value), (long long)landmarks[i].bits,
               "%s encodes %s", type->name, landmarks[i].what);
    }
    tap_is(count_round_trips(type_of(HCCL_DATA_TYPE_FP8E4M3)), 256 - 2,
           "fp8e4m3 decodes and encodes all but its 2 NaNs");
    tap_is(count_round_trips(type_of(HCCL_DATA_TYPE_FP8E5M2)), 256 - 6,
           "fp8e5m2 decodes and encodes all but its 6 NaNs");
    tap_is(count_round_trips(type_of(HCCL_DATA_TYPE_FP16)), 65536 - 2046,
           "fp16 decodes and encodes all but its 2046 NaNs");
    tap_is(count_round_trips(type_of(HCCL_DATA_TYPE_BFP16)), 65536 - 254,
           "bf16 decodes and encodes all but its 254 NaNs");
    tap_ok(agrees_with_hardware(), "fp32 and fp64 convert as the hardware does");
    return tap_done();
}
