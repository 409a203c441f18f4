#include "analyze/words.h"

#include <stdio.h>

typedef struct fraction {
    uint32_t above, below;
} fraction;

/* The simplest fraction that is rounded up to this cut, by a walk down the Stern-Brocot tree. */
static fraction fraction_at(uint32_t cut)
{
    fraction low = {0, 1}, high = {1, 1};

    if (cut == 0 || cut == TUTTI_WHOLE)
        return cut ? high : low;
    for (;;) {
        const fraction middle = {low.above + high.above, low.below + high.below};
        const uint64_t scaled = (uint64_t)middle.above * TUTTI_WHOLE;

        if (scaled > (uint64_t)cut * middle.below)
            high = middle;
        else if (scaled <= (uint64_t)(cut - 1) * middle.below)
            low = middle;
        else
            return middle;
    }
}

static tutti_words cut_in_words(uint32_t cut)
{
    const fraction share = fraction_at(cut);
    tutti_words words;

    snprintf(words.text, sizeof words.text, share.below > 1 ? "%u/%u" : "%u", share.above,
             share.below);
    return words;
}

tutti_words tutti_span_in_words(tutti_span span)
{
    tutti_words words = {""};

    if (span.from != 0 || span.to != TUTTI_WHOLE)
        snprintf(words.text, sizeof words.text, " part %.21s..%.21s", cut_in_words(span.from).text,
                 cut_in_words(span.to).text);
    return words;
}

tutti_words tutti_piece_in_words(int block, tutti_span span, int size)
{
    tutti_words words;

    snprintf(words.text, sizeof words.text, "block %d%.46s", block % size,
             tutti_span_in_words(span).text);
    return words;
}

tutti_words tutti_operand_in_words(const tutti_operand *operand)
{
    tutti_words words;

    if (operand->space != TUTTI_SCRATCH)
        return tutti_ref_in_words((tutti_ref){operand->space, 0, operand->index});
    snprintf(words.text, sizeof words.text, "scratch slot %d", operand->index);
    return words;
}
