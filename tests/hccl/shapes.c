/* Every executor, over rank counts, element counts and the ways that buffers can lie. */
#include "harness/executors.h"
#include "harness/trial.h"

static const int sizes[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 16};

typedef struct sweep {
    const operation *operation;
    void (*calls)(rank *self, const executor *forced);
} sweep;

static void on_each_executor(rank *self)
{
    const sweep *plan = self->subject;

    for (const executor *forced = NULL; next_executor(plan->operation, &forced);) {
        force(self, forced->name);
        plan->calls(self, forced);
        if (self->size > 1)
            expect_executor(self, forced->name);
        expect_same_digest(self);
    }
}

/* Apart and in place, with the memory that suits the executor. */
static void run_both_ways(rank *self, const executor *forced, call what)
{
    what.input.device = what.output.device = forced->mem2mem;
    what.placement = APART;
    run(self, what);
    what.placement = IN_PLACE;
    run(self, what);
}

static void small_counts(rank *self, const executor *forced)
{
    const uint64_t counts[] = {0, 1, self->size - 1, self->size, self->size + 1, 1237};
    call what = call_with_blocks(forced->operation, self, 0);

    for (size_t i = 0; i < LENGTH(counts); i++) {
        what.count = counts[i];
        what.values = i % 2 ? FRACTIONS : WHOLE;
        run_both_ways(self, forced, what);
    }
}

static void run_uneven(rank *self, const executor *forced, size_t block_bytes)
{
    call what = call_with_blocks(forced->operation, self, block_bytes);

    what.count++;
    what.values = FRACTIONS;
    run_both_ways(self, forced, what);
}

static void beyond_one_mib(rank *self, const executor *forced)
{
    run_uneven(self, forced, (MIB + 100 * KIB) / self->size);
}

/* A link's window and a pass are 512 KiB each. */
static void three_passes(rank *self, const executor *forced)
{
    run_uneven(self, forced, MIB + 100 * KIB);
}

static void every_arrangement(rank *self, const executor *forced)
{
    call what = call_with_blocks(forced->operation, self, 70 * KIB);

    /* A bit for each of the two buffers, on even ranks and on odd ones. */
    static const unsigned device_bits[] = {0x0, 0xf, 0x3, 0xc, 0x5, 0xa};

    for (size_t i = 0; i < LENGTH(device_bits); i++) {
        const unsigned bits = device_bits[i] >> 2 * (self->id % 2);
        what.input.device = bits & 1;
        what.output.device = bits & 2;
        for (what.placement = APART; what.placement < PLACEMENT_COUNT; what.placement++)
            run(self, what);
    }
}

static void misaligned(rank *self, const executor *forced)
{
    static const size_t block_bytes[] = {4, 1000, 70 * KIB};
    static const unsigned skews[] = {1, 4, 30};

    for (size_t i = 0; i < LENGTH(block_bytes); i++) {
        for (size_t k = 0; k < LENGTH(skews); k++) {
            call what = call_with_blocks(forced->operation, self, block_bytes[i]);
            what.input.skew = skews[(k + self->id) % LENGTH(skews)];
            what.output.skew = skews[k];
            run_both_ways(self, forced, what);
        }
    }
}

/* From inline messages into staged ones, and through the tails of the vector loops. */
static void every_short_length(rank *self, const executor *forced)
{
    call what = {.operation = forced->operation, .type = type_of(HCCL_DATA_TYPE_UINT8)};

    for (what.count = 1; what.count <= 140; what.count++)
        run(self, what);
}

static job sweep_job(const sweep *plan, int size, bool threads)
{
    return (job){on_each_executor, size, threads, .subject = plan};
}

static void test_data(const operation *op)
{
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        const sweep plan = {op, beyond_one_mib};
        job spec = sweep_job(&plan, sizes[i], false);
        spec.setting.name = "HCCL_BUFFSIZE";
        spec.setting.value = "1";
        test_job(spec, "%s on %d ranks exceeds 1 MiB of staging memory", op->name, sizes[i]);
    }
    for (int size = 2; size <= 4; size++)
        test_job(sweep_job(&(sweep){op, three_passes}, size, false),
                 "%s on %d ranks takes several passes", op->name, size);
    for (int threads = 0; threads <= 1; threads++)
        test_job(sweep_job(&(sweep){op, every_arrangement}, 3, threads),
                 "%s on %s takes any overlap and any mix of memory", op->name,
                 kind_of_ranks(threads));
    test_job(sweep_job(&(sweep){op, misaligned}, 3, false), "%s takes misaligned buffers",
             op->name);
    test_job(sweep_job(&(sweep){op, every_short_length}, 2, false), "%s takes 1 to 140 bytes",
             op->name);
}

int main(void)
{
    load_executors();
    for (const operation *op = operations; op < operations + OPERATION_COUNT; op++) {
        for (size_t i = 0; i < LENGTH(sizes); i++)
            test_job(sweep_job(&(sweep){op, small_counts}, sizes[i], false),
                     "%s on %d ranks is right for small counts", op->name, sizes[i]);
        if (op->has_data)
            test_data(op);
    }
    return tap_done();
}
