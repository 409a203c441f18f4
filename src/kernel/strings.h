/* strings.h - when memcpy beats a loop of vectors.
 *
 * From a few KiB, memcpy on x86 is one string instruction, which writes lines without reading them
 * first. That makes it the quickest copy within the caches, with two exceptions.
 */
#ifndef TUTTI_KERNEL_STRINGS_H
#define TUTTI_KERNEL_STRINGS_H

#include "base/array.h"
#include "kernel/drive.h"

#include <string.h>

enum { TUTTI_STRING_BYTES = 2 << 10 }; /* the most that memcpy copies by vectors */

/* The first: the CPU lacks the feature "fast short REP MOV". Its instruction then falls behind a
 * loop that prefetches, once the data is beyond the nearest caches. */
extern bool tutti_has_slow_strings;

/* The second: within its page the sink lies just past the source, as a block from malloc does past
 * a slot. Some CPUs take that for an overlap, and need thirty times as long. */
static inline bool tutti_seems_to_overlap(const void *sink, const void *source)
{
    enum { PAGE_BYTES = 4 << 10 };
    const uintptr_t lead = ((uintptr_t)sink - (uintptr_t)source) % PAGE_BYTES;

    return lead > 0 && lead < TUTTI_LINE_BYTES;
}

static inline bool tutti_suits_memcpy(const void *sink, const void *source, size_t bytes)
{
    enum { NEAR_BYTES = 32 << 10 };

    if (bytes <= TUTTI_STRING_BYTES)
        return bytes > 0;
    return !tutti_seems_to_overlap(sink, source) &&
           (bytes <= NEAR_BYTES || !tutti_has_slow_strings);
}

/* memmove, clear of the second exception. It is for those who have no kernels at hand. */
static inline void tutti_memmove(void *sink, const void *source, size_t bytes)
{
    const uintptr_t to = (uintptr_t)sink, from = (uintptr_t)source;
    const bool overlaps = to - from < bytes || from - to < bytes;
    const size_t piece =
        overlaps || !tutti_seems_to_overlap(sink, source) ? bytes : TUTTI_STRING_BYTES;

    for (size_t done = 0; done < bytes; done += piece)
        memmove((char *)sink + done, (const char *)source + done, TUTTI_MIN(piece, bytes - done));
}

#endif
