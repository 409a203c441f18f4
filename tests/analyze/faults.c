/* Schedules that are well formed on each rank, but wrong together. */
#include "verdict.h"

#define SCHEDULE(name) static void name(tutti_schedule *s, const tutti_shape *shape)

static void ring(tutti_schedule *s, int r, int steps)
{
    for (int k = 0; k < steps; k++) {
        tutti_send(s, r + 1, tutti_output(r - k));
        tutti_recv(s, r - 1, tutti_output(r - k - 1));
        tutti_step(s);
    }
}

SCHEDULE(all_gather)
{
    tutti_copy(s, tutti_output(shape->rank), tutti_input(0));
    ring(s, shape->rank, shape->size - 1);
}

SCHEDULE(copies_last)
{
    all_gather(s, shape);
    tutti_copy(s, tutti_output(shape->rank), tutti_input(0));
}

SCHEDULE(stops_early)
{
    tutti_copy(s, tutti_output(shape->rank), tutti_input(0));
    ring(s, shape->rank, TUTTI_MIN(shape->size - 1, 3));
}

SCHEDULE(sends_before_receiving)
{
    const int r = shape->rank;

    tutti_copy(s, tutti_output(r), tutti_input(0));
    for (int k = 0; k < shape->size - 1; k++) {
        tutti_send(s, r + 1, tutti_output(r - k));
        if (shape->size > 2)
            tutti_step(s);
        tutti_recv(s, r - 1, tutti_output(r - k - 1));
        tutti_step(s);
    }
}

SCHEDULE(sends_too_much)
{
    all_gather(s, shape);
    if (shape->rank == 2)
        tutti_send(s, 0, tutti_output(1));
}

SCHEDULE(receives_too_much)
{
    all_gather(s, shape);
    if (shape->rank == 2)
        tutti_recv(s, 0, tutti_scratch(1));
}

SCHEDULE(receives_the_wrong_block)
{
    const int r = shape->rank;

    tutti_copy(s, tutti_output(r), tutti_input(0));
    for (int k = 1; k < shape->size; k++) {
        tutti_send(s, r + k, tutti_input(0));
        tutti_recv(s, r - k, tutti_output(r + k));
    }
}

/* The root sends in halves, and the others receive in thirds, starting with this one. */
static void spread(tutti_schedule *s, const tutti_shape *shape, int first_third)
{
    if (shape->rank != shape->root) {
        for (int i = 0; i < 3; i++)
            tutti_recv(s, shape->root, tutti_part(tutti_output(0), first_third + i, 3));
        return;
    }
    tutti_copy(s, tutti_output(0), tutti_input(0));
    for (int i = 0; i < 2; i++) {
        for (int k = 1; k < shape->size; k++)
            tutti_send(s, shape->root + k, tutti_part(tutti_input(0), i, 2));
        tutti_step(s);
    }
}

SCHEDULE(cuts_differently)
{
    spread(s, shape, 0);
}

SCHEDULE(swaps_parts_for_root_3)
{
    spread(s, shape, shape->root == 3);
}

SCHEDULE(declines_for_root_1)
{
    if (shape->root == 1)
        tutti_decline(s, "dislikes this root");
    spread(s, shape, 0);
}

SCHEDULE(declines_on_rank_2)
{
    if (shape->rank == 2)
        tutti_decline(s, "dislikes this rank");
    all_gather(s, shape);
}

SCHEDULE(declines_odd_sizes)
{
    if (shape->size % 2)
        tutti_decline(s, "needs an even number of ranks");
    all_gather(s, shape);
}

SCHEDULE(remembers)
{
    static int calls;

    all_gather(s, shape);
    for (int i = ++calls; i > 0; i--)
        tutti_step(s);
}

/* Leaves the input of rank j in layer j of scratch, in step 0. */
static void share(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank, p = shape->size;

    tutti_copy(s, tutti_scratch_in(r, r), tutti_input(r));
    for (int k = 1; k < p; k++) {
        tutti_send(s, r + k, tutti_input(r + k));
        tutti_recv(s, r + k, tutti_scratch_in((r + k) % p, r));
    }
    tutti_step(s);
}

