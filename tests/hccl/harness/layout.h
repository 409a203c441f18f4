/* layout.h - how long a rank's buffers are in a call, and where its output comes from. */
#ifndef HARNESS_LAYOUT_H
#define HARNESS_LAYOUT_H

#include "operations.h"

enum { REDUCED = -1 };

/* `count` elements of the output at `target` come from the input at `source`. */
typedef struct span {
    int from; /* a rank, or REDUCED over all */
    uint64_t source, target, count;
} span;

/* In elements. What no span covers must not be written. */
typedef struct layout {
    uint64_t input_count, output_count;
    blocks sent, received;
    int span_count;
    span spans[MOST_RANKS];
} layout;

layout lay_out(const call *what, const rank *self);

/* The count of the block that goes from one rank to another, or is reduced for it. */
uint64_t count_between(const call *what, int from, int to);

#endif
