/* Every executor, over rank counts, roots, element counts and the ways that buffers can lie.
 *
 * All combinations would take hours. Short calls run on every executor; long ones on every
 * algorithm, with one of its executors drawn anew in each job.
 */
#include "harness/draw.h"
#include "harness/executors.h"
#include "harness/random.h"
#include "harness/trial.h"

typedef struct sweep {
    void (*calls)(rank *self, const executor *forced);
    int one_in; /* of the algorithms, this share is drawn; 0 takes every executor of all */
} sweep;

static void try_executor(rank *self, const executor *forced)
{
    const sweep *plan = self->subject;

    force(self, forced->name);
    run(self, call_with_blocks(forced->operation, self, 1));
    expect_executor_unless_declined(self, forced->name);
    plan->calls(self, forced);
}

static void on_executors(rank *self)
{
    const sweep *plan = self->subject;
    const executor *forced = NULL;

    while (!plan->one_in && next_executor(NULL, &forced))
        try_executor(self, forced);
    while (plan->one_in && next_algorithm(&self->common_dice, NULL, &forced))
        if (forced->operation->has_data && draw_below(&self->common_dice, plan->one_in) == 0)
            try_executor(self, forced);
}

/* With the memory that suits the executor, and any root. */
static call call_for(rank *self, const executor *forced, size_t block_bytes)
{
    call what = call_with_blocks(forced->operation, self, block_bytes);

    what.root = (int)draw_below(&self->common_dice, self->size);
    what.values = draw_below(&self->common_dice, 2) ? FRACTIONS : WHOLE;
    what.spread = draw_below(&self->common_dice, 3) ? RAGGED : EVEN;
    what.placement = draw_below(&self->common_dice, 2) ? IN_PLACE : APART;
    what.input.device = what.output.device = forced->mem2mem;
    return what;
}

/* Apart and in place by turns. */
static void small_counts(rank *self, const executor *forced)
{
    const uint64_t size = self->size, counts[] = {1, size > 1 ? size - 1 : 2, size, size + 1, 37};
    const int calls = has_root(forced->operation) && self->size > 2 ? self->size : 2;
    const uint64_t first = draw(&self->common_dice) % 1000;

    for (int i = 0; i < calls; i++) {
        call what = call_for(self, forced, 0);
        what.count = counts[(first + i) % LENGTH(counts)];
        what.root = i % self->size;
        what.placement = (first + i) % 2 ? IN_PLACE : APART;
        run(self, what);
    }
}

static void no_elements(rank *self, const executor *forced)
{
    run(self, call_for(self, forced, 0));
}

/* No number of blocks or parts divides it evenly. */
static void run_odd(rank *self, const executor *forced, size_t block_bytes)
{
    call what = call_for(self, forced, block_bytes);

    what.count++;
    run(self, what);
}

static void several_slots(rank *self, const executor *forced)
{
    run_odd(self, forced, 70 * KIB);
}

static void beyond_one_mib(rank *self, const executor *forced)
{
    run_odd(self, forced, (MIB + 100 * KIB) / self->size);
}

/* A link's window and a pass are 512 KiB each. */
static void three_passes(rank *self, const executor *forced)
{
    run_odd(self, forced, MIB + 100 * KIB);
}

static void any_arrangement(rank *self, const executor *forced)
{
    for (int i = 0; i < PLACEMENT_COUNT; i++) {
        call what = draw_buffers(self, call_for(self, forced, 40 * KIB));
        what.placement = (placement)((i + self->id) % PLACEMENT_COUNT);
        run(self, what);
    }
}

static void misaligned(rank *self, const executor *forced)
{
    static const size_t block_bytes[] = {4, 1000, 70 * KIB};
    static const unsigned skews[] = {1, 4, 30};

    for (size_t i = 0; i < LENGTH(block_bytes); i++) {
        call what = call_for(self, forced, block_bytes[i]);
        what.input.skew = skews[draw_below(&self->own_dice, LENGTH(skews))];
        what.output.skew = skews[draw_below(&self->own_dice, LENGTH(skews))];
        run(self, what);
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
    return (job){on_executors, size, threads, .subject = plan};
}

static void test_size(int size)
{
    const sweep large = {beyond_one_mib, size < 6 ? 1 : size / 3};
    job cramped = sweep_job(&large, size, false);

    test_job(sweep_job(&(sweep){small_counts, 0}, size, false),
             "every executor is right on %d ranks, for every root", size);
    cramped.setting.name = "HCCL_BUFFSIZE";
    cramped.setting.value = "1";
    test_job(cramped, "calls on %d ranks exceed 1 MiB of staging memory", size);
}

int main(void)
{
    static const int sizes[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 16};

    load_executors();
    for (size_t i = 0; i < LENGTH(sizes); i++)
        test_size(sizes[i]);
    test_job(sweep_job(&(sweep){no_elements, 1}, 4, false), "every algorithm takes a count of 0");
    test_job(sweep_job(&(sweep){several_slots, 0}, 4, false), "every executor takes long blocks");
    test_job(sweep_job(&(sweep){three_passes, 1}, 3, false),
             "every algorithm takes several passes");
    for (int threads = 0; threads <= 1; threads++)
        test_job(sweep_job(&(sweep){any_arrangement, 1}, 4 - threads, threads),
                 "every algorithm takes any overlap and any mix of memory on %s",
                 kind_of_ranks(threads));
    test_job(sweep_job(&(sweep){misaligned, 1}, 3, false),
             "every algorithm takes misaligned buffers");
    test_job(sweep_job(&(sweep){every_short_length, 1}, 2, false),
             "every algorithm takes 1 to 140 bytes");
    return tap_done();
}