static void fold_layers(tutti_schedule *s, const tutti_shape *shape, int first, int count)
{
    const tutti_data sum = tutti_output(shape->rank);

    share(s, shape);
    tutti_copy(s, sum, tutti_scratch_in(first, shape->rank));
    for (int i = 1; i < count; i++) {
        tutti_reduce(s, sum, sum, tutti_scratch_in((first + i) % shape->size, shape->rank));
        tutti_step(s);
    }
}

SCHEDULE(in_rank_order)
{
    fold_layers(s, shape, 0, shape->size);
}

SCHEDULE(own_data_first)
{
    fold_layers(s, shape, shape->rank, shape->size);
}

SCHEDULE(loses_one_on_rank_3)
{
    fold_layers(s, shape, 0, shape->size - (shape->rank == 3));
}

SCHEDULE(doubles_one_on_rank_2)
{
    fold_layers(s, shape, 0, shape->size + (shape->rank == 2));
}

SCHEDULE(doubles_without_end)
{
    in_rank_order(s, shape);
    for (int i = 0; i < 200000; i++)
        tutti_reduce(s, tutti_output(0), tutti_output(0), tutti_output(0));
}

SCHEDULE(in_strict_order)
{
    share(s, shape);
    for (int half = 8; half > 0; half /= 2)
        for (int i = 0; i < half && i + half < shape->size; i++)
            tutti_reduce(s, tutti_scratch_in(i, shape->rank),
                         tutti_scratch_in(i + half, shape->rank), tutti_scratch_in(i, shape->rank));
    tutti_copy(s, tutti_output(0), tutti_scratch(shape->rank));
}

SCHEDULE(exchanges_own_blocks)
{
    const int r = shape->rank;

    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int k = 1; k < shape->size; k++) {
        tutti_send(s, r + k, tutti_input(r));
        tutti_recv(s, r - k, tutti_output(r - k));
    }
}

static void passes(const char *what, tutti_entry entry)
{
    const tutti_verdict verdict = verdict_on(entry);

    if (!tap_is(verdict.sizes, 12, "%s passes", what))
        tap_note("%s", verdict.failure.message);
}

static void test_sound_schedules(void)
{
    passes("a ring", (tutti_entry){TUTTI_ALL_GATHER, .expand = all_gather});
    passes("a message that its ends cut differently",
           (tutti_entry){TUTTI_BROADCAST, .expand = cuts_differently});
    passes("a fold in rank order", (tutti_entry){TUTTI_ALL_REDUCE, .expand = in_rank_order});
    passes("own data first, where ranks need not agree,",
           (tutti_entry){TUTTI_REDUCE_SCATTER, .expand = own_data_first});
    passes("a kept promise of strict order",
           (tutti_entry){TUTTI_REDUCE_SCATTER, .expand = in_strict_order, .strict = true});
    passes("two strict halves", (tutti_entry){TUTTI_ALL_REDUCE, .expand = in_strict_order,
                                              .then = all_gather, .strict = true});

    const tutti_verdict even =
        verdict_on((tutti_entry){TUTTI_ALL_GATHER, .expand = declines_odd_sizes});
    tap_ok(even.sizes == 6 && even.declined == 6, "declined sizes are skipped and counted");
    tap_contains(even.reason, "it needs an even number of ranks", "their reason is kept");
}

static void test_last_copy(void)
{
    const tutti_algorithm algorithm = {"Ring", "", TUTTI_ALL_GATHER, .expand = copies_last};
    tutti_script script;
    const tutti_status status = tutti_script_write(&algorithm, &(tutti_shape){.size = 4}, &script);

    passes("a ring with a copy after it", (tutti_entry){TUTTI_ALL_GATHER, .expand = copies_last});
    tap_is(status == TUTTI_OK ? script.steps : -1, 3, "that copy is no step of its own");
    tutti_script_free(&script);
}

