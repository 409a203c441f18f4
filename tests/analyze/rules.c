/* Verbs that break a rule of <tutti/algorithm.h>, whatever the other ranks do. */
#include "verdict.h"

/* A schedule that serves only three ranks, and whose step 1 is this statement. */
#define BREACH(name, ...)                                         \
    static void name(tutti_schedule *s, const tutti_shape *shape) \
    {                                                             \
        if (shape->size != 3)                                     \
            tutti_decline(s, NULL);                               \
        tutti_step(s);                                            \
        __VA_ARGS__;                                              \
    }

#define IN tutti_input(0)
#define OUT tutti_output(0)

BREACH(writes_input, tutti_recv(s, 1, tutti_input(2)))
BREACH(makes_up_operand, tutti_copy(s, OUT, tutti_block_of((tutti_space)9, 0)))
BREACH(sends_to_itself, tutti_send(s, shape->rank + 3, IN))
BREACH(takes_missing_part, tutti_send(s, 1, tutti_parts(IN, 2, 4, 3)))
BREACH(cuts_into_no_parts, tutti_send(s, 1, tutti_part(IN, 0, 0)))
BREACH(cuts_too_fine, tutti_send(s, 1, tutti_part(tutti_part(IN, 0, 1 << 16), 0, 1 << 16)))
BREACH(uses_high_layer, tutti_copy(s, tutti_scratch_in(TUTTI_MOST_LAYERS, 0), IN))
BREACH(uses_negative_layer, tutti_copy(s, tutti_scratch_in(-1, 0), IN))
BREACH(mixes_counts, tutti_copy(s, tutti_blocks(tutti_scratch(0), 2), IN))
BREACH(takes_too_many, tutti_send(s, 1, tutti_blocks(IN, 4)))
BREACH(takes_too_few, tutti_send(s, 1, tutti_blocks(IN, -1)))
BREACH(uses_scratch, tutti_recv(s, 1, tutti_scratch(1)))
BREACH(sends_half, tutti_send(s, 1, tutti_part(tutti_input(1), 0, 2)))
BREACH(forwards_output, tutti_send(s, 1, tutti_output(2)))
BREACH(names_peer_twice, tutti_reduce(s, OUT, tutti_from(1), tutti_from(4)))
BREACH(folds_nothing, tutti_fold(s, OUT, NULL, 0))
BREACH(reduces, tutti_reduce(s, OUT, IN, tutti_from(1)))
BREACH(relays, tutti_send(s, 1, tutti_from(2)))
BREACH(moves_block, tutti_copy(s, tutti_scratch(1), tutti_input(2)))
BREACH(moves_part, tutti_copy(s, tutti_part(OUT, 0, 2), tutti_part(IN, 1, 2)))
BREACH(reads_unwritten, tutti_send(s, shape->rank + 1, tutti_scratch_in(2, 1)))
BREACH(reads_input, tutti_copy(s, OUT, IN), tutti_step(s))
BREACH(fills_half, tutti_copy(s, tutti_part(OUT, 0, 2), tutti_part(IN, 0, 2)))
BREACH(steps_on, for (int i = 0; shape->size == 3 && i < TUTTI_MOST_OPERANDS; i++) tutti_step(s))
BREACH(copies_on,
       for (int i = 0; shape->size == 3 && i <= TUTTI_MOST_OPERANDS; i++) tutti_copy(s, OUT, IN))
BREACH(cuts_all_layers,
       for (int i = 0; i < 4096; i++)
           tutti_copy(s, tutti_part(tutti_scratch_in(i, 0), i, 4096), tutti_part(IN, i, 4096)))

int main(void)
{
    static const struct {
        tutti_operator op;
        tutti_expand *expand;
        const char *name, *words;
    } cases[] = {
#define CASE(op, function, words) {TUTTI_##op, function, #function, words}
#define IN_STEP_1 "3 ranks: in step 1, rank 0 "
        CASE(REDUCE_SCATTER, writes_input, IN_STEP_1 "writes input block 2"),
        CASE(ALL_REDUCE, makes_up_operand, IN_STEP_1 "uses an operand that no function"),
        CASE(ALL_REDUCE, sends_to_itself, IN_STEP_1 "sends to or receives from itself"),
        CASE(ALL_REDUCE, takes_missing_part, IN_STEP_1 "takes a part of block 0 that does not"),
        CASE(ALL_REDUCE, cuts_into_no_parts, IN_STEP_1 "takes a part of block 0 that does not"),
        CASE(ALL_REDUCE, cuts_too_fine, IN_STEP_1 "takes a part of block 0 that does not"),
        CASE(ALL_REDUCE, uses_high_layer, IN_STEP_1 "uses layer 4096"),
        CASE(ALL_REDUCE, uses_negative_layer, IN_STEP_1 "uses layer -1"),
        CASE(REDUCE_SCATTER, mixes_counts, IN_STEP_1 "combines 2 blocks with 1"),
        CASE(REDUCE_SCATTER, takes_too_many, IN_STEP_1 "takes 4 blocks of a buffer that has 3"),
        CASE(REDUCE_SCATTER, takes_too_few, IN_STEP_1 "takes -1 blocks"),
        CASE(ALL_TO_ALL_V, uses_scratch, IN_STEP_1 "uses scratch or a part of a block"),
        CASE(ALL_TO_ALL_V, sends_half, IN_STEP_1 "uses scratch or a part of a block"),
        CASE(ALL_TO_ALL_V, forwards_output, IN_STEP_1 "passes on output block 2"),
        CASE(ALL_REDUCE, names_peer_twice, IN_STEP_1 "names rank 1 twice"),
        CASE(ALL_REDUCE, folds_nothing, IN_STEP_1 "folds no sources"),
        CASE(ALL_GATHER, reduces, IN_STEP_1 "reduces, which AllGather does not"),
        CASE(ALL_REDUCE, relays, IN_STEP_1 "sends what it does not hold"),
        CASE(REDUCE_SCATTER, moves_block,
             IN_STEP_1 "moves data from input block 2 to scratch block 1"),
        CASE(ALL_REDUCE, moves_part, IN_STEP_1 "moves data from input block 0 to output block 0"),
        CASE(ALL_GATHER, reads_unwritten,
             IN_STEP_1 "reads scratch block 1 of layer 2, which holds nothing"),
        CASE(BROADCAST, reads_input, "in step 1, rank 1 reads input block 0, which holds nothing"),
        CASE(ALL_REDUCE, fills_half, "rank 0 has not filled output block 0 part 1/2..2/2"),
        CASE(ALL_REDUCE, steps_on, "rank 0 has taken more than 4194304 steps"),
        CASE(ALL_REDUCE, copies_on, IN_STEP_1 "has used more than 4194304 operands"),
        CASE(ALL_REDUCE, cuts_all_layers, "3 ranks: rank 0 cuts its buffers into over"),
    };

    for (size_t i = 0; i < TUTTI_COUNT(cases); i++)
        is_caught(cases[i].name, (tutti_entry){cases[i].op, .expand = cases[i].expand},
                  cases[i].words);
    return tap_done();
}
