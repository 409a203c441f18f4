/* words.h - the pieces of schedules and plans, as people read them. */
#ifndef TUTTI_PLAN_WORDS_H
#define TUTTI_PLAN_WORDS_H

#include "plan/plan.h"

typedef struct tutti_words {
    char text[64];
} tutti_words;

/* "output block 3", "scratch block 1 of layer 2", "rank 4". */
tutti_words tutti_ref_in_words(tutti_ref ref);

/* " part 2/5..3/5", to follow the name of a block; "" for all of it. */
tutti_words tutti_span_in_words(tutti_span span);

/* "block 3 part 0/2..1/2". The block is numbered as in tutti_task. */
tutti_words tutti_piece_in_words(int block, tutti_span span, int size);

/* "output block 3", "scratch slot 1", "rank 4". */
tutti_words tutti_operand_in_words(const tutti_operand *operand);

#endif