static void test_transfers(void)
{
    is_caught("a lost block", (tutti_entry){TUTTI_ALL_GATHER, .expand = stops_early},
              "5 ranks: after its 3 steps, rank 0 has not filled output block 1");
    is_caught("a deadlock", (tutti_entry){TUTTI_ALL_GATHER, .expand = sends_before_receiving},
              "3 ranks: deadlock: in step 0, rank 0 waits to send block 0 to rank 1; in step 0, "
              "rank 1 waits to send block 1 to rank 2; in step 0, rank 2 waits to send block 2 to "
              "rank 0.");
    is_caught("a send left over", (tutti_entry){TUTTI_ALL_GATHER, .expand = sends_too_much},
              "3 ranks: in step 2, rank 2 sends block 1 to rank 0, which never receives it");
    is_caught("a receive left over", (tutti_entry){TUTTI_ALL_GATHER, .expand = receives_too_much},
              "3 ranks: in step 2, rank 2 waits for block 1 from rank 0, which never sends it");
    is_caught("a mismatch of blocks",
              (tutti_entry){TUTTI_ALL_GATHER, .expand = receives_the_wrong_block},
              "3 ranks: in step 0, rank 0 sends block 0 to rank 1, which in step 0 takes it as "
              "block 2;");
    is_caught("a mismatch of parts",
              (tutti_entry){TUTTI_BROADCAST, .expand = swaps_parts_for_root_3},
              "4 ranks, root 3, in place: in step 0, rank 3 sends block 0 part 0/2..1/2 to rank 0, "
              "which in step 0 takes it as block 0 part 1/3..3/3;");
    is_caught("the wrong block of an AlltoAll",
              (tutti_entry){TUTTI_ALL_TO_ALL, .expand = exchanges_own_blocks},
              "2 ranks: on rank 0, output block 1, written in step 0, holds input block 1 of rank "
              "1, but should hold block 0 of rank 1");
    is_caught("the wrong block of an AlltoAllV",
              (tutti_entry){TUTTI_ALL_TO_ALL_V, .expand = exchanges_own_blocks},
              "2 ranks: in step 0, rank 1 sends block 1 to rank 0, which in step 0 takes it as "
              "block 1; input block j must go to rank j");
}

static void test_reductions(void)
{
    is_caught("a lost contribution",
              (tutti_entry){TUTTI_REDUCE_SCATTER, .expand = loses_one_on_rank_3},
              "4 ranks: on rank 3, output block 3, written in step 2, lacks the contribution of "
              "rank 3: it is only ((x0 + x1) + x2)");
    is_caught("a doubled contribution",
              (tutti_entry){TUTTI_ALL_REDUCE, .expand = doubles_one_on_rank_2},
              "3 ranks: on rank 2, output block 0, written in step 3, counts the contribution of "
              "rank 0 twice: in step 3, rank 2 reduces two values");
    is_caught("a doubling in a very deep tree",
              (tutti_entry){TUTTI_ALL_REDUCE, .expand = doubles_without_end},
              "1 rank: on rank 0, output block 0, written in step 1, counts the contribution of "
              "rank 0 twice");
    is_caught("a fold order that depends on the rank",
              (tutti_entry){TUTTI_ALL_REDUCE, .expand = own_data_first},
              "3 ranks: on rank 1, output block 0, written in step 2, is folded as "
              "((x1 + x2) + x0), but on rank 0 as ((x0 + x1) + x2)");
    is_caught("a false promise of strict order",
              (tutti_entry){TUTTI_ALL_REDUCE, .expand = in_rank_order, .strict = true},
              "3 ranks: on rank 0, output block 0, written in step 2, is folded as "
              "((x0 + x1) + x2), but .strict promises ((x0 + x2) + x1)");
    is_caught("a fault in the first of two halves",
              (tutti_entry){TUTTI_ALL_REDUCE, .expand = loses_one_on_rank_3, .then = all_gather},
              "4 ranks: on rank 0, output block 0 part 3/4..4/4, written in step 4, lacks");
}

static void test_purity(void)
{
    is_caught("a rank that declines alone",
              (tutti_entry){TUTTI_ALL_GATHER, .expand = declines_on_rank_2},
              "3 ranks: rank 2 declines this size, but rank 0 serves it");
    is_caught("a root that declines alone",
              (tutti_entry){TUTTI_BROADCAST, .expand = declines_for_root_1},
              "2 ranks, root 1: rank 0 declines this size, but rank 0 with root 0 serves it");
    is_caught("a schedule with a memory", (tutti_entry){TUTTI_ALL_GATHER, .expand = remembers},
              "1 rank: rank 0 writes another schedule when it is asked again");
}

int main(void)
{
    test_sound_schedules();
    test_last_copy();
    test_transfers();
    test_reductions();
    test_purity();
    return tap_done();
}
