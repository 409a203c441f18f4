/* strings.h - when memcpy beats a loop of vectors.
 *
 * From a few KiB, memcpy on x86 is one string instruction, which writes lines without reading them
 * first. That makes it the quickest copy within the caches, with two exceptions.
 */
#ifndef TUTTI_KERNEL_STRINGS_H
#define TUTTI_KERNEL_STRINGS_H

#include "kernel/drive.h"

/* The first: the CPU lacks the feature "fast short REP MOV". Its instruction then falls behind a
 * loop that prefetches, once the data is beyond the nearest caches. */
extern bool tutti_has_slow_strings;

static inline bool tutti_suits_memcpy(const void *sink, const void *source, size_t bytes)
{
    enum { SHORT_BYTES = 2 << 10, NEAR_BYTES = 32 << 10, PAGE_BYTES = 4 << 10 };

    if (bytes <= SHORT_BYTES)
        return bytes > 0;
    /* The second: within its page the sink lies just past the source, as a block from malloc does
     * past a slot. Some CPUs take that for an overlap, and need five times as long. */
    const uintptr_t lead = ((uintptr_t)sink - (uintptr_t)source) % PAGE_BYTES;
    return (lead == 0 || lead >= TUTTI_LINE_BYTES) &&
           (bytes <= NEAR_BYTES || !tutti_has_slow_strings);
}

#endif
