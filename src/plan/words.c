#include "plan/words.h"

#include <stdio.h>

typedef struct fraction {
    uint64_t above, below;
} fraction;

/* The simplest fraction that is rounded up to this cut. Two neighbours in the Stern-Brocot tree
 * close in on it from either side, each by as many strides as keep it on its side. */
static fraction fraction_at(uint64_t cut)
{
    const uint64_t whole = TUTTI_WHOLE;
    fraction low = {0, 1}, high = {1, 1};

    if (cut == 0 || cut == whole)
        return cut ? high : low;
    for (uint64_t up = 1, down = 1; up || down;) {
        up = ((cut - 1) * low.below - low.above * whole) /
             (high.above * whole - (cut - 1) * high.below);
        low = (fraction){low.above + up * high.above, low.below + up * high.below};
        down = (high.above * whole - cut * high.below - 1) / (cut * low.below - low.above * whole);
        high = (fraction){high.above + down * low.above, high.below + down * low.below};
    }
    return (fraction){low.above + high.above, low.below + high.below};
}

static uint64_t gcd(uint64_t a, uint64_t b)
{
    return b ? gcd(b, a % b) : a;
}

tutti_words tutti_span_in_words(tutti_span span)
{
    fraction from = fraction_at(span.from), to = fraction_at(span.to);
    const uint64_t common = from.below / gcd(from.below, to.below) * to.below;
    tutti_words words = {""};

    if (common <= TUTTI_WHOLE) {
        from = (fraction){common / from.below * from.above, common};
        to = (fraction){common / to.below * to.above, common};
    }
    if (common > 1)
        snprintf(words.text, sizeof words.text, " part %u/%u..%u/%u", (unsigned)from.above,
                 (unsigned)from.below, (unsigned)to.above, (unsigned)to.below);
    return words;
}

tutti_words tutti_piece_in_words(int block, tutti_span span, int size)
{
    tutti_words words;

    snprintf(words.text, sizeof words.text, "block %d%.46s", block % size,
             tutti_span_in_words(span).text);
    return words;
}

tutti_words tutti_ref_in_words(tutti_ref ref)
{
    static const char *const nouns[] = {"input block", "output block", "scratch block", "rank"};
    tutti_words words;

    snprintf(words.text, sizeof words.text, ref.layer ? "%s %d of layer %d" : "%s %d",
             nouns[ref.space], ref.index, ref.layer);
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
