/* drive.h - what every fold does around its loops: floating-point mode, alignment and fence. */
#ifndef TUTTI_KERNEL_DRIVE_H
#define TUTTI_KERNEL_DRIVE_H

#include "kernel/kernel.h"

enum { TUTTI_LINE_BYTES = 64 };

/* Folds the elements from `begin` up to `end`, in the default floating-point mode. */
typedef void tutti_loop(const tutti_sink *sinks, size_t sink_count, const tutti_source *sources,
                        size_t source_count, size_t begin, size_t end);

/* The code for one instruction set, type and reduction. */
typedef struct tutti_loops {
    tutti_loop *body;          /* whole blocks only; streams to bypassing sinks that are aligned */
    tutti_loop *edge;          /* any number of elements */
    size_t block;              /* in elements; a power of two */
    uint8_t bytes, wide_bytes; /* as in tutti_type */
} tutti_loops;

/* Does the job of a tutti_fold_kernel. */
void tutti_drive(const tutti_sink *sinks, size_t sink_count, const tutti_source *sources,
                 size_t source_count, size_t count, const tutti_loops *loops);

#endif
