/* Every type and reduction, on every executor and instruction set, and the bits that they give. */
#include "harness/draw.h"
#include "harness/executors.h"
#include "harness/random.h"
#include "harness/trial.h"

#include <fenv.h>
#include <stdlib.h>

static const char *const isas[] = {"scalar", "avx2", "avx512"};

/* Each needs the one before it. */
static size_t count_usable_isas(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return 3;
    if (__builtin_cpu_supports("avx2"))
        return 2;
#endif
    return 1;
}

static void run_type(rank *self, const operation *op, const data_type *type, int reduction)
{
    call what = draw_call(self, op, 0);

    what.type = type;
    what.reduction = (HcclReduceOp)reduction;
    what.count = 1 + draw_below(&self->common_dice, 150);
    if (accepts(op, type))
        run(self, what);
}

static void every_type_on_every_executor(rank *self)
{
    for (const executor *forced = NULL; next_executor(self->subject, &forced);) {
        force(self, forced->name);
        for (const data_type *type = data_types; type < data_types + TYPE_COUNT; type++)
            run_type(self, forced->operation, type,
                     (int)draw_below(&self->common_dice, REDUCTION_COUNT));
    }
}

/* Three ranks are the fewest with a partial result. It is fp32, so it needs more room than its
 * block, and these blocks are long enough for that to take several passes. */
static void long_narrow_floats(rank *self)
{
    static const HcclDataType narrow[] = {HCCL_DATA_TYPE_BFP16, HCCL_DATA_TYPE_FP8E4M3};

    for (const executor *forced = NULL;
         next_algorithm(&self->common_dice, self->subject, &forced);) {
        call what = call_with_blocks(forced->operation, self, 1100 * KIB);
        what.type = type_of(narrow[draw_below(&self->common_dice, LENGTH(narrow))]);
        force(self, forced->name);
        run(self, draw_buffers(self, what));
    }
}

/* These stay narrow, even where the plan has room for a partial sum. */
static void narrow_extremes(rank *self)
{
    static const HcclDataType narrow[] = {HCCL_DATA_TYPE_FP16, HCCL_DATA_TYPE_BFP16,
                                          HCCL_DATA_TYPE_FP8E4M3, HCCL_DATA_TYPE_FP8E5M2};

    for (const executor *forced = NULL;
         next_algorithm(&self->common_dice, self->subject, &forced);) {
        call what = call_with_blocks(forced->operation, self, 150 * KIB);
        what.type = type_of(narrow[draw_below(&self->common_dice, LENGTH(narrow))]);
        what.reduction = draw_below(&self->common_dice, 2) ? HCCL_REDUCE_MAX : HCCL_REDUCE_MIN;
        force(self, forced->name);
        run(self, draw_buffers(self, what));
    }
}

/* Calls `what` twice: plainly, and then with all that may differ between ranks and runs. */
static void expect_repeatable(rank *plain, rank *varied, call what)
{
    const uint64_t digest = run(plain, what);
    trial again = trial_prepare(varied, draw_buffers(varied, what));

    fesetround(varied->id % 2 ? FE_UPWARD : FE_TOWARDZERO);
    expect_success(trial_issue(&again));
    expect_success(aclrtSynchronizeStream(varied->stream));
    fesetround(FE_TONEAREST);
    expect(trial_verify(&again) == digest);
}

static void same_bits_whatever_differs(rank *self)
{
    static const HcclDataType floats[] = {HCCL_DATA_TYPE_FP32, HCCL_DATA_TYPE_FP64,
                                          HCCL_DATA_TYPE_BFP16};
    rank varied = *self;

    setenv("TUTTI_ISA", isas[self->id % count_usable_isas()], 1);
    varied.comm = join(self, NULL);
    for (const executor *forced = NULL;
         next_algorithm(&self->common_dice, self->subject, &forced);) {
        force(self, forced->name);
        force(&varied, forced->name);
        for (size_t i = 0; i < LENGTH(floats); i++) {
            call what = call_with_blocks(forced->operation, self, 40 * KIB);
            what.type = type_of(floats[i]);
            what.values = FRACTIONS;
            what.seed = draw(&self->common_dice);
            expect_repeatable(self, &varied, what);
        }
    }
    meet();
    expect_success(HcclCommDestroy(varied.comm));
}

static void every_type_and_reduction(rank *self)
{
    for (const data_type *type = data_types; type < data_types + TYPE_COUNT; type++) {
        for (int reduction = 0; reduction < REDUCTION_COUNT; reduction++) {
            const operation *op = draw_operation(self);
            while (!op->reduces)
                op = draw_operation(self);
            force(self, draw_executor(&self->common_dice, op)->name);
            run_type(self, op, type, reduction);
        }
    }
}

static void lacking_isa(rank *self)
{
    expect_failure(tutti_comm_init(&self->comm), HCCL_E_PARA, "TUTTI_ISA");
}

/* The kernels of a set that this CPU lacks are left to tests/kernel, which can emulate one. */
static void test_isa(size_t i)
{
    if (i >= count_usable_isas())
        test_job((job){lacking_isa, 1, .bare = true, .setting = {"TUTTI_ISA", isas[i]}},
                 "%s is refused, as this CPU lacks it", isas[i]);
    for (int size = 2; size <= 5 && i < count_usable_isas(); size++)
        test_job((job){every_type_and_reduction, size, .setting = {"TUTTI_ISA", isas[i]}},
                 "every type and reduction is right on %d ranks with %s", size, isas[i]);
}

int main(void)
{
    static const int sizes[] = {1, 6, 7, 8, 9, 16};

    load_executors();
    for (const operation *op = operations; op < operations + OPERATION_COUNT; op++) {
        if (op->has_data)
            test_job((job){every_type_on_every_executor, 4, .subject = op},
                     "every executor of %s is right for every type", op->name);
        if (!op->reduces)
            continue;
        test_job((job){long_narrow_floats, 3, .subject = op},
                 "%s rounds narrow floats once, in long messages too", op->name);
        test_job((job){narrow_extremes, 3, .subject = op},
                 "%s finds the maxima and minima of narrow floats", op->name);
        test_job((job){same_bits_whatever_differs, 5, .subject = op},
                 "%s gives the same bits whatever the memory, instruction set and rounding mode",
                 op->name);
    }
    for (size_t i = 0; i < LENGTH(isas); i++)
        test_isa(i);
    for (size_t i = 0; i < LENGTH(sizes); i++)
        test_job((job){every_type_and_reduction, .size = sizes[i]},
                 "every type and reduction is right on %d ranks", sizes[i]);
    return tap_done();
}
