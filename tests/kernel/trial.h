/* trial.h - one call of a kernel, made with each instruction set and compared with the reference.
 *
 * A trial also fails if a kernel writes beside a sink, or changes a source or the floating-point
 * mode. Each operand ends `gap` bytes before a page that faults, which catches reads too far.
 */
#ifndef TRIAL_H
#define TRIAL_H

#include "reference.h"

enum { MOST_OPERANDS = 9, MOST_BYTES = 1 << 20 };

typedef struct operand {
    size_t gap; /* at most 256 */
    bool wide, bypass_cache;
} operand;

/* Element `index` of source number `source`. Bits beyond the format's are ignored. */
typedef uint64_t generator(const format *of, size_t source, size_t index);

typedef struct trial {
    const format *format;
    HcclReduceOp reduction;
    generator *value;
    size_t count, source_count, sink_count;
    operand sources[MOST_OPERANDS], sinks[MOST_OPERANDS];
    bool in_place; /* sink 0 is the memory of the source `reused`, and as wide */
    size_t reused;
    bool odd_mode; /* the caller rounds upward, flushes subnormals and traps, where it can */
    bool copies;   /* call the copy kernel; needs a format of bytes and one source */
} trial;

/* Notes the first difference. */
bool passes(const trial *t);

/* The same sequence on every run. */
uint64_t random_bits(void);
size_t random_below(size_t limit);

#endif
