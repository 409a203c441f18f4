#include "plan/cuts.h"

#include <stdlib.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

/* One pass of a radix sort. With a cut for each of many ranks, qsort would take longer than all the
 * rest of making a plan. */
static void sort_by_digit(const uint32_t *from, uint32_t *to, size_t count, int shift)
{
    size_t starts[DIGITS + 1] = {0};

    for (size_t i = 0; i < count; i++)
        starts[(from[i] >> shift) % DIGITS + 1]++;
    for (int digit = 0; digit < DIGITS; digit++)
        starts[digit + 1] += starts[digit];
    for (size_t i = 0; i < count; i++)
        to[starts[(from[i] >> shift) % DIGITS]++] = from[i];
}

bool tutti_cuts_finish(tutti_cuts *cuts)
{
    if (!tutti_array_push(cuts, 0) || !tutti_array_push(cuts, TUTTI_WHOLE))
        return false;
    if (cuts->count == 2)
        return true;

    const size_t count = cuts->count;
    uint32_t *spare = calloc(count, sizeof *spare);
    if (!spare)
        return false;
    for (int shift = 0; shift < 32; shift += 2 * DIGIT_BITS) {
        sort_by_digit(cuts->at, spare, count, shift);
        sort_by_digit(spare, cuts->at, count, shift + DIGIT_BITS);
    }
    free(spare);

    cuts->count = 1;
    for (size_t i = 1; i < count; i++)
        if (cuts->at[i] != cuts->at[cuts->count - 1])
            cuts->at[cuts->count++] = cuts->at[i];
    return true;
}
